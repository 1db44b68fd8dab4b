"""Whiteout, Breadcrumbs and the clinic, which are new at each replay. Their claims must hold for several."""

import random

import numpy as np

from qlterm.game import clinic
from qlterm.game.blind import Blind
from qlterm.game.predict import Quiz


def lakes(board):
    return [Blind(board.level, seed) for seed in range(3)]


def after_a_move(board):
    play = Blind(board.level, 0)
    start = play.state
    play.move(0)
    return play, start


def updates(board):
    """Each question on a new value: the table before, and the step."""
    questions = [it for seed in range(3) for it in Quiz(board.level, seed).questions if it.after is not it.before]
    return [(it.before.q, it.after.last, it.after.q) for it in questions]


def by_the_formula(board):
    return all(
        np.isclose(new[step.state, step.action], (old[step.state, step.action] + target(old, step)) / 2)
        for old, step, new in updates(board)
    )


def target(table, step):
    return step.reward + 0.8 * (0 if step.flags else table[step.next_state].max())


def nothing_unasked(board):
    questions = Quiz(board.level, 0).questions
    tables = [table.q for it in questions for table in (it.before, it.after)]
    unchanged = all(np.array_equal(left, met) for left, met in zip(tables[1::2], tables[2::2], strict=False))
    return unchanged and not tables[0].any() and questions[-1].after.step > 7


def one_cause(board):
    patient = clinic.admit(board.level, random.Random(0))
    curing = {name for (name, _), wins in patient.landscape.items() if wins >= 0.8}
    wrong = {name for name, value in patient.settings.knobs if value != board.level.start.values[name]}
    return curing == wrong == {patient.cause}


def points(board, probes):
    play = clinic.Clinic(board.level, 0)
    for guess in list(play.patient.landscape)[:probes]:
        play.probe(guess)
    return play.prescribe((play.patient.cause, board.level.start.values[play.patient.cause])).score


CLAIMS = {
    "whiteout": {
        "be the penguin": lambda board: after_a_move(board)[0].run.last.driven,
        "only a number for where you stand": lambda board: len({tuple(it.names) for it in lakes(board)}) == 3,
        "four tiles wide and four high": lambda board: all(it.world.view.shape == (4, 4) for it in lakes(board)),
        "takes five moves": lambda board: all(it.world.model.path == 5 for it in lakes(board)),
        "a row for each state and a column for each move": lambda board: (
            (seen := after_a_move(board))[0].notes[seen[1]].keys() == {0} and seen[0].run.q.shape == (16, 4)
        ),
    },
    "breadcrumbs": {
        "new = old + α": by_the_formula,
        "α is 0.5 and γ is 0.8": by_the_formula,
        "Steps that change nothing are skipped": nothing_unasked,
        "belongs to the move just made": lambda board: all(
            np.argwhere(old != new).tolist() == [[step.state, step.action]] for old, step, new in updates(board)
        ),
        "the largest in the row that it arrives in": by_the_formula,
        "lies halfway": by_the_formula,
        "Only the move onto the fish is paid": lambda board: all(
            bool(step.reward) == bool(step.flags) for _, step, _ in updates(board)
        ),
        "borrows from the state that it reaches": lambda board: all(
            step.reward or old[step.next_state].max() > 0 for old, step, _ in updates(board)
        ),
    },
    "clinic": {
        "one hidden setting gone wrong": one_cause,
        "Probe up to three times": lambda board: (clinic.PROBES, clinic.CURED) == (3, 0.8),
        "A cure scores a point": lambda board: [points(board, probes) for probes in (0, 3)] == [4, 1],
        "has had one cause": one_cause,
    },
}
