"""Walk a learning penguin by hand, so that value gets back to the start in as few moves as can be."""

import random
from collections import deque

from qlterm.errors import QltermError
from qlterm.game.goals import Measure
from qlterm.game.judging import learner
from qlterm.game.lakes import rearranged
from qlterm.game.level import Level, Outcome, Play, model_of
from qlterm.learning.run import Run
from qlterm.worlds.model import Model

MOST_TILES = 16  # on which the agent can stand, as the search for par goes through sets of them


def fewest_moves(model: Model) -> list[int]:
    """That give the start a value. It is a breadth-first search over where one stands, and which tiles have a value."""
    start = model.likeliest_start
    ends, wins = model.as_meant(model.terminated), model.as_meant(model.won)
    ways: dict[tuple[int, frozenset[int]], list[int]] = {(start, frozenset()): []}
    queue = deque(ways)
    while True:
        state, valued = place = queue.popleft()
        if start in valued:
            return ways[place]
        for action, arrival in enumerate(model.meant[state].tolist()):
            learns = wins[state, action] or arrival in valued
            after = start if ends[state, action] else arrival, valued | {state} if learns else valued
            if after not in ways:
                ways[after] = [*ways[place], action]
                queue.append(after)


class Trail(Play):
    """Every move is a real update of Q-learning."""

    measures = {"extra": Measure("your moves beyond par, which is the fewest that can do it", less_is_better=True)}

    def __init__(self, level: Level, seed: int | None = None) -> None:
        super().__init__(level)
        self.world = next(rearranged(level.teams[0], random.Random(seed))) if level.shuffle else level.world
        self.runs = [learner(self.world, level.teams[0].settings | {"algorithm": "q-learning", "initial_q": 0})]
        self.runs[0].warm_up()
        self.par = len(fewest_moves(model_of(self.world)))

    @classmethod
    def check(cls, level: Level) -> None:
        super().check(level)
        model, settings = model_of(level.world), level.teams[0].settings
        if model.random or not model.judged_by_wins or (model.start > 0).sum() > 1 or model.live.sum() > MOST_TILES:
            raise QltermError(
                f"A trail needs a firm map of up to {MOST_TILES} tiles and one start, where only G pays 1."
            )
        if 0 in (settings.get("alpha"), settings.get("gamma")):
            raise QltermError("A trail needs an alpha and a gamma above 0.")

    @property
    def run(self) -> Run:
        return self.runs[-1]

    @property
    def over(self) -> bool:
        return bool(self.run.q[model_of(self.world).likeliest_start].any())

    def move(self, action: int) -> None:
        if not self.over:
            self.runs.append(self.run.copy())
            self.run.drive(action)

    def undo(self) -> None:
        self.runs = self.runs[:-1] or self.runs

    def outcome(self) -> Outcome:
        return self.level.outcome(self.run.step - self.par, f"You took {self.run.step} moves, and par is {self.par}.")
