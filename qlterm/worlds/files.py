"""Map files and world files, as recipes."""

import json
import re
import textwrap
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta

from qlterm.errors import QltermError
from qlterm.schema import Keys, read_keys
from qlterm.worlds.maps import LAKE, parse_map, solvable
from qlterm.worlds.mazes import HINT, ask_about_digits, parse_maze, read_tiles
from qlterm.worlds.text import as_text, parse_toml, read_bytes
from qlterm.worlds.world import GRID, Recipe

MAX_BYTES = 1 << 20
# Those that go to GridEnv, which checks their ranges.
GRID_KEYS = ("step_reward", "success_rate", "wind", "tiles", "moves", "bump_reward", "exit_moves", "starts_anywhere")


class NewMap(Keys, frozen=True):
    """One of a world file's changes."""

    step: int
    map: str


class WorldFile(Keys, kw_only=True, frozen=True):
    """The keys of a world file. docs/worlds.md says what each means."""

    name: str = ""
    about: str = ""
    map: str
    gamma: Annotated[float, Meta(ge=0, le=1)] | None = None
    max_steps: int | None = None
    step_reward: float = 0.0
    success_rate: float = 1.0
    wind: list[Any] = []
    tiles: dict[str, Any] = {}
    moves: list[Any] = []
    bump_reward: float = 0.0
    exit_moves: bool = False
    starts_anywhere: bool = False
    changes: list[Any] = []


def lake_recipe(name: str, rows: list[str]) -> Recipe:
    if not any("G" in row for row in rows):
        raise QltermError("The map has no G: mark the goal. F is floor.")
    if not solvable(rows):
        raise QltermError("There is no path from S to G: every way is closed.")
    return Recipe(name, "FrozenLake-v1", {"desc": rows, "is_slippery": False}, limit_by_map=True)


def grid_recipe(name: str, data: dict[str, Any]) -> Recipe:
    """From the keys of a world file."""
    file = read_keys(data, WorldFile)
    for letter in file.tiles:
        if letter != letter.upper() and letter in file.map and letter.upper() in (*file.map, *file.tiles):
            raise QltermError(f"{letter} and {letter.upper()} would be one tile, as case does not count. Rename one.")
    args = {"rows": _grid_rows(file.map)} | {key: data[key] for key in GRID_KEYS if key in data}
    if not all(isinstance(change, dict) for change in file.changes):
        raise QltermError("Each change is a table, [[changes]], with a step and a map.")
    if changes := [read_keys(change, NewMap) for change in file.changes]:
        args["changes"] = [{"step": change.step, "rows": _grid_rows(change.map)} for change in changes]
    labels: dict[str, str] = {key: data[key] for key in ("name", "about") if key in data}
    return Recipe(data.get("name", name), GRID, args, file.max_steps, file.gamma, labels)


def _grid_rows(picture: str) -> list[str]:
    """Spaces stand between tiles; but where the map is square only with them, they are floor."""
    lines = [line.rstrip().upper() for line in textwrap.dedent(picture).splitlines() if line.strip()]
    packed = ["".join(line.split()).replace(".", "F") for line in lines]
    if len(set(map(len, packed))) > 1 and len(set(map(len, lines))) == 1 and "." not in picture:
        return [line.replace(" ", "F") for line in lines]
    return packed


def read_recipe(path: Path, tiles: str | Mapping[Any, str] | None = None) -> Recipe:
    """A world file is known by its `map` text or its extension; anything else is read as a map."""
    text = as_text(read_bytes(path, MAX_BYTES))
    if path.suffix.lower() == ".toml" or re.search(r"""(?m)^[ \t]*map\s*=\s*["']""", text):
        if tiles is not None:
            raise QltermError("A world file says what its symbols mean itself, under [tiles].")
        return grid_recipe(path.stem, parse_toml(text))
    rows = parse_maze(text, None if tiles is None else read_tiles(tiles)) or _lake_rows(text)
    lake = lake_recipe(path.name, rows)
    return Recipe(path.name, GRID, {"rows": rows}) if "".join(rows).strip(LAKE) else lake


def _lake_rows(text: str) -> list[str]:
    try:
        return parse_map(text)
    except QltermError as error:
        ask_about_digits(text)
        if str(error).startswith(("Unknown tile", "No map")):
            raise QltermError(f"{error} {HINT}") from error
        raise


def world_file(recipe: Recipe) -> str:
    """The text of a file that reads back as `recipe`, which is a grid."""
    args = recipe.args
    keys = {"gamma": recipe.gamma, "max_steps": recipe.max_steps} | args
    apart = ("rows", "tiles", "changes")
    text = _lines(recipe.labels) + _map_lines(args["rows"])
    text += _lines({key: value for key, value in keys.items() if value is not None and key not in apart})
    for letter, square in args.get("tiles", {}).items():
        text += f"\n[tiles.{_value(letter)}]\n{_lines(square)}"
    for change in args.get("changes", ()):
        text += f"\n[[changes]]\nstep = {change['step']}\n{_map_lines(change['rows'])}"
    return text


def _map_lines(rows: list[str]) -> str:
    picture = "".join(_value(row.replace("F", "."))[1:-1] + "\n" for row in rows)
    return f'map = """\n{picture}"""\n'


def _lines(keys: Mapping[str, object]) -> str:
    return "".join(f"{key} = {_value(value)}\n" for key, value in keys.items())


def _value(value: object) -> str:
    """JSON is TOML here, once the unprintable characters that it leaves bare are escaped too."""
    text = json.dumps(value, ensure_ascii=False)
    return "".join(letter if letter.isprintable() else f"\\U{ord(letter):08X}" for letter in text)
