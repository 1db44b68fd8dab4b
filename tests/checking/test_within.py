"""`qlterm.watch`, in the program's own process."""

import sys
from collections import defaultdict

import gymnasium
import numpy as np
import pandas as pd
import pytest

import qlterm

STATES, ACTIONS = 48, 4
TABLES = {
    "array": lambda: np.zeros((STATES, ACTIONS)),
    "lists": lambda: [[0.0] * ACTIONS for _ in range(STATES)],
    "dict of arrays": lambda: defaultdict(lambda: np.zeros(ACTIONS)),
    "dict of lists": lambda: defaultdict(lambda: [0.0] * ACTIONS),
}


def learn(env, q, future=max, steps=1500):
    dice, (state, _) = np.random.default_rng(0), env.reset(seed=0)
    for _ in range(steps):
        action = int(dice.integers(ACTIONS) if dice.random() < 0.3 else np.argmax(q[state]))
        following, reward, terminated, _, _ = env.step(action)
        q[state][action] += 0.5 * (reward + 0.9 * future(q[following]) * (not terminated) - q[state][action])
        state = env.reset()[0] if terminated else following


@pytest.mark.parametrize("make", TABLES.values(), ids=TABLES)
def test_watching_changes_nothing_and_finds_the_rule(make):
    alone, watched = make(), make()
    learn(gymnasium.make("CliffWalking-v1"), alone)
    learn(env := qlterm.watch(gymnasium.make("CliffWalking-v1"), watched), watched)
    report = env.report()
    assert sys.gettrace() is None
    assert (report.verdict, report.method, report.alpha, report.gamma) == ("sound", "q-learning", 0.5, 0.9)
    rows = list(alone) if isinstance(alone, dict) else range(STATES)
    assert len(alone) == len(watched)
    assert np.array_equal([alone[row] for row in rows], [watched[row] for row in rows])


def test_a_fault_has_its_line_and_the_score_is_of_the_table():
    q = TABLES["array"]()
    learn(env := qlterm.watch(gymnasium.make("CliffWalking-v1"), q), q, future=min)
    report = env.report()
    assert report.faults[0].code.startswith("q[state][action] +=")
    assert "takes the worst next value" in str(report)
    np.save("q.npy", q)
    assert report.exact == qlterm.load("q.npy", "CliffWalking-v1", gamma=0.9, actions="up,right,down,left").exact


def test_another_method_can_be_asked_for_and_training_can_go_on():
    q = TABLES["array"]()
    learn(env := qlterm.watch(gymnasium.make("CliffWalking-v1"), q), q, steps=500)
    assert env.report("sarsa").faults[0].kind == "wrong-target"
    learn(env, q, steps=100)
    assert (env.report().verdict, env.report().steps) == ("sound", 600)


@pytest.mark.parametrize(
    ("env", "table"), [(None, {}), (gymnasium.make("Taxi-v4"), 3), (gymnasium.make("Taxi-v4"), pd.Series())]
)
def test_bad_input(env, table):
    with pytest.raises(qlterm.QltermError, match="watch takes"):
        qlterm.watch(env, table)
