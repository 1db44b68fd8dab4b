"""A run as one `.npz` that plain NumPy opens. docs/files.md describes the format."""

import io
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from types import ModuleType
from typing import Any

import gymnasium
import msgspec
import numpy as np

from qlterm.errors import QltermError
from qlterm.learning import records
from qlterm.learning.allocation import restore
from qlterm.learning.catalog import known_settings, own_settings
from qlterm.learning.memory import Array, Count, Number
from qlterm.learning.options import checked
from qlterm.learning.policies import is_allowed
from qlterm.learning.prediction import Given
from qlterm.learning.presets import defaults
from qlterm.learning.run import Run
from qlterm.learning.settings import COMMON, Settings, settings_of
from qlterm.learning.stopping import Watch
from qlterm.storage import format_1, processes
from qlterm.storage.arrays import Archive
from qlterm.storage.description import Description, Position
from qlterm.worlds.bins import read_ranges
from qlterm.worlds.mdp import MDP
from qlterm.worlds.spaces import MAX_PARTS, Numbering
from qlterm.worlds.world import World, absent, build
from qlterm.worlds.wrapping import core

VERSION = 3
# Each reader, by the format that it gives. It is run on every save of a lower one.
MIGRATIONS: dict[int, ModuleType] = {3: format_1}
FAULTS = (LookupError, TypeError, ValueError, AttributeError, OverflowError, RecursionError, msgspec.MsgspecError)


def encode(run: Run, score: str) -> bytes:
    world, file = run.world, io.BytesIO()
    if not np.isfinite(run.q.max(axis=1)).all():
        raise QltermError("The table holds values that are not numbers, so a save of it could not be opened.")
    used = {*COMMON, *own_settings(run.settings), *run.options}
    about = Description(
        title=world.title,
        score=score,
        world=world.recipe,
        spaces=world.numbering,
        max_steps=world.max_steps,
        options=run.options,
        settings={name: value for name, value in vars(run.settings).items() if name in used},
        cursor=Position(**{name: run.cursor[name].item() for name in Position.__struct_fields__}),
        last=run.last,
        calm_since=run.watch.calm_since,
        marks=(run.watch.earlier, run.watch.later),
        steered=run.steered,
        stepped=run.stepped,
    )
    arrays: dict[str, Any] = {f"memory.{name}": array for name, array in run.memory.items()}
    arrays |= {"q": run.q, "visits": run.visits, "totals": run.totals, "recent": run.recent, "anchor": run.watch.anchor}
    text = json.dumps(msgspec.to_builtins(about, enc_hook=_plain))
    np.savez_compressed(file, qlterm_format=VERSION, about=text, map=world.view.rows, path=run.path, **arrays)
    if world.source and type(process := core(world.source)) is MDP:
        processes.append(file, process)
    return file.getvalue()


def _plain(value: Any) -> Any:
    """Of a given policy, whose chances are in the memory; or of one of NumPy's numbers, from a sweep."""
    return "given" if isinstance(value, Given) else value.item()


def is_save(archive: Archive) -> bool:
    return "qlterm_format" in archive


def describe(archive: Archive) -> Description:
    """Without reading any large array."""
    with _reading():
        readers, about = _readers(archive), _stored_description(archive)
        for reader in readers:
            about = reader.description(about, archive)
        return msgspec.convert(about, Description)


def _arrays(archive: Archive) -> Mapping[str, Any]:
    about, arrays = _stored_description(archive), archive
    for reader in _readers(archive):
        about, arrays = reader.description(about, archive), reader.arrays(about, arrays)
    return arrays


def _readers(archive: Archive) -> list[ModuleType]:
    version = int(archive["qlterm_format"])
    if version > VERSION:
        raise QltermError(f"A newer qlterm saved this (format {version}; this one reads {VERSION}). Upgrade qlterm.")
    return [reader for gives, reader in MIGRATIONS.items() if version < gives]


def _stored_description(archive: Archive) -> dict[str, Any]:
    return dict(json.loads(archive["about"].item()))


def saved_world(archive: Archive) -> World:
    """The world in a save; only its spaces, if it cannot be made here, or not on a file's word alone."""
    about = describe(archive)
    recipe = about.world
    with _reading():
        _require(recipe.labels.keys() <= {"name", "about"}, "world")
        if recipe.env_id is None and processes.is_in(archive):
            world = build(replace(recipe, max_steps=about.max_steps), processes.read(archive))
            return replace(world, recipe=recipe)
        if recipe.env_id not in gymnasium.registry or (recipe.foreign and (recipe.args or recipe.reset_options)):
            _check_spaces(about.spaces, archive["q"].shape)
            return absent(recipe, about.spaces, about.max_steps)
        world = build(recipe)
        return world if world.max_steps == about.max_steps else build(replace(recipe, max_steps=about.max_steps))


