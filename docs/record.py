"""Record demo.gif, game.png and watch.png from the real app: python -m docs.record (needs the DejaVu fonts)."""

import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

from tests.terminal import QLTERM, Terminal

FRAME = 0.3  # seconds

with tempfile.TemporaryDirectory() as home:
    faulty = (Path(__file__).parents[1] / "tests/cases/scripts/taxi_argmax.py").read_text()
    script = Path(home, "my_agent.py")
    script.write_text(faulty.replace("np.zeros_like(Q)", "np.zeros_like(Q); env.reset(seed=3); np.random.seed(0)"))
    with Terminal([QLTERM, "watch", str(script)], env={"QLTERM_HOME": home}) as terminal:
        terminal.until("PAUSED")
        terminal.press("space", "where max belongs")
        terminal.wait(1)
        terminal.picture().save(Path(__file__).parent / "watch.png", optimize=True)

with tempfile.TemporaryDirectory() as home, Terminal([QLTERM, "game", "the-cliff"], env={"QLTERM_HOME": home}) as game:
    game.until("200 walkers")
    game.wait(1.8)
    game.picture().save(Path(__file__).parent / "game.png", optimize=True)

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
