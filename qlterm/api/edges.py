"""A table for a continuous world says how many bins it has, but not where their edges are. Settle that, and say so."""

from dataclasses import replace

import numpy as np

from qlterm.analysis.audit import open_audited
from qlterm.analysis.binning import Drive, drive
from qlterm.api.adopting import adopt
from qlterm.api.policy import Policy
from qlterm.learning.run import Run
from qlterm.storage.actions import Names
from qlterm.storage.fitting import bins_of, fit
from qlterm.storage.tables import Table
from qlterm.worlds.bins import Cut, spelled_cut
from qlterm.worlds.model import Floats
from qlterm.worlds.options import WorldOptions
from qlterm.worlds.spaces import MAX_CELLS, Range
from qlterm.worlds.world import World

FIRST_LOOK = 8  # episodes, for each way
FINALISTS, SECOND_LOOK = 5, 40
# How people number their bins, as what the first and the last reach beyond the range: in bins, below and above.
WAYS = {
    "": (0.0, 0.0),
    "np.digitize on np.linspace": (1.0, 0.0),
    "np.digitize, less 1, on np.linspace": (0.0, 1.0),
    "np.digitize on np.linspace, with a spare bin": (1.0, 1.0),
    "rounding": (0.5, 0.5),
}


def adopt_anywhere(
    table: Table, world: World, options: WorldOptions, actions: Names | None, gamma: float | None
) -> Policy:
    """`options` are those that `world` was opened with. Bins and ranges that were given there stay."""
    if not world.numbering.ranges:
        return adopt(fit(table, world, actions), world, gamma)
    table, rounding = _on_a_lattice(table, len(world.numbering.sizes))
    if rounding:
        world = open_audited(world, **rounding)
        policy = adopt(fit(table, world, actions), world, gamma)
        policy.notes.insert(
            0, "Its keys are read as rounded observations: {} equal bins over {}.".format(*spelled_cut(world.numbering))
        )
        return policy
    if options.get("bins") is None:
        world = open_audited(world, bins=bins_of(table, world))
    fitted, way = fit(table, world, actions), ""
    policy = adopt(fitted, world, gamma)
    if options.get("ranges") is None and world.dynamics.compiled:
        world, way = _best_edges(world, policy.q)
        policy = adopt(fitted, world, gamma)
    bins, ranges = spelled_cut(world.numbering)
    if options.get("ranges") is None:
        why = f" Those are the edges of {way}. They score best of the usual ones, but may not be yours." if way else ""
        policy.notes.insert(0, f"Assumed: {bins} equal bins over {ranges}.{why} --ranges gives other edges.")
    return policy


def _best_edges(world: World, q: Floats) -> tuple[World, str]:
    """The world's own, unless the table drives clearly better with others. The best at first are driven longer."""
    places = {}
    for cut in (Cut(None, world.numbering.ranges), *world.family.other_ranges):
        for name, beyond in WAYS.items():
            spans = zip(cut.ranges or (), world.numbering.sizes, strict=True)
            places[open_audited(world, ranges=[_widened(span, size, *beyond) for span, size in spans if span])] = name

    def driven(place: World, episodes: int) -> Drive:
        return drive(Run(place, {"seed": 0}, q), episodes)

    finalists = sorted(places, key=lambda place: -driven(place, FIRST_LOOK).mean)[:FINALISTS]
    results = {place: driven(place, SECOND_LOOK) for place in finalists}
    best = max(results, key=lambda place: results[place].mean)
    if not results[best].beats(driven(world, SECOND_LOOK)):
        return world, ""
    return best, places[best] or "another common choice of ranges"


def _on_a_lattice(table: Table, parts: int) -> tuple[Table, WorldOptions]:
    """A dict whose keys are rounded observations, as one by bins; and the bins and ranges which that rounding makes."""
    try:
        keys = np.array(list(table.content) if isinstance(table.content, dict) else (), np.float64).round(6)
    except (TypeError, ValueError, OverflowError):
        return table, {}
    if keys.shape[1:] != (parts,) or not np.isfinite(keys).all() or not (keys % 1).any():
        return table, {}
    widths = np.array([np.diff(np.unique(axis)).min(initial=np.ptp(axis) or 1.0) for axis in keys.T])
    lows = keys.min(axis=0)
    cells = np.rint((keys - lows) / widths).clip(max=MAX_CELLS).astype(int)
    rows = dict(zip(map(tuple, cells.tolist()), table.content.values(), strict=True))
    ranges = np.column_stack([lows - widths / 2, keys.max(axis=0) + widths / 2]).round(7).tolist()
    return replace(table, content=rows), {"bins": (cells.max(axis=0) + 1).tolist(), "ranges": ranges}


def _widened(span: Range, size: int, below: float, above: float) -> Range:
    low, high = span
    if size <= below + above:
        return span
    width = (high - low) / (size - below - above)
    return low - below * width, high + above * width
