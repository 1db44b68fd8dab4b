"""What qlterm says of a run must be true. The worlds in cases/faults were once misjudged."""

from pathlib import Path

import numpy as np
import pytest

import qlterm
from qlterm import QltermError
from qlterm.analysis.diagnosis import diagnose
from qlterm.analysis.mends import mended
from tests.environments import Corridor, Stock

FAULTS = Path(__file__).parents[1] / "cases" / "faults"


def world_file(text):
    Path("world.toml").write_text(text)
    return "world.toml"


def after(policy, mend):
    run = mended(policy.run, mend)
    run.advance()
    return qlterm.Policy(run)


@pytest.mark.parametrize(("name", "algorithm", "best"), [("ledge", "sarsa", 0.6), ("pit", "reinforce", 0.64)])
def test_a_near_hole_does_not_beat_a_far_goal(name, algorithm, best):
    exact = qlterm.train(FAULTS / f"{name}.toml", algorithm=algorithm, seed=0).exact
    assert (exact.expected_return, exact.success) == pytest.approx((best, 1))


def test_only_the_best_policy_for_an_explorer_is_excused():
    steady = {"algorithm": "expected-sarsa", "epsilon": 0.1, "epsilon_min": 0.1, "seed": 0}
    assert qlterm.train("cliff", alpha=0.5, episodes=5000, **steady).diagnose().cause == "on-policy"
    stuck = qlterm.train(FAULTS / "pit.toml", algorithm="monte-carlo", alpha=0.1, epsilon=0.05, steps=99_999, seed=0)
    assert stuck.exact.success == 0
    assert "exploring" not in stuck.diagnose().line


def test_farming_is_named():
    finding = qlterm.train(FAULTS / "coin.toml", seed=0).diagnose()
    assert (finding.line, finding.mend) == (
        "About optimal, but the rewards make farming the coin better than the goal.",
        None,
    )


def test_coins_on_the_way_are_not_farming():
    world = world_file('map = "S$$$G"\nstep_reward = -0.01\n[tiles."$"]\nreward = 0.015')
    assert qlterm.train(world, seed=0).diagnose().cause in ("ceiling", "optimal")


def test_a_goal_that_is_not_worth_it_is_named():
    finding = qlterm.train(FAULTS / "bridge.toml", seed=0).diagnose()
    assert (finding.cause, finding.tone, finding.mend) == ("goal-not-worth-it", "good", None)


@pytest.mark.parametrize("name", ["coin-gamma1", "coin-gamma1b"])
@pytest.mark.parametrize("steps", [None, 3])
def test_unbounded_values_are_called_unbounded(name, steps):
    policy = qlterm.train(FAULTS / f"{name}.toml", steps=steps, seed=0)
    exact = policy.exact
    assert (exact.optimal_value, exact.optimal_return) == (None, pytest.approx(50))
    if steps is None:
        assert (exact.value, exact.expected_return, policy.diagnose().cause) == (None, pytest.approx(50), "unbounded")


def test_a_loop_whose_rewards_cancel_is_bounded():
    world = world_file('map = "S$..G"\ngamma = 1\nstep_reward = -0.1\n[tiles."$"]\nreward = 0.2')
    pacing = np.eye(4)[[2, 0, 0, 0, 0]]
    exact = qlterm.train(world, resume=pacing, actions="0,1,2,3", gamma=1, steps=0).exact
    assert (abs(exact.value) <= 0.1, exact.optimal_value is None) == (True, False)


@pytest.mark.parametrize("reward", [0.001, 1, 10, 5000])
def test_gamma_1_is_named_at_any_size_of_reward(reward):
    text = (FAULTS / "goal10-gamma1.toml").read_text().replace("reward = 10", f"reward = {reward}")
    policy = qlterm.train(world_file(text), seed=0)
    finding = policy.diagnose()
    assert (finding.cause, finding.mend.tried, after(policy, finding.mend).exact.success) == ("no-hurry", True, 1)


