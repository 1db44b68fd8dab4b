"""Updates that can be checked by hand, through the compiled loop. The lake is S F G, and α and γ are 0.5."""

import math
from pathlib import Path

import numpy as np
import pytest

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
