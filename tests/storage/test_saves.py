import errno
import json
import os
import random
import subprocess
import sys
import time
from pathlib import Path

import gymnasium
import numpy as np
import pytest

import qlterm
from qlterm import QltermError
from qlterm.api.autosave import Autosave
from qlterm.lab.explain import explain_step
from qlterm.learning.run import Run
from qlterm.storage import files, format_1, library
from tests.environments import Corridor, Stock
from tests.ssh import wait_for


@pytest.fixture
def policy():
    policy = qlterm.train("FrozenLake-v1", algorithm="dyna-q", steps=501, seed=0)
    policy.save("lake.npz")
    return policy


def rewrite(change):
    arrays = dict(np.load("lake.npz"))
    about = json.loads(arrays["about"].item())
    change(arrays, about)
    np.savez("lake.npz", **arrays | {"about": json.dumps(about)})


def test_plain_numpy_opens_a_save(policy):
    with np.load("lake.npz", allow_pickle=False) as save:
        assert dict(save)["q"].tobytes() == policy.q.tobytes()


@pytest.mark.parametrize("world", ["windy", np.str_("FrozenLake-v1")])
@pytest.mark.parametrize("rate", [np.float64(0.75), np.float32(0.75)], ids=["64", "32"])
def test_numpys_numbers_can_be_saved(world, rate):
    qlterm.train(world, success_rate=rate, max_steps=np.int64(9), alpha=rate, steps=5).save("sweep.npz")
    assert qlterm.load("sweep.npz").world.title.endswith("(slips 25%)")


def test_a_save_holds_its_map():
    Path("mine.txt").write_text("SFH\nFFG")
    qlterm.train("mine.txt", slippery=True, steps=10, max_steps=7).save("mine.npz")
    Path("mine.txt").unlink()
    world = qlterm.load("mine.npz").world
    assert (world.view.rows, world.model.slippery, world.max_steps) == (("SFH", "FFG"), True, 7)


def test_a_save_from_ones_own_environment():
    qlterm.train(Corridor(), episodes=200, seed=0).save("own.npz")
    policy = qlterm.load("own.npz")
    assert policy.act(13) == 0
    with pytest.raises(QltermError, match="pass it again"):
        qlterm.evaluate(policy)
    assert qlterm.evaluate(policy, Corridor(), episodes=3).mean_reward == 1
    assert qlterm.train(Corridor(), resume="own.npz", episodes=5).episodes == 205


@pytest.mark.parametrize("path", sorted(Path(__file__).parent.glob("format-*/*.npz")), ids=lambda path: path.stem)
def test_saves_of_each_format_open_whole(path):
    """These files are never made again: what users stored must open in every later version."""
    own = path.stem == "own-environment"
    policy, stored = qlterm.load(path, Stock() if own else None), np.load(path)
    assert (policy.q.tobytes(), policy.steps) == (stored["q"].tobytes(), 1003)
    assert policy.settings.algorithm == ("q-learning" if own else path.stem)
    assert policy.run.visits.sum() == 1003
    assert qlterm.train(resume=policy, steps=10).steps == 1013


@pytest.mark.parametrize("path", sorted(Path(__file__).parent.glob("format-*/*.npz")), ids=lambda path: path.stem)
def test_they_explain_their_last_step_as_they_did_and_survive_being_saved_anew(path):
    """The lines are those that the qlterm which wrote each file showed for it."""
    world = Stock() if path.stem == "own-environment" else None
    policy = qlterm.load(path, world)
    lines = json.loads((Path(__file__).parent / "last-steps.json").read_text("utf-8"))
    assert list(explain_step(policy.run)) == lines[f"{path.parent.name}/{path.stem}"]
    policy.save("anew.npz")
    onward = [qlterm.train(world, resume=source, steps=3000).q.tobytes() for source in (path, "anew.npz")]
    assert onward[0] == onward[1]


def test_a_run_stays_whole_when_its_worlds_own_limit_has_been_found_since():
    """This was saved when Blackjack had no model, and so a limit of 100,000 steps."""
    path, own = Path(__file__).parent / "unseen-limit.npz", gymnasium.make("Blackjack-v1")
    policy = qlterm.load(path, own)
    assert (policy.steps, policy.run.visits.sum(), policy.world.max_steps) == (5003, 5003, 1000)
    policy.save("anew.npz")
    assert qlterm.train(own, resume="anew.npz", steps=10).steps == 5013
    assert qlterm.load(path, own, max_steps=5).steps == 0


def test_the_reader_of_format_1_imports_nothing_that_can_change():
    assert "qlterm" not in Path(format_1.__file__).read_text("utf-8")


def test_a_setting_that_a_save_lacks_has_its_default(policy):
    rewrite(lambda _, about: [about["settings"].pop(name) for name in ("exploration", "planning_steps")])
    assert qlterm.load("lake.npz").settings == policy.settings


