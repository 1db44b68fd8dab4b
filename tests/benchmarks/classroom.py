"""Thirty visitors on `qlterm serve`, each training at watching speed but one, who runs flat out."""

import os
import random
import re
import select
import time
from pathlib import Path

import numpy as np

from tests.benchmarks.common import heading, row
from tests.ssh import Host, alive, ssh, wait_for
from tests.terminal import Terminal

VISITORS = 30


def pump(terminals, done):
    """Read every visitor's line, without parsing it, until `done`."""
    by_descriptor, start = {terminal.fd: terminal for terminal in terminals}, time.perf_counter()
    while not done():
        assert time.perf_counter() - start < 30
        for descriptor in select.select(list(by_descriptor), [], [], 0.005)[0]:
            by_descriptor[descriptor].output += os.read(descriptor, 1 << 16)
    return time.perf_counter() - start


def answer(terminals, terminal, keys, expected):
    sent = len(terminal.output)
    os.write(terminal.fd, keys)
    return pump(terminals, lambda: expected in terminal.output[sent:])


def rest(terminals, length):
    end = time.perf_counter() + length
    pump(terminals, lambda: time.perf_counter() > end)


def megabytes(pid):
    return int(re.search(r"Pss:\s+(\d+)", Path(f"/proc/{pid}/smaps_rollup").read_text())[1]) / 1024


def main(folder: Path):
    terminals, frames, dice = [], [], random.Random(0)
    with Host(folder, VISITORS) as host:
        for number, key in enumerate(host.keys):
            terminals.append(terminal := Terminal(ssh(host.port, key, user=f"visitor{number}")))
            frames.append(answer(terminals, terminal, b"", b"PAUSED"))
            # One sets a huge budget and finishes; the others pick 8 steps a second.
            answer(terminals, terminal, b"+ " if number else b"t" + b"\x1b[B" * 11 + b"1e12\rf", b"TRAINING")
        rest(terminals, 3)
        keys = []
        for _ in range(100):
            terminal = dice.choice(terminals[1:])
            keys += [answer(terminals, terminal, b" ", word) for word in (b"PAUSED", b"TRAINING")]
            rest(terminals, 0.15)
        family = host.family()
        memory = sum(map(megabytes, family)) / VISITORS
        flat_out = terminals[0].text().split("\n")[0].split("·")[-1].strip()
    wait_for(lambda: not any(map(alive, family)), 5)
    heading(f"{VISITORS} visitors", "Measured")
    row("Key, median and 95th percentile", f"{1000 * np.median(keys):.0f} and {1000 * np.percentile(keys, 95):.0f} ms")
    row("First frame from starting `ssh`, median and slowest", f"{np.median(frames):.2f} and {max(frames):.2f} s")
    row("Proportional memory each, the server's included", f"{memory:.0f} MB")
    row("The one at full speed", flat_out)
    row("Processes left behind", sum(map(alive, family)))
