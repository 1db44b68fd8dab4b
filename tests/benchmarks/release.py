"""Speed, start-up and the line, beside the release. The two take turns, so that a noisy machine slows both."""

import compileall
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

from qlterm.learning.methods import METHODS
from tests.benchmarks.app import latencies, start_up
from tests.benchmarks.common import HERE, WORK, WORLD, heading, row, seconds
from tests.benchmarks.line import remote, traffic
from tests.released.pins import METHODS as RELEASED
from tests.ssh import openssh
from tests.terminal import QLTERM

RELEASE = "a80a98b"
ROOT = HERE.parents[1]
RATES = """
import json, sys, qlterm
def rate(world, options):
    return max((policy := qlterm.train(world, **options)).steps / policy.seconds for _ in range(3))
print(json.dumps({name: rate(*job) / 1e6 for name, job in json.loads(sys.argv[1]).items()}))
"""
STEPS = {"dyna-q": 1_000_000, "reinforce": 2_000_000}


def training(source):
    jobs = {
        f"{method.title}, M steps/s": (WORLD, WORK | {"algorithm": name, "steps": STEPS.get(name, 10_000_000)})
        for name, method in METHODS.items()
        if name in RELEASED
    }
    jobs["Rainy Taxi, M steps/s"] = ("taxi", WORK | {"slippery": True, "steps": 10_000_000})
    jobs["Blackjack, M steps/s"] = ("blackjack", WORK | {"steps": 30_000})
    command = [sys.executable, "-P", "-c", RATES, json.dumps(jobs)]
    environment = os.environ | {"PYTHONPATH": str(source)}
    return json.loads(subprocess.run(command, env=environment, capture_output=True, check=True).stdout)


def starting(source):
    variables = {"PYTHONPATH": str(source)}

    def command(*words):
        run = [QLTERM, *words]
        return min(
            seconds(lambda: subprocess.run(run, env=os.environ | variables, capture_output=True, check=True))
            for _ in range(3)
        )

    frame, step = start_up([QLTERM], variables)
    with tempfile.TemporaryDirectory() as empty:
        _, ever = start_up([QLTERM], variables | {"NUMBA_CACHE_DIR": empty})
    return {
        "`--help`, s": command("--help"),
        "`train`, s": command("train", "--seed", "0"),
        "First frame, s": frame,
        "First step, s": step,
        "First step ever, s": ever,
    }


def over_ssh(source, port, key, folder):
    found = {}
    for world, speed in (("frozenlake", "8"), ("taxi", "max")):
        with remote(port, key, folder, world, "--speed", speed, "--seed", "0", source=source) as terminal:
            terminal.press("space", "TRAINING")
            sent, frames = traffic(terminal, 3)
            terminal.press("space", "PAUSED")
            answer = median(latencies(terminal, 11))
        case = f"SSH, {world} at {speed}"
        found |= {f"{case}, kB/s": sent / 1000, f"{case}, frames/s": frames, f"{case}, key in ms": 1000 * answer}
    return found


def main(folder: Path):
    (released := folder / "released").mkdir()
    archive = subprocess.run(["git", "archive", RELEASE, "qlterm", "saves"], cwd=ROOT, capture_output=True, check=True)
    subprocess.run(["tar", "-x", "-C", released], input=archive.stdout, check=True)
    sources = (released, ROOT)
    for source in sources:
        compileall.compile_dir(source / "qlterm", quiet=1)
        starting(source)
    heading("Figure", RELEASE, "Now", "Ratio")
    with openssh(folder) as (port, key):
        for measure, rounds in ((training, 5), (starting, 7), (lambda source: over_ssh(source, port, key, folder), 5)):
            before, now = zip(*([measure(source) for source in sources] for _ in range(rounds)), strict=True)
            for name in now[0]:
                then, today = (median(one[name] for one in found) for found in (before, now))
                row(name, f"{then:.3g}", f"{today:.3g}", f"{today / then:.2f}")
