"""The installed `qlterm`, in real pseudo-terminals, tmux and OpenSSH."""

import os
import re
import shutil
import signal
import subprocess
import sys
import termios
from pathlib import Path

import pytest

import qlterm
from qlterm.storage import library
from tests.ssh import SSHD, openssh, ssh, wait_for
from tests.terminal import QLTERM, Terminal

FOREVER = ["--speed", "max", "--steps", "1e12"]


def restored(terminal):
    output = terminal.output
    return all(
        output.rfind(f"\x1b[?{mode}l".encode()) > output.rfind(f"\x1b[?{mode}h".encode()) >= 0 for mode in (1049, 1003)
    )


def training(terminal):
    terminal.until("PAUSED")
    terminal.press("space", r"TRAINING.*step \d+,\d")


def test_step_train_play_save_quit_and_load():
    with Terminal([QLTERM, "--seed", "0"]) as terminal:
        terminal.until("PAUSED.*episode 0 · step 0")
        terminal.press("n", r"(?s)step 1\b.*Explored: chose")
        terminal.press("space", "TRAINING")
        terminal.press("f", "PLAYBACK")
        terminal.until("won 1 of 1")
        terminal.press("s enter", "Saved")
        terminal.key("q")
        assert (terminal.exit(), restored(terminal)) == (0, True)
    assert qlterm.load("saves/frozenlake.npz").q.tobytes() == qlterm.train(seed=0).q.tobytes()
    for command, keys in (
        ([QLTERM], "l enter"),
        ([QLTERM, "--continue"], ""),
        ([QLTERM, "play", "saves/frozenlake.npz"], ""),
    ):
        with Terminal(command) as terminal:
            terminal.until("Q-table")
            terminal.press(keys, r"(?s)\*0.774.*wins 100%")
            terminal.key("ctrl+c")
            assert terminal.exit() == 0


def test_keys_typed_in_a_burst_are_all_carried_out():
    with Terminal([QLTERM, "--seed", "0"]) as terminal:
        terminal.until("PAUSED")
        os.write(terminal.fd, b"eee")
        terminal.until("PAUSED.*episode 3 ")
        os.write(terminal.fd, b"nslast\rq")
        assert terminal.exit() == 0
    assert qlterm.load("saves/last.npz").steps == qlterm.train(seed=0, episodes=3).steps + 1


@pytest.mark.parametrize("number", [signal.SIGHUP, signal.SIGTERM])
def test_a_signal_autosaves_and_restores_the_terminal(number):
    with Terminal([QLTERM, *FOREVER]) as terminal:
        training(terminal)
        os.kill(terminal.pid, number)
        assert (terminal.exit(), restored(terminal)) == (0, True)
    assert qlterm.load(library.latest_autosave()).steps > 1000


def test_a_terminal_that_closes_without_a_signal():
    master, slave = os.openpty()  # not its controlling terminal, so no SIGHUP comes
    with subprocess.Popen([QLTERM, *FOREVER], stdin=slave, stdout=slave, stderr=slave, start_new_session=True) as app:
        os.close(slave)
        seen = b""
        for key, word in ((b"", b"PAUSED"), (b" ", b"steps/s")):
            os.write(master, key)
            while word not in seen:
                seen += os.read(master, 1 << 16)
        os.close(master)
        assert app.wait(10) == 0
    assert qlterm.load(library.latest_autosave()).steps > 0


def test_a_stalled_link_stalls_neither_training_nor_quitting():
    with Terminal([QLTERM, "taxi", "--speed", "max", "--steps", "1e12"], (140, 45)) as terminal:
        training(terminal)
        seen = terminal.count("step")
        line = os.open(f"/proc/{terminal.pid}/fd/0", os.O_RDWR | os.O_NOCTTY)
        termios.tcflow(line, termios.TCOOFF)  # nothing more gets through

        def seconds_of_work():
            return int(Path(f"/proc/{terminal.pid}/stat").read_text().rpartition(")")[2].split()[11]) / 100

        start = seconds_of_work()
        wait_for(lambda: seconds_of_work() > start + 1.5)
        terminal.key("q")
        assert terminal.exit() == 0
        os.close(line)
    assert qlterm.load(library.latest_autosave()).steps > seen + 10_000_000


def test_noise_on_the_line_is_no_key():
    with Terminal([QLTERM]) as terminal:
        terminal.until("PAUSED")
        os.write(terminal.fd, b"\x1b[M#\x90!\xff\xfe\x1b[M#qq")
        terminal.press("n", r"step 1\b")
        assert terminal.exit(0) is None


def test_quitting_does_not_wait_for_the_compiler(tmp_path):
    with Terminal([QLTERM], env={"NUMBA_CACHE_DIR": str(tmp_path / "cache")}) as terminal:
        terminal.until("starting the engine")
        terminal.key("q")
        assert (terminal.exit(), restored(terminal)) == (0, True)
    assert not list(tmp_path.rglob("*.nbc"))


