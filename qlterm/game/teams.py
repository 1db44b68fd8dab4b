"""Read who plays a level, and where: its `[world]`, its `[settings]` and its `[teams]`."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from qlterm.errors import QltermError, naming, printable, suggestion
from qlterm.game.level import Team
from qlterm.game.pieces import GUSTS, PIECES, TILES
from qlterm.lab.draft import COIN, Draft
from qlterm.learning.options import checked
from qlterm.schema import Keys, check_range, read_keys
from qlterm.worlds.catalog import known_recipe
from qlterm.worlds.files import grid_recipe, read_recipe
from qlterm.worlds.names import BUILT_IN
from qlterm.worlds.views import MapView
from qlterm.worlds.world import World, build

MOST_STATES = 1024
MOST_TEAMS = 3


class BuiltInWorld(Keys, frozen=True):
    """A level's `[world]`, where that is one of qlterm's."""

    use: str


class WorldInAFile(Keys, frozen=True):
    """A level's `[world]`, where that is a map file or a world file."""

    file: str


def read_settings(given: dict[str, Any]) -> dict[str, Any]:
    return checked({name.replace("-", "_"): value for name, value in given.items()})


def read_teams(
    title: str, world: dict[str, Any], settings: dict[str, Any], teams: dict[str, Any], folder: Path, pieces: list[str]
) -> list[Team]:
    """A level that names none has one, without a name."""
    check_range("The number of teams", len(teams), 0, MOST_TEAMS)
    found = []
    for name, own in (teams or {"": {}}).items():
        if not isinstance(own, dict):
            raise QltermError(f"teams.{name} must be a table of settings, with a map if it has its own.")
        own = dict(own)
        made = _world(title, world | ({"map": own.pop("map")} if "map" in own else {}), folder)
        if pieces and isinstance(made.view, MapView):
            made = _with_pieces(made, pieces)
        found.append(Team(printable(" ".join(name.split()))[:12], made, Draft.of(made), read_settings(settings | own)))
    if len({team.world.view.shape for team in found}) > 1:
        raise QltermError("The teams' maps must all be of one size.")
    if len({team.name for team in found}) < len(found):
        raise QltermError("The teams' names must differ within their first 12 letters.")
    return found


def _world(title: str, data: dict[str, Any], folder: Path) -> World:
    """No level can name a program, or a file outside its own folder."""
    if "use" in data:
        name = read_keys(data, BuiltInWorld).use
        if name not in BUILT_IN or (recipe := known_recipe(name)) is None:
            hint = f'For a world file, write file = "{name}".' if "." in name else suggestion(name, BUILT_IN)
            raise QltermError(f"{name} is not a built-in world. {hint}")
    elif "file" in data:
        name = read_keys(data, WorldInAFile).file
        if "\0" in name or not (folder / name).resolve().is_relative_to(folder.resolve()):
            raise QltermError(f"The world file {name} must lie in the level's own folder, or below it.")
        with naming(Path(name)):
            recipe = read_recipe(folder / name)
    else:
        recipe = grid_recipe(title, _with_letters(data))
    world = build(recipe)
    if world.model is None or not world.has_goal:
        raise QltermError("A level's world needs a model, and a goal that can be reached.")
    check_range("The number of states", world.shape[0], 2, MOST_STATES)
    return world


def _with_letters(data: dict[str, Any]) -> dict[str, Any]:
    """A level's map may use the pieces' letters without saying what they mean."""
    picture, own = data.get("map"), data.get("tiles", {})
    if not isinstance(picture, str) or not isinstance(own, dict):
        return data
    used = set(picture.upper()) - {letter.upper() for letter in own}
    return data | {"tiles": {letter: tile for letter, tile in TILES.items() if letter in used} | own}


def _with_pieces(world: World, pieces: list[str]) -> World:
    """As a grid that knows those pieces' letters."""
    letters = [*(PIECES[name].letter for name in pieces), *(GUSTS.values() if "wind" in pieces else ())]
    draft = Draft.of(world)
    own = {letter.upper(): tile for letter, tile in draft.tiles.items()}
    tiles = {letter: TILES[letter] for letter in letters if letter in TILES} | own
    return build(replace(replace(draft, tiles=tiles).grid_recipe(), max_steps=world.max_steps))


def coins_on(teams: list[Team]) -> tuple[list[tuple[int, int]], list[Team]]:
    """Where the first map has coins, and the teams with those picked up."""
    rows = teams[0].draft.rows
    spots = [(y, x) for y, row in enumerate(rows) for x, letter in enumerate(row) if letter == COIN]
    bare = [replace(team.draft, rows=tuple(row.replace(COIN, "F") for row in team.draft.rows)) for team in teams]
    return spots, [team._replace(draft=draft) for team, draft in zip(teams, bare, strict=True)]
