"""The app through a real OpenSSH server: bytes, frames, a throttled link, and the cost of a pause."""

import time
from pathlib import Path
from statistics import median

from tests.benchmarks.app import latencies
from tests.benchmarks.common import heading, row
from tests.ssh import openssh, ssh, throttled
from tests.terminal import QLTERM, Terminal


def remote(port, key, folder, *arguments, source=""):
    command = (
        f"PYTHONPATH={source} QLTERM_HOME={folder} COLORTERM=truecolor {QLTERM} {' '.join(arguments)} --steps {10**12}"
    )
    terminal = Terminal([*ssh(port, key, "-t"), command])
    terminal.until("PAUSED")
    terminal.press("n", r"step 1\b")
    terminal.wait(1)
    return terminal


def traffic(terminal, length=5.0):
    """Bytes a second, and the different step counts shown a second."""
    sent, seen, end = len(terminal.output), set(), time.perf_counter() + length
    while time.perf_counter() < end:
        terminal.wait(0.02)
        seen.add(terminal.text().split("\n")[0])
    return (len(terminal.output) - sent) / length, (len(seen) - 1) / length


def main(folder: Path):
    with openssh(folder) as (port, key):
        heading("World, speed", "kB/s", "Frames a second", "Key, median")
        for world, speed in [("frozenlake", "auto"), ("frozenlake", "2"), ("cliff", "2"), ("windy", "8"),
                             ("frozenlake", "8"), ("frozenlake", "300"), ("FrozenLake8x8-v1", "max"), ("taxi", "30"),
                             ("taxi", "max"), ("blackjack", "max"), ("mountain-car", "max"), ("cart-pole", "30"),
                             ("random:64:1 --slippery", "max")]:  # fmt: skip
            with remote(port, key, folder, world, "--speed", speed) as terminal:
                terminal.press("space", "TRAINING")
                sent, frames = traffic(terminal)
                terminal.press("space", "PAUSED")
                key_time = median(latencies(terminal, 7))
            row(f"{world}, {speed}", f"{sent / 1000:.1f}", f"{frames:.1f}", f"{1000 * key_time:.0f} ms")
        heading("Otherwise", "Measured")
        with throttled(port, 16_000) as slow, remote(slow, key, folder, "taxi", "--speed", "max") as terminal:
            worst = 0
            for _ in range(4):
                terminal.press("space", "TRAINING")
                terminal.wait(4)
                worst = max(worst, terminal.press("space", "PAUSED"))
        row("Pause shows at 128 kbit/s, slowest of 4", f"{1000 * worst:.0f} ms")
    with Terminal([QLTERM]) as terminal:
        terminal.until("PAUSED")
        terminal.press("n", r"step 1\b")
        terminal.wait(2)
        idle = terminal.meter(10)
        row("Paused", f"{idle['bytes_per_s']} bytes a second, {idle['cpu']:.1%} of a core")
        terminal.key("q")
        terminal.exit()
        row("Quit", f"{time.perf_counter() - terminal.mark:.2f} s")
