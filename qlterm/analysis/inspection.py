"""Walk through an environment, and hold each step against what its `P` claims."""

import math
from collections import Counter, defaultdict
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from qlterm.analysis.finding import amount, percent
from qlterm.analysis.solver import iterate
from qlterm.effort import breathe
from qlterm.learning.policies import greedy_actions
from qlterm.worlds.listing import with_mask
from qlterm.worlds.looks import text_of
from qlterm.worlds.model import Floats, Ints, Model
from qlterm.worlds.world import World
from qlterm.worlds.wrapping import take

STEPS_BY_MOVE = 10  # for each of the first three kinds of walk, but within these bounds:
LEAST_STEPS, MOST_STEPS = 3000, 20_000
LONG_WALK = 5001  # steps of one that puts the end off, to find any limit that `step` has of its own
PLANS = 20  # of the way to moves that are still untried
RESETS = 500  # to check the starts...
MANY_RESETS = 20_000  # ...or to estimate them
MOST_PICTURES = 3000
SURPRISE = 22  # a count whose chance is below e to minus this is no luck: 3e-10


class DisagreementError(Exception):
    """`step` did what `P` says that it does not. The message names the move."""


class Fate(NamedTuple):
    """How a move turns out. Where an episode ends changes no value, so it does not count."""

    next_state: int | None
    reward: float


def is_luck(count: int, tries: int, chance: float) -> bool:
    """Whether something of that chance can well happen so often, by Chernoff's bound."""
    parts = (count, tries * chance), (tries - count, tries * max(0.0, 1 - chance))
    return sum(seen * math.log(seen / max(due, 1e-300)) for seen, due in parts if seen) < SURPRISE


