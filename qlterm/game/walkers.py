"""Let 200 penguins loose, each by the policy of one seed. They are the picture of a verdict; its scores are exact."""

from collections import Counter
from functools import cached_property

import numpy as np

from qlterm.game.judging import FALL, Squad
from qlterm.game.measures import bumps
from qlterm.worlds.model import Bools, Floats, Ints
from qlterm.worlds.views import WAYS

WALKERS = 200
LONGEST = 400  # steps for which they are followed
QUEUE = 10  # steps' worth of time between the first one's start and the last one's
WON = "fish"
FELL = "fell"
LATE = "late"
WALKING = "walking"  # still, when they are followed no further


class Crowd:
    """One team's walkers."""

    def __init__(self, squad: Squad) -> None:
        self.squad, self.view = squad, squad.world.view
        dice = np.random.default_rng(list(squad.team.name.encode()))
        self.delays = dice.uniform(0, QUEUE, WALKERS)
        self.lanes = dice.uniform(0.15, 0.85, (WALKERS, 2))  # where each keeps to within a tile
        self.outcomes = self._walk(dice)  # of the model, by time and walker; -1 once it has finished
        self.lengths = (self.outcomes >= 0).sum(axis=0)
        self.lasts = self.outcomes[self.lengths - 1, np.arange(WALKERS)]

    def _walk(self, dice: np.random.Generator) -> Ints:
        model, policies = self.squad.model, self.squad.policies
        seeds, ladder = np.arange(WALKERS) % len(policies), np.r_[0, model.probability.cumsum()]
        states = model.start.cumsum().searchsorted((np.arange(WALKERS) + 0.5) / WALKERS)  # each start gets its share
        walking, outcomes = np.ones(WALKERS, bool), list[Ints]()
        while walking.any() and len(outcomes) < min(LONGEST, self.squad.world.max_steps):
            actions = (policies[seeds, states].cumsum(axis=1)[:, :-1] < dice.random((WALKERS, 1))).sum(axis=1)
            moves = states * model.shape[1] + actions
            drawn = ladder.searchsorted(ladder[model.first[moves]] + dice.random(WALKERS)) - 1
            drawn = drawn.clip(model.first[moves], model.first[moves + 1] - 1)
            outcomes.append(np.where(walking, drawn, -1))
            states, walking = model.next_state[drawn], walking & ~model.terminated[drawn]
        return np.array(outcomes)

    @property
    def duration(self) -> float:
        """In steps, until the last one stands still."""
        return float((self.delays + self.lengths).max())

    @cached_property
    def _moves(self) -> tuple[Ints, Ints]:
        """By outcome: the state that it leaves, and the action."""
        model = self.squad.model
        return np.divmod(model.by_outcome(np.arange(model.ways.size).reshape(model.shape)), model.shape[1])

    @cached_property
    def _ends(self) -> tuple[Ints, Ints]:
        """By outcome: the row and column that it leaves, and those that it is seen to reach, as a cliff's are."""
        model, (states, actions) = self.squad.model, self._moves
        spots = np.array([self.view.spot(state) for state in range(model.shape[0])])
        arrivals = spots[model.next_state]
        for outcome in np.flatnonzero((model.reward <= FALL) & ~model.terminated):
            arrivals[outcome] = self._cliff_beside(int(states[outcome]), int(actions[outcome]))
        return spots[states], arrivals

    def _cliff_beside(self, state: int, action: int) -> tuple[int, int]:
        """The one ahead, if there is one."""
        (row, column), (rows, columns) = self.view.spot(state), self.view.shape
        ways = [WAYS.get(self.view.actions[action].glyph, (0, 0)), *WAYS.values()]
        near = [(row + down, column + right) for down, right in ways]
        inside = [(y, x) for y, x in near if 0 <= y < rows and 0 <= x < columns]
        return next((spot for spot in inside if self.view.tile(*spot, state).kind == "cliff"), (row, column))

    def _done_by(self, time: float) -> Bools:
        """Of `outcomes`, those that have happened."""
        done: Bools = (self.outcomes >= 0) & (
            np.arange(1, len(self.outcomes) + 1)[:, None] + self.delays <= time + 1e-9
        )
        return done

    def places(self, time: float) -> Floats:
        """Where those that are under way are, in rows and columns from the board's corner."""
        own = np.minimum(time - self.delays, self.lengths - 1e-6)
        finished = (time - self.delays >= self.lengths - 1e-6) & self.squad.model.terminated[self.lasts]
        out = np.flatnonzero((own >= 0) & ~finished)
        steps, shares = np.divmod(own[out], 1)
        left, reached = (ends[self.outcomes[steps.astype(int), out]] for ends in self._ends)
        places: Floats = left + (reached - left) * shares[:, None] + self.lanes[out]
        return places

    def arrivals(self, time: float) -> Counter[tuple[int, int]]:
        """How many have finished or fallen on each tile by then."""
        happened = self.outcomes[self._done_by(time)]
        counted = happened[self.squad.model.terminated[happened] | self.squad.falling[happened]]
        return Counter(map(tuple, self._ends[1][counted].tolist()))

    def fates(self, time: float = np.inf) -> dict[str, int]:
        """How many have met each of the fates that any will."""
        there = self.delays + self.lengths <= time + 1e-9
        fates = Counter(fate for fate, over in zip(self._fates, there.tolist(), strict=True) if over)
        return {fate: fates[fate] for fate in sorted(set(self._fates), key=lambda fate: (fate != WON, fate))}

    @cached_property
    def _fates(self) -> list[str]:
        model = self.squad.model

        def fate(last: int) -> str:
            if not model.terminated[last]:
                return LATE if self.squad.world.max_steps <= LONGEST else WALKING
            state = int(model.next_state[last])
            label = self.view.tile(*self.view.spot(state), state).label
            return WON if model.won[last] else FELL if self.squad.falling[last] else label

        return list(map(fate, self.lasts.tolist()))

    def times(self, outcomes: Bools, time: float = np.inf) -> int:
        """How often one of those has happened by then."""
        return int(outcomes[self.outcomes[self._done_by(time)]].sum())

    @cached_property
    def passers(self) -> Floats:
        """By state and action, the share of the walkers that ever made that move."""
        model, (times, walkers) = self.squad.model, np.nonzero(self.outcomes >= 0)
        states, actions = (part[self.outcomes[times, walkers]] for part in self._moves)
        moves = np.unique((states * model.shape[1] + actions) * WALKERS + walkers) // WALKERS
        passers: Floats = np.bincount(moves, minlength=model.ways.size).reshape(model.shape) / WALKERS
        return passers

    def habit(self) -> str:
        """What those that do not finish are doing in the second half of their time."""
        model = self.squad.model
        latest = self.outcomes[len(self.outcomes) // 2 :, ~model.terminated[self.lasts]]
        if bumps(self.squad)[latest].mean() > 0.75:
            return "pushing where there is no way through"
        paid = model.reward[latest] > max(0, model.running_rewards.min(initial=0))
        return "going back to the coins again and again" if paid.mean() > 0.2 else "walking to and fro"
