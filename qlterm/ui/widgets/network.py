"""A small world as a graph: a box for each state, and arrows to where its best action leads."""

import math
from collections import defaultdict

import numpy as np
from rich.cells import cell_len
from rich.style import Style

from qlterm.analysis.finding import percent
from qlterm.ui.canvas import CLEAR, Canvas, lettering
from qlterm.ui.glyphs import BRAILLE, DOTS
from qlterm.ui.lines import Line, clip, compact, fixed, span, told
from qlterm.ui.palette import Palette
from qlterm.ui.widgets.board import Board, Drawing
from qlterm.worlds.layouts import GraphView, Link

TALL = 2  # lines of a box
GAP = 4  # cells between the boxes of a chain
FAINT = 0.05  # the chance below which an outcome gets no arrow
LIKELY = 0.25  # and below which its arrow in a ring is never bright
CROWDED = 24  # links, beyond which only those of the best actions are drawn
Cell = tuple[int, int]  # across, and down


class Network(Drawing):
    """A chain winds along rows, and any other graph stands in a ring. Below it are the moves of one state."""

    def __init__(self, board: Board, width: int, height: int, palette: Palette) -> None:
        assert isinstance(board.view, GraphView)
        self.view = view = board.view
        super().__init__(board, palette, np.arange(len(view.labels)))
        self.width = width
        self.wide = min(max(8, 2 + max(map(len, view.labels))), max(8, (width - 2 * GAP) // 3), width)
        self.listed = min(len(view.actions), 4) + 1 if height >= 14 and board.scene.state >= 0 else 0
        room = max(TALL, height - self.listed)
        self.corners = self._chain(room) if view.chain or height < 7 else self._ring(room)
        self.height = max(y for _, y in self.corners) + TALL

    def _chain(self, height: int) -> list[Cell]:
        count, gap = len(self.states), GAP
        if math.ceil(count / max(1, (self.width + gap) // (self.wide + gap))) * (TALL + 1) > height + 1:
            self.wide, gap = min(6, self.width), 1
        across = max(1, min(count, (self.width + gap) // (self.wide + gap)))
        rows = math.ceil(count / across)
        down = max(TALL, min(TALL + 2, (height - TALL) // max(1, rows - 1)))
        step = min(2 * self.wide + gap, (self.width - self.wide) // max(1, across - 1))
        left = (self.width - self.wide - step * (across - 1)) // 2
        places = (divmod(state, across) for state in range(count))
        return [(left + step * (across - 1 - column if row % 2 else column), row * down) for row, column in places]

    def _ring(self, height: int) -> list[Cell]:
        """Clockwise from the top, and stretched to fill its room."""
        turns = 2 * math.pi * np.arange(len(self.states)) / len(self.states)
        tall = min(height, 8 + 3 * len(turns)) - TALL
        broad = min(self.width - self.wide, 3 * tall + self.wide)
        x, y = ((part - part.min()) / (np.ptp(part) or 1) for part in (np.sin(turns), -np.cos(turns)))
        left = (self.width - self.wide - broad) // 2
        return [(left + round(across * broad), round(down * tall)) for across, down in zip(x, y, strict=True)]

    def lines(self) -> list[Line]:
        canvas = Canvas(np.full((2 * self.height, self.width), CLEAR))
        links = [link for link in self.view.links if link.chance >= FAINT and link.state != link.next_state]
        every = {(link.state, link.next_state) for link in links}
        taken = {
            (link.state, link.next_state)
            for link in links
            if self._is_taken(link) and (link.chance >= LIKELY or self.view.chain)
        }
        if len(every) <= CROWDED or self.view.chain:
            self._arrows(canvas, every, self.palette.track if taken else self.palette.muted, heads=not taken)
        self._arrows(canvas, taken, self.palette.accent, heads=True)
        for state in self.states.tolist():
            self._box(canvas, state)
        return [*canvas.lines(), *self._moves()]

    def _is_taken(self, link: Link) -> bool:
        return bool(self.arrows[link.state].any() and link.action == self.board.scene.policy[link.state])

    def _arrows(self, canvas: Canvas, pairs: set[tuple[int, int]], style: Style, *, heads: bool) -> None:
        dots: dict[Cell, int] = defaultdict(int)
        tips: dict[Cell, str] = {}
        for source, target in sorted(pairs):
            start, end = (
                np.add(self.corners[state], (self.wide / 2, TALL / 2 - 0.1)) * (2, 4) for state in (source, target)
            )
            way = np.linspace(start, end, int(np.abs(end - start).max()) + 1).astype(int).tolist()
            way = [(x, y) for x, y in way if self.state_at(x // 2, y // 4) < 0]
            for x, y in way:
                dots[x // 2, y // 4] |= DOTS[y % 4][x % 2]
            right, down = end - start
            for x, y in way[-1:] if heads else ():
                tips[x // 2, y // 4] = (
                    ("▶" if right > 0 else "◀") if abs(right) > abs(down) else "▼" if down > 0 else "▲"
                )
        for (x, y), glyph in ({cell: chr(BRAILLE + bits) for cell, bits in dots.items()} | tips).items():
            canvas.write(x, y, glyph, style)

    def _box(self, canvas: Canvas, state: int) -> None:
        board, palette = self.board, self.palette
        (x, y), ends = self.corners[state], state in self.view.endings
        paper = (
            palette.paper("wrong" if self.wrong[state] else "wall")
            if ends or self.wrong[state]
            else palette.warmth(int(self.levels[state]))
        )
        plain = Style(reverse=True) if palette.flat else lettering(paper, False)
        here = state == board.scene.state
        top = palette.cursor if state == board.selected else palette.agent if here else plain + Style(bold=True)
        name = f"{'@' * here}{self.view.labels[state]}"
        name = "".join(letter if cell_len(letter) == 1 else "?" for letter in name)  # a canvas has a cell for each
        canvas.write(x, y, f"{name[: self.wide]:^{self.wide}}", top)
        canvas.write(x, y + 1, f"{'end' if ends else self._facts(state)[: self.wide]:^{self.wide}}", plain)

    def _facts(self, state: int) -> str:
        action = self.view.actions[self.board.scene.policy[state]].glyph if self.arrows[state].any() else ""
        action = f"a{action}" if action.isdecimal() else action
        if self.wrong[state] or not self.shaded[state]:
            return f"{action}{'✗' * bool(self.wrong[state])}" or "·"
        if self.counting:
            return compact(self.values[state])
        return f"{action} {fixed(self.values[state], max(3, self.wide - 1 - len(action)), 2)}".strip()

    def _moves(self) -> list[Line]:
        """Where each action of the selected state, or else of the agent's, leads, and what it pays."""
        state = self.board.scene.state if self.board.selected is None else self.board.selected
        lines: list[Line] = [[]]
        for number, (name, glyph) in enumerate(self.view.actions):
            links = sorted(
                (link for link in self.view.links if link[:2] == (state, number)), key=lambda link: -link.chance
            )
            outcomes = " · ".join(
                f"{percent(link.chance) + ' ' if link.chance < 1 else ''}to {self.view.labels[link.next_state]}"
                + (f" ({link.reward:+.3g})" if link.reward else "")
                for link in links
            )
            style = self.palette.accent if links and self._is_taken(links[0]) else self.palette.muted
            label = name if glyph.isalnum() else f"{glyph} {name}"
            meaning = (
                "The rules, which the agent never sees: the states that this move may lead to, and what each pays."
            )
            lines += [clip([span(" "), told(f"{label}: {outcomes}", meaning, style)], self.width)] * bool(links)
        return [*lines, *[[]] * self.listed][: self.listed]

    def state_at(self, x: int, y: int) -> int:
        inside = (
            state for state, (left, top) in enumerate(self.corners) if 0 <= x - left < self.wide and 0 <= y - top < TALL
        )
        return next(inside, -1)

    def meaning(self, x: int, y: int, text: str) -> str:
        state = self.state_at(x, y)
        if y == self.corners[state][1]:
            return "The name of a state."
        if self.counting:
            return "How many moves the agent has made from this state."
        return "The state's best action so far, and the reward that the agent expects from here on."
