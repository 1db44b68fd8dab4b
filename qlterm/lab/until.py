"""Train until something happens, and stop on the very step that it does."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from qlterm.analysis.exact import exact
from qlterm.errors import QltermError
from qlterm.learning.run import Run


@dataclass(frozen=True)
class Until:
    """Something to wait for."""

    what: str
    met: Callable[[Run], bool]
    leaps: bool = True  # it shows afterwards, so steps can be taken in bulk and the moment found by halving

    def seek(self, run: Run, steps: int) -> tuple[Run, bool]:
        """`run`, up to `steps` further on; or a copy of it at the step where this came true."""
        if steps == 1 or not self.leaps or not run.world.dynamics.replayable:
            run.advance(1)
            return run, self.met(run)
        before = run.copy()
        run.advance(steps)
        if not self.met(run):
            return run, False
        while run.step - before.step > 1:
            middle = before.copy()
            middle.advance((run.step - before.step) // 2)
            before, run = (before, middle) if self.met(middle) else (middle, run)
        return run, True


def reward(run: Run) -> Until:
    """Where every step costs something, only a goal counts."""
    wins = run.wins
    if run.world.has_goal:
        return Until(f"the {'next' if wins else 'first'} goal", lambda now: now.wins > wins)
    return Until("a reward", lambda now: now.last is not None and now.last.reward > 0, leaps=False)


def policy_change(run: Run) -> Until:
    policy = run.policy
    return Until("a change of policy", lambda now: not np.array_equal(now.policy, policy))


def visit(run: Run, state: int) -> Until:
    model, seen = run.world.model, int(run.visits[state].sum()) + (run.state == state)
    if model and not model.live[state] and not (model.possible & (model.next_state == state)).any():
        raise QltermError("The agent can never get to that tile.")

    def met(now: Run) -> bool:
        return (now.last is not None and now.last.next_state == state) or int(now.visits[state].sum()) > seen

    return Until(f"a visit to {run.world.label(state)}", met, leaps=bool(model and model.live[state]))


def episode(run: Run, number: int) -> Until:
    if number <= run.episode:
        raise QltermError(f"Episode {number:,} is over already; b goes back.")
    if number > run.settings.last_episode or run.settings.episodes is None:
        run.extend(number - run.episode)
    return Until(f"episode {number:,}", lambda now: now.episode >= number)


def optimal(run: Run) -> Until:
    if (model := run.world.model) is None:
        raise QltermError("This world has no model, so its optimal policy is not known.")
    until = Until(
        "an optimal policy", lambda now: exact(model, now.policy, now.settings.gamma, now.world.max_steps).within(1e-6)
    )
    if until.met(run):
        raise QltermError("The policy is optimal already.")
    return until
