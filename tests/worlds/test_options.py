"""No option is ignored, and no number is made up."""

import json
import subprocess
import sys
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium import wrappers

import qlterm
from qlterm import QltermError
from qlterm.lab.lab import Lab
from qlterm.storage import library
from qlterm.worlds.catalog import open_world
from tests.environments import Corridor, Payday

FAULTS = Path(__file__).parents[1] / "cases" / "faults"
RELEASED = Path(__file__).parents[1] / "released"


@pytest.mark.parametrize(
    "call",
    [
        lambda policy, **odd: qlterm.evaluate(policy, **odd),
        lambda policy, **odd: qlterm.evaluate(policy, "frozenlake", **odd),
        lambda policy, **odd: qlterm.load("lake.npz", **odd),
        lambda policy, **odd: qlterm.load("lake.npy", **odd),
        lambda policy, **odd: qlterm.train(resume=policy, **odd),
        lambda policy, **odd: qlterm.compare(runs=1, **odd),
    ],
)
@pytest.mark.parametrize("odd", [{"is_slippery": True}, {"colour": None}])
def test_an_unknown_keyword_is_refused(call, odd):
    policy = qlterm.train(steps=10)
    policy.save("lake.npz")
    policy.save("lake.npy")
    with pytest.raises(QltermError, match=f"{min(odd)} is not a"):
        call(policy, **odd)


def test_a_natural_pays_when_asked_to():
    policy = qlterm.load(FAULTS / "two_hands.json", "Blackjack-v1", env_args={"natural": True})
    spelled_out = qlterm.evaluate(policy, "Blackjack-v1", env_args={"natural": True, "sab": False})
    assert qlterm.evaluate(policy).mean_reward == spelled_out.mean_reward == pytest.approx(-0.171, abs=0.005)


@pytest.mark.parametrize("name", ["FrozenLake-v1", "random:6:1", "maze", "blackjack"])
def test_gymnasiums_name_for_the_step_limit(name):
    assert open_world(name, env_args={"max_episode_steps": 7}).max_steps == 7


def test_a_chance_turns_its_switch_on_and_the_title_tells_the_truth():
    slipping = open_world("frozenlake", env_args={"success_rate": 0.5})
    assert (slipping.title, slipping.model.probability[:3].max()) == ("frozenlake (slips 50%)", 0.5)
    assert open_world("frozenlake", env_args={"success_rate": 0.5, "is_slippery": False}).title == "frozenlake (firm)"
    assert open_world("taxi", env_args={"rainy_probability": 0.5}).model.slippery


@pytest.mark.parametrize(
    ("name", "options", "why"),
    [
        ("frozenlake", {"env_args": {"success_rate": 1.5}}, "between 0 and 1"),
        ("frozenlake", {"env_args": {"is_slippery": "no"}}, "true or false"),
        ("frozenlake", {"slippery": True, "env_args": {"is_slippery": False}}, "contradicts"),
        ("random:5:1", {"env_args": {"map_name": "8x8"}}, "would do nothing"),
        ("cliff", {"tiles": "0=."}, "no map file"),
        (gymnasium.make("FrozenLake-v1", success_rate=1.5), {}, "below 0"),
    ],
)
def test_arguments_that_cannot_take_effect(name, options, why):
    with pytest.raises(QltermError, match=why):
        open_world(name, **options)


def test_a_drawn_lake_comes_back():
    policy = qlterm.train("FrozenLake-v1", env_args={"map_name": None}, steps=10)
    policy.save("lake.npz")
    assert qlterm.load("lake.npz").world.view.rows == policy.world.view.rows == policy.world.twin().view.rows
    assert "".join(open_world(policy.world, max_steps=5).view.rows) == "".join(policy.world.view.rows)
    released = RELEASED / "drawn-lake.npz"
    assert list(qlterm.load(released).world.view.rows) == np.load(released)["map"].tolist()


def test_max_steps_lifts_a_limit_under_another_wrapper():
    env = wrappers.RecordEpisodeStatistics(gymnasium.make("FrozenLake-v1", max_episode_steps=10))
    found = qlterm.evaluate(qlterm.train(env, max_steps=1000, seed=0), episodes=500)
    assert found.success == pytest.approx(found.exact.success, abs=0.06)
    assert (found.exact.success > 0.8, open_world(env).max_steps) == (True, 10)


def test_success_is_unknown_where_a_win_is():
    policy = qlterm.train(Corridor(), episodes=50, seed=0)
    assert (qlterm.evaluate(policy, episodes=3).success, np.isnan(policy.history.wins).all()) == (None, True)
    lab = Lab(policy.run)
    lab.playback()
    lab.episode()
    assert (lab.frame().scene.tally, lab.frame().scene.lines[0][:5]) == ("played 1", "Ended")


def test_a_goal_is_a_win_whatever_it_pays():
    env = wrappers.TransformReward(gymnasium.make("CliffWalking-v1"), lambda reward: reward / 100)
    assert qlterm.evaluate(qlterm.train("cliff", seed=0), env, episodes=2).success == 1
    env = wrappers.TransformReward(gymnasium.make("FrozenLake-v1", is_slippery=False), lambda _: 1.0)
    assert qlterm.evaluate(qlterm.train(resume=np.eye(4)[[1] * 16], steps=0), env, episodes=2).success == 0


def test_a_listing_shows_no_score_that_is_not_the_policys():
    qlterm.train("cart-pole", steps=500).save("saves/pole.npz")
    scores = {entry.path.stem: entry.score for entry in library.entries(Path("saves"))}
    assert (scores["pole"], scores["blackjack"], scores["firm-lake"]) == ("", "", "wins 100%")


def test_a_users_blackjack_keeps_its_generator():
    env = gymnasium.make("Blackjack-v1")
    qlterm.evaluate(qlterm.train(env, steps=10), episodes=2)
    assert type(env.unwrapped.np_random) is np.random.Generator


def test_an_id_is_not_trusted_for_its_name(monkeypatch):
    monkeypatch.setitem(gymnasium.registry, "TaxiRank-v0", gymnasium.envs.registration.EnvSpec("TaxiRank-v0", Payday))
    qlterm.train("TaxiRank-v0", env_args={"pay": 5}, episodes=1).save("own.npz")
    with pytest.raises(QltermError, match="pass it again"):
        qlterm.evaluate(qlterm.load("own.npz"))
    with pytest.raises(QltermError, match="cannot be made slippery"):
        open_world("TaxiRank-v0", slippery=True)
    Path("mine.json").write_text(json.dumps({"env_id": "TaxiRank-v0", "q": [[0, 1]] * 5}))
    with pytest.raises(QltermError, match="No built-in world"):
        qlterm.load("mine.json")


SCRIPT = """
import gymnasium, qlterm

class Coin(gymnasium.Env):
    observation_space = action_space = gymnasium.spaces.Discrete(2)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        return 0, {}

    def step(self, action):
        return 0, self.np_random.normal(action), True, False, {}

gymnasium.register("Coin-v0", Coin)
for workers in (1, 2):
    print(qlterm.compare("Coin-v0", runs=4, episodes=9, seed=0, workers=workers).variants[0].mean_return.tolist())
"""


def test_comparing_on_an_environment_that_the_script_registered():
    alone, shared = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, check=True).stdout.splitlines()
    assert alone == shared
