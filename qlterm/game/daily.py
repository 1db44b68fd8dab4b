"""The daily lake: the same for everyone on a date."""

import datetime
import math
import random
from dataclasses import replace
from typing import Any

from qlterm.game.files import make_level
from qlterm.game.judging import learner, trial
from qlterm.game.level import Level, Outcome
from qlterm.worlds.maps import solvable

SIZE = 6
KNOBS: dict[str, list[Any]] = {
    "algorithm": ["q-learning", "sarsa", "expected-sarsa", "double-q", "dyna-q"],
    "alpha": [0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 1],
    "epsilon": [0.8, 0, 0.05, 0.1, 0.2, 0.3, 0.5],
    "initial_q": [0, 0.2, 0.4, 0.6, 0.8, 1],
    "planning_steps": [1, 2, 5],
}
PAR = {"algorithm": "dyna-q", "alpha": 0.3, "epsilon": 0.1, "initial_q": 0.6, "planning_steps": 5}


def daily_level(date: datetime.date) -> Level:
    """Its stars are set by `with_par`, which has to train."""
    dice = random.Random(date.toordinal())  # only `random()` is promised to stay the same in later Pythons
    rows = [""]
    while not rows[0] or not solvable(rows):
        tiles = "S" + "".join("H" if dice.random() < 0.18 else "F" for _ in range(SIZE * SIZE - 2)) + "G"
        rows = [tiles[at : at + SIZE] for at in range(0, len(tiles), SIZE)]
    rate = 1 if dice.random() < 0.5 else 0.95
    data = {
        "title": f"Daily lake {date}",
        "idea": "learning from few steps",
        "kind": "tune",
        "measure": "steps",
        "brief": f"Everyone gets this lake today, and its ice is {'firm' if rate == 1 else 'a little slippery'}. "
        "Reach a policy within 5% of the optimal value in as few steps as you can.",
        "debrief": "Every real step costs. A hopeful start sends the agent to where it has not been, and "
        "planning wrings more out of each step. There is a new lake tomorrow.",
        "hints": ["Random moves find a far goal slowly. Hope, a high Q at first, is faster.", "Planning is free here."],
        "stars": [3, 2, 1],
        "world": {"map": "\n".join(rows), "success_rate": rate, "max_steps": 100},
        "settings": {"gamma": 0.95, "steps": 50_000},
        "knobs": KNOBS,
        "solution": PAR,
    }
    return make_level(f"daily-{date}", data)


def with_par(level: Level) -> Level:
    """Three stars for matching a good setting on the day's lake; the others lie between that and the start."""
    start = {name: values[0] for name, values in KNOBS.items()}
    slow, par = (trial(learner(level, level.world, values), level.measure)[0] for values in (start, PAR))
    return replace(level, stars=[math.ceil(1.03 * par * (slow / par) ** share) for share in (0.6, 0.3, 0)])


def share_line(level: Level, outcome: Outcome) -> str:
    stars = "★" * outcome.stars + "☆" * (3 - outcome.stars)
    return f"qlterm {level.title.lower()}: {outcome.score:,.0f} steps {stars}"
