"""One agent's steps a second, beside the peers and specialised C."""

import json
import subprocess
import sys
from pathlib import Path
from statistics import median

import gymnasium

import qlterm
from qlterm.learning.methods import METHODS
from tests.benchmarks.common import HERE, WORK, WORLD, flags, heading, peer, row
from tests.terminal import QLTERM


def rate(world=WORLD, steps=50_000_000, **options):
    policy = qlterm.train(world, steps=steps, **WORK | options)
    return policy.steps / policy.seconds


def peak_megabytes(steps):
    watch = "import resource,subprocess as s,sys;s.run(sys.argv[1:],capture_output=True,check=True);"
    watch += "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    command = [sys.executable, "-c", watch, QLTERM, "train", WORLD, *flags(WORK | {"steps": steps})]
    return int(subprocess.run(command, capture_output=True, check=True).stdout) / 1024


def main(folder: Path):
    subprocess.run(["cc", "-O3", "-march=native", HERE / "ceiling.c", "-o", folder / "ceiling"], check=True)

    def ceiling():
        return json.loads(subprocess.run([folder / "ceiling"], capture_output=True, check=True).stdout)["c_ceiling"]

    def wrapped():
        return rate(gymnasium.wrappers.TransformReward(gymnasium.make(WORLD), lambda reward: reward), 200_000)

    racers = {"specialised C": ceiling, "tutorial loop": lambda: peer("tutorial_loop")}
    for name, method in METHODS.items():
        steps = 5_000_000 if method.group == "Planning" or name == "reinforce" else 50_000_000
        racers[f"qlterm {method.title}"] = lambda name=name, steps=steps: rate(steps=steps, algorithm=name)
    racers["qlterm Q-learning through env.step"] = wrapped
    rounds = [{name: racer() for name, racer in racers.items()} for _ in range(5)]
    rates = {name: median(one[name] for one in rounds) for name in racers}
    rates |= {"table-rl": peer("table_rl"), "gymnax, one agent": peer("gymnax_1_agent")}
    heading("Loop", "Steps a second", "× tutorial", "× C")
    for name, speed in rates.items():
        if speed:
            row(
                name,
                f"{speed / 1e6:.3g} M",
                f"{speed / rates['tutorial loop']:.4g}",
                f"{speed / rates['specialised C']:.2g}",
            )
    heading("Steps", "Peak memory")
    for steps in (10**7, 10**9):
        row(f"{steps:,}", f"{peak_megabytes(steps):.0f} MB")
