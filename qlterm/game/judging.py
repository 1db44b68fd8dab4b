"""Judge a learner by exact evaluation over 20 seeds, so that luck earns nothing."""

from typing import Any

import numpy as np

from qlterm.analysis.exact import exact
from qlterm.analysis.scoring import Score, score
from qlterm.effort import breathe
from qlterm.game.level import MOST_STEPS, Level, Measure
from qlterm.learning.policies import chances
from qlterm.learning.run import Run
from qlterm.worlds.model import Ints, Model
from qlterm.worlds.world import World

SEEDS = range(20)
PLAIN: dict[str, Any] = {"preset": "gentle", "epsilon_decay": 1, "epsilon_min": 0, "steps": MOST_STEPS}
NEAR = 0.05  # of the optimal value
FALL = -50  # a reward this bad is a fall


def learner(level: Level, world: World, values: dict[str, Any]) -> Run:
    """With the level's settings and the player's. ε is constant unless the level says otherwise."""
    options = PLAIN | level.settings | values
    return Run(world, options | {"seed": 0, "epsilon_min": min(options["epsilon_min"], options.get("epsilon", 1))})


def _model(world: World) -> Model:
    assert world.model is not None  # a level is refused without one
    return world.model


def policy_score(world: World, policy: Ints) -> Score:
    return score(_model(world), chances(policy, world.shape[1]), 0.0, world.max_steps)


def _trained(run: Run) -> Run:
    while not run.ending:
        breathe()
        run.advance(run.slice)
    return run


def _falls(run: Run) -> float:
    model = _model(run.world)
    falling = model.mean((model.reward <= FALL) | (model.terminated & ~model.won))
    return float(100 * (_trained(run).visits * falling).sum() / max(1, run.episode))


def _steps(run: Run) -> float:
    """Until the greedy policy is near optimal, looked at each time that the steps have grown by 4%."""
    model = _model(run.world)
    gamma = run.settings.gamma
    limit = run.world.max_steps
    while not run.ending and not exact(model, run.policy, gamma, limit).within(NEAR):
        breathe()
        run.advance(max(20, run.step // 25))
    return run.step


def _score(run: Run) -> Score:
    return policy_score(run.world, _trained(run).policy)


OF_A_LEARNER = {
    "wins": Measure("wins", most=1, of=lambda run: _score(run).success),
    "return": Measure("mean return", of=lambda run: _score(run).expected_return),
    "falls": Measure("falls in 100 episodes", less_is_better=True, of=_falls),
    "steps": Measure("steps to learn", less_is_better=True, of=_steps),
}


def trial(template: Run, measure: Measure) -> tuple[float, Run]:
    """The mean score, and the run of the seed whose own score is the median: the fair one to show."""
    assert measure.of is not None
    runs = [template.reseeded(seed) for seed in SEEDS]
    scores = [measure.of(run) for run in runs]
    return float(np.mean(scores)), runs[np.argsort(scores, kind="stable")[len(runs) // 2]]
