"""Naming a world is enough. The benchmark `defaults` repeats this over 20 seeds and larger lakes."""

from pathlib import Path

import numpy as np
import pytest

import qlterm
from qlterm.analysis.sampled import walk
from qlterm.learning.methods import METHODS
from qlterm.worlds.catalog import open_world
from tests.benchmarks.common import corridor
from tests.reference import BARS, FIRM_LAKE, WALK, blackjack_return


def test_the_default_run_finds_the_exact_table_on_100_seeds():
    world = open_world("frozenlake")
    for seed in range(100):
        policy = qlterm.train(world, seed=seed)
        assert np.abs(policy.q - FIRM_LAKE).max() < 5e-9
        assert [stride.state for stride, _ in zip(walk(world, policy.run.policy, 0), WALK, strict=False)] == WALK
    score = qlterm.evaluate(policy)
    assert (score.episodes, score.mean_reward, score.std_reward) == (100, 1, 0)


@pytest.mark.parametrize("preset", ["classic", "gentle"])
def test_the_tutorial_presets_win_on_100_seeds(preset):
    world = open_world("frozenlake")
    assert [qlterm.train(world, preset=preset, seed=seed).exact.success for seed in range(100)] == [1] * 100


@pytest.mark.parametrize(("name", "options", "bar"), BARS)
def test_defaults_reach_the_bar(name, options, bar):
    policy = qlterm.train(name, seed=0, **options)
    assert policy.exact.expected_return >= bar
    assert policy.diagnose().tone == "good"


def test_blackjack():
    assert blackjack_return() == pytest.approx(-0.0431, abs=5e-5)
    policy = qlterm.train("blackjack", seed=0)
    assert policy.exact.expected_return == pytest.approx(blackjack_return(policy.q), abs=1e-12)
    assert policy.exact.optimal_return == pytest.approx(blackjack_return(), abs=1e-12)
    assert policy.exact.expected_return >= -0.045
    assert qlterm.evaluate(policy).mean_reward == pytest.approx(blackjack_return(policy.q), abs=0.025)


@pytest.mark.parametrize("name", ["random:40:77", "corridor"])
def test_large_firm_lakes(name):
    Path("corridor").write_text(corridor(33))
    exact = qlterm.train(name, seed=0).exact
    assert exact.value == pytest.approx(exact.optimal_value, rel=0.01)


BARS = {"frozenlake": 1, "casino": 0.1, "cliff": -19, "FrozenLake-v1": 0.7, "four-by-three": 0.66}


@pytest.mark.parametrize("algorithm", [name for name in METHODS if name != "td"])
def test_every_method_learns_the_small_worlds(algorithm):
    """The slow methods skip the slow worlds. The benchmark `verdicts` gives each of them 200."""
    quick = METHODS[algorithm].group == "One step"
    for name in list(BARS)[: 5 if quick else 1 if algorithm == "reinforce" else 3]:
        assert qlterm.train(name, algorithm=algorithm, seed=0).exact.expected_return >= BARS[name], name
