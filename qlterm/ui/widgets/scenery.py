"""The picture on one tile: its ground, a wedge for each move, what stands on it, and whoever is passing."""

from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from qlterm.ui.canvas import CLEAR, Canvas, Pixels, stamp
from qlterm.ui.palette import Palette
from qlterm.ui.widgets.sprites import sprite
from qlterm.worlds.model import Bools
from qlterm.worlds.views import WAYS, Tile

SPRITES = {"hole": "hole", "goal": "fish", "wall": "wall", "cliff": "cliff", "lure": "slots", "prize": "coin"}
WALKABLE = ("floor", "start", "prize")
SEAMED = 5  # lines of a tile from which there is room for seams
RIMMED = 5  # pixels, from which there is room for a rim
ARROWED = 7  # and for an arrow that is a picture


class Actor(NamedTuple):
    """A sprite that may lie across tiles, by its offset in pixels from this one's middle."""

    name: str  # or "reward" or "future", for value on its way
    right: int = 0
    down: int = 0


class Scenery(NamedTuple):
    """All that a tile's picture depends on. Moves are named by their arrows."""

    tile: Tile
    level: int = 0  # of warmth
    dark_square: bool = False
    wedges: tuple[tuple[str, int], ...] = ()  # a move, and its warmth
    arrow: str = ""  # the one best move, if it is drawn and not written
    flow: tuple[tuple[str, bool], ...] = ()  # a move that was made a lot just now, and whether among the most
    wind: int = 0  # upwards
    gust: int = 0  # sets its streaks apart from those of other tiles and other moments
    fenced: bool = False
    marked: str = ""  # "wrong" or "trail"
    glow: str = ""  # the colour in which it is pointed out: a rim where there is room for one, or else its ground
    actors: tuple[Actor, ...] = ()
    walkers: tuple[tuple[int, int, int], ...] = ()  # each as its pixel's row and column, and its team


def has_room(palette: Palette, width: int, height: int) -> bool:
    """Whether tiles of that size are pictures. Otherwise they are glyphs."""
    return palette.pictures and width >= 3 and height >= 2


