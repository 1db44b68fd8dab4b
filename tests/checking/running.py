"""Check small programs that a test writes."""

import json
import subprocess
from pathlib import Path

from qlterm.api.checking import check
from qlterm.checking.trial import Trial
from tests.terminal import QLTERM


def written(text, name="work/agent.py"):
    path = Path(name)
    path.parent.mkdir(exist_ok=True, parents=True)
    path.write_text(text, "utf-8")
    return path


def checked(text, seconds=30, **options):
    """It runs to its end, if it has one."""
    return check(Trial(written(text), seconds=seconds, **options))


def command(*arguments):
    """The status, and the scripts of the JSON."""
    done = subprocess.run([QLTERM, "check", "--json", *map(str, arguments)], capture_output=True, text=True)
    return done.returncode, json.loads(done.stdout)["scripts"]
