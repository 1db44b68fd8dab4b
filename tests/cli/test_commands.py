import json
import os
import re
import signal
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import qlterm
from qlterm.storage import library
from tests.terminal import QLTERM, Terminal

EXACT = {"expected_return", "success", "value", "optimal_return", "optimal_success", "optimal_value", "ceiling_return"}


def run(line, **env):
    return subprocess.run(
        [QLTERM, *line.split()], capture_output=True, text=True, env=os.environ | env, stdin=subprocess.DEVNULL
    )


def document(line):
    return json.loads(run(f"{line} --json").stdout, parse_constant=pytest.fail)


def test_train_eval_export_and_resume():
    trained = run("train --seed 0 --out lake.npz").stdout
    assert re.search(r"↓ → ↓ ←\s+↓ H ↓ H", trained)
    assert "1.00 ± 0.00" in run("eval lake.npz").stdout
    assert document("eval lake.npz --slippery --episodes 7")["episodes"] == 7
    assert run("export lake.npz lake.csv").returncode == 0
    assert document("eval lake.csv --world frozenlake")["exact"]["success"] == 1
    before = qlterm.load("lake.npz").steps
    assert (
        document("train --resume lake.npz --out lake.npz --steps 5")["steps"]
        == qlterm.load("lake.npz").steps
        == before + 5
    )
    assert not library.autosaves()


def test_json():
    trained = document("train Taxi-v3 --episodes 3 --gamma 1")
    assert {"world", "algorithm", "seed", "gamma", "max_steps", "episodes", "steps", "seconds"} < trained.keys()
    assert (trained["world"], trained["exact"].keys(), len(library.autosaves())) == ("Taxi-v4", EXACT, 1)
    assert document("train cart-pole --episodes 3")["exact"] is None
    variants = document("compare cliff --vary alpha=0.1,0.5 --vary ties=first,random --runs 2 --episodes 1000")[
        "variants"
    ]
    assert [
        (v["settings"]["alpha"], v["runs"], len(v["mean_return"]), len(v["mean_steps"])) for v in variants[1:3]
    ] == [(0.1, 2, 1000, 1000), (0.5, 2, 1000, 1000)]
    assert len(document("worlds")["worlds"]) == 25


def test_train_prints_its_finding_in_any_encoding():
    printed = run("train frozenlake-8x8 --preset gentle --ties first", PYTHONIOENCODING="ascii").stdout
    assert "Ties always go one way" in printed
    assert "That was tried on a copy: wins 100%." in printed
    assert "as good as it gets" in run(re.search("To break ties at random: qlterm (.*)", printed)[1]).stdout


def test_a_row_of_zeros_has_no_arrow(cases):
    assert "\n  · · G\n" in run(f"train {cases}/faults/three_tiles.txt --initial-q 0 --steps 1").stdout


def test_grading_a_class(cases):
    for name, source in {"=ann.npy": "halved.npy", "bo.csv": "own_action_order.csv", "cy": "state-values.pkl"}.items():
        Path(name).write_bytes((cases / "faults" / source).read_bytes())
    ann, bo, cy = document("eval =ann.npy bo.csv cy --world FrozenLake-v1 --out marks.csv")["files"]
    assert (ann["file"], ann["gamma"], ann["finding"]["cause"]) == ("=ann.npy", 0.99, "scaled")
    assert (ann["value_error"], cy["value_error"]) == pytest.approx((0.4314, 0), abs=1e-4)
    assert (bo.keys(), "--actions up,down,left,right" in bo["error"]) == ({"file", "error"}, True)
    marks = pd.read_csv("marks.csv")
    assert (marks["file"].tolist(), marks["success"].round(4).tolist()[::2]) == (
        ["'=ann.npy", "bo.csv", "cy"],
        [0.7402] * 2,
    )
    alone = document("eval bo.csv --world frozenlake --actions up,down,left,right --gamma 0.9")
    assert (alone["exact"]["success"], alone["gamma"], alone["finding"]["cause"]) == (1, 0.9, "exact")


def test_a_file_that_appears_during_training_stays():
    with Terminal([QLTERM, "train", "--steps", "1e12", "--out", "long.npz"]) as terminal:
        terminal.until(r"step \d")
        Path("long.npz").write_text("precious")
        terminal.key("ctrl+c")
        terminal.until("appeared meanwhile")
        assert terminal.exit() == 2
    assert (Path("long.npz").read_text(), qlterm.load(library.latest_autosave()).steps > 0) == ("precious", True)


