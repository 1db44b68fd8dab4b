"""`qlterm serve`, with the real OpenSSH client on loopback."""

import os
import re
import shutil
import signal
import socket
import subprocess
from functools import partial
from pathlib import Path

import pytest

import qlterm
from qlterm import QltermError
from qlterm.game.files import find_level
from qlterm.lab.draft import Draft
from qlterm.serve.auth import MOST_DELAY, Auth
from qlterm.serve.confinement import VisitorWorkspace, guard_write
from qlterm.serve.limits import Limits
from qlterm.storage import files
from tests.pilot import keys_to_build
from tests.ssh import QUIET, Host, alive, free_port, new_key, ssh, wait_for
from tests.terminal import Terminal

pytestmark = pytest.mark.skipif(not shutil.which("ssh"), reason="needs OpenSSH's client")


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    with Host(tmp_path_factory.mktemp("host"), 5) as host:
        yield host


def join(host, key, **terminal):
    visitor = Terminal(ssh(host.port, host.keys[key], user=f"visitor{key}"), **terminal)
    visitor.until("PAUSED")
    return visitor


def knock(host, passphrase):
    visitor = Terminal(ssh(host.port, user="ana"))
    visitor.until("assword")
    visitor.type(f"{passphrase}\r")
    return visitor


def test_joining_resizing_dropping_and_returning(host):
    with join(host, 0) as visitor:
        visitor.press("n n n", r"step 3\b")
        visitor.resize(140, 45)
        visitor.until("The latest update")
        level = find_level("two-gifts")
        visitor.press(f"g right right enter {keys_to_build(level, level.solution)}", "Perfect")
        host.said("visitor0 ★3")
    host.said("visitor0 left")
    with join(host, 0) as visitor:
        visitor.until(r"(?s)step 3\b.*Welcome back")
        visitor.press("g", "3 of 96")
        with join(host, 0):
            visitor.until("another window")
    with join(host, 0) as visitor:
        visitor.press("w down down enter", "cliff .firm.")
    with join(host, 0) as visitor:
        visitor.until("cliff .firm.")


def test_stopping_the_server_keeps_a_run_that_is_slow_to_score(tmp_path):
    with Host(tmp_path, 1) as host, join(host, 0) as visitor:
        visitor.press("w s enter", "slippery")
        visitor.press("w", "Choose a world")
        visitor.type("\x1b[F\rrandom:32:1\r")
        visitor.until("random:32:1")
        visitor.type("t" + "\x1b[B" * 5 + "1\x1b[F1000000\r")
        visitor.until("γ 1 ")
        visitor.press("n n n", r"step 3\b")
        assert host.stop() == 0
        visitor.until("Your run and your stars are saved")
    kept = qlterm.load(max(tmp_path.rglob("autosaves/*.npz"), key=os.path.getmtime))
    assert (kept.steps, kept.settings.gamma, kept.world.max_steps) == (3, 1, 1_000_000)


def test_a_name_does_not_open_anothers_folder(host):
    passphrase = host.said(r"Passphrase: +(\S+)")[1]
    with knock(host, passphrase) as ana:
        ana.until("Press Enter")
        own = re.search(r"passphrase is +(\S+)", ana.text())[1]
        ana.press("enter", "PAUSED")
        ana.press("n n", r"step 2\b")
        ana.key("q")
        assert ana.exit() == 0
    with knock(host, passphrase) as impostor:
        impostor.until("Press Enter")
        impostor.press("enter", r"step 0\b")
    with knock(host, "not-the-passphrase") as guesser:
        guesser.until("Permission denied")
    with knock(host, own.upper()) as ana:
        ana.until(r"step 2\b")


def test_nothing_but_qlterm(host, tmp_path):
    def attempt(command):
        return subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL, timeout=20)

    key, target = host.keys[1], f"127.0.0.1:{host.port}"
    new_key(tmp_path / "stranger")
    copy = [*QUIET, "-i", str(key), "-P", str(host.port)]
    refusals = {
        "nothing else": [*ssh(host.port, key, "-tt"), "touch escaped"],
        "ssh -t": ssh(host.port, key, "-T"),
        "Permission denied": ssh(host.port, tmp_path / "stranger"),
        "forwarding failed": ssh(host.port, key, "-W", target),
        "remote port forwarding failed": ssh(
            host.port, key, "-N", "-oExitOnForwardFailure=yes", "-R", f"{free_port()}:{target}"
        ),
        "subsystem request failed": ["sftp", *copy, "127.0.0.1"],
        "and nothing else": ["scp", "-O", *copy, str(key), "127.0.0.1:escaped"],
    }
    for message, command in refusals.items():
        done = attempt(command)
        assert done.returncode != 0
        assert message in done.stdout + done.stderr
    assert not list(host.folder.rglob("escaped"))


