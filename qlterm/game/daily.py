"""The daily lake: three walls and five tries, the same for everyone on a date."""

import datetime
import math
import random
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from qlterm.errors import QltermError
from qlterm.game import answers, census
from qlterm.game.census import Census
from qlterm.game.files import make_level
from qlterm.game.foresight import foresee
from qlterm.game.goals import Demand
from qlterm.game.lakes import shuffled
from qlterm.game.level import Level, model_of
from qlterm.game.logbook import Logbook
from qlterm.game.pieces import STONES, Answer

WALLS = 3
TRIES = 5
ROWS, COLUMNS = 5, 7
FEWEST_PLOTS, MOST_PLOTS = 10, 12  # which make 176 to 299 answers, few enough to play them all
FIRM = {"alpha": 1, "gamma": 0.9, "epsilon": 0.1, "initial_q": 2, "steps": 2500}


class Theme(NamedTuple):
    """A kind of daily lake."""

    title: str
    brief: str
    debrief: str
    tiles: str  # that are scattered over it
    world: dict[str, Any]
    settings: dict[str, Any]
    measure: str  # which is to be as high as can be
    gain: float  # in that, over the bare lake, for the first star
    path: int  # the fewest steps from a start to the fish
    lakes: int  # of which the most promising is chosen
    margin: float = 0.0  # within which a score counts as par, because it has some luck in it
    shows: str = "walkers"


THEMES = (
    Theme(
        "The long way",
        "Place three walls so that the walk to the fish is as long as can be. It must still get there.",
        "No three walls make a longer walk.",
        tiles="SG####HH",
        world={},
        settings=FIRM,
        measure="walk",
        gain=2,
        path=3,
        lakes=24,
    ),
    Theme(
        "Handrails",
        "The whole lake is slippery, and the penguin is in a hurry. Place three walls so that as few as possible fall.",
        "No three walls do better by more than two points.",
        tiles="SG##HHHHHH",
        world={"success_rate": 0.7, "step_reward": -0.03},
        settings={"alpha": 1, "alpha_visits": 8, "gamma": 0.9, "epsilon": 0.2, "initial_q": 1, "steps": 3000},
        measure="wins",
        gain=0.06,
        path=4,
        lakes=16,
        margin=0.02,
        shows="falls",
    ),
    Theme(
        "Sweet tooth",
        "Each penguin goes for whatever is worth most from its start. Place three walls so that most choose the fish.",
        "No three walls send more of them to the fish.",
        tiles="SSSSSSGAA###",
        world={"tiles": {"A": {"reward": 1, "ends": True, "label": "sweet"}, "G": {"reward": 1.3}}},
        settings=FIRM,
        measure="wins",
        gain=0.15,
        path=2,
        lakes=32,
        shows="payouts",
    ),
)


class Daily(NamedTuple):
    """A day's level, and the census that proves its par."""

    level: Level
    census: Census


def key_of(date: datetime.date) -> str:
    return f"daily-{date}"


def theme_of(date: datetime.date) -> Theme:
    return THEMES[date.toordinal() % len(THEMES)]


def _tiles(date: datetime.date, dice: random.Random) -> list[str]:
    """Every other tile is stone, and the next day the others are. So no answer can be used two days running."""
    while True:
        tiles = shuffled(list(theme_of(date).tiles.ljust(ROWS * COLUMNS, ".")), dice)
        tiles = [STONES if tile == "." and (at + date.toordinal()) % 2 else tile for at, tile in enumerate(tiles)]
        if FEWEST_PLOTS <= tiles.count(".") <= MOST_PLOTS:
            return tiles


def _lake(date: datetime.date, dice: random.Random) -> Level:
    theme, tiles = theme_of(date), _tiles(date, dice)
    data = {
        "title": f"Daily {date}",
        "idea": theme.title.lower(),
        "kind": "build",
        "brief": f"{theme.brief} Everyone has this lake today, and five tries.",
        "debrief": f"{theme.debrief} There is a new lake tomorrow.",
        "stars": [("wins >= 99%, " if theme.measure == "walk" else "") + f"{theme.measure} >= 0"] * 3,
        "scores": [theme.measure],
        "shows": theme.shows,
        "pieces": {"wall": WALLS},
        "world": {"map": "\n".join("".join(tiles[at : at + COLUMNS]) for at in range(0, len(tiles), COLUMNS))},
        "settings": theme.settings,
    }
    data["world"] |= theme.world | {"max_steps": 40}  # type: ignore[operator]
    return replace(make_level(key_of(date), data), tries=TRIES)


