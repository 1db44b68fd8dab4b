"""How right and how quick `check` is, what watching costs, and how fast a rule of one's own trains."""

import csv
import json
import math
import statistics
import subprocess
import sys
import time
from collections import Counter

import numpy as np

import qlterm
from qlterm.checking.trial import Trial
from qlterm.lab.watching import WatchLab
from tests.benchmarks.common import HERE, WORK, heading, row, seconds
from tests.checking.variations import CARDS, FAULTY, FLAT, LAKE, ONE_STEP, POLE, SOUND, UNUSUAL, changed
from tests.terminal import QLTERM

CASES = HERE.parent / "cases"
OWN_CLASS = """
import random


class Line:
    def reset(self):
        self.at = 0
        return 0

    def step(self, action):
        self.at = max(0, self.at + 2 * action - 1)
        return self.at, -1.0, self.at == 9


env, Q = Line(), [[0.0, 0.0] for _ in range(10)]
for episode in range(300_000):
    s, done = env.reset(), False
    while not done:
        a = random.randrange(2) if random.random() < 0.3 else Q[s].index(max(Q[s]))
        s2, r, done = env.step(a)
        Q[s][a] += 0.1 * (r + 0.9 * max(Q[s2]) - Q[s][a])
        s = s2
"""
WATCHED = {
    "Taxi, an array": changed(ONE_STEP, "range(60)", "range(10_000)"),
    "The lake, an array": changed(LAKE, "range(900)", "range(30_000)"),
    "The cliff, a dict": changed(FLAT, "range(60)", "range(12_000)"),
    "Blackjack, a dict of arrays": changed(CARDS, "range(2500)", "range(60_000)"),
    "CartPole, its own bins": changed(POLE, "range(150)", "range(3000)"),
    "Its own class, an array": changed(
        OWN_CLASS,
        "import random",
        "import random\nimport numpy as np",
        "[[0.0, 0.0] for _ in range(10)]",
        "np.zeros((10, 2))",
        "Q[s].index(max(Q[s]))",
        "int(Q[s].argmax())",
        "300_000",
        "100_000",
    ),
    "Its own class, bare lists": OWN_CLASS,
}


def labelled(folder):
    with (folder / "expected.tsv").open(encoding="utf-8") as file:
        return [
            case | {"path": folder / case["file"]}
            for case in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
        ]


def variations(folder):
    cases = []
    for number, variation in enumerate([*SOUND.values(), *FAULTY.values()]):
        (path := folder / str(number) / "agent.py").parent.mkdir()
        path.write_text(variation.text, "utf-8")
        lines = [n for n, line in enumerate(variation.text.split("\n"), 1) if line.strip().startswith(variation.line)]
        sound = number < len(SOUND)
        case = {"verdict": "sound" if sound else "faulty", "kind": "" if sound else variation.expected}
        cases.append(case | {"path": path, "line": str(lines[0]) if variation.line else ""})
    for number, text in enumerate(UNUSUAL.values(), len(cases)):
        (path := folder / str(number) / "agent.py").parent.mkdir()
        path.write_text(text, "utf-8")
        cases.append({"verdict": "sound", "kind": "", "path": path, "line": ""})
    return cases


def check(*paths):
    start = time.perf_counter()
    done = subprocess.run([QLTERM, "check", "--json", *map(str, paths)], capture_output=True, text=True)
    return json.loads(done.stdout)["scripts"], time.perf_counter() - start


def accuracy(name, cases):
    counts, times = Counter(), []
    for case in cases:
        (found,), took = check(case["path"])
        times.append(took)
        fault = found["faults"][0] if found["faults"] else {}
        named = fault.get("kind") == case["kind"] and case["line"] in ("", str(fault.get("line")))
        counts[case["verdict"], "named" if named else found["verdict"]] += 1
        if not (named or found["verdict"] == case["verdict"] == "sound"):
            print(f"{case['path']}: {found['verdict']} {fault.get('kind')} {fault.get('line')}", file=sys.stderr)
    faulty = sum(case["verdict"] == "faulty" for case in cases)
    sound = [counts["sound", verdict] for verdict in ("sound", "unsure", "faulty")]
    quick = f"{sum(took <= 3 for took in times)} of {len(times)}"
    row(
        name,
        f"{counts['faulty', 'named']} of {faulty}",
        *sound,
        f"{statistics.median(times):.1f}",
        f"{max(times):.1f}",
        quick,
    )


def watched(path):
    """From starting the program to hearing of its end, at full speed, with a frame every fifteenth of a second."""
    start = shown = heard = time.perf_counter()
    lab = WatchLab(Trial(path), math.inf)
    lab.finish()
    while not lab.viewing.process.ended:
        heard = time.perf_counter()
        lab.tick(0)
        if heard > shown + 1 / 15:
            shown = heard
            lab.frame()
    lab.close()
    return heard - start


def by_method(Q, s, a, r, s2, terminated, alpha, gamma):
    Q[s, a] += alpha * (r + gamma * (0.0 if terminated else Q[s2].max()) - Q[s, a])


def by_numpy(Q, s, a, r, s2, terminated, alpha, gamma):
    Q[s][a] += alpha * (r + gamma * np.max(Q[s2, :]) * (not terminated) - Q[s][a])


def expected(Q, s, a, r, s2, terminated, alpha, gamma, epsilon):
    future = (1 - epsilon) * max(Q[s2]) + epsilon * Q[s2].mean()
    Q[s, a] += alpha * (r + gamma * future * (not terminated) - Q[s, a])


def main(folder):
    check(CASES / "scripts" / "taxi.py")  # so that the solver is compiled
    heading("Programs", "Faults named", "Sound: passed", "unsure", "accused", "Median s", "Slowest s", "Within 3 s")
    accuracy("The cases", labelled(CASES / "scripts"))
    accuracy("Variations", variations(folder))
    accuracy("Blind, once missed", labelled(CASES / "blind" / "once-missed"))
    accuracy("Blind, not tuned on", untuned := labelled(CASES / "blind" / "untuned"))
    thirty = [case["path"] for case in untuned[:30]]
    print(f"\nA class of {len(thirty)} in one command: {check(*thirty)[1]:.0f} s")

    heading("Program", "Alone s", "Watched s", "Share of its speed")
    for name, text in WATCHED.items():
        (path := folder / "watched" / "agent.py").parent.mkdir(exist_ok=True)
        path.write_text(text, "utf-8")
        rounds = [
            (seconds(lambda: subprocess.run([sys.executable, path], check=True)), watched(path)) for _ in range(3)
        ]
        alone, under = map(statistics.median, zip(*rounds, strict=True))
        row(name, f"{alone:.1f}", f"{under:.1f}", f"{alone / under:.2f}")

    rules = {"`Q[s2].max()`": by_method, "`np.max(Q[s2, :])`": by_numpy, "Expected SARSA": expected}
    heading("A rule of one's own, over our Q-learning", *rules)
    for world in ("FrozenLake8x8-v1", "taxi", "cliff"):
        times = [
            [
                qlterm.train(world, algorithm=rule, steps=30_000_000, progress=False, **WORK).seconds
                for rule in ("q-learning", *rules.values())
            ]
            for _ in range(3)
        ]
        ours, *own = np.median(times, axis=0)
        row(world, *(f"{ours / took:.2f}" for took in own))
