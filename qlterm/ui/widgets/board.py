"""What is to be drawn of a world, and what every drawing of one has in common."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from rich.style import Style

from qlterm.lab.frame import Scene
from qlterm.learning.policies import prefers, wrong_arrows
from qlterm.ui.canvas import colour_of
from qlterm.ui.lines import Line, compact, fixed, span, told
from qlterm.ui.palette import COLDEST, WARMEST, Palette
from qlterm.worlds.layouts import BinnedView
from qlterm.worlds.model import Bools, Floats, Ints
from qlterm.worlds.views import ArmsView, LineView, LotsView, View

# What can be laid over a board, each with its title. The key v calls them views.
OVERLAYS = {"arrows": "arrows", "values": "values", "q": "Q-values", "visits": "visits", "wrong": "wrong arrows"}
AGENT = {"calm": " @ ", "won": "\\@/", "lost": "~@~"}
ROUND = (1, 1.5, 2, 3, 5, 7.5, 10)  # the ends of a scale, so that colours do not shift with every update
RAMP_ROOM = 22  # cells that the legend of colours takes


@dataclass(frozen=True, eq=False)
class Board:
    """All that it takes to draw a world with a table on it."""

    view: View
    scene: Scene
    overlay: str = "arrows"
    page: int = 0  # the state whose page of the view is shown
    selected: int | None = None
    visits: Ints | None = None
    best: Bools | None = None  # the optimal actions, once known
    prize: float = 0.0  # the most that an ending pays, which is as warm as a tile need get
    numbered: bool = True
    figures: bool = True  # whether the table holds values worth printing
    moment: float | None = (
        None  # how far the latest step has been acted out, from 0 to 1; None if it is not pointed out
    )
    earlier_visits: tuple[Ints, ...] = ()  # of a few recent frames, from which the flow of walks is drawn
    truth: Floats | None = None  # a fixed policy's true values
    secret: bool = False  # a person is choosing, so what the agent cannot know is not shown


def overlay_title(view: View, overlay: str, preferences: bool) -> str:
    """A map of bins has no room for each move's value, and shows the best move in its place."""
    if overlay == "q" and isinstance(view, BinnedView):
        return "best actions"
    if overlay == "arrows" and isinstance(view, ArmsView | LineView | LotsView):
        return "policy" if isinstance(view, LotsView) else "values"
    return "preferences" if preferences else OVERLAYS[overlay]


def _round_up(size: float) -> float:
    if size <= 0:
        return 0.0
    unit = 10.0 ** math.floor(math.log10(size))
    return next(step * unit for step in ROUND if size <= step * unit * 1.05)


class Scale(NamedTuple):
    """From values to warmth. It always takes in 0 and the prize, so that small differences look small."""

    low: float
    high: float
    counting: bool = False

    @classmethod
    def of(cls, values: Floats, prize: float, counting: bool) -> "Scale":
        if not len(values):
            return cls(0.0, _round_up(prize), counting)
        low = float(np.sort(values)[len(values) // 10])  # a few dreadful states are simply cold
        return cls(-_round_up(-low), _round_up(max(float(values.max()), 0 if counting else prize)), counting)

    def levels(self, values: Floats) -> Ints:
        if self.counting:
            shares = np.log1p(values) / math.log1p(max(self.high, 1))
        else:
            shares = (values - self.low) / (self.high - self.low or 1)
        warm = np.maximum(np.rint(shares * WARMEST), shares > 0)  # any value at all is seen
        levels: Ints = np.where(shares < -0.02, np.floor(shares * COLDEST), warm).clip(-COLDEST, WARMEST).astype(int)
        return levels


class Window(NamedTuple):
    """The part of a board that is on screen, and the size of a tile in cells."""

    top: int = 0
    left: int = 0
    rows: int = 0
    columns: int = 0
    width: int = 1
    height: int = 1

    def of(self, page: Ints) -> Ints:
        return page[self.top : self.top + self.rows, self.left : self.left + self.columns]


class Drawing:
    """A board, drawn to fit a space. A subclass lays its states out."""

    window = Window()  # where it has scrolled to, if it scrolls

    def __init__(self, board: Board, palette: Palette, states: Ints) -> None:
        """`states` are those in view, with -1 for none. The arrays here are by the same places."""
        self.board, self.palette = board, palette
        scene = board.scene
        self.states = states
        self.q = scene.q[states]
        self.known = scene.known[states] & (states >= 0)
        self.counting = board.visits is not None and board.overlay == "visits"
        self.values = self.q.max(axis=-1) if scene.v is None else scene.v[states]
        if board.visits is not None and self.counting:
            self.values = board.visits[states].sum(axis=-1)
        self.scale = Scale.of(self.values[self.known], board.prize, self.counting)
        self.shaded = self.known & board.figures & (board.overlay != "wrong")
        self.levels = np.where(self.shaded, self.scale.levels(self.values), 0)
        top = self.q.max(axis=-1, keepdims=True)
        # Every best move has its arrow, the policy's and those that tie with it.
        self.arrows = (self.q >= top - 1e-9 * np.abs(top)) & (self.known & prefers(self.q))[..., None]
        if scene.favoured is not None:
            self.arrows = scene.favoured[states] & self.known[..., None]
        self.wrong = np.zeros(states.shape, bool)
        if board.overlay == "wrong" and board.best is not None:
            self.wrong = self.known & wrong_arrows(self.q, scene.policy[states], board.best[states])

    def lines(self) -> list[Line]:
        raise NotImplementedError

    def state_at(self, x: int, y: int) -> int:
        """Of a cell of its lines; -1 for none."""
        raise NotImplementedError

    def meaning(self, x: int, y: int, text: str) -> str:
        """What the number at that cell says."""
        raise NotImplementedError

    def legend(self, width: int) -> Line:
        board, palette = self.board, self.palette
        if board.overlay == "wrong":
            return self._count_of_wrong()
        caption = board.view.caption(board.page)
        line = (
            [told(caption, "The part of the state that the board itself cannot show.", palette.muted)]
            if caption
            else []
        )
        if not self.shaded.any() or palette.flat or self.scale.low == self.scale.high:
            return line
        ramp = self.ramp()
        return ramp if not line else [*line, span("  "), *ramp] if width > len(caption) + RAMP_ROOM else line

    def ramp(self) -> Line:
        muted = self.palette.muted
        low, high = (
            compact(end) if self.counting else f"{end:g}" if abs(end) < 1e5 else fixed(end, 5)
            for end in (self.scale.low + 0.0, self.scale.high)
        )
        swatches = [span(" ", Style(bgcolor=colour_of(self.palette.warmth(level)))) for level in range(WARMEST + 1)]
        what = "visits" if self.counting else "value"
        meaning = (
            f"The colours of the board: plain ice is {low} and the brightest is {high}, in {what}. Brighter is more."
        )
        return [told(f"{low} ", meaning, muted), *swatches, told(f" {high}", meaning, muted)]

    def _count_of_wrong(self) -> Line:
        board, palette = self.board, self.palette
        if board.best is None:
            return [span("the optimum is not known", palette.muted)]
        scene = board.scene
        wrong = wrong_arrows(scene.q, scene.policy, board.best).sum()
        arrows = (scene.known & prefers(scene.q)).sum()
        meaning = "The arrows that an optimal policy would not take, of all that the table has so far."
        return [told(f"✗ {wrong:,} of {arrows:,} arrows", meaning, palette.alarm if wrong else palette.good)]
