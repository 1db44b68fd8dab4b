import subprocess
import sys

import gymnasium
import pytest

import qlterm
from tests.environments import Bandit, Corridor


def test_importing_is_light():
    code = "import sys, qlterm.cli.main; assert 'numpy' not in sys.modules;"
    code += "qlterm.train(steps=1); assert 'textual' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_spaces_need_not_start_at_0():
    policy = qlterm.train(Corridor(), episodes=300, seed=0)
    assert [policy.act(place) for place in range(10, 14)] == [0] * 4
    assert policy.q[:4, 1] == pytest.approx([0.99**3, 0.99**2, 0.99, 1], abs=1e-3)
    with pytest.raises(qlterm.QltermError, match="outside"):
        policy.act(0)


def test_many_actions():
    assert qlterm.train(Bandit(), episodes=200, seed=0).act(0) == 7


def test_a_wrapper_that_changes_rewards_is_learned_from():
    env = gymnasium.wrappers.TransformReward(
        gymnasium.make("FrozenLake-v1", is_slippery=False), lambda reward: 5 * reward
    )
    score = qlterm.evaluate(qlterm.train(env, seed=0), episodes=5)
    assert (score.mean_reward, score.exact) == (5, None)


def test_a_policy_in_another_world():
    policy = qlterm.train(seed=0)
    assert qlterm.evaluate(policy, slippery=True).exact.success < 0.1 < policy.exact.success
    with pytest.raises(qlterm.QltermError, match="16x4 found, 64x4 needed"):
        qlterm.evaluate(policy, "frozenlake-8x8")


def test_resuming_counts_further_and_leaves_the_original():
    first = qlterm.train("cliff", episodes=20, seed=0)
    second = qlterm.train(resume=first, episodes=30)
    assert (first.episodes, second.q.tobytes()) == (20, qlterm.train("cliff", episodes=50, seed=0).q.tobytes())
