"""What a release promises to keep, as fingerprints. pins.json holds them as a80a98b gave them.

The exceptions are the two on Blackjack, whose tables are those of its model.

`python -m tests.released.pins` prints today's. A line of pins.json changes only with an entry in the changelog.
"""

import datetime
import hashlib
import json
from functools import partial
from pathlib import Path

import qlterm
from qlterm.game.daily import daily_lake
from tests.environments import Stock

SAVES = Path(__file__).parents[1] / "storage" / "format-1"
METHODS = ("q-learning", "sarsa", "expected-sarsa", "double-q", "monte-carlo", "dyna-q", "reinforce")
IN_FULL = {
    "preset": "auto", "alpha": 0.5, "alpha_visits": 30, "gamma": 0.97, "epsilon": 0.6, "epsilon_min": 0.1,
    "epsilon_decay": 0.99, "initial_q": 0.25, "ties": "random", "planning_steps": 3, "steps": 6000, "seed": 7,
    "max_steps": 60,
}  # fmt: skip
WORLDS = {"firm": "maze", "slippery": "FrozenLake-v1", "noisy": "casino", "model-free": Stock}


def fingerprint(policy):
    """Of every bit; but of nine decimals where exp, log or cos took part, whose last bit varies by platform."""
    model, table = policy.world.model, policy.q
    if policy.settings.algorithm == "reinforce" or (model and model.noise.any()):
        table = table.round(9) + 0.0
    return f"{hashlib.sha256(table.tobytes()).hexdigest()[:16]} after {policy.episodes} episodes"


def trained(world, **options):
    return fingerprint(qlterm.train(world() if callable(world) else world, **options))


def resumed(path):
    """To the end of the budget that the save holds, then further."""
    world = Stock() if path.stem == "own-environment" else None
    return fingerprint(qlterm.train(resume=qlterm.train(world, resume=path), steps=3000))


def daily(date):
    level, census = daily_lake(datetime.date.fromisoformat(date))
    return f"{' '.join(level.world.view.rows)}; {', '.join(str(star[-1]) for star in level.stars)}; {census.best}"


PINS = {
    **{
        f"{method} on a {kind} world": partial(trained, world, algorithm=method, **IN_FULL)
        for method in METHODS
        for kind, world in WORLDS.items()
    },
    "six actions": partial(trained, "taxi", slippery=True, **IN_FULL),
    "blackjack": partial(trained, "blackjack", **IN_FULL),
    "first of ties": partial(trained, "cliff", **IN_FULL | {"ties": "first"}),
    **{f"preset {name}": partial(trained, "FrozenLake-v1", preset=name, seed=7) for name in ("classic", "gentle")},
    **{f"resumed {path.name}": partial(resumed, path) for path in sorted(SAVES.glob("*.npz"))},
    **{f"daily {date}": partial(daily, date) for date in ("2027-01-01", "2027-01-02", "2028-02-29")},
}

if __name__ == "__main__":
    print(json.dumps({name: make() for name, make in PINS.items()}, indent=1))
