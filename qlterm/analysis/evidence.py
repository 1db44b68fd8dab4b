"""The facts about a run and its world, on which every finding rests. Each is worked out when it is first needed."""

import math
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

import numpy as np

from qlterm.analysis.exact import Solution, best_values, solve
from qlterm.analysis.finding import amount, percent
from qlterm.analysis.scoring import Score, score
from qlterm.analysis.solver import backup
from qlterm.learning.policies import greedy, is_allowed, wrong_arrows
from qlterm.learning.presets import resolve
from qlterm.learning.run import Run
from qlterm.learning.settings import Settings
from qlterm.worlds.model import Floats, Model

NEAR = 0.02  # of the best value: a policy that is this close counts as optimal
MATURE = 1000  # episodes after which a run that is still training can be judged


def is_near(own: Score, best: Score, share: float = NEAR) -> bool:
    """In value, or in return where a value is unbounded. A low γ hides far losses, so wins must be near too."""
    if math.isinf(own.value) or math.isinf(best.value):
        near = own.value >= best.value and _within(own.expected_return, best.expected_return, share)
    else:
        near = _within(own.value, best.value, share)
    return near and own.success >= best.success - 0.2 and own.cut <= best.cut + 0.2


def _within(own: float, best: float, share: float) -> bool:
    return own >= best - share * abs(best) - 1e-12


@lru_cache(maxsize=128)
def soft_table(model: Model, gamma: float, epsilon: float) -> Floats:
    """The values that an on-policy method aims at while it explores at ε; with ε 0, the optimal ones."""
    return best_values(model, gamma, 1e-7, epsilon)


@dataclass(frozen=True, eq=False)
class Evidence:
    """A run in a world with a model."""

    run: Run
    model: Model
    may_try: bool  # whether there is time to try mends on a copy
    trials: dict[str, Score | None] = field(default_factory=dict)  # by the mend's label

    @property
    def gamma(self) -> float:
        return self.run.settings.gamma

    @property
    def limit(self) -> int:
        return self.run.world.max_steps

    @property
    def over(self) -> bool:
        """Whether no more learning is coming."""
        return self.run.imported or self.run.ending is not None

    @property
    def mature(self) -> bool:
        return self.over or self.run.episode >= MATURE

    def score(self, policy: Floats) -> Score:
        return score(self.model, policy, self.gamma, self.limit)

    @cached_property
    def own(self) -> Score:
        """Of the greedy policy."""
        return self.score(self.run.chances())

    @cached_property
    def solution(self) -> Solution:
        return solve(self.model, self.gamma, self.limit)

    @property
    def best(self) -> Score:
        return self.solution.rival(self.own)

    @property
    def optimal(self) -> bool:
        return is_near(self.own, self.best)

    @property
    def loops(self) -> bool:
        """Whether most of its episodes time out, and an optimal policy's do not."""
        return self.own.cut >= max(0.5, self.best.cut + 0.25)

    @cached_property
    def auto(self) -> Settings:
        """What `auto` would choose here."""
        return resolve(self.run.world, {"seed": 0, "algorithm": self.run.settings.algorithm})

    def while_exploring(self, epsilon: float) -> tuple[Score, Score]:
        """The scores of this table and of the best one, each when that share of its moves is random."""
        best = soft_table(self.model, self.gamma, epsilon)
        return self.score(self.run.chances(epsilon)), self.score(greedy(best, epsilon))

    @property
    def gap(self) -> str:
        """How a policy that is not optimal falls short, in the plainest measure that shows it."""
        own, best = self.own, self.best
        wins = f"wins {percent(own.success)} where the optimum wins {percent(best.success)}"
        if self.model.judged_by_wins and own.success < best.success - NEAR:
            return wins
        if not self.model.judged_by_wins and not _within(own.expected_return, best.expected_return, NEAR):
            return f"earns {amount(own.expected_return)} where the optimum earns {amount(best.expected_return)}"
        if own.value < best.value and (math.isinf(best.value) or not _within(own.value, best.value, NEAR)):
            return f"is worth {amount(own.value)} at γ {self.gamma:g}, where the optimum is {amount(best.value)}"
        if own.success < best.success - 0.2:
            return wins
        return f"times out in {percent(own.cut)} of episodes, and the optimum in {percent(best.cut)}"

    @property
    def short_line(self) -> str:
        return f"It {self.gap}; wrong arrows: {self.wrong_arrows}."

    @property
    def loop_line(self) -> str:
        return f"The greedy policy goes round in a loop: {percent(self.own.cut)} of its episodes time out."

    @property
    def value_error(self) -> float | None:
        """The largest distance from the optimal values, where the table holds values and those are finite."""
        q, best = self.run.q, self.solution.q
        if self.run.holds == "policy" or self.solution.unbounded:
            return None
        values, model = best.max(axis=1), self.model
        if self.gamma == 1 and not model.hidden and not np.allclose(backup(model, model.payoff, values, 1), best):
            return None  # those of some states are unbounded, though the start's is not
        q, best = q[self.model.live], best[self.model.live]
        if self.run.holds == "values":
            return float(abs(q.max(axis=1) - best.max(axis=1)).max())
        return float(abs(q[is_allowed(q)] - best[is_allowed(q)]).max())

    @property
    def wrong_arrows(self) -> int:
        return int(wrong_arrows(self.run.q, self.run.policy, self.solution.best).sum())
