"""Open a saved policy, or somebody's own table."""

import io
from pathlib import Path
from typing import Unpack

from qlterm.analysis.finding import percent
from qlterm.api.policy import File, Policy, moved, placed
from qlterm.errors import QltermError, naming
from qlterm.learning.run import Run
from qlterm.storage import saves
from qlterm.storage.arrays import MAX_BYTES, Archive
from qlterm.storage.fitting import MisfitError, fit
from qlterm.storage.tables import Table, parse_table
from qlterm.worlds.catalog import Source, WorldOptions, adjust, open_world, registered_id
from qlterm.worlds.names import BUILT_IN
from qlterm.worlds.text import read_bytes
from qlterm.worlds.world import TOY_TEXT, Recipe, World, build

CANDIDATES = [*BUILT_IN, "FrozenLake-v1", "FrozenLake8x8-v1", "CliffWalkingSlippery-v1"]


class WhichWorldError(QltermError):
    """A table that does not say which world it is for. `fits` holds the built-in ones, with its score there."""

    def __init__(self, path: Path, fits: dict[str, str]) -> None:
        self.path, self.fits = path, fits
        listing = "".join(f"\n  --world {name:<24}{score}" for name, score in fits.items())
        super().__init__(f"{path.name} does not say which world it is for. Name one; these fit:{listing}")


def load(path: File, world: Source | None = None, **options: Unpack[WorldOptions]) -> Policy:
    """Open a save, or a table in any of the forms in docs/files.md.

    `world` is needed for a table that names none, and to use a save from your own environment. With
    any other save, it and the world options put the table in a different world.
    """
    policy, place = open_policy(path, world, options)
    return moved(policy, place)


def open_policy(path: File, world: Source | None, options: WorldOptions) -> tuple[Policy, World]:
    """The policy as it was stored, and the world in which it is wanted."""
    path = Path(path).expanduser()
    data = read_bytes(path, MAX_BYTES)
    with naming(path):
        if data.startswith(b"PK") and saves.is_save(archive := Archive(io.BytesIO(data))):
            policy = Policy(saves.decode(archive, saves.saved_world(archive)))
            return policy, placed(policy, world, options)
        table = parse_table(data)
    place = _hinted(table, options) if world is None else open_world(world, **options)
    with naming(path):
        if place:
            return adopt(table, place), place
        fits = _fits(table)
    raise WhichWorldError(path, fits)


def _hinted(table: Table, options: WorldOptions) -> World | None:
    """The world that a file names, if it is one of Gymnasium's toy-text ones."""
    name = str(table.hints.get("env_id", ""))[:100]
    if not (env_id := registered_id(name) if name.startswith(TOY_TEXT) else None):
        return None
    args = {}
    if env_id.startswith("FrozenLake"):
        # The Hugging Face course writes `slippery` only when it is false.
        args["is_slippery"] = table.hints.get("slippery", table.hints.get("is_slippery")) not in (
            False,
            "False",
            "false",
        )
        if table.hints.get("map_name") in ("4x4", "8x8"):
            args["map_name"] = table.hints["map_name"]
    return build(adjust(Recipe(env_id, env_id, args), **options))


def adopt(table: Table, world: World) -> Policy:
    return Policy(Run(world, {"gamma": table.hints.get("gamma", 0.99), "initial_q": 0.0}, fit(table, world)))


def _fits(table: Table) -> dict[str, str]:
    fits, faults = {}, []
    for name in CANDIDATES:
        try:
            policy = adopt(table, open_world(name))
        except QltermError as error:
            faults.append(error)
            continue
        model, exact = policy.world.model, policy.exact
        if model is None or exact is None:
            fits[name] = "no exact score: it has no model"
        elif model.judged_by_wins:
            kind = "slippery" if model.slippery else "firm"
            fits[name] = f"{kind}: wins {percent(exact.success)} (success {exact.success:.4f})"
        else:
            fits[name] = f"expected return {exact.expected_return:.4g}"
    if not fits:
        if real := [fault for fault in faults if not isinstance(fault, MisfitError)]:
            raise real[0]
        raise QltermError(f"No built-in world fits this table; name its map or id with --world. {faults[0]}")
    return dict(sorted(fits.items(), key=lambda fit: "lake" not in fit[0].lower()))
