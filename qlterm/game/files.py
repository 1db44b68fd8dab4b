"""Find, read and check level files. docs/levels.md describes the format."""

import json
import zlib
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta

from qlterm.errors import QltermError, naming, suggestion
from qlterm.game.goals import Demand, Measure, Quantity, Star, quantity_of, read_star
from qlterm.game.judging import WORLD_KNOBS
from qlterm.game.kinds import KINDS
from qlterm.game.level import MOST_STEPS, Level, Team
from qlterm.game.pieces import PIECES, Answer, Placed
from qlterm.game.teams import MOST_STATES, coins_on, read_settings, read_teams
from qlterm.lab.draft import MOST_REWARD, RANGES
from qlterm.schema import Keys, between, check_range, fits, read_keys
from qlterm.worlds.files import MAX_BYTES
from qlterm.worlds.text import as_text, parse_toml, read_bytes

FOLDER = Path(__file__).parent / "levels"
MOST_EPISODES = 10_000
MOST_KNOBS = 5
MOST_KINDS_OF_PIECE = 4
MOST_OF_EACH_OF_SEVERAL = 12
MOST_DEMANDS = 9
SHOWS = ("walkers", "falls", "payouts", "search", "dreams")


class LevelFile(Keys, frozen=True):
    """The keys of a level file."""

    title: str
    idea: str
    kind: str
    brief: str
    debrief: str
    stars: list[Any]
    world: dict[str, Any]
    settings: dict[str, Any] = {}
    chapter: str = ""
    measure: str | None = None
    scores: list[str] | None = None
    hints: list[Any] = []
    nudges: list[Any] = []
    pieces: dict[str, Any] = {}
    coins: int = 0
    knobs: dict[str, Any] = {}
    teams: dict[str, Any] = {}
    start: str = ""
    shows: str = SHOWS[0]
    clumsy: bool = False
    shuffle: bool = False
    sign_hope: Annotated[float, Meta(ge=-MOST_REWARD, le=MOST_REWARD)] = 1.0
    dream_cost: Annotated[float, Meta(ge=0, le=1)] = 0.0
    solution: Any = ""


def level_files() -> dict[str, Path]:
    """The campaign, by name and in order."""
    return {path.stem.partition("-")[2]: path for path in sorted(FOLDER.glob("*.toml"))}


def campaign() -> list[Level]:
    return list(map(read_level, level_files().values()))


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
    with naming(path):
        data = parse_toml(text)
        level = make_level(path.stem.partition("-")[2], data, path.parent)
    if path.parent.resolve() == FOLDER.resolve():
        return level
    # A teacher's level is known by its content, so that stars never carry over to a changed one.
    if "file" in data["world"]:
        text += as_text(read_bytes(path.parent / data["world"]["file"], MAX_BYTES))
    return replace(level, key=f"{path.stem}-{_checksum(text)}", board="", chapter="")


def _checksum(text: str) -> str:
    return f"{zlib.crc32(text.encode()):08x}"


def make_level(key: str, data: dict[str, Any], folder: Path = FOLDER) -> Level:
    file = read_keys(data, LevelFile)
    if file.kind not in KINDS:
        raise QltermError(f"{file.kind} is not a kind of play. {suggestion(file.kind, KINDS)}")
    if file.shows not in SHOWS:
        raise QltermError(f"{file.shows} is not something that a level shows. {suggestion(file.shows, SHOWS)}")
    pieces = _pieces(file)
    knobs = {name.replace("-", "_"): _knob(name.replace("-", "_"), values) for name, values in file.knobs.items()}
    teams = read_teams(file.title, file.world, file.settings, file.teams, folder, list(pieces))
    start = Answer(knobs=tuple((name, values[0]) for name, values in knobs.items())).read(file.start)
    if file.kind == "rewards":  # those on the map can be moved too
        coins, teams = coins_on(teams)
        start = start._replace(pieces=tuple(Placed(*spot, "coin") for spot in coins))
        pieces["coin"] = max(file.coins, len(coins))
    measures = KINDS[file.kind].measures_in([team.world for team in teams])
    level = Level(
        key=key,
        board=_fingerprint(data),
        title=_one_line(file.title),
        idea=_one_line(file.idea),
        kind=file.kind,
        brief=_one_line(file.brief),
        debrief=_one_line(file.debrief),
        stars=_stars(file, measures, [team.name for team in teams]),
        teams=teams,
        chapter=_one_line(file.chapter),
        scores=_scores(file, measures, teams, pieces),
        hints=[_one_line(str(hint)) for hint in file.hints],
        nudges=file.nudges,
        knobs=knobs,
        pieces=pieces,
        start=start,
        shows=file.shows,
        clumsy=file.clumsy,
        shuffle=file.shuffle,
        sign_hope=file.sign_hope,
        dream_cost=file.dream_cost,
        solution=file.solution if isinstance(file.solution, str) else "",
    )
    _check(level)
    KINDS[file.kind].check(level)
    return level


