"""All the answers that a level allows: to check one, count them, list them or draw some."""

import math
import random
from collections.abc import Iterator
from functools import lru_cache
from itertools import combinations, product

import numpy as np

from qlterm.errors import QltermError
from qlterm.game.level import Level, model_of
from qlterm.game.pieces import CLOCKWISE, PIECES, Answer, Placed
from qlterm.learning.policies import greedy_actions
from qlterm.worlds.grid import DIRECTIONS
from qlterm.worlds.model import Ints, distances

Spot = tuple[int, int]  # a row and a column


@lru_cache(maxsize=8)
def plots(level: Level) -> tuple[Spot, ...]:
    """Where a piece can go: on what is plain floor in every map, or as an arrow wherever the penguin can stand."""
    if "arrow" in level.pieces:
        free = np.any([model_of(team.world).live for team in level.teams], axis=0)
    else:
        free = np.all([[letter == "F" for letter in "".join(team.draft.rows)] for team in level.teams], axis=0)
    return tuple(map(level.world.view.spot, np.flatnonzero(free).tolist())) if level.pieces else ()


@lru_cache(maxsize=8)
def shortest_way(level: Level) -> Ints:
    """The arrows that a painting starts with, by state."""
    model = model_of(level.world)
    meant, wins = model.meant, model.as_meant(model.won) & model.live[:, None]
    # A step can be taken back, so distances from the goal's doorsteps are distances to them.
    first, passable = np.arange(0, meant.size + 1, meant.shape[1]), model.live[meant] & model.live[:, None]
    steps = distances(wins.sum(axis=1) > 0, first, meant.ravel(), passable.ravel())
    ahead = np.where(wins, -1, np.where(model.live[meant] & (steps[meant] >= 0), steps[meant], len(steps)))
    arrows: Ints = greedy_actions(-ahead)
    return arrows


def state_of(level: Level, spot: Spot) -> int:
    return spot[0] * level.world.view.shape[1] + spot[1]


def forms(level: Level, name: str, spot: Spot) -> list[Placed]:
    """The ways in which a piece can lie there, clockwise. An arrow counts as a piece only once it is turned."""
    facings: tuple[str, ...] = CLOCKWISE if PIECES[name].faces else ("",)
    if name == "arrow":
        first = CLOCKWISE.index(DIRECTIONS[shortest_way(level)[state_of(level, spot)]])
        facings = CLOCKWISE[first + 1 :] + CLOCKWISE[:first]
    return [Placed(*spot, name, facing) for facing in facings]


def check(level: Level, answer: Answer) -> Answer:
    """Refuse an answer that the level does not allow."""
    for piece in answer.pieces:
        if piece.name not in level.pieces:
            raise QltermError(f"This level has no piece called {piece.name}.")
        if piece.spot not in plots(level) or piece not in forms(level, piece.name, piece.spot):
            raise QltermError(f"This level has no place for {piece}.")
        if answer.placed(piece.name) > level.pieces[piece.name]:
            raise QltermError(f"This level has only {level.pieces[piece.name]} of the piece {piece.name}.")
    for name, value in answer.knobs:
        if value not in level.knobs.get(name, ()):
            raise QltermError(f"This level has no knob that sets {name} to {value}.")
    return answer


def _hands(level: Level) -> dict[tuple[int, ...], int]:
    """For each number of every piece that can be placed, in how many ways."""
    hands, free = {}, plots(level)
    for hand in product(*(range(min(most, len(free)) + 1) for most in level.pieces.values())):
        ways, left = 1, len(free)
        for name, number in zip(level.pieces, hand, strict=True):
            ways *= math.comb(max(0, left), number) * len(forms(level, name, free[0])) ** number
            left -= number
        hands[hand] = ways
    return {hand: ways for hand, ways in hands.items() if ways}


def count(level: Level) -> int:
    return sum(_hands(level).values()) * math.prod(map(len, level.knobs.values()))


def _layouts(level: Level, hand: dict[str, int], free: tuple[Spot, ...]) -> Iterator[tuple[Placed, ...]]:
    if not hand:
        yield ()
        return
    (name, number), *others = hand.items()
    ways = {spot: forms(level, name, spot) for spot in free} if number else {}
    for spots in combinations(free, number):
        left = tuple(spot for spot in free if spot not in spots) if others else ()
        for rest in _layouts(level, dict(others), left):
            for these in product(*(ways[spot] for spot in spots)):
                yield these + rest


def every(level: Level) -> Iterator[Answer]:
    for hand in _hands(level):
        for pieces in _layouts(level, dict(zip(level.pieces, hand, strict=True)), plots(level)):
            for values in product(*level.knobs.values()):
                yield Answer(tuple(sorted(pieces)), tuple(zip(level.knobs, values, strict=True)))


def drawn(level: Level, dice: random.Random, evenly: bool = True) -> Iterator[Answer]:
    """Without end. `evenly`, each answer is as likely as any other; otherwise each number of pieces is."""
    hands = _hands(level)
    most = max(hands.values())
    weights = [ways / most for ways in hands.values()] if evenly else None
    while True:
        hand = dice.choices(list(hands), weights)[0]
        names = [name for name, number in zip(level.pieces, hand, strict=True) for _ in range(number)]
        spots = dice.sample(plots(level), len(names))
        pieces = [dice.choice(forms(level, name, spot)) for name, spot in zip(names, spots, strict=True)]
        yield Answer(tuple(sorted(pieces)), tuple((name, dice.choice(values)) for name, values in level.knobs.items()))
