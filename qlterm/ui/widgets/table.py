"""The Q-table, which follows the agent until a row is selected."""

from collections.abc import Sequence
from typing import Any

from qlterm.lab.frame import Portrait, Scene
from qlterm.ui.lines import Line, fixed, span
from qlterm.ui.widgets.panel import Rows


def fitting_width(world: Portrait, screen: int, roomy: bool) -> int:
    """With its frame. It gives up a digit where that lets the grid's tiles grow."""
    actions, columns = min(world.shape[1], 6), world.view.shape[1]
    wide, narrow = (_label_width(world) + 6 + actions * cell for cell in (10 if roomy else 8, 9 if roomy else 7))
    tile, larger = ((screen - table - 2) // columns for table in (wide, narrow))
    return narrow if actions > 4 or (tile < larger and tile < 8) else wide


def _label_width(world: Portrait) -> int:
    return max(5 if world.shape[1] <= 4 else 3, len(world.numbering.label(world.shape[0] - 1)))


class QTable(Rows):
    """A row for each state, and a column for each action."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.world: Portrait | None = None
        self.states: Sequence[int] = ()
        self.cursor = None
        self.heading = self._heading
        self.following = True

    @property
    def selected(self) -> int | None:
        return None if self.cursor is None else self.states[self.cursor]

    def select(self, state: int | None) -> None:
        self.cursor = self.states.index(state) if state in self.states else None
        self.following = self.cursor is None
        if self.cursor is not None:
            self.reveal(self.cursor)

    def show(self, world: Portrait, scene: Scene, follow: int) -> None:
        if world is not self.world:
            self.world, self.states = world, world.view.listed(world.shape[0])
            self.count = len(self.states)
            self.cursor = None
            self.following = True
        self.scene = scene
        if self.following and follow in self.states and self.size.height:
            index = self.states.index(follow)
            if not self.top <= index < self.top + self.room:
                self.top = index - self.room // 2
        self.redraw()

    def move(self, key: str) -> None:
        if self.cursor is None and self.states:
            self.select(self.scene.state if self.scene.state in self.states else self.states[0])
            key = key if key not in ("up", "down") else ""
        super().move(key)

    def roll(self, rows: int) -> None:
        self.following = False
        super().roll(rows)

    def clicked(self, index: int) -> None:
        self.select(None if index == self.cursor else self.states[index])
        self.post_message(self.Clicked(False))

    def _columns(self, width: int) -> tuple[int, int, int]:
        """The width of the labels and of a cell, and how many cells fit."""
        assert self.world is not None
        label = _label_width(self.world)
        cell = max(7, (width - label - 4) // self.world.shape[1])
        return label, cell, max(1, (width - label - 3) // cell)

    def _heading(self, width: int) -> Line:
        if self.world is None:
            return []
        (label, cell, fit), actions = self._columns(width), self.world.view.actions
        forms = zip(
            *((name if g.isalnum() else f"{g} {name}", name, name.split()[0], g) for name, g in actions[:fit]),
            strict=True,
        )
        names = next(form for form in forms if max(map(len, form)) < cell and len(set(form)) == len(form))
        heading = f"{'state':>{label + 2}}" + "".join(f"{name:>{cell}}" for name in names)
        if fit < len(actions):
            heading += "…"
        return [span(heading, self.palette.muted)]

    def row(self, index: int, width: int) -> Line:
        assert self.world is not None
        world = self.world
        scene = self.scene
        palette = self.palette
        state = self.states[index]
        label, cell, fit = self._columns(width)
        here = state == scene.state
        line = [
            span("@" if here else " ", palette.agent if here else None),
            span("▶" if index == self.cursor else " ", palette.accent),
            span(f"{world.numbering.label(state):>{label}}", palette.cursor if index == self.cursor else palette.muted),
        ]
        if not world.live[state]:
            tile = world.view.tile(*world.view.spot(state), state)
            word = tile.kind if tile.kind in ("hole", "goal", "lure", "cliff") else "–"
            return [*line, span(f"{tile.label if word != '–' and tile.label else word:>{cell}}"[:16], palette.muted)]
        values = scene.q[state].tolist()
        top, decided = max(values), scene.known[state] and max(values) > min(values)
        for action, value in enumerate(values[:fit]):
            best, changed = decided and value == top, (state, action) in scene.changed
            text = ("*" if best else "") + fixed(value, cell - 2, 3 if cell < 10 else 4)
            if changed:
                style = palette.cursor
            elif best:
                style = palette.bold
            else:
                style = palette.text if value and scene.known[state] else palette.muted
            line += [span(" " * (cell - len(text))), span(text, style)]
        return line
