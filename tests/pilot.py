"""Drive the real app in this process."""

import asyncio
import random
import re
import time
from contextlib import asynccontextmanager

from textual import events
from textual.geometry import Size

from qlterm.api.training import prepare
from qlterm.game.answers import forms
from qlterm.lab.lab import Lab
from qlterm.ui.app import Qlterm
from qlterm.worlds.names import FOREMOST

# With one of each further kind of picture. The benchmark `endurance` has every world.
PICTURED = (*FOREMOST, "bandit", "gridworld-5x5", "random-walk-19", "car-rental")


class Driver:
    def __init__(self, pilot):
        self.pilot, self.app, self.main = pilot, pilot.app, pilot.app.main

    def text(self):
        """With a dialog open, only the dialog."""
        return "\n".join(strip.text.rstrip() for strip in self.app.screen._compositor.render_strips())

    async def until(self, pattern, seconds=30):
        deadline = time.monotonic() + seconds
        while not (pattern() if callable(pattern) else re.search(pattern, self.text())):
            assert time.monotonic() < deadline, f"{self.text()}\n{pattern!r} did not appear"
            await asyncio.sleep(0.01)

    def send(self, key):
        character = " " if key == "space" else key if len(key) == 1 else None
        self.app.post_message(events.Key(key, character))

    async def press(self, keys, then=None):
        """All at once, as a fast typist on a slow link would."""
        for key in keys.split():
            self.send(key)
        await self.pilot.pause()
        if then:
            await self.until(then)

    async def settled(self):
        """Until every command is answered, and the scores are those of the table on screen."""

        def calm():
            frame, worker = self.main.frame, self.main.worker
            fresh = frame is worker.frame and not frame.busy and not worker.pending
            return fresh and frame.judgement and frame.judgement.current and not frame.judgement.trying

        await self.until(calm)
        await self.pilot.pause()


@asynccontextmanager
async def running(world=None, size=(80, 24), setup=None, **options):
    app = Qlterm(Lab(prepare(world, seed=0, **options).run), setup)
    async with app.run_test(size=size) as pilot:
        driver = Driver(pilot)
        await driver.until("PAUSED")
        yield driver


def keys_to_build(level, text):
    """From a level as it starts, wherever the cursor is: the keys that lay out that answer, and try it."""
    answer, tools = level.start.read(text), [*level.pieces, *level.knobs]
    rows, columns = level.world.view.shape

    def to(row, column):
        return ["up"] * rows + ["left"] * columns + ["down"] * row + ["right"] * column

    keys = ["1"] + [key for piece in level.start.pieces for key in (*to(*piece.spot), "x")]
    for name, value in answer.knobs:
        values = level.ladder(name)
        keys += [
            str(tools.index(name) + 1),
            *["space"] * ((values.index(value) - values.index(level.knobs[name][0])) % len(values)),
        ]
    for piece in answer.pieces:
        turns = forms(level, piece.name, piece.spot).index(piece)
        keys += [str(tools.index(piece.name) + 1), *to(*piece.spot), *["space"] * (1 + turns)]
    return " ".join([*keys, "enter"])


KEYS = [
    *"nefprvxdbBuyaiwtcmgksloz?+-=h$12340.[]U",
    *["space", "enter", "enter", "enter", "escape", "escape", "escape", "tab", "backspace", "delete"],
]
KEYS += [*["up", "down", "left", "right"] * 3, *["pageup", "pagedown", "home", "end", "ctrl+p", "ctrl+l"]]


async def storm(seed, count, first=(), world=None):
    """Random keys, clicks and resizes, after the `first` keys. Returns the kinds of screen that it saw."""
    dice, seen = random.Random(seed), set()
    async with running(world) as driver:
        app = driver.app
        app.leave = lambda: None  # the command menu offers Quit
        for key in first:
            driver.send(key)
            await driver.pilot.pause(0.05)
        for _ in range(count):
            seen.add(type(app.screen).__name__)
            luck, x, y = dice.random(), dice.randrange(app.size.width), dice.randrange(app.size.height)
            if luck < 0.02:
                size = Size(*dice.choice([(80, 24), (140, 45), (60, 20), (dice.randint(1, 150), dice.randint(1, 50))]))
                app._driver._size = size
                app.post_message(events.Resize(size, size))
            elif luck < 0.14:
                kinds = dice.choice(
                    [(events.MouseDown, events.MouseUp)] * 3 + [(events.MouseScrollDown,), (events.MouseMove,)]
                )
                for kind in kinds:
                    app.post_message(kind(None, x, y, 0, 0, 1, False, False, False))
            else:
                driver.send(dice.choice(KEYS))
            if dice.random() < 0.7:
                await asyncio.wait_for(driver.pilot.pause(0), 20)
            assert app.is_running, "the app crashed"
            for page in app.screen_stack:
                notice = getattr(page, "frame", None) and page.frame.notice
                assert not (notice and notice.text.startswith("Error")), notice
        await driver.until(lambda: not driver.main.worker.pending)
    return seen
