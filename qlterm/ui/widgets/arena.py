"""The board of a level: its pieces, what the penguins learned, and the walkers. Several maps stand side by side."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import chain, zip_longest
from typing import Any, NamedTuple

from qlterm.game.pieces import Placed
from qlterm.ui.lines import Line, centre, fixed, length, pad, span
from qlterm.ui.palette import Palette
from qlterm.ui.widgets.board import Board, Window
from qlterm.ui.widgets.grid import Grid
from qlterm.ui.widgets.scenery import SEAMED, WALKABLE, Actor
from qlterm.ui.widgets.tile import BOTTOM, TOP, Face, Tag
from qlterm.ui.widgets.tiles import Facts, Tiles, window_on
from qlterm.worlds.grid import DIRECTIONS
from qlterm.worlds.model import Bools, Floats, Ints
from qlterm.worlds.views import COMPASS, FLOOR, Tile

Spot = tuple[int, int]
GAP = 2  # between two maps
TRODDEN = 0.1  # the share of a team's walkers from which an arrow is on its way


class Troop(NamedTuple):
    """What is shown of one team."""

    number: int
    arrows: Ints | None = None  # by state; -1 for none
    passers: Floats | None = None  # by state and action, the share of its walkers that made that move
    places: Floats | None = None  # of the walkers that are out now
    arrivals: Counter[Spot] | None = None


@dataclass(frozen=True, eq=False)
class Rink:
    """One map of a level, and all that is on it."""

    board: Board
    name: str = ""
    labels: dict[str, str] = field(default_factory=dict)  # by letter, in place of the map's own
    pieces: tuple[Placed, ...] = ()
    troops: tuple[Troop, ...] = ()
    warnings: bool = False  # its signs lower hopes
    chances: bool = False  # its values are shown as percentages
    dreamt: Bools | None = None  # by state


class RinkTiles(Tiles):
    """An arrow for each team, lit where its walkers went, over the value of the tile."""

    def __init__(self, rink: Rink, window: Window, palette: Palette) -> None:
        super().__init__(rink.board, window, palette)
        self.rink = rink
        self.pieces = {piece.spot: piece for piece in rink.pieces}
        self.walkers: dict[Spot, set[tuple[int, int, int]]] = defaultdict(set)
        for troop in rink.troops:
            for y, x in [] if troop.places is None else troop.places.tolist():
                self.walkers[int(y), int(x)].add(
                    (int(y % 1 * 2 * window.height), int(x % 1 * window.width), troop.number)
                )

    def _face(self, row: int, column: int, facts: Facts) -> Face:
        face, piece = super()._face(row, column, facts), self.pieces.get((row, column))
        scenery = face.scenery._replace(walkers=tuple(sorted(self.walkers[row, column])))
        tile, tags = scenery.tile, [*face.tags, *self._arrivals(row, column)]
        if tile.sprite == "flag" and tile.label.isalpha() and self.window.height > 1:
            tags.append(Tag(TOP, ((tile.label[: self.window.width], self.palette.terms["reward"]),), "<"))
            tile = tile._replace(label="") if self.window.height >= SEAMED else FLOOR
        if tile.kind == "lure" and not self.pictured and self.window.height > 2:
            tags.append(Tag(BOTTOM, ((tile.label[: self.window.width], None),)))
        if self.window.width > 3 or self.pictured:
            tile = tile._replace(label=self.rink.labels.get(self.board.view.rows[row][column], tile.label))
        elif tile.kind not in WALKABLE:  # its symbol says more than its reward
            tile = tile._replace(label=tile.label[:2] if tile.kind == "lure" else tile.kind)
        if piece and piece.name == "sign":
            way = ("✗" if self.rink.warnings else "!") + COMPASS[DIRECTIONS.index(piece.facing)].glyph
            tile = Tile("prize", "" if self.pictured else way, "sign")
            tags += [Tag(TOP, ((way, self.palette.cursor),), "<")] * self.pictured
        if tile.kind == "start" and self.pictured and self.board.scene.state < 0:
            if not face.tags and not face.edges and not face.main:
                tile, scenery = FLOOR, scenery._replace(actors=(Actor("penguin"),))
            elif self.window.height >= SEAMED:
                tile = Tile("floor", sprite="waiting")
            else:
                tile = FLOOR
                tags.append(Tag(TOP, (("@", self.palette.agent),), "<"))
        if self.rink.dreamt is not None and self.rink.dreamt[facts.state]:
            tags.append(Tag(TOP, (("zZ", self.palette.terms["future"]),)))
        if piece and piece.letter and self.window.width > 2:  # it is the player's
            tags.insert(0, Tag(TOP, (("•", self.palette.cursor),), "<"))
        return face._replace(scenery=scenery._replace(tile=tile), tags=tuple(tags))

    def _arrivals(self, row: int, column: int) -> list[Tag]:
        """Each team's count has a line of its own."""
        counts = [(troop.number, troop.arrivals[row, column]) for troop in self.rink.troops if troop.arrivals]
        tags = [((str(count), self.palette.team(team)),) for team, count in counts if count]
        return [Tag(line, tag) for line, tag in zip(range(self.window.height), tags, strict=False)]

    def _with_table(self, face: Face, facts: Facts) -> Face:
        troops = [troop for troop in self.rink.troops if troop.arrows is not None]
        if self.board.overlay != "arrows" or self.board.scene.state >= 0:
            return super()._with_table(face, facts)
        if not troops or (face.scenery.tile.blows and not facts.shaded):
            return face
        tags = [Tag(None, tuple(self._arrow(troop, facts.state) for troop in troops))]
        if facts.shaded and self.window.height > 1 and self.window.width > 3:
            digits = min(self.window.width - 1, 5)
            figure = f"{facts.value:.0%}" if self.rink.chances else fixed(round(facts.value, 2), digits, 2)
            if self.window.height == 2:
                tags = [tags[0]._replace(row=TOP), Tag(BOTTOM, ((figure, None),))]
            else:
                face = face._replace(below=figure)
        return face._replace(tags=tuple(tags), main=" " if self.palette.flat or face.scenery.tile.blows else "")

    def _arrow(self, troop: Troop, state: int) -> tuple[str, Any]:
        assert troop.arrows is not None
        if (action := troop.arrows[state]) < 0:
            return "·", None
        piece = self.pieces.get(self.board.view.spot(state))
        if piece and piece.name == "arrow":
            return f"•{self.glyphs[action]}•"[slice(None) if self.window.width > 4 else slice(1, 2)], self.palette.agent
        trodden = troop.passers is not None and troop.passers[state, action] >= TRODDEN
        room = 3 if self.window.width > 3 * len(self.rink.troops) + 1 else 1
        return self.glyphs[action].center(room), self.palette.team(troop.number) if trodden else None


