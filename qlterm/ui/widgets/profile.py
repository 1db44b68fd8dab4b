"""States in a row, with their values as a curve above them: the random walks, and the gambler."""

import numpy as np
from rich.style import Style

from qlterm.learning.policies import greedy_actions
from qlterm.ui.lines import Line, span, told
from qlterm.ui.palette import Palette
from qlterm.ui.widgets.board import Board, Drawing
from qlterm.ui.widgets.chart import MARGIN, Series, chart
from qlterm.ui.widgets.glow import glows
from qlterm.worlds.model import Floats

ENDS = {"hole": "○", "goal": "★", "wall": "#"}
TRACES = {"0": "▂", "1": "▅", "2": "█"}
STATES = "The number of a state. For the gambler, that is the capital."


class Profile(Drawing):
    """With two moves, the row itself is drawn under the curve; with more, the best move is a second curve."""

    def __init__(self, board: Board, width: int, height: int, palette: Palette) -> None:
        super().__init__(board, palette, board.view.page(0)[0])
        self.width, self.height = width, min(height, 32)
        self.columns, self.last = max(1, width - MARGIN), max(1, len(self.states) - 1)
        kinds = [board.view.tile(0, state, 0).kind for state in self.states]
        self.ends = {state: ENDS[kind] for state, kind in enumerate(kinds) if kind in ENDS}
        self.inner = np.array([state for state in self.states if state not in self.ends])

    def _column(self, state: int) -> int:
        return min(self.columns - 1, int(state / self.last * self.columns))

    def _series(self, values: Floats, style: Style, mark: str) -> Series:
        """Straight lines from state to state."""
        x = np.linspace(self.inner[0], self.inner[-1], 4 * self.columns)
        y = np.interp(x[1:], self.inner, values[self.inner])
        return Series(x[1:], y, style, mark=mark * self.palette.flat, start=x[0])

    def _stakes(self) -> Series:
        """Where several states share a column of dots, it has the highest, so that no spike is lost."""
        dots = 2 * self.columns
        stakes = greedy_actions(self.arrows)
        highest = stakes[np.rint((np.arange(dots) + 0.5) * self.last / dots).astype(int)].astype(np.float64)
        np.maximum.at(highest, np.minimum(self.states * dots // self.last, dots - 1), stakes)
        x = np.arange(1, dots + 1) * self.last / dots
        return Series(x, highest, self.palette.accent, mark="s" * self.palette.flat)

    def _ruler(self) -> Line:
        every = next(step for step in (1, 2, 5, 10, 25, 50, 100, 1000) if step / self.last * self.columns >= 4)
        text = ""
        for state in range(0, self.last + 1, every):
            text = text.ljust(min(self._column(state) - len(str(state)) // 2, self.columns - len(str(state)))) + str(
                state
            )
        return [told(text, STATES, self.palette.muted)]

    def _row(self, cells: dict[int, tuple[str, Style]], filler: str = " ") -> Line:
        line = [span(filler, self.palette.track)] * self.columns
        for state, (text, style) in cells.items():
            line[self._column(state)] = span(text, style)
        return line

    def _track(self) -> Line:
        palette, scene = self.palette, self.board.scene
        cells = {state: (sign, palette.good if sign == "★" else palette.muted) for state, sign in self.ends.items()}
        for state in self.inner.tolist() if self.columns >= self.last else ():
            sole = self.arrows[state].sum() == 1
            glyph = self.board.view.actions[greedy_actions(self.arrows[state])].glyph
            cells[state] = (
                (glyph[0], palette.bold) if sole and len(self.board.view.actions) == 2 else ("·", palette.text)
            )
        if self.board.selected is not None:
            cells[self.board.selected] = "▲", palette.cursor
        if scene.focus >= 0:
            cells[scene.focus] = "@" if scene.state >= 0 else "=", palette.agent
        return self._row(cells, "─")

    def _traces(self) -> Line:
        found = {state: glow.paper.partition(" ") for state, glow in glows(self.board.scene.lit).items()}
        inks = {"credit": self.palette.good, "trace": self.palette.accent}
        return self._row({state: (TRACES[level], inks[why]) for state, (why, _, level) in found.items() if level})

    def lines(self) -> list[Line]:
        board, palette = self.board, self.palette
        margin = span(" " * MARGIN)
        series = [self._series(self.values, palette.gold, "e")]
        if board.truth is not None and not self.counting:
            series.insert(0, self._series(board.truth, palette.good, "t"))
        levels = np.concatenate([[0.0, 0.0 if self.counting else board.prize], *(one.y for one in series)])
        limits = float(np.nanmin(levels)), max(float(np.nanmax(levels)), float(np.nanmin(levels)) + 1e-9)
        staked = len(board.view.actions) > 2 and not board.scene.by_state
        lower = (self.height - 2) * 2 // 5 if staked else 0
        meaning = "Visits to a state." if self.counting else "The value of a state."
        lines = chart(
            series, self.width, self.height - 2 - lower, self.last, palette, self._traces(), limits=limits, axis=meaning
        )
        if staked:
            best, most = self._stakes(), len(board.view.actions) - 1
            lines += chart(
                [best],
                self.width,
                lower + 1,
                self.last,
                palette,
                [],
                limits=(0, most),
                axis="The least of the best stakes.",
            )[:-1]
        return [*lines, [margin, *self._track()], [margin, *self._ruler()]]

    def legend(self, width: int) -> Line:
        palette, board = self.palette, self.board
        keys = [("visits" if self.counting else "estimate" if board.scene.by_state else "value", palette.gold, "e")]
        keys += [("true", palette.good, "t")] * (board.truth is not None and not self.counting)
        keys += [("stake", palette.accent, "s")] * (len(board.view.actions) > 2 and not board.scene.by_state)
        keys += [("trace", palette.accent, "█")] * any(
            one.why in ("trace", "credit") for one in board.scene.lit if board.scene.state >= 0
        )
        return [
            part
            for name, ink, mark in keys
            for part in (
                span(f" {mark if palette.flat or name == 'trace' else '━'}", ink),
                span(f" {name} ", palette.muted),
            )
        ]

    def state_at(self, x: int, y: int) -> int:
        return min(self.last, round((x - MARGIN) / self.columns * self.last)) if x >= MARGIN else -1

    def meaning(self, x: int, y: int, text: str) -> str:
        return ""
