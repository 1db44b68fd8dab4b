"""The first minute, and the curve."""

import math
import re

import numpy as np
import pytest

import qlterm
from qlterm.analysis.scoring import score
from qlterm.lab import trace
from qlterm.lab.lab import Lab
from qlterm.learning.methods import METHODS
from qlterm.learning.policies import chances
from qlterm.learning.run import Run
from qlterm.ui.lines import wrap
from qlterm.ui.palette import palette_for
from qlterm.worlds.catalog import open_world
from tests.pilot import PICTURED


def tell(world, **options):
    """The lab, the seconds that the story took, and the first frame of each of its captions."""
    lab, seconds, frames = Lab(Run(open_world(world), options)), 0, {}
    lab.toggle()
    while lab.running and not lab.show:
        frame = lab.frame()
        frames.setdefault(frame.caption, frame)
        lab.tick(0.1)
        seconds += 0.1
    return lab, seconds, frames


def replayed(step, seed):
    run = Run(open_world("frozenlake"), {"seed": seed})
    run.advance(step)
    return run


@pytest.mark.parametrize("seed", range(8))
def test_each_caption_is_true_of_the_run(seed):
    _, seconds, frames = tell("frozenlake", seed=seed)
    assert 25 < seconds < 50
    goal, borrowed, route = (
        next(frame for caption, frame in frames.items() if words in caption)
        for words in ("The first goal", "It borrowed", "all the way")
    )
    step = goal.progress.step
    assert f"after {step:,} steps" in goal.caption
    assert not replayed(step - 1, seed).q.any()
    assert replayed(step, seed).q[14].tolist() == [0, 0, 1, 0]
    assert "table's 1 is" in goal.caption
    assert "going right in state 14" in goal.caption

    step = borrowed.progress.step
    assert "the 1 that it expects of state 14, times γ 0.95" in borrowed.caption
    assert set(replayed(step - 1, seed).q.flat) == {0, 1}
    assert set(replayed(step, seed).q.flat) == {0, 0.95, 1}

    moves = int(re.search(r"in (\d+) moves", route.caption)[1])
    assert replayed(route.progress.step, seed).q[0].max() > 0
    assert (len(route.scene.trail), route.scene.trail[0], route.scene.trail[-1]) == (moves + 1, 0, 15)


@pytest.mark.parametrize(
    ("world", "algorithm"),
    [
        *((world, "q-learning") for world in PICTURED if world != "bandit"),
        *(("frozenlake", method) for method in METHODS if method != "td"),
    ],
)
def test_the_story_changes_no_table_and_its_captions_fit(world, algorithm):
    options = {"seed": 3, "algorithm": algorithm, "steps": 20_000}
    lab, seconds, frames = tell(world, **options)
    assert lab.run.q.tobytes() == qlterm.train(world, **options).q.tobytes()
    assert seconds < 60
    assert len(frames) > 1
    for caption in frames:
        assert len(wrap(caption, 78, palette_for("dark", 256).text)) <= 2, caption


def test_the_curve_has_the_exact_worth_of_the_policy_at_steps_that_grow(monkeypatch):
    monkeypatch.setattr(trace, "GRACE", math.inf)
    lab, _, _ = tell("frozenlake", seed=0)
    lab.trace.score()
    curve, world = lab.trace.curve(lab.run), lab.run.world
    assert np.diff(np.log10(curve.steps[20:])).max() < 0.07
    for step, worth in zip(curve.steps[:-1:5], curve.greedy[:-1:5], strict=True):
        policy = chances(replayed(int(step), 0).policy, 4)
        assert worth == score(world.model, policy, 0.0, world.max_steps).expected_return
    assert (curve.greedy[0], curve.greedy[-2]) == (0, 1)
    assert 0 < curve.exploring[-1] < 1


def test_the_curve_is_not_scored_beyond_its_share_of_the_time(monkeypatch):
    monkeypatch.setattr(trace, "GRACE", -1)
    monkeypatch.setattr(trace, "DUTY", 0)
    lab, _, _ = tell("frozenlake", seed=0)
    lab.trace.score()
    assert np.isnan(lab.trace.curve(lab.run).greedy).all()
