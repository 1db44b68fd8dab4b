"""The long storm: 10,000 random keys, clicks and resizes, 100 more in each level, 300 in each kind of world, and
150 in each figure of the book.
"""

import asyncio
import os
from contextlib import chdir
from pathlib import Path

from qlterm.game.files import level_files
from qlterm.lab.book import FIGURES
from tests import own_worlds
from tests.pilot import storm


def main(folder: Path):
    storms = [(2000, ())] * 5
    storms += [(100, ("g", *["right"] * number, "enter")) for number in range(len(level_files()) + 1)]
    own = [f"{own_worlds.__file__}:{name}" for name in ("MaskedWithP", "Masked", "racing", "tangle", "Thermostat")]
    storms += [(300, (), world) for world in ("mountain-car", "cart-pole", "blackjack", *own)]
    storms += [(150, ("k", *["down"] * number, "enter")) for number in range(len(FIGURES))]
    seeded = enumerate(storms, int(os.environ.get("SEED", 0)))
    with chdir(folder):
        seen = set().union(*(asyncio.run(storm(seed, *kind)) for seed, kind in seeded))
    print(f"No crash and no hang, over these screens: {', '.join(sorted(seen))}.")
