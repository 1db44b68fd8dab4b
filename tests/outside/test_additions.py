"""Each of the files beside this one adds something, and no other file is touched."""

import importlib
import json
import os
import pickle
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import gymnasium
import numpy as np
import pytest

import qlterm
from qlterm import QltermError
from qlterm.game import files as level_files
from qlterm.game import progress
from qlterm.game.kinds import KINDS
from qlterm.lab.frame import Account, Scene
from qlterm.lab.lab import Lab
from qlterm.lab.learners import Learner
from qlterm.learning.exploration import EXPLORERS
from qlterm.learning.methods import METHODS
from qlterm.learning.run import Run
from qlterm.worlds.catalog import open_world
from qlterm.worlds.dynamics import Dynamics
from qlterm.worlds.families import FAMILIES
from tests.environments import Corridor
from tests.pilot import running
from tests.reference import FIRM_LAKE

ROOT = Path(__file__).parents[2]
ADDITIONS = {
    "backward": ("FrozenLake-v1", {"algorithm": "backward", "carry": 0.1}),
    "taking_turns": ("maze", {"exploration": "turns", "rounds": 400}),
    "ring": ("Ring-v0", {"env_args": {"late": 0.5}}),
}


@pytest.fixture
def add():
    """Imports one of the files, and afterwards takes back what it added."""
    sets = [(members, dict(members)) for members in (METHODS, EXPLORERS, FAMILIES, KINDS, gymnasium.registry)]

    def undo():
        for members, before in sets:
            members.clear()
            members.update(before)

    def imported(name):
        sys.modules.pop(f"tests.outside.{name}", None)
        return importlib.import_module(f"tests.outside.{name}")

    imported.undo = undo
    yield imported
    undo()


@pytest.mark.parametrize("name", ADDITIONS)
def test_it_trains_saves_resumes_and_compares(add, name):
    add(name)
    world, options = ADDITIONS[name]
    learned = qlterm.train(world, seed=0, **options)
    assert learned.exact.within(0.02)
    assert learned.diagnose().tone == "good"

    fixed = options | {"alpha": 0.5, "seed": 3}
    qlterm.train(world, steps=1001, **fixed).save("half.npz")
    resumed, whole = qlterm.train(resume="half.npz", steps=49_000), qlterm.train(world, steps=50_001, **fixed)
    assert resumed.q.any()
    assert resumed.q.tobytes() == whole.q.tobytes()

    raced = qlterm.compare(world, vary={"gamma": [0.5, 0.9]}, runs=3, episodes=50, **fixed).variants[1]
    alone = [qlterm.train(world, gamma=0.9, episodes=50, **fixed | {"seed": seed}).q for seed in (3, 4, 5)]
    assert raced.mean_q == pytest.approx(np.mean(alone, axis=0))


def test_the_method_by_hand(add):
    add("backward")
    Path("lake").write_text("SFG")
    options = {"algorithm": "backward", "alpha": 0.5, "gamma": 0.5, "carry": 0.2, "initial_q": 0}
    lab = Lab(Run(open_world("lake"), options))
    lab.drive()
    lab.steer(2)
    lab.steer(2)
    assert lab.run.q[:2, 2].tolist() == [0.1, 0.5]
    assert lab.frame().scene.lines[1] == "Q(1,→) = 0 + 0.5 × (1 + 0.5 × 0 − 0) = 0.5; 0.1 goes back"


def test_expected_sarsa_averages_over_any_way_of_acting(add):
    add("taking_turns")
    Path("lake").write_text("SFG")
    options = {"algorithm": "expected-sarsa", "exploration": "turns", "alpha": 1, "gamma": 1}
    run = Run(open_world("lake"), options, np.array([[0.0, 0, 0, 0], [2, 8, 4, 6], [0, 0, 0, 0]]))
    run.memory["turns"][1] = 2
    run.drive(2)
    assert run.q[0, 2] == 4


@pytest.mark.parametrize(
    ("name", "keys", "words"),
    [
        ("backward", "n", r"(?s)Backward.*; 0 goes back"),
        ("backward", "t", r"(?s)Method +◀ backward ▶.*Carry +0\.1"),
        ("taking_turns", "n", r"(?s)no ε: each move gets a turn.*Took its turn: chose ← left"),
        ("taking_turns", "t", r"(?s)Acting +turns.*Rounds +400"),
        ("ring", "d 2", r"(?s)───.*home.*at station [07].*You chose against in 0"),
        ("ring", "f", r"Greedy policy: (0 )+(7 )+(6 )+5"),
    ],
)
async def test_it_explains_itself_in_the_app(add, name, keys, words):
    add(name)
    world, options = ADDITIONS[name]
    async with running(world, (140, 45), **options) as app:
        await app.press(keys, words)


def test_its_settings_are_options_on_the_command_line():
    code = "import tests.outside.backward, tests.outside.taking_turns; from qlterm.cli.main import main; main()"
    words = "train tests.outside.ring:Ring-v0 --algorithm backward --carry 0.5 --exploration turns --steps 999 --json"
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    printed = subprocess.run([sys.executable, "-c", code, *words.split()], env=environment, capture_output=True).stdout
    assert json.loads(printed)["settings"].items() >= {"carry": 0.5, "exploration": "turns", "rounds": 50}.items()


