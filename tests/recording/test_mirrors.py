import math
from collections import defaultdict

import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from qlterm.recording.mirrors import atoms, mirror_of

WRITES = st.lists(st.tuples(st.integers(0, 4), st.integers(0, 2), st.floats(-9, 9)), max_size=12)
TABLES = {
    "array": lambda: np.zeros((5, 3)),
    "lists": lambda: [[0.0] * 3 for _ in range(5)],
    "dict of arrays": lambda: defaultdict(lambda: np.zeros(3)),
    "dict of dicts": lambda: defaultdict(dict),
    "flat": dict,
    "frame": lambda: pd.DataFrame(np.zeros((5, 3))),
}


@given(st.sampled_from(list(TABLES)), WRITES)
def test_the_changes_add_up_to_the_table(kind, writes):
    table, truth = TABLES[kind](), {}
    mirror = mirror_of(table)
    seen = {cell: new for cell, _, new in mirror.changes(table)}
    for state, action, value in writes:
        if kind in ("flat", "frame"):
            (table if kind == "flat" else table.iat)[state, action] = value
        else:
            table[state][action] = value
        truth[state, action] = value
        for cell, old, new in mirror.changes(table):
            assert math.isnan(old) or old == seen.get(cell, 0)
            seen[cell] = new
        assert {cell: value for cell, value in seen.items() if value} == {cell: x for cell, x in truth.items() if x}


def test_a_state_is_the_same_however_it_is_spelled():
    spellings = [
        (1, 20),
        [1, 20],
        np.array([1, 20]),
        "(1, 20)",
        "1_20",
        str((np.int64(1), np.int64(20))),
        {"x": 1, "y": 20},
    ]
    assert {atoms(spelling) for spelling in spellings} == {(1, 20)}
    assert atoms("007") != atoms("7")
