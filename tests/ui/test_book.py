"""The textbook on screen. docs/lesson.md goes through it key by key, and tests/test_docs.py runs that."""

import re
from pathlib import Path

import numpy as np
import pytest

import qlterm
from qlterm.lab.book import FIGURES, OpenFigure, find_figure
from qlterm.lab.commands import Arrow, Retune
from qlterm.lab.dials import Plan
from qlterm.lab.explain import lit_by
from qlterm.lab.lab import Lab
from qlterm.lab.workspace import Workspace
from qlterm.learning.run import Run
from qlterm.ui.setup import Setup
from qlterm.worlds.catalog import open_world
from tests.pilot import running


def lab_of(world, **options):
    return Lab(Run(open_world(world), {"seed": 0} | options), autosaves=False)


def finish(lab):
    lab.finish()
    while lab.running:
        lab.tick(0)


@pytest.mark.parametrize("plan", [Plan.VALUE_ITERATION, Plan.POLICY_ITERATION, Plan.EVALUATE_RANDOM])
def test_backups_add_up_and_go_back(plan):
    lab = lab_of("book-grid")
    lab.solve(plan)
    assert (lab.running, lab.learner.age) == (False, 0)
    scenes = [lab.frame().scene]
    for _ in range(40):
        lab.step()
        scenes.append(lab.frame().scene)
        _, worked, result = scenes[-1].lines[1].replace("−", "-").replace("×", "*").split(" = ")
        assert eval(worked) == pytest.approx(float(result), abs=0.003)
        assert np.count_nonzero(scenes[-1].v != scenes[-2].v) <= 1
    for scene in reversed(scenes[:-1]):
        lab.go_back(steps=1)
        now = lab.frame().scene
        assert (now.lines, now.v.tolist(), now.q.tolist()) == (scene.lines, scene.v.tolist(), scene.q.tolist())
    finish(lab)
    policy = "random" if plan is Plan.EVALUATE_RANDOM else None
    assert lab.frame().scene.v == pytest.approx(qlterm.solve("book-grid", policy=policy).v, abs=1e-6)


def test_the_values_follow_each_dial_and_the_run_stays():
    lab = lab_of("book-grid")
    lab.sweeps()
    finish(lab)
    for key in ("down", "left", "down", "right", "down", "left"):
        Arrow(key).carry_out(lab)
    turned = qlterm.solve("book-grid", 0.8, success_rate=0.7, step_reward=-0.01)
    assert lab.frame().scene.v == pytest.approx(turned.v, abs=1e-6)
    assert (lab.run.settings.gamma, lab.run.world.recipe.args["success_rate"]) == (0.9, 0.8)
    Retune({"gamma": 0.5}).carry_out(lab)
    assert lab.frame().scene.v == pytest.approx(qlterm.solve("book-grid", 0.5).v, abs=1e-6)


@pytest.mark.parametrize("algorithm", ["dyna-q", "dyna-q-plus", "prioritized-sweeping", "q-lambda", "n-step-sarsa"])
def test_what_is_lit_is_all_that_changed_and_going_back_brings_it_again(algorithm):
    lab, seen = lab_of("shortcut-maze", algorithm=algorithm, alpha=0.5, initial_q=1), []
    lab.run.advance(2980)
    for _ in range(40):
        before = lab.run.q.copy()
        lab.step()
        scene = lab.frame().scene
        pointed_out = scene.changed | {(one.state, one.action) for one in scene.lit if one.why == "dream"}
        assert set(map(tuple, np.argwhere(scene.q != before).tolist())) <= pointed_out
        seen.append((scene.q.tolist(), scene.lit, lab.run.world.view.rows))
    assert any(lit for _, lit, _ in seen) and seen[0][2] != seen[-1][2]
    for q, lit, rows in reversed(seen[:-1]):
        lab.go_back(steps=1)
        assert (lab.run.q.tolist(), lit_by(lab.run), lab.run.world.view.rows) == (q, lit, rows)


@pytest.mark.parametrize("name", FIGURES)
def test_every_figure_opens_paused_at_its_start(name):
    lab = lab_of("frozenlake")
    OpenFigure(find_figure(FIGURES[name].place), seed=1).prepare(Workspace())(lab)
    assert (lab.running, lab.learner.age, lab.notice.text) == (False, 0, FIGURES[name].caption)
    assert len(FIGURES[name].caption) <= 2 * 72
    if not FIGURES[name].plan:
        book = list(FIGURES[name].variants(1).values())[FIGURES[name].first].settings
        assert vars(lab.run.settings) | {"preset": "gentle"} == vars(book)


async def test_a_figure_over_many_seeds_is_saved_for_a_slide():
    async with running() as app:
        await app.press("k " + "down " * list(FIGURES).index("random-walk") + "c", "100 of 100 seeds")
        assert re.search(r"TD, α 0.05 .* 0\.03\d", app.text())
        await app.press("s enter", "Saved saves/random-walk.png")
        await app.press("s n . c s v enter", "Saved saves/n.csv")
    assert Path("saves/random-walk.png").read_bytes().startswith(b"\x89PNG")
    assert "mean_error" in Path("saves/n.csv").read_text("utf-8").partition("\n")[0]


async def test_pulling_by_hand_hides_the_truth():
    async with running("bandit", setup=Setup(colours=0)) as app:
        await app.press("d 3 3 7", r"(?s) 3 +2 .*@ 7 +1 .*You pulled arm 7")
        assert not set("♦★") & set(app.text())
        await app.press("d", "is the best: .*% of pulls")


async def test_only_the_settings_that_apply_are_shown():
    async with running() as app:
        await app.press("t down right right", "c confidence")
        assert "ε" not in app.text()
        await app.press("up ] ] ]", "Prediction: TD")
        assert "λ trace decay" in app.text() and "Acting" not in app.text()
        await app.press("enter", "How far off")
        await app.press("t [ enter", "n-step SARSA")
