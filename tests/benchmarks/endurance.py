"""The long storm: 10,000 random keys, clicks and resizes, and 200 more in each level."""

import asyncio
import os
from pathlib import Path

from tests.pilot import storm


def main(folder: Path):
    os.chdir(folder)
    storms = [(2000, ())] * 5
    storms += [(200, ("g", level, "enter", "enter")) for level in "1234567890d"]
    seeded = enumerate(storms, int(os.environ.get("SEED", 0)))
    seen = set().union(*(asyncio.run(storm(seed, *kind)) for seed, kind in seeded))
    print(f"No crash and no hang, over these screens: {', '.join(sorted(seen))}.")
