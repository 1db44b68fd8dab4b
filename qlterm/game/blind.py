"""Cross a lake knowing only what an agent knows, while an agent tries the same."""

from typing import NamedTuple

import numpy as np

from qlterm.game.judging import SEEDS, learner
from qlterm.game.level import Level, Measure, Outcome, Play
from qlterm.lab import until


class Memory(NamedTuple):
    """What came of a move, as the player's notebook has it."""

    arrival: int
    reward: float
    ended: bool


class Blind(Play):
    """The player drives, and sees only numbers."""

    measures = {"moves": Measure("moves", less_is_better=True)}

    def __init__(self, level: Level) -> None:
        super().__init__(level)
        self.run = learner(level, level.world, {})
        template, firsts = self.run.copy(), []
        for run in map(template.reseeded, SEEDS):
            firsts.append(until.reward(run).seek(run, run.settings.last_step)[0].step)
        # The rival is the agent of the median seed, and takes a step for each of the player's.
        self.rival_needs = sorted(firsts)[len(firsts) // 2]
        self.rival = template.reseeded(firsts.index(self.rival_needs))
        # The player's states have other numbers, which do not give the map away.
        self.names = np.random.default_rng(0).permutation(len(self.run.q)).tolist()
        self.notes: dict[int, dict[int, Memory]] = {}
        self.last: Memory | None = None
        self.trail: list[int] = []

    @property
    def state(self) -> int:
        return self.run.state

    @property
    def won(self) -> bool:
        return bool(self.run.wins)

    @property
    def over(self) -> bool:
        return self.won or self.run.step > self.level.stars[0]

    def move(self, action: int) -> None:
        if self.over:
            return
        self.run.drive(action)
        report = self.run.last
        assert report is not None
        self.last = Memory(report.next_state, report.reward, bool(report.flags))
        self.notes.setdefault(report.state, {})[action] = self.last
        self.trail = [] if report.flags and not self.won else [*self.trail, report.state]
        if not self.rival.wins:
            self.rival.advance(1)

    def outcome(self) -> Outcome:
        moves = self.run.step
        remark = f"{'' if self.won else 'You did not get across. '}The agent needs {self.rival_needs:,} moves."
        return Outcome(moves, self.level.stars_for(moves) if self.won else 0, remark)
