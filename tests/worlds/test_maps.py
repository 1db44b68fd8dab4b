import json
from pathlib import Path

import numpy as np
import pytest
from gymnasium.envs.toy_text.frozen_lake import generate_random_map
from hypothesis import given
from hypothesis import strategies as st

from qlterm import QltermError
from qlterm.worlds.catalog import open_world
from qlterm.worlds.maps import parse_map, random_lake

SAME = ["plain.txt", "lower_no_final_newline.txt", "notepad.txt", "powershell.txt", "spaced.txt", "spreadsheet.csv",
        "titled.txt", "python_list.txt", "letters.json", "numpy_print.txt"]  # fmt: skip
FORMS = [
    "\n".join,
    "\n\n".join,
    json.dumps,
    " ".join,
    lambda rows: "[" + ", ".join(f"“{row}”" for row in rows) + "]",
    lambda rows: f"env = gym.make('FrozenLake-v1', desc={rows}, is_slippery=False)",
    lambda rows: "\n".join(f"{row}    (S: starting point, safe)" for row in rows),
    lambda rows: json.dumps([list(row) for row in rows], indent=2),
    lambda rows: np.array2string(np.asarray(rows, dtype="c"), max_line_width=20),
    lambda rows: json.dumps({"map": [list(row) for row in rows]}, indent=None),
    lambda rows: "\r\n".join(",".join(row.lower()) for row in rows),
    lambda rows: "\n".join("\t".join(row) for row in rows),
    lambda rows: "My lake\n" + "\n".join(rows) + "\nG is the goal, H a hole.",
    lambda rows: f"lake = {rows!r}  # from the course",
    lambda rows: "desc=[\n" + "".join(f'  "{row}",  # a row\n' for row in rows) + "]",
    lambda rows: repr(np.asarray(rows, dtype="c")),
    lambda rows: str(np.array([list(row) for row in rows])),
    lambda rows: "\n".join("| " + " | ".join(row) + " |" for row in rows),
]
lakes = st.builds(random_lake, st.integers(2, 9), st.integers(0, 1000))


@pytest.mark.parametrize("name", SAME)
def test_the_same_map_in_any_form(cases, name):
    world = open_world(cases / "maps" / name)
    assert (world.view.rows, world.model.path, world.model.slippery) == (("SFFFH", "FHFFF", "FFFHG"), 6, False)


def test_two_starts_and_one_column(cases):
    assert open_world(cases / "maps/two_starts.txt").model.start[:4].tolist() == [0.5, 0, 0, 0.5]
    column = open_world(cases / "maps/one_column.txt")
    assert (column.view.shape, column.model.path) == ((4, 1), 3)


@pytest.mark.parametrize(
    ("name", "why"),
    [
        ("bad_ragged", "line 2 has 3 tiles, the others 4"),
        ("bad_letter", "X at line 2, column 2"),
        ("bad_last_row", "X at line 3, column 3"),
        ("bad_no_start", "no S"),
        ("bad_unreachable", "no path from S to G"),
        ("bad_two_maps", "two maps"),
    ],
)
def test_faulty_maps(cases, name, why):
    with pytest.raises(QltermError, match=why):
        open_world(cases / "maps" / f"{name}.txt")


@given(lakes, st.sampled_from(FORMS))
def test_any_lake_in_any_form(rows, form):
    assert parse_map(form(rows)) == rows


@given(
    lakes,
    st.sampled_from(FORMS),
    st.integers(0, 99),
    st.integers(0, 99),
    st.sampled_from(["X", "0", ".", "?", "", "FF"]),
)
def test_a_damaged_row_is_never_dropped_or_taken_for_ice(rows, form, row, column, damage):
    row, column = row % len(rows), column % len(rows)
    rows[row] = rows[row][:column] + damage + rows[row][column + 1 :]
    with pytest.raises(QltermError):
        parse_map((form if len(damage) == 1 else "\n".join)(rows))


@given(st.binary(max_size=80) | st.text("SFHGx \n,[]'#=", max_size=60).map(str.encode))
def test_any_bytes_are_read_or_refused(data):
    Path("map.txt").write_bytes(data)
    try:
        assert open_world("map.txt").model.path >= 1
    except QltermError as error:
        assert str(error).startswith("map.txt: ")


@pytest.mark.parametrize(
    ("text", "why"),
    [("S" + "F" * 256 + "G", "limit is 256x256"), ("F" * 2_000_000, "limit for this kind"), ("[" * 900_000, "No map")],
    ids=["wide", "large", "nested"],
)
def test_limits(text, why):
    Path("map.txt").write_text(text)
    with pytest.raises(QltermError, match=why):
        open_world("map.txt")


def test_a_row_that_begins_with_a_wall_is_no_comment():
    with pytest.raises(QltermError, match="# at line 3, column 1"):
        parse_map("# My lake\nS F F F\n# F H F\nF F F G")


def test_a_random_lake_is_gymnasiums():
    assert list(open_world("random:9:4").view.rows) == generate_random_map(9, seed=4)
