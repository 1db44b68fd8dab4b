import numpy as np
import pytest

import qlterm
from qlterm.analysis.diagnosis import diagnose, random_walk
from qlterm.analysis.sampled import walk
from qlterm.lab.lab import Lab
from qlterm.learning.run import Run
from qlterm.worlds.catalog import open_world
from tests.reference import FIRM_LAKE

FAILINGS = {
    "no-reward": ("random:20:1", {"preset": "classic", "episodes": 300}),
    "ties": ("frozenlake-8x8", {"preset": "gentle", "ties": "first"}),
    "exploration": ("FrozenLake-v1", {"preset": "gentle", "epsilon_decay": 0.9, "epsilon_min": 0, "alpha": 0.05}),
    "alpha": ("FrozenLake-v1", {"preset": "classic"}),
    "gamma": ("FrozenLake8x8-v1", {"gamma": 0.8}),
    "step-limit": ("frozenlake-8x8", {"max_steps": 10}),
    "loop": ("cliff", {"episodes": 12}),
    "no-hurry": ("frozenlake", {"gamma": 1}),
    "unsettled": ("random:12:1", {"slippery": True, "steps": 1_000_000}),
}


@pytest.mark.parametrize("cause", FAILINGS)
def test_each_cause_is_named_and_its_mend_helps(cause):
    world, options = FAILINGS[cause]
    policy = qlterm.train(world, seed=1, **options)
    finding = policy.diagnose()
    assert (finding.cause, finding.tone) == (cause, "alarm")
    lab = Lab(policy.run)
    lab.mend(finding.mend)
    lab.run.advance()
    before, after = policy.exact, qlterm.Policy(lab.run).exact
    assert after.value > before.value + 0.02 * abs(before.value)
    assert after.success > before.success or cause == "unsettled"  # a hasty policy can win more, and be worth less


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        (0 * FIRM_LAKE, "empty"),
        (FIRM_LAKE.astype(int), "whole-numbers"),
        (FIRM_LAKE, "other-ice"),
        (1000 * np.random.default_rng(0).random((16, 4)), "impossible"),
    ],
)
def test_findings_on_a_table_from_elsewhere(table, cause):
    np.save("mine.npy", table)
    policy = qlterm.load("mine.npy", "FrozenLake-v1")
    assert policy.diagnose().cause == cause
    lab = Lab(policy.run)
    lab.mend(policy.diagnose().mend)
    assert lab.run.blank


def test_as_good_as_it_gets_is_judged_by_the_ceiling():
    assert qlterm.train("FrozenLake-v1", seed=0).diagnose().line == "This is about as good as it gets here: 74%."
    assert "ceiling for any policy is 91%" in qlterm.train("FrozenLake8x8-v1", seed=0).diagnose().line


@pytest.mark.parametrize(
    "name",
    [
        "frozenlake",
        "frozenlake-8x8",
        "FrozenLake-v1",
        "cliff",
        "taxi",
        "windy",
        "maze",
        "four-by-three",
        "casino",
        "random:20:1",
    ],
)
def test_a_healthy_run_raises_no_alarm_at_any_time(name):
    run = Run(open_world(name), {"seed": 2})
    while not run.ending:
        run.advance(10 + run.step // 2)
        finding = diagnose(run)
        assert finding is None or finding.tone != "alarm", finding
    assert finding.tone == "good"


def test_a_random_walks_chance_is_exact():
    world = open_world("frozenlake")
    results = [stride.result for stride, _ in zip(walk(world, None, 0), range(150_000), strict=False) if stride.result]
    assert random_walk(world.model, 100) == pytest.approx(np.mean([r == "won" for r in results]), abs=0.003)
