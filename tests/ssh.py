"""A real OpenSSH server and client on loopback, a link of limited speed, and `qlterm serve`."""

import os
import re
import select
import shutil
import signal
import socket
import subprocess
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path

from tests.terminal import QLTERM

SSHD = shutil.which("sshd") or shutil.which("/usr/sbin/sshd")
QUIET = ["-F", "none", "-o", "StrictHostKeyChecking=no", "-o", "UserKnownHostsFile=/dev/null", "-o", "LogLevel=ERROR"]


def wait_for(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.01)
    return result


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def new_key(path):
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", path], check=True)
    return Path(f"{path}.pub").read_text()


def ssh(port, key=None, *options, user=None):
    how = (
        ["-i", str(key), "-o", "IdentitiesOnly=yes", "-o", "BatchMode=yes"]
        if key
        else ["-o", "PubkeyAuthentication=no"]
    )
    return ["ssh", *QUIET, *how, "-p", str(port), *options, *(["-l", user] if user else []), "127.0.0.1"]


def listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def openssh(folder):
    """Yields the port, and the key that opens it."""
    port = free_port()
    new_key(folder / "host")
    (folder / "allowed").write_text(new_key(folder / "key"))
    with suppress(OSError):
        Path("/run/sshd").mkdir(exist_ok=True)
    settings = [f"AuthorizedKeysFile={folder / 'allowed'}", "StrictModes=no", "ListenAddress=127.0.0.1", "PidFile=none"]
    command = [SSHD, "-D", "-f", "/dev/null", "-h", folder / "host", "-p", str(port), *(f"-o{s}" for s in settings)]
    with subprocess.Popen(command) as server:
        try:
            wait_for(lambda: listening(port))
            yield port, folder / "key"
        finally:
            server.terminate()


@contextmanager
def throttled(port, bytes_per_second):
    """Yields a port that leads to `port`, for one connection, and queues what the line cannot yet carry."""
    listener = socket.create_server(("127.0.0.1", 0))

    def carry():
        with suppress(OSError), listener.accept()[0] as client, socket.create_connection(("127.0.0.1", port)) as server:
            for end in (client, server):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while True:
                for source in select.select([client, server], [], [])[0]:
                    if not (data := source.recv(256)):
                        return
                    time.sleep(len(data) / bytes_per_second * (source is server))
                    (client if source is server else server).sendall(data)

    threading.Thread(target=carry, daemon=True).start()
    with listener:
        yield listener.getsockname()[1]


class Host:
    """`qlterm serve`, with a key for each of `visitors`."""

    def __init__(self, folder, visitors=0, *options):
        self.folder, self.log = folder, folder / "log"
        self.keys = [folder / f"key{number}" for number in range(visitors)]
        if visitors and not (folder / "allowed").exists():
            (folder / "allowed").write_text("".join(map(new_key, self.keys)))
        allowed = ["--authorized-keys", str(folder / "allowed")] * bool(visitors)
        environment = os.environ | {"QLTERM_HOME": str(folder / "home"), "HOST_SECRET": "not for visitors"}
        with self.log.open("w") as log:
            command = [QLTERM, "serve", "--port", "0", *allowed, *options]
            self.process = subprocess.Popen(command, stdout=log, stderr=log, env=environment, cwd=folder)
        self.port = int(self.said(r"ssh -p (\d+)")[1])

    def said(self, pattern):
        return wait_for(lambda: re.search(pattern, self.log.read_text()), 60)

    def family(self):
        """The server's process, and all below it."""
        found = [self.process.pid]
        for pid in found:
            for children in Path(f"/proc/{pid}/task").glob("*/children"):
                with suppress(OSError):
                    found += map(int, children.read_text().split())
        return found

    def stop(self):
        self.process.send_signal(signal.SIGINT)
        return self.process.wait(30)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()


def alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False
