"""What is compiled is the code as it is now, and a world is packed no larger than its table."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import qlterm
from qlterm.learning.draws import SCALE
from qlterm.learning.exploration import ByPreference, EpsilonGreedy
from qlterm.learning.fingerprint import Ingredients
from qlterm.learning.records import key_of
from qlterm.learning.rules import Agent
from qlterm.learning.run import Run
from qlterm.worlds.catalog import open_world

RULE = """
import qlterm, helpers
from qlterm.marks import inlined
from qlterm.learning.methods import METHODS
from qlterm.learning.methods.q_learning import QLearning
from qlterm.learning.rules import nudge

class Mine(QLearning):
    @staticmethod
    @inlined
    def rule(agent, step):
        return nudge(agent, agent.q, step, helpers.FUTURE)

METHODS["mine"] = Mine()
print(qlterm.train(algorithm="mine", alpha=1, gamma=1, steps=1, seed=0).q.max())
"""


def test_an_edit_in_any_file_takes_effect_and_an_unchanged_rule_is_not_compiled_again():
    def run(future):
        Path("helpers.py").write_text(f"FUTURE = {future}")
        environment = os.environ | {"NUMBA_CACHE_DIR": "cache", "PYTHONDONTWRITEBYTECODE": "1"}
        printed = subprocess.run([sys.executable, "rule.py"], env=environment, capture_output=True, check=True).stdout
        return float(printed), {path: path.stat().st_mtime_ns for path in Path("cache").rglob("loop*.nbc")}

    Path("rule.py").write_text(RULE)
    (first, _), (second, files), (again, same) = run(3.0), run(7.0), run(7.0)
    assert (first, second, again) == (3, 7, 7)
    assert len(files) == 2
    assert same == files


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("+ 1", "- 1"),
        ("+ 1", "+ 2"),
        ("SIZE = 3", "SIZE = 4"),
        ("[1, 2]", "[1, 5]"),
        ("by=2", "by=3"),
        ("(4, 5)", "(4, 6)"),
        ("math.exp", "math.log"),
        ("import exp as f", "import sin as f"),
    ],
)
def test_the_fingerprint_follows_all_that_goes_into_a_function(old, new):
    source = """
import math, numpy
from math import exp as f
from qlterm.marks import inlined
SIZE = 3
TABLE = numpy.array([1, 2])
PAIR = (4, 5)
@inlined
def helper(x, by=2):
    return f(math.exp(x + 1)) * SIZE * TABLE[0] * PAIR[0] * by
def outer(x):
    return helper(x)
"""

    def fingerprint(text):
        exec(text, names := {})
        return Ingredients(names["outer"]).fingerprint

    assert fingerprint(source) == fingerprint(f"# a comment{source}") != fingerprint(source.replace(old, new))


def top_bits(key, step):
    """The top 24 bits of SplitMix64's output for that step."""
    bits = (key + step * 0x9E3779B97F4A7C15) % 2**64
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9 % 2**64
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB % 2**64
    return (bits ^ bits >> 31) >> 40


def random_world(states, ways):
    dice = np.random.default_rng(0)

    def outcomes():
        return [(chance, dice.integers(states), dice.random(), False) for chance in dice.dirichlet(np.ones(ways))]

    return open_world(qlterm.MDP([[outcomes() for _ in range(4)] for _ in range(states)], start=0), max_steps=100)


@pytest.mark.parametrize(
    "world",
    [random_world(500, 3), random_world(30, 20), open_world("taxi", slippery=True)],
    ids=["few ways", "many ways", "one die"],
)
def test_a_move_turns_out_by_its_own_thresholds(world):
    run, model = Run(world, {"preset": "classic", "seed": 5}), world.model
    assert sum(array.nbytes for array in run.engine.arrays[:2]) <= 32 * model.reward.size
    for step in range(2000):
        run.advance(1)
        last, share = run.last, top_bits(key_of(5), step)
        ways = model.outcomes(last.state, last.action)
        way = np.searchsorted(np.rint(model.probability[ways].cumsum() * SCALE), share, "right")
        assert last.next_state == model.next_state[ways][way]


@pytest.mark.parametrize("random_ties", [0, 1])
def test_the_chances_of_the_built_in_ways_of_acting(random_ties):
    knobs = np.rec.fromrecords([(random_ties,)], names=["random_ties"])[0]
    agent = Agent(np.log([[1.0, 3, 3, 1]]), None, None, knobs, None, None)
    greedy = [0.05, 0.45, 0.45, 0.05] if random_ties else [0.05, 0.85, 0.05, 0.05]
    assert [EpsilonGreedy.chance(agent, 0, action, 0.2) for action in range(4)] == pytest.approx(greedy)
    assert [8 * ByPreference.chance(agent, 0, action, 0.2) for action in range(4)] == pytest.approx([1, 3, 3, 1])
