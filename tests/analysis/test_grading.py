"""What qlterm says of a table from elsewhere."""

import json
import re
from itertools import permutations
from pathlib import Path

import numpy as np
import pytest

import qlterm
from qlterm import QltermError
from qlterm.worlds.catalog import open_world
from tests.environments import Corridor
from tests.generated.oracle import Oracle
from tests.generated.worlds import generated
from tests.reference import FIRM_LAKE

FAULTS = Path(__file__).parents[1] / "cases" / "faults"
NAMES = np.array(["left", "down", "right", "up"])


def handed_in(table, world, **options):
    np.save("mine.npy", table)
    return qlterm.load("mine.npy", world, **options)


@pytest.mark.parametrize(
    ("name", "world", "says"),
    [
        ("exact_lake8_0.9.npy", "FrozenLake8x8-v1", "These are the optimal values for γ 0.9:"),
        ("exact_lake8_1.npy", "FrozenLake8x8-v1", "These are the optimal values for γ 1:"),
        ("halved.npy", "FrozenLake-v1", "The policy is optimal, but the values are half of what they should be."),
        ("lake_writenext.npy", "FrozenLake-v1", "The goal's own row, 15, was written to"),
        ("lake_nostate.npy", "FrozenLake-v1", "Only the start's row was ever written to."),
        ("lake_randinit.npy", "FrozenLake-v1", "Values above 1 are impossible here"),
        ("all_negative.csv", "frozenlake", "Values below 0 are impossible here"),
        ("taxi_alias.npy", "Taxi-v4", "All 500 rows are the same."),
        ("taxi_argmax.npy", "Taxi-v4", "The greedy policy goes round in a loop"),
        ("state-values.pkl", "FrozenLake-v1", "These are the optimal values for γ 0.99: it scores 74%"),
    ],
)
def test_tables_are_told_for_what_they_are(name, world, says):
    finding = qlterm.load(FAULTS / name, world).diagnose()
    assert finding.line.startswith(says)
    assert finding.mend is None or (finding.mend.afresh and finding.mend.tried)


@pytest.mark.parametrize("seed", range(12))
def test_the_gamma_of_a_perfect_table_is_found(seed):
    world, gamma = generated(seed), (0.9, 0.95, 0.99, 0.87)[seed % 4]
    policy = handed_in(Oracle(world).best(gamma), world)
    assert (policy.settings.gamma, policy.diagnose().cause) == (gamma, "exact")
    assert (policy.value_error < 1e-6, policy.notes) == (True, [f"The values fit γ {gamma} best."])


@pytest.mark.parametrize("gamma", [0.9, 0.95, 0.99])
def test_the_gamma_of_a_learned_table_is_found(gamma):
    learned = qlterm.train("FrozenLake-v1", gamma=gamma, steps=2_000_000, seed=0)
    policy = handed_in(learned.q.round(3), "FrozenLake-v1")
    assert (policy.settings.gamma, policy.diagnose().tone) == (gamma, "good")


def test_a_given_gamma_is_the_one_to_judge_by():
    policy = handed_in(FIRM_LAKE, "frozenlake", gamma=0.5)
    assert policy.value_error == pytest.approx(0.95**6 - 0.5**6, abs=0.07)
    assert policy.diagnose().line == "The policy is optimal, but the values are those for γ 0.95, not 0.5."
    assert qlterm.evaluate(qlterm.train(seed=0), gamma=0.5).exact.value == pytest.approx(0.5**5)


@pytest.mark.parametrize(
    ("world", "options"),
    [
        ("cliff", {"gamma": 1, "alpha": 0.1, "episodes": 5000}),
        ("cliff", {"gamma": 0.9, "alpha": 0.05, "episodes": 20_000}),
    ],
)
def test_a_sound_sarsa_table_is_recognised(world, options):
    learned = qlterm.train(world, algorithm="sarsa", epsilon=0.1, epsilon_min=0.1, initial_q=0, seed=0, **options)
    finding = handed_in(learned.q, world).diagnose()
    assert (finding.cause, finding.tone) == ("sarsa", "good")


@pytest.mark.parametrize(("gamma", "epsilon"), [(0.99, 0.1), (0.9, 0.15), (1, 0.25)])
def test_a_perfect_sarsa_table_gives_away_its_gamma_and_epsilon(gamma, epsilon):
    world = open_world("FrozenLake-v1")
    line = handed_in(Oracle(world).best(gamma, epsilon), world).diagnose().line
    assert line == f"A sound on-policy table, as SARSA learns it with γ {gamma} and ε near {epsilon}."


def test_a_q_learning_table_is_not_taken_for_sarsa():
    for world in ("cliff", "FrozenLake-v1", "taxi"):
        for seed in range(3):
            learned = qlterm.train(world, preset="gentle", seed=seed)
            assert handed_in(learned.q, world).diagnose().cause != "sarsa"


@pytest.mark.parametrize("world", ["frozenlake", "FrozenLake-v1"])
def test_any_other_order_of_columns_is_noticed(world):
    learned = qlterm.train(world, seed=0)
    for order in list(permutations(range(4)))[1:]:
        actions = ",".join(NAMES[list(order)])
        assert handed_in(learned.q[:, order], world, actions=actions).q.tolist() == learned.q.tolist()
        try:  # an order that changes little may pass, but then so must the score
            exact = handed_in(learned.q[:, order], world).exact
            assert exact.success > 0.9 * exact.optimal_success
        except QltermError as error:
            assert f"--actions {actions} " in str(error)


