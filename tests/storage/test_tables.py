import io
import json
import pickle
import random
import subprocess
import sys
import zipfile
from collections import defaultdict
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import qlterm
from qlterm import QltermError
from qlterm.worlds.catalog import open_world

TABLES = Path(__file__).parents[1] / "cases" / "tables"
LAKE, BLACKJACK = open_world("FrozenLake-v1"), open_world("blackjack")
NAMES = ["left", "down", "right", "up"]


class Agent:
    def __init__(self, q):
        self.q_table, self.rng = q, np.random.default_rng()


def written(write):
    write(file := io.BytesIO())
    return file.getvalue()


def frame(q):
    return pd.DataFrame(q, columns=NAMES)


FORMS = {
    "npy": lambda q: written(lambda file: np.save(file, np.asfortranarray(q))),
    "npy of the grid": lambda q: written(lambda file: np.save(file, q.reshape(4, 4, 4))),
    "npy of a dict": lambda q: written(lambda file: np.save(file, dict(enumerate(q)))),
    "npz": lambda q: written(lambda file: np.savez(file, q)),
    "npz among others": lambda q: written(lambda file: np.savez_compressed(file, Q=q, rewards=np.ones(9))),
    **{f"pickle {n}": partial(pickle.dumps, protocol=n) for n in range(6)},
    "pickle of NumPy 1": lambda q: pickle.dumps(q, 2).replace(b"numpy._core", b"numpy.core"),
    "pickled lists": lambda q: pickle.dumps(q.tolist()),
    "pickled defaultdict": lambda q: pickle.dumps(defaultdict(partial(np.zeros, 4), enumerate(q))),
    "pickled pairs": lambda q: pickle.dumps(dict(np.ndenumerate(q))),
    "pickled agent": lambda q: pickle.dumps(Agent(q)),
    "savetxt": lambda q: written(lambda file: np.savetxt(file, q, delimiter=",", header="left,down,right,up")),
    "savetxt with a title": lambda q: written(lambda file: np.savetxt(file, q, header="Q-table after 1000 episodes")),
    "print": lambda q: "Final Q-table:\n" + np.array2string(q, precision=30, max_line_width=50),
    "printed dict": lambda q: repr(dict(enumerate(q.tolist()))),
    "row by row": lambda q: "\n".join(np.array2string(row, precision=30, max_line_width=200) for row in q),
    "labelled rows": lambda q: "\n".join(f"State {state}: {row}" for state, row in enumerate(q.tolist())),
    "json records": lambda q: json.dumps(frame(q).to_dict("records")),
    "csv by x and y": lambda q: (
        frame(q).assign(x=np.arange(16) % 4, y=np.arange(16) // 4).set_index(["x", "y"]).to_csv()
    ),
    "csv": lambda q: pd.DataFrame(q).to_csv(),
    "csv reordered": lambda q: frame(q)[NAMES[::-1]].to_csv(index_label="state"),
    "csv shuffled": lambda q: frame(q).sample(frac=1, random_state=0).to_csv(),
    "csv with a note column": lambda q: frame(q).assign(best="left").to_csv(),
    "tsv": lambda q: frame(q).to_csv(sep="\t", index=False).encode("utf-16"),
    "decimal commas": lambda q: "Meine Tabelle;;;;\n;;;;\n" + frame(q).to_csv(sep=";", decimal=",") + ";;;;\n",
    "quoted decimal commas": lambda q: frame(q).to_csv(decimal=",", index=False),
    "from 1": lambda q: frame(q).set_index(np.arange(1, 17)).to_csv(),
    "long": lambda q: frame(q).stack().rename_axis(["state", "action"]).rename("q").to_csv(),
    "pandas printout": lambda q: frame(q).to_string(float_format=repr).replace("np.float64(", "").replace(")", ""),
    "json by action": lambda q: json.dumps(frame(q).to_dict()),
    "json by name": lambda q: json.dumps({"q_table": frame(q).to_dict("index"), "alpha": 0.1}),
}
tables = arrays(np.float64, (16, 4), elements=st.integers(-99_999, 99_999).map(lambda n: n / 1024))


def read(data, world=LAKE):
    Path("table").write_bytes(data.encode() if isinstance(data, str) else data)
    return qlterm.load("table", world).q


@pytest.mark.parametrize(
    "path", sorted(p for p in TABLES.iterdir() if p.name[:4] not in ("bad_", "hugg")), ids=lambda p: p.name
)
def test_tables_as_people_keep_them(path):
    assert qlterm.load(path, LAKE).exact.success == pytest.approx(0.7402, abs=5e-5)


def test_the_hugging_face_course_names_its_world():
    policy = qlterm.load(TABLES / "hugging_face_course.pkl")
    assert (policy.world.model.slippery, policy.exact.success, policy.settings.gamma) == (False, 1, 0.95)


@pytest.mark.parametrize(
    ("name", "why"),
    [
        ("bad_nan.csv", "not a number in state 3"),
        ("bad_shape.csv", "13x4 found, 16x4 needed"),
        ("bad_lfs_pointer.pkl", "Git LFS pointer"),
        ("bad_calls_print.pkl", "nothing in it was run"),
    ],
)
def test_faulty_tables(name, why, capfd):
    with pytest.raises(QltermError, match=why):
        qlterm.load(TABLES / name, LAKE)
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("form", FORMS)
def test_a_table_in_each_form(form):
    q = np.random.default_rng(0).normal(size=(16, 4))
    assert read(FORMS[form](q)).tolist() == q.tolist()


@given(tables, st.sampled_from(list(FORMS)))
def test_any_table_in_any_form(q, form):
    assert read(FORMS[form](q)).tolist() == q.tolist()


def test_fuzzed_files_are_read_or_refused():
    dice, q, refused = random.Random(0), np.random.default_rng(0).random((16, 4)), 0
    for form in list(FORMS.values()) * 40:
        data = bytearray(made.encode() if isinstance(made := form(q), str) else made)
        for _ in range(dice.randint(1, 3)):
            at = dice.randrange(min(len(data), dice.choice([200, 10_000])) or 1)
            data[at : at + dice.choice([0, 1, 1, 20, 5000])] = dice.choice([b"", dice.randbytes(1), b"\n", b",", b"["])
        try:
            assert np.isfinite(read(bytes(data))).all()
        except QltermError:
            refused += 1
    assert refused > 500


@pytest.mark.parametrize("damage", ["0.1,0.2,0.3", "0.1,oops,0.3,0.4", "0.1,,0.3,0.4", "#REF!,#REF!,#REF!,#REF!"])
@pytest.mark.parametrize("line", [0, 7, 15])
def test_a_damaged_row_is_refused(damage, line):
    lines = ["0.5,0.25,0.125,1.5"] * 16
    lines[line] = damage
    with pytest.raises(QltermError):
        read("\n".join(lines))


@pytest.mark.parametrize(
    ("data", "why"),
    [
        (pickle.dumps(np.zeros((16, 4))) + pickle.dumps(np.ones((16, 4))), "more than one pickle"),
        (pickle.dumps(frame(np.ones((16, 4)))), "to_csv"),
        (frame(np.full((16, 4), 0.5)).T.to_csv(), "transposed"),
    ],
    ids=["appended", "pandas", "transposed"],
)
def test_refusals_name_their_cause(data, why):
    with pytest.raises(QltermError, match=why):
        read(data)


def test_state_numbers_are_never_taken_for_values():
    with pytest.raises(QltermError, match="3 columns; 4 are needed"):
        read(frame(np.ones((16, 4))).assign(up=None).to_csv(index_label="state"))


def test_a_table_that_names_no_world_lists_those_that_fit():
    with pytest.raises(QltermError, match=r"(?s)--world frozenlake .*0\.0000.*--world FrozenLake-v1 .*0\.7402"):
        qlterm.load(TABLES / "pandas.csv")


def test_a_named_world_is_never_imported():
    with pytest.raises(QltermError, match="does not say which world"):
        read(pickle.dumps({"env_id": "antigravity:FrozenLake-v1", "qtable": np.zeros((16, 4))}), None)
    assert "antigravity" not in sys.modules


def test_blackjack_in_any_row_order():
    q = qlterm.train(BLACKJACK, episodes=3000, seed=0).q
    cube = q.reshape(32, 11, 2, 2)
    keyed = {str((t, d, bool(a))): cube[t, d, a].tolist() for t, d, a in np.ndindex(32, 11, 2) if cube[t, d, a].any()}
    for data in (
        pickle.dumps(cube),
        json.dumps(keyed),
        pickle.dumps(q),
        pickle.dumps(cube.transpose(2, 0, 1, 3).reshape(704, 2)),
    ):
        assert read(data, BLACKJACK).tolist() == q.tolist()
    with pytest.raises(QltermError, match="order"):
        read(pickle.dumps(np.random.default_rng(0).random((704, 2))), BLACKJACK)


@pytest.mark.parametrize("name", ["FrozenLake-v1", "cliff", "taxi", "blackjack"])
def test_exports_read_back_unchanged(name):
    policy = qlterm.train(name, steps=5000, seed=0)
    readers = {
        "q.csv": lambda path: pd.read_csv(path, index_col=0).to_numpy(),
        "q.npy": np.load,
        "q.json": lambda path: np.array(json.loads(Path(path).read_text())),
    }
    for path, reader in readers.items():
        policy.export(path)
        assert reader(path).tolist() == qlterm.load(path, name).q.tolist() == policy.q.tolist()


def test_training_goes_on_from_a_table():
    policy = qlterm.train("FrozenLake-v1", resume=TABLES / "pandas.csv", alpha=0.001, steps=100)
    assert policy.q == pytest.approx(qlterm.load(TABLES / "pandas.csv", LAKE).q, abs=0.01)


def bombs():
    claim = written(
        lambda f: np.lib.format.write_array_header_1_0(
            f, {"descr": "<f8", "fortran_order": False, "shape": (10**10, 4)}
        )
    )
    with (
        zipfile.ZipFile(archive := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as zipped,
        zipped.open("q.npy", "w") as member,
    ):
        for _ in range(300):
            member.write(bytes(1 << 20))
    laughs = [0.0] * 100
    for _ in range(5):
        laughs = [laughs] * 100
    loop = []
    loop.append(loop)
    yield from (claim, archive.getvalue(), pickle.dumps(laughs), pickle.dumps(loop), b"[" * 10**6, b"1," * 9_000_000)
    yield from (
        b"\x80\x04\x8e" + (10**12).to_bytes(8, "little"),
        b"\x80\x04Nr\xff\xff\xff\x7f.",
        b"\x80\x04}N" + b"\x85" * 500_000 + b"Ns.",
        b"\x80\x04" + b"N" * 700_000 + b".",
    )
    yield from (b"1,2,3,4\n" * 1_900_000, b"1," * 7_000_000, b"[" + b"[]," * 5_000_000 + b"[]]")


CAPPED = """
import resource, sys, qlterm
from qlterm.worlds.catalog import open_world
lake = open_world("frozenlake")
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + (200 << 20),) * 2)
for path in sys.argv[1:]:
    try:
        qlterm.load(path, lake)
    except qlterm.QltermError:
        print("refused")
"""


def test_files_past_the_limits_are_refused_under_a_memory_cap():
    names = [Path(f"bomb{n}").write_bytes(bomb) and f"bomb{n}" for n, bomb in enumerate(bombs())]
    with Path("huge").open("wb") as sparse:
        sparse.truncate(1 << 30)
    names.append("huge")
    done = subprocess.run([sys.executable, "-c", CAPPED, *names], capture_output=True, text=True, timeout=60)
    assert (done.stdout.split(), done.stderr) == (["refused"] * len(names), "")
