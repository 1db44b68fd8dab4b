"""The compiled worlds against Gymnasium's own, and their bins."""

import pickle
from pathlib import Path

import gymnasium
import numpy as np
import pytest

import qlterm
from qlterm import QltermError
from qlterm.analysis.diagnosis import diagnose
from qlterm.lab.lab import Lab
from qlterm.learning.records import TERMINATED
from qlterm.learning.run import Run
from qlterm.worlds.catalog import open_world
from tests import own_worlds


def heavier():
    env = gymnasium.make("CartPole-v1", sutton_barto_reward=True)
    env.unwrapped.gravity = 20
    return env


@pytest.mark.parametrize(
    ("make", "options"),
    [
        (lambda: gymnasium.make("MountainCar-v0"), {"bins": 20, "reset_options": {"low": -1.2, "high": 0.5}}),
        (lambda: gymnasium.make("MountainCar-v0", goal_velocity=0.01), {"reset_options": {"low": 0, "high": 0.5}}),
        (lambda: gymnasium.make("CartPole-v1"), {}),
        (heavier, {"bins": 7}),
    ],
)
def test_step_for_step(make, options):
    run, real = Run(open_world(make(), **options), {"seed": 1}), make().unwrapped
    run.advance(episodes=100)
    endings = 0
    for _ in range(3000):
        if run.time == 0:
            real.reset()
            real.state = run.path[0].copy()
        run.advance(1)
        observation, reward, terminated, *_ = real.step(run.last.action)
        assert run.trail[-1] == pytest.approx(np.array(real.state, float), rel=1e-9, abs=1e-12)
        real.state = run.trail[-1].copy()  # or the last bit of a cosine would grow
        told = run.last.next_state, run.last.reward, bool(run.last.flags & TERMINATED)
        assert told == (run.world.numbering.state(observation), reward, terminated)
        endings += terminated
    assert endings > 0


@pytest.mark.parametrize(("world", "bar"), [("MountainCar-v0", -105), ("CartPole-v1", 490)])
def test_the_defaults_solve_it_in_the_real_environment(world, bar):
    policy, env = qlterm.train(world, seed=0), gymnasium.make(world)
    total = 0
    for seed in range(20):
        observation, over = env.reset(seed=seed)[0], False
        while not over:
            observation, reward, terminated, truncated, _ = env.step(policy.act(observation))
            total, over = total + reward, terminated or truncated
    assert total / 20 >= bar
    assert (policy.diagnose().cause, qlterm.evaluate(policy, episodes=3).success) == ("solved", 1)


@pytest.mark.parametrize(("world", "options"), [("cart-pole", {"bins": "3,4,5,6"}), ("blackjack", {})])
def test_a_run_resumes_and_goes_back_exactly(world, options):
    whole = qlterm.train(world, steps=5003, seed=2, **options)
    qlterm.train(world, steps=2001, seed=2, **options).save("part.npz")
    assert qlterm.train(resume="part.npz", steps=3002).q.tolist() == whole.q.tolist()
    lab = Lab(whole.run)
    lab.go_back(steps=3002)
    assert lab.run.q.tolist() == qlterm.load("part.npz").q.tolist()


def test_a_table_from_a_world_without_bins_goes_on_in_one_with():
    plain = qlterm.train(qlterm.MDP(np.full((4, 3, 4), 0.25), np.zeros((4, 3))), steps=5, seed=0)
    run = qlterm.train("mountain-car", bins=2, resume=plain, steps=150).run
    assert run.trail.shape == (151, 2)


def test_bins_race_as_they_train():
    result = qlterm.compare("mountain-car", vary={"bins": [5, "9x4"]}, runs=2, episodes=20, seed=3, keep=True)
    assert [variant.tables.shape for variant in result.variants] == [(2, 25, 3), (2, 36, 3)]
    alone = qlterm.train("mountain-car", bins=(9, 4), episodes=20, seed=4)
    assert result.variants[1].tables[1].tolist() == alone.q.tolist()
    assert result.variants[0].summary("greedy_return")[0] == -200


def test_unbounded_observations_get_ranges_which_are_saved():
    policy = qlterm.train(own_worlds.Thermostat(), steps=20_000, seed=0)
    ((low, high),) = policy.world.numbering.ranges
    assert 0 < low < 15 and 25 < high < 40
    policy.save("heat.npz")
    bare = qlterm.load("heat.npz")
    assert [bare.act([heat]) for heat in (17, 23)] == [1, 0]
    assert qlterm.load("heat.npz", own_worlds.Thermostat()).steps == 20_000


