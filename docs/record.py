"""Record docs/demo.gif from the real app: python -m docs.record (needs Pillow and the DejaVu fonts)."""

import tempfile
from pathlib import Path

from PIL import Image

from tests.terminal import QLTERM, Terminal

FRAME = 0.55  # seconds

with tempfile.TemporaryDirectory() as home, Terminal([QLTERM, "--seed", "1"], env={"QLTERM_HOME": home}) as terminal:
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
colours = pictures[-1].quantize(96)
pictures = [picture.quantize(palette=colours, dither=Image.Dither.NONE) for picture in pictures]
pictures[-1].save(Path(__file__).parent / "demo.gif", save_all=True, append_images=pictures, duration=330, loop=0)
