"""Map files and world files, as recipes."""

import json
import re
from pathlib import Path
from typing import Any

from qlterm.errors import QltermError
from qlterm.worlds.maps import parse_map, solvable
from qlterm.worlds.schema import check_keys, check_range
from qlterm.worlds.text import as_text, parse_toml, read_bytes
from qlterm.worlds.world import GRID, Recipe

MAX_BYTES = 1 << 20
GRID_KEYS = {"step_reward": float, "success_rate": float, "wind": list, "tiles": dict}
WORLD_KEYS = {"name": str, "about": str, "map": str, "gamma": float, "max_steps": int} | GRID_KEYS


def lake_recipe(name: str, rows: list[str]) -> Recipe:
    if not any("G" in row for row in rows):
        raise QltermError("The map has no G: mark the goal.")
    if not solvable(rows):
        raise QltermError("There is no path from S to G: holes close every way.")
    return Recipe(name, "FrozenLake-v1", {"desc": rows, "is_slippery": False})


def grid_recipe(name: str, data: dict[str, Any]) -> Recipe:
    """From the keys of a world file."""
    check_keys(data, WORLD_KEYS, required=["map"])
    check_range("gamma", data.get("gamma", 1), 0, 1)
    rows = ["".join(line.split()).upper().replace(".", "F") for line in data["map"].splitlines()]
    args = {"rows": [row for row in rows if row]} | {key: data[key] for key in GRID_KEYS if key in data}
    return Recipe(data.get("name", name), GRID, args, data.get("max_steps"), data.get("gamma"))


def read_recipe(path: Path) -> Recipe:
    """A world file is known by its `map` text or its extension; anything else is read as a lake map."""
    text = as_text(read_bytes(path, MAX_BYTES))
    if path.suffix.lower() == ".toml" or re.search(r"""(?m)^\s*map\s*=\s*["']""", text):
        return grid_recipe(path.stem, parse_toml(text))
    return lake_recipe(path.name, parse_map(text))


def world_file(recipe: Recipe) -> str:
    """The text of a file that reads back as `recipe`, which is a grid."""

    def line(key: str, value: object) -> str:
        return f"{key} = {json.dumps(value, ensure_ascii=False)}\n"

    args = recipe.args
    keys = {"gamma": recipe.gamma, "max_steps": recipe.max_steps} | args
    text = "map = '''\n" + "".join(row.replace("F", ".") + "\n" for row in args["rows"]) + "'''\n"
    text += "".join(line(k, v) for k, v in keys.items() if v is not None and k not in ("rows", "tiles"))
    for letter, square in args.get("tiles", {}).items():
        text += f"\n[tiles.{json.dumps(letter, ensure_ascii=False)}]\n"
        text += "".join(line(*item) for item in square.items())
    return text
