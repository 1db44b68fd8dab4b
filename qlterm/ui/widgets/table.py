"""The Q-table, which follows the agent until a row is selected."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from qlterm.lab.frame import Portrait, Scene
from qlterm.ui.lines import Line, fixed, span, told
from qlterm.ui.widgets.panel import Rows
from qlterm.ui.widgets.sheets import Column, is_summed_up
from qlterm.worlds.views import ArmsView

SAMPLED = 40  # states, among which is the longest name of any world that has names


def fitting_width(world: Portrait, roomy: bool) -> int:
    """With its frame, and no narrower than the gauges below it need."""
    actions = 2 if is_summed_up(world) or isinstance(world.view, ArmsView) else min(world.shape[1], 6)
    cell = (9 if roomy else 7) - (actions > 4)
    return max(_label_width(world) + 5 + actions * cell, 50 if roomy else 36)


@lru_cache(maxsize=4)
def _label_width(world: Portrait) -> int:
    states = range(world.shape[0])
    return max(3, *(len(world.label(state)) for state in (*states[:SAMPLED], states[-1])))


class QTable(Rows):
    """A row for each state, and a column for each action."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.world: Portrait | None = None
        self.states: Sequence[int] = ()  # those in which the agent can stand
        self.places: dict[int, int] = {}
        self.cursor = None
        self.heading = self._heading
        self.following = True
        self.preferences = False
        self.sheet: list[Column] = []  # in place of a column for each action
        self.pointing = False  # at the value that the latest update borrowed

    @property
    def selected(self) -> int | None:
        return None if self.cursor is None else self.states[self.cursor]

    def select(self, state: int | None) -> None:
        self.cursor = None if state is None else self.places.get(state)
        self.following = self.cursor is None
        if self.cursor is not None:
            self.reveal(self.cursor)

    def show(self, world: Portrait, scene: Scene, follow: int) -> None:
        if world is not self.world:
            live = world.live.tolist()
            self.world, self.states = world, [state for state in world.view.listed(world.shape[0]) if live[state]]
            self.places = {state: index for index, state in enumerate(self.states)}
            self.count = len(self.states)
            self.cursor = None
            self.following = True
        self.scene = scene
        if self.following and follow in self.places and self.size.height:
            index = self.places[follow]
            if not self.top <= index < self.top + self.room:
                self.top = index - self.room // 2
        self.redraw()

    def move(self, key: str) -> None:
        if self.cursor is None and self.states:
            self.select(self.scene.state if self.scene.state in self.places else self.states[0])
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
        cell = max(6, (width - label - 3) // (len(self.sheet) or self.world.shape[1]))
        return label, cell, max(1, (width - label - 3) // cell)

    def _heading(self, width: int) -> Line:
        if self.world is None:
            return []
        (label, cell, fit), actions = self._columns(width), self.world.view.actions
        if self.sheet:
            return [
                span(
                    f"{'state':>{label + 2}}" + "".join(f"{one.name:>{cell}}" for one in self.sheet), self.palette.muted
                )
            ]
        forms = zip(
            *(
                (
                    name if g.isalnum() else f"{g} {name}",
                    name if g.isalnum() or not self.palette.pictures else g + name,
                    name,
                    name.split()[0],
                    g,
                )
                for name, g in actions[:fit]
            ),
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
            span(f"{world.label(state):>{label}}", palette.cursor if index == self.cursor else palette.muted),
        ]
        if self.sheet:
            changed = any(state == at for at, _ in scene.changed)
            for column in self.sheet:
                text, style = column.text(state), palette.terms["new"] if changed and column.changes else palette.text
                line += [span(" " * (cell - len(text))), told(text, column.meaning, style)]
            return line
        values = scene.q[state].tolist()
        top, decided = (
            max(values),
            scene.known[state] and max(values) > min(value for value in values if value > -math.inf),
        )
        for action, value in enumerate(values[:fit]):
            best, changed = decided and value == top, (state, action) in scene.changed
            text = ("*" if best else "") + fixed(value, max(cell - 2, 4), 3 if cell < 10 else 4)
            if changed:
                style = palette.terms["new"]
            elif (
                scene.passing
                and (state, value, "future") == (scene.passing.source, scene.passing.amount, scene.passing.term)
                and self.pointing
            ):
                style = palette.terms["future"]
            elif best:
                style = palette.bold
            else:
                style = palette.text if value and scene.known[state] else palette.muted
            line += [span(" " * (cell - len(text))), span(text, style)]
        return line

    def meaning(self, x: int, y: int, text: str) -> str:
        assert self.world is not None
        if y == 0:
            return "The number of an action."
        state = self.world.label(self.states[self.top + y - 1])
        label, cell, _ = self._columns(self.size.width)
        if x < label + 2:
            return (
                f"State {state}: a place where the agent can be. Its row holds what it has learned of each move there."
            )
        action = self.world.view.actions[(x - label - 2) // cell].name
        if self.preferences:
            return f"How much the agent prefers {action} in state {state}. The higher, the likelier it is to choose it."
        move = f"the move “{action}” in state {state}"
        return f"A Q-value: the reward that the agent expects from {move}, and doing its best after."
