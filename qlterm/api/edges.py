"""A table for a continuous world says how many bins it has, but not where their edges are. Settle that, and say so."""

from typing import Any

from qlterm.analysis.audit import open_audited
from qlterm.analysis.binning import drive
from qlterm.api.adopting import adopt
from qlterm.api.policy import Policy
from qlterm.learning.run import Run
from qlterm.storage.actions import Names
from qlterm.storage.fitting import bins_of, fit
from qlterm.storage.tables import Table
from qlterm.worlds.bins import Cut, spelled_cut
from qlterm.worlds.options import WorldOptions
from qlterm.worlds.spaces import Range
from qlterm.worlds.world import World

EPISODES = 8  # for each way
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
    if options.get("bins") is None:
        world = open_audited(world, bins=bins_of(table, world))
    fitted, way = fit(table, world, actions), ""
    policy = adopt(fitted, world, gamma)
    if options.get("ranges") is None and world.dynamics.compiled:
        world, way = _best_edges(world, policy.q)
        policy = adopt(fitted, world, gamma)
    bins, ranges = spelled_cut(world.numbering)
    if options.get("ranges") is None:
        why = f" That is {way}, which scores clearly best of the usual ways." if way else ""
        policy.notes.insert(0, f"Assumed: {bins} equal bins over {ranges}.{why} --ranges gives other edges.")
    return policy


def _best_edges(world: World, q: Any) -> tuple[World, str]:
    """The world's own, unless the table drives clearly better with others."""

    def driven(place: World) -> Any:
        return drive(Run(place, {"seed": 0}, q), EPISODES)

    best, way = world, ""
    record = driven(world)
    for cut in (Cut(None, world.numbering.ranges), *world.family.other_ranges):
        for name, beyond in WAYS.items():
            if min(world.numbering.sizes) > sum(beyond):
                spans = zip(cut.ranges or (), world.numbering.sizes, strict=True)
                place = open_audited(world, ranges=[_widened(span, size, *beyond) for span, size in spans if span])
                if (result := driven(place)).beats(record):
                    best, record = place, result
                    way = f"as {name} cuts them" if name else "another common choice"
    return best, way


def _widened(span: Range, size: int, below: float, above: float) -> Range:
    low, high = span
    width = (high - low) / (size - below - above)
    return low - below * width, high + above * width
