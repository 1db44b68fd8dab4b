"""Whiteout, Breadcrumbs and the clinic, which are new at each replay. Their claims must hold for several."""

import random
from dataclasses import replace

import numpy as np

from qlterm.game import answers, clinic
from qlterm.game.blind import Blind
from qlterm.game.trail import Trail


def lakes(board):
    return [Blind(board.level, seed) for seed in range(3)]


def after_a_move(board):
    play = Blind(board.level, 0)
    start = play.state
    play.move(0)
    return play, start


def updates(board):
    """Of a long walk at random: the tiles that had a value, each step, and the tiles that had one after it."""
    play, dice = Trail(board.level, 0), random.Random(0)
    while not play.over:
        play.move(dice.randrange(4))
    valued = [set(np.flatnonzero(run.q.any(axis=1)).tolist()) for run in play.runs]
    return list(zip(valued, (run.last for run in play.runs[1:]), valued[1:], strict=False))


def crumbs_come_of_crumbs(board):
    return all(
        after == before | ({step.state} if step.reward or step.next_state in before else set())
        for before, step, after in updates(board)
    )


def order_matters(board):
    """Par is well below that of walking the shortest way again and again."""
    play = Trail(board.level, 0)
    way = answers.shortest_way(replace(board.level, teams=[board.level.teams[0]._replace(world=play.world)]))
    while not play.over:
        play.move(way[play.run.state])
    return play.outcome().stars == 1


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


def lost(board):
    play = clinic.Clinic(board.level, 0)
    play.points = 9
    return play.prescribe(play.seen[-1]).score == 0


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
        "only if it reaches the fish or another crumb": crumbs_come_of_crumbs,
        "walking towards another crumb": crumbs_come_of_crumbs,
        "Value travels backwards": lambda board: crumbs_come_of_crumbs(board) and order_matters(board),
        "Replaying the right ones first": order_matters,
    },
    "clinic": {
        "one hidden setting gone wrong": one_cause,
        "Probe up to three times": lambda board: (clinic.PROBES, clinic.CURED) == (3, 0.8),
        "A cure scores a point": lambda board: [points(board, probes) for probes in (0, 3)] == [4, 1] and lost(board),
        "has had one cause": one_cause,
    },
}
