"""Every feature, through each interface, on a small input, a usual one and one ten times as large."""

import math
import subprocess
from pathlib import Path

import qlterm
from qlterm.lab.lab import Lab
from qlterm.learning.methods import METHODS
from qlterm.learning.run import Run
from qlterm.worlds.catalog import open_world
from tests.benchmarks.common import WORK, WORLD, heading, row, seconds
from tests.terminal import QLTERM, Terminal

SIZES = ("random:5:900", "random:25:900", "random:80:900", "random:256:900")


def cells(name, times):
    row(name, *(f"{took:.3f}" if took < 1 else f"{took:.1f}" for took in times))


def in_python(name, folder):
    done, save = {}, folder / "timed.npz"
    done["build the world"] = seconds(lambda: done.update(world=open_world(name)))
    world = done.pop("world")
    done["train with the defaults"] = seconds(lambda: done.update(policy=qlterm.train(world, seed=0)))
    policy = done.pop("policy")
    done["solve and score"] = seconds(lambda: policy.exact)
    done["evaluate"] = seconds(lambda: qlterm.evaluate(policy))
    done["save"] = seconds(lambda: policy.save(save))
    done["load"] = seconds(lambda: qlterm.load(save))
    for suffix in (".csv", ".json", ".npy"):
        policy.export(table := save.with_suffix(suffix))
        done[f"import {suffix}"] = seconds(lambda table=table: qlterm.load(table, world))
    done["compare 2 x 20 runs"] = seconds(lambda: qlterm.compare(world, vary={"alpha": [0.5, 1]}))
    for algorithm, method in METHODS.items():
        done[f"1 M steps of {method.title}"] = qlterm.train(world, algorithm=algorithm, steps=10**6, seed=0).seconds
    return done


def on_the_command_line(name, folder):
    lines = {
        "--help": "--help",
        "train": f"train {name} --out timed.npz --force",
        "eval": "eval timed.npz",
        "export": "export timed.npz timed.csv --force",
        "eval of a CSV": f"eval timed.csv --world {name}",
        "compare": f"compare {name} --vary alpha=0.5,1",
    }
    return {
        label: seconds(
            lambda line=line: subprocess.run([QLTERM, *line.split()], cwd=folder, capture_output=True, check=True)
        )
        for label, line in lines.items()
    }


def in_the_app(name, folder):
    with Terminal([QLTERM, name, "--seed", "0"], cwd=folder) as terminal:
        done = {"first frame": terminal.until("PAUSED")}
        terminal.press("n", r"(?s)step 1\b.*optimal \d")
        done["finish training"] = terminal.press("f", "PLAYBACK")
        done["go back a step"] = terminal.press("b", "going back")
        done["save"] = terminal.press("s enter", "Saved")
        screens = {
            "?": "Agent ",
            "t": "Tune ─",
            "w": "Choose a",
            "l": "Load ─",
            "c": "Textbook",
            "m": "EDITING",
            "g": "GAME",
        }
        for key, title in screens.items():
            done[f"open with `{key}`"] = terminal.press(key, title)
            terminal.press("escape", "(?s)PAUSED.*How good is it.*─╯\n (?!.*Close|.*Cancel)")
            terminal.wait(0.2)
        done["load"] = terminal.press("l enter", "Loaded")
    return done


def rewind():
    lab = Lab(Run(open_world(WORLD), WORK | {"steps": 10**8}), math.inf, autosaves=False)
    lab.toggle()
    while not lab.show:
        lab.tick(0)
    episodes = lab.run.episode
    return max(seconds(lambda share=share: lab.go_back(to=episodes * share / 50)) for share in range(50))


def main(folder: Path):
    in_python("random:4:1", folder)  # compiles all that is timed
    for interface in (in_python, on_the_command_line, in_the_app):
        results = [interface(name, folder) for name in SIZES]
        heading(
            f"Seconds {interface.__name__.replace('_', ' ')}", *("{0}x{0}".format(name.split(":")[1]) for name in SIZES)
        )
        for name in results[0]:
            cells(name, [result[name] for result in results])
    heading("Seconds for default training", "Python")
    for name in ("cliff", "taxi", "windy", "maze", "four-by-three", "casino", "blackjack"):
        cells(name, [qlterm.train(name, seed=0).seconds])
    heading("Otherwise", "Seconds")
    cells("Going back in a run of 100 M steps, slowest of 50 points", [rewind()])
