"""A level's board, small enough for the map of levels."""

from functools import lru_cache
from itertools import chain

from qlterm.game.judging import draft_with
from qlterm.game.level import Level
from qlterm.ui.lines import Line, span
from qlterm.ui.palette import Palette
from qlterm.ui.widgets.scenery import WALKABLE, Scenery
from qlterm.ui.widgets.tile import Face, paint
from qlterm.worlds.views import FLOOR, Tile

UNSEEN = (5, 7)  # the rows and columns of a board that may not be shown


def _tiles(level: Level | None, width: int) -> list[list[Tile]]:
    """Several maps stand side by side, as many as fit."""
    if level is None or level.shuffle or level.kind in ("blind", "clinic"):
        rows, columns = level.world.view.shape if level else UNSEEN
        return [[Tile("floor", "?") if (x + 2 * y) % 5 == 1 else FLOOR for x in range(columns)] for y in range(rows)]
    views = [draft_with(level, team, level.start).view if level.pieces else team.world.view for team in level.teams]
    views = list({view.rows: view for view in views}.values())
    rows, columns = views[0].shape
    views = views[: max(1, (width + 1) // (columns + 1))]
    return [
        [tile for view in views for tile in (*(view.tile(y, x, 0) for x in range(columns)), Tile("void"))][:-1]
        for y in range(rows)
    ]


@lru_cache(maxsize=64)
def thumbnail(level: Level | None, width: int, height: int, palette: Palette) -> list[Line]:
    """Exactly `height` lines. A board that is too large is cut off."""
    tiles = _tiles(level, width)
    across = max(1, min(width // len(tiles[0]), 4 if height >= 10 else 2))
    down = 2 if across > 2 and 2 * len(tiles) <= height else 1
    across, lines = min(across, 2 * down), list[Line]()
    for row in tiles[:height]:
        faces = [_face(tile, palette) for tile in row[: width // across]]
        lines += [
            list(chain(*strip)) for strip in zip(*(paint(face, across, down, palette) for face in faces), strict=True)
        ]
    return [*[[span("")]] * (height - len(lines)), *lines]


def _face(tile: Tile, palette: Palette) -> Face:
    """Colours and symbols, without words."""
    if tile.sprite == "stones":
        return Face(Scenery(FLOOR, level=-1), main="," if palette.flat else " ")
    if tile.sprite == "flag" and not tile.colour:
        return Face(Scenery(FLOOR), main="F")
    if tile.kind != "floor":
        return Face(Scenery(tile._replace(label="" if tile.kind in (*WALKABLE, "void") else tile.kind)))
    return Face(Scenery(tile), main=" " if tile == FLOOR and not palette.flat else "")
