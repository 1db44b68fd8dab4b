"""No way of working loses work."""

import os
import re
import subprocess
import sys
import tempfile
import threading
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import pytest

import qlterm
from qlterm import QltermError, effort
from qlterm.api import autosave
from qlterm.api.training import prepare
from qlterm.game import progress
from qlterm.game.files import find_level
from qlterm.game.level import Outcome
from qlterm.lab.commands import Do, RunUntil
from qlterm.lab.draft import Draft
from qlterm.lab.errands import Choose, Save
from qlterm.lab.frame import Mode
from qlterm.lab.lab import Lab
from qlterm.lab.worker import Worker
from qlterm.storage import library
from qlterm.worlds.catalog import open_world
from qlterm.worlds.files import read_recipe, world_file
from tests.environments import Corridor
from tests.reference import FIRM_LAKE
from tests.ssh import wait_for

# Scoring this takes minutes: a policy that never ends an episode is followed for a million steps.
ENDLESS = {"slippery": True, "gamma": 1, "max_steps": 1_000_000, "seed": 0}


@contextmanager
def working(lab):
    worker = Worker(lab)
    threading.Thread(target=worker.serve, daemon=True).start()
    try:
        yield worker
    finally:
        worker.close(force=True)


def endless_lab():
    Path("field.txt").write_text("\n".join(["S" + "F" * 63, *["F" * 64] * 62, "F" * 63 + "G"]))
    run = prepare("field.txt", **ENDLESS).run
    run.q[:, 3] += 1  # always up: it wanders along the top row
    return Lab(run)


def judges():
    return [thread for thread in threading.enumerate() if thread.name == "judge"]


def test_the_solved_table_is_the_one_that_is_saved_played_and_scored():
    with working(Lab(prepare(seed=0).run)) as worker:
        for command in (Do("sweeps"), Do("finish")):
            worker.send(command)
        wait_for(lambda: "Solved" in worker.frame.scene.lines[0])
        wait_for(lambda: (verdict := worker.frame.judgement) and verdict.exact.success == 1)
        for command in (Save(Path("solved.npz"), replace=False), Do("playback"), Do("episode")):
            worker.send(command)
        wait_for(lambda: worker.frame.scene.tally == "won 1 of 1")
        worker.send(Do("playback"))
        wait_for(lambda: worker.frame.mode is Mode.SOLVING)
        worker.send(Do("sweeps"))
        wait_for(lambda: (verdict := worker.frame.judgement) and verdict.exact.success == 0)
        assert worker.lab.run.blank
    assert qlterm.load("solved.npz").q == pytest.approx(FIRM_LAKE, abs=1e-8)


def test_saving_does_not_wait_for_analysis_and_analysis_stops(monkeypatch):
    monkeypatch.setattr(autosave, "INTERVAL", 0.1)
    others = judges()
    with working(endless_lab()) as worker:
        worker.lab.keeper.scored = True
        worker.send(Do("step"))
        wait_for(library.autosaves)
        worker.send(Save(Path("asked.npz"), replace=False))
        wait_for(Path("asked.npz").exists)
        worker.send(RunUntil("optimal"))
        assert worker.frame.judgement is None
    wait_for(lambda: set(judges()) <= set(others))
    assert qlterm.load(library.latest_autosave()).steps == 1


def test_a_new_world_is_judged_without_waiting_for_the_old_one():
    with working(endless_lab()) as worker:
        worker.send(Do("step"))
        wait_for(lambda: worker.frame.progress.step == 1)
        worker.send(Choose("frozenlake"))
        wait_for(lambda: worker.frame.judgement)


def test_the_brake_counts_the_work_of_every_thread(monkeypatch):
    clocks = {"process_time": 0.0, "monotonic": 0.0}
    for name in clocks:
        monkeypatch.setattr(effort.time, name, lambda name=name: clocks[name])
    brake = effort.Brake()
    brake.hold(0.5)
    clocks.update(process_time=2.0, monotonic=1.0)  # two threads, each busy for that second
    rests = [brake.rest()]
    clocks.update(monotonic=4.0)
    rests.append(brake.rest())
    monkeypatch.undo()
    assert rests == [3, 0]


