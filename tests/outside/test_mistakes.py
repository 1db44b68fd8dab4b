"""The mistakes that one makes in a first method are told plainly, and harm no other method."""

import pytest

import qlterm
from qlterm import QltermError
from qlterm.cli.main import commands
from qlterm.learning.catalog import known_settings
from qlterm.learning.methods import METHODS
from qlterm.learning.part import TAKEN
from tests.pilot import running

SOUND = """
import numpy as np
from qlterm.marks import inlined
from qlterm.learning.memory import Array, Count
from qlterm.learning.method import Method
from qlterm.learning.methods import METHODS
from qlterm.learning.rules import best_value, nudge
from qlterm.learning.settings import Setting

@inlined
def ahead(agent, step):
    return best_value(agent.q, step.next_state) if agent.knobs.target_is_best else agent.knobs.guess

class Mine(Method):
    title = "Mine"
    about = future = "mine"
    settings = {
        "guess": Setting("Guess", "", default=0.5),
        "target": Setting("Target", "", choices=("best", "fixed"), default="best"),
    }

    @staticmethod
    @inlined
    def rule(agent, step):
        return nudge(agent, agent.q, step, 0.0 if step.terminated else ahead(agent, step))

    def memory(self, sizes):
        return {"spare": Array(Count())}

    def auto(self, world):
        return super().auto(world) | {"guess": 0.25}

METHODS["mine"] = Mine()
"""


@pytest.fixture(autouse=True)
def tidy():
    yield
    METHODS.pop("mine", None)


def add(text):
    exec(compile(text, "mine.py", "exec"), {})


def test_a_choice_of_words_and_a_choice_by_auto():
    add(SOUND)
    given = {"preset": "classic", "episodes": 300, "seed": 0}
    assert qlterm.train(algorithm="mine", **given).q.tobytes() == qlterm.train(**given).q.tobytes()
    assert qlterm.train(algorithm="mine", target="fixed", alpha=1, gamma=1, steps=999, seed=0).q[0, 0] == 0.25


@pytest.mark.parametrize(
    ("old", "new", "why"),
    [
        ("Mine()", "Mine", "not the class"),
        ('["mine"]', '["My_own"]', "lower case"),
        ('title = "Mine"', "", "needs a `title`"),
        ("    @staticmethod\n", "", "must be a staticmethod"),
        ("    @inlined\n", "", "marked @inlined"),
        (", default=0.5", "", "needs a default"),
        ("default=0.5", "default=5", "needs a default"),
        ('"guess": S', '"lambda": S', "cannot be called lambda"),
        ('"guess": S', '"alpha": S', "cannot be called alpha"),
        ('"guess": S', '"curiosity": S', "Monte Carlo has another setting"),
        ("Count())", "Count)", "with the brackets"),
        ('"spare"', '"my own"', "cannot be called my own"),
        ("else ahead(agent, step)", "else agent.q[0, step.next_action]", "chooses_first"),
        ("super().auto(world) | ", "", "does not choose alpha"),
        ("@inlined\ndef ahead", "def ahead", r"ahead.*mine.py, line 24.*Mark each function"),
        ("return nudge", "nudge", "Does it return its update"),
        ("else agent.knobs.guess", "else np.zeros(3)[0]", "may not make an array"),
        ("knobs.guess", "knobs.gues", "no field 'gues'"),
        ("knobs.target_is_best", 'knobs.target == "best"', "no field 'target'"),
        ("0.0 if step.terminated else ahead(agent, step)", "np.nan", "writing nan"),
    ],
)
def test_a_mistake(old, new, why):
    assert SOUND.count(old) == 1
    with pytest.raises(QltermError, match=why):
        add(SOUND.replace(old, new))
        qlterm.train(algorithm="mine", steps=9)
    assert qlterm.train(steps=9).steps == 9


def test_every_other_option_of_the_commands_is_a_taken_name():
    names = {option.name for name in ("app", "compare", "train") for option in commands.commands[name].params}
    assert names - set(known_settings()) <= TAKEN


async def test_a_faulty_explanation_does_not_end_the_app():
    add(SOUND.replace("    def auto(", "    def explain(self, lesson):\n        return 1 / 0\n\n    def auto("))
    async with running(algorithm="mine") as app:
        await app.press("n", "Error, the run is kept: ZeroDivisionError")
        await app.press("s a enter t right enter n", r"step 2\b")
    assert qlterm.load("saves/a.npz").steps == 1
