"""A board as rows and columns of tiles. It scrolls only when even the smallest tiles do not fit."""

import math
from itertools import chain
from typing import NamedTuple

import numpy as np

from qlterm.ui.lines import Line, compact, fixed, length, span
from qlterm.ui.palette import Palette
from qlterm.ui.widgets.acting import act_out
from qlterm.ui.widgets.board import AGENT, Board, Drawing, Window
from qlterm.ui.widgets.glow import glows, legend_of
from qlterm.ui.widgets.scenery import ARROWED, SEAMED, WALKABLE, Scenery, has_room
from qlterm.ui.widgets.tile import TOP, Edge, Face, Tag, paint
from qlterm.worlds.model import Ints
from qlterm.worlds.views import WAYS

FOOTPRINTS = "specks: recent walks  "
TALLEST = 14  # lines of a tile
WEDGED = (13, 5)  # the width and height from which a tile has room for a wedge and a number for each move
BUSY, BUSIEST = 0.15, 0.5  # shares of the most-made move's traffic that show as flow


def _tile_size(board: Board, width: int, height: int) -> tuple[int, int]:
    """As large as fits and stays about square. A board that must scroll anyway gets the room that its numbers need."""
    rows, columns = board.view.shape
    across, down = width // columns, min(height // rows, TALLEST)
    if across < 2 or down < 1:
        return {"q": (9, 3), "values": (5, 1), "visits": (5, 1)}.get(board.overlay, (2, 1))
    across = min(across, 2 * down + 3)
    return across, min(down, (across + 1) // 2 + (across == 5))


def window_on(board: Board, width: int, height: int, before: Window, follow: int) -> Window:
    """It scrolls by half a screen, and only when the state that it follows would leave it."""
    height -= bool(board.view.wind)
    (rows, columns), (across, down) = board.view.shape, _tile_size(board, width, height)
    seen_rows, seen_columns = max(1, min(rows, height // down)), max(1, min(columns, width // across))
    top, left = before.top, before.left
    if follow >= 0 and (seen_rows, seen_columns) != (rows, columns):
        for row, column in np.argwhere(board.view.page(board.page) == follow).tolist():
            top = top if top <= row < top + seen_rows else row - seen_rows // 2
            left = left if left <= column < left + seen_columns else column - seen_columns // 2
    top, left = max(0, min(top, rows - seen_rows)), max(0, min(left, columns - seen_columns))
    return Window(top, left, seen_rows, seen_columns, across, down)


class Tiles(Drawing):
    """Works out the face of each tile in a window."""

    def __init__(self, board: Board, window: Window, palette: Palette) -> None:
        super().__init__(board, palette, window.of(board.view.page(board.page)))
        self.window = window
        width, height = window.width, window.height
        self.glyphs = [action.glyph for action in board.view.actions]
        self.pictured = has_room(palette, width, height)
        roomy = width >= WEDGED[0] and height >= WEDGED[1] - (2 if not self.pictured else 0)
        self.wedged = (
            board.figures
            and not board.scene.by_state
            and (board.overlay == "q" or (board.overlay == "arrows" and roomy and len(self.glyphs) <= 4))
        )
        self.edged = self.wedged and width >= 9 and height >= 3
        digits = len(str(len(board.scene.q) - 1))
        room = digits + 7 + digits if self.edged else 2 * digits + 2  # for a state's number, and what shares its line
        self.numbered = board.numbered and height >= 2 + self.pictured and width >= room
        self.trail = set(board.scene.trail)
        self.acted = act_out(board, width, height, self.pictured)
        self.flow = self._flow()
        self.glows = glows(board.scene.lit)

    def _flow(self) -> Ints | None:
        """For each move in view, 0, 1 or 2 by how much it was made lately. The latest walks count most."""
        board = self.board
        if board.visits is None or not board.earlier_visits or board.overlay != "arrows":
            return None
        traffic = np.sum([board.visits[self.states] - earlier[self.states] for earlier in board.earlier_visits], axis=0)
        shares = traffic / max(1, np.max(traffic))
        flow: Ints = (shares >= BUSY).astype(int) + (shares >= BUSIEST)
        return flow

    def lines(self) -> list[Line]:
        window, lines = self.window, list[Line]()
        wedge_levels = self.scale.levels(self.q) if self.wedged else self.levels
        flow = self.levels if self.flow is None else self.flow
        arrays = self.states, self.shaded, self.arrows, self.wrong, self.values, self.levels, wedge_levels, flow
        for row, facts in enumerate(zip(*(array.tolist() for array in arrays), strict=True), window.top):
            places = enumerate(zip(*facts, strict=True), window.left)
            faces = (self._face(row, column, Facts(*fact)) for column, fact in places)
            pictures = [paint(face, window.width, window.height, self.palette) for face in faces]
            lines += [list(chain(*strip)) for strip in zip(*pictures, strict=True)]
        if wind := self.board.view.wind[window.left : window.left + window.columns]:
            signs = (("↑" if strength > 0 else "↓") * min(abs(strength), 3, window.width) for strength in wind)
            lines.insert(0, [span("".join(f"{sign:^{window.width}}" for sign in signs), self.palette.muted)])
        return lines

    def _face(self, row: int, column: int, facts: "Facts") -> Face:
        board = self.board
        window = self.window
        state = facts.state
        tile = board.view.tile(row, column, board.page)
        actors = self.acted.actors.get((row, column), ())
        scenery = Scenery(
            tile,
            facts.level,
            dark_square=window.width > 2 and window.height < SEAMED and (row + column) % 2 == 1,
            fenced=(row, column) in board.view.fences,
            marked="wrong" if facts.wrong else "trail" if state in self.trail and board.overlay == "arrows" else "",
            actors=actors,
        )
        if self.pictured and board.view.wind and board.view.wind[column] and tile.kind in WALKABLE:
            scenery = scenery._replace(
                wind=board.view.wind[column], gust=(self.acted.gust + 3 * row) % 8 + 8 * ((column + 3 * row) % 8)
            )
        face = Face(scenery, chip=self.acted.chips.get(state, ("", "")), selected=state == board.selected)
        if self.numbered and tile.kind not in ("wall", "void") and not (self.pictured and tile.kind not in WALKABLE):
            named = self.pictured and tile.kind == "prize" and not tile.colour and tile.label[:1].isalpha()
            face = face._replace(number=tile.label if named and window.width < 12 else str(state))
        if not self.pictured and state == board.scene.state >= 0:
            face = face._replace(agent=AGENT[board.scene.mood] if window.width >= (13 if self.edged else 5) else "@")
        if glow := self.glows.get(state):
            sign = Tag(TOP, ((glow.sign[-max(1, window.width - 2) :], None),), "<")
            tags = (sign,) if window.width > 2 or (self.palette.flat and not face.agent) else ()
            face = face._replace(scenery=scenery._replace(glow=glow.paper), number="", tags=tags)
        if tile.kind not in WALKABLE:
            return face
        face = self._with_table(face, facts)
        return face._replace(scenery=face.scenery._replace(arrow="")) if self.acted.standing == (row, column) else face

    def _with_table(self, face: Face, facts: "Facts") -> Face:
        board, scenery = self.board, face.scenery
        width, height = self.window.width, self.window.height
        arrows = ("," if self.glyphs[0].isdecimal() else "").join(
            [glyph for glyph, best in zip(self.glyphs, facts.arrows, strict=True) if best]
        )
        if board.overlay == "wrong":
            taken = self.glyphs[board.scene.policy[facts.state]] if arrows else ""
            return (
                face._replace(main=f"{taken}✗", below=self._better(facts.state))
                if facts.wrong
                else face._replace(main=taken)
            )
        if self.flow is not None and isinstance(facts.flow, list):
            flow = tuple(
                (glyph, much == 2)
                for glyph, much in zip(self.glyphs, facts.flow, strict=True)
                if much and glyph in WAYS
            )
            if self.pictured:
                scenery = scenery._replace(flow=flow)
            elif any(much for _, much in flow):
                scenery = scenery._replace(marked="trail")
        main = arrows
        if scenery.marked == "trail":
            main = f"•{arrows or '•'}•" if width >= len(arrows) + 4 else f"{arrows[: width - 1]}•"
        if self.pictured and height >= ARROWED and board.overlay in ("arrows", "q") and arrows in WAYS:
            scenery, main = scenery._replace(arrow=arrows), ""
        face = face._replace(scenery=scenery, main=main)
        if not facts.shaded:
            return face
        if self.wedged:
            return self._with_wedges(face, facts)
        figure = compact(facts.value) if self.counting else fixed(facts.value, min(max(width - 2, 3), 5), 2)
        if board.scene.by_state and not self.counting and width >= 3:
            truth = math.nan if board.truth is None else board.truth[facts.state]
            below = (
                f"({fixed(truth, width - 2 if width < 8 else 5, 2)})"
                if height > 2 and width > 4 and not math.isnan(truth)
                else ""
            )
            return face._replace(main=figure, below=below)
        if board.overlay != "arrows" and width >= 3:
            return face._replace(main=figure, below=arrows if height > 2 and not self.counting else "")
        if height <= 2 or width < 5 or not facts.value:
            return face
        if not scenery.arrow:
            return face._replace(below=figure)
        return face if face.chip[0] else face._replace(edges=(Edge("↓", figure, best=False),))

    def _with_wedges(self, face: Face, facts: "Facts") -> Face:
        assert isinstance(facts.wedge_levels, list)
        if self.pictured:
            wedges = tuple(
                (glyph, level) for glyph, level in zip(self.glyphs, facts.wedge_levels, strict=True) if glyph in WAYS
            )
            face = face._replace(scenery=face.scenery._replace(wedges=wedges))
        if not self.edged:
            return face
        digits = 3 + (self.window.width >= 11) + (self.window.width >= 17)
        terms = self.acted.edges
        edges = [
            Edge(
                self.glyphs[action],
                fixed(value, digits, 2) if value else "0",
                facts.arrows[action],
                terms.get((facts.state, action), ""),
            )
            for action, value in enumerate(self.board.scene.q[facts.state, :6].tolist())
            if value or self.board.overlay == "q" or not self.pictured
        ]
        chip = ("", "") if any(edge.term for edge in edges) else face.chip
        room = self.window.width - 2 * digits - 2  # where the arrows do not fit, only bold tells the best
        main = face.main if len(face.main) < room else face.main.strip("•")
        return face._replace(edges=tuple(edges), chip=chip, main=main if len(main) <= room else "")

    def _better(self, state: int) -> str:
        """The first optimal action, where there is room for it."""
        if self.window.height <= 2 or self.board.best is None:
            return ""
        glyph = self.glyphs[self.board.best[state].tolist().index(True)]
        return f"best {glyph}" if self.window.width > 6 else glyph

    def state_at(self, x: int, y: int) -> int:
        row, column = (y - bool(self.board.view.wind)) // self.window.height, x // self.window.width
        return (
            int(self.states[row, column]) if 0 <= row < self.window.rows and 0 <= column < self.window.columns else -1
        )

    def meaning(self, x: int, y: int, text: str) -> str:
        state, window = self.state_at(x, y), self.window
        across, down = x % window.width, (y - bool(self.board.view.wind)) % window.height
        tile = self.board.view.tile(*self.board.view.spot(state), self.board.page)
        if self.numbered and down == 0 and across <= 1 and text == str(state):
            return f"This tile is state {state}. That number is all that the agent sees of where it is."
        if tile.kind not in WALKABLE or text == tile.label:
            return "What the agent is paid for stepping onto this tile."
        if self.counting:
            return f"How many moves the agent has made from state {state}."
        if self.board.scene.by_state:
            return f"What state {state} is thought to be worth under the fixed policy; and in brackets, the truth."
        if not self.edged:
            return f"The value of state {state}: the reward that the agent expects from here on, at its best."
        row = (window.height - 1) // 2 if self.pictured else window.height // 2
        move = "↑" if down < row else "↓" if down > row else "←" if across < window.width // 3 else "→"
        which = f"going {move}" if move in self.glyphs else "that action"
        return f"A Q-value: the reward that the agent expects from {which} in state {state}, and doing its best after."

    def legend(self, width: int) -> Line:
        window, (rows, columns) = self.window, self.board.view.shape
        more = {
            "◀": window.left,
            "▲": window.top,
            "▼": rows - window.top - window.rows,
            "▶": columns - window.left - window.columns,
        }
        scroll = "".join(arrow for arrow, beyond in more.items() if beyond)
        legend = super().legend(width)
        if words := legend_of(self.board.scene.lit) or "(true value)" * (
            self.board.truth is not None and window.height > 2
        ):
            legend = [span(f"{words}  ", self.palette.muted), *legend * (length(legend) + len(words) + 6 <= width)]
        elif self.pictured and self.flow is not None and length(legend) + len(FOOTPRINTS) + 4 <= width:
            legend = [span(FOOTPRINTS, self.palette.muted), *legend]
        return [span(f"{scroll} ", self.palette.accent), *legend] if scroll else legend


class Facts(NamedTuple):
    """What the table says of one tile."""

    state: int
    shaded: bool
    arrows: list[bool]
    wrong: bool
    value: float
    level: int
    wedge_levels: list[int] | int  # by action, if wedges are drawn
    flow: list[int] | int  # likewise