def test_a_poor_table_is_not_blamed_on_its_order():
    for seed in range(0, 40, 4):
        poor = qlterm.train("FrozenLake-v1", preset="classic", episodes=50 * seed, seed=seed).q
        for table in (poor, np.random.default_rng(seed).random((16, 4))):
            assert handed_in(table, "FrozenLake-v1").q.tolist() == table.tolist()


@pytest.mark.parametrize(
    ("header", "refused"), [("vasen,alas,oikea,ylös", False), ("left,down,rihgt,up", False), ("up,down,x,y", True)]
)
def test_a_header_in_unknown_words_needs_the_values_on_its_side(header, refused):
    for table, wrong in ((FIRM_LAKE, refused), (np.random.default_rng(0).random((16, 4)), True)):
        np.savetxt("mine.csv", table, delimiter=",", header=header, comments="", encoding="utf-8")
        if wrong:
            with pytest.raises(QltermError, match="--actions left,down,right,up"):
                qlterm.load("mine.csv", "frozenlake")
        else:
            assert qlterm.load("mine.csv", "frozenlake").exact.success == 1
        assert qlterm.load("mine.csv", "frozenlake", actions=NAMES[::-1]).q.tolist() == table[:, ::-1].tolist()


def test_infinities():
    masked = np.where(FIRM_LAKE > 0, FIRM_LAKE, -np.inf)
    masked[~open_world("frozenlake").model.live] = 0
    policy = handed_in(masked, "frozenlake")
    assert (policy.exact.success, policy.value_error, "-inf" in policy.notes[0]) == (1, None, True)
    with pytest.raises(QltermError, match="infinite value in state 1: whatever trained it has diverged"):
        handed_in(-masked, "frozenlake")


@pytest.mark.parametrize("sweeps", range(7))
def test_unfinished_state_values_are_judged_by_their_own_numbers(sweeps):
    values = np.where(FIRM_LAKE.max(axis=1) > 0.95**sweeps * 1.001, FIRM_LAKE.max(axis=1), 0)
    policy = handed_in(values, "frozenlake", gamma=0.95)
    assert policy.value_error == pytest.approx(0.95**sweeps * (sweeps < 6), abs=1e-7)
    assert policy.diagnose().cause not in ("impossible", "start-only", "terminal-row")


def test_state_values_for_larger_rewards_keep_their_policy():
    policy = handed_in(10 * FIRM_LAKE.max(axis=1), "frozenlake")
    assert (policy.exact.success, policy.diagnose().cause) == (1, "scaled")


def test_a_policy_beside_state_values_is_the_one_that_is_scored():
    np.savez("both.npz", V=FIRM_LAKE.max(axis=1), policy=np.full(16, 1))
    grid = FIRM_LAKE.max(axis=1).reshape(4, 4).round(2)
    Path("both.txt").write_text(f"gamma = 0.95\n{grid}\n\nPolicy:\n" + "↓ ↓ ↓ ↓\n" * 4, "utf-8")
    for name in ("both.npz", "both.txt"):
        policy = qlterm.load(name, "frozenlake")
        assert (policy.exact.success, policy.settings.gamma, policy.diagnose().cause) == (0, 0.95, "exact-but-ignored")


def test_a_step_penalty_is_not_taken_for_sarsa():
    shaped = qlterm.train("frozenlake", env_args={"reward_schedule": (1, -0.02, -0.02)}, gamma=0.95, seed=0)
    assert handed_in(shaped.q, "frozenlake", gamma=0.95).diagnose().cause == "impossible"


def test_the_textbooks_sarsa_gets_credit_for_its_safe_way():
    book = {"alpha": 0.5, "gamma": 1, "epsilon": 0.1, "epsilon_min": 0.1, "initial_q": 0, "episodes": 500}
    runs = [qlterm.train("cliff", algorithm="sarsa", seed=seed, **book) for seed in range(8)]
    causes = [handed_in(run.q, "cliff").diagnose().cause for run in runs if run.exact.success]
    assert len(causes) > 3
    assert set(causes) <= {"sarsa", "safer"}


@pytest.mark.parametrize("axes", [(1, 0, 2), (2, 0, 1)])
def test_other_axes_are_noticed(axes):
    table = Oracle(open_world("FrozenLake-v1")).best(0.99).reshape(4, 4, 4).transpose(axes)
    with pytest.raises(QltermError, match=re.escape(f"transpose{tuple(np.argsort(axes).tolist())}")):
        handed_in(table, "FrozenLake-v1")


def test_a_taxi_policy_in_letters():
    Path("mine.json").write_text(json.dumps(["SNEWPD"[at] for at in qlterm.train("taxi", seed=0).q.argmax(axis=1)]))
    assert qlterm.load("mine.json", "taxi").exact.expected_return == pytest.approx(7.93)


def test_blackjack_with_swapped_columns_or_missing_hands():
    cube = qlterm.train("blackjack", steps=60_000, seed=0).q.reshape(32, 11, 2, 2)
    with pytest.raises(QltermError, match="--actions hit,stick"):
        handed_in(cube[..., ::-1], "blackjack")
    from_12 = {str(hand): cube[hand].tolist() for hand in np.ndindex(22, 11, 2) if hand[0] >= 12}
    Path("mine.json").write_text(json.dumps(from_12))
    assert "leaves out 80 of 280 states, which get the action stick" in qlterm.load("mine.json", "blackjack").notes[0]


def test_state_values_need_a_model():
    with pytest.raises(QltermError, match="takes a model"):
        handed_in(np.full(5, 0.5), Corridor())