def decode(archive: Archive, world: World) -> Run:
    """The compiled loop checks no index, so every one that a file can set is checked here."""
    about = describe(archive)
    with _reading():
        arrays = _arrays(archive)
        if about.settings.get("policy") == "given":
            chances = restore(Array(Number(), world.shape), arrays["memory.chances"])
            _require(chances is not None and chances.min() >= 0 and chances.max() <= 1, "policy")
            about.settings["policy"] = about.options["policy"] = Given.of(chances)
        settings = _settings(about)
        _check_position(about, world)
        run = Run(world, vars(settings))

        def array(name: str, declared: Array) -> Any:
            restored = restore(declared, arrays[name])
            _require(restored is not None, name)
            return restored

        run.use(settings)
        run.options = {"seed": settings.seed} | checked(about.options)
        table = Array(Number(), world.shape, starts_as_table=True)
        run.q = array("q", table)
        _require(is_allowed(run.q).any(axis=1).all(), "q")
        if "path" in arrays:
            run.path = array("path", Array(Number(), run.path.shape))
        run.visits = array("visits", Array(Count(), world.shape))
        run.totals = array("totals", Array(Number(), run.totals.shape))
        run.recent = array("recent", Array(Number(), run.recent.shape))
        run.memory = {name: array(f"memory.{name}", declared) for name, declared in run.declared_memory().items()}
        run.watch = Watch(array("anchor", table), about.calm_since, *about.marks)
        run.report = records.write_report(about.last)
        run.steered, run.stepped = about.steered, about.stepped
        for name, value in msgspec.structs.asdict(about.cursor).items():
            run.cursor[name] = value
        run.place(world)
    return run


def _lacking(about: Description) -> str:
    """What the save's learner needs, and this qlterm does not have."""
    known = known_settings()
    lacking = [f"the setting {name}" for name in about.settings if name not in known]
    for name, noun in {"exploration": "way of acting", "algorithm": "method"}.items():
        if name in about.settings and about.settings[name] not in known[name].choices:
            lacking.append(f"the {noun} {about.settings[name]}")
    return f"{lacking[-1]:.80}" if lacking else ""


def decode_or_table(archive: Archive, world: World) -> tuple[Run, str]:
    """A save never brings in a learner. Without its own it is a table, and this says so."""
    about = describe(archive)
    with _reading():
        own_rule = ":" in str(about.settings.get("algorithm"))
        why = _lacking(about) and f"It was trained with {_lacking(about)}, which is not loaded"
    if not why:
        try:
            return decode(archive, world), ""
        except QltermError:
            if not own_rule:
                raise
            why = "Its rule has another memory now"
    with _reading():
        q = restore(Array(Number(), world.shape, starts_as_table=True), _arrays(archive)["q"])
        _require(q is not None and is_allowed(q).any(axis=1).all(), "q")
        run = Run(world, {name: about.settings[name] for name in ("gamma", "seed")}, q)
    return run, f"{why}, so it was opened as a table."


def _settings(about: Description) -> Settings:
    settings = settings_of(defaults() | checked(about.settings))
    open_ended = {"episodes", "steps", "tolerance"}
    _require(all(value is not None for name, value in vars(settings).items() if name not in open_ended), "settings")
    _require(settings.steps is not None or settings.episodes is not None, "budget")
    return settings


def _check_spaces(spaces: Numbering, shape: tuple[int, ...]) -> None:
    parts = len(spaces.sizes)
    _require(spaces.shape == shape and 0 < parts == len(spaces.starts) <= MAX_PARTS and min(spaces.sizes) > 0, "spaces")
    _require(not spaces.ranges or len(read_ranges(spaces.ranges)) == parts, "ranges")


def _check_position(about: Description, world: World) -> None:
    cursor, last = about.cursor, about.last
    states, actions = world.shape
    _require(cursor.state < states and cursor.action < actions and cursor.time < world.max_steps, "position")
    _require(cursor.episode <= min(cursor.step, records.BINS << cursor.shift), "history")
    if last:
        _require(0 <= last.next_state < states and np.isfinite([last.reward, *(last.update or ())]).all(), "step")
        for move in (last, last.update or last):
            _require(0 <= move.state < states and 0 <= move.action < actions, "step")


def _require(sound: Any, part: str) -> None:
    if not sound:
        raise ValueError(f"bad {part}")


@contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except QltermError:
        raise
    except FAULTS as error:
        raise QltermError(f"This save is damaged ({error!s:.60}).") from error