def test_the_examples_are_good():
    policies = [qlterm.load(path) for path in files.examples().glob("*.npz")]
    assert len(policies) == 5
    assert all(policy.exact.success > 0.7 or policy.exact.expected_return > -0.05 for policy in policies)


@pytest.mark.parametrize(
    ("change", "why"),
    [
        (lambda arrays, _: arrays.update(qlterm_format=4), "newer qlterm"),
        (lambda arrays, _: arrays.pop("visits"), "damaged"),
        (lambda arrays, _: arrays.update(q=arrays["q"][:5]), "damaged"),
        (lambda arrays, _: arrays["memory.outcomes"]["next_state"].fill(16), "damaged"),
        (lambda arrays, _: arrays["memory.tried"].fill(10**9), "damaged"),
        (lambda _, about: about["cursor"].update(state=10**9), "damaged"),
        (lambda arrays, _: arrays.update({"memory.known": [-5]}), "damaged"),
        (lambda _, about: about["cursor"].update(episode=10**6), "damaged"),
        (lambda _, about: about["settings"].update(alpha=7), "alpha"),
        (lambda _, about: about["settings"].pop("alpha"), "damaged"),
        (lambda _, about: about["last"].__setitem__(1, 4), "damaged"),
        (lambda _, about: about["cursor"].update(time=100), "damaged"),
        (lambda arrays, _: arrays.update({"memory.outcomes": arrays["memory.outcomes"][:, :0]}), "damaged"),
    ],
)
def test_a_tampered_save_is_refused(policy, change, why):
    rewrite(change)
    with pytest.raises(QltermError, match=why):
        qlterm.load("lake.npz")


def test_a_save_cannot_name_a_module(policy):
    rewrite(lambda _, about: about["world"].update(env_id="this:FrozenLake-v1"))
    with pytest.raises(QltermError, match="pass it again"):
        qlterm.evaluate(qlterm.load("lake.npz"))
    assert "this" not in sys.modules


def test_a_cut_or_corrupted_save_is_refused_or_whole(policy):
    data, dice = Path("lake.npz").read_bytes(), random.Random(0)
    for _ in range(150):
        at = dice.randrange(len(data))
        Path("bad.npz").write_bytes(dice.choice([data[:at], data[:at] + dice.randbytes(1) + data[at + 1 :]]))
        try:
            assert qlterm.load("bad.npz", "FrozenLake-v1").q.tobytes() == policy.q.tobytes()
        except QltermError as error:
            assert str(error).startswith("bad.npz: ")


@pytest.mark.parametrize("number", [errno.ENOSPC, errno.EROFS])
def test_a_failed_write_leaves_the_old_file(policy, monkeypatch, number):
    def fail(_):
        raise OSError(number, os.strerror(number))

    before = Path("lake.npz").read_bytes()
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(QltermError, match=os.strerror(number)):
        qlterm.train(steps=5).save("lake.npz")
    assert (Path("lake.npz").read_bytes(), list(Path().glob(".*.part"))) == (before, [])


def test_the_latest_50_autosaves_are_kept(policy):
    for number in range(53):
        autosave = Autosave(Run(policy.world, {}))
        autosave.write(policy.run)
        os.utime(autosave.path, (1e9 + number,) * 2)
    assert (len(library.autosaves()), library.latest_autosave()) == (50, autosave.path)
    assert not Autosave(policy.run, autosave.path).write(policy.run)


SAVER = """
import os, random, signal, time, qlterm
policy = qlterm.train("taxi", steps=5000)
policy.save("taxi.npz")
for _ in range(200):
    if (child := os.fork()) == 0:
        while True:
            policy.save("taxi.npz")
    time.sleep(random.uniform(0, 0.02))
    os.kill(child, signal.SIGKILL)
    os.wait()
    assert (qlterm.load("taxi.npz").q == policy.q).all()
"""


def test_kill_9_at_200_moments_of_saving_damages_nothing():
    subprocess.run([sys.executable, "-c", SAVER], check=True)


def test_a_long_run_autosaves_as_it_goes():
    code = "import qlterm.api.autosave as a, qlterm.cli.main as m; a.INTERVAL = 0.2; m.main()"
    command = [sys.executable, "-c", code, "train", "--steps", "1e12", "--seed"]
    copies = [subprocess.Popen([*command, seed]) for seed in "12"]
    started = time.time()
    wait_for(lambda: len(library.autosaves()) == 2)
    for copy in copies:
        copy.kill()
        copy.wait()
    assert sorted(qlterm.load(path).settings.seed for path in library.autosaves()) == [1, 2]
    assert library.latest_autosave().stat().st_mtime > started
