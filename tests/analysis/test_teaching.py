"""What a teacher does with the textbook's worlds once a run is over: export, grade, solve and edit."""

import numpy as np
import pytest

import qlterm
from qlterm.lab.dials import Plan, Problem
from qlterm.lab.draft import Draft
from qlterm.lab.planner import Planner
from qlterm.worlds.catalog import open_world


def test_a_table_from_a_world_that_changes_is_graded_in_its_last_map(tmp_path):
    learned = qlterm.train("blocking-maze", steps=100_000, seed=0)
    assert learned.exact.success == 1
    learned.export(tmp_path / "q.csv")
    read = qlterm.load(tmp_path / "q.csv", "blocking-maze")
    assert qlterm.evaluate(read).exact.success == qlterm.evaluate(learned, gamma=0.9).exact.success == 1
    assert read.world.which == "This world changes. This is its map from step 1,000 on."
    assert read.diagnose().cause != "terminal-row"
    assert qlterm.train(resume=read, steps=1).world.view.rows == open_world("blocking-maze").view.rows


def test_an_edit_after_a_change_is_of_the_map_in_sight():
    world = open_world("blocking-maze")
    draft = Draft.of(world.at(1000))
    assert draft.rows == world.at(1000).view.rows != world.view.rows
    edited = draft.painted(3, "#").world()
    assert (edited.at(2000).view.rows[0][3], edited.at(0).view.rows) == ("#", world.view.rows)


def test_the_planner_solves_the_map_in_sight():
    run = qlterm.train("blocking-maze", steps=2000, seed=0).run
    problem = Problem(run.world, 0.95, Plan.VALUE_ITERATION, (Plan.VALUE_ITERATION,))
    slippery = problem.turned(next(dial for dial in problem.dials if dial.name == "slip"), up=True)
    assert Planner(problem, run).home.world.view.rows == slippery.world.view.rows == run.world.view.rows


def test_a_bandit_s_table_is_graded_on_the_arms_that_are_named(tmp_path):
    learned = qlterm.train("bandit", steps=1000, seed=3)
    learned.export(path := tmp_path / "q.csv")
    named, unnamed = qlterm.load(path, "bandit", env_args={"draw": 3}), qlterm.load(path, "bandit")
    assert named.exact == qlterm.evaluate(learned, gamma=named.settings.gamma).exact
    assert unnamed.world.view.means == open_world("bandit").view.means != learned.world.view.means
    assert "arms of seed 0" in unnamed.world.which
    assert qlterm.train("bandit", steps=1, seed=5, env_args={"draw": 3}).world.view.means == learned.world.view.means


@pytest.mark.parametrize("suffix", [".csv", ".npy", ".json"])
def test_a_prediction_is_exported_as_state_values(tmp_path, suffix):
    learned = qlterm.train("gridworld-4x4", policy="random", steps=10_000, seed=0)
    learned.export(path := tmp_path / f"v{suffix}")
    assert qlterm.load(path, "gridworld-4x4").run.holds == "values"
    if suffix == ".npy":
        assert np.array_equal(np.load(path), learned.v)


def test_what_is_varied_in_vain_is_pointed_out():
    with pytest.warns(UserWarning, match="no effect .*: lambda"):
        qlterm.compare("cliff", vary={"lam": [0, 0.9]}, runs=1, episodes=1, workers=1)


def test_what_is_varied_takes_the_place_of_an_experiment_s_own_values():
    found = qlterm.compare(experiment="random-walk", vary={"alpha": [0.05, 0.1]}, runs=1, workers=1)
    assert len({variant.label for variant in found.variants}) == len(found.variants) == 4
