"""What a researcher meets: help, reprs, notebooks, progress and large comparisons."""

import inspect
import pydoc

import numpy as np
import pytest

import qlterm
from qlterm.api.signatures import WORLD_OPTIONS
from qlterm.worlds.options import WorldOptions


def test_completion_and_help():
    assert {"train", "solve", "MDP", "compare"} <= set(dir(qlterm))
    assert {"alpha", "planning_steps", "bins"} <= inspect.signature(qlterm.train).parameters.keys()
    assert "gamma: What a reward is worth" in pydoc.render_doc(qlterm.compare)
    assert WORLD_OPTIONS.keys() == WorldOptions.__annotations__.keys()


def test_reprs_are_short_and_notebooks_draw():
    policy = qlterm.train(seed=0)
    result = qlterm.compare("cliff", configurations=[{"label": "<b>$x^", "alpha": 0.5}, {}], runs=2, episodes=50)
    things = policy, policy.world, policy.history, result, result.variants[0], qlterm.solve("taxi"), policy.world.model
    assert max(len(repr(thing)) for thing in things) < 120
    assert policy._repr_html_().count("<img") == 2
    assert "&lt;b&gt;" in (page := result._repr_html_()) and "<img" in page and "<b>" not in page


@pytest.mark.parametrize("wanted", [True, None])
def test_progress(wanted, capsys, monkeypatch):
    monkeypatch.setattr("qlterm.api.progress.PATIENCE", 0)
    qlterm.train(steps=100, progress=wanted)
    qlterm.compare(runs=2, episodes=5, progress=wanted)
    printed = capsys.readouterr()
    assert ("training [" in printed.err, "comparing [" in printed.err, printed.out) == (bool(wanted), bool(wanted), "")


def test_every_run_can_be_kept():
    configurations = [{"algorithm": "sarsa"}, {"alpha": 0.2, "slippery": True}]
    result = qlterm.compare("cliff", configurations=configurations, runs=40, episodes=30, seed=5, keep=True)
    for variant, options in zip(result.variants, configurations, strict=True):
        alone = qlterm.train("cliff", episodes=30, seed=5 + 37, **options)
        assert variant.tables[37].tolist() == alone.q.tolist()
        assert variant.returns[37] == pytest.approx(alone.history.returns)
        assert variant.steps.mean(axis=0) == pytest.approx(variant.mean_steps)
    assert len({tuple(row) for row in result.rows()}) == 1
    with pytest.raises(qlterm.QltermError, match="keep=True"):
        _ = qlterm.compare(runs=1, episodes=1).variants[0].tables


def test_many_variants():
    vary = {"alpha": np.linspace(0.1, 1, 20), "gamma": np.linspace(0.5, 1, 20)}
    result = qlterm.compare(vary=vary, runs=3, preset="classic", episodes=5)
    assert [variant.runs for variant in result.variants] == [3] * 400
    with pytest.raises(qlterm.QltermError, match="10,000"):
        qlterm.compare(vary={"alpha": np.linspace(0, 1, 10_001)})