def _lakes(date: datetime.date) -> Iterator[Level]:
    dice = random.Random(date.toordinal())
    while True:
        with suppress(QltermError):  # the fish cannot be reached
            level = _lake(date, dice)
            if (model_of(level.world).path or 0) >= theme_of(date).path:
                yield level


class Prospect(NamedTuple):
    """A lake, and what is foreseen of it."""

    level: Level
    promise: tuple[bool, float, bool, int]  # the more, the better a puzzle
    best: Answer


def _prospect(level: Level, theme: Theme) -> Prospect:
    """A lake is a good puzzle if walls seem able to do much, the best layouts need them all, and those are few.

    It is better still if they are not found by placing one wall after another wherever it does most.
    """
    layouts = list(answers.every(level))  # the bare lake is the first
    foreseen = foresee(level, layouts)
    scores = foreseen[theme.measure] * (foreseen["wins"] > 0.99 if theme.measure == "walk" else 1)
    best = [layouts[index] for index in np.flatnonzero(scores >= scores.max() - theme.gain / 2)]
    greedy = 0
    for count in range(1, WALLS + 1):
        placed = set(layouts[greedy].pieces)
        more = [at for at, it in enumerate(layouts) if len(it.pieces) == count and placed < set(it.pieces)]
        greedy = max(more, key=lambda at: round(float(scores[at]), 6))
    gain = round(min(float(scores.max() - scores[0]), 3 * theme.gain), 6)
    needs_all = gain >= 2 * theme.gain and min(len(layout.pieces) for layout in best) == WALLS
    return Prospect(level, (needs_all, gain, layouts[greedy] not in best, -len(best)), layouts[int(scores.argmax())])


def _is_borne_out(prospect: Prospect, theme: Theme) -> bool:
    """Whether the real learners gain enough by the layout that was foreseen as best."""
    level = prospect.level
    bare, best = (census.played(level, answer) for answer in (level.start, prospect.best))
    return best.stars(level) > 0 and best.values[level.decider] - theme.margin > bare.values[level.decider] + theme.gain


def _with_par(level: Level, theme: Theme) -> Daily:
    plays = [census.played(level, answer) for answer in answers.every(level)]
    scores = [play.values[level.decider] for play in plays if play.stars(level)]
    first, par = plays[0].values[level.decider] + theme.gain, max(scores) - theme.margin
    *others, _ = level.stars[0]
    places = 100 if level.decider.measure.most == 1 else 1
    one, two, three = (
        Demand(level.decider, math.floor(bar * places + 1e-6) / places) for bar in (first, (first + par) / 2, par)
    )
    level = replace(level, stars=[(*others, one), (two,), (three,)])
    return Daily(level, census.summary(level, plays))


def daily_lake(date: datetime.date) -> Daily:
    """It trains every answer, which takes a second or two."""
    lakes, theme = _lakes(date), theme_of(date)
    while True:
        prospects = [_prospect(level, theme) for level in islice(lakes, theme.lakes)]
        for prospect in sorted(prospects, key=lambda it: it.promise, reverse=True):
            if _is_borne_out(prospect, theme):
                return _with_par(prospect.level, theme)


def share_line(logbook: Logbook) -> str:
    """It gives away no wall: only the stars of each try."""
    level, best = logbook.level, logbook.best()
    if best is None:
        return ""
    until = next((n for n, logged in enumerate(logbook.counted, 1) if logged.stars == len(level.stars)), None)
    tries = " ".join("★" * logged.stars or "·" for logged in logbook.counted[:until])
    score = level.decider.spell(best.value(level.decider)) if best.stars else "no star"
    return f"qlterm {level.title.lower()}: {score}, par {level.decider.figure(level.stars[-1][0].bar)} [{tries}]"
