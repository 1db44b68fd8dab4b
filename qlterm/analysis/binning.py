"""Findings in a continuous world. There is no exact answer, so they rest on test episodes in the real environment."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import gymnasium
import numpy as np

from qlterm.analysis.finding import Finding, Mend, Tone, amount, percent
from qlterm.analysis.mends import afresh, mended, train_briefly
from qlterm.analysis.sampled import walk
from qlterm.learning.auto import rounded
from qlterm.learning.policies import prefers
from qlterm.learning.presets import resolve
from qlterm.learning.run import Run
from qlterm.words import dimensions
from qlterm.worlds.bins import UNBOUNDED, spelled_cut
from qlterm.worlds.layouts import AxesView
from qlterm.worlds.model import Bools, Floats, Ints
from qlterm.worlds.spaces import MAX_CELLS, spans_of

EPISODES = 100  # the very ones of a sampled score
MOST_STEPS = 50_000
OFTEN = 0.1  # of its steps: beyond a range, or in cells that are blank
FEW = 10  # bins along an axis. With more, a policy that stays put may well want to.
MOSTLY = 0.7  # of its steps: staying in the same cell


class Drive(NamedTuple):
    """Some episodes of a greedy policy."""

    returns: Floats
    observations: Floats  # in which it had to act
    states: Ints
    stays: float  # the share of its steps that ended in the cell where they began

    @property
    def mean(self) -> float:
        return float(self.returns.mean())

    def beats(self, other: "Drive") -> bool:
        """By more than luck, and by more than a fiftieth."""
        luck = 3 * math.sqrt(sum(one.returns.var() / len(one.returns) for one in (self, other)))
        return self.mean - other.mean > max(luck, 0.02 * abs(other.mean))


def drive(run: Run, episodes: int = EPISODES) -> Drive:
    """An episode that is still going on at the end counts only if it is the first."""
    world = run.world.spare()
    returns, observations = list[float](), []
    states, stays = list[int](), 0
    for stride in islice(walk(world, run.policy, 0, run.q), MOST_STEPS + episodes):
        stays += stride.time > 0 and stride.state == states[-1]
        if stride.result is None:
            observations.append(world.numbering.parts(stride.observation))
            states.append(stride.state)
        else:
            returns.append(stride.gain)
            if len(returns) == episodes:
                break
    return Drive(np.array(returns or [stride.gain]), np.array(observations), np.array(states), stays / len(states))


@dataclass(frozen=True, eq=False)
class Drives:
    """A run in a continuous world, and how it and mended copies of it drive."""

    run: Run
    may_try: bool
    tried: dict[str, Drive | None] = field(default_factory=dict)  # by the mend's label

    @cached_property
    def own(self) -> Drive:
        return drive(self.run)

    @cached_property
    def bar(self) -> float | None:
        """The return at which Gymnasium counts the world as solved, if it is as Gymnasium registers it."""
        world = self.run.world
        spec, changed = (
            gymnasium.registry.get(world.recipe.env_id or ""),
            world.recipe.args or world.recipe.reset_options,
        )
        return spec.reward_threshold if spec and not changed and spec.max_episode_steps == world.max_steps else None

    @property
    def earns(self) -> str:
        bar = "" if self.bar is None else f", and Gymnasium counts {self.bar:g} as solved"
        return f"The greedy policy earns {amount(self.own.mean)} over {len(self.own.returns)} test episodes{bar}."

    def outcome(self, mend: Mend) -> Drive | None:
        """None if it takes too long to find out."""
        if self.may_try and self.run.world.dynamics.compiled and mend.label not in self.tried:
            copy = mended(self.run, mend)
            self.tried[mend.label] = drive(copy) if train_briefly(copy) else None
        return self.tried.get(mend.label)

    def offer(self, mend: Mend) -> Mend | None:
        """None if it was tried, and did not help."""
        if (after := self.outcome(mend)) is None:
            return mend
        return replace(mend, tried=True, gives=f"return {amount(after.mean)}") if after.beats(self.own) else None

    def blame(self, mend: Mend) -> Mend | None:
        """As `offer`, but most of its gain has to be lost by starting again without its change."""
        offered = self.offer(mend)
        if offered is None or not offered.tried or self.is_auto:
            return offered
        control, after = self.outcome(afresh(self.run)), self.outcome(mend)
        if control is None or after is None:
            return offered
        return offered if after.beats(control) and after.mean - control.mean > control.mean - self.own.mean else None

    def tone(self, mend: Mend) -> Tone:
        """An alarm needs evidence that it could do better: a mend that helped, or a bar that it missed."""
        return "alarm" if mend.tried or self.bar is not None else "calm"

    @cached_property
    def is_auto(self) -> bool:
        """Whether starting again with auto would give this very run."""
        return not self.run.steered and resolve(self.run.world, afresh(self.run).changes) == self.run.settings


def diagnose_binned(run: Run, may_try: bool) -> Finding | None:
    if run.world.source is None or not (run.imported or (run.ending and run.step)):
        return None
    tests = Drives(run, may_try)
    return next(filter(None, (check(tests) for check in (_solved, _clipped, _coarse, _unvisited, _short))), None)


def _coverage(run: Run) -> str:
    known = _known(run)
    verb = "The table prefers an action in" if run.imported else "Training visited"
    return f"{verb} {known.sum():,} of {len(known):,} cells; some of the rest cannot be reached at all."


def _known(run: Run) -> Bools:
    return prefers(run.q) if run.imported else run.known


def _solved(it: Drives) -> Finding | None:
    if it.bar is None or it.own.mean < it.bar:
        return None
    line = (
        f"It earns {amount(it.own.mean)} in {len(it.own.returns)} test episodes; Gymnasium counts {it.bar:g} as solved."
    )
    return Finding("solved", "good", line, f"Bins have no exact optimum to hold it against. {_coverage(it.run)}")


def _clipped(it: Drives) -> Finding | None:
    world, seen = it.run.world, it.own.observations
    assert isinstance(world.view, AxesView)
    ranges = np.array(world.numbering.ranges)
    rounding = 1e-6 * np.abs(ranges).max(axis=1)
    beyond = ((seen < ranges[:, 0] - rounding) | (seen > ranges[:, 1] + rounding)).mean(axis=0)
    if beyond.max() < OFTEN:
        return None
    axis = int(beyond.argmax())
    wider = world.family.cut.ranges or _bounds(it.run) or _covering(ranges, seen)
    if tuple(wider) == world.numbering.ranges:
        wider = _covering(ranges, seen)
    _, typed = spelled_cut(replace(world.numbering, ranges=tuple(span for span in wider if span)))
    mend = it.blame(replace(afresh(it.run, "start again with wider ranges"), ranges=typed))
    if mend is None:
        return None
    name, (low, high) = world.view.names[axis], ranges[axis]
    return Finding(
        "clipped", it.tone(mend),
        f"Ranges are clipped: {name} is beyond {low:.3g} to {high:.3g} in {percent(beyond[axis])} of its steps.",
        f"It went from {seen[:, axis].min():.3g} to {seen[:, axis].max():.3g}. All that lies beyond a range falls into "
        f"the outer bin, where the agent cannot tell one value from another. {it.earns}", mend,
    )  # fmt: skip


def _bounds(run: Run) -> list[tuple[float, float]] | None:
    spans = [(span.low, span.high) for span in spans_of(run.world.env.observation_space)]
    return spans if np.abs(spans).max() < UNBOUNDED else None


def _covering(ranges: Floats, seen: Floats) -> list[tuple[float, float]]:
    """With a tenth to spare, where they have to grow."""
    spare = np.ptp(seen, axis=0) / 10
    lows = np.where(seen.min(axis=0) < ranges[:, 0], seen.min(axis=0) - spare, ranges[:, 0])
    highs = np.where(seen.max(axis=0) > ranges[:, 1], seen.max(axis=0) + spare, ranges[:, 1])
    return [(rounded(low, 3), rounded(high, 3)) for low, high in zip(lows, highs, strict=True)]


def _with_bins(run: Run, bins: Sequence[int]) -> Mend:
    typed = dimensions(bins)
    return replace(afresh(run, f"start again with {typed} bins"), bins=typed)


def _coarse(it: Drives) -> Finding | None:
    world = it.run.world
    sizes, usual = world.numbering.sizes, world.family.cut.bins
    if usual and len(usual) == len(sizes):
        finer = tuple(map(max, sizes, usual))
    else:
        finer = tuple(2 * size for size in sizes) if it.own.stays >= MOSTLY and min(sizes) < FEW else sizes
    if math.prod(finer) < 2 * math.prod(sizes) or math.prod(finer) * world.shape[1] > MAX_CELLS:
        return None
    if not (mend := it.blame(_with_bins(it.run, finer))):
        return None
    return Finding(
        "coarse", it.tone(mend),
        f"{dimensions(sizes)} bins {'are' if mend.tried else 'may be'} too coarse: it earns {amount(it.own.mean)}.",
        f"A cell holds one action for all that lies in it, and {percent(it.own.stays)} of this policy's steps end in "
        f"the cell where they began. Finer bins tell more apart, and take more steps to fill. {it.earns}", mend,
    )  # fmt: skip


def _unvisited(it: Drives) -> Finding | None:
    run = it.run
    if (blank := float((~_known(run)[it.own.states]).mean())) < OFTEN:
        return None
    cells = "whose row is blank" if run.imported else "never visited in training"
    usual = run.world.family.cut.bins
    mend = None if it.is_auto else it.offer(afresh(run))
    if mend is None and usual and math.prod(usual) < run.world.shape[0]:
        mend = it.offer(_with_bins(run, usual))
    return Finding(
        "unvisited", "alarm", f"{percent(blank)} of its steps are in cells {cells}.",
        f"There it just takes the first action. {_coverage(run)} More bins need more steps. {it.earns}", mend,
    )  # fmt: skip


def _short(it: Drives) -> Finding | None:
    if it.bar is None:
        return None
    run, usual = it.run, resolve(it.run.world, afresh(it.run).changes).last_step
    brief = f"It had {run.step:,} steps, where auto would take {usual:,}. " * (0 < run.step < usual / 2)
    cause = (
        "Its edges may differ from those assumed." if run.imported else f"{brief}qlterm has found no fault in the bins."
    )
    return Finding(
        "short", "calm", f"It earns {amount(it.own.mean)}, short of the {it.bar:g} that Gymnasium counts as solved.",
        f"{cause} {_coverage(it.run)}",
        None if it.is_auto else it.offer(afresh(it.run)),
    )  # fmt: skip
