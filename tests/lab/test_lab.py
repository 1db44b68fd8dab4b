import math
import re
from pathlib import Path

import numpy as np
import pytest

import qlterm
from qlterm import QltermError
from qlterm.lab import until
from qlterm.lab.draft import Draft, outlook
from qlterm.lab.lab import Lab
from qlterm.learning.methods import METHODS
from qlterm.learning.run import Run
from qlterm.storage import library
from qlterm.worlds.catalog import open_world
from tests.reference import FIRM_LAKE, WALK


def lab_of(name="frozenlake", speed=None, **options):
    return Lab(Run(open_world(name), {"seed": 0} | options), speed)


def work(lab, seconds=0.05):
    """Let time pass until training stops, and say how much did."""
    passed = 0
    while lab.running and not lab.show:
        lab.tick(seconds)
        passed += seconds
    return passed


def test_the_default_run_is_a_story_of_about_forty_seconds_and_then_plays_back():
    lab = lab_of()
    lab.toggle()
    assert 30 < work(lab) < 48
    assert lab.run.q.tobytes() == qlterm.train(seed=0).q.tobytes()
    lab.episode()
    scene = lab.frame().scene
    assert (lab.frame().status, list(scene.trail), scene.tally) == ("PLAYBACK", WALK, "won 1 of 1")


def test_steps_pauses_and_playback_change_nothing():
    lab = lab_of("FrozenLake-v1", speed=30, steps=30_000)
    for command in (
        Lab.step,
        Lab.playback,
        Lab.episode,
        Lab.playback,
        Lab.episode,
        Lab.toggle,
        Lab.sweeps,
        Lab.leave,
        Lab.step,
    ):
        command(lab)
        if lab.running:
            lab.tick(0.2)
    lab.finish()
    work(lab)
    assert lab.run.q.tobytes() == qlterm.train("FrozenLake-v1", steps=30_000, seed=0).q.tobytes()


def test_a_set_speed_is_kept():
    lab = lab_of(speed=8)
    lab.toggle()
    for _ in range(100):
        lab.tick(0.05)
    assert lab.run.step == pytest.approx(40, abs=1)


def test_playback_of_nothing_is_random_and_a_loop_times_out():
    lab = lab_of()
    lab.playback()
    assert "random walker" in lab.frame().scene.lines[1]
    lab.leave()
    lab.step()
    lab.playback()
    lab.episode()
    assert lab.frame().scene.tally == "won 0 of 1 · 1 timed out"


@pytest.mark.parametrize("algorithm", [name for name in METHODS if name != "reinforce"])
def test_the_explanation_adds_up(algorithm):
    lab = lab_of("four-by-three", algorithm=algorithm, alpha=0.3)
    for _ in range(30):
        lab.episode()
        work(lab)
        formula = lab.frame().scene.lines[1].replace("−", "-").replace("×", "*")
        _, sum_shown, result = re.split(r" = |, (?:and|then|for|\+)|;", formula)[:3]
        assert eval(sum_shown) == pytest.approx(float(result), abs=0.003)


def test_a_slip_is_told():
    lab = lab_of("FrozenLake-v1")
    lab.drive()
    for _ in range(30):
        start = lab.run.state
        lab.steer(2)
        meant = start + (start % 4 < 3)
        assert ("slipped" in lab.frame().scene.lines[0]) == (lab.run.last.next_state != meant)


def test_value_iteration_sweep_by_sweep():
    lab = lab_of()
    lab.sweeps()
    lab.episode()
    assert np.flatnonzero(lab.frame().scene.q.max(axis=1)).tolist() == [14]
    for _ in range(10):
        lab.episode()
    assert np.abs(lab.frame().scene.q - FIRM_LAKE).max() < 5e-9
    assert lab.run.blank


def test_value_iteration_is_not_over_while_far_values_are_tiny():
    lab = lab_of("random:32:1", gamma=0.7)
    lab.sweeps()
    while not lab.show.done:
        lab.episode()
    assert qlterm.Policy(lab.learner.as_run()).exact.success == 1


@pytest.mark.parametrize("algorithm", ["q-learning", "dyna-q", "monte-carlo"])
def test_going_back_is_exact(algorithm):
    options = {"algorithm": algorithm, "seed": 0}
    lab = lab_of("FrozenLake-v1", steps=400_000, **options)
    lab.finish()
    work(lab)
    lab.go_back(steps=1)
    assert lab.run.q.tobytes() == qlterm.train("FrozenLake-v1", steps=399_999, **options).q.tobytes()
    lab.go_back(to=1234)
    lab.go_back(episodes=1)
    assert lab.run.q.tobytes() == qlterm.train("FrozenLake-v1", episodes=1233, **options).q.tobytes()
    lab.go_back(to=10**9)
    assert lab.run.step == 400_000


