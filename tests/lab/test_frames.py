"""Frames and commands are plain data, so a lab can have any number of viewers, anywhere."""

import io
import pickle
import threading
from pathlib import Path

import gymnasium
import pytest

from qlterm.api.training import prepare
from qlterm.lab.commands import Arrow, ChangeSpeed, Do, GoBack, Retune, RunUntil, Unused
from qlterm.lab.draft import Draft
from qlterm.lab.errands import Edit, NotApplied, Save
from qlterm.lab.frame import Mode
from qlterm.lab.lab import Lab
from qlterm.lab.worker import Worker
from qlterm.lab.workspace import Workspace
from qlterm.learning.run import Run
from qlterm.ui.screens.lab import FrameScreen
from qlterm.worlds.world import World
from tests.pilot import running
from tests.ssh import wait_for


class PlainOnly(pickle.Pickler):
    def persistent_id(self, value):
        assert not isinstance(value, Run | World | Lab | gymnasium.Env)


def sent_away(value):
    PlainOnly(file := io.BytesIO()).dump(value)
    return pickle.loads(file.getvalue())


@pytest.mark.parametrize("world", ["frozenlake", "taxi", "blackjack"])
async def test_a_second_screen_draws_the_same_from_a_frame_alone(world):
    async with running(world, (140, 45)) as app:
        await app.press("e e n")
        await app.settled()
        *drawn, _ = app.text().split("\n")  # the footer has the keys of whoever drives
        await app.app.push_screen(FrameScreen(sent_away(app.main.frame)))
        await app.until(lambda: app.text().split("\n")[:2] == drawn[:2])
        assert app.text().split("\n")[-14:-1] == drawn[-13:]


def test_commands_from_afar_and_frames_for_all():
    worker = Worker(Lab(prepare(seed=0).run))
    first, second, replies = [], [], []
    worker.viewers += [first.append, lambda frame: second.append(sent_away(frame))]
    worker.on_reply = replies.append
    threading.Thread(target=worker.serve, daemon=True).start()
    blocked = Draft("blocked", ("SHG",))
    for command in (
        *(Do("drive"), Arrow("down"), Arrow("down"), GoBack(steps=1), Do("leave"), Arrow("up")),
        *(Retune({"alpha": 0.5}), ChangeSpeed(faster=True), Edit(blocked), Save(Path("a.npz"), replace=False)),
        RunUntil("episode", 3),
    ):
        worker.send(sent_away(command))
    wait_for(lambda: worker.frame.progress.episode == 3)
    worker.close()
    seen = [[(frame.mode, frame.progress.step) for frame in frames] for frames in (first, second)]
    assert seen[0][: len(seen[1])] == seen[1]
    assert {(Mode.DRIVING, 2), (Mode.REWINDING, 1), (Mode.TRAINING, 1)} <= set(seen[1])
    assert [type(sent_away(reply)) for reply in replies] == [Unused, NotApplied]


@pytest.mark.parametrize("algorithm", ["q-learning", "double-q"])
def test_a_frame_never_changes(algorithm):
    lab = Lab(prepare(algorithm=algorithm, seed=0).run)
    for command in (Do("episode"), Do("playback"), Do("sweeps"), Do("step"), Do("leave")):
        command.prepare(Workspace())(lab)
        frame = lab.frame()
        before = pickle.dumps(frame)
        lab.step()
        lab.run.advance(3000)
        assert pickle.dumps(frame) == before


def test_an_update_is_not_explained_by_settings_that_came_after_it():
    lab = Lab(prepare(seed=0).run)
    lab.step()
    assert "0.95 ×" in lab.frame().scene.lines[1]
    lab.retune({"gamma": 0.5})
    assert (lab.frame().scene.lines[1], lab.frame().account.terms) == ("", {})