def test_a_world_in_which_nothing_ends_or_pays():
    with pytest.raises(QltermError, match=r"ends or pays.*F is floor"):
        qlterm.train(FAULTS / "finish_is_f.toml")
    for text, what in (('map = "S.H"', "pays"), ('map = "S.."\nstep_reward = -1', "ends")):
        assert qlterm.train(world_file(text), steps=99).diagnose().line.startswith(f"Nothing in this world {what}")


def test_a_limit_is_blamed_where_the_prize_is_no_goal():
    policy = qlterm.train(world_file('map = "S...P"\n[tiles.P]\nreward = 1\nends = true'), max_steps=3, seed=0)
    finding = policy.diagnose()
    assert (finding.cause, after(policy, finding.mend).exact.expected_return) == ("step-limit", 1)


def test_the_way_to_a_shunned_goal_is_a_sensible_one():
    world = world_file('map = """\nHSTG\n....\n"""\nstep_reward = -1\ngamma = 1\n[tiles.T]\nreward = -50')
    assert "wins 100%, but is worth -3." in qlterm.train(world, seed=0).diagnose().detail


def test_a_coin_that_is_not_worth_farming_does_not_blind_it_at_gamma_1():
    world = world_file('map = "S.$.G"\nsuccess_rate = 0.8\nstep_reward = -0.1\n[tiles."$"]\nreward = 0.2')
    assert qlterm.train(world, gamma=1, seed=0).diagnose().tone == "good"


def test_a_tried_mend_gives_what_it_says():
    policy = qlterm.train("frozenlake-8x8", preset="gentle", ties="first", seed=0)
    mend = policy.diagnose().mend
    assert (mend.proof, after(policy, mend).exact.success) == ("tried on a copy: wins 100%", 1)


def test_a_mend_that_was_not_tried_says_so():
    policy = qlterm.train("FrozenLake-v1", preset="classic", seed=1)
    finding = diagnose(policy.run, may_try=False)
    assert ("may be too high" in finding.line, finding.mend.proof) == (True, "untried")
    assert qlterm.train(Corridor(), steps=100, seed=0).diagnose().mend.proof == "untried"


def test_what_was_just_done_is_not_advised():
    policy = qlterm.train("cliff", alpha=0, steps=100, seed=0)
    assert diagnose(policy.run, may_try=False).mend is not None
    longer = qlterm.train(resume=policy, steps=qlterm.train("cliff").settings.steps)
    assert diagnose(longer.run, may_try=False).mend.label != "train on"
    default = qlterm.train("random:6:1", max_steps=100, success_rate=0.5, seed=0)
    default.q[:] = 0
    assert "auto" not in diagnose(default.run, may_try=False).mend.label


def test_a_task_that_never_ends_is_learned():
    chances, profits = np.zeros((11, 4, 11)), np.zeros((11, 4))
    for held, order, demand in np.ndindex(11, 4, Stock.DEMANDS):
        left, profit = Stock.day(held, order, demand)
        chances[held, order, left] += 1 / Stock.DEMANDS
        profits[held, order] += profit / Stock.DEMANDS
    values = np.zeros(11)
    for _ in range(3000):
        values = (profits + 0.99 * chances @ values).max(axis=1)
    assert qlterm.train(Stock(), seed=0).q[0].max() == pytest.approx(values[0], rel=0.02)


def test_curiosity_is_a_fading_bonus_on_the_reward():
    policy = qlterm.train(FAULTS / "three_tiles.txt", algorithm="monte-carlo", alpha=1, gamma=0, curiosity=2, steps=0)
    for tries in range(2):
        policy.run.drive(2)
        policy.run.drive(2)
        bonus = 2 * 30 / (30 + tries)
        assert policy.q[:2, 2].tolist() == pytest.approx([bonus, 1 + bonus])
    assert qlterm.train(FAULTS / "pit.toml", algorithm="monte-carlo", alpha=0.1, steps=0).settings.curiosity == 0
