"""Dynamic programming on screen: one backup at a time, forwards and back."""

import time
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from qlterm.analysis import planning
from qlterm.analysis.exact import best_actions
from qlterm.analysis.planning import Sweep
from qlterm.analysis.solver import backup
from qlterm.effort import breathe
from qlterm.errors import QltermError
from qlterm.lab.dials import Dial, Plan, Problem
from qlterm.lab.explain import explain_backup
from qlterm.lab.frame import Account, Scene
from qlterm.lab.learners import Learner
from qlterm.lab.pace import SLICE
from qlterm.lab.shows import AtWork
from qlterm.learning.method import Lit
from qlterm.learning.policies import at_random, chances, greedy_actions, prefers
from qlterm.learning.run import Run
from qlterm.words import counted, figure
from qlterm.worlds.model import Floats, Ints

ABOUT = {
    Plan.VALUE_ITERATION: "Each backup gives a state the value of its best move.",
    Plan.POLICY_ITERATION: "Evaluate the policy until its values settle, then make it greedy; and again.",
    Plan.EVALUATE_RANDOM: "Each backup gives a state the mean of its moves. Arrows are greedy on that.",
    Plan.EVALUATE_OWN: "Each backup gives a state the value of your run's move. Arrows are greedy.",
}
PATIENCE = 1.0  # seconds that catching up after a turned dial may take; it then goes on in sight
MOST_SOURCES = 12  # of a backup, that are pointed out


