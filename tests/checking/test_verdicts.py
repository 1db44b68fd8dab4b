"""Known verdicts. `python -m tests.benchmarks checking` has all variations, and those written blind."""

import csv
import subprocess
from pathlib import Path

import pytest

from qlterm.api.checking import check
from qlterm.checking.trial import Trial
from tests.checking.running import checked, command, written
from tests.checking.variations import CLIFF, FAULTY, LAKE, SARSA, SOUND, UNUSUAL, changed
from tests.terminal import QLTERM

SCRIPTS = Path(__file__).parents[1] / "cases" / "scripts"
with (SCRIPTS / "expected.tsv").open(encoding="utf-8") as file:
    CASES = list(csv.DictReader(file, delimiter="\t"))
RULES = {
    "taxi.py": ("q-learning", 0.5, 0.95),
    "old_gym.py": ("q-learning", 0.8, 0.9),
    "blackjack.py": ("q-learning", None, 1),
    "cliff_sarsa.py": ("sarsa", 0.3, 1),
    "mountain_car.py": ("q-learning", 0.1, 0.95),
    "own_class.py": ("q-learning", 0.2, 0.8),
}


@pytest.fixture
def brisk(monkeypatch):
    """No longer than it takes to tell."""
    monkeypatch.setattr("qlterm.checking.trial.USUAL", 0)
    monkeypatch.setattr("qlterm.checking.trial.LEAST", 0.1)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["file"])
def test_the_cases(case, brisk):
    seconds = 1 if case["file"] == "mountain_car.py" else None  # which is slow to reach its goal
    result = check(Trial(SCRIPTS / case["file"], seconds=seconds))
    assert result.verdict == case["verdict"], result
    if case["kind"]:
        assert result.faults[0].kind == case["kind"], result
    if case["line"]:
        assert result.faults[0].line == int(case["line"])
    if case["file"] in RULES:
        assert (result.method, result.alpha, result.gamma) == RULES[case["file"]]


@pytest.mark.parametrize(
    "name", ["mask", "expected", "double", "traces", "dyna", "n-step", "monte carlo", "shaped in line", "greedy chance"]
)
def test_sound_variations(name):
    result = checked(SOUND[name].text)
    assert (result.verdict, result.method) == ("sound", SOUND[name].expected), result


@pytest.mark.parametrize(
    "name",
    [
        *("argmax on a line before", "sarsa chooses again", "next row in bins", "past a fall", "time limit"),
        *("traces carried over", "return discounted twice", "made in the loop", "inverted ε", "one action left out"),
    ],
)
def test_faulty_variations(name):
    variation = FAULTY[name]
    result = checked(variation.text)
    assert [fault.kind for fault in result.faults[:1]] == [variation.expected], result
    assert result.faults[0].code.startswith(variation.line)


@pytest.mark.parametrize("name", ["two stores", "costs", "only evaluates", "an unused ε", "exploring starts"])
def test_the_unusual_is_not_accused(name):
    assert checked(UNUSUAL[name]).faults == []


def test_a_fault_that_only_planted_values_show_has_its_line():
    barren = changed(LAKE, "np.max(Q[s2])", "np.max(Q[s])", "range(900)", "range(60)", "0.9, 0.9", "0.9, 0.3")
    fault = checked(barren).faults[0]
    assert (fault.kind, fault.code) == ("wrong-target", "future = np.max(Q[s])")
    assert fault.what.startswith("Line 31 takes the best value of the state that it left")
    assert "with random values planted" in fault.what


def test_the_evidence_is_of_a_real_step():
    """By hand. Walking into the edge leaves the start's row at (0, 0, 0, −0.3), whose best action is number 0.

    Going up to state 24 and back leaves it at (−0.3, 0, 0, −0.3) for step 3, which reads 1 for the best value, 0.
    """
    moves = "a = [3, 0, 2][-total] if episode == 0 and total > -3 else choose(s)"
    fault = checked(
        changed(
            CLIFF,
            "np.max(Q[s2])",
            "np.argmax(Q[s2])",
            "a = choose(s)",
            moves,
            "range(60)",
            "range(2)",
            "not done:",
            "not done and total > -900:",
        )
    ).faults[0]
    assert fault.what == (
        "Line 31 uses argmax, an action's number, where max belongs. At step 3 it wrote −0.03; Q-learning gives −0.3."
    )


def test_an_unknown_rule_is_unsure_and_says_what_it_saw():
    result = checked(changed(CLIFF, "np.max(Q[s2])", "np.log(np.exp(Q[s2] / 50).sum()) * 50 - 69"))
    assert (result.verdict, result.faults) == ("unsure", [])
    assert "fit no rule that qlterm knows. At step" in result.notes[0]


def test_sound_code_with_poor_settings_gets_a_finding():
    result = checked(changed(LAKE, "0.3, 0.9, 0.9", "0.3, 0.0001, 0.5", "range(900)", "range(1200)"))
    assert result.verdict == "sound"
    assert result.advice.startswith("Your code is right.")
    assert "γ 0.0001 is too low" in result.advice


def test_the_table_can_be_named():
    two = changed(
        CLIFF, "        s = s2", "        N[s][a] += alpha * (r + gamma * N[s].max() - N[s][a])\n        s = s2"
    )
    two = changed(two, "range(60)", "range(10)")
    assert checked(two, table="Q").verdict == "sound"
    assert checked(two, table="N").faults[0].kind == "wrong-target"
    assert "--table" in checked(two, table="nothing").notes[0]


def test_a_class_is_marked():
    short = ("range(60)", "range(int(__import__('sys').argv[1]))")
    paths = [written(changed(text, *short), f"class/{name}.py") for name, text in (("=ann", SARSA), ("bo", CLIFF))]
    status, scripts = command(*paths, "class/gone.py", "--as", "SARSA", "--out", "marks.csv", "--", "12")
    assert (status, [script["verdict"] for script in scripts]) == (1, ["sound", "faulty", "unsure"])
    assert (scripts[0]["episodes"], scripts[0]["exact"]["optimal_return"]) == (12, -13)
    fault = scripts[1]["faults"][0]
    assert (scripts[1]["method"], fault["kind"], fault["line"]) == ("q-learning", "wrong-target", 31)
    assert "makes the update of Q-learning, and not of SARSA" in fault["says"]
    with Path("marks.csv").open(encoding="utf-8-sig") as file:
        assert [(row["verdict"], row["line"]) for row in csv.DictReader(file)] == [
            ("sound", ""),
            ("faulty", "31"),
            ("unsure", ""),
        ]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["check", "gone.py"], "There is no file gone.py"),
        (["check", "broken.ipynb"], "not a Jupyter notebook"),
        (["check", "a.py", "--as", "sarza"], "Did you mean sarsa?"),
        (["watch", "a.py"], "use `qlterm check`"),
    ],
)
def test_bad_input(arguments, cause):
    Path("broken.ipynb").write_text("{}")
    Path("a.py").touch()
    done = subprocess.run([QLTERM, *arguments], capture_output=True, text=True)
    assert (done.returncode, cause in done.stderr) == (2, True)
