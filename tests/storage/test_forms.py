"""State values, policies and the rarer forms of a Q-table."""

import gzip
import json
import pickle
import random
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest

import qlterm
from qlterm import QltermError
from qlterm.worlds.catalog import open_world
from tests.reference import FIRM_LAKE
from tests.storage.test_tables import NAMES, frame, read, written

FAULTS = Path(__file__).parents[1] / "cases" / "faults"
LAKE = open_world("frozenlake")
VALUES, CHOICES = FIRM_LAKE.max(axis=1), FIRM_LAKE.argmax(axis=1)
CELLS = [divmod(state, 4) for state in range(16)]
PICTURE = ["↓→↓←", "↓H↓H", "→↓↓H", "H→→G"]


def long(q):
    return frame(q).stack().rename_axis(["state", "action"]).rename("q").reset_index()


TABLES = {
    "workbook": lambda q: written(lambda file: frame(q)[NAMES[::-1]].to_excel(file)),
    "workbook with an empty sheet": lambda q: written(lambda file: two_sheets(file, frame(q), pd.DataFrame())),
    "joblib": lambda q: written(lambda file: joblib.dump(q, file)),
    "joblib, compressed": lambda q: written(lambda file: joblib.dump(np.asfortranarray(q), file, compress=3)),
    "joblib of a dict": lambda q: written(lambda file: joblib.dump({"rewards": np.ones(5), "q": q}, file)),
    "gzipped csv": lambda q: gzip.compress(frame(q).to_csv().encode()),
    "permuted axes": lambda q: pickle.dumps(q.reshape(4, 4, 4).transpose(1, 0, 2).copy().transpose(1, 0, 2), 5),
    "quoted csv": lambda q: frame(q).to_csv(quoting=1),
    "quoted json": lambda q: json.dumps(q.astype(str).tolist()),
    "quoted dict": lambda q: json.dumps(dict(enumerate(q.astype(str).tolist()))),
    "lettered": lambda q: pd.DataFrame(q, columns=list("ABCD")).to_csv(index=False),
    "lettered with an index": lambda q: pd.DataFrame(q, columns=list("BCDE")).to_csv(index_label="A"),
    "as R heads it": lambda q: pd.DataFrame(q, columns=["V1", "V2", "V3", "V4"]).to_csv(index=False),
    "split": lambda q: json.dumps(frame(q)[NAMES[::-1]].to_dict("split")),
    "split, numbered": lambda q: json.dumps(pd.DataFrame(q).to_dict("split")),
    "json table": lambda q: frame(q).to_json(orient="table", double_precision=15),
    "long records": lambda q: json.dumps(long(q).to_dict("records")),
    "long in another order": lambda q: long(q)[["q", "action", "state"]].to_csv(index=False),
    "long with an index": lambda q: long(q).to_csv(),
    "long without a header": lambda q: long(q).to_csv(index=False, header=False),
    "long in numbers": lambda q: "\n".join(f"{s} {a} {q[s, a]}" for s, a in np.ndindex(16, 4)),
    "long by row and column": lambda q: "\n".join(f"{s // 4},{s % 4},{a},{q[s, a]}" for s, a in np.ndindex(16, 4)),
    "assignments": lambda q: "\n".join(f"Q[{s}][{NAMES[a]}] = {q[s, a]}" for s, a in np.ndindex(16, 4)),
    "arrays in cells": lambda q: pd.DataFrame(enumerate(q.tolist())).to_csv(),
    "dots in a note": lambda q: json.dumps({"note": "hmm ... {odd]", "q": q.tolist()}),
}
STATE_VALUES = {
    "array": written(lambda file: np.save(file, VALUES)),
    "grid": written(lambda file: np.savetxt(file, VALUES.reshape(4, 4), delimiter=",")),
    "grid by pandas": pd.DataFrame(VALUES.reshape(4, 4)).to_csv(),
    "column": written(lambda file: np.savetxt(file, VALUES)),
    "series": pd.Series(VALUES).to_csv(),
    "list": json.dumps(VALUES.tolist()),
    "printout": f"V = {VALUES}",
    "dict": json.dumps(dict(enumerate(VALUES))),
    "dict by tile": pickle.dumps(dict(zip(CELLS, VALUES, strict=True))),
    "with letters": "\n".join(" ".join(f"{v or 'H'}" for v in row) for row in VALUES.reshape(4, 4).tolist()),
    "headed in another order": "value,state\n" + "\n".join(f"{value},{s}" for s, value in enumerate(VALUES)),
    "named": json.dumps({"V": VALUES.tolist(), "policy": CHOICES.tolist()}),
    "lines": "\n".join(f"V({state}) = {value}" for state, value in enumerate(VALUES)),
    "by row and column": "row,col,value\n" + "\n".join(f"{s // 4},{s % 4},{VALUES[s]}" for s in range(16)),
}
POLICIES = {
    "array": written(lambda file: np.save(file, CHOICES)),
    "grid": str(CHOICES.reshape(4, 4)),
    "list": str(CHOICES.tolist()),
    "names": json.dumps([NAMES[choice] for choice in CHOICES]),
    "array of names": pickle.dumps(np.array(NAMES)[CHOICES]),
    "column of names": "\n".join(NAMES[choice] for choice in CHOICES),
    "dict": pickle.dumps(dict(enumerate(CHOICES))),
    "dict of names": repr({cell: NAMES[choice] for cell, choice in zip(CELLS, CHOICES, strict=True)}),
    "csv": "state,action\n" + "\n".join(f"{state},{choice}" for state, choice in enumerate(CHOICES)),
    "lines": "\n".join(f"State {state}: {NAMES[choice].upper()}" for state, choice in enumerate(CHOICES)),
    "arrows": "\n".join(PICTURE),
    "spaced arrows": "My policy\n" + "\n".join(map(" ".join, PICTURE)),
    "ascii arrows": "\n".join(map(" ".join, PICTURE)).translate(str.maketrans("←↓→", "<v>")),
    "letters": "\n".join(map(",".join, PICTURE)).translate(str.maketrans("←↓→", "LDR")),
    "chances": json.dumps((0.9 * np.eye(4)[CHOICES] + 0.025).tolist()),
}


