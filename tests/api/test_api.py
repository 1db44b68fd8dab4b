import subprocess
import sys

import gymnasium
import numpy as np
import pytest

import qlterm
from tests.environments import Bandit, Corridor, Payday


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
    score = qlterm.evaluate(qlterm.train(env, steps=40_000, seed=0), episodes=5)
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


def test_passing_the_environment_again_goes_on_with_the_run():
    first = qlterm.train(Corridor(), episodes=20, max_steps=3, seed=0)
    assert qlterm.train(Corridor(), resume=first, episodes=5).episodes == 25
    assert qlterm.evaluate(first, Corridor(), episodes=1).mean_reward == 0


def test_resuming_in_another_world_keeps_the_history_and_adapts():
    firm = qlterm.train(seed=0)
    slippery = qlterm.train(resume=firm, slippery=True)
    assert (slippery.episodes > firm.episodes, round(slippery.exact.success, 1)) == (True, 0.7)


def test_resuming_from_an_array():
    assert qlterm.train(resume=np.full((16, 4), 0.5), steps=0).q.tolist() == [[0.5] * 4] * 16


def test_a_file_alone_passes_no_arguments_to_a_foreign_environment():
    qlterm.train("Payday-v0", env_args={"pay": 5}, episodes=3).save("own.npz")
    with pytest.raises(qlterm.QltermError, match="pass it again"):
        qlterm.evaluate(qlterm.load("own.npz"))
    assert qlterm.evaluate(qlterm.load("own.npz", "Payday-v0")).mean_reward == pytest.approx(15, abs=0.1)


def test_an_environments_own_limit_and_generator():
    assert qlterm.train(Payday(days=5000), episodes=1).steps == 5000
    (variant,) = qlterm.compare(Payday(), runs=5, episodes=1, seed=0, workers=1).variants
    assert variant.summary("overall_return")[1] > 0.001
    assert variant.mean_return[0] == pytest.approx(
        np.mean([qlterm.train(Payday(), episodes=1, seed=n).history.returns for n in range(5)])
    )
