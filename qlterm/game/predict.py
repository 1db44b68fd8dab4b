"""Say which Q-value a step will change, and to what, before the agent does it."""

import random
from typing import NamedTuple

from qlterm.errors import QltermError
from qlterm.game.judging import Outcome, learner
from qlterm.game.level import QUESTIONS, Level
from qlterm.lab.explain import explain_step, figure
from qlterm.learning.run import Run

UPDATES = 7  # each is asked for its new value, and the first few also for which value that is


class Question(NamedTuple):
    before: Run
    after: Run  # shown once it is answered
    move: str
    ask: str
    options: list[str]
    right: int
    why: str


class Quiz:
    def __init__(self, level: Level, seed: int = 0) -> None:
        self.level, self.dice = level, random.Random(seed)
        pairs = [self._questions(*update) for update in _updates(level, seed)]
        self.questions = [
            question for turn, pair in enumerate(pairs) for question in pair[turn >= QUESTIONS - UPDATES :]
        ]
        self.answers: list[int] = []

    @property
    def right(self) -> int:
        return sum(answer == question.right for answer, question in zip(self.answers, self.questions, strict=False))

    def outcome(self) -> Outcome:
        return Outcome(self.right, self.level.stars_for(self.right))

    def _questions(self, before: Run, after: Run) -> list[Question]:
        last, actions, gamma = after.last, after.world.layout.actions, after.settings.gamma
        assert last is not None
        glyph, onward = actions[last.action].glyph, int(before.q[last.next_state].argmax())
        cell = f"Q({last.state},{glyph})"
        move = f"It goes {glyph} from {last.state} to {last.next_state}, and gets a reward of {figure(last.reward)}."
        cells = [
            *(f"Q({last.next_state},{actions[action].glyph})" for action in (onward, last.action)),
            *(f"all of row {last.state}", "none"),
        ]
        target = last.reward + gamma * last.future
        # The usual slips: no step size, no discount, the old value forgotten or counted twice.
        slips = [target, last.old + last.alpha * (last.reward + last.future - last.old), last.alpha * target]
        slips += [last.old + last.alpha * target, last.old, last.new / 2, last.new + 0.25, last.new + 0.5]
        why = "A step teaches about the move just made, from the state that it left."
        return [
            Question(before, before, move, "Which value changes?", *self._shuffled(cell, cells), why),
            Question(
                before, after, move, f"What does {cell} become?",
                *self._shuffled(figure(last.new), [figure(slip) for slip in slips]), explain_step(after)[1],
            ),
        ]  # fmt: skip

    def _shuffled(self, right: str, wrong: list[str]) -> tuple[list[str], int]:
        options = list(dict.fromkeys([right, *wrong]))[:4]
        self.dice.shuffle(options)
        return options, options.index(right)


def _updates(level: Level, seed: int) -> list[tuple[Run, Run]]:
    """The run before and after each of its first steps that change a value, no value more than twice."""
    run, found = learner(level, level.world, {"algorithm": "q-learning"}).reseeded(seed), list[tuple[Run, Run]]()
    while len(found) < UPDATES and not run.ending and run.step < 20_000:
        before = run.copy()
        run.advance(1)
        last = run.last
        assert last is not None
        asked = sum(after.last is not None and after.last[:2] == last[:2] for _, after in found)
        if abs(last.new - last.old) > 0.005 and last.state != last.next_state and asked < 2:
            found.append((before, run.copy()))
    if len(found) < UPDATES:
        raise QltermError(f"This level's agent changes fewer than {UPDATES} values within its budget.")
    return found