class Inspection:
    """Random walks, optimal ones, ones that seek the moves which those have left out, and a long one."""

    def __init__(self, world: World, claimed: Model) -> None:
        self.world, self.model = world, claimed
        self.dice = np.random.default_rng(0)
        self.allowed = claimed.allowed.copy()  # as far as masks have been seen
        self.tries = np.zeros(world.shape, int)
        self.seen: dict[tuple[int, int], Counter[Fate]] = defaultdict(Counter)
        self.claims: dict[tuple[int, int], dict[Fate, float]] = {}
        self.masks: dict[int, set[bytes]] = defaultdict(set)
        self.cut_at: set[int] = set()  # the times at which it cut episodes off itself
        self.longest = 0  # time that an episode has outlasted
        self.estimated = False  # the chances of the starts
        self.pictures: dict[int, str] = {}
        self._drawn = Counter[int]() if world.draws_text else None

    def carry_out(self) -> Model:
        """The model, with the starts and masks that were found."""
        self.env = self.world.seeded(self.world.env, 0)
        self.mask_of = self.world.mask_reader(self.env)
        model = self.model = replace(self.model, start=self._starts())
        steps = min(max(STEPS_BY_MOVE * self.tries.size, LEAST_STEPS), MOST_STEPS)
        self._walk(None, steps)
        self._walk(self._best_for(model.payoff, 0.99), steps)
        for _ in range(PLANS):
            self._walk(self._best_for(1 / (1 + self.tries), 0.9), steps // PLANS, curious=True)
        self._walk(self._best_for(model.mean(~model.terminated), 0.99), LONG_WALK)
        self._count_up()
        self.model = with_mask(model, self.allowed)
        return self.model

    def doubt(self) -> str:
        """Why `P` cannot stand for the environment, though no move contradicts it."""
        if len(self.cut_at) > 1 or min(self.cut_at, default=math.inf) <= self.longest:
            return "step cuts episodes off at times that P cannot tell"
        if any(len(masks) > 1 for masks in self.masks.values()):
            return "its action mask depends on more than the state"
        if self.masks and not self.masks.keys() >= set(np.flatnonzero(self.model.live).tolist()):
            return "the check did not meet the action mask of every state"
        return ""

    def summary(self) -> str:
        moves = self.model.allowed & self.model.live[:, None]
        tried = int((self.tries[moves] > 0).sum())
        share = f"all {tried:,}" if tried == moves.sum() else f"{tried:,} of {moves.sum():,}"
        starts = f"; and on starts estimated from {MANY_RESETS:,} resets" * self.estimated
        return f"which step followed on {share} moves, in {self.tries.sum():,} tries{starts}"

    def _best_for(self, payoff: Floats, gamma: float) -> Ints:
        policy: Ints = greedy_actions(iterate(self.model, np.where(self.allowed, payoff, -np.inf), gamma, 1e-4))
        return policy

    def _starts(self) -> Floats:
        world, states = self.world, self.world.shape[0]

        def counted(resets: int) -> Ints:
            return np.bincount(
                [world.numbering.state(world.reset(self.env)[0]) for _ in range(resets)], minlength=states
            )

        counts, inner = counted(RESETS), self.env.unwrapped
        stated = np.ravel(np.asarray(getattr(inner, "initial_state_distrib", getattr(inner, "isd", ())), float))
        if len(stated) == states and abs(stated.sum() - 1) < 1e-6 and stated.min() >= 0 and _fits(counts, stated):
            return np.asarray(stated / stated.sum())
        if counts.max() < RESETS:
            counts, self.estimated = counted(MANY_RESETS), True
        even: Floats = (counts > 0) / np.count_nonzero(counts)
        return even if _fits(counts, even, 6) else counts / counts.sum()

    def _walk(self, policy: Ints | None, steps: int, *, curious: bool = False) -> None:
        world, time = self.world, 0
        for step in range(steps):
            if step % 500 == 0:
                breathe()
            if time == 0:
                observation, info = world.reset(self.env)
            state = self._arrive(observation, info)
            allowed = np.flatnonzero(self.allowed[state])
            if curious and not self.tries[state, allowed].all():
                allowed = allowed[self.tries[state, allowed] == 0]
            elif policy is not None and self.allowed[state, policy[state]] and not (curious and step % 5 == 0):
                allowed = policy[state, None]
            action = int(allowed[self.dice.integers(len(allowed))])
            observation, reward, terminated, truncated, info = take(self.env, action + world.numbering.first_action)
            time += 1
            self._compare(state, action, Fate(None if terminated else world.numbering.state(observation), reward), time)
            if truncated and not terminated:
                self.cut_at.add(time)
            elif not terminated:
                self.longest = max(self.longest, time)
            if terminated or truncated or time == world.max_steps:
                time = 0

    def _arrive(self, observation: Any, info: Any) -> int:
        state = self.world.numbering.state(observation)
        if (mask := self.mask_of(info)) is not None:
            self.masks[state].add(mask.tobytes())
            self.allowed[state] = mask & self.model.allowed[state]
            if (unlisted := mask & ~self.model.allowed[state]).any():
                raise DisagreementError(
                    f"{self._move(state, int(unlisted.argmax()))}: the mask allows it, and P lacks it."
                )
        if self._drawn is not None and self._drawn[state] < 2 and len(self._drawn) < MOST_PICTURES:
            self._drawn[state] += 1
            if self.pictures.setdefault(state, text := text_of(self.env)) != text:  # it shows more than the state
                self.pictures, self._drawn = {}, None
        return state

    def _claims_of(self, state: int, action: int) -> dict[Fate, float]:
        if (state, action) not in self.claims:
            model, ways = self.model, self.model.outcomes(state, action)
            claims: dict[Fate, float] = defaultdict(float)
            for way in ways.start + model.probability[ways].nonzero()[0]:
                arrival = None if model.terminated[way] else int(model.next_state[way])
                claims[Fate(arrival, float(model.reward[way]))] += float(model.probability[way])
            self.claims[state, action] = dict(claims)
        return self.claims[state, action]

    def _compare(self, state: int, action: int, fate: Fate, time: int) -> None:
        claims = self._claims_of(state, action)
        if fate not in claims:
            near = (one for one in claims if one.next_state == fate.next_state)
            fate = next(
                (one for one in near if math.isclose(one.reward, fate.reward, rel_tol=1e-6, abs_tol=1e-9)), fate
            )
        if fate not in claims:
            listed = " or ".join(map(self._told, list(claims)[:3])) + " or others" * (len(claims) > 3)
            found = f"{self._move(state, action)}: step gave {self._told(fate)}, but P has {listed}."
            if fate.next_state is None and all(one.next_state is not None for one in claims):
                found += f" That was step {time:,} of an episode; a limit on steps is `truncated`, not `terminated`."
            raise DisagreementError(found)
        self.tries[state, action] += 1
        self.seen[state, action][fate] += 1

    def _count_up(self) -> None:
        """Each move's outcomes must come about as often as claimed; so must all of one chance and place, together."""
        pooled: dict[tuple[int, float], list[tuple[int, int, tuple[int, int], Fate]]] = defaultdict(list)
        groups = []
        for move, seen in self.seen.items():
            for place, (fate, chance) in enumerate(self.claims[move].items()):
                case = seen.total(), seen[fate], move, fate
                groups.append((chance, [case]))
                pooled[place, round(chance, 9)].append(case)
        for chance, cases in [*groups, *((chance, cases) for (_, chance), cases in pooled.items())]:
            tries, count = (sum(case[part] for case in cases) for part in (0, 1))  # type: ignore[misc]
            if not is_luck(count, tries, chance):
                *_, move, fate = max(cases, key=lambda case: case[0])
                alike = " of this and like moves" * (len(cases) > 1)
                raise DisagreementError(
                    f"{self._move(*move)}: P has {self._told(fate)} at {percent(chance)}, but step gave that in "
                    f"{percent(count / tries)} of {tries:,} tries{alike}."
                )

    def _move(self, state: int, action: int) -> str:
        name, where = self.world.view.actions[action].name, self.world.numbering.label(state)
        return f"P and step disagree on {name} in state {where}"

    def _told(self, fate: Fate) -> str:
        where = "an end" if fate.next_state is None else f"state {self.world.numbering.label(fate.next_state)}"
        return f"{where} with reward {amount(fate.reward, 7)}"


def _fits(counts: Ints, chances: Floats, sigmas: float = 8) -> bool:
    """By Pearson's test, and nothing may happen that has no chance."""
    due = counts.sum() * chances[chances > 0]
    misfit = (np.square(counts[chances > 0] - due) / due).sum()
    return not counts[chances == 0].any() and bool(misfit <= len(due) + sigmas * math.sqrt(2 * len(due)))
