"""From a level, an answer and a verdict to what the arena draws."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from qlterm.game.judging import Painted, Squad
from qlterm.game.verdict import Verdict
from qlterm.lab.frame import Scene
from qlterm.learning.policies import greedy_actions, prefers
from qlterm.ui.lines import fixed, short
from qlterm.ui.widgets.arena import Rink, Troop
from qlterm.ui.widgets.board import Board
from qlterm.worlds.grid import read_squares
from qlterm.worlds.model import Ints

GROUNDS = {"floor": "", "glaze": "ice", "goal": "fish", "prize": "coin"}


class Look(NamedTuple):
    """What colours the tiles."""

    overlay: str
    team: int  # whose, where several share a map


def looks_at(squads: list[Squad]) -> list[Look]:
    if isinstance(squads[0], Painted):
        return [Look("arrows", 0)]
    teams = range(max(map(len, _by_map(squads))))
    overlays = ("arrows", "visits", "q") if squads[0].level.pieces else ("arrows", "visits")  # q needs a cursor
    return [Look(overlay, team) for overlay in overlays for team in teams]


def _by_map(squads: list[Squad]) -> list[list[int]]:
    maps = [squad.team.draft.rows for squad in squads]
    return [[number for number, its in enumerate(maps) if its == rows] for rows in dict.fromkeys(maps)]


def _bare(squads: list[Squad], numbers: list[int], cursor: int | None) -> Rink:
    """A map with its pieces. Tiles that pay say how much."""
    squad = squads[numbers[0]]
    paying = read_squares(squad.draft.tiles).items() if squad.world.view.rows == squad.draft.rows else ()
    labels = {letter: short(f"{square.reward:+g}") for letter, square in paying if square.reward}
    board = Board(
        squad.world.view,
        Scene.blank(squad.world.shape),
        page=squad.model.likeliest_start,
        selected=cursor,
        prize=float(squad.model.final_rewards.max(initial=0)),
        numbered=False,
    )
    name = " ".join(squads[number].team.name for number in numbers)
    return Rink(board, name, labels, squad.answer.pieces, warnings=squad.level.sign_hope < 0)


def bare(squads: list[Squad], cursor: int | None) -> list[Rink]:
    return [_bare(squads, numbers, cursor) for numbers in _by_map(squads)]


def _favourites(squad: Squad) -> Ints:
    """The move that most seeds prefer; -1 where none prefers any."""
    votes = squad.policies.sum(axis=0)
    sure = squad.model.live if isinstance(squad, Painted) else prefers(squad.trained.arrays.q).any(axis=0)
    return np.where(sure, greedy_actions(votes), -1)


def learned(squads: list[Squad], verdict: Verdict | None, look: Look, cursor: int | None) -> list[Rink]:
    """`squads` have the pieces as they lie now. What was learned is the verdict's; a painting is its own."""
    painted, rinks = isinstance(squads[0], Painted), []
    if not verdict and not painted:
        return bare(squads, cursor)
    sources = squads if painted or not verdict else verdict.squads
    fresh = verdict if verdict and verdict.answer == squads[0].answer else None
    for rink, numbers in zip(bare(squads, cursor), _by_map(squads), strict=True):
        live = squads[numbers[0]].model.live
        troops = [Troop(number, np.where(live, _favourites(sources[number]), -1)) for number in numbers]
        if walked := fresh if painted else verdict:
            crowds = [walked.crowds[number] for number in numbers]
            troops = [
                troop._replace(passers=it.passers, arrivals=it.arrivals(np.inf) if fresh else None)
                for troop, it in zip(troops, crowds, strict=True)
            ]
        source = sources[numbers[look.team % len(numbers)]]
        if isinstance(source, Painted):
            q, visits = source.chances_of_a_win[:, None] * np.ones(source.world.shape), None
        else:
            q, visits = (
                source.trained.arrays.q.mean(axis=0),
                np.ceil(source.trained.arrays.visits.mean(axis=0)).astype(int),
            )

        known = live if visits is None else live & (visits.sum(axis=1) > 0)
        board = replace(rink.board, scene=Scene(q, greedy_actions(q), known), overlay=look.overlay, visits=visits)
        board = replace(board, prize=1.0) if painted else board
        rinks.append(replace(rink, board=board, troops=tuple(troops), chances=painted))
    return rinks


def at_the_cursor(rinks: list[Rink], state: int) -> list[str]:
    """What that tile is, and whatever it has no room to show: its value on each map, or that of each move."""
    names = dict.fromkeys(_name(rink, state) for rink in rinks)
    scenes = [rink.board.scene for rink in rinks if rink.board.scene.known[state]]
    said = [f"on {' / '.join(name or 'floor' for name in names)}"] if any(names) else []
    if scenes and rinks[0].board.overlay == "q":
        moves = zip(rinks[0].board.view.actions, scenes[0].q[state].tolist(), strict=True)
        return [" ".join(f"{action.glyph}{fixed(value, 5, 2)}" for action, value in moves), *said]
    if scenes and len(rinks) > 1 and not rinks[0].chances:
        values = [fixed(it.board.scene.q[state].max(), 4, 2) if it.board.scene.known[state] else "–" for it in rinks]
        said.append(f"values here {' / '.join(values)}")
    return said


def _name(rink: Rink, state: int) -> str:
    tile = rink.board.view.tile(*rink.board.view.spot(state), state)
    own = tile.label if tile.label.isalpha() and tile.kind != "goal" else ""
    return "wind" if tile.blows else own or GROUNDS.get(tile.sprite or tile.kind, tile.sprite or tile.kind)


def walking(verdict: Verdict, time: float, cursor: int | None) -> list[Rink]:
    def troop(number: int) -> Troop:
        return Troop(number, places=verdict.crowds[number].places(time), arrivals=verdict.crowds[number].arrivals(time))

    maps = zip(bare(verdict.squads, cursor), _by_map(verdict.squads), strict=True)
    return [replace(rink, troops=tuple(map(troop, numbers))) for rink, numbers in maps]


def training(verdict: Verdict, share: float, look: Look) -> tuple[list[Rink], int]:
    """That far through the playback of a typical penguin's training; and the step that it has reached."""
    rinks, step = [], 0
    for rink, numbers in zip(bare(verdict.squads, None), _by_map(verdict.squads), strict=True):
        glances = verdict.glances[numbers[look.team % len(numbers)]]
        glance = glances[index := int(share * len(glances))]
        scene = Scene(glance.q, greedy_actions(glance.q), glance.visits.sum(axis=1) > 0, glance.state)
        earlier = (glances[index - 1].visits,) if index else ()
        board = replace(rink.board, scene=scene, page=glance.state, visits=glance.visits, earlier_visits=earlier)
        rinks.append(replace(rink, board=board, dreamt=glance.dreamt))
        step = glance.step
    return rinks, step
