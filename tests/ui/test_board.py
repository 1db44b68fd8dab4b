"""The board's colours, what it shows, and its pictures."""

import io
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

import qlterm
from qlterm.lab.learners import Trainee
from qlterm.ui.canvas import colour_of
from qlterm.ui.palette import COLDEST, WARMEST, palette_for
from qlterm.ui.setup import TRUE_COLOUR
from qlterm.ui.slides import slide
from qlterm.ui.widgets.board import OVERLAYS, Board, Scale
from qlterm.ui.widgets.drawings import drawing_of
from qlterm.worlds.layouts import PlainView
from tests.own_worlds import tangle
from tests.pilot import PICTURED, running


def board_of(world, overlay="arrows", **options):
    run = qlterm.train(world, seed=0, **options).run
    return Board(run.world.view, Trainee(run).scene(), overlay, visits=run.visits)


@pytest.mark.parametrize("depth", [256, TRUE_COLOUR])
@pytest.mark.parametrize("theme", ["dark", "light"])
def test_brighter_is_better(theme, depth):
    palette = palette_for(theme, depth)
    colours = [colour_of(palette.warmth(level)).get_truecolor() for level in range(-COLDEST, WARMEST + 1)]
    brightness = [np.dot((np.array(colour) / 255) ** 2.2, (0.2126, 0.7152, 0.0722)) for colour in colours]
    assert all(darker <= brighter for darker, brighter in pairwise(brightness))
    assert brightness[-1] > 2 * brightness[COLDEST]


def test_a_narrow_range_is_not_stretched():
    values = np.array([0.24, 0.245, 0.25])
    for prize in (0, 1):
        assert np.ptp(Scale.of(values, prize, counting=False).levels(values)) <= 1


def test_every_tied_best_move_has_its_arrow():
    lines = drawing_of(board_of("frozenlake"), 36, 16, palette_for("dark", 256)).lines()
    assert "↓→" in "".join(segment.text[:9] for segment in lines[1])  # both ways from the start take six moves


@pytest.mark.parametrize("world", PICTURED)
async def test_no_built_in_world_is_cropped_and_every_number_has_a_meaning(world):
    async with running(world, steps=3000) as app:
        await app.press("f", "PLAYBACK")
        await app.press("p")
        await app.settled()
        for _ in OVERLAYS:
            drawing, page = app.main.grid.drawing, app.main.frame.world.view
            if drawing.window.rows:
                assert (drawing.window.rows, drawing.window.columns) == page.shape
            assert not set("◀▲▼▶") & set(app.text())
            await app.press("v")
        below = app.text().split("\n")
        await app.press("? ?", "Another number")
        spots = app.app.screen.spots()
        assert all(spot.meaning for spot in spots)
        pointed = {(spot.x + offset, spot.y) for spot in spots for offset in range(len(spot.text))}
        digits = {(x, y) for y, line in enumerate(below[1:-1], 1) for x, letter in enumerate(line) if letter.isdigit()}
        assert not digits - pointed, "\n".join(below[y] for y in {y for _, y in digits - pointed})


async def test_a_key_gives_the_board_the_whole_window():
    async with running() as app:
        small = app.main.grid.drawing.window
        await app.press("z")
        await app.until(lambda: app.main.grid.drawing.window.height > small.height)
        assert app.main.grid.region.width == 80
        await app.press("z")
        await app.until(lambda: app.main.grid.drawing.window == small)


@pytest.mark.parametrize("world", ["frozenlake", "taxi", "blackjack", "random:64:1"])
@pytest.mark.parametrize("overlay", ["arrows", "values", "q", "visits"])
def test_both_kinds_of_picture_open_and_a_title_stays_text(world, overlay):
    board = board_of(world, overlay, steps=20_000)
    svg = ElementTree.fromstring(slide(board, "<script>&", ".svg"))
    assert "<script>&" in [element.text for element in svg]
    png = Image.open(io.BytesIO(slide(board, "title", ".png")))
    assert png.size == (int(svg.get("width")), int(svg.get("height")))
    assert min(png.size) > 800


def test_a_graphs_edges_are_drawn_and_need_no_font():
    svg = ElementTree.fromstring(slide(board_of(tangle(), steps=1000), "", ".svg"))
    assert not any("\u2800" <= letter <= "\u28ff" for letter in "".join(svg.itertext()))
    assert sum(element.get("width") == "2.5" for element in svg) > 100


def test_a_picture_has_the_tables_numbers():
    svg = ElementTree.fromstring(slide(board_of("frozenlake", "values"), "", ".svg"))
    assert {f"{0.95**moves:.2f}" for moves in range(6)} <= {element.text for element in svg}


async def test_the_save_dialog_writes_the_view_on_screen():
    async with running() as app:
        await app.press("f", "PLAYBACK")
        await app.press("v s a . s v g enter", "saves/a.svg")
        assert "values" in Path("saves/a.svg").read_text()


def test_too_large_a_board_is_refused():
    board = replace(board_of("frozenlake"), view=PlainView(rows=("F" * 257,), actions=()))
    with pytest.raises(qlterm.QltermError, match="1 by 257"):
        slide(board, "", ".png")
