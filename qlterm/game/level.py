"""A level, as read from its file. docs/game.md describes the format."""

import re
import zlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from qlterm.errors import QltermError, naming
from qlterm.learning.settings import checked
from qlterm.worlds.catalog import known_recipe
from qlterm.worlds.files import MAX_BYTES, grid_recipe
from qlterm.worlds.names import BUILT_IN
from qlterm.worlds.schema import check_keys, check_range, suggestion
from qlterm.worlds.text import as_text, parse_toml, read_bytes
from qlterm.worlds.world import GRID, World, build

FOLDER = Path(__file__).parent / "levels"
KINDS = ("tune", "paint", "rewards", "blind", "predict")
# What each measure counts, and whether less is better.
MEASURES = {
    "wins": ("wins", False),
    "return": ("mean return", False),
    "falls": ("falls in 100 episodes", True),
    "steps": ("steps to learn", True),
    "moves": ("moves", True),
    "answers": ("right answers", False),
}
OWN_MEASURE = {"blind": "moves", "predict": "answers", "paint": "wins"}
TEXTS = ("title", "idea", "kind", "brief", "debrief")
KEYS: dict[str, type] = dict.fromkeys((*TEXTS, "measure"), str)
KEYS |= {
    "hints": list,
    "nudges": list,
    "stars": list,
    "coins": int,
    "world": dict,
    "settings": dict,
    "knobs": dict,
    "solution": dict,
}
MOST_STATES, MOST_STEPS, MOST_KNOBS, QUESTIONS = 1024, 1_000_000, 5, 10


@dataclass(frozen=True, eq=False)
class Level:
    key: str  # under which progress is kept
    title: str
    idea: str
    kind: str
    brief: str
    debrief: str
    stars: list[float]  # the scores that earn one, two and three
    world: World
    measure: str = "wins"
    hints: list[str] = field(default_factory=list)
    nudges: list[dict[str, Any]] = field(default_factory=list)  # what to `say` after a try with these knob values
    settings: dict[str, Any] = field(default_factory=dict)
    knobs: dict[str, list[Any]] = field(default_factory=dict)  # the values on offer; the first is the start
    coins: int = 0  # how many may be placed
    solution: dict[str, Any] = field(default_factory=dict)  # for tests; the game never reads it

    @property
    def less_is_better(self) -> bool:
        return MEASURES[self.measure][1]

    @property
    def daily(self) -> bool:
        return bool(re.fullmatch(r"daily-\d+-\d+-\d+", self.key))

    def nudge(self, values: dict[str, Any]) -> str:
        fitting = (
            nudge for nudge in self.nudges if all(values[name] in nudge[name] for name in nudge.keys() - {"say"})
        )
        return next((" ".join(nudge["say"].split()) for nudge in fitting), "")

    def stars_for(self, score: float) -> int:
        return sum(score <= bar + 1e-9 if self.less_is_better else score >= bar - 1e-9 for bar in self.stars)

    def figure(self, score: float) -> str:
        return f"{score:.0%}" if self.measure == "wins" else f"{score:,.0f}" if abs(score) >= 100 else f"{score:.3g}"

    def spell(self, score: float) -> str:
        return f"{self.figure(score)} {MEASURES[self.measure][0]}"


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
    check_keys(data, KEYS, required=(*TEXTS, "stars", "world", "settings"))
    if (kind := data["kind"]) not in KINDS:
        raise QltermError(f"{kind} is not a kind of play. {suggestion(kind, KINDS)}")
    measure = data.get("measure", OWN_MEASURE.get(kind, "wins"))
    if measure not in (fitting := [OWN_MEASURE[kind]] if kind in OWN_MEASURE else list(MEASURES)[:4]):
        raise QltermError(f"{measure} is not a measure for a {kind} level. {suggestion(measure, fitting)}")
    tidy: dict[str, Any] = {name: " ".join(data[name].split()) for name in TEXTS}
    tidy["hints"] = [" ".join(str(hint).split()) for hint in data.get("hints", [])]
    tidy["knobs"] = {name.replace("-", "_"): _knob(name, values) for name, values in data.get("knobs", {}).items()}
    tidy["settings"] = checked({name.replace("-", "_"): value for name, value in data["settings"].items()})
    tidy["measure"], tidy["world"] = measure, _world(data["title"], data["world"])
    level = Level(key, **data | tidy)
    _check(level)
    return level


def _knob(name: str, values: Any) -> list[Any]:
    if not isinstance(values, list) or len(values) < 2:
        raise QltermError(f"knobs.{name} must be a list of two or more values, the starting one first.")
    if name in ("seed", "steps", "episodes"):
        raise QltermError(f"{name} cannot be a knob.")
    if name == "coin":
        if not all(type(value) in (int, float) and abs(value) <= 1000 for value in values):
            raise QltermError("knobs.coin must be numbers from -1000 to 1000.")
        return values
    return [next(iter(checked({name.replace("-", "_"): value}).values())) for value in values]


def _world(title: str, data: dict[str, Any]) -> World:
    """The keys of a world file, or `use` with a built-in name. A level can name no file and no module."""
    if "use" not in data:
        return build(grid_recipe(title, data))
    check_keys(data, {"use": str})
    if data["use"] not in BUILT_IN or (recipe := known_recipe(data["use"])) is None:
        raise QltermError(f"{data['use']} is not a built-in world. {suggestion(data['use'], BUILT_IN)}")
    return build(recipe)


def _check(level: Level) -> None:
    stars, model, settings = level.stars, level.world.model, level.settings
    numbers = len(stars) == 3 and all(type(bar) in (int, float) and abs(bar) < 1e12 for bar in stars)
    if not numbers or stars != sorted(set(stars), reverse=level.less_is_better):
        way = "falling" if level.less_is_better else "rising"
        raise QltermError(f"stars must be three {way} numbers: the scores for one, two and three stars.")
    if (most := {"wins": 1, "answers": QUESTIONS}.get(level.measure)) is not None:
        check_range(f"The {level.measure} for three stars", stars[2], 0, most)
    for nudge in level.nudges:
        check_keys(nudge if isinstance(nudge, dict) else {}, {"say": str} | dict.fromkeys(level.knobs, list), ["say"])
    if model is None or model.path is None:
        raise QltermError("A level's world needs a model, and a goal that can be reached.")
    check_range("The number of states", len(model.start), 2, MOST_STATES)
    if level.kind != "tune" and level.world.recipe.env_id != GRID:
        raise QltermError(f"A {level.kind} level needs a map of its own under [world].")
    if not settings.keys() & {"steps", "episodes"}:
        raise QltermError("settings needs a budget: steps or episodes.")
    check_range("settings.steps", settings.get("steps", 1), 1, MOST_STEPS)
    check_range("settings.episodes", settings.get("episodes", 1), 1, MOST_STEPS // 100)
    check_range("The number of knobs", len(level.knobs), level.kind == "tune", MOST_KNOBS)
    if (level.kind == "rewards") != ("coin" in level.knobs) or (level.kind == "rewards" and level.coins < 1):
        raise QltermError("A rewards level, and no other, has `coins` to place and a knob called coin.")
