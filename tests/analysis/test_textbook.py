"""Sutton and Barto's numbers. Those of experiments are from a separate implementation, over 3,000 runs or more."""

import json
from pathlib import Path

import numpy as np
import pytest

import qlterm
from qlterm import QltermError
from qlterm.analysis import planning
from qlterm.lab.book import FIGURES
from qlterm.learning.batch import train_alone
from qlterm.learning.policies import at_random, chances
from qlterm.learning.run import Run
from qlterm.worlds.catalog import open_world

approx = pytest.approx


@pytest.mark.parametrize(
    ("world", "policy", "states", "values"),
    [
        ("gridworld-5x5", "random", range(5), [3.309, 8.789, 4.428, 5.322, 1.492]),
        ("gridworld-5x5", None, range(5), [21.977, 24.419, 21.977, 19.419, 17.477]),
        ("gridworld-4x4", "random", range(4), [0, -14, -20, -22]),
        ("car-rental", None, [0, 440], [421.414, 636.990]),
        ("gambler", None, [25, 50, 75], [0.16, 0.4, 0.64]),
        ("random-walk", "random", range(1, 6), np.arange(1, 6) / 6),
        ("random-walk-19", "random", range(1, 20), np.arange(-9, 10) / 10),
        ("book-grid", None, range(12), [0.645, 0.744, 0.848, 1, 0.566, 0, 0.572, -1, 0.491, 0.431, 0.475, 0.277]),
    ],
)
def test_exact_values(world, policy, states, values):
    assert qlterm.solve(world, policy=policy).v[list(states)] == approx(values, abs=0.0006)


def walk_of(world, **options):
    """The optimal policy's way from the start, if no move slips."""
    place = open_world(world, **{name: value for name, value in options.items() if name != "gamma"})
    policy, states = qlterm.solve(place, options.get("gamma")).policy, [place.model.likeliest_start]
    while (state := int(place.model.meant[states[-1], policy[states[-1]]])) not in states:
        states.append(state)
    return states


def test_what_cs188_asks_of_its_grids():
    """The bridge is crossed only with little noise, and each of four ways to an exit can be made the best."""
    assert (walk_of("bridge-grid")[-1], walk_of("bridge-grid", success_rate=0.99)[-1]) == (7, 13)
    near, far, by_the_traps = 12, 14, 16
    for options, exit_, risky in (
        ({"gamma": 0.2, "success_rate": 1}, near, True),
        ({"gamma": 0.3}, near, False),
        ({"success_rate": 1}, far, True),
        ({}, far, False),
    ):
        walk = walk_of("discount-grid", **options)
        assert (walk[-1], by_the_traps in walk) == (exit_, risky)
    assert walk_of("discount-grid", step_reward=2)[-1] not in (near, far)


def test_kings_moves_halve_the_way():
    assert [open_world(name).model.path for name in ("windy", "windy-kings")] == [15, 7]


def test_policy_iteration_improves_four_times_for_jack():
    model = open_world("car-rental").model
    sweeps = [one for one in planning.policy_iteration(model, 0.9, chances(np.full(441, 5), 11)) if one.improving]
    assert len(sweeps) == 4 + 1  # the last finds nothing to improve
    assert sweeps[-1].values[[0, 440]] == approx([421.414, 636.990], abs=0.001)


def test_the_sweeps_of_figure_4_1():
    model = open_world("gridworld-4x4").model
    sweeps = list(planning.policy_evaluation(model, 1, at_random(model.allowed)))
    assert sweeps[2].values[:4] == approx([0, -2.4, -2.9, -3.0], abs=0.05)
    assert sweeps[9].values[:4] == approx([0, -6.1, -8.4, -9.0], abs=0.05)
    assert sweeps[9].values == approx(qlterm.solve("gridworld-4x4", policy="random", sweeps=10).v)
    greedy_after_three = sweeps[3].q.argmax(axis=1)
    assert qlterm.solve("gridworld-4x4", policy=greedy_after_three).v == approx(qlterm.solve("gridworld-4x4").v)


def variants(experiment, runs=None):
    return qlterm.compare(experiment=experiment, runs=runs, seed=0).variants


@pytest.mark.parametrize(
    ("experiment", "rewards", "shares"),
    [
        ("bandit", [1.03, 1.31, 1.37], [0.36, 0.60, 0.79]),
        ("bandit-optimism", None, [0.85, 0.76]),
        ("bandit-ucb", [1.48, 1.37], None),
    ],
)
def test_the_bandits(experiment, rewards, shares):
    found = variants(experiment)
    assert not rewards or [one.mean_return[900:].mean() for one in found] == approx(rewards, abs=0.035)
    assert not shares or [one.share_optimal[900:].mean() for one in found] == approx(shares, abs=0.025)


def test_each_seed_has_its_own_arms_alone_or_among_many():
    template = Run(open_world("bandit"), {"steps": 300, "seed": 0})
    alone = [train_alone(template, seed) for seed in (3, 4)]
    (many,) = qlterm.compare("bandit", runs=2, seed=3, steps=300, keep=True).variants
    assert alone[0].world.view.means != alone[1].world.view.means
    assert many.tables.tolist() == [run.q.tolist() for run in alone]
    qlterm.Policy(alone[0]).save("arms.npz")
    assert qlterm.train(resume="arms.npz", steps=50).q.tolist() == qlterm.train("bandit", seed=3, steps=350).q.tolist()


