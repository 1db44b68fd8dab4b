"""Find, read and check level files. docs/game.md describes the format."""

import zlib
from pathlib import Path
from typing import Any

import msgspec

from qlterm.errors import QltermError, naming, suggestion
from qlterm.game.kinds import KINDS
from qlterm.game.level import MOST_STEPS, Level
from qlterm.learning.options import checked
from qlterm.schema import Keys, between, check_range, fits, read_keys
from qlterm.worlds.catalog import known_recipe
from qlterm.worlds.files import MAX_BYTES, grid_recipe
from qlterm.worlds.names import BUILT_IN
from qlterm.worlds.text import as_text, parse_toml, read_bytes
from qlterm.worlds.world import World, build

FOLDER = Path(__file__).parent / "levels"
MOST_STATES = 1024
MOST_EPISODES = 10_000
MOST_KNOBS = 5


class LevelFile(Keys, frozen=True):
    """The keys of a level file."""

    title: str
    idea: str
    kind: str
    brief: str
    debrief: str
    stars: list[Any]
    world: dict[str, Any]
    settings: dict[str, Any]
    measure: str | None = None
    hints: list[Any] = []
    nudges: list[Any] = []
    coins: int = 0
    knobs: dict[str, Any] = {}
    solution: dict[str, Any] = {}


class BuiltInWorld(Keys, frozen=True):
    """A level's `[world]`, where that is not the keys of a world file."""

    use: str


def level_files() -> dict[str, Path]:
    """The campaign, by name and in order."""
    return {path.stem.partition("-")[2]: path for path in sorted(FOLDER.glob("*.toml"))}


def find_level(name: str) -> Level:
    """By number, by name, or by the path of a file."""
    files, short = level_files(), name.lower().replace(" ", "-")
    numbered = {str(number): path for number, path in enumerate(files.values(), 1)}
    if path := (files | numbered).get(short):
        return read_level(path)
    if not Path(name[:255]).suffix and "/" not in name:
        raise QltermError(f"There is no level {name}. {suggestion(short, [*files, 'daily'])}")
    return read_level(Path(name))


def read_level(path: Path) -> Level:
    text = as_text(read_bytes(path, MAX_BYTES))
    # A teacher's level is known by its content, so that stars never carry over to a changed one.
    key = path.stem.partition("-")[2] if path.parent == FOLDER else f"{path.stem}-{zlib.crc32(text.encode()):08x}"
    with naming(path):
        return make_level(key, parse_toml(text))


def make_level(key: str, data: dict[str, Any]) -> Level:
    file = read_keys(data, LevelFile)
    if file.kind not in KINDS:
        raise QltermError(f"{file.kind} is not a kind of play. {suggestion(file.kind, KINDS)}")
    measures = KINDS[file.kind].measures
    measure = next(iter(measures)) if file.measure is None else file.measure
    if measure not in measures:
        raise QltermError(f"{measure} is not a measure for a {file.kind} level. {suggestion(measure, measures)}")
    level = Level(
        key=key,
        title=_one_line(file.title),
        idea=_one_line(file.idea),
        kind=file.kind,
        brief=_one_line(file.brief),
        debrief=_one_line(file.debrief),
        stars=file.stars,
        knobs={name.replace("-", "_"): _knob(name, values) for name, values in file.knobs.items()},
        settings=checked({name.replace("-", "_"): value for name, value in file.settings.items()}),
        world=_world(file.title, file.world),
        measure=measures[measure],
        hints=[_one_line(str(hint)) for hint in file.hints],
        nudges=file.nudges,
        coins=file.coins,
        solution=file.solution,
    )
    _check(level)
    KINDS[file.kind].check(level)
    return level


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _knob(name: str, values: Any) -> list[Any]:
    if not isinstance(values, list) or len(values) < 2:
        raise QltermError(f"knobs.{name} must be a list of two or more values, the starting one first.")
    if name in ("seed", "steps", "episodes"):
        raise QltermError(f"{name} cannot be a knob.")
    if name == "coin":
        if not all(fits(value, between(-1000, 1000)) for value in values):
            raise QltermError("knobs.coin must be numbers from -1000 to 1000.")
        return values
    return [next(iter(checked({name.replace("-", "_"): value}).values())) for value in values]


def _world(title: str, data: dict[str, Any]) -> World:
    """The keys of a world file, or `use` with a built-in name. A level can name no file and no module."""
    if "use" not in data:
        return build(grid_recipe(title, data))
    name = read_keys(data, BuiltInWorld).use
    if name not in BUILT_IN or (recipe := known_recipe(name)) is None:
        raise QltermError(f"{name} is not a built-in world. {suggestion(name, BUILT_IN)}")
    return build(recipe)


def _check(level: Level) -> None:
    """What holds for every kind."""
    _check_stars(level)
    lists: list[Any] = [(name, list[Any], []) for name in level.knobs]
    nudge_keys: Any = msgspec.defstruct("Nudge", [("say", str), *lists], bases=(Keys,), frozen=True)
    for nudge in level.nudges:
        read_keys(nudge if isinstance(nudge, dict) else {}, nudge_keys)
    model, settings = level.world.model, level.settings
    if model is None or not level.world.has_goal:
        raise QltermError("A level's world needs a model, and a goal that can be reached.")
    check_range("The number of states", len(model.start), 2, MOST_STATES)
    if not settings.keys() & {"steps", "episodes"}:
        raise QltermError("settings needs a budget: steps or episodes.")
    check_range("settings.steps", settings.get("steps", 1), 1, MOST_STEPS)
    check_range("settings.episodes", settings.get("episodes", 1), 1, MOST_EPISODES)
    check_range("The number of knobs", len(level.knobs), 0, MOST_KNOBS)


def _check_stars(level: Level) -> None:
    stars = level.stars
    numbers = len(stars) == 3 and all(fits(bar, between(-1e12, 1e12)) for bar in stars)
    if not numbers or stars != sorted(set(stars), reverse=level.less_is_better):
        way = "falling" if level.less_is_better else "rising"
        raise QltermError(f"stars must be three {way} numbers: the scores for one, two and three stars.")
    if level.measure.most is not None:
        check_range(f"The {level.measure.label} for three stars", stars[-1], 0, level.measure.most)
