"""Act the latest step out: the walk, with any skid or bump; then value passing back into the tile that was left."""

import math
from collections import defaultdict
from itertools import pairwise, product
from typing import NamedTuple

from qlterm.lab.frame import Move, Passing
from qlterm.ui.lines import fixed
from qlterm.ui.widgets.board import Board
from qlterm.ui.widgets.scenery import Actor
from qlterm.worlds.views import WAYS

Point = tuple[float, float]  # in rows and columns
WALK = 0.5  # the share of the time that the walk takes, if value is to pass after it
LEAN = 0.35  # of a tile: how far the agent gets before it skids or bumps
LEAP = 3  # tiles; an arrival that is further off is not walked to


class Acted(NamedTuple):
    """What the step adds to the tiles at one moment."""

    actors: dict[tuple[int, int], tuple[Actor, ...]]  # by row and column
    standing: tuple[int, int] | None  # the tile that the agent's sprite covers
    chips: dict[int, tuple[str, str]]  # by state: a number of the update, and its term
    edges: dict[tuple[int, int], str]  # by state and action: the term that this value is
    gust: int


def act_out(board: Board, width: int, height: int, pictured: bool) -> Acted:
    scene, moment = board.scene, 1.0 if board.moment is None else board.moment
    passing = (
        scene.passing
        if board.moment is not None and board.figures and board.overlay in ("arrows", "values", "q")
        else None
    )
    walked = min(1.0, moment / WALK) if passing else moment
    actors: dict[tuple[int, int], tuple[Actor, ...]] = defaultdict(tuple)

    def place(name: str, point: Point) -> None:
        """On each of the up to four tiles that it overlaps."""
        row, column = point
        for y, x in product({math.floor(row), math.ceil(row)}, {math.floor(column), math.ceil(column)}):
            actors[y, x] += (Actor(name, round((column - x) * width), round((row - y) * 2 * height)),)

    standing = None
    if pictured and scene.state >= 0:
        point: Point = board.view.spot(scene.state)
        if scene.move and walked < 1:
            point = _between(_way(board, scene.move), walked)
        place(board.view.character(scene.state, scene.mood if walked == 1 else "calm"), point)
        standing = round(point[0]), round(point[1])
        if passing and WALK <= moment < 1:
            ends = [board.view.spot(passing.source), board.view.spot(passing.state)]
            place(passing.term, _between(ends, (moment - WALK) / (1 - WALK)))
    chips, edges = _numbers(board, passing, walked == 1, moment == 1) if passing else ({}, {})
    gust = (scene.move.serial * 2 + int(2 * walked)) % 8 if scene.move and board.moment is not None else 0
    return Acted(actors, standing, chips, edges, gust)


def _numbers(
    board: Board, passing: Passing, arrived: bool, passed: bool
) -> tuple[dict[int, tuple[str, str]], dict[tuple[int, int], str]]:
    """The number that is passed back shows as the agent arrives, and the new value once it has been."""
    chips: dict[int, tuple[str, str]] = {}
    edges: dict[tuple[int, int], str] = {}
    if arrived and passing.source != passing.state:
        chips[passing.source] = (
            f"{passing.amount:+.3g}" if passing.term == "reward" else fixed(passing.amount, 5, 2),
            passing.term,
        )
        for action, value in enumerate(board.scene.q[passing.source].tolist()):
            if passing.term == "future" and value == passing.amount:
                edges[passing.source, action] = passing.term
    if passed:
        chips[passing.state] = (fixed(passing.new, 5, 2), "new")
        edges[passing.state, passing.action] = "new"
    return chips, edges


def _way(board: Board, move: Move) -> list[Point]:
    """The corners of the agent's way."""
    start, end = board.view.spot(move.state), board.view.spot(move.arrival)
    down, right = WAYS.get(board.view.actions[move.action].glyph, (0, 0))

    def ahead(share: float) -> Point:
        return start[0] + down * share, start[1] + right * share

    rows, columns = board.view.shape
    row, column = start[0] + down, start[1] + right
    inside = 0 <= row < rows and 0 <= column < columns
    if inside and board.view.tile(row, column, move.state).kind == "cliff" and not move.slipped:
        return [start, ahead(1), ahead(1)]  # over the edge; then it is back at the start
    if math.dist(start, end) > LEAP:
        return [start, ahead(LEAN)]
    return [start, ahead(LEAN), end] if move.slipped or start == end else [start, end]


def _between(corners: list[Point] | list[tuple[int, int]], share: float) -> Point:
    legs = list(pairwise(corners))
    leg, along = divmod(share * len(legs), 1)
    (row, column), (next_row, next_column) = legs[int(leg)]
    return row + (next_row - row) * along, column + (next_column - column) * along