@lru_cache(maxsize=512)
def backdrop(scenery: Scenery, width: int, height: int, palette: Palette) -> Canvas:
    pixels = np.full((2 * height, width), _ground(scenery, palette, has_room(palette, width, height)))
    if not has_room(palette, width, height) or scenery.tile.kind == "void":
        return Canvas(pixels)
    inside = slice(None), slice(None)
    if height >= SEAMED and scenery.tile.kind not in ("wall", "cliff"):
        inside = slice(-1), slice(-1)
        pixels[-1] = pixels[:, -1] = palette.warmth(-1)
    ground, marks = pixels[inside], np.full_like(pixels, CLEAR)
    for move, level in scenery.wedges:
        ground[_wedge(move, *ground.shape)] = palette.warmth(level)
    if scenery.glow and min(ground.shape) >= RIMMED:
        ground[[0, -1]] = ground[:, [0, -1]] = palette.paper(scenery.glow)
    elif scenery.glow:
        ground[:] = palette.paper(scenery.glow)
    _draw_moves(marks[inside], scenery, palette)
    _draw_landmark(marks[inside] if scenery.tile.kind in WALKABLE else ground, scenery, palette)
    if scenery.fenced:
        marks[:, -1 - width // 12 :] = palette.paper("hedge")
    if not scenery.actors and not scenery.walkers:
        return Canvas(pixels, marks)
    figures = np.full_like(pixels, CLEAR)
    for actor in scenery.actors:
        _centre(figures, _picture_of(actor, ground, palette), ground, actor.right, actor.down)
    for y, x, team in scenery.walkers:
        if height >= SEAMED and y:  # there is room for a head
            figures[y - 1, x] = palette.paper("arrow")
        figures[y, x] = palette.paper(f"team {team}")
    return Canvas(pixels, marks, figures)


def _ground(scenery: Scenery, palette: Palette, pictured: bool) -> int:
    kind = scenery.tile.kind
    if scenery.marked == "wrong":
        return palette.paper("wrong")
    if scenery.glow and not pictured:
        return palette.paper(scenery.glow)
    if scenery.tile.blows:
        return palette.paper("gust")
    if kind in WALKABLE or (pictured and kind in ("hole", "lure")):
        return palette.warmth(0 if scenery.wedges and pictured else scenery.level, scenery.dark_square)
    return palette.paper(kind)


@cache
def _along(move: str, rows: int, columns: int) -> tuple[Pixels, Pixels]:
    """For each pixel, in half pixels from the middle: how far it lies in the move's direction, and how far aside."""
    down, right = WAYS[move]
    y, x = np.ogrid[1 - rows : rows : 2, 1 - columns : columns : 2]
    return y * down + x * right, np.abs(x * down + y * right)


@cache
def _wedge(move: str, rows: int, columns: int) -> Bools:
    ahead, aside = _along(move, rows, columns)
    depth, breadth = (rows, columns) if WAYS[move][0] else (columns, rows)
    lead = ahead * breadth - aside * depth
    inside: Bools = lead >= 0 if WAYS[move][0] else lead > 0  # the diagonals go to up and down
    return inside


def _draw_moves(pixels: Pixels, scenery: Scenery, palette: Palette) -> None:
    rows, columns = pixels.shape
    if scenery.wind:
        streaks = np.roll(sprite("wind", 8, 8), (-scenery.gust, 3 * (scenery.gust // 8)), axis=(0, 1))
        if abs(scenery.wind) > 1:
            streaks = np.maximum(streaks, np.roll(streaks, (2, 2), axis=(0, 1)))
        stamp(pixels, np.tile(streaks[:: 1 if scenery.wind > 0 else -1], (1 + rows // 8, 1 + columns // 8)), 0, 0)
    for move, strong in scenery.flow:  # footprints, on the right-hand side of the way
        down, right = WAYS[move]
        for back in (0, 2) if strong and rows > 4 else (0,):
            y = (rows - 1 - back if down > 0 else back) if down else (rows - (right < 0)) // 2
            x = (columns - 1 - back if right > 0 else back) if right else (columns - (down > 0)) // 2
            pixels[y, x] = palette.paper("flow" if strong else "faint flow")
    if scenery.arrow:
        depth = max(3, min(rows, columns) // 5)  # in pixels
        ahead, aside = _along(scenery.arrow, rows, columns)
        beyond = (ahead + depth - 1) // 2  # pixels past its base
        ink = palette.paper("flow" if scenery.marked == "trail" else "arrow")
        pixels[(beyond >= 0) & (aside // 2 + beyond < depth)] = ink


def _draw_landmark(pixels: Pixels, scenery: Scenery, palette: Palette) -> None:
    tile = scenery.tile
    rows, columns = pixels.shape
    if tile.colour:  # a stop: a frame of its colour
        pixels[[0, -1]] = pixels[:, [0, -1]] = palette.paper(tile.colour)
    name = tile.sprite or ("" if tile.colour else SPRITES.get(tile.kind, ""))
    if not name or Actor("penguin-won") in scenery.actors:  # it has picked the fish up
        return
    if tile.blows and rows < 2 * SEAMED - 1:  # arrows are clearer
        return
    if tile.kind == "prize":  # it leaves the middle free for the arrow
        picture = sprite(name, max(2, columns // 2 - 1), max(3, rows // 2 + 1))
        stamp(pixels, picture, columns - picture.shape[1] - bool(tile.colour), bool(tile.colour))
    elif name == "waiting":  # so does this
        stamp(pixels, sprite(name, columns // 3 + 1, rows // 2 + 1), 0, 0)
    elif tile.kind in ("goal", "lure"):
        _centre(pixels, sprite(name, columns - (columns > 5), rows - 1 - (rows > 4)), pixels)
    else:
        _centre(pixels, sprite(name, columns, rows), pixels)


def _picture_of(actor: Actor, room: Pixels, palette: Palette) -> Pixels:
    rows, columns = room.shape
    if actor.name in palette.terms:
        return np.full((max(2, rows // 4),) * 2, palette.paper(actor.name))
    margin = 4 if rows >= 13 else 0
    return sprite(actor.name, columns - margin, rows - margin)


def _centre(pixels: Pixels, picture: Pixels, room: Pixels, right: int = 0, down: int = 0) -> None:
    left, top = (room.shape[1] - picture.shape[1]) // 2, (room.shape[0] - picture.shape[0]) // 2
    stamp(pixels, picture, left + right, top + down)
