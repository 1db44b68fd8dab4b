"""A bandit: for each arm, its estimate, how unsure that is, and the truth."""

import math

import numpy as np

from qlterm.ui.lines import Line, compact, fixed, span, told
from qlterm.ui.palette import Palette
from qlterm.ui.widgets.board import Board, Drawing
from qlterm.worlds.views import ArmsView

REACH = 3.0  # of the axis to either side of 0, unless a mean lies beyond
MEANINGS = {
    "arm": "The number of an arm. While you drive, that key pulls it.",
    "pulls": "How often this arm has been pulled.",
    "estimate": "What the agent thinks that a pull of this arm pays, on average.",
    "true": "What it really pays on average. The agent never sees this, but only noisy rewards.",
    "axis": "The reward of a pull. The bar is the 95% band of a plain mean of that many pulls.",
    "share": "The share of all pulls so far that were of the best arm.",
}


class ArmBars(Drawing):
    """A line for each arm."""

    def __init__(self, board: Board, width: int, height: int, palette: Palette) -> None:
        super().__init__(board, palette, np.zeros(1, np.int64))
        assert isinstance(board.view, ArmsView)
        self.means, self.height = np.array(board.view.means), height
        self.pulls = np.zeros(len(self.means), np.int64) if board.visits is None else board.visits[0]
        self.roomy = width >= 60
        self.cells = max(9, width - (28 if self.roomy else 18)) | 1
        self.low, self.high = min(-REACH, math.floor(self.means.min())), max(REACH, math.ceil(self.means.max()))

    def _cell(self, value: float) -> int:
        return round(min(max((value - self.low) / (self.high - self.low), 0), 1) * (self.cells - 1))

    def _bar(self, arm: int) -> Line:
        palette, estimate = self.palette, float(self.q[0, arm])
        cells = [span(" ")] * self.cells
        cells[self._cell(0)] = span("│", palette.track)
        doubt = 1.96 / math.sqrt(self.pulls[arm]) if self.pulls[arm] else math.inf
        for cell in range(self._cell(estimate - doubt), self._cell(estimate + doubt) + 1):
            cells[cell] = span("━", palette.accent) if self.pulls[arm] else span("·", palette.track)
        cells[self._cell(estimate)] = span("●", palette.gold)
        if not self.board.secret:
            hit = self._cell(self.means[arm]) == self._cell(estimate)
            cells[self._cell(self.means[arm])] = span("★" if hit else "♦", palette.good)
        return cells

    def _arm(self, arm: int) -> Line:
        palette, scene = self.palette, self.board.scene
        latest = scene.move is not None and scene.move.action == arm
        line = [
            span("@" if latest else " ", palette.agent if latest else None),
            told(f"{arm:>2}", MEANINGS["arm"], palette.bold),
            told(f"{compact(self.pulls[arm]):>6} ", MEANINGS["pulls"], palette.text),
            *self._bar(arm),
            told(
                f"{'*' * bool(self.arrows[0, arm]) + fixed(self.q[0, arm], 5, 2):>7}",
                MEANINGS["estimate"],
                palette.gold,
            ),
        ]
        truth = (
            "?" if self.board.secret else "*" * bool(self.means[arm] == self.means.max()) + fixed(self.means[arm], 5, 2)
        )
        return [*line, told(f"{truth:>9}", MEANINGS["true"], palette.good)] if self.roomy else line

    def lines(self) -> list[Line]:
        muted, arms = self.palette.muted, len(self.means)
        axis = f"{self.low:g}".ljust(self._cell(0)) + "0"
        axis += f"{self.high:g}".rjust(self.cells - len(axis))
        heading = [
            span("arm pulls ", muted),
            told(axis, MEANINGS["axis"], muted),
            span("  value" + "     true" * self.roomy, muted),
        ]
        room = max(1, self.height - 3)
        gap: list[Line] = [[]] * min(2, max(0, room // arms - 1))
        shown = sorted(np.argsort(-self.pulls, kind="stable")[:room].tolist())  # of too many, those pulled most
        return [heading, *(line for arm in shown for line in (*gap, self._arm(arm))), [], self._share()]

    def _share(self) -> Line:
        palette, total = self.palette, self.pulls.sum()
        if self.board.secret or not total:
            return [span(" Which arm pays most?", palette.muted)]
        share = self.pulls[self.means == self.means.max()].sum() / total
        best = told(f" Arm {self.means.argmax()} is the best: ", MEANINGS["arm"], palette.text)
        return [best, told(f"{share:.0%}", MEANINGS["share"], palette.bold), span(" of pulls", palette.text)]

    def legend(self, width: int) -> Line:
        palette = self.palette
        truth = [span("  ♦", palette.good), span(" true", palette.muted)] * (not self.board.secret)
        return [
            span("●", palette.gold),
            span(" estimate  ", palette.muted),
            span("━", palette.accent),
            span(" doubt", palette.muted),
            *truth,
        ]

    def state_at(self, x: int, y: int) -> int:
        return -1

    def meaning(self, x: int, y: int, text: str) -> str:
        return ""
