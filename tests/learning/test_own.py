"""A rule of one's own."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import qlterm
from qlterm.api.comparing import plan
from qlterm.api.rules import named
from qlterm.api.training import prepare
from qlterm.lab.lab import Lab
from qlterm.learning.methods import METHODS
from tests.terminal import QLTERM

SETTINGS = {
    "alpha": 0.5,
    "epsilon": 0.3,
    "epsilon_min": 0.3,
    "epsilon_decay": 1,
    "initial_q": 0,
    "steps": 3000,
    "seed": 4,
}
RULE = """
import pathlib
pathlib.Path("ran").touch()

def mine(Q, s, a, r, count="number"):
    count[0] += 1
    Q[s, a] = 1 * count[0]
"""


@pytest.fixture(autouse=True)
def forgotten(monkeypatch):
    monkeypatch.setattr(METHODS, "data", dict(METHODS.data))


def best(row):
    return row.max()


def q_learning(Q, s, a, r, s2, terminated, alpha, gamma):
    Q[s, a] += alpha * (r + gamma * (0.0 if terminated else best(Q[s2])) - Q[s, a])


def sarsa_by_a_dict(Q, state, action, reward, next_state, next_action, terminated, alpha, gamma):
    future = {True: "none", False: Q[next_state, next_action]}[terminated]
    Q[state, action] += alpha * (reward + gamma * (0.0 if terminated else future) - Q[state, action])


def test_compiled_it_gives_our_own_table():
    own, ours = (
        qlterm.train("cliff", algorithm=rule, slippery=True, **SETTINGS) for rule in (q_learning, "q-learning")
    )
    assert not own.run.method.interpreted
    assert np.array_equal(own.q, ours.q)
    race = qlterm.compare("cliff", vary={"algorithm": [q_learning, "q-learning"]}, runs=3, slippery=True, **SETTINGS)
    assert [variant.label for variant in race.variants] == ["q_learning", "Q-learning"]
    assert np.array_equal(*(variant.mean_return for variant in race.variants), equal_nan=True)


@pytest.mark.parametrize("world", ["taxi", "blackjack", "mountain-car", "casino"])
def test_interpreted_it_gives_our_own_table_with_a_note(world):
    with pytest.warns(UserWarning, match="sarsa_by_a_dict is interpreted"):
        own = qlterm.train(world, algorithm=sarsa_by_a_dict, **SETTINGS)
    assert np.allclose(own.q, qlterm.train(world, algorithm="sarsa", **SETTINGS).q, rtol=1e-12, atol=0)


def test_its_own_way_of_acting_and_chance_can_be_replayed():
    def rule(Q, s, a, latest="states"):
        Q[s, a] += 1
        latest[s] = a

    def act(s, latest="states"):
        return (int(latest[s]) + np.random.randint(1, 3)) % 4

    rule.act = act
    whole = qlterm.train("cliff", algorithm=rule, **SETTINGS)
    half = qlterm.train("cliff", algorithm=rule, **SETTINGS | {"steps": 1500})
    assert np.array_equal(qlterm.train(resume=half, steps=1500).q, whole.q)
    assert whole.q.sum() == 3000
    assert whole.q[36].min() > 0


def test_a_wrong_index_is_caught_and_its_line_named():
    def swapped(Q, s, a, r):
        Q[a, s] = r

    with pytest.raises(qlterm.QltermError, match=rf"IndexError.*line {swapped.__code__.co_firstlineno + 1}\)"):
        qlterm.train("cliff", algorithm=swapped, **SETTINGS)


def test_an_endless_loop_is_ended():
    def spins(Q, s, a):
        while Q[s, a] < 1:
            Q[s, a] = 0

    with pytest.raises(qlterm.QltermError, match=rf"while loop.*line {spins.__code__.co_firstlineno + 1}\)"):
        qlterm.train("cliff", algorithm=spins, **SETTINGS)


def test_a_poor_result_is_laid_at_the_rule():
    def by_argmax(Q, s, a, r, s2, gamma, alpha=0.25):
        Q[s, a] += alpha * (r + gamma * Q[s2].argmax() - Q[s, a])

    policy = qlterm.train("cliff", algorithm=by_argmax, steps=50_000, seed=0)
    assert (policy.settings.alpha, policy.diagnose().cause) == (0.25, "rule")


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        (lambda Q, s, a, done: Q.fill(0), "Say terminated"),
        (lambda Q, rewrd: Q.fill(0), "Did you mean reward"),
        (lambda Q, model={}: Q.fill(0), "for a memory: table"),
        (lambda Q, s, a, r: Q[s, a] + r, "never writes to Q"),
    ],
)
def test_what_cannot_be_a_rule(rule, cause):
    with pytest.raises(qlterm.QltermError, match=cause):
        qlterm.train(algorithm=rule)


def test_edits_take_effect_and_a_save_never_runs_it():
    Path("rule.py").write_text(RULE)
    lab = Lab(prepare("cliff", algorithm=named("rule.py:mine"), **SETTINGS).run)
    lab.step()
    assert (lab.run.q.max(), lab.frame().scene.lines[1].endswith("0 → 1, by mine")) == (1, True)
    Path("rule.py").write_text(RULE.replace("1 * count", "7 * count"))
    lab.restart()
    lab.step()
    assert lab.run.q.max() == 7
    lab.save(Path("own.npz"))
    assert qlterm.train(resume="own.npz", algorithm="rule.py:mine", steps=1).q.max() == 14

    Path("ran").unlink()
    code = "import qlterm; policy = qlterm.load('own.npz'); print(policy.q.max(), *policy.notes)"
    printed = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert printed.startswith("7.0 It was trained with the method rule.py:mine, which is not loaded")
    assert not Path("ran").exists()
    subprocess.run(
        [QLTERM, "train", "cliff", "--algorithm", "rule.py:mine", "--steps", "2"], check=True, capture_output=True
    )
    assert Path("ran").exists()


def test_nothing_that_a_visitor_or_a_file_can_reach_runs_a_rule():
    """The app's dialogs, levels and saves all come through these."""
    Path("rule.py").write_text(RULE)
    attempts = (
        lambda: prepare(algorithm="rule.py:mine"),
        lambda: plan(vary={"algorithm": ["rule.py:mine"]}),
        lambda: Lab(prepare().run).retune({"algorithm": "rule.py:mine"}),
    )
    for attempt in attempts:
        with pytest.raises(qlterm.QltermError, match="not a choice"):
            attempt()
    assert not Path("ran").exists()
