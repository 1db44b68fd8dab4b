"""Cross a lake knowing only what an agent knows, while an agent tries the same."""

import random
from typing import NamedTuple

from qlterm.game.goals import Measure
from qlterm.game.judging import SEEDS, learner
from qlterm.game.lakes import rearranged
from qlterm.game.level import Level, Outcome, Play
from qlterm.lab import until


class Memory(NamedTuple):
    """What came of a move, as the player's notebook has it."""

    arrival: int
    reward: float
    ended: bool


class Blind(Play):
    """The player drives, and sees only numbers."""

    measures = {
        "moves": Measure("the moves until you first get the fish", less_is_better=True),
        "crossing": Measure(
            "the moves of your shortest walk from the start to the fish, once you have found it", less_is_better=True
        ),
    }

    def __init__(self, level: Level, seed: int | None = None) -> None:
        super().__init__(level)
        dice = random.Random(seed)
        self.world = next(rearranged(level.teams[0], dice)) if level.shuffle else level.world
        self.run = learner(self.world, level.teams[0].settings)
        template, firsts = self.run.copy(), []
        for run in map(template.reseeded, SEEDS):
            firsts.append(until.reward(run).seek(run, run.settings.last_step)[0].step)
        # The rival is the agent of the median seed, and takes a step for each of the player's.
        self.rival_needs = sorted(firsts)[len(firsts) // 2]
        self.rival = template.reseeded(firsts.index(self.rival_needs))
        # The player's states have other numbers, which do not give the map away.
        self.names = dice.sample(range(len(self.run.q)), len(self.run.q))
        self.notes: dict[int, dict[int, Memory]] = {}
        self.last: Memory | None = None
        self.trail: list[int] = []  # of this walk
        self.shortest: list[int] = []  # of the walks that won

    @property
    def state(self) -> int:
        return self.run.state

    @property
    def once(self) -> bool:
        """Whether the first win ends it."""
        return self.level.aim.name == "moves"

    @property
    def allowed(self) -> int:
        """Moves in all."""
        return int(self.level.stars[0][0].bar) + 1 if self.once else self.world.max_steps

    @property
    def over(self) -> bool:
        done = bool(self.shortest) and (self.once or self.outcome().stars == len(self.level.stars))
        return done or self.run.step >= self.allowed

    def move(self, action: int) -> None:
        if self.over:
            return
        wins = self.run.wins
        self.run.drive(action)
        report = self.run.last
        assert report is not None
        self.last = Memory(report.next_state, report.reward, bool(report.flags))
        self.notes.setdefault(report.state, {})[action] = self.last
        self.trail.append(report.state)
        if self.run.wins > wins and (self.once or wins):  # the first fish may have been luck
            self.shortest = min(self.trail, self.shortest or self.trail, key=len)
        if report.flags:
            self.trail = []
        self.rival.advance(1)

    def outcome(self) -> Outcome:
        remark = f"The agent needs {self.rival_needs:,} moves to find the fish once."
        if not self.shortest:
            return Outcome(self.run.step, 0, f"You did not get across{'' if self.once else ' twice'}. {remark}")
        return self.level.outcome(self.run.step if self.once else len(self.shortest), remark)
