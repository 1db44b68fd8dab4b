import numpy as np
import pytest

from qlterm.analysis.exact import exact, solve
from qlterm.analysis.sampled import sample
from qlterm.analysis.scoring import score
from qlterm.learning.policies import greedy
from qlterm.worlds.catalog import open_world
from tests.reference import FIRM_LAKE


def solved(name, gamma, **options):
    world = open_world(name, **options)
    return solve(world.model, gamma, world.max_steps)


def test_the_firm_lake():
    assert np.abs(solved("frozenlake", 0.95).q - FIRM_LAKE).max() < 5e-9


@pytest.mark.parametrize(
    ("name", "options", "value", "expected", "ceiling"),
    [
        ("FrozenLake-v1", {}, 0.542026, 0.7402, 0.7442),
        ("FrozenLake8x8-v1", {}, 0.414640, 0.8630, 0.9132),
        ("frozenlake-8x8", {}, 0.877521, 1, 1),
        ("Taxi-v4", {}, 6.3275, 7.93, 7.93),
        ("Taxi-v4", {"env_args": {"is_rainy": True}}, 2.2476, 3.9546, 3.9546),
        ("CliffWalking-v1", {}, -(1 - 0.99**13) / 0.01, -13, -13),
        ("CliffWalkingSlippery-v1", {}, -46.3527, -64.7092, -64.7092),
    ],
)
def test_optimal_policies(name, options, value, expected, ceiling):
    solution = solved(name, 0.99, **options)
    found = solution.score.value, solution.score.expected_return, solution.ceiling_return
    assert found == pytest.approx((value, expected, ceiling), abs=5e-5)


def test_a_low_gamma_costs_wins():
    wins = [solved("FrozenLake8x8-v1", gamma).score.success for gamma in (0.95, 0.999)]
    assert wins == pytest.approx([0.7386, 0.8857], abs=5e-5)


def test_four_by_three():
    values = solved("four-by-three", 1.0).q.max(axis=1)
    assert values == pytest.approx([0.812, 0.868, 0.918, 0, 0.762, 0, 0.660, 0, 0.705, 0.655, 0.611, 0.388], abs=5e-4)


@pytest.mark.parametrize("gamma", [0.0, 1.0])
def test_ties_break_towards_the_goal(gamma):
    assert solved("frozenlake", gamma).score.success == 1


def test_an_endless_loop_has_no_value_at_gamma_1():
    world = open_world("cliff")
    looping = exact(world.model, np.zeros(world.shape[0], int), 1.0, 50)
    assert (looping.value, looping.expected_return, looping.success, looping.optimal_value) == (None, -50, 0, -13)


def test_exact_scores_agree_with_the_real_environment():
    world = open_world("FrozenLake-v1", max_steps=30)
    q = solve(world.model, 0.99, 30).q
    assert sample(world, q.argmax(axis=1), 4000).success == pytest.approx(
        score(world.model, greedy(q), 0.99, 30).success, abs=0.025
    )
