"""Train on a generated world, and hold all that qlterm then says against the oracle."""

import random
import re
from dataclasses import dataclass

import numpy as np

import qlterm
from tests.generated.oracle import Oracle
from tests.generated.worlds import generated

NEAR = 0.02
ON_POLICY = ("sarsa", "expected-sarsa", "monte-carlo", "n-step-sarsa", "sarsa-lambda")
SLACK = 1e-4  # for the oracle's stand-in for γ 1
# Ways of going wrong, so that every kind of finding comes up.
HANDICAPS = [
    {"preset": "classic", "episodes": 3000},
    {"preset": "gentle", "episodes": 3000, "ties": "first"},
    {"preset": "gentle", "episodes": 3000, "epsilon_decay": 0.9, "epsilon_min": 0},
    {"alpha": 0.05, "epsilon": 0.2, "epsilon_min": 0.2, "steps": 2_000_000},
    {"gamma": 0.5, "steps": 500_000},
    {"gamma": 1, "steps": 500_000},
    {"episodes": 10},
    {"max_steps": 4, "steps": 100_000},
]


@dataclass
class Trial:
    """What came of one run."""

    reached: bool  # within 2% of the best that its method aims at
    optimal: bool  # within 2% of the optimum
    cause: str
    told: bool  # the finding does not pass it off as good
    refuted: list[str]
    mend: str  # "none", "untried", "helps" or "fails"


class Case:
    """A policy beside the oracle's answers."""

    def __init__(self, policy):
        self.policy, self.q, self.gamma = policy, policy.q, policy.settings.gamma
        self.oracle = oracle = Oracle(policy.world)
        self.best = oracle.best(self.gamma)
        self.gain, self.wins, self.cut = oracle.outcome(self.q)
        self.best_gain, self.best_wins, self.best_cut = oracle.outcome(self.best)
        self.unbounded = self.gamma == 1 and oracle.unbounded(self.best)
        self.shortfall = oracle.shortfall(self.q, self.gamma)
        self.epsilon = policy.run.epsilon or 0.0

    @property
    def optimal(self):
        if self.unbounded:
            return self.oracle.unbounded(self.q) and self.gain >= self.best_gain - (NEAR + 0.002) * abs(self.best_gain)
        return self.shortfall <= NEAR + SLACK

    @property
    def best_for_an_explorer(self):
        if self.policy.settings.algorithm not in ON_POLICY:
            return False
        return self.oracle.shortfall(self.q, self.gamma, self.epsilon) <= NEAR + SLACK

    def keenest(self):
        """The table of the policy that cares only for winning."""
        keen = Oracle(self.policy.world)
        keen.pays = keen.wins
        return keen.best(0.999)

    def goal_is_worth_less(self):
        return self.oracle.value(self.keenest(), self.gamma) < self.oracle.optimum(self.gamma)

    def falls_short(self):
        """In value; or, where a low γ hides the difference, in wins or time-outs."""
        wins = max(self.best_wins, self.policy.exact.optimal_success)
        return self.shortfall > NEAR - SLACK or self.wins < wins - 0.19 or self.cut > 0.19

    def quotes_truly(self, line):
        """Whether the policy's own figures in a line are the oracle's."""
        for pattern, truth in ((r"wins (\d+)% where", self.wins), (r" (\d+)% of its episodes time out", self.cut)):
            if (quoted := re.search(pattern, line)) and abs(int(quoted[1]) / 100 - truth) > 0.0051:
                return False
        quoted = re.search(r"earns (\S+) where the optimum earns (\S+?)[;:]", line)
        if quoted:
            own, best = (float(number.replace(",", "")) for number in quoted.groups())
            return own < best and np.isclose(own, self.gain, rtol=0.006, atol=1e-9)
        return True


def _limit_is_to_blame(it):
    oracle = Oracle(it.policy.world)
    within = oracle.outcome(it.keenest())[1]
    oracle.limit = 10_000
    return within == 0 or oracle.outcome(it.best)[1] > it.best_wins + 0.2 or it.unbounded


def _far_sight_pays(it):
    far = max(0.99, it.policy.world.recipe.gamma or 0)
    return it.gamma < far and it.oracle.outcome(it.oracle.best(min(far, 0.9999)))[0] > it.gain


