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
NO_GRIDS = {
    "bandit": "Ten arms whose worth is unknown, and fresh for each seed.",
    "car-rental": "How many cars should Jack move between his two lots each night?",
    "gambler": "Stake your capital on a coin, until it is 100 or nothing.",
    "max-bias": "A detour past ten bets, each of which loses on average.",
}
FILES = {path.stem: path for folder in (DATA, DATA / "courses") for path in sorted(folder.glob("*.toml"))}
# Menus show the first of these at once, and the second behind one line.
FOREMOST = (*FROM_GYMNASIUM, *(name for name, path in FILES.items() if path.parent == DATA))
FROM_COURSES = tuple(sorted({*NO_GRIDS, *FILES} - {*FOREMOST}))
BUILT_IN = (*FOREMOST, *FROM_COURSES)
