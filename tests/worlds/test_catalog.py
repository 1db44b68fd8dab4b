from pathlib import Path

import gymnasium
import pytest
from gymnasium.utils.env_checker import check_env

import qlterm.envs
from qlterm import QltermError
from qlterm.analysis.audit import open_audited
from qlterm.worlds.catalog import open_world
from qlterm.worlds.files import read_recipe, world_file
from qlterm.worlds.names import FILES


@pytest.mark.parametrize(
    ("name", "shape", "path", "limit", "slippery"),
    [
        ("frozenlake", (16, 4), 6, 100, False),
        ("FrozenLake-v1", (16, 4), 6, 100, True),
        ("frozenlake-8x8", (64, 4), 14, 200, False),
        ("cliff", (48, 4), 13, 1000, False),
        ("taxi", (500, 6), 6, 200, False),
        ("windy", (70, 4), 15, 1000, False),
        ("maze", (54, 4), 14, 1000, False),
        ("four-by-three", (12, 4), 5, 1000, True),
        ("random:64:1", (4096, 4), 126, 1300, False),
    ],
)
def test_worlds(name, shape, path, limit, slippery):
    world = open_world(name)
    assert (world.shape, world.model.path, world.max_steps, world.model.slippery) == (shape, path, limit, slippery)


@pytest.mark.parametrize(
    ("old", "new"), [("FrozenLake-v0", "FrozenLake-v1"), ("Taxi-v3", "Taxi-v4"), ("Blackjack-v0", "Blackjack-v1")]
)
def test_retired_ids_lead_to_todays(old, new):
    world = open_world(old)
    assert world.name == new
    assert old in world.note


def test_success_rate_implies_slip():
    assert open_world("frozenlake", success_rate=0.8).model.probability[:3].tolist() == pytest.approx([0.1, 0.8, 0.1])


def test_no_model_where_p_would_lie():
    class Windier(type(gymnasium.make("FrozenLake-v1").unwrapped)):
        def step(self, action):
            return super().step(0)

    doubled = gymnasium.wrappers.TransformReward(gymnasium.make("FrozenLake-v1"), lambda reward: 2 * reward)
    assert [open_audited(env).model for env in (doubled, Windier())] == [None] * 2
    assert open_world(gymnasium.wrappers.RecordEpisodeStatistics(gymnasium.make("FrozenLake-v1"))).model


@pytest.mark.parametrize(
    ("name", "options", "why"),
    [
        ("Pendulum-v1", {}, "Discrete actions"),
        ("frozenlak", {}, "Did you mean frozenlake"),
        ("random:300", {}, "between 2 and 256"),
        ("random:x", {}, "random:SIZE"),
        ("blackjack", {"slippery": True}, "cannot be made slippery"),
        ("frozenlake", {"success_rate": 2}, "between 0 and 1"),
        ("frozenlake", {"max_steps": 0}, "max-steps"),
        ("frozenlake", {"env_args": {"icy": True}}, "icy"),
        ("FrozenLake-v1", {"env_args": {"desc": ["sf", "fg"]}}, "Unknown tile s"),
    ],
)
def test_refusals(name, options, why):
    with pytest.raises(QltermError, match=why):
        open_world(name, **options)


@pytest.mark.parametrize("name", ["Windy", "Maze", "FourByThree", "Casino"])
def test_our_worlds_are_gymnasium_environments(name):
    assert qlterm.envs
    check_env(gymnasium.make(f"qlterm/{name}-v0").unwrapped)


@pytest.mark.parametrize("name", FILES)
def test_a_world_file_reads_back(name):
    recipe = open_world(name).recipe
    Path(f"{name}.toml").write_text(world_file(recipe))
    assert read_recipe(Path(f"{name}.toml")) == recipe


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ('map = "SG"\nslip = 1', "slip is not a known key"),
        ('map = "SG"\nwind = [1]', "each of 2 columns"),
        ('map = "SXG"', "Unknown tile X"),
        ('map = "S#G"', "no path"),
        ('map = "SG"\n[tiles.G]\nreward = "one"', "reward must be a number"),
        ('map = "SG"\nstep_reward = nan', "between"),
        ("map = SG", "not valid TOML"),
        ("a = " + "[" * 100_000, "nested"),
    ],
    ids=lambda value: value[:25],
)
def test_faulty_world_files(text, why):
    Path("world.toml").write_text(text)
    with pytest.raises(QltermError, match=why):
        open_world("world.toml")
