"""`qlterm watch`."""

import re
from contextlib import asynccontextmanager
from pathlib import Path

import numpy as np
import psutil

import qlterm
from qlterm.checking.trial import Trial
from qlterm.lab.watching import WatchLab
from qlterm.ui.app import Qlterm
from qlterm.ui.screens.watch import Watching
from tests.checking.running import written
from tests.checking.variations import CLIFF, SARSA, TABLE, changed
from tests.pilot import Driver
from tests.terminal import QLTERM, Terminal

PRINTS = changed(CLIFF, "    pass", "    print(f'\\x1b[31m[b]episode {episode} done')\nnp.save('q.npy', Q)")


@asynccontextmanager
async def watching(text, size=(80, 24)):
    app = Qlterm(WatchLab(Trial(written(text)), None), main=Watching)
    async with app.run_test(size=size) as pilot:
        driver = Driver(pilot)
        await driver.until("PAUSED")
        yield driver


async def test_a_sound_program_from_its_first_step_to_its_save():
    async with watching(PRINTS, (140, 45)) as app:
        await app.press("n", "step 1 ")
        assert re.search(r"Line 33 +Q\[s\]\[a\] \+= alpha.*\n wrote +Q\(36,↑\): 0 → −0.3\n", app.text())
        assert "Q-learning  0 + 0.3 × (−1 + 0.9 × 0 − 0) = −0.3  the same" in app.text()
        await app.press("e", "Episode over")
        await app.press("n", r"\[b\]episode 0 done")
        await app.press("f", "PLAYBACK")
        await app.press("k", "Its files are in")
        await app.press("s")
        await app.press("enter", "Saved")
    (save,) = Path("saves").glob("*.npz")
    policy = qlterm.load(save)
    assert np.array_equal(policy.q, np.load("saves/agent/q.npy"))
    assert (policy.world.name, policy.settings.gamma) == ("CliffWalking-v1", 0.9)


def test_it_pauses_at_the_fault_and_runs_the_mended_program(home):
    script = written(changed(PRINTS, "np.max", "np.argmax", "not done:", "not done and total > -900:"))
    with Terminal([QLTERM, "watch", str(script)]) as terminal:
        terminal.until("PAUSED")
        terminal.press("f", "! Line 31 uses argmax")
        assert f"At step {terminal.count('step')} it wrote" in " ".join(terminal.text().split())
        assert "PAUSED" in terminal.text()
        assert "not the same" in terminal.text()
        (program,) = psutil.Process(terminal.pid).children()
        script.write_text(PRINTS)
        terminal.press("r", "step 0 ")
        terminal.press("f", "PLAYBACK")
        terminal.press("y", "agent.py: sound")
        terminal.press("q q", "The files that the program wrote are in")
        assert terminal.exit() == 0
    assert not program.is_running()
    assert [path.name for path in script.parent.iterdir()] == ["agent.py"]
    assert np.load(max((home / "written").glob("*/q.npy"), key=lambda path: path.stat().st_mtime)).shape == (48, 4)


async def test_each_agent_is_held_against_its_own_method():
    sarsa = SARSA[SARSA.index("for episode") :]
    async with watching(changed(CLIFF + f"{TABLE}\n" + sarsa, "range(60)", "range(4)")) as app:
        await app.press("f", "The program is sound. On screen is its last table: SARSA, α 0.3, γ 0.9.")


def test_after_full_speed_one_key_shows_the_next_update(monkeypatch):
    monkeypatch.setattr("qlterm.lab.watching.PATIENCE", 30)
    lab = WatchLab(Trial(written(changed(CLIFF, "range(60)", "range(10**9)"))), None)
    lab.finish()
    while lab.followed.age < 20_000:
        lab.tick(0)
    lab.pause()
    before = lab.followed.age
    lab.step()
    assert lab.followed.latest.step == lab.followed.age > before
    assert lab.frame().update.wrote
    lab.close()


async def test_a_hang_is_told_and_ended(monkeypatch):
    monkeypatch.setattr("qlterm.lab.watching.LONGEST", 0.5)
    async with watching(changed(CLIFF, "    pass", "    while episode == 2: pass")) as app:
        await app.press("f", r"It took no step for \d s, and was stopped. Line 35 was running")


async def test_a_program_that_crashes_before_its_first_step():
    async with watching("import gymnasium\nstate = gymnasium.make('Taxi-v4').reset()\nprint([0][state])\n") as app:
        await app.until(r"Line 3 raised TypeError[\s\S]*reset returns a pair")
        for key in ("n", "space", "f", "e", "p", "v"):
            await app.press(key)
        await app.until(lambda: not app.main.worker.pending)
        assert "Error, the run is kept" not in app.text()
        assert "Q-table" not in app.text()
