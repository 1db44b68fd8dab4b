"""New maps, made by chance."""

import random
from collections.abc import Iterator
from dataclasses import replace
from typing import TypeVar

from qlterm.game.level import Team, model_of
from qlterm.worlds.maps import solvable
from qlterm.worlds.world import World, build

MOST_SHUFFLES = 500
Thing = TypeVar("Thing")


def shuffled(things: list[Thing], dice: random.Random) -> list[Thing]:
    """Only `random()` is promised to stay the same in later Pythons."""
    return sorted(things, key=lambda _: dice.random())


def rearranged(team: Team, dice: random.Random) -> Iterator[World]:
    """Worlds with the tiles of that team's in other places, and with as long a shortest way. At last, its own."""
    width = team.draft.shape[1]
    for _ in range(MOST_SHUFFLES):
        tiles = "".join(shuffled(list("".join(team.draft.rows)), dice))
        rows = tuple(tiles[at : at + width] for at in range(0, len(tiles), width))
        if solvable(rows):
            world = build(replace(replace(team.draft, rows=rows).grid_recipe(), max_steps=team.world.max_steps))
            if model_of(world).path == model_of(team.world).path:
                yield world
    yield team.world
