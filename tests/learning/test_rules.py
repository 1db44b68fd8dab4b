"""Updates that can be checked by hand, through the compiled loop. The lake is S F G, and α and γ are 0.5."""

import math
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import qlterm
from qlterm.lab.explain import lit_by
from qlterm.learning.draws import another
from qlterm.learning.exploration import EXPLORERS
from qlterm.learning.rules import Agent
from qlterm.learning.run import Run
from qlterm.worlds.catalog import open_world

LEFT, DOWN, RIGHT = 0, 1, 2
TABLE = [[0.0, 0, 1, 0], [2, 8, 4, 6], [9, 9, 9, 9]]  # the goal's row must never be used


def run_of(algorithm, max_steps=None, table=TABLE, **options):
    Path("lake").write_text("SFG")
    options = {"algorithm": algorithm, "alpha": 0.5, "gamma": 0.5, "epsilon": 0, "seed": 0} | options
    return Run(open_world("lake", max_steps=max_steps), options, np.array(table))


def test_q_learning_bootstraps_unless_terminated():
    run = run_of("q-learning")
    run.drive(RIGHT)
    run.drive(RIGHT)
    assert run.q[:2, RIGHT].tolist() == [1 + 0.5 * (0.5 * 8 - 1), 4 + 0.5 * (1 - 4)]


def test_a_cut_off_episode_bootstraps():
    run = run_of("q-learning", max_steps=1)
    run.drive(RIGHT)
    assert (run.episode, run.state, run.q[0, RIGHT]) == (1, 0, 2.5)


def test_sarsa_uses_the_move_that_it_then_makes():
    onward = set()
    for seed in range(20):
        run = run_of("sarsa", epsilon=1, seed=seed)
        run.drive(RIGHT)
        learned = run.q[0, RIGHT]
        run.advance(1)
        onward.add(run.last.action)
        assert learned == 1 + 0.5 * (0.5 * TABLE[1][run.last.action] - 1)
    assert len(onward) == 4


def test_expected_sarsa_averages():
    run = run_of("expected-sarsa", epsilon=0.5)
    run.drive(RIGHT)
    assert run.q[0, RIGHT] == 1 + 0.5 * (0.5 * (0.5 * 8 + 0.5 * 5) - 1)


def test_double_q_values_one_tables_choice_by_the_other():
    found = set()
    for seed in range(12):
        run = run_of("double-q", seed=seed)
        run.memory["tables"][1, 1] = [10, 3, 0, 0]
        run.drive(RIGHT)
        found.add((*run.memory["tables"][:, 0, RIGHT], run.q[0, RIGHT]))
    assert found == {(1 + 0.5 * (0.5 * 3 - 1), 1, 1.125), (1, 1 + 0.5 * (0.5 * 2 - 1), 1)}


def test_monte_carlo_waits_for_the_return():
    run = run_of("monte-carlo")
    run.drive(RIGHT)
    assert run.q.tolist() == TABLE
    run.drive(RIGHT)
    assert run.q[:2, RIGHT].tolist() == [1 + 0.5 * (0.5 * 1 - 1), 4 + 0.5 * (1 - 4)]


def test_dyna_q_replays_what_it_has_seen():
    run = run_of("dyna-q", planning_steps=2)
    run.drive(RIGHT)
    assert run.q[0, RIGHT] == 4 - 3 * 0.5**3
    assert np.count_nonzero(run.q != TABLE) == 1


def test_reinforce_follows_the_gradient():
    run = run_of("reinforce", table=np.zeros((3, 4)))
    for action in (RIGHT, RIGHT, DOWN, RIGHT, RIGHT):
        run.drive(action)
    # From the start the returns were 0.5 and 0.25, so the second falls 0.125 short of their mean.
    assert run.q[0] == pytest.approx([0.5 * -0.125 * (chosen - 0.25) for chosen in (0, 1, 0, 0)])
    assert not run.q[1].any()


def test_n_step_sarsa_waits_for_n_rewards():
    run = run_of("n-step-sarsa", n=2)
    run.drive(LEFT)
    assert run.q.tolist() == TABLE
    run.drive(RIGHT)  # it would go on with the best move there, which is worth 8
    assert run.q[0].tolist() == [0 + 0.5 * (0.5 * 0.5 * 8 - 0), 0, 1, 0]
    run.drive(RIGHT)
    assert run.q[:2, RIGHT].tolist() == [1 + 0.5 * (0.5 * 1 - 1), 4 + 0.5 * (1 - 4)]


@pytest.mark.parametrize(("traces", "second"), [("accumulating", 1.25), ("replacing", 1)])
def test_sarsa_lambda_passes_each_surprise_back(traces, second):
    run = run_of("sarsa-lambda", lam=0.5, traces=traces)
    run.drive(LEFT)
    assert run.q[0, LEFT] == 0.5 * (0.5 * 1 - 0)
    run.drive(LEFT)
    assert (left := run.q[0, LEFT]) == 0.25 + 0.5 * second * (0.5 * 1 - 0.25)
    run.drive(RIGHT)
    assert run.q[0].tolist() == [left + 0.5 * 0.25 * second * (0.5 * 8 - 1), 0, 1 + 0.5 * (0.5 * 8 - 1), 0]


