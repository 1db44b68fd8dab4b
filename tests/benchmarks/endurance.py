"""The long storm: 10,000 random keys, clicks and resizes."""

import asyncio
import os
from pathlib import Path

from tests.pilot import storm


def main(folder: Path):
    os.chdir(folder)
    seen = set().union(*(asyncio.run(storm(int(os.environ.get("SEED", 0)) + part, 2000)) for part in range(5)))
    print(f"No crash and no hang, over these screens: {', '.join(sorted(seen))}.")