CLAIMS = {
    "ceiling": lambda it: it.optimal and it.gain >= it.oracle.ceiling() - 0.0101 * abs(it.oracle.ceiling()) - 1e-12,
    "optimal": lambda it: it.optimal,
    "farming": lambda it: it.optimal and it.goal_is_worth_less() and (it.oracle.pays > it.oracle.wins * 1e-9).any(),
    "goal-not-worth-it": lambda it: it.optimal and it.goal_is_worth_less() and it.best_wins <= 0.1,
    "unbounded": lambda it: it.unbounded,
    "step-limit": _limit_is_to_blame,
    "gamma": _far_sight_pays,
    "no-hurry": lambda it: it.gamma == 1 and it.cut >= 0.5 and not it.oracle.unbounded(it.q) and not it.unbounded,
    "ties": lambda it: it.falls_short() and it.policy.run.visits.sum(axis=0).argmax() == 0,
    "on-policy": lambda it: it.falls_short() and it.best_for_an_explorer,
    "no-reward": lambda it: it.falls_short() and not it.policy.history.wins.any(),
    "exploration": lambda it: it.falls_short() and it.epsilon <= 0.02,
    "alpha": lambda it: it.falls_short() and it.policy.settings.alpha >= 0.1,
    "loop": lambda it: it.cut >= 0.5 and it.falls_short(),
    "unsettled": lambda it: it.falls_short(),
    "short": lambda it: it.falls_short(),
}


def helps(before, mend):
    """Carry out a mend as a user of the Python API would, and compare by the oracle."""
    policy, options = before.policy, mend.changes | {"max_steps": mend.max_steps}
    after = qlterm.train(policy.world, **options) if mend.afresh else qlterm.train(resume=policy, **options)
    oracle = Oracle(after.world)
    gain, wins, _ = oracle.outcome(after.q)
    if mend.max_steps:
        return wins > before.wins
    endless = before.gamma == 1 and (before.unbounded or oracle.unbounded(before.q))
    if after.settings.gamma != before.gamma or endless:
        return gain > before.gain
    return oracle.value(after.q, before.gamma) > oracle.value(before.q, before.gamma)


def predicted(policy):
    """Of the random policy's values, by linear algebra. Near means within 2% of the largest of them."""
    oracle, finding = Oracle(policy.world), policy.diagnose()
    truth, live = oracle.random_values(policy.settings.gamma), policy.world.model.live
    if "cannot be worked out" in finding.line:
        endless = np.abs(truth[live]).max() > 1e5
        return Trial(endless, endless, finding.cause, True, [finding.line] * (not endless), "none")
    error = np.sqrt(np.mean((policy.v - truth)[live] ** 2))
    near = bool(error <= NEAR * np.abs(truth[live]).max())
    quoted = float(re.search(r"off by (\S+);", finding.line)[1].replace(",", ""))
    sound = np.isclose(quoted, error, rtol=0.06, atol=1e-5 * np.abs(truth).max()) and (finding.tone == "good") == near
    return Trial(
        near, near, finding.cause, finding.tone != "good", [f"{policy}: {finding.line} {error}"] * (not sound), "none"
    )


def trial(seed, algorithm, handicapped=False):
    options = random.Random(f"{seed} {algorithm}").choice(HANDICAPS) if handicapped else {}
    policy = qlterm.train(generated(seed), algorithm=algorithm, seed=seed, **options)
    if policy.run.predicts:
        return predicted(policy)
    case, finding = Case(policy), policy.diagnose()
    checks = {
        "its claim": CLAIMS[finding.cause](case),
        "its figures": case.quotes_truly(finding.line),
        "its tone": finding.tone != "good" or case.optimal,
        "the exact scores": np.allclose((policy.exact.expected_return, policy.exact.success), (case.gain, case.wins)),
        "what is unbounded": (policy.exact.optimal_value is None) == case.unbounded,
    }
    refuted = [f"{seed} {algorithm} {options}: {name}: {finding.line}" for name, true in checks.items() if not true]
    mend = finding.mend
    outcome = "none" if mend is None else "untried" if not mend.tried else "helps" if helps(case, mend) else "fails"
    refuted += [f"{seed} {algorithm} {options}: its mend: {mend}"] * (outcome == "fails")
    reached = case.optimal or case.best_for_an_explorer
    return Trial(reached, case.optimal, finding.cause, finding.tone != "good", refuted, outcome)