def test_out_goes_by_its_ending():
    run("train --seed 0 --out table.npy")
    assert np.load("table.npy").shape == (16, 4)
    assert len(library.autosaves()) == 1


def test_a_users_module(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[2]))
    world = "tests.environments:Payday-v0"
    assert document(f"train {world} --episodes 5 --env-arg pay=5 --max-steps 2 --out own.npz")["steps"] == 10
    assert "your_file.py:Payday-v0" in run("train --resume own.npz --steps 1").stderr
    assert document(f"train {world} --resume own.npz --episodes 1 --out own.npz")["steps"] == 12
    assert document(f"eval own.npz --world {world} --episodes 3")["mean_reward"] == pytest.approx(10, abs=0.1)
    variants = document(f"compare {world} --vary env.pay=1,2 --runs 2 --episodes 1")["variants"]
    assert [variant["mean_return"][0] for variant in variants] == pytest.approx([3, 6], abs=0.1)


def test_compare_prints_a_plot_and_a_table():
    assert re.search(r"(?s)500 episodes.*B SARSA +-3\d\.\d ±", run("compare --experiment cliff --runs 30").stdout)


@pytest.mark.parametrize(
    ("line", "why"),
    [
        ("train --alpha lots", "alpha must be a number"),
        ("train --env-arg oops", "NAME=VALUE"),
        ("train --out taken --steps 1e12", "--force"),
        ("train --out taken/x.npz --steps 1e12", "Cannot write"),
        ("train --out q.pkl --steps 1e12", "does not write .pkl"),
        ("train --out book.svg --steps 1e12", "A save is not a .svg"),
        ("eval taken --gamma 2", "gamma must be"),
        ("eval taken --out marks.xlsx", "end the name with .csv"),
        ("eval taken", "no table of numbers"),
        ("export missing.npz out.csv", "no file missing.npz"),
        ("compare --vary alpha=0.1 --out x.pdf", ".csv, .png or .svg"),
        ("trian", "Did you mean"),
        ("--continue", "no autosave"),
        ("--speed warp", "auto, max or a number"),
        ("game nowhere", "no level nowhere"),
        ("", "needs a terminal"),
    ],
)
def test_bad_input(line, why):
    Path("taken").write_text("precious")
    done = run(line)
    assert (done.returncode, done.stdout, why in done.stderr, "Traceback" in done.stderr) == (2, "", True, False)
    assert Path("taken").read_text() == "precious"


def test_ctrl_c_keeps_what_was_learned():
    with Terminal([QLTERM, "train", "--steps", "1e12", "--out", "long.npz"]) as terminal:
        terminal.until(r"step \d")
        terminal.key("ctrl+c")
        assert terminal.exit() == 128 + signal.SIGINT
    assert qlterm.load("long.npz").steps > 0


def test_export_draws_the_view_that_is_asked_for():
    qlterm.train(seed=0).save("lake.npz")
    assert run("export lake.npz lake.svg --view wrong").returncode == 0
    assert "✗ 0 of 11 arrows" in Path("lake.svg").read_text()
    assert "--force" in run("export lake.npz lake.svg").stderr
    assert "no view valeus" in run("export lake.npz other.png --view valeus").stderr


def test_the_step_size_experiment_is_plotted_against_alpha():
    comparison = qlterm.compare(experiment="cliff-step-size", runs=2)
    lines, across, *_ = comparison.plot()
    assert across == "α"
    assert [line[0] for line in lines] == ["Q-learning", "SARSA", "Expected SARSA"]
    assert lines[0][1].tolist() == [0.1, 0.3, 0.5, 0.7, 1]
    assert lines[0][2][-1] == pytest.approx(comparison.variants[4].curves.mean[0].mean())


def test_solve():
    solved = document("solve FrozenLake-v1 --gamma 0.99 --out best.npz")
    assert (solved["gamma"], len(solved["q"]), solved["policy"][0]) == (0.99, 16, 0)
    assert solved["v"][0] == pytest.approx(0.542026, abs=1e-6)
    assert document("eval best.npz")["finding"]["cause"] == "exact"
    assert document("solve FrozenLake-v1 --policy best.npz")["v"] == pytest.approx(solved["v"])
    assert "0.812  0.868  0.918" in run("solve four-by-three").stdout
