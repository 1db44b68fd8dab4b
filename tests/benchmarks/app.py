"""Start-up beside a bare Textual app, speed while drawing, and the answer to a key."""

import math
import sys
import time
from itertools import product
from pathlib import Path
from statistics import median

import numpy as np

import qlterm
from qlterm.api.training import prepare
from qlterm.lab.lab import Lab
from qlterm.worlds.names import BUILT_IN
from tests.benchmarks.common import HERE, WORK, WORLD, flags, heading, row, seconds
from tests.benchmarks.speed import rate
from tests.terminal import QLTERM, Terminal


def start_up(command, env=None):
    """Seconds to the first frame, and to the first step, for which the key is pressed at once."""
    with Terminal(command, env=env) as terminal:
        launched, frame = terminal.mark, terminal.until("PAUSED")
        if command[0] == QLTERM:
            terminal.press("n", r"step 1\b")
        return frame, time.perf_counter() - launched


def rate_while_drawing(size):
    with Terminal([QLTERM, WORLD, "--speed", "max", *flags(WORK | {"steps": 10**12})], size) as terminal:
        terminal.until("PAUSED")
        terminal.press("n", r"step 1\b")
        terminal.wait(1)
        terminal.key("space")
        terminal.wait(4)
        terminal.key("space")
        terminal.wait(0.2)
        return terminal.count("step") / 4


def latencies(terminal, presses=20):
    """Seconds from the space bar, during training, until the status line says PAUSED."""
    found = []
    for press in range(presses):
        terminal.press("space", "TRAINING")
        terminal.wait(0.25 + 0.013 * press)
        terminal.key("space")
        sent = len(terminal.output)
        while b"PAUSED" not in terminal.output[sent:]:
            terminal.wait(0.0001)
        found.append(time.perf_counter() - terminal.mark)
        terminal.until("PAUSED")
    return sorted(found)


def main(folder: Path):
    start_up([QLTERM])
    rounds = [(start_up([sys.executable, str(HERE / "bare_app.py")])[0], *start_up([QLTERM])) for _ in range(7)]
    bare, frame, step = map(median, zip(*rounds, strict=True))
    heading("Start-up", "Seconds", "× the bare app's first frame")
    cold = start_up([QLTERM], {"NUMBA_CACHE_DIR": str(folder / "empty")})[1]
    for name, took in {
        "bare Textual app": bare,
        "first frame": frame,
        "first step": step,
        "first step ever": cold,
    }.items():
        row(name, f"{took:.2f}", f"{took / bare:.1f}")
    heading("Training while drawing", "Steps a second", "Share of headless")
    for size in ((80, 24), (140, 45)):
        drawing, headless = map(median, zip(*((rate_while_drawing(size), rate()) for _ in range(3)), strict=True))
        row("x".join(map(str, size)), f"{drawing / 1e6:.0f} M", f"{drawing / headless:.0%}")
    heading("Key at full speed", "Median", "Slowest of 20")
    for world, size in (*product(BUILT_IN, (80, 140)), ("random:256:1", 80), ("random:256:1", 140)):
        with Terminal(
            [QLTERM, world, "--speed", "max", "--steps", str(10**12)], (size, 24 if size == 80 else 45)
        ) as terminal:
            terminal.until("PAUSED")
            terminal.press("n", r"step 1\b")
            terminal.wait(1.5)
            found = latencies(terminal)
        row(f"{world}, {size} columns", f"{1000 * median(found):.0f} ms", f"{1000 * found[-1]:.0f} ms")
    heading("Exact scoring and solving", "Seconds", "Share of default training")
    assert qlterm.train().exact
    for world in ("taxi", "random:256:1"):
        policy = qlterm.train(world, seed=0)
        took = seconds(lambda policy=policy: policy.exact)
        row(world, f"{took:.3f}", f"{took / policy.seconds:.0%}")
    heading("Scoring the curve", "Seconds", "Share of training at full speed", "Points scored")
    for world in ("frozenlake", "taxi", "four-by-three", "random:64:1", "random:256:1"):
        lab = Lab(prepare(world, seed=0).run, math.inf)
        lab.toggle()
        while lab.running and not lab.show:
            start = time.perf_counter()
            lab.tick(0)
            lab.trace.training_seconds += time.perf_counter() - start
        start = time.perf_counter()
        lab.trace.score()
        took, greedy = time.perf_counter() - start, lab.trace.curve(lab.run).greedy[:-1]
        row(world, f"{took:.3f}", f"{took / lab.trace.training_seconds:.0%}", f"{np.isfinite(greedy).mean():.0%}")
