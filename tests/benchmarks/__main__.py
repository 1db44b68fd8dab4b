"""python -m tests.benchmarks [NAME ...] prints the tables of docs/benchmarks.md. Linux only."""

import importlib
import os
import sys
import tempfile
from pathlib import Path

NAMES = (
    "speed",
    "worlds",
    "solving",
    "defaults",
    "verdicts",
    "checking",
    "game",
    "textbook",
    "app",
    "line",
    "release",
    "many",
    "classroom",
    "everything",
    "endurance",
)

if __name__ == "__main__":
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # start-up is timed with bytecode compiled
    for name in sys.argv[1:] or NAMES:
        benchmark = importlib.import_module(f"tests.benchmarks.{name}")
        with tempfile.TemporaryDirectory() as folder:
            os.environ["QLTERM_HOME"] = os.environ["QLTERM_SAVES"] = folder
            print(f"\n## {name}\n", flush=True)
            benchmark.main(Path(folder))
