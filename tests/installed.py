"""Run by .ci/run with the Python of a fresh install, outside the checkout."""

import subprocess
import sys
from pathlib import Path

from terminal import QLTERM, Terminal

import qlterm

assert qlterm.__file__.startswith(sys.prefix), qlterm.__file__
subprocess.run([QLTERM, "compare", "--experiment", "windy", "--runs", "2"], check=True, stdout=subprocess.DEVNULL)
script = Path(__file__).parent / "cases/scripts/taxi_argmax.py"
assert "Line 17 uses argmax" in subprocess.run([QLTERM, "check", script], capture_output=True, text=True).stdout
with Terminal([QLTERM]) as terminal:
    terminal.until("PAUSED")
    terminal.press("f", "PLAYBACK")
    terminal.press("l", "slippery-lake")
    terminal.press("q g", "Coin Loop")
    terminal.press("right right enter s", "answers")
    terminal.key("q")
    assert terminal.exit() == 0
refusal = subprocess.run([QLTERM, "serve"], capture_output=True, text=True)
assert (refusal.returncode, "[serve]" in refusal.stderr) == (2, True)
print("The installed copy runs.")