def _fingerprint(data: dict[str, Any]) -> str:
    """Of all that bears on a score."""
    words = ("title", "idea", "brief", "debrief", "chapter", "hints", "nudges", "shows", "solution")
    rules = {key: value for key, value in data.items() if key not in words}
    return _checksum(json.dumps(rules, sort_keys=True, default=str))


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _pieces(file: LevelFile) -> dict[str, int]:
    check_range("The number of kinds of piece", len(file.pieces), 0, MOST_KINDS_OF_PIECE)
    for name, number in file.pieces.items():
        if name not in PIECES:
            raise QltermError(f"{name} is not a piece. {suggestion(name, PIECES)}")
        most = MOST_STATES if len(file.pieces) == 1 else MOST_OF_EACH_OF_SEVERAL
        if not fits(number, Annotated[int, Meta(ge=1, le=most)]):
            raise QltermError(f"pieces.{name} must be a whole number from 1 to {most:,}, not {number!r:.40}.")
    if file.kind == "rewards":
        if file.coins < 1 or file.pieces:
            raise QltermError(
                "A rewards level has `coins` to place, and no other pieces. For those, make it a build level."
            )
        return {"coin": file.coins}
    if file.kind == "paint" and not file.pieces:
        return {"arrow": MOST_STATES}
    return dict(file.pieces)


def _knob(name: str, values: Any) -> list[Any]:
    if not isinstance(values, list) or len(values) < 2:
        raise QltermError(f"knobs.{name} must be a list of two or more values, the starting one first.")
    if name in ("seed", "steps", "episodes"):
        raise QltermError(f"{name} cannot be a knob.")
    if name == "slip":
        raise QltermError("The knob for slip is success_rate: the chance that a move goes as meant.")
    if name not in WORLD_KNOBS:
        return list(dict.fromkeys(read_settings({name: value})[name] for value in values))
    low, high = RANGES.get(name, (-MOST_REWARD, MOST_REWARD))
    if not all(fits(value, between(low, high)) for value in values):
        raise QltermError(f"knobs.{name} must be numbers from {low} to {high}.")
    return list(dict.fromkeys(values))


def _stars(file: LevelFile, measures: dict[str, Measure], teams: list[str]) -> list[Star]:
    if len(file.stars) == 3 and all(isinstance(star, str) for star in file.stars):
        return [read_star(star, measures, teams) for star in file.stars]
    name = next(iter(KINDS[file.kind].measures)) if file.measure is None else file.measure
    quantity = quantity_of(name, measures)
    numbers = len(file.stars) == 3 and all(fits(bar, between(-1e12, 1e12)) for bar in file.stars)
    if not numbers or file.stars != sorted(set(file.stars), key=quantity.rank):
        way = "falling" if quantity.less else "rising"
        raise QltermError(
            f'stars must be three {way} numbers, or three texts such as "wins >= 90%": one for each star.'
        )
    return [(Demand(quantity, bar),) for bar in file.stars]


def _scores(file: LevelFile, measures: dict[str, Measure], teams: list[Team], pieces: dict[str, int]) -> list[Quantity]:
    """Unless the file says which, those that its board gives room for."""
    can_fall = "hole" in pieces or any(set("HC") & set("".join(team.world.view.rows)) for team in teams)
    usual = {"pieces": bool(pieces), "turns": True, "steps": True, "falls": can_fall}
    names = [name for name, fits in usual.items() if fits and name in measures] if file.scores is None else file.scores
    return [quantity_of(name, measures) for name in names]


def _check(level: Level) -> None:
    """What holds for every kind."""
    lists: list[Any] = [(name, list[Any], []) for name in level.knobs]
    nudge_keys: Any = msgspec.defstruct("Nudge", [("say", str), *lists], bases=(Keys,), frozen=True)
    for nudge in level.nudges:
        read_keys(nudge if isinstance(nudge, dict) else {}, nudge_keys)
    demands = [demand for star in level.stars for demand in star]
    check_range("The number of things that the stars ask for", len(demands), 1, MOST_DEMANDS)
    for quantity, bar in demands:
        if quantity.measure.most is not None and bar > quantity.measure.most:
            raise QltermError(f"A star asks for {quantity.spell(bar)}, which cannot be had.")
    for team in level.teams if level.kind != "paint" else ():
        if not team.settings.keys() & {"steps", "episodes"}:
            raise QltermError("settings needs a budget: steps or episodes.")
        check_range("settings.steps", team.settings.get("steps", 1), 1, MOST_STEPS)
        check_range("settings.episodes", team.settings.get("episodes", 1), 1, MOST_EPISODES)
    check_range("The number of knobs", len(level.knobs), 0, MOST_KNOBS)
