"""What goes wrong with programs ends in a verdict, and harms nothing."""

import json
from pathlib import Path

import psutil
import pytest

from qlterm.api.checking import check
from qlterm.checking.trial import Trial
from qlterm.recording.process import MARK
from qlterm.recording.sources import read_program
from tests.checking.running import checked, written
from tests.checking.variations import CLIFF, changed

SHORT = changed(CLIFF, "range(60)", "range(5)")


def test_a_hang_is_stopped_and_its_line_named():
    result = checked("import itertools\nfor n in itertools.count():\n    print('x' * 10_000)\n", seconds=1.5)
    assert result.verdict == "unsure"
    assert "was running" in result.notes[0]


def test_memory_is_limited(monkeypatch):
    monkeypatch.setattr("qlterm.recording.process.MOST_MEMORY", 200 << 20)
    result = checked("kept = [b'x' * 10**6 + bytes([n % 256]) for n in range(400)]\nwhile True: pass\n")
    assert (result.verdict, "of memory" in result.notes[0]) == ("unsure", True)


def test_nothing_is_left_running():
    result = checked(
        "import os, signal\nfor _ in range(100):\n    if not os.fork():\n        os.setsid()\n        signal.pause()\n"
    )
    assert (result.verdict, "too many processes" in result.notes[0]) == ("unsure", True)
    here = str(Path.cwd())
    marked = [one for one in psutil.process_iter(["environ"]) if MARK in (one.info["environ"] or {})]
    assert [one for one in marked if one.info["environ"]["QLTERM_HOME"].startswith(here)] == []


def test_its_folder_stays_as_it_was_and_its_files_can_be_kept():
    table, outside = written("saved before", "work/table.txt"), Path("outside.txt").resolve()
    program = f"""
import pathlib
assert open("table.txt").read() == "saved before"
pathlib.Path({str(table.resolve())!r}).unlink()
open({str(table.resolve())!r}, "w").write("new")
pathlib.Path({str(outside)!r}).write_text("out")
assert open({str(outside)!r}).read() == "out"
"""
    result = check(Trial(written(SHORT + program)), keep=Path("kept"))
    assert result.verdict == "sound"
    assert (table.read_text(), outside.exists()) == ("saved before", False)
    assert {path.name: path.read_text() for path in Path("kept/agent").iterdir()} == {
        "table.txt": "new",
        "outside.txt": "out",
    }


def test_nothing_waits_for_a_person():
    waits = """
import time, tkinter, seaborn
from tqdm import tqdm
time.sleep(100)
tkinter.Tk().mainloop()
input()
assert list(tqdm(range(int(input("How many?"))))) == [0]
gym.make("CartPole-v1", render_mode="human").reset()
"""
    result = checked(SHORT + waits)
    assert (result.verdict, result.finished) == ("sound", True), result


def test_the_old_gym_as_programs_use_it():
    program = """
import gym, numpy as np
from gym.envs.registration import register
from gym.envs.toy_text.frozen_lake import generate_random_map
FIRM = {"is_slippery": False}
register(id="Firm-v0", entry_point="gym.envs.toy_text:FrozenLakeEnv", max_episode_steps=2, kwargs=FIRM)
lake = gym.make("Firm-v0")
lake.seed(0)
assert (lake.reset(), lake.nS, lake.env.P[0][2]) == (0, 16, [(1.0, 1, 0, False)])
state, reward, done, info = lake.step(2)
assert lake.step(0)[2:] == (True, {"prob": 1.0, "TimeLimit.truncated": True})
taxi = gym.make("Taxi-v2").env
taxi.reset()
taxi.s = 328
assert [taxi.step(1)[2] for _ in range(300)] == [False] * 300 and taxi.s == 28

class Doubled(gym.ObservationWrapper):
    def observation(self, state):
        return 2 * state

assert Doubled(gym.make("CliffWalking-v0")).reset() == 72
assert np.bool8 is np.bool_
"""
    result = checked(program)
    assert (result.faults, result.finished) == ([], True), result
    assert "Line 12 names Taxi-v2, which is retired; qlterm used Taxi-v4." in result.notes


@pytest.mark.parametrize(
    ("program", "verdict", "words"),
    [
        ("x = (\n", "faulty", "Line 1 raised SyntaxError"),
        ("import torch_of_ours\n", "unsure", "not installed"),
        ("import os\nos.kill(os.getpid(), 9)\n", "unsure", "without a word"),
        ("open('results/q.txt', 'w')\n", "faulty", "FileNotFoundError"),
        ("import numpy\nnumpy.random.choice([[1]])\n", "faulty", "Line 2 raised"),
    ],
)
def test_endings(program, verdict, words):
    result = checked(program)
    assert (result.verdict, words in str(result)) == (verdict, True), result


def test_a_notebooks_lines_keep_their_places():
    cells = [
        "# notes",
        ["%%time\n", "a = 1\n", "b = a % 2"],
        "if a:\n    !pip install x\n%time c = 3",
        "%%bash\nls -l ~",
    ]
    kinds = ["markdown", "code", "code", "code"]
    notebook = {"cells": [{"cell_type": kind, "source": cell} for kind, cell in zip(kinds, cells, strict=True)]}
    program = read_program(written(json.dumps(notebook), "work/a.ipynb"))
    assert program.text == "\na = 1\nb = a % 2\nif a:\n    pass\nc = 3\n\n\n"
    assert [program.where(line) for line in (3, 6)] == [(2, 3), (3, 3)]
