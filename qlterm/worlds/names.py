"""The built-in worlds, and a sentence on each. This module is light enough for `--help`."""

import tomllib
from pathlib import Path

DEFAULT = "frozenlake"
DATA = Path(__file__).parent / "data"

BUILT_IN = {
    "frozenlake": "Cross a 4x4 lake without falling into a hole.",
    "frozenlake-8x8": "A larger lake, where a random walk seldom finds the goal.",
    "cliff": "The shortest way runs along a cliff; a fall costs 100.",
    "taxi": "Fetch a passenger and drop them at their stop.",
    "blackjack": "Stick or hit. It has no model, so scores are sampled.",
} | {path.stem: tomllib.loads(path.read_text("utf-8")).get("about", "") for path in sorted(DATA.glob("*.toml"))}