class Arena(Grid):
    """Its `drawing` is that of the first map. All of them are of one size."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.rinks: list[Rink] = []
        self.footnote: Line = []
        self._pitch = 1  # cells from one map to the next

    def show_rinks(self, rinks: list[Rink], title: str, footnote: Line, keep_in_view: int) -> None:
        self.rinks, self.footnote = rinks, footnote
        self.show(rinks[0].board, title, keep_in_view)

    def draw(self, width: int, height: int) -> list[Line]:
        if not self.rinks:
            return []
        named = len(self.rinks) > 1
        each = (width + GAP) // len(self.rinks) - GAP
        self.window = window_on(self.rinks[0].board, each, height - named, self.window, self.kept_in_view)
        drawings = [RinkTiles(rink, self.window, self.palette) for rink in self.rinks]
        maps = [drawing.lines() for drawing in drawings]
        self.drawing, self._pitch = drawings[0], length(maps[0][0]) + GAP
        if named:
            names = [centre([span(rink.name, self.palette.bold)], self._pitch - GAP) for rink in self.rinks]
            maps = [[name, *lines] for name, lines in zip(names, maps, strict=True)]
        rows = [list(chain(*(pad(line, self._pitch) for line in lines))) for lines in zip_longest(*maps)]
        left, top = max(0, (width + GAP - self._pitch * len(maps)) // 2), max(0, (height - len(rows)) // 2)
        self.left, self.top = left, top + named
        self.caption(self.title, self.footnote)
        margin = [span(" " * left)]
        return [[]] * top + [[*margin, *row[:-1]] for row in rows]

    def state_at(self, x: int, y: int) -> int:
        return super().state_at((x - self.left) % self._pitch + self.left if x >= self.left else x, y)
