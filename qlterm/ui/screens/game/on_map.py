"""The levels in which a cursor moves over the map: laying coins, and painting arrows."""

from dataclasses import replace

from qlterm.game.workshop import Painting, Rewards
from qlterm.lab.commands import Stage
from qlterm.ui.keys import ARROWS, Key, each, key
from qlterm.ui.lines import Line, span, wrap
from qlterm.ui.screens.dialogs.form import spelled
from qlterm.ui.screens.editor import step_cursor
from qlterm.ui.screens.game.coach import Visit
from qlterm.ui.screens.game.workshop import Workshop
from qlterm.ui.widgets.board import Board
from qlterm.ui.widgets.grid import Grid


class OnMap(Workshop):
    """A cursor, and a key that changes the tile under it."""

    GO = "enter"
    play: Rewards | Painting

    def __init__(self, visit: Visit) -> None:
        super().__init__(visit)
        self.cursor = self.frame.scene.state

    def board(self, focus: int) -> Board:
        return super().board(focus) if self.attempt else replace(super().board(focus), selected=self.cursor)

    def on_grid_picked(self, event: Grid.Picked) -> None:
        event.prevent_default()
        if not event.dragged:
            self.cursor = event.state
            self.press("space")

    def move(self, name: str) -> None:
        self.cursor = step_cursor(self.cursor, name, self.level.world.view.shape)
        self.table.select(self.cursor)

    def toggle(self) -> None:
        self.play.toggle(self.cursor)
        self.send(Stage.of(self.play.preview()))

    def turn(self, name: str) -> None:
        super().turn(name)
        self.send(Stage.of(self.play.preview()))


class Coins(OnMap):
    """Lay coins, and set their worth."""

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
        return "Space lays a coin on plain ice, or picks one up. + and - set their worth."

    def design_keys(self) -> list[Key]:
        return [
            each(ARROWS, self.move, "←↓↑→", "Move"),
            key("space", self.toggle, "Coin"),
            each("+=-", self.turn, "+/-", "Worth"),
            self.next_knob_key(),
        ]


class Arrows(OnMap):
    """Turn the arrows of a policy."""

    DEFAULT_CLASSES = "paint"
    play: Painting

    def board(self, focus: int) -> Board:
        return replace(super().board(focus), figures=False, overlay="arrows")

    def left_gauge(self, width: int, height: int) -> list[Line]:
        """Where the arrow under the cursor can lead."""
        world = self.level.world
        palette = self.palette
        state = self.cursor
        if not self.play.live[state] or world.model is None:
            return [[span("The agent never moves from here.", palette.muted)]]
        action, lines = self.play.arrows[state], []
        ways = world.model.outcomes(state, action)
        for chance, arrival in zip(world.model.probability[ways], world.model.next_state[ways], strict=True):
            kind = world.view.tile(*world.view.spot(int(arrival)), state).kind
            safe = "stays on" if arrival == state else "lands on"
            fate, style = {"hole": ("falls into hole", palette.alarm), "goal": ("reaches goal", palette.good)}.get(
                kind, (safe, palette.text)
            )
            lines.append(
                [span(f"{world.view.actions[action].glyph} from {state}: {chance:.0%} {fate} {arrival}", style)]
            )
        return lines

    def right_gauge(self, width: int, height: int) -> list[Line]:
        last = self.coach.latest
        self.chart.caption("Your score")
        return wrap(
            f"Your last try: {self.level.spell(last.score)}." if last else "Paint, then press enter.",
            width,
            self.palette.text,
        )

    def guidance(self) -> str:
        return "Space turns the arrow under the cursor clockwise."

    def design_keys(self) -> list[Key]:
        return [each(ARROWS, self.move, "←↓↑→", "Cursor"), key("space", self.toggle, "Turn")]
