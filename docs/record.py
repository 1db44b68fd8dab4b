"""Record docs/demo.gif from the real app: python -m docs.record (needs the DejaVu fonts)."""

import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

from tests.terminal import QLTERM, Terminal

FRAME = 0.3  # seconds

with tempfile.TemporaryDirectory() as home, Terminal([QLTERM, "--seed", "5"], env={"QLTERM_HOME": home}) as terminal:
    terminal.until("optimal 100%")
    terminal.key("space")
    moments = []
    while "won 1 of 1" not in terminal.text():
        terminal.wait(FRAME)
        moments.append(len(terminal.output))

# Drawn afterwards, so that drawing does not slow the recording. The last picture also leads, for viewers
# that show only one.
output, pictures = terminal.output, []
terminal.screen.reset()
terminal.shown = 0
for moment in moments:
    terminal.output = output[:moment]
    pictures.append(terminal.picture())
strip = Image.fromarray(np.vstack(pictures[::5]))  # so that the colours of every part of the story are kept
colours = strip.quantize(200, Image.Quantize.MAXCOVERAGE)
pictures = [picture.quantize(palette=colours, dither=Image.Dither.NONE) for picture in pictures]
pictures[-1].save(Path(__file__).parent / "demo.gif", save_all=True, append_images=pictures, duration=300, loop=0)
