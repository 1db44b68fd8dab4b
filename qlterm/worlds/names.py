"""The built-in worlds' names, and a sentence on each that is not a world file. It is light enough for `--help`."""

from pathlib import Path

DEFAULT = "frozenlake"
DATA = Path(__file__).parent / "data"

FROM_GYMNASIUM = {
    "frozenlake": "Cross a 4x4 lake without falling into a hole.",
    "frozenlake-8x8": "A larger lake, where a random walk seldom finds the goal.",
    "cliff": "The shortest way runs along a cliff; a fall costs 100.",
    "taxi": "Fetch a passenger and drop them at their stop.",
    "blackjack": "Stick or hit, against a dealer with an endless deck.",
    "mountain-car": "A car too weak for its hill has to rock to and fro.",
    "cart-pole": "Keep a pole upright by pushing its cart.",
}
BUILT_IN = (*FROM_GYMNASIUM, *sorted(path.stem for path in DATA.glob("*.toml")))
