"""Blackjack: a strategy chart, in which the border between sticking and hitting stands out, and the hand in play."""

from functools import cache
from typing import NamedTuple

import numpy as np
from rich.style import Style

from qlterm.ui.canvas import CLEAR, Canvas, lettering
from qlterm.ui.lines import Line, compact, fixed, span
from qlterm.ui.palette import Palette
from qlterm.ui.widgets.board import Board, Drawing
from qlterm.worlds.model import Ints
from qlterm.worlds.views import BlackjackView

STICK, HIT = 0, 1
CARDS = "23456789TA"
LABEL = 3  # cells for a row's total
HEADING = 2  # lines above a chart
GAP = 1


class Chart(NamedTuple):
    """One block of the strategy chart."""

    title: str
    totals: range
    soft: bool


CHARTS = (
    Chart("hard", range(21, 11, -1), False),
    Chart("soft", range(21, 11, -1), True),
    Chart("hard", range(11, 3, -1), False),
)
ROWS = max(len(chart.totals) for chart in CHARTS)


@cache
def _hands() -> Ints:
    """The state at each chart, row and column; -1 for none."""
    hands = np.full((len(CHARTS), ROWS, len(CARDS)), -1)
    for index, chart in enumerate(CHARTS):
        for row, total in enumerate(chart.totals):
            hands[index, row] = [BlackjackView.state(total, card, chart.soft) for card in BlackjackView.DEALER]
    return hands


class Cards(Drawing):
    """Three charts side by side, each by the player's total and the dealer's card; below them, the cards."""

    def __init__(self, board: Board, width: int, height: int, palette: Palette) -> None:
        super().__init__(board, palette, _hands())
        self.across = max(1, min(6, (width // len(CHARTS) - LABEL - GAP) // len(CARDS)))
        self.down = max(1, min((self.across + 2) // 2, (height - HEADING - 4) // ROWS))
        self.block = LABEL + self.across * len(CARDS) + GAP
        self.table_top = HEADING + ROWS * self.down
        self.card_height = min(7, height - self.table_top - 1) if board.scene.state >= 0 else 0

    def lines(self) -> list[Line]:
        below = self.card_height + 1 if self.card_height >= 3 else 0
        canvas = Canvas(np.full((2 * (self.table_top + below), self.block * len(CHARTS) - GAP), CLEAR))
        for index, chart in enumerate(CHARTS):
            self._chart(canvas, index, chart)
        if below:
            self._hand(canvas)
        return canvas.lines()

    def _chart(self, canvas: Canvas, index: int, chart: Chart) -> None:
        left, muted = index * self.block, self.palette.muted
        canvas.write(left, 0, chart.title, self.palette.bold)
        canvas.write(left + len(chart.title), 0, " v dealer" if self.across > 1 else "/dealer", muted)
        canvas.write(left + LABEL, 1, "".join(f"{card:^{self.across}}" for card in CARDS), muted)
        for row, total in enumerate(chart.totals):
            top = HEADING + row * self.down
            canvas.write(left, top + (self.down - 1) // 2, f"{total:>2}", muted)
            for column in range(len(CARDS)):
                text, style = self._cell((index, row, column))
                for line in range(self.down):
                    shown = text if line == (self.down - 1) // 2 else ""
                    canvas.write(left + LABEL + column * self.across, top + line, f"{shown:^{self.across}}", style)

    def _cell(self, place: tuple[int, int, int]) -> tuple[str, Style]:
        board = self.board
        palette = self.palette
        state = self.states[place]
        choice = board.scene.policy[state] if self.arrows[place].any() else None
        text = "·" if choice is None else board.view.actions[choice].glyph
        if board.overlay in ("values", "q", "visits") and self.shaded[place]:
            style = lettering(palette.warmth(int(self.levels[place])), False)
            if self.across >= 4:
                text = compact(self.values[place]) if self.counting else fixed(self.values[place], self.across - 1, 2)
        elif self.wrong[place]:
            style = palette.inks.get("wrong") or lettering(palette.paper("wrong"), True)
            text = f"{text}✗"[-self.across :]
        elif choice is None:
            style = lettering(palette.warmth(-2), False)
        else:
            name = "stick" if choice == STICK else "hit"
            style = palette.inks.get(name) or lettering(palette.paper(name), choice == STICK)
        if state == board.selected:
            return text, palette.terms["future"]
        return ("@", palette.terms["reward"]) if state == board.scene.state else (text, style)

    def _hand(self, canvas: Canvas) -> None:
        """The state holds only the player's total, so that is what their cards show."""
        total, dealer, soft = BlackjackView.hand(self.board.scene.state)
        width = self.card_height + 1 | 1
        middle = canvas.width // 2
        outcome = {"won": "wins", "lost": "bust" if total > 21 else "no win"}.get(
            self.board.scene.mood, "soft" if soft else "hard"
        )
        self._card(canvas, middle - 2 * width - 3, width, "A" if dealer == 1 else str(dealer))
        self._card(canvas, middle - width - 2, width, "")
        self._card(canvas, middle + 2, width, "A" if soft else " ")
        self._card(canvas, middle + 5, width, str(total))
        y = self.table_top + 1 + self.card_height // 2
        canvas.write(max(0, middle - 2 * width - 10), y, "dealer", self.palette.muted)
        canvas.write(middle + width + 6, y - 1, "agent", self.palette.muted)
        canvas.write(middle + width + 6, y, outcome, self.palette.bold)

    def _card(self, canvas: Canvas, left: int, width: int, face: str) -> None:
        """With no face, its back."""
        top, inner = self.table_top + 1, width - 2
        style = lettering(self.palette.paper("card" if face else "card back"), True)
        rows = [f"│{(' ' if face else '▒') * inner}│"] * (self.card_height - 2)
        if face:
            rows[0 if face == "A" else len(rows) // 2] = f"│{face:{'<' if face == 'A' else '^'}{inner}}│"
        for line, text in enumerate([f"╭{'─' * inner}╮", *rows, f"╰{'─' * inner}╯"]):
            canvas.write(left, top + line, text, style)

    def state_at(self, x: int, y: int) -> int:
        index, across = divmod(x, self.block)
        row, column = (y - HEADING) // self.down, (across - LABEL) // self.across
        inside = 0 <= index < len(CHARTS) and 0 <= row < ROWS and 0 <= column < len(CARDS)
        return int(self.states[index, row, column]) if inside else -1

    def meaning(self, x: int, y: int, text: str) -> str:
        if y < HEADING:
            return "The card that the dealer shows. T is any card worth ten, and A is an ace."
        if y >= self.table_top:
            return "The hand in play: the dealer's open card, and the total of the agent's cards."
        if self.state_at(x, y) < 0:
            return "The total of the agent's cards. A soft hand has an ace that counts as 11, and can drop to 1."
        return (
            "How often the agent has had this hand."
            if self.counting
            else "What the agent expects to win with this hand."
        )

    def legend(self, width: int) -> Line:
        if self.board.overlay == "wrong":
            return super().legend(width)
        if self.board.overlay != "arrows":
            return self.ramp() if self.shaded.any() and not self.palette.flat else []
        styles = [
            self.palette.inks.get(name) or lettering(self.palette.paper(name), False) for name in ("stick", "hit")
        ]
        return [span(" S stick ", styles[STICK]), span(" "), span(" h hit ", styles[HIT])]