def two_sheets(file, first, second):
    with pd.ExcelWriter(file, engine="openpyxl") as book:
        first.to_excel(book, sheet_name="Q")
        second.to_excel(book, sheet_name="Notes")


def load(data):
    read(data, LAKE)
    return qlterm.load("table", LAKE)


@pytest.mark.parametrize("form", TABLES)
def test_a_table_in_each_form(form):
    q = np.random.default_rng(0).integers(-9999, 9999, (16, 4)) / 1024
    assert read(TABLES[form](q)).tolist() == q.tolist()


@pytest.mark.parametrize("form", STATE_VALUES)
def test_state_values_in_each_form(form):
    policy = load(STATE_VALUES[form])
    assert (policy.run.holds, policy.settings.gamma, policy.exact.success) == ("values", 0.95, 1)
    assert policy.q.max(axis=1) == pytest.approx(VALUES, abs=1e-7)


@pytest.mark.parametrize("form", POLICIES)
def test_a_policy_in_each_form(form):
    policy, live = load(POLICIES[form]), LAKE.model.live
    assert (policy.run.holds, policy.value_error, policy.diagnose().tone) == ("policy", None, "good")
    assert policy.q.argmax(axis=1)[live].tolist() == CHOICES[live].tolist()


def test_fuzzed_files_are_read_or_refused():
    dice, refused = random.Random(0), 0
    for made in [*(form(FIRM_LAKE) for form in TABLES.values()), *STATE_VALUES.values(), *POLICIES.values()] * 15:
        data = bytearray(made.encode() if isinstance(made, str) else made)
        for _ in range(dice.randint(1, 3)):
            at = dice.randrange(min(len(data), dice.choice([200, 10_000])) or 1)
            data[at : at + dice.choice([0, 1, 1, 20, 5000])] = dice.choice([b"", dice.randbytes(1), b"\n", b",", b"["])
        try:
            assert np.isfinite(read(bytes(data), LAKE)).all()
        except QltermError:
            refused += 1
    assert refused > 200


@pytest.mark.parametrize(
    ("name", "world", "success"),
    [
        ("moveUp-header.csv", "FrozenLake-v1", 0.7402),
        ("chinese-header.csv", "FrozenLake-v1", 0.7402),
        ("best_action_only.csv", LAKE, 1),
        ("long_form_named.csv", LAKE, 1),
        ("value_per_line.txt", LAKE, 1),
        ("row_col_with_comma.txt", LAKE, 1),
        ("table.xlsx", LAKE, 1),
        ("table.joblib", LAKE, 1),
        ("bracket_in_name.json", LAKE, 1),
    ],
)
def test_files_as_people_keep_them(name, world, success):
    assert qlterm.load(FAULTS / name, world).exact.success == pytest.approx(success, abs=5e-5)


def test_a_frame_of_hands_and_arrays():
    policy = qlterm.load(FAULTS / "pandas_tuple_and_array.csv", "blackjack")
    assert [policy.act(hand) for hand in ((20, 5, 0), (11, 3, 0), (18, 9, 1))] == [0, 1, 1]


def test_only_worlds_that_fit_are_offered():
    with pytest.raises(QltermError) as refusal:
        qlterm.load(FAULTS / "dict-4x4.json")
    assert list(refusal.value.fits) == ["frozenlake", "FrozenLake-v1"]
    with pytest.raises(QltermError, match=r"No built-in world is 25x4\. Name one"):
        qlterm.load(FAULTS / "five_by_five_pandas.csv")


def test_a_retired_id_in_a_file_is_noted():
    assert qlterm.load(FAULTS / "old_taxi_id.json").world.note == "Gymnasium has no Taxi-v3 today; using Taxi-v4."


@pytest.mark.parametrize(
    ("data", "why"),
    [
        (written(lambda file: two_sheets(file, frame(FIRM_LAKE), frame(FIRM_LAKE))), r"several sheets \(Q, Notes\)"),
        (gzip.compress(bytes(40 << 20), 1), "unpacks to over 32 MB"),
        (json.dumps(["left"] * 14 + ["sideways", "left"]), "sideways is none of the actions"),
        (long(FIRM_LAKE).to_csv(index=False).replace("0.73509189", "n/a", 1), "Line 2 has n/a"),
        (json.dumps((CHOICES + 1).clip(max=3).tolist()[:13] + [4] * 3), "counted from 1"),
        (written(lambda file: joblib.dump(frame(FIRM_LAKE), file)), "to_csv"),
        (json.dumps({"columns": NAMES, "data": [[1, 2, 3]]}), "differ in size"),
    ],
    ids=["sheets", "bomb", "word", "first row", "from 1", "pandas", "frame"],
)
def test_refusals_name_their_cause(data, why):
    with pytest.raises(QltermError, match=why):
        read(data)