def test_solving_obeys_the_brake(monkeypatch):
    rests = iter([0.001] * 3)
    monkeypatch.setattr(effort.brake, "rest", lambda: next(rests, 0.0))
    assert qlterm.train("random:5:77", steps=0).exact.optimal_success == 1
    assert next(rests, None) is None


def test_a_continued_run_that_was_pruned_is_kept_again():
    lab = Lab(prepare(seed=0).run)
    lab.step()
    lab.keep()
    policy = prepare(resume=library.latest_autosave())
    lab = Lab(policy.run, source=policy.file)
    lab.keep()
    (only,) = library.autosaves()
    only.unlink()
    lab.keep()
    assert qlterm.load(library.latest_autosave()).steps == 1


def test_a_second_drive_of_equal_length_is_kept():
    lab = Lab(prepare(seed=0).run)
    for action in (1, 2):
        lab.drive()
        lab.steer(action)
        lab.go_back(steps=1)
    assert sorted(qlterm.load(path).run.last.action for path in library.autosaves()) == [1, 2]


def test_a_draft_keeps_a_files_name_about_and_limit():
    Path("mine.toml").write_text('name = "Harbour"\nabout = "Calm."\nmap = "S.G"\nmax_steps = 7')
    applied = Draft.of(open_world("mine.toml")).painted(1, "F").world()
    Path("copy.toml").write_text(Draft.of(applied).file()[1])
    recipe = read_recipe(Path("copy.toml"))
    assert (recipe.name, recipe.labels["about"], recipe.max_steps) == ("Harbour", "Calm.", 7)


@pytest.mark.parametrize("odd", ["\x7f", "\u2028", "\x85", '"""', "'''", "\\", "\U000e0001"])
def test_any_label_reads_back(odd):
    recipe = open_world("casino").recipe
    recipe = replace(recipe, labels={"about": odd}, args=recipe.args | {"tiles": {"M": {"label": f"a{odd}"}}})
    Path("casino.toml").write_text(world_file(recipe), "utf-8")
    assert read_recipe(Path("casino.toml")) == recipe


def test_each_damaged_progress_file_is_set_aside(home):
    home.mkdir()
    for text in ("first", "second"):
        (home / "progress.json").write_text(text)
        progress.record(find_level("3"), Outcome(1.0, 3))
    assert sorted(path.read_text() for path in home.glob("*.damaged")) == ["first", "second"]


class Interrupted(Corridor):
    steps = 0

    def step(self, action):
        self.steps += 1
        if self.steps > 50:
            raise KeyboardInterrupt
        return super().step(action)


def test_an_interrupted_train_keeps_its_run():
    with pytest.raises(KeyboardInterrupt) as stop:
        qlterm.train(Interrupted(), seed=0)
    path = re.search(r"in (.*);", stop.value.__notes__[0])[1]
    assert qlterm.train(Corridor(), resume=path, steps=5).steps == 55


def test_with_no_place_for_an_autosave(monkeypatch, tmp_path):
    Path("blocked").touch()
    monkeypatch.setenv("QLTERM_HOME", "blocked")
    run = qlterm.train(steps=5).run
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    assert qlterm.load(autosave.Autosave(run).rescue(run)).steps == 5
    monkeypatch.setattr(tempfile, "tempdir", "blocked")
    with pytest.raises(QltermError, match="The run is lost"):
        autosave.Autosave(run).rescue(run)


def test_a_damaged_or_unwritable_cache_only_costs_time(tmp_path):
    code = "import numpy as np, qlterm; from qlterm.analysis.solver import backup;"
    code += "model = qlterm.MDP([[[1]]], [[1]]).model;"
    code += "assert backup(model, model.payoff, np.ones(1), 0.5) == 1.5"

    def run():
        subprocess.run([sys.executable, "-c", code], check=True, env=os.environ | {"NUMBA_CACHE_DIR": "cache"})

    run()
    (index,), (data,) = (list(tmp_path.rglob(f"*.{ending}")) for ending in ("nbi", "nbc"))
    index.write_bytes(b"")
    data.unlink()
    data.mkdir()  # which even root cannot write over
    run()
    assert index.stat().st_size
