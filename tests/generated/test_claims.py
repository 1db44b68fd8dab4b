"""A seeded slice of the benchmark `verdicts`."""

import numpy as np
import pytest

import qlterm
from qlterm.analysis.finding import Finding
from qlterm.learning.methods import METHODS
from tests.generated import claims
from tests.generated.oracle import Oracle
from tests.generated.worlds import generated

# Between them: noise, wind, slip, cliffs, a coin worth farming, γ 1, and rewards from 0.01 to 100.
WORLDS = (11, 24, 27, 72)


@pytest.mark.parametrize("algorithm", METHODS)
def test_auto_learns_with_every_method(algorithm):
    worlds = WORLDS if METHODS[algorithm].group == "One step" else WORLDS[:1]  # the benchmark has the slow ones in full
    if algorithm == "td":  # in the first world, the random policy hardly ever gets to some states
        worlds = WORLDS[1:2]
    found = [claims.trial(seed, algorithm) for seed in worlds]
    assert all(one.reached for one in found)
    assert [line for one in found for line in one.refuted] == []


@pytest.mark.parametrize("seed", range(21))
def test_no_finding_is_refuted_and_tried_mends_help(seed):
    found = claims.trial(seed, list(METHODS)[seed % 4], handicapped=True)
    assert (found.refuted, found.mend == "fails") == ([], False)


def test_a_loop_that_costs_is_not_blamed_on_gamma_1():
    assert claims.trial(6124, "monte-carlo").refuted == []


def test_the_oracle_can_refute(monkeypatch):
    lie = Finding("on-policy", "good", "It earns 5 where the optimum earns 9: it allows for its own exploring.", "")
    monkeypatch.setattr(qlterm.Policy, "diagnose", lambda _: lie)
    monkeypatch.setattr(claims, "HANDICAPS", [{"steps": 5}])
    assert len(claims.trial(11, "sarsa", handicapped=True).refuted) == 3


@pytest.mark.parametrize("seed", range(100, 130))
def test_exact_values_agree_with_linear_algebra(seed):
    world = generated(seed)
    table, oracle = np.random.default_rng(seed).normal(size=world.shape), Oracle(world)
    for gamma in (0.9, 0.99999, 1):
        exact = qlterm.evaluate(
            qlterm.train(world, resume=table, actions="0,1,2,3", gamma=gamma, steps=0), episodes=1
        ).exact
        for value, q in ((exact.value, table), (exact.optimal_value, oracle.best(gamma))):
            if gamma == 1 and oracle.unbounded(q):
                assert value is None
            else:
                assert value == pytest.approx(oracle.value(q, gamma), rel=1e-6 if gamma < 1 else 0.02, abs=1e-8)
