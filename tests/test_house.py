"""The rules of docs/architecture.md that no linter checks. `lint-imports` checks the layers and finds circles."""

import ast
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from numba import njit
from numba.core.caching import FunctionCache
from textual.app import App
from textual.drivers.linux_driver import LinuxDriver

import qlterm
from qlterm.learning.compiler import dispatcher

SOURCE = Path(qlterm.__file__).parent
TEXTS = {path.relative_to(SOURCE).as_posix(): path.read_text("utf-8") for path in SOURCE.rglob("*.py")}
NODES = [(name, node) for name, text in TEXTS.items() for node in ast.walk(ast.parse(text))]
NAMED_TUPLES = {"_replace", "_asdict", "_fields", "_make"}
# The private parts of libraries that each file may use.
PRIVATE = {
    "learning/compiler.py": {"_cache", "_index_key", "_load_overload", "_nrt"},
    "worlds/wrapping.py": {"_max_episode_steps", "_sutton_barto_reward"},
    "ui/terminal/app.py": {
        *("_batch_count", "_begin_update", "_closed", "_compositor", "_display"),
        *("_driver", "_end_update", "_mounted_event", "_running"),
    },
    "ui/terminal/driver.py": {"_file", "_get_terminal_size", "_loop", "_queue", "_writer_thread", "_xterm_parser"},
    "ui/launch.py": {"_exit"},  # os._exit is public
    "recording/__main__.py": {"_exit", "_current_frames"},  # and so is sys._current_frames
}


def files_with(pattern):
    return {name for name, text in TEXTS.items() if re.search(pattern, text)}


def test_no_two_classes_share_a_name():
    names = Counter(node.name for _, node in NODES if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []


def test_no_line_sets_three_things_side_by_side():
    assignments = [(name, node) for name, node in NODES if isinstance(node, ast.Assign)]
    pairs = [
        (name, node) for name, node in assignments if all(isinstance(n, ast.Tuple) for n in (*node.targets, node.value))
    ]
    assert [(name, node.lineno) for name, node in pairs if len(node.value.elts) > 2] == []


def test_a_runs_insides_stay_in_learning_and_storage():
    assert {name.partition("/")[0] for name in files_with(r"\.cursor\[")} == {"learning", "storage"}
    assert files_with(r"\.chooses_first") == {
        "learning/method.py",
        "learning/run.py",
        "learning/loop.py",
        "learning/own.py",
    }
    assert files_with(r"argmax\(axis") == {"learning/policies.py"}


def test_private_parts_of_libraries_are_used_only_where_listed():
    defined, used = {name: set() for name in TEXTS}, {name: set() for name in TEXTS}
    for name, node in NODES:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            defined[name].add(node.name)
        elif isinstance(node, ast.Attribute):
            own = isinstance(node.ctx, ast.Store) and ast.unparse(node.value) == "self"
            (defined if own else used)[name].add(node.attr)
        elif isinstance(node, ast.ImportFrom) and not node.module.startswith("qlterm"):
            used[name] |= set(node.module.split("."))
    foreign = {
        name: {
            part
            for part in used[name] - defined[name] - NAMED_TUPLES - PRIVATE.get(name, set())
            if re.match("_[a-z]", part)
        }
        for name in TEXTS
    }
    assert {name: parts for name, parts in foreign.items() if parts} == {}


def test_the_private_parts_that_we_override_are_still_there():
    """Reading a missing one fails loudly in other tests. Overriding or setting one would fail without a word."""
    assert callable(App._display)
    assert callable(LinuxDriver._get_terminal_size)
    assert "_file" in LinuxDriver.__init__.__code__.co_names
    assert callable(FunctionCache._index_key)
    assert callable(FunctionCache._load_overload)  # whose failure would only look like a damaged cache
    assert isinstance(njit(cache=True)(files_with)._cache, FunctionCache)
    assert gymnasium.make("FrozenLake-v1")._max_episode_steps == 100


def test_compiled_code_keeps_no_reference_counts():
    def allocates():
        return np.zeros(3).sum()

    assert njit(allocates)() == 0
    with pytest.raises(qlterm.QltermError, match="may not make an array"):
        dispatcher(allocates)()


def test_help_waits_for_no_large_library():
    code = "import sys, qlterm.cli.main; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "qlterm.learning.methods.dyna_q" in loaded
    assert {"numpy", "numba", "textual", "gymnasium", "msgspec"}.isdisjoint(loaded)