def test_going_back_over_steering():
    lab, tables = lab_of("FrozenLake-v1"), {}
    for change in (
        lambda: lab.retune({"alpha": 0.3}),
        lambda: (lab.drive(), lab.steer(1), lab.steer(2)),
        lambda: lab.edit(open_world("frozenlake")),
    ):
        for _ in range(40):
            lab.step()
            tables[lab.run.step] = lab.run.q.copy()
        tables.pop(lab.run.step)
        change()
    lab.step()
    for step, table in reversed(tables.items()):
        lab.go_back(steps=lab.run.step - step)
        assert lab.run.q.tobytes() == table.tobytes()


def test_going_on_from_the_past_leaves_a_ghost_and_keeps_the_longer_run():
    lab = lab_of()
    lab.finish()
    work(lab)
    longer = lab.run.step
    lab.go_back(to=10)
    lab.retune({"epsilon": 0})
    lab.step()
    lab.keep()
    assert lab.frame().ghost.steps[-1] == longer
    assert sorted(qlterm.load(path).steps for path in library.autosaves()) == [lab.run.step, longer]


def test_a_loaded_run_goes_back_to_its_start():
    qlterm.train("FrozenLake-v1", steps=500_000, seed=0).save("lake.npz")
    lab = Lab(qlterm.load("lake.npz").run)
    for back, step in ((1, 499_999), (150_000, 349_999)):
        lab.go_back(steps=back)
        assert lab.run.q.tobytes() == qlterm.train("FrozenLake-v1", steps=step, seed=0).q.tobytes()
    assert len(lab.timeline.points) > 20


def test_checkpoints_are_bounded():
    lab = lab_of(steps=10**9)
    for _ in range(1500):
        lab.run.advance(25_000)
        lab.timeline.note(lab.run)
    steps = [point.run.step for point in lab.timeline.points]
    assert len(steps) <= 258
    assert max(np.diff(steps)) < lab.run.step / 40


@pytest.mark.parametrize(
    ("make", "happened"),
    [
        (until.reward, lambda run: run.wins == 1),
        (until.policy_change, lambda run: run.q.argmax(axis=1).any()),
        (lambda run: until.visit(run, 14), lambda run: run.last.next_state == 14),
        (lambda run: until.visit(run, 11), lambda run: run.last.next_state == 11),
        (lambda run: until.episode(run, 321), lambda run: run.episode == 321),
        (until.optimal, lambda run: qlterm.Policy(run).exact.success == 1),
    ],
)
def test_run_until_stops_on_the_very_step(make, happened):
    lab, alone = lab_of(seed=4), lab_of(seed=4).run
    lab.run_until(make(lab.run))
    work(lab)
    alone.advance(1)
    while not happened(alone):
        alone.advance(1)
    assert (lab.run.step, lab.notice.tone) == (alone.step, "good")


def test_no_run_is_dropped_silently(monkeypatch):
    lab = lab_of()
    lab.step()
    lab.restart()
    assert (lab.run.step, qlterm.load(library.latest_autosave()).steps) == (0, 1)
    Path("blocked").touch()
    monkeypatch.setenv("QLTERM_HOME", "blocked")
    lab.restart()
    lab.step()
    lab.restart()
    assert (lab.run.step, lab.notice.tone) == (1, "alarm")
    lab.restart()
    assert lab.run.step == 0


@pytest.mark.parametrize("width", [4, 5])
def test_an_edited_map_is_kept_before_any_step(width):
    lab = lab_of()
    lab.edit(Draft.of(lab.run.world).painted(1, "H").with_numbers({"width": width}).world())
    lab.keep()
    assert qlterm.load(library.latest_autosave()).world.view.rows[0][:4] == "SHFF"


def test_a_learner_adapts_to_an_edited_map():
    lab = lab_of(speed=math.inf)
    lab.toggle()
    work(lab)
    world = Draft.of(lab.run.world).painted(14, "H").painted(11, "F").world()
    lab.edit(world)
    assert qlterm.Policy(lab.run).exact.success == 0
    lab.save(Path("edited.npz"))
    lab.toggle()
    work(lab)
    assert qlterm.Policy(lab.run).exact.success == 1
    assert qlterm.train(resume="edited.npz").q.tobytes() == lab.run.q.tobytes()


@pytest.mark.parametrize("name", ["frozenlake", "FrozenLake-v1", "windy", "casino", "four-by-three", "cliff"])
def test_a_draft_saves_all_that_it_was_given(name):
    world = open_world(name)
    suffix, text = Draft.of(world).file()
    Path(f"copy{suffix}").write_text(text)
    assert (suffix == ".map") == (name == "frozenlake")
    assert qlterm.train(f"copy{suffix}", steps=0, gamma=0.9).exact.optimal_value == pytest.approx(
        qlterm.train(world, steps=0, gamma=0.9).exact.optimal_value
    )


def test_a_drafts_outlook():
    draft = Draft.of(open_world("frozenlake"))
    assert "wins 74%" in outlook(draft.with_numbers({"success_rate": 1 / 3}).world())
    assert draft.with_numbers({"height": "3", "width": 9}).randomised(1).world().model.path >= 10
    with pytest.raises(QltermError, match="cannot be reached"):
        draft.painted(14, "H").world()
