"""The textbook's figures: how long each takes, three beside plain NumPy, and what a trace costs."""

import subprocess
from pathlib import Path
from statistics import median

import numpy as np

import qlterm
from qlterm.lab.book import FIGURES, OpenFigure
from qlterm.lab.lab import Lab
from qlterm.lab.workspace import Workspace
from qlterm.learning.run import Run
from qlterm.worlds.catalog import open_world
from tests.benchmarks import plain
from tests.benchmarks.common import WORK, heading, row, seconds
from tests.terminal import QLTERM

PLAIN = {"bandit": (plain.bandit, 100, "final_return"), "cliff": (plain.cliff, 20, "final_return")}
PLAIN |= {"maze": (plain.maze, 40, "final_steps")}


def race(experiment, **options):
    return qlterm.compare(experiment=experiment, seed=0, progress=False, **options)


def one_run(name):
    lab = Lab(Run(open_world("frozenlake"), {}), autosaves=False)
    OpenFigure(name, seed=0).prepare(Workspace())(lab)
    lab.finish()
    while lab.running and not lab.run.ending:
        lab.tick(0)


def figures():
    heading("Figure", "Variants × runs", "Seconds", "As a command")
    for name, figure in FIGURES.items():
        if not figure.race:
            one_run(name)
            row(figure.place, "one", f"{median(seconds(lambda name=name: one_run(name)) for _ in range(3)):.2f}", "")
            continue
        result, command = race(figure.race), [QLTERM, "compare", "--experiment", figure.race]
        took = median(seconds(lambda figure=figure: race(figure.race)) for _ in range(3))
        typed = seconds(lambda it=command: subprocess.run(it, capture_output=True, check=True))
        row(figure.place, f"{len(result.variants)} × {result.runs:,}", f"{took:.2f}", f"{typed:.2f}")
    row("Figure 6.3, more runs", "15 × 2,000", f"{seconds(lambda: race('cliff-step-size', runs=2000)):.1f}", "")


def beside_numpy():
    heading("Figure", "Plain NumPy, s", "qlterm, s", "Ratio", "On one core", "Their results", "Ours")
    dice = np.random.default_rng(0)
    for name, (function, runs, summary) in PLAIN.items():
        found, result = [], race(name)
        theirs = (
            sum(seconds(lambda it=function, to=found: to.append(it(dice))) for _ in range(runs)) * result.runs / runs
        )
        both, one = (median(seconds(lambda it=name, n=n: race(it, workers=n)) for _ in range(5)) for n in (2, 1))
        results = np.mean(found, axis=0), [variant.summary(summary)[0] for variant in result.variants]
        spelled = (", ".join(f"{value:.3g}" for value in values) for values in results)
        row(
            FIGURES[name].place, f"{theirs:.1f}", f"{both:.3f}", f"{theirs / both:.0f}", f"{theirs / one:.0f}", *spelled
        )
    theirs, ours = seconds(lambda: plain.bandit_all_at_once(dice)), seconds(lambda: race("bandit"))
    row("Figure 2.2, all runs as one array", f"{theirs:.2f}", f"{ours:.3f}", f"{theirs / ours:.1f}", "", "", "")


def traces():
    heading("Nanoseconds a step, λ 0.9", "8x8", "64x64", "Ratio")
    lakes = [open_world(f"random:{size}:1000", slippery=True) for size in (8, 64)]
    for method in ("sarsa-lambda", "q-lambda", "td"):

        def cost(lake, method=method):
            policy = qlterm.train(lake, algorithm=method, lam=0.9, steps=5_000_000, **WORK)
            return 1e9 * policy.seconds / policy.steps

        small, large = np.median([[cost(lake) for lake in lakes] for _ in range(5)], axis=0)
        row(method, f"{small:.0f}", f"{large:.0f}", f"{large / small:.2f}")
    small, large = (
        qlterm.train(f"random:{size}:1000", algorithm="sarsa-lambda", lam=0.9, steps=5_000_000, seed=0)
        for size in (8, 64)
    )
    costs = [1e9 * policy.seconds / policy.steps for policy in (small, large)]
    row("sarsa-lambda by `auto`, on firm ice", *(f"{cost:.0f}" for cost in costs), f"{costs[1] / costs[0]:.2f}")


def main(folder: Path):
    figures()
    beside_numpy()
    traces()
