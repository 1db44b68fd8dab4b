"""The examples in the docs run, and say what the product says."""

import os
import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import qlterm
from qlterm.api.training import prepare
from qlterm.game.files import find_level
from qlterm.game.judging import Try
from qlterm.lab.lab import Lab
from qlterm.learning.methods import METHODS
from qlterm.ui.screens.main import Main
from qlterm.ui.setup import Setup
from tests.terminal import QLTERM, Terminal

ROOT = Path(__file__).parents[1]


def page(name):
    return (ROOT / "docs" / f"{name}.md").read_text("utf-8")


def blocks(name, language):
    return re.findall(rf"(?s)```{language}\n(.*?)```", page(name))


def test_the_lesson_key_by_key():
    rows = re.findall(r"(?m)^\| `(.+?)` \| (.+?) \|", page("lesson"))
    assert len(rows) > 15
    with Terminal([QLTERM, "--seed", "1"]) as terminal:
        terminal.until("PAUSED")
        for keys, words in rows:
            for key in keys.split():
                terminal.key(key)
                terminal.wait(0.25 if key == "escape" else 0)  # or it reads as alt with the next key
            terminal.until(r"[\s│]+".join(map(re.escape, words.split())))


def test_the_key_table():
    keys = Main(Lab(prepare().run), Setup()).commands.values()
    assert "".join(f"| `{key.shown}` | {key.help} |\n" for key in keys if key.help) in page("commands")


def test_commands():
    path = f"{Path(QLTERM).parent}{os.pathsep}{os.environ['PATH']}"
    subprocess.run(
        ["sh", "-ec", "\n".join([*blocks("commands", "sh"), *blocks("continuous", "sh"), *blocks("textbook", "sh")])],
        check=True,
        env=os.environ | {"PATH": path},
    )
    assert qlterm.load("cliff.npz").episodes == 1000


def test_python():
    names = {}
    exec("\n".join(blocks("python", "python")), names)
    assert len(names["curves"]) == 1000
    exec("\n".join([*blocks("own", "python"), *blocks("mdp", "python")]), names)
    assert names["answer"].policy[:2].tolist() == [1, 0]


def test_checking_and_rules(monkeypatch):
    monkeypatch.setattr(METHODS, "data", dict(METHODS.data))
    Path("example.py").write_text("\n".join([*blocks("checking", "python"), *blocks("rules", "python")]), "utf-8")
    assert runpy.run_path("example.py")["policy"].exact.success == 1


def test_a_world_file():
    Path("harbour.toml").write_text(*blocks("worlds", "toml"))
    assert qlterm.train("harbour.toml", seed=0).exact.success > 0.9


def test_a_level_file():
    Path("patience.toml").write_text(*blocks("levels", "toml"), "utf-8")
    level = find_level("patience.toml")
    assert [Try(level, level.start.read(text)).stars for text in ("", "wall 0,1", level.solution)] == [0, 2, 3]


def test_adding_a_method_a_world_and_a_level():
    shutil.copytree(ROOT / "qlterm", "qlterm", ignore=shutil.ignore_patterns("__pycache__"))
    Path("qlterm/learning/methods/doubter.py").write_text(blocks("architecture", "py")[0])
    Path("qlterm/worlds/data/harbour.toml").write_text(*blocks("worlds", "toml"))
    Path("qlterm/game/levels/81-patience.toml").write_text(*blocks("levels", "toml"), "utf-8")
    code = """
import qlterm, qlterm.game.files as level
print(qlterm.train("harbour", algorithm="doubter", doubt=0.2, steps=99), level.find_level("patience").title)"""
    printed = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert re.match(r"<Policy: Doubter on Harbour.*> Patience", printed)


def test_adding_the_same_method_from_outside():
    Path("doubter.py").write_text("\n".join(blocks("architecture", "py")[:2]))
    Path("start.py").write_text(blocks("architecture", "py")[2])
    command = [sys.executable, "start.py", "train", "--algorithm", "doubter", "--doubt", "0.2", "--seed", "0"]
    assert "as good as it gets here: 100%" in subprocess.run(command, capture_output=True, text=True, check=True).stdout


def test_the_files_that_the_architecture_names_are_there():
    for name in re.findall(r"`((?:\w+/)+(?:\w+\.\w+)?)`", page("architecture")):
        assert "doubter" in name or (ROOT / name).exists() or (ROOT / "qlterm" / name).exists(), name


def test_links_lead_somewhere():
    for source in (ROOT / "README.md", *ROOT.glob("docs/*.md")):
        for target, anchor in re.findall(r"\]\(([^)#]+)#?([^)]*)\)", source.read_text("utf-8")):
            assert (source.parent / target).exists()
            if anchor:
                headings = re.findall(r"(?m)^#+ (.+)", (source.parent / target).read_text("utf-8"))
                assert anchor in [heading.lower().replace(" ", "-") for heading in headings]
