"""A run as one `.npz` that plain NumPy opens. docs/files.md describes the format."""

import io
import json
from dataclasses import asdict, replace
from typing import Any

import gymnasium
import numpy as np

from qlterm.errors import QltermError
from qlterm.learning import records
from qlterm.learning.run import ARRAYS, Run
from qlterm.learning.settings import MOST, RULES, Settings, checked
from qlterm.storage.arrays import Archive
from qlterm.worlds.spaces import Numbering
from qlterm.worlds.world import MAX_STEPS, Recipe, World, absent, build

VERSION = 2
STORED = [name for name in ARRAYS if name != "cursors"]
FAULTS = (LookupError, TypeError, ValueError, AttributeError, OverflowError, RecursionError)


def encode(run: Run, score: str) -> bytes:
    """`score` is for listings, which read nothing but the description."""
    world, file = run.world, io.BytesIO()
    about = {
        "title": world.title,
        "score": score,
        "world": asdict(world.recipe),
        "spaces": asdict(world.numbering),
        "max_steps": world.max_steps,
        "options": run.options,
        "settings": asdict(run.settings),
        "cursor": dict(zip(records.CURSOR.names or (), run.cursor.item(), strict=True)),
        "calm_since": run.calm_since,
        "steered": run.steered,
    }
    arrays = {name: getattr(run, name) for name in STORED}
    np.savez_compressed(file, qlterm_format=VERSION, about=json.dumps(about), map=world.layout.rows, **arrays)
    return file.getvalue()


def is_save(archive: Archive) -> bool:
    return "qlterm_format" in archive


def describe(archive: Archive) -> dict[str, Any]:
    try:
        version = int(archive["qlterm_format"])
        about = dict(json.loads(archive["about"].item())) if version <= VERSION else {}
        if version == 1:
            about = _from_format_1(about, archive)
    except FAULTS as error:
        raise _damaged(error) from error
    if version > VERSION:
        raise QltermError(f"A newer qlterm saved this (format {version}; this one reads {VERSION}). Upgrade qlterm.")
    return about


def _from_format_1(about: dict[str, Any], archive: Archive) -> dict[str, Any]:
    about["settings"]["curiosity"] = 0.0
    if about["score"].startswith("about"):  # the mean of the last episodes of training, which is not the policy's
        about["score"] = ""
    if about["world"]["args"].pop("max_episode_steps", None):
        about["world"]["max_steps"] = about["max_steps"]
    if Recipe(**about["world"]).draws_its_map:  # the lake that was drawn is only in the picture
        about["world"]["args"]["desc"] = archive["map"].tolist()
    return about


def saved_world(archive: Archive) -> World:
    """The world in a save; only its spaces, if it cannot be made here, or not on a file's word alone."""
    about = describe(archive)
    try:
        recipe, limit = Recipe(**about["world"]), about["max_steps"]
        _require(all(isinstance(text, str) for text in recipe.labels.values()), "world")
        _require(recipe.labels.keys() <= {"name", "about"}, "world")
        _require(isinstance(recipe.name, str) and type(limit) is int and 0 < limit <= MAX_STEPS, "world")
        if recipe.env_id not in gymnasium.registry or (recipe.foreign and recipe.args):
            spaces = about["spaces"] | {key: tuple(about["spaces"][key]) for key in ("sizes", "starts")}
            _require(Numbering(**spaces).shape == archive["q"].shape, "spaces")
            return absent(recipe, Numbering(**spaces), limit)
        world = build(recipe)
        return world if world.max_steps == limit else build(replace(recipe, max_steps=limit))
    except FAULTS as error:
        raise _damaged(error) from error


def decode(archive: Archive, world: World) -> Run:
    about = describe(archive)
    try:
        values: dict[str, Any] = dict.fromkeys(("episodes", "steps", "tolerance")) | checked(about["settings"])
        settings = Settings(**values)
        run = Run(world, {name: getattr(settings, name) for name in RULES})
        run.options, run.settings = {"seed": settings.seed} | checked(about["options"]), settings
        run.calm_since, run.steered = int(about["calm_since"]), bool(about["steered"])
        run.cursors[0] = tuple(about["cursor"][name] for name in records.CURSOR.names or ())
        for name in STORED:
            stored, fresh = archive[name], getattr(run, name)
            _require(stored.dtype == fresh.dtype and (stored.shape == fresh.shape or name == "moves"), name)
            setattr(run, name, stored.copy())
        _check(run)
    except FAULTS as error:
        raise _damaged(error) from error
    run.configure()
    return run


def _check(run: Run) -> None:
    """The compiled loop checks no index, so every one that a file can set is checked here."""
    cursor, moves, (states, actions) = run.cursor, run.moves, run.world.shape
    _require(all(np.isfinite(a).all() for a in (run.q, run.twins, run.totals, run.recent, run.report)), "table")
    _require(-1 <= cursor["state"] < states and -1 <= cursor["action"] < actions, "position")
    _require(0 <= cursor["time"] < run.world.max_steps and 0 <= cursor["epsilon"] <= 1, "position")
    _require(0 <= cursor["shift"] < 52 and 0 <= run.episode <= records.BINS << int(cursor["shift"]), "history")
    _require(run.episode <= run.step < MOST and run.visits.min() >= 0 and run.settings.patience > 0, "history")
    _require(moves.ndim == 1 and (moves["action"] < actions).all(), "memory")
    _require((moves["state"] < states).all() and (moves["next_state"] < states).all(), "memory")
    _require(run.settings.steps is not None or run.settings.episodes is not None, "budget")
    if last := run.last:
        _require(max(last.state, last.next_state, last.changed_state) < states and last.next_state >= 0, "step")
        _require(0 <= last.action < actions and 0 <= last.changed_action < actions, "step")
    if run.method.memory == "episode":
        _require(len(moves) >= run.world.max_steps and 0 <= cursor["stored"] <= cursor["time"], "memory")
    if run.method.memory == "model":
        tried, tries = run.pairs
        _require(len(moves) >= run.q.size and tries.min() >= 0, "memory")
        _require(np.array_equal(np.sort(tried[: cursor["stored"]]), np.flatnonzero(tries)), "memory")
        _require(cursor["stored"] == np.count_nonzero(tries), "memory")


def _require(sound: Any, part: str) -> None:
    if not sound:
        raise ValueError(f"bad {part}")


def _damaged(error: Exception) -> QltermError:
    return QltermError(str(error) if isinstance(error, QltermError) else f"This save is damaged ({error!s:.60}).")