def test_a_method_reaches_the_processes_of_a_comparison(add):
    add("backward")
    results = [
        qlterm.compare(
            Corridor(), vary={"carry": [0, 0.5]}, algorithm="backward", runs=2, episodes=9, seed=0, workers=n
        )
        for n in (1, 2)
    ]
    here, elsewhere = ([variant.mean_q.tolist() for variant in result.variants] for result in results)
    assert here == elsewhere
    assert here[0] != here[1]


def test_a_saves_checks_follow_from_the_declared_memory(add):
    add("backward")
    qlterm.train(algorithm="backward", steps=50).save("a.npz")
    arrays = dict(np.load("a.npz"))
    arrays["memory.before"]["action"] = 4
    np.savez("a.npz", **arrays)
    with pytest.raises(QltermError, match=r"damaged \(bad memory.before"):
        qlterm.load("a.npz")


def test_saves_pass_between_qlterms_with_and_without_an_addition(add):
    qlterm.train(steps=50).save("before.npz")
    add("backward")
    assert qlterm.train(resume="before.npz", algorithm="backward", steps=5).settings.carry == 0.25
    qlterm.train(steps=50).save("beside.npz")
    qlterm.train(algorithm="backward", steps=50).save("with.npz")
    add.undo()
    assert qlterm.load("beside.npz").steps == 50
    table = qlterm.load("with.npz")
    assert (table.steps, table.q.tolist()) == (0, np.load("with.npz")["q"].tolist())
    assert "the method backward, which is not loaded" in table.notes[0]


LEVEL = """
title = "Sights"
idea = "exploring"
kind = "sightseeing"
brief = "See it all."
debrief = "Random moves go everywhere."
stars = [3, 5, 7]
world = { map = "S......G" }
settings = { steps = 3000, ties = "first" }
knobs = { epsilon = [0, 1] }
"""


async def test_a_kind_of_level_is_played_kept_and_taken_up_again(add, monkeypatch):
    add("sightseeing")
    Path("levels").mkdir()
    monkeypatch.setattr(level_files, "FOLDER", Path("levels"))
    Path("levels/01-sights.toml").write_text(LEVEL)
    async with running() as app:
        await app.press("g enter enter", r"(?s)tiles ≥ 3 +1 ✗.*Not yet")
        await app.press("right enter", "Perfect")
    assert progress.read() == {"sights": progress.Record(3, 7, level_files.find_level("sights").board)}
    async with running() as app:
        await app.press("g 1", r"(?s)3 of 3.*your best: tiles 7")
    Path("levels/01-sights.toml").write_text(LEVEL.replace("7]", "8]"))
    with pytest.raises(QltermError, match="too few tiles"):
        level_files.find_level("sights")


class Oracle(Learner):
    """Knows the lake's values, and reveals a row at a time."""

    name = "the oracle"
    age, values = 0, None

    def __init__(self, world):
        self.world, self.values = world, np.zeros(world.shape)

    def advance(self):
        self.values[self.age] = FIRM_LAKE[self.age]
        self.age += 1
        self.done = self.age == len(self.values)

    def scene(self):
        return Scene.of_table(self.values.copy())

    def account(self):
        return Account("Oracle", "It just knows.")

    def as_run(self):
        return Run(self.world, {}, self.values)


def test_another_learner_is_shown_played_and_saved():
    lab = Lab(Run(open_world("frozenlake"), {}))
    lab.watch(Oracle(lab.run.world))
    lab.finish()
    while lab.running:
        lab.tick(0)
    lab.playback()
    lab.episode()
    assert lab.frame().scene.lines[1] == "The oracle's policy: 0 4 8 9 13 14 15"
    lab.save(Path("oracle.npz"))
    assert qlterm.load("oracle.npz").exact.success == 1
    assert lab.run.blank


@pytest.mark.parametrize("kept", ["compiled", "model", "both"])
def test_being_compiled_solvable_and_replayable_are_apart(kept):
    lake = open_world("frozenlake")
    compiled, solvable = kept != "model", kept != "compiled"
    dynamics = Dynamics(lake.model if compiled else None, lake.model if solvable else None, kept == "compiled")
    policy = qlterm.train(replace(lake, dynamics=dynamics), preset="classic", episodes=1500, seed=0)
    assert qlterm.evaluate(policy, episodes=1).success == 1
    assert (policy.exact is not None, policy.run.cost == 1) == (solvable, compiled)
    lab = Lab(policy.run)
    if dynamics.replayable:
        lab.go_back(steps=1)
        assert lab.run.step == policy.steps - 1
    else:
        with pytest.raises(QltermError, match="replayed"):
            lab.go_back(steps=1)


def test_settings_with_added_fields_pickle(add):
    add("backward")
    settings = qlterm.train(algorithm="backward", steps=0).settings
    assert pickle.loads(pickle.dumps(settings)) == settings
