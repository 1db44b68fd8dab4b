"""Many runs at once."""

import tracemalloc
from pathlib import Path
from statistics import median

import qlterm
from tests.benchmarks.common import WORK, WORLD, heading, peer, row, seconds


def agents(steps, workers):
    return 1024 * steps / seconds(lambda: qlterm.compare(WORLD, runs=1024, steps=steps, workers=workers, **WORK))


def peak_megabytes(runs):
    tracemalloc.start()
    qlterm.compare("cliff", runs=runs, episodes=50, seed=0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def main(folder: Path):
    agents(1000, 2)  # compiles
    gymnax = peer("gymnax_1024_agents")
    heading("1,024 agents", "One core", "Two cores", "Gain", "× gymnax vmap")
    for steps in (5000, 100_000):
        one, two = map(median, zip(*((agents(steps, 1), agents(steps, 2)) for _ in range(5)), strict=True))
        row(
            f"{steps:,} steps each",
            f"{one / 1e6:.0f} M",
            f"{two / 1e6:.0f} M",
            f"{two / one:.2f}",
            f"{two / gymnax:.0f}" if gymnax else "–",
        )
    heading("Otherwise", "Measured")
    if gymnax:
        row("gymnax vmap, 1,024 agents of 5,000 steps", f"{gymnax / 1e6:.1f} M steps a second")
    qlterm.compare(experiment="cliff", runs=2)
    row(
        "1,000 runs of `cliff` for three methods",
        f"{seconds(lambda: qlterm.compare(experiment='cliff', runs=1000)):.2f} s",
    )
    row("Memory for 2,000 and 20,000 runs", f"{peak_megabytes(2000):.1f} and {peak_megabytes(20_000):.1f} MB")