def test_the_random_walk():
    errors = [one.mean_error[-1] for one in variants("random-walk", 2000)]
    assert errors == approx([0.035, 0.055, 0.070, 0.097, 0.083, 0.107], abs=0.003)


def test_maximisation_bias():
    left = [1 - one.share_optimal for one in variants("max-bias")]
    assert [one.max() for one in left] == approx([0.94, 0.50], abs=0.025)
    assert [one[280:].mean() for one in left] == approx([0.117, 0.068], abs=0.01)


@pytest.mark.parametrize(
    ("experiment", "errors"), [("n-step", [0.345, 0.277, 0.264, 0.279, 0.322]), ("td-lambda", [0.279, 0.262, 0.291])]
)
def test_n_steps_and_traces(experiment, errors):
    assert [one.mean_error.mean() for one in variants(experiment, 2000)] == approx(errors, abs=0.005)


def test_the_captions_of_the_figures_by_step_size():
    by_n, by_lambda = (qlterm.compare(experiment=f"{name}-step-size", seed=0) for name in ("n-step", "td-lambda"))
    least = [min(one.variants, key=lambda variant: variant.summary("overall_error")[0]) for one in (by_n, by_lambda)]
    assert (least[0].varied["n"], least[1].varied["lam"]) == (4, 0.8)
    assert by_lambda.variants[-1].summary("overall_error")[0] > 100  # and no run that blew up is left out
    by_lambda.save("slide.svg")
    assert "λ 0.975" in Path("slide.svg").read_text("utf-8")


def test_dyna_q_plus_notices_change():
    plain, plus = (one.cumulative_reward for one in variants("blocking-maze", 40))
    assert plus[-1] - plus[333] > 1.3 * (plain[-1] - plain[333])
    assert [one.summary("final_steps")[0] < 16 for one in variants("shortcut-maze", 10)] == [False, True]


def test_prioritised_sweeping_needs_fewer_episodes():
    plain, swept = (one.mean_steps[1:5].sum() for one in variants("sweeping"))
    assert swept < 0.8 * plain


def test_a_change_comes_on_its_step_however_the_run_is_cut():
    options = {"algorithm": "dyna-q-plus", "preset": "gentle", "steps": 2500, "seed": 1}
    whole, part = qlterm.train("blocking-maze", **options), qlterm.train("blocking-maze", **options | {"steps": 999})
    assert (part.world.view.rows[3], whole.world.view.rows[3]) == ("########F", "F########")
    for steps in (1, 700, 800):
        part.save("part.npz")
        part = qlterm.train(resume="part.npz", steps=steps)
    assert part.run.visits.tolist() == whole.run.visits.tolist()
    env = qlterm.make("blocking-maze")
    env.reset(seed=0)
    walls = [env.step(0) and env.unwrapped.rows[3] for _ in range(1000)]
    assert walls[-2:] == ["########F", "F########"]


def test_a_policy_from_a_file_is_followed_saved_and_judged():
    Path("policy.json").write_text(json.dumps([[0.25, 0.75]] * 7))
    policy = qlterm.train("random-walk", policy="policy.json", steps=4_000_000, seed=0)
    truth = (1 - 3.0 ** -np.arange(1, 6)) / (1 - 3.0**-6)  # the gambler's ruin
    assert policy.v[1:6] == approx(truth, abs=0.03)
    assert policy.value_error == approx(np.abs(policy.v[1:6] - truth).max())
    assert (policy.exact.success, policy.diagnose().tone) == (approx(truth[2]), "good")
    assert qlterm.evaluate(policy, episodes=2000).success == approx(truth[2], abs=0.02)
    policy.save("walk.npz")
    Path("policy.json").unlink()
    resumed = qlterm.train(resume="walk.npz", steps=1000)
    assert resumed.q.tolist() == qlterm.train(resume=policy, steps=1000).q.tolist()


def test_exploring_starts_try_every_move_without_epsilon():
    options = {"algorithm": "monte-carlo", "epsilon": 0, "epsilon_min": 0, "ties": "first", "episodes": 3000, "seed": 0}
    policy = qlterm.train("frozenlake", starts="exploring", **options)
    assert policy.run.visits[policy.world.model.live].min() > 30
    assert policy.exact.success == 1


@pytest.mark.parametrize(
    ("options", "why"),
    [
        ({"policy": "random", "algorithm": "sarsa"}, "SARSA learns a policy of its own"),
        ({"algorithm": "td", "n": 3, "lam": 0.5}, "either by n steps or by traces"),
        ({"algorithm": "sarsa-lambda", "lambda": 2}, "lambda must be a number from 0 to 1"),
        ({"world": "mountain-car", "starts": "exploring"}, "need a model"),
        ({"world": "taxi", "step_reward": -2}, "taxi has rewards of its own"),
        ({"policy": [0, 1]}, "an action from 0 to 3 for each of 16 states"),
    ],
)
def test_what_does_not_go_together(options, why):
    with pytest.raises(QltermError, match=why):
        qlterm.train(**options)


def test_no_figure_starts_from_what_auto_would_choose():
    runs = [run for figure in FIGURES.values() if not figure.plan for run in figure.variants(0).values()]
    assert {run.settings.preset for run in runs} == {"gentle"}
    assert {run.settings.initial_q for run in runs} == {0, 0.5, 5}
