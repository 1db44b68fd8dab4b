"""The levels in which a cursor moves over the map: laying coins, and painting arrows."""

from collections.abc import Callable
from dataclasses import replace

from qlterm.game.workshop import Painting, Rewards, Tuning
from qlterm.ui.board import Board
from qlterm.ui.dialogs.form import spelled
from qlterm.ui.editor import STEPS, step_cursor
from qlterm.ui.game.workshop import Workshop
from qlterm.ui.grid import Grid
from qlterm.ui.lines import Line, span, wrap
from qlterm.ui.page import Hints
from qlterm.ui.setup import Setup


class OnMap(Workshop):
    play: Rewards | Painting

    def __init__(self, play: Tuning, setup: Setup, onward: Callable[[], object]) -> None:
        super().__init__(play, setup, onward)
        self.cursor = self.shot.run.state

    def board(self, focus: int) -> Board:
        return super().board(focus) if self.pending else replace(super().board(focus), selected=self.cursor)

    def on_grid_picked(self, event: Grid.Picked) -> None:
        event.prevent_default()
        if not event.dragged:
            self.cursor = event.state
            self.press("space")

    def design(self, key: str) -> None:
        if key in STEPS:
            self.cursor = step_cursor(self.cursor, key, self.level.world.layout.shape)
            self.table.select(self.cursor)
            return
        if key == "space":
            self.play.toggle(self.cursor)
        elif self.play.values:
            super().design(key)
        run = self.play.preview()
        self.send(lambda lab: lab.replace(run))


class Coins(OnMap):
    play: Rewards

    def controls(self) -> list[Line]:
        palette, facts = self.palette, {"Coins in hand": self.level.coins - self.play.placed} | self.play.values
        names, here = {"coin": "A coin pays"}, list(self.play.values)[self.knob]
        return [
            [
                span(f"{names.get(name, name):<16}", palette.text),
                span(spelled(value), palette.cursor if name == here else palette.bold),
            ]
            for name, value in facts.items()
        ]

    def guidance(self) -> str:
        return "Space lays a coin $ on plain ice, or picks one up. + and - set their worth."

    def own_keys(self) -> Hints:
        return [
            ("←↓↑→", "Move"),
            ("space", "Coin"),
            ("+/-", "Worth"),
            *[("tab", "Next knob")] * (len(self.level.knobs) > 1),
        ]


class Arrows(OnMap):
    play: Painting

    def board(self, focus: int) -> Board:
        return replace(super().board(focus), figures=False, view="arrows")

    def left_gauge(self, width: int, height: int) -> list[Line]:
        """Where the arrow under the cursor can lead."""
        world, palette, state = self.level.world, self.palette, self.cursor
        if not self.play.live[state] or world.model is None:
            return [[span("The agent never moves from here.", palette.muted)]]
        action, lines = self.play.arrows[state], []
        for chance, arrival in zip(
            world.model.probability[state, action], world.model.next_state[state, action], strict=True
        ):
            kind = world.layout.tile(*divmod(int(arrival), world.layout.shape[1]), state).kind
            safe = "stays on" if arrival == state else "lands on"
            fate, style = {"hole": ("falls into hole", palette.alarm), "goal": ("reaches goal", palette.good)}.get(
                kind, (safe, palette.text)
            )
            lines.append(
                [span(f"{world.layout.actions[action].glyph} from {state}: {chance:.0%} {fate} {arrival}", style)]
            )
        return lines

    def right_gauge(self, width: int, height: int) -> list[Line]:
        last = self.coach.latest
        return wrap(
            f"Your last try: {self.level.spell(last.score)}." if last else "Paint, then press enter.",
            width,
            self.palette.text,
        )

    def guidance(self) -> str:
        return "Space turns the arrow under the cursor clockwise."

    def own_keys(self) -> Hints:
        return [("←↓↑→", "Cursor"), ("space", "Turn")]
