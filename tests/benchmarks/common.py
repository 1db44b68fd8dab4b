"""What the benchmarks share."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

HERE = Path(__file__).parent
# The work of peers.py and ceiling.c.
WORK = {"alpha": 0.1, "gamma": 0.99, "epsilon": 0.5, "epsilon_min": 0.5, "epsilon_decay": 1, "initial_q": 0, "seed": 0}
WORLD = "FrozenLake8x8-v1"


def flags(options):
    return [text for name, value in options.items() for text in (f"--{name.replace('_', '-')}", str(value))]


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def heading(*names):
    print()
    row(*names)
    row(*["---"] * len(names))


def seconds(action):
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def peer(name):
    """Steps a second, or None. table-rl and gymnax need an older Gymnasium: PEERS names a Python that has them."""
    python = sys.executable if name == "tutorial_loop" else os.environ.get("PEERS")
    if python is None:
        return None
    return json.loads(subprocess.run([python, HERE / "peers.py", name], capture_output=True, check=True).stdout)[name]


def corridor(side):
    """The map of one winding way between holes."""
    rows = ["F" * side if y % 2 == 0 else ("H" * (side - 1) + "F")[:: 1 if y % 4 == 1 else -1] for y in range(side | 1)]
    rows[0] = "S" + rows[0][1:]
    rows[-1] = rows[-1][:-1] + "G" if len(rows) % 4 == 1 else "G" + rows[-1][1:]
    return "\n".join(rows)
