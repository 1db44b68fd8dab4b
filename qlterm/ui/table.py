"""The Q-table, which follows the agent until a row is selected."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from qlterm.lab.snapshot import Scene
from qlterm.ui.lines import Line, fixed, span
from qlterm.ui.panel import Rows
from qlterm.worlds.layout import BlackjackLayout, Layout
from qlterm.worlds.world import World


def fitting_width(world: World, screen: int, roomy: bool) -> int:
    """With its frame. It gives up a digit where that lets the grid's tiles grow."""
    actions, columns = min(world.shape[1], 6), world.layout.shape[1]
    wide, narrow = (_label_width(world) + 6 + actions * cell for cell in (10 if roomy else 8, 9 if roomy else 7))
    tile, larger = ((screen - table - 2) // columns for table in (wide, narrow))
    return narrow if actions > 4 or (tile < larger and tile < 8) else wide


def _label_width(world: World) -> int:
    return max(5 if world.shape[1] <= 4 else 3, len(world.numbering.label(world.shape[0] - 1)))


class Table(Rows):
    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.world: World | None = None
        self.states: Sequence[int] = ()
        self.cursor, self.heading, self.following = None, self._heading, True

    @property
    def selected(self) -> int | None:
        return None if self.cursor is None else self.states[self.cursor]

    def select(self, state: int | None) -> None:
        self.cursor = self.states.index(state) if state in self.states else None
        self.following = self.cursor is None
        if self.cursor is not None:
            self.reveal(self.cursor)

    def show(self, world: World, scene: Scene, follow: int) -> None:
        if world is not self.world:
            self.world, self.states = world, range(world.shape[0])
            if isinstance(world.layout, BlackjackLayout):  # most of its rows are hands that cannot be
                self.states = sorted(set(world.layout.page(0).ravel().tolist()) - {-1})
            elif type(world.layout) is Layout and "#" in (tiles := "".join(world.layout.rows)):
                self.states = [state for state, tile in enumerate(tiles) if tile != "#"]
            self.count, self.cursor, self.following = len(self.states), None, True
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
        (label, cell, fit), actions = self._columns(width), self.world.layout.actions
        forms = zip(
            *((name if g.isalnum() else f"{g} {name}", name, name.split()[0], g) for name, g in actions[:fit]),
            strict=True,
        )
        names = next(form for form in forms if max(map(len, form)) < cell and len(set(form)) == len(form))
        heading = f"{'state':>{label + 2}}" + "".join(f"{name:>{cell}}" for name in names) + "…" * (fit < len(actions))
        return [span(heading, self.palette.muted)]

    def row(self, index: int, width: int) -> Line:
        assert self.world is not None
        world, scene, palette, state = self.world, self.scene, self.palette, self.states[index]
        label, cell, fit = self._columns(width)
        here = state == scene.state
        line = [
            span("@" if here else " ", palette.agent if here else None),
            span("▶" if index == self.cursor else " ", palette.accent),
            span(f"{world.numbering.label(state):>{label}}", palette.cursor if index == self.cursor else palette.muted),
        ]
        if world.model and not world.model.live[state]:
            spots = (
                np.argwhere(world.layout.page(state) == state).tolist()
                if self.count <= 10_000
                else [divmod(state, world.layout.shape[1])]
            )
            tile = world.layout.tile(spots[0][0], spots[0][1], state)
            word = tile.kind if tile.kind in ("hole", "goal", "lure", "cliff") else "–"
            return [*line, span(f"{tile.label if word != '–' and tile.label else word:>{cell}}"[:16], palette.muted)]
        values = scene.q[state].tolist()
        top, decided = max(values), scene.known[state] and max(values) > min(values)
        for action, value in enumerate(values[:fit]):
            best, changed = decided and value == top, scene.changed == (state, action)
            text = "*" * bool(best) + fixed(value, cell - 2, 3 if cell < 10 else 4)
            style = (
                palette.cursor
                if changed
                else palette.bold
                if best
                else palette.text
                if value and scene.known[state]
                else palette.muted
            )
            line += [span(" " * (cell - len(text))), span(text, style)]
        return line