def test_a_crash_autosaves_and_exits_non_zero():
    code = "import qlterm.ui.screens.main as m, qlterm.cli.main as c; m.Main._next_view = lambda _: 1 / 0; c.main()"
    with Terminal([sys.executable, "-c", code]) as terminal:
        terminal.until("PAUSED")
        terminal.press("n", r"step 1\b")
        terminal.key("v")
        assert (terminal.exit(), restored(terminal)) == (1, True)
    assert qlterm.load(library.latest_autosave()).steps == 1


def test_nothing_is_sent_while_paused():
    with Terminal([QLTERM]) as terminal:
        terminal.until("PAUSED")
        terminal.press("n", r"(?s)step 1\b.*optimal 100%")
        terminal.press("s", "Save as")
        terminal.wait(1.5)  # the step is acted out
        assert terminal.meter(1.2)["bytes_per_s"] == 0


@pytest.mark.parametrize(
    ("flags", "env"), [(["--ascii"], {}), ([], {"PYTHONIOENCODING": "latin-1"}), ([], {"LC_ALL": "C"})]
)
def test_ascii(flags, env):
    with Terminal([QLTERM, *flags], env=env) as terminal:
        terminal.until("PAUSED")
        terminal.press("f", "PLAYBACK")
        terminal.press("?", "Bellman|Agent")
        terminal.press("q s 界 é", "Save as")
        terminal.press("enter g", "Whiteout")
        assert terminal.output.isascii()


@pytest.mark.parametrize(
    ("env", "forbidden"),
    [
        ({"COLORTERM": ""}, rb"[34]8;2;"),
        ({"COLORTERM": "", "TERM": "xterm"}, rb"[34]8;[25];"),
        ({"NO_COLOR": "1"}, rb"\x1b\[([\d;]*;)?([34][0-8]|9[0-7])(;[\d;]*)?m"),
    ],
)
def test_fewer_colours(env, forbidden):
    with Terminal([QLTERM], env=env) as terminal:
        terminal.until("PAUSED")
        terminal.press("f", r"(?s)PLAYBACK.*won 1 of 1")
        assert not re.search(forbidden, terminal.output)


def test_a_name_cannot_command_the_terminal():
    Path(name := "lake[v2]\x1b]0;x\x07.txt").write_text("SG")
    with Terminal([QLTERM, name]) as terminal:
        terminal.until(r"lake\[v2\]")
        assert b"\x1b]0;" not in terminal.output


def test_the_app_shows_when_errors_are_redirected():
    with Terminal(["sh", "-c", f"{QLTERM} 2>log"]) as terminal:
        terminal.until("PAUSED")
        terminal.key("q")
        assert (terminal.exit(), Path("log").read_text()) == (0, "")


@pytest.mark.skipif(not shutil.which("tmux"), reason="needs tmux")
def test_in_tmux_across_a_reattach():
    tmux = ["tmux", "-u", "-f", "/dev/null", "-L", f"qlterm-{os.getpid()}"]
    try:
        with Terminal([*tmux, "new", QLTERM]) as terminal:
            terminal.until("PAUSED")
            terminal.press("n", r"step 1\b")
        with Terminal([*tmux, "attach"], (140, 45)) as terminal:
            terminal.until("The latest update")
            terminal.press("n", r"step 2\b")
    finally:
        subprocess.run([*tmux, "kill-server"])


@pytest.mark.skipif(not SSHD, reason="needs OpenSSH's server")
def test_through_openssh(tmp_path, home):
    command = f"QLTERM_HOME={home} {QLTERM} blackjack {' '.join(FOREVER)}"
    with openssh(tmp_path) as (port, key):
        refused = subprocess.run([*ssh(port, key), command], capture_output=True, text=True, stdin=subprocess.DEVNULL)
        assert (refused.returncode, "ssh -t" in refused.stderr) == (2, True)
        with Terminal([*ssh(port, key, "-t"), command]) as terminal:
            training(terminal)
            terminal.wait(0.5)
            assert 0 < terminal.meter(2)["bytes_per_s"] < 20_000
        assert qlterm.load(wait_for(library.autosaves)[0]).steps > 1000  # the link was cut


def test_nothing_outside_serve_needs_unix():
    code = """
import importlib, pkgutil, sys, asyncio, multiprocessing, subprocess, gymnasium, joblib, numba, qlterm
sys.modules.update(dict.fromkeys(["fcntl", "termios", "tty", "pty", "resource", "pwd"]))
for module in pkgutil.walk_packages(qlterm.__path__, "qlterm."):
    if not module.name.startswith(("qlterm.serve.", "qlterm.ui.terminal.driver")):
        importlib.import_module(module.name)
"""
    subprocess.run([sys.executable, "-c", code], check=True)
