"""The solver beside its peers; the largest lake through the command line; and the largest MDP."""

import json
import os
import subprocess
import tracemalloc
from pathlib import Path
from statistics import geometric_mean, median

import numpy as np

import qlterm
from tests.benchmarks.common import HERE, heading, row, seconds
from tests.benchmarks.solvers import PROBLEMS, tangle
from tests.terminal import QLTERM

SEEDS = (101, 102, 103)  # the solver was tuned on 0 and 1


def own(transitions, rewards, gamma):
    """Each time on an MDP that has not been solved before, so that nothing is cached."""
    times = []
    for _ in range(4):
        world = qlterm.MDP(transitions, rewards)
        times.append(seconds(lambda world=world: qlterm.solve(world, gamma)))
    return median(times[1:]), qlterm.solve(world, gamma).v


def main(folder: Path):
    heading("Problem", "QuantEcon", "mdpsolver", "qlterm", "× the faster", "Values differ by")
    ratios = []
    for seed in SEEDS:
        command = [os.environ["PEERS"], HERE / "solvers.py", str(seed), folder]
        for name, peers in json.loads(subprocess.run(command, capture_output=True, check=True).stdout).items():
            took, values = own(*PROBLEMS[name](seed))
            ratios.append(min(peers.values()) / took)
            times = (f"{1000 * one:.0f} ms" for one in (*peers.values(), took))
            row(
                f"{name} {seed}",
                *times,
                f"{ratios[-1]:.1f}",
                f"{np.abs(values - np.load(folder / f'{name}.npy')).max():.0e}",
            )
    row("Geometric mean", "", "", "", f"{geometric_mean(ratios):.2f}", "")

    heading("Otherwise", "Measured")
    command = [QLTERM, "train", "random:256:1", "--slippery", "--steps", "1000"]
    took = median(seconds(lambda: subprocess.run(command, capture_output=True, check=True)) for _ in range(3))
    row(f"`{' '.join(command[1:])}`, median of three", f"{took:.1f} s")
    transitions, rewards, gamma = tangle(SEEDS[0], states=400_000)
    tracemalloc.start()
    took = seconds(lambda: qlterm.solve(qlterm.MDP(transitions, rewards), gamma))
    row(
        "A tangle of 20 million outcomes, read and solved",
        f"{took:.1f} s, {tracemalloc.get_traced_memory()[1] >> 20} MB at the peak",
    )
    tracemalloc.stop()
