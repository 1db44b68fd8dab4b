"""The kinds of play in which one sets something up, and then watches: tune, rewards and paint."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from qlterm.analysis.finding import percent
from qlterm.errors import QltermError
from qlterm.game.judging import OF_A_LEARNER, learner, policy_score, trial
from qlterm.game.level import COINS, Level, Outcome, Play
from qlterm.lab.draft import COIN, Draft
from qlterm.learning.run import Run
from qlterm.worlds.model import Floats, distances
from qlterm.worlds.views import COMPASS
from qlterm.worlds.world import World, build


class Attempt(NamedTuple):
    """A try that has been judged, and is yet to be watched."""

    outcome: Outcome
    show: Run  # at step 0, to be watched
    steps: int  # of training to show; 0 goes straight to playback


class Tuning(Play):
    """Turn the level's knobs."""

    measures = OF_A_LEARNER
    over_seeds = True

    def __init__(self, level: Level) -> None:
        super().__init__(level)
        self.values = {name: values[0] for name, values in level.knobs.items()}

    @classmethod
    def check(cls, level: Level) -> None:
        if not level.knobs:
            raise QltermError(f"A {level.kind} level needs a knob to turn, under [knobs].")
        cls.refuse_coins(level)

    def turn(self, name: str, by: int) -> None:
        values = self.level.knobs[name]
        named = isinstance(values[0], str)
        values = values if named else sorted(values)
        index = values.index(self.values[name]) + by
        self.values[name] = values[index % len(values) if named else max(0, min(index, len(values) - 1))]

    def world(self) -> World:
        return self.level.world

    def preview(self) -> Run:
        return learner(self.level, self.world(), {k: v for k, v in self.values.items() if k != "coin"})

    def attempt(self) -> Attempt:
        template = self.preview()
        score, typical = trial(template, self.level.measure)
        show = template.reseeded(typical.settings.seed)
        if self.level.measure is OF_A_LEARNER["steps"]:
            show.settings = replace(show.settings, steps=typical.step)
        stars = self.level.stars_for(score)
        return Attempt(Outcome(score, stars, self.remark(typical) if stars < 3 else ""), show, typical.step)

    def remark(self, typical: Run) -> str:
        """What to say of a try that fell short, given the run of its median seed."""
        return self.level.nudge(self.values)

    def apply(self, solution: dict[str, Any]) -> None:
        self.values |= {name: solution[name] for name in self.values if name in solution}


class Rewards(Tuning):
    """Place coins, and say what they pay."""

    def __init__(self, level: Level) -> None:
        super().__init__(level)
        self.draft = Draft.of(level.world)

    @classmethod
    def check(cls, level: Level) -> None:
        cls.require_own_map(level)
        if "coin" not in level.knobs or level.coins < 1:
            raise QltermError(COINS)

    @property
    def placed(self) -> int:
        return "".join(self.draft.rows).count(COIN)

    def toggle(self, state: int) -> None:
        letter = "".join(self.draft.rows)[state]
        if letter not in ("F", COIN):
            raise QltermError("A coin can lie only on plain ice.")
        if letter == "F" and self.placed >= self.level.coins:
            raise QltermError(f"You have only {self.level.coins} coins: pick one up first.")
        self.draft = self.draft.painted(state, "F" if letter == COIN else COIN)

    def world(self) -> World:
        recipe = self.draft.with_numbers({"coin_reward": self.values["coin"]}).grid_recipe()
        return build(replace(recipe, max_steps=self.level.world.max_steps))

    def remark(self, typical: Run) -> str:
        score = policy_score(typical.world, typical.policy)
        lost = max(0.0, 1 - score.success - score.cut)
        if score.cut > max(lost, 0.05):
            return f"In {percent(score.cut)} of episodes it farms coins until time runs out."
        return f"In {percent(lost)} of episodes it jumps into a hole, to stop paying for steps." if lost > 0.05 else ""

    def apply(self, solution: dict[str, Any]) -> None:
        super().apply(solution)
        self.draft = replace(self.draft, rows=tuple(solution["map"].replace(".", "F").split()))


class Painting(Tuning):
    """Paint a policy, to beat the level's learner. It starts as the shortest way."""

    measures = {"wins": OF_A_LEARNER["wins"]}
    over_seeds = False

    def __init__(self, level: Level) -> None:
        super().__init__(level)
        model = level.world.model
        assert model is not None
        meant, wins = model.meant, model.as_meant(model.won) & model.live[:, None]
        # A step can be taken back, so distances from the goal's doorsteps are distances to them.
        first, passable = np.arange(0, meant.size + 1, meant.shape[1]), model.live[meant] & model.live[:, None]
        steps = distances(wins.sum(axis=1) > 0, first, meant.ravel(), passable.ravel())
        ahead = np.where(wins, -1, np.where(model.live[meant] & (steps[meant] >= 0), steps[meant], len(steps)))
        self.arrows, self.live = ahead.argmin(axis=1), model.live

    @classmethod
    def check(cls, level: Level) -> None:
        Play.check(level)

    def toggle(self, state: int) -> None:
        """Turn an arrow clockwise."""
        self.arrows[state] = (self.arrows[state] - 1) % len(COMPASS)

    def table(self) -> Floats:
        table: Floats = np.eye(self.level.world.shape[1])[self.arrows] * self.live[:, None]
        return table

    def preview(self) -> Run:
        return Run(self.level.world, {"seed": 0, "initial_q": 0}, self.table())

    def attempt(self) -> Attempt:
        own = policy_score(self.level.world, self.arrows).success
        rival = trial(learner(self.level, self.level.world, {}), self.level.measure)[0]
        remark = f"The learner wins {rival:.0%}, so you {'beat it' if own > rival else 'are behind'}."
        return Attempt(Outcome(own, self.level.stars_for(own), remark), self.preview(), 0)

    def apply(self, solution: dict[str, Any]) -> None:
        self.arrows = np.array([max(0, "<v>^".find(letter)) for letter in "".join(solution["arrows"].split())])
