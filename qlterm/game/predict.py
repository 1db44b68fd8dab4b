"""Say which Q-value a step will change, and to what, before the agent does it."""

import random
from typing import NamedTuple

from qlterm.errors import QltermError
from qlterm.game.goals import Measure
from qlterm.game.judging import learner
from qlterm.game.lakes import rearranged
from qlterm.game.level import Level, Outcome, Play
from qlterm.lab.explain import explain_step
from qlterm.learning.run import Run
from qlterm.words import figure

QUESTIONS = 10
UPDATES = 7  # each is asked for its new value, and the first few also for which value that is
RUNS = 5  # of which the one with most variety is asked about
MOST_WAITED = 20_000  # steps


class Question(NamedTuple):
    """One question, with its answer and the reason for it."""

    before: Run
    after: Run  # shown once it is answered
    move: str
    ask: str
    options: list[str]
    right: int
    why: str


class Quiz(Play):
    """Questions on the first updates of a real run."""

    measures = {"answers": Measure("the questions that you get right", most=QUESTIONS)}

    def __init__(self, level: Level, seed: int | None = None) -> None:
        super().__init__(level)
        self.dice = random.Random(seed)
        self.world = next(rearranged(level.teams[0], self.dice)) if level.shuffle else level.world
        template = learner(self.world, level.teams[0].settings | {"algorithm": "q-learning"})
        runs = [_changes(template.reseeded(self.dice.randrange(1_000_000))) for _ in range(RUNS)]
        pairs = [self._questions(*change) for change in max(runs, key=_variety)]
        self.questions = [
            question for turn, pair in enumerate(pairs) for question in pair[turn >= QUESTIONS - UPDATES :]
        ]
        self.answers: list[int] = []

    @property
    def right(self) -> int:
        return sum(answer == question.right for answer, question in zip(self.answers, self.questions, strict=False))

    def outcome(self) -> Outcome:
        return self.level.outcome(self.right)

    def _questions(self, before: Run, after: Run) -> list[Question]:
        last = after.last
        actions = after.world.view.actions
        gamma = after.settings.gamma
        assert last is not None and last.update is not None
        glyph, onward = actions[last.action].glyph, before.policy[last.next_state]
        update = last.update
        cell = f"Q({last.state},{glyph})"
        move = f"It goes {glyph} from {last.state} to {last.next_state}, and gets a reward of {figure(last.reward)}."
        cells = [
            *(f"Q({last.next_state},{actions[action].glyph})" for action in (onward, last.action)),
            *(f"all of row {last.state}", "none"),
        ]
        target = last.reward + gamma * update.future
        # The usual slips: no step size, no discount, the old value forgotten or counted twice.
        slips = [target, update.old + update.alpha * (last.reward + update.future - update.old), update.alpha * target]
        slips += [update.old + update.alpha * target, update.old, update.new / 2, update.new + 0.25, update.new + 0.5]
        why = "A step teaches about the move just made, from the state it left."
        return [
            Question(before, before, move, "Which value changes?", *self._shuffled(cell, cells), why),
            Question(
                before, after, move, f"What does {cell} become?",
                *self._shuffled(figure(update.new), [figure(slip) for slip in slips]), explain_step(after)[1],
            ),
        ]  # fmt: skip

    def _shuffled(self, right: str, wrong: list[str]) -> tuple[list[str], int]:
        options = list(dict.fromkeys([right, *wrong]))[:4]
        self.dice.shuffle(options)
        return options, options.index(right)


def _changes(run: Run) -> list[tuple[Run, Run]]:
    """The run before and after each of its first steps that change a value. So nothing changes between questions."""
    found: list[tuple[Run, Run]] = []
    while len(found) < UPDATES and not run.ending and run.step < MOST_WAITED:
        before = run.copy()
        run.advance(1)
        if (run.q != before.q).any():
            found.append((before, run.copy()))
    if len(found) < UPDATES:
        raise QltermError(f"This level's agent changes fewer than {UPDATES} values within its budget.")
    return found


def _variety(changes: list[tuple[Run, Run]]) -> int:
    """How many different values they change, other than by a bump, which is harder to see."""
    steps = [after.last for _, after in changes if after.last]
    return len({(step.state, step.action) for step in steps if step.state != step.next_state})