class Planner(Learner):
    """Its age counts backups. The run is left alone."""

    home: Run

    def __init__(self, problem: Problem, run: Run) -> None:
        if problem.world.model is None:
            raise QltermError("Dynamic programming needs a model, and this world has none.")
        self.problem, self.run = problem, run
        self.evaluates = problem.plan in (Plan.EVALUATE_RANDOM, Plan.EVALUATE_OWN)
        self.name = "policy evaluation" if self.evaluates else problem.plan.value
        options = {"gamma": problem.gamma, "initial_q": 0.0, "seed": run.settings.seed}
        self.home = Run(problem.world, options, np.zeros(problem.world.shape))
        assert self.home.world.model is not None
        self.model = self.home.world.model.truth
        self.rows = slice(problem.world.shape[0])  # the states that the table tells apart
        self.order = np.flatnonzero(self.model.live[self.rows])
        self.chosen = 0  # of its dials
        self._restart()

    def _first_policy(self) -> Floats | None:
        plan, hidden = self.problem.plan, self.home.world.model and self.home.world.model.hidden
        idle = self.home.world.family.idle
        if plan is Plan.EVALUATE_OWN:
            return self.run.chances()[hidden.rows] if hidden else self.run.chances()
        if plan is Plan.POLICY_ITERATION and idle is not None:
            return chances(np.full(self.model.shape[0], idle), self.model.shape[1])
        return None if plan is Plan.VALUE_ITERATION else at_random(self.model.allowed)

    def _restart(self) -> None:
        model, gamma = self.model, self.problem.gamma
        policy, zeros = self._first_policy(), np.zeros(model.shape[0])
        method = planning.policy_iteration if self.problem.plan is Plan.POLICY_ITERATION else planning.policy_evaluation
        self._coming: Iterator[Sweep] = (
            planning.value_iteration(model, gamma) if policy is None else method(model, gamma, policy)
        )
        self.earlier = self.sweep = Sweep(model, gamma, zeros, zeros, policy)
        self.nothing = np.where(model.allowed, 0.0, -np.inf)  # is known before the first sweep
        self.sweeps, self.improvements = 0, 0
        self.backups = len(self.order)  # that are done, of the present sweep

    # Moving

    @property
    def age(self) -> int:
        return (self.sweeps - 1) * len(self.order) + self.backups

    @property
    def done(self) -> bool:  # type: ignore[override]
        return self.sweep.last and self.backups == len(self.order)

    def advance(self) -> None:
        self.seek(self.age + 1)

    def seek(self, age: float, seconds: float = np.inf) -> None:
        """To that age, or as far as it gets in that time. Going back beyond the present sweep starts again."""
        deadline, size = time.perf_counter() + seconds, len(self.order)
        if age <= (self.sweeps - 1) * size:
            self._restart()
        while age > self.sweeps * size and not self.sweep.last:
            breathe()
            self.improvements += self.sweep.improving
            self.earlier, self.sweep = self.sweep, next(self._coming)
            self.sweeps += 1
            self.backups = size
            if time.perf_counter() > deadline:
                break
        if self.sweeps:
            self.backups = int(min(size, age - (self.sweeps - 1) * size))

    def go_back(self, backups: int = 0, sweeps: int = 0) -> None:
        size = len(self.order)
        self.seek((self.sweeps - sweeps) * size if sweeps else self.age - backups)

    def caught_up_with(self, other: "Planner") -> "Planner":
        """As far as another has come in as many sweeps; or if that is done, to the end. Another method starts anew."""
        self.chosen = other.chosen
        if self.problem.plan is other.problem.plan:
            age = (other.sweeps - 1) * len(self.order) + min(other.backups, len(self.order))
            self.seek(np.inf if other.done else age if other.sweeps else 0, PATIENCE)
        return self

    # What it has

    def _so_far(self, new: Floats, old: Floats) -> Floats:
        """The states that this sweep has reached have the new, and the others the old."""
        mixed = old[self.rows].copy()
        mixed[self.order[: self.backups]] = new[self.order[: self.backups]]
        return mixed

    @property
    def values(self) -> Floats:
        new = self.sweep.q if self.sweeps else self.nothing
        return self._so_far(new, self.earlier.q if self.sweeps > 1 else self.nothing)

    @property
    def policy(self) -> Ints:
        policy: Ints = greedy_actions(self._ranking)
        return policy

    @property
    def _ranking(self) -> Floats:
        """What its arrows go by. While a policy is evaluated, they look one step ahead of the values so far."""
        if not self.evaluates:
            return self.values
        values = self.sweep.values.copy()
        values[self.rows] = self._so_far(self.sweep.values, self.sweep.before)
        return backup(self.model, self.model.payoff, values, self.problem.gamma)[self.rows]

    @cached_property
    def dials(self) -> list[Dial]:
        return self.problem.dials

    def as_run(self) -> Run:
        run = self.home.copy()
        run.q[:], run.steered = self._ranking, True
        return run

    # How it explains itself

    def scene(self) -> Scene:
        sweep, q = self.sweep, self.values
        v = self._so_far(sweep.values, sweep.before)
        known = self.model.live[self.rows] & (np.isfinite(q) & (q != 0)).any(axis=1)
        ranking = self._ranking
        policy, favoured = greedy_actions(best_actions(ranking)), best_actions(ranking) & prefers(ranking)[:, None]
        if self.problem.plan is Plan.POLICY_ITERATION and sweep.policy is not None and self.earlier.policy is not None:
            favoured = self._so_far(sweep.policy, self.earlier.policy) > 0
            policy, known = greedy_actions(favoured), self.model.live[self.rows]
        scene = Scene(q, policy, known, lines=self._opening(), tally=self._tally(), v=v, favoured=favoured)
        if not self.sweeps or self.done:
            return scene
        state = int(self.order[self.backups - 1])
        lines, action = explain_backup(self.home.world, sweep, state)
        ways = self.model.outcomes(state, action) if sweep.policy is None else self._all_outcomes(state)
        sources = np.unique(self.model.next_state[ways][self.model.carry[ways] > 0])
        shown = sources[sources < len(q)].tolist() if len(sources) <= MOST_SOURCES else []
        lit = [*(Lit(source, 0, "trace", 0.5) for source in shown), Lit(state, action, "backup")]
        return replace(scene, lines=lines, changed=frozenset([(state, action)]), lit=tuple(lit))

    def _all_outcomes(self, state: int) -> slice:
        return slice(self.model.outcomes(state, 0).start, self.model.outcomes(state, self.model.shape[1] - 1).stop)

    def _opening(self) -> tuple[str, str]:
        if not self.done:
            return "It knows the rules, so it never takes a step. Your run is untouched.", ABOUT[self.problem.plan]
        if self.problem.plan is Plan.POLICY_ITERATION:
            so = ", and so optimal" * (self.problem.gamma < 1)  # at γ 1 a free loop can hide a better policy
            news = f"Solved: after {counted(self.improvements, 'improvement')} the policy is stable{so}."
        elif self.problem.plan is Plan.VALUE_ITERATION:
            news = "Solved: another sweep would change nothing. These are the optimal values."
        else:
            news = "Solved: another sweep would change nothing. These are the policy's values."
        return news, "Turn a dial with the arrow keys, and the values follow."

    def _tally(self) -> str:
        tally = f"sweep {self.sweeps:,}"
        if self.backups < len(self.order):
            tally += f" · backup {self.backups:,} of {len(self.order):,}"
        elif self.sweeps and not (self.done or self.sweep.improving):
            tally += f" · changed by {figure(np.abs(self.sweep.values - self.sweep.before).max())}"
        if self.problem.plan is Plan.POLICY_ITERATION and not self.done:
            tally = f"{'improving' if self.sweep.improving else 'evaluating'} π{self.improvements} · {tally}"
        return tally

    def account(self) -> Account:
        spelled = [
            (dial.name, dial.value.value if dial.name == "method" else f"{dial.value:.3g}") for dial in self.dials
        ]
        return Account(
            title=self.name.capitalize(),
            about=ABOUT[self.problem.plan],
            formula="Q(s,a) = the mean over outcomes of reward + γ × V(next state)",
            in_place_of_training="It explores nothing: it reads the rules.",
            in_place_of_episodes="No episodes: it works the values out.",
            dials=tuple(spelled),
            chosen=self.chosen,
            evaluates=self.evaluates,
        )


class Planning(AtWork):
    """A planner at work: a few backups a second at first, and then whole sweeps."""

    learner: Planner

    def usual_speed(self) -> float:
        planner = self.learner
        return float(min(2 * 2 ** min(self.pace.elapsed / 1.5, 40), len(planner.order) * (1.5 + planner.sweeps / 3)))

    def play(self, steps: float, to_rest: bool = False) -> int:
        """`to_rest` goes to the end of a sweep."""
        planner, before = self.learner, self.learner.age
        size = len(planner.order)
        planner.seek((before // size + 1) * size if to_rest else before + steps, SLICE)
        return planner.age - before
