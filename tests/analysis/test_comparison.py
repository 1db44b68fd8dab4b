import joblib
import numpy as np
import pandas as pd
import pytest

import qlterm
from qlterm import QltermError
from tests.environments import Corridor


def means(experiment, name):
    variants = qlterm.compare(experiment=experiment, seed=0, runs=300).variants
    return {tuple(v.varied.values()): v.summary(name) for v in variants}


def agrees(found, expected):
    """The reference is itself a mean of 200 to 300 runs, so both have a band."""
    return abs(found[0] - expected) <= 2 * found[1] + 0.05


def test_cliff():
    assert all(map(agrees, means("cliff", "final_return").values(), (-49.6, -26.9, -20.8)))


def test_cliff_step_size():
    found = means("cliff-step-size", "overall_return")
    assert all(
        map(agrees, (found[name, 0.5] for name in ("q-learning", "sarsa", "expected-sarsa")), (-80.1, -71.7, -56.3))
    )
    rising = [mean for (name, _), (mean, _) in found.items() if name == "expected-sarsa"]
    assert rising == sorted(rising)


def test_windy():
    (sarsa,) = qlterm.compare(experiment="windy", seed=0).variants
    assert agrees(sarsa.summary("final_steps"), 20.6)
    assert np.searchsorted(sarsa.mean_steps.cumsum(), 8000) == pytest.approx(160, abs=8)


def test_maze():
    variants = qlterm.compare(experiment="maze", seed=0).variants
    firsts = [(variant.mean_steps < 30).argmax() + 1 for variant in variants]
    assert firsts == [pytest.approx(24, abs=2), 5, 3]


@pytest.mark.parametrize(
    ("world", "budget"),
    [("cliff", {"episodes": 40}), ("FrozenLake-v1", {"episodes": 3001}), ("blackjack", {"episodes": 50})],
)
def test_any_run_can_be_repeated_with_train(world, budget):
    (variant,) = qlterm.compare(world, vary={"algorithm": ["sarsa"]}, runs=3, seed=5, workers=1, **budget).variants
    alone = [qlterm.train(world, algorithm="sarsa", seed=seed, **budget) for seed in (5, 6, 7)]
    assert variant.episodes.tolist() == alone[0].history.episodes.tolist()
    assert variant.mean_return == pytest.approx(np.mean([policy.history.returns for policy in alone], axis=0))
    assert variant.mean_q == pytest.approx(np.mean([policy.q for policy in alone], axis=0))


def test_the_band_is_students():
    (variant,) = qlterm.compare("cliff", runs=3, seed=5, episodes=1).variants
    alone = [qlterm.train("cliff", seed=seed, episodes=1).history.returns[0] for seed in (5, 6, 7)]
    assert variant.curves.band[0, 0] == pytest.approx(4.303 * np.std(alone, ddof=1) / 3**0.5, rel=0.02)


def test_workers_change_nothing():
    def curve(**how):
        return qlterm.compare("casino", runs=70, episodes=30, seed=0, **how).variants[0].mean_return.tobytes()

    with joblib.parallel_config(backend="loky", n_jobs=2):
        in_processes = curve()
    assert curve(workers=1) == curve(workers=3) == in_processes


def test_a_users_own_environment_and_world_options():
    assert (
        qlterm.compare(Corridor(), runs=2, episodes=300, seed=0, epsilon=0, initial_q=1, workers=1)
        .variants[0]
        .mean_steps[-1]
        < 20
    )
    firm, slippery = qlterm.compare(vary={"slippery": [False, True]}, runs=5, seed=0).variants
    assert firm.summary("greedy_success")[0] == 1 > slippery.summary("greedy_success")[0]


def test_files():
    result = qlterm.compare("cliff", vary={"alpha": [0.1, 0.5]}, runs=4, episodes=10)
    for name in ("out.csv", "out.png", "out.svg"):
        result.save(name)
    table = pd.read_csv("out.csv")
    assert table[table.alpha == 0.5].mean_return.tolist() == pytest.approx(result.variants[1].mean_return)
    with open("out.png", "rb") as picture, open("out.svg") as drawing:  # noqa: PTH123
        assert (picture.read(4), "<svg" in drawing.read()) == (b"\x89PNG", True)


@pytest.mark.parametrize(
    ("options", "why"),
    [
        ({"vary": {"seed": [1]}}, "seed"),
        ({"vary": {"alfa": [1]}}, "Did you mean alpha"),
        ({"runs": 0}, "runs"),
        ({"experiment": "clif"}, "Did you mean cliff"),
    ],
)
def test_refusals(options, why):
    with pytest.raises(QltermError, match=why):
        qlterm.compare(**options)