def test_a_visitor_stays_in_their_folder(host):
    with join(host, 2) as visitor:
        visitor.type("s../../out\r")
        visitor.until("a name is letters")
        visitor.press("escape", "Q-table")
        visitor.wait(0.2)
        visitor.type("smine\r")
        visitor.until("Saved saves/mine.npz")
        visitor.type("w\x1b[F\rthis:Taxi-v4\r")
        visitor.until("built-in worlds, random lakes")
        assert str(host.folder).encode() not in visitor.output
    assert len(list(host.folder.rglob("mine.npz"))) == 1


def test_one_crash_touches_no_one_else(host):
    with join(host, 3) as bystander:
        before = set(host.family())
        with join(host, 4) as unlucky:
            (pid,) = set(host.family()) - before
            os.kill(pid, signal.SIGKILL)
            unlucky.until("stopped unexpectedly")
        bystander.press("n", r"step 1\b")


def test_it_listens_on_loopback_and_guards_its_host_key(host):
    listening = [
        line.split()[1]
        for line in Path("/proc/net/tcp").read_text().splitlines()
        if f":{host.port:04X} 00000000:0000" in line
    ]
    assert listening == [f"{socket.inet_aton('127.0.0.1')[::-1].hex().upper()}:{host.port:04X}"]
    assert (host.folder / "home/serve/host_key").stat().st_mode & 0o777 == 0o600


def test_seats_idling_and_stopping(tmp_path):
    with Host(tmp_path, 2, "--visitors", "1", "--idle-minutes", "0.05") as host, join(host, 0) as first:
        fingerprint = host.said(r"SHA256:\S+")[0]
        with Terminal(ssh(host.port, host.keys[1])) as second:
            second.until("seats are taken")
        while "You were idle" not in first.text():  # resizing is no sign of life
            first.resize(80 + len(first.output) % 2, 24)
            first.wait(0.2)
    with Host(tmp_path, 2) as host, join(host, 1) as visitor:
        assert host.said(r"SHA256:\S+")[0] == fingerprint
        visitor.press("+ + + + + + + + + + + + + n", r"step 1\b")
        family = host.family()
        assert host.stop() == 0
        visitor.until("host has stopped the server")
        wait_for(lambda: not any(map(alive, family)))
    assert sorted(qlterm.load(path).steps for path in tmp_path.rglob("autosaves/*.npz")) == [0, 1]


def test_a_login_without_a_session_is_closed(host):
    idler = subprocess.run(ssh(host.port, host.keys[1], "-N"), capture_output=True, timeout=60)
    assert b"Sorry" in idler.stderr


def test_guessing_slows_an_address_but_never_bars_it(tmp_path):
    auth = Auth(tmp_path, None, "open-sesame", 1)
    assert [auth.by_passphrase("guess", "a") for _ in range(100)] == [None] * 100
    assert (auth.delay("a"), auth.delay("b")) == (MOST_DELAY, 0)
    assert auth.by_passphrase("Open Sesame", "a").issued


@pytest.mark.parametrize(
    "name", ["../x", "/etc/passwd", "~/x", "a/b", "..", ".hidden", "a\\b", "os:path", "Acrobot-v1", "random:33"]
)
def test_names_that_a_visitor_cannot_use(name):
    workspace = VisitorWorkspace(side=32)
    with pytest.raises(QltermError):
        workspace.world(name)
    if name != "Acrobot-v1":
        with pytest.raises(QltermError):
            workspace.to_read(name)


def test_an_unfinished_map_is_kept_in_a_full_folder(monkeypatch):
    monkeypatch.setattr(files, "guards", [partial(guard_write, Limits(files=1))])
    workspace = VisitorWorkspace(unfinished=[Draft("mine", ("SHG",))])
    files.write(workspace.to_write("first"), b"x")
    with pytest.raises(QltermError, match="full"):
        files.write(workspace.to_write("second.map"), b"x")
    workspace.keep_unfinished()
    assert [path.read_text() for path in workspace.maps()] == ["SHG\n"]


def test_the_quota(home):
    (home / "autosaves").mkdir(parents=True)
    for age in range(3):
        (path := home / "autosaves" / f"{age}.npz").write_bytes(bytes(300))
        os.utime(path, (1e9 - age,) * 2)
    limits = Limits(megabytes=0.001)
    guard_write(limits, Path("new"), 300)
    assert sorted(path.stem for path in (home / "autosaves").iterdir()) == ["0", "1"]
    for path, size in ((Path("saves/new"), 800), (Path("../elsewhere"), 1)):
        with pytest.raises(QltermError):
            guard_write(limits, path, size)
