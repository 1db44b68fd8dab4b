"""Does `auto` learn with every method, and is all that qlterm says true? On worlds that nothing was tuned on."""

import os
from collections import Counter
from pathlib import Path

from joblib import Parallel, delayed

from qlterm.learning.methods import METHODS
from tests.benchmarks.common import heading, row
from tests.generated.claims import trial

FRESH = 6000  # `auto` and the findings were tuned on seeds below this
WORLDS = range(FRESH, FRESH + 200)


def trials(algorithm, seeds, handicapped):
    return Parallel(-1)(delayed(trial)(seed, algorithm, handicapped) for seed in seeds)


def main(folder: Path):
    only = os.environ.get("METHODS", "").split()
    heading("Default runs", "Within 2% of its aim", "Of the optimum", "The rest told so")
    everything = []
    for turn, (name, method) in enumerate(METHODS.items()):
        if only and name not in only:
            continue
        found = trials(name, WORLDS, False)
        missed = [one for one in found if not one.reached]
        shares = (f"{sum(getattr(one, test) for one in found) / len(found):.1%}" for test in ("reached", "optimal"))
        row(method.title, *shares, f"{sum(one.told for one in missed)} of {len(missed)}")
        everything += found + trials(name, WORLDS[turn % 4 :: 4], True)
    mends, refuted = Counter(one.mend for one in everything), [line for one in everything for line in one.refuted]
    heading("Default and handicapped runs", "Count")
    row("Findings", f"{len(everything):,}")
    row("Kinds of finding", len({one.cause for one in everything}))
    row("Findings that the oracle refutes", len(refuted))
    row("Mends offered as tried that help", f"{mends['helps']:,} of {mends['helps'] + mends['fails']:,}")
    row("Mends labelled untried", mends["untried"])
    print("", *refuted, sep="\n")
