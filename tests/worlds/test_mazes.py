import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import qlterm
from qlterm import QltermError
from qlterm.worlds.catalog import open_world

FAULTS = Path(__file__).parents[1] / "cases" / "faults"
MAZE = ["#######", "#SFF#G#", "#F#FFF#", "#######"]
OPEN = ["SFF#", "F#FF", "FFFG"]
DIGITS = {0: ".", 1: "#", 2: "S", 3: "G"}


def drawn(rows, floor):
    return [row.replace("F", floor) for row in rows]


def numbered(rows):
    return np.array([["F#SG".index(letter) for letter in row] for row in rows])


FORMS = {
    "dots": lambda rows: "\n".join(drawn(rows, ".")),
    "blanks": lambda rows: "\n".join(drawn(rows, " ")),
    "blanks, trimmed": lambda rows: "\r\n".join(row.rstrip() for row in drawn(rows, " ")),
    "stray blanks": lambda rows: "  \n".join(drawn(rows, " ")) + "  ",
    "lake letters": "\n".join,
    "lower x": lambda rows: "\n".join(drawn(rows, ".")).replace("#", "x").lower(),
    "spaced": lambda rows: "\n".join(map(" ".join, drawn(rows, "."))),
    "titled": lambda rows: "My maze\n\n" + "\n".join(drawn(rows, ".")) + "\n\nS = start, G = goal\n",
    "indented": lambda rows: "Maze:\n" + "".join(f"    {row}\n" for row in drawn(rows, " ")),
    "python": lambda rows: "maze = [\n" + "".join(f"    {row!r},\n" for row in drawn(rows, " ")) + "]",
    "json": lambda rows: json.dumps([list(row) for row in drawn(rows, ".")]),
    "spreadsheet": lambda rows: "\n".join(",".join(cell.strip() for cell in row) for row in drawn(rows, " ")),
}
NUMBERED = {
    "csv": lambda grid: "\n".join(",".join(map(str, row)) for row in grid),
    "packed": lambda grid: "\n".join("".join(map(str, row)) for row in grid),
    "printout": str,
    "floats": lambda grid: repr(grid.astype(float)),
    "commented": lambda grid: "\n".join(f"    {row},  # a row" for row in grid.tolist()),
    "trailing commas": lambda grid: "\n".join(",".join(map(str, row)) + "," for row in grid),
    "list": lambda grid: f"grid = {grid.tolist()}",
}


def rows_of(text, **options):
    Path("maze.txt").write_text(text)
    return list(open_world("maze.txt", **options).view.rows)


@pytest.mark.parametrize("rows", [MAZE, OPEN], ids=["walled", "open"])
@pytest.mark.parametrize("form", FORMS)
def test_a_maze_in_each_form(form, rows):
    assert rows_of(FORMS[form](rows)) == rows


@pytest.mark.parametrize("form", NUMBERED)
def test_digits_are_asked_about_and_then_read(form):
    text = NUMBERED[form](numbered(MAZE))
    with pytest.raises(QltermError, match=r"digits 0, 1, 2, 3.*--tiles"):
        rows_of(text)
    assert rows_of(text, tiles=DIGITS) == rows_of(text, tiles="0=floor, 1=wall, 2=s, 3=G") == MAZE


def test_a_maze_in_a_workbook():
    pd.DataFrame(map(list, drawn(MAZE, " "))).to_excel("maze.xlsx", header=False, index=False)
    assert list(open_world("maze.xlsx").view.rows) == MAZE


@pytest.mark.parametrize(
    ("name", "tiles", "steps"),
    [
        ("hash_maze.txt", None, 6),
        ("x_space_maze.txt", None, 6),
        ("space_floor.toml", None, 3),
        ("digit_maze.csv", "0=.,1=#,2=S,3=G", 6),
    ],
)
def test_mazes_as_people_keep_them(name, tiles, steps):
    exact = qlterm.train(FAULTS / name, tiles=tiles, seed=0).exact
    assert (exact.success, exact.value) == pytest.approx((1, 0.95 ** (steps - 1)))


@pytest.mark.parametrize(
    ("text", "tiles", "why"),
    [
        ("#####\n#S?G#\n#####", None, r"Unknown tile \? at line 2, column 3"),
        ("#####\n#S G#\n####", None, "line 3 has 4 tiles"),
        ("#####\n#SXG#\n#...#", None, "both # and X"),
        ("#####\n#S#G#\n#####", None, "no path"),
        ("2,0,7\n0,0,3", "0=.,2=S,3=G", "Unknown tile 7 at line 1, column 3"),
        ("2,,0\n0,0,3", "0=.,2=S,3=G", "An empty tile at line 1, column 2"),
        ('map = "gS.G"\n[tiles.g]\nreward = 0.5', None, "g and G would be one tile"),
        ("2,3", "2=S,3=fish", "each symbol once"),
        ('map = "SG"', "0=.", "says what its symbols mean itself"),
    ],
)
def test_faulty_mazes(text, tiles, why):
    with pytest.raises(QltermError, match=why):
        rows_of(text, tiles=tiles)


@given(st.text("SG#X.01 \t\n,[]'", max_size=60), st.sampled_from([None, "0=.,1=#"]))
def test_any_text_is_read_or_refused(text, tiles):
    try:
        assert "S" in "".join(rows_of(text, tiles=tiles))
    except QltermError as error:
        assert str(error).startswith("maze.txt: ")
