"""Pictures of the continuous worlds themselves: the car on its hill, and the pole on its cart."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from qlterm.ui.canvas import CLEAR, Canvas, Pixels, numbered, stamp
from qlterm.ui.palette import Palette
from qlterm.ui.widgets.sprites import sprite

SKY = numbered(17)
GRASS, EARTH = numbered(71), numbered(22)
RAIL, BUFFER = numbered(245), numbered(160)
POLE, FLAG = numbered(223), numbered(220)
VALLEY = (-1.2, 0.6)  # from end to end
GOAL = 0.5
TRACK = 2.4  # to either side
LEAN = 3  # times the pole's true angle, which ends an episode at 12° and would hardly show


class Layers(NamedTuple):
    """What stands still, and what moves. Both are clear where there is nothing."""

    ground: Pixels
    figures: Pixels
    note: str = ""


def _hill(width: int, height: int, observation: Sequence[float] | None) -> Layers:
    ground, figures = np.full((2, height, width), CLEAR)
    car = sprite("car", max(4, width // 5), max(3, height // 3))
    positions = VALLEY[0] + (np.arange(width) + 0.5) / width * (VALLEY[1] - VALLEY[0])
    tops = np.rint(len(car) + (height - len(car) - 1) * (1 - np.sin(3 * positions)) / 2).astype(int)
    depth = np.arange(height)[:, None] - tops
    ground[depth >= 0], ground[depth > 0] = GRASS, EARTH
    goal = int(np.abs(positions - GOAL).argmin())
    ground[: tops[goal], goal] = POLE
    ground[: max(2, tops[goal] // 2), goal + 1 : goal + 2 + len(car) // 2] = FLAG
    middle = int(np.abs(positions - (observation[0] if observation else -0.5)).argmin())
    for column in range(car.shape[1]):  # each stands on the ground below it, so that the car follows the slope
        x = middle + column - car.shape[1] // 2
        stamp(figures, car[:, column, None], x, tops[min(max(x, 0), width - 1)] - len(car))
    return Layers(ground, figures)


def _pole(width: int, height: int, observation: Sequence[float] | None) -> Layers:
    ground, figures = np.full((2, height, width), CLEAR)
    position, _, angle, _ = observation or (0.0,) * 4
    cart = sprite("cart", max(5, width // 4), max(2, height // 4))
    ground[-1] = RAIL
    ground[-1 - len(cart) : -1, [0, -1]] = BUFFER
    share = min(max(position / TRACK, -1), 1)
    middle, hinge = round((width - 1 + share * (width - 2 - cart.shape[1])) / 2), height - 1 - len(cart)
    stamp(figures, cart, middle - cart.shape[1] // 2, hinge)
    lean = min(max(LEAN * angle, -1.5), 1.5)
    for along in np.arange(1, hinge, 0.5).tolist():
        stamp(
            figures, np.array([[POLE]]), round(middle + along * math.sin(lean)), round(hinge - along * math.cos(lean))
        )
    return Layers(ground, figures, f"lean drawn ×{LEAN}")


STAGES = {"hill": _hill, "pole": _pole}


def stage(name: str, width: int, height: int, observation: Sequence[float] | None, palette: Palette) -> Canvas:
    """`height` is in lines. Without an observation, it is the world at rest."""
    ground, figures, note = STAGES[name](width, 2 * height, observation)
    if palette.pictures:
        canvas = Canvas(np.where(ground == CLEAR, SKY, ground), figures=figures)
    else:
        canvas = Canvas(np.full_like(ground, CLEAR))
        for layer, glyph, style in ((ground, ":", palette.muted), (figures, "#", palette.gold)):
            for y, x in np.argwhere(np.maximum(layer[::2], layer[1::2]) != CLEAR).tolist():
                canvas.write(x, y, glyph, style)
    canvas.write(1, 0, note if width >= 2 * len(note) else "")
    return canvas
