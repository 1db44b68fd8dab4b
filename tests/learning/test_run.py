import pickle
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import qlterm
from qlterm import QltermError
from qlterm.learning.methods import METHODS
from qlterm.learning.run import Run
from qlterm.worlds.catalog import open_world
from tests.environments import Bandit  # which also registers Payday-v0

LAKE = open_world("FrozenLake-v1")


@given(st.sampled_from(list(METHODS)), st.integers(0, 99), st.lists(st.integers(0, 3000), max_size=6))
def test_slicing_and_saving_change_nothing(algorithm, seed, slices):
    options = {"algorithm": algorithm, "seed": seed, "steps": 20_000}
    whole, run = Run(LAKE, options), Run(LAKE, options)
    whole.advance()
    for steps in slices:
        run.advance(steps)
    qlterm.Policy(run).save("halfway.npz")
    resumed = qlterm.train(resume="halfway.npz")
    assert resumed.q.tobytes() == whole.q.tobytes()
    assert resumed.history.returns.tolist() == whole.history.returns.tolist()


@pytest.mark.parametrize("algorithm", METHODS)
def test_a_pickled_policy_goes_on_as_the_original_does(algorithm):
    policy = qlterm.train(LAKE, algorithm=algorithm, seed=1, steps=5003)
    onward = [qlterm.train(resume=one, steps=3000).q.tobytes() for one in (policy, pickle.loads(pickle.dumps(policy)))]
    assert onward[0] == onward[1]


def test_slicing_does_not_move_the_stop_by_tolerance():
    whole, run = (Run(open_world("frozenlake"), {"seed": 3}) for _ in range(2))
    whole.advance()
    while not run.ending:
        run.advance(777)
    assert (run.step, run.ending) == (whole.step, "tolerance")


def test_without_a_model_slicing_changes_nothing():

    whole, run = (Run(open_world("Payday-v0"), {"seed": 3, "steps": 3000}) for _ in range(2))
    whole.advance()
    while not run.ending:
        run.advance(7)
        qlterm.evaluate(qlterm.Policy(run), episodes=1)
    assert run.q.tobytes() == whole.q.tobytes()


def test_tolerance_waits_for_a_reward():
    policy = qlterm.train("frozenlake-8x8", preset="gentle", ties="first", tolerance=1e-3, seed=0)
    assert (policy.episodes, policy.q.any()) == (10_000, False)
    assert qlterm.train(preset="classic", tolerance=1e-3, seed=0).episodes < 10_000


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("FrozenLake-v1", {"success_rate": 0.6}),
        ("taxi", {"slippery": True}),
        ("cliff", {"slippery": True}),
        ("four-by-three", {}),
        ("windy", {}),
    ],
)
def test_sampled_moves_agree_with_the_real_environment(name, options):
    world = open_world(name, **options)
    run, env, ours, real = Run(world, {"epsilon": 1, "epsilon_decay": 1, "seed": 0}), world.env, Counter(), Counter()
    env.reset(seed=0)
    for _ in range(20_000):
        run.advance(1)
        last = run.last
        env.s = last.state
        arrival, reward, ended, *_ = env.step(last.action)
        ours[last.action, last.next_state - last.state, last.reward, bool(last.flags & 1)] += 1
        real[last.action, arrival - last.state, reward, ended] += 1
    assert len(ours) > 8
    assert all(abs(ours[key] - real[key]) <= 4 * (ours[key] + real[key]) ** 0.5 for key in ours | real)


def test_noisy_rewards_have_their_mean_and_spread():
    run, paid = Run(open_world("casino"), {"seed": 0}), []
    for _ in range(4000):
        run.drive(0)
        run.drive(0)
        run.drive(0) if run.time else None
        paid.append(run.last.reward)
    assert (np.mean(paid), np.std(paid)) == pytest.approx((-0.1, 1), abs=0.05)


@pytest.mark.parametrize("world", [LAKE, open_world("taxi"), open_world(Bandit())], ids=["4", "6", "10"])
def test_ties_break_evenly_or_to_the_first(world):
    frozen = {"alpha": 0, "epsilon": 0, "steps": 30_000, "seed": 0}
    shares = qlterm.train(world, **frozen).run.visits.sum(axis=0) / 30_000
    assert shares == pytest.approx(1 / len(shares), abs=0.01)
    assert qlterm.train(world, ties="first", **frozen).run.visits[:, 0].sum() == 30_000


def test_history_is_thinned_without_loss():
    run = Run(LAKE, {"episodes": 5000, "seed": 0})
    run.advance()
    history = run.history
    sizes = np.diff(history.episodes, prepend=0)
    assert (len(sizes), history.episodes[-1]) == (625, 5000)
    assert (history.lengths @ sizes, history.wins @ sizes) == pytest.approx((run.step, run.wins))


def test_options_override_their_preset():
    settings = Run(LAKE, {"preset": "classic", "epsilon": 0, "alpha": "0.3", "steps": "1e3"}).settings
    assert (settings.epsilon_min, settings.alpha, settings.gamma, settings.steps, settings.episodes) == (
        0,
        0.3,
        0.95,
        1000,
        None,
    )
    assert Run(LAKE, {"alpha": 0.3}).settings.alpha_visits == 0
    assert Run(open_world("frozenlake"), {"episodes": 5}).settings.tolerance is None


@pytest.mark.parametrize(
    ("options", "why"),
    [
        ({"alpha": 2}, "alpha must be a number from 0 to 1"),
        ({"gamma": float("nan")}, "gamma must be"),
        ({"steps": 1.5}, "whole number"),
        ({"seed": -1}, "seed must be"),
        ({"algorithm": "sarza"}, "Did you mean sarsa"),
        ({"episode": 3}, "Did you mean episodes"),
        ({"epsilon": 0.1, "epsilon_min": 0.5}, "cannot exceed"),
    ],
)
def test_bad_options(options, why):
    with pytest.raises(QltermError, match=why):
        Run(LAKE, options)


@pytest.mark.parametrize("first", METHODS)
def test_the_method_can_change_in_mid_episode(first):
    for second in METHODS:
        run = Run(LAKE, {"algorithm": first, "seed": 0})
        run.advance(5003)
        table = run.q.copy()
        run.retune({"algorithm": second, "initial_q": run.settings.initial_q})
        assert np.array_equal(run.q, table) == (first == second or not {first, second} & {"reinforce", "td"})
        run.advance(1000)
        assert run.step == 6003