def test_q_lambda_cuts_its_traces_at_a_move_that_is_not_greedy():
    greedy, stray = run_of("q-lambda", lam=0.5), run_of("q-lambda", lam=0.5)
    for run, second in ((greedy, DOWN), (stray, RIGHT)):
        run.drive(RIGHT)
        run.drive(second)
    assert greedy.q[0, RIGHT] == 2.5 + 0.5 * 0.25 * (0.5 * 8 - 8)
    assert (stray.q[0, RIGHT], stray.q[1, RIGHT]) == (2.5, 4 + 0.5 * (1 - 4))


@pytest.mark.parametrize(
    ("options", "values"),
    [
        ({}, [1 + 0.5 * (0.5 * 8 - 1), 8 + 0.5 * (1 - 8)]),
        ({"n": 2}, [1 + 0.5 * (0.5 * 1 - 1), 8 + 0.5 * (1 - 8)]),
        ({"lam": 0.5}, [2.5 + 0.5 * 0.25 * (1 - 8), 8 + 0.5 * (1 - 8)]),
    ],
)
def test_prediction_keeps_one_value_for_a_state(options, values):
    run = run_of("td", **options)  # the states start with their best values, 1 and 8
    run.drive(RIGHT)
    run.drive(RIGHT)
    assert run.q[:2].tolist() == [[value] * 4 for value in values]


def test_dyna_q_plus_adds_a_bonus_for_the_time_since_a_move_was_made():
    for seed in range(8):
        run = run_of("dyna-q-plus", planning_steps=1, kappa=0.25, seed=seed)
        run.drive(RIGHT)
        (dream,) = lit_by(run)
        expected = [0, 0, 2.5, 0]
        if dream.action == RIGHT:  # which was made just now
            expected[RIGHT] = 2.5 + 0.5 * (0.5 * 8 - 2.5)
        else:  # which is taken to stay where it is
            expected[dream.action] = 0.5 * (0.25 * math.sqrt(1) + 0.5 * 2.5)
        assert run.q[0].tolist() == expected


def test_prioritised_sweeping_works_backwards_from_the_news():
    run = run_of("prioritized-sweeping", table=np.zeros((3, 4)), alpha=1, planning_steps=2)
    for action in (LEFT, RIGHT):
        run.drive(action)
    assert not run.q.any()
    run.drive(RIGHT)
    assert (run.q[:2].tolist(), lit_by(run)[-1]) == ([[0, 0, 0.5, 0], [0, 0, 1, 0]], (0, LEFT, "queued", 0.25))


def test_prioritised_sweeping_plans_by_the_shares_of_what_it_has_seen():
    run = Run(open_world("FrozenLake-v1"), {"algorithm": "prioritized-sweeping", "threshold": 1e-12, "seed": 0})
    run.advance(100_000)
    heap = np.abs(run.memory["surprise"][run.memory["heap"][1 : run.memory["queued"][0] + 1]])
    assert all(heap[place // 2 - 1] >= heap[place - 1] for place in range(2, len(heap) + 1))
    assert run.q[14].max() == pytest.approx(0.863, abs=0.02)


@pytest.mark.parametrize(
    ("one_step", "algorithm", "options"),
    [
        ("sarsa", "n-step-sarsa", {"n": 1}),
        ("sarsa", "sarsa-lambda", {"lam": 0}),
        ("q-learning", "q-lambda", {"lam": 0}),
    ],
)
def test_one_step_and_no_trace_are_the_one_step_methods(one_step, algorithm, options):
    common = {"preset": "classic", "alpha_visits": 30, "max_steps": 20, "episodes": 3000, "seed": 5}
    tables = [qlterm.train("FrozenLake-v1", algorithm=name, **common, **options).q for name in (one_step, algorithm)]
    assert tables[0].any() and tables[0].tobytes() == tables[1].tobytes()


def agent_of(q, visits, **knobs):
    """For a way of acting, as plain Python."""
    return Agent(np.array([q], float), np.array([visits]), None, SimpleNamespace(random_ties=1, **knobs), None, None)


@pytest.mark.parametrize(
    ("name", "agent", "chances"),
    [
        ("softmax", agent_of([0, math.log(3) / 2], [1, 1], temperature=0.5), [0.25, 0.75]),
        ("ucb", agent_of([1, 0, 0], [5, 0, 0], confidence=2), [0, 0.5, 0.5]),
        # With ln 10, the bounds are 1 + 2 √(2.303 / 8) = 2.07 and −1 + 2 √2.303 = 2.03; and with c 3, 2.61 and 3.55.
        ("ucb", agent_of([1, -1], [8, 1], confidence=2), [1, 0]),
        ("ucb", agent_of([1, -1], [8, 1], confidence=3), [0, 1]),
    ],
)
def test_the_other_ways_of_acting(name, agent, chances):
    explorer, actions = EXPLORERS[name], range(len(chances))
    chosen = [explorer.choose(agent, 0, 0.0, another(0, count))[0] for count in range(2000)]
    assert [explorer.chance(agent, 0, action, 0.0) for action in actions] == pytest.approx(chances)
    assert [chosen.count(action) / len(chosen) for action in actions] == pytest.approx(chances, abs=0.03)


def test_the_step_size_falls_with_tries():
    run = run_of("q-learning", alpha=1, alpha_visits=2)
    sizes = [run.drive(LEFT) or run.last.update.alpha for _ in range(3)]
    assert sizes == [1, 2 / 3, 2 / 4]


def test_epsilon_follows_its_schedule():
    run = Run(open_world("frozenlake"), {"preset": "classic", "seed": 0})
    run.advance(episodes=500)
    assert run.epsilon == pytest.approx(0.95 * math.exp(-0.5))
    run.advance()
    assert (run.episode, run.epsilon) == (10_000, 0.05)
