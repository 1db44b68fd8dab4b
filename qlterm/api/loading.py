"""Open a saved policy, or somebody's own table."""

import io
import zipfile
from pathlib import Path
from typing import Unpack

from qlterm.analysis.audit import audited, open_audited
from qlterm.analysis.finding import percent
from qlterm.api.adopting import WhichOrderError, adopt
from qlterm.api.edges import adopt_anywhere
from qlterm.api.policy import File, Policy, moved, placed
from qlterm.api.signatures import with_world_options
from qlterm.errors import QltermError, naming
from qlterm.learning.presets import USUAL_GAMMA
from qlterm.storage import saves
from qlterm.storage.actions import Names
from qlterm.storage.arrays import MAX_BYTES, MAX_STORED, Archive
from qlterm.storage.fitting import Fitted, bins_of, fit
from qlterm.storage.sheets import MisfitError
from qlterm.storage.tables import Table, parse_table
from qlterm.worlds.catalog import Source, renamed
from qlterm.worlds.families import known_class
from qlterm.worlds.ids import registered_id
from qlterm.worlds.names import FOREMOST
from qlterm.worlds.options import WorldOptions, adjust, check_names
from qlterm.worlds.text import read_bytes
from qlterm.worlds.world import GRID, Recipe, World, build

CANDIDATES = [*FOREMOST, "FrozenLake-v1", "FrozenLake8x8-v1", "CliffWalkingSlippery-v1"]


class WhichWorldError(QltermError):
    """A table that does not say which world it is for. `fits` holds the built-in ones, with its score there."""

    def __init__(self, path: Path, fits: dict[str, str]) -> None:
        self.path, self.fits = path, fits
        listing = "".join(f"\n  --world {name:<24}{score}" for name, score in fits.items())
        super().__init__(f"{path.name} does not say which world it is for. Name one; these fit:{listing}")


@with_world_options
def load(
    path: File,
    world: Source | None = None,
    *,
    gamma: float | None = None,
    actions: Names | None = None,
    **options: Unpack[WorldOptions],
) -> Policy:
    """Open a save; or a Q-table, state values or a policy in any of the forms in docs/files.md.

    `world` is needed for a table that names none, and to use a save from your own environment. With
    any other save, it and the world options put the table in a different world. `gamma` is the discount to judge
    by: without it, the file's own, or else the one that its values fit. `actions` names a table's columns in order.
    """
    policy, place = open_policy(path, world, options, gamma, actions)
    return moved(policy, place, gamma)


def open_policy(
    path: File, world: Source | None, options: WorldOptions, gamma: float | None = None, actions: Names | None = None
) -> tuple[Policy, World]:
    """The policy as it was stored, and the world in which it is wanted."""
    check_names(options)
    path = Path(path).expanduser()
    data = read_bytes(path, MAX_STORED if zipfile.is_zipfile(path) else MAX_BYTES)
    with naming(path):
        if data.startswith(b"PK") and saves.is_save(archive := Archive(io.BytesIO(data))):
            if actions is not None:
                raise QltermError("This is a qlterm save, which knows its actions. There is no need to name them.")
            run, note = saves.decode_or_table(archive, audited(saves.saved_world(archive)))
            policy = Policy(run, file=path, notes=[note] * bool(note))
            return policy, placed(policy, world, options)
        table = parse_table(data)
    place = _hinted(table, options) if world is None else open_audited(world, **options)
    with naming(path):
        if place:
            stated = table.hints.get("gamma")
            policy = adopt_anywhere(table, place, options, actions, stated if gamma is None else gamma)
            return policy, policy.world
        fits = _fits(table, actions)
    raise WhichWorldError(path, fits)


def _hinted(table: Table, options: WorldOptions) -> World | None:
    """The world that a file names, if it is one of Gymnasium's toy-text ones."""
    name = str(table.hints.get("env_id", ""))[:100]
    env_id = registered_id(name)
    if env_id is None or env_id == GRID or known_class(env_id) is None:
        return None
    args = {}
    if env_id.startswith("FrozenLake"):
        # The Hugging Face course writes `slippery` only when it is false.
        slippery = table.hints.get("slippery", table.hints.get("is_slippery"))
        args["is_slippery"] = slippery not in (False, "False", "false")
        if table.hints.get("map_name") in ("4x4", "8x8"):
            args["map_name"] = table.hints["map_name"]
    return build(adjust(Recipe(env_id, env_id, args), **options), note=renamed(name, env_id))


def _fits(table: Table, actions: Names | None) -> dict[str, str]:
    """Where a dict has every state of some worlds, those in which it would leave gaps are no match."""
    fitted: dict[str, tuple[Fitted, World]] = {}
    faults = []
    for name in CANDIDATES:
        try:
            world = open_audited(name)
            if world.numbering.ranges and getattr(table.content, "ndim", 0) > 2:
                world = open_audited(world, bins=bins_of(table, world))
            elif world.numbering.ranges:  # which any dict with keys of that length would fit
                continue
            fitted[name] = fit(table, world, actions), world
        except QltermError as error:
            faults.append(error)
    if not fitted:
        raise _no_world(faults)
    whole = [name for name, (found, world) in fitted.items() if world.model and found.listed[world.model.live].all()]
    names = sorted(whole or fitted, key=lambda name: "lake" not in name.lower())
    return {name: _prospect(*fitted[name]) for name in names}


def _no_world(faults: list[QltermError]) -> QltermError:
    """A fault that the first world finds in the table itself comes before any misfit."""
    if not isinstance(faults[0], MisfitError):
        return faults[0]
    what = f"is {faults[0].found}" if faults[0].found else "fits this table"
    more = next((f" {fault}" for fault in faults if not isinstance(fault, MisfitError) and "state" in str(fault)), "")
    return QltermError(f"No built-in world {what}. Name one, by its map or its id, with --world.{more}")


def _prospect(table: Fitted, world: World) -> str:
    if world.model is None:
        return "no exact score: it has no model"
    try:
        exact = adopt(table, world, None if table.holds == "values" else USUAL_GAMMA).exact
    except WhichOrderError:
        return "no score until the order of its actions is known"
    assert exact is not None
    if not world.model.judged_by_wins or exact.success is None:
        return f"expected return {exact.expected_return:.4g}"
    kind = "slippery" if world.model.slippery else "firm"
    return f"{kind}: wins {percent(exact.success)} (success {exact.success:.4f})"