def test_edges_and_what_lies_beyond():
    numbering = open_world("mountain-car", bins=(4, 2), ranges="0:1,").numbering
    assert [numbering.label(numbering.state((x, 0.01))) for x in (-9, 0.249, 0.25, 1, np.inf)] == [
        *("0,1", "0,1", "1,1", "3,1", "3,1")
    ]
    with pytest.raises(QltermError, match="outside"):
        numbering.state((np.nan, 0))


@pytest.mark.parametrize(
    ("world", "options", "why"),
    [
        ("cart-pole", {"bins": "3,4"}, "4 numbers, and bins gives 2"),
        ("cart-pole", {"bins": 0}, "whole number"),
        ("cart-pole", {"bins": 2.5}, "whole number"),
        ("cart-pole", {"bins": 100}, "fewer --bins"),
        ("mountain-car", {"ranges": "1:0,0:1"}, "lower first"),
        ("mountain-car", {"ranges": "0:inf"}, "finite"),
        ("mountain-car", {"reset_options": {"lo": 0}}, "no option lo"),
        ("mountain-car", {"reset_options": {"low": 1}}, "above high"),
        ("taxi", {"bins": 3}, "Box"),
        ("cliff", {"action_mask": True}, "no action mask"),
    ],
)
def test_refusals(world, options, why):
    with pytest.raises(QltermError, match=why):
        open_world(world, **options)


def test_the_advice_for_continuous_actions_works():
    env = gymnasium.wrappers.DiscretizeAction(gymnasium.make("Pendulum-v1"), bins=5)
    assert qlterm.train(env, steps=300).q.shape == (17**3, 5)


@pytest.mark.parametrize(
    ("options", "cause", "mended"),
    [
        ({"bins": 4}, "coarse", "bins"),
        ({"ranges": "-0.55:-0.45,-0.001:0.001", "bins": 3}, "clipped", "ranges"),
        ({"steps": 30}, "unvisited", None),
    ],
)
def test_findings(options, cause, mended):
    run = qlterm.train("mountain-car", seed=0, **{"steps": 200_000} | options).run
    finding = diagnose(run, may_try=False)
    assert (finding.cause, next(iter(finding.mend.for_world), None), finding.mend.tried) == (cause, mended, False)


def test_a_mend_of_the_bins_is_tried():
    finding = qlterm.train("mountain-car", bins=4, seed=0).diagnose()
    assert (finding.line[:24], finding.mend.bins) == ("4x4 bins are too coarse:", "150x150")
    assert float(finding.mend.gives.split()[1]) > -105


def pumping(edges):
    """A table that pushes the way that the car is going, for bins whose lower edges of velocity are those."""
    q = np.zeros((7, len(edges), 3))
    q[:, :, 2], q[:, :, 0] = edges >= 0, edges < 0
    return q * 2


def test_a_table_brings_its_bins_and_the_edges_are_told():
    np.save("plain.npy", pumping(np.linspace(-0.07, 0.07, 11).round(9)[:-1]))
    policy = qlterm.load("plain.npy", "MountainCar-v0")
    assert "7x10 equal bins over -1.2:0.6,-0.07:0.07" in policy.notes[0]
    assert qlterm.evaluate(policy, episodes=5).success == 1
    policy.export("plain.csv")
    assert qlterm.load("plain.csv", "mountain-car").q.tolist() == policy.q.tolist()
    with pytest.raises(QltermError, match="--world mountain-car"):
        qlterm.load("plain.npy")


def test_rounded_observations_as_keys():
    keys = [(round(x / 10, 1), round(v / 100, 2)) for x in range(-12, 6) for v in range(-7, 8)]
    Path("rounded.pkl").write_bytes(pickle.dumps({key: [2.0 * (key[1] < 0), 0, 2.0 * (key[1] >= 0)] for key in keys}))
    policy = qlterm.load("rounded.pkl", "mountain-car")
    assert [policy.act((0, speed)) for speed in (-0.0051, -0.0049)] == [0, 2]


def test_edges_that_drive_clearly_better_are_taken():
    np.save("digitized.npy", pumping(np.r_[-1, np.linspace(-0.07, 0.07, 3)[:-1]]))
    policy = qlterm.load("digitized.npy", "MountainCar-v0")
    assert "np.digitize on np.linspace" in policy.notes[0]
    assert qlterm.evaluate(policy, episodes=5).success == 1
    given = qlterm.load("digitized.npy", "MountainCar-v0", ranges="-1.2:0.6,-0.07:0.07")
    assert qlterm.evaluate(given, episodes=5).success == 0
