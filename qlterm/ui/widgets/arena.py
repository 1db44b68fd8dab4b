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


def _as(face: Face, tile: Tile) -> Face:
    return face._replace(scenery=face.scenery._replace(tile=tile))


def _tagged(face: Face, *tags: Tag) -> Face:
    return face._replace(tags=(*face.tags, *tags))


class RinkTiles(Tiles):
    """An arrow for each team, lit where its walkers went, over the value of the tile."""

    def __init__(self, rink: Rink, window: Window, palette: Palette) -> None:
        super().__init__(rink.board, window, palette)
        self.rink = rink
        self.wedged = self.edged = self.edged and rink.board.overlay == "q"
        self.pieces = {piece.spot: piece for piece in rink.pieces}
        self.walkers: dict[Spot, set[tuple[int, int, int]]] = defaultdict(set)
        for troop in rink.troops:
            for y, x in [] if troop.places is None else troop.places.tolist():
                self.walkers[int(y), int(x)].add(
                    (int(y % 1 * 2 * window.height), int(x % 1 * window.width), troop.number)
                )

    def _face(self, row: int, column: int, facts: Facts) -> Face:
        face = super()._face(row, column, facts)
        face = face._replace(scenery=face.scenery._replace(walkers=tuple(sorted(self.walkers[row, column]))))
        reward = self.rink.labels.get(self.board.view.rows[row][column])
        if face.scenery.tile.kind not in WALKABLE:
            face = self._ending(face, reward, (row, column))
        elif not face.scenery.tile.blows:
            face = self._ground(face, reward, self.pieces.get((row, column)))
        if (piece := self.pieces.get((row, column))) and piece.letter and self.window.width > 2:  # it is the player's
            face = _tagged(face, Tag(TOP, (("•", self.palette.cursor),), "<"))
        if self.rink.dreamt is not None and self.rink.dreamt[facts.state]:
            face = _tagged(face, Tag(TOP, (("zZ", self.palette.terms["future"]),)))
        return face

    def _ending(self, face: Face, reward: str | None, spot: Spot) -> Face:
        """What it pays, and how many of each team have got there. No count covers its symbol or its reward."""
        tile, window = face.scenery.tile, self.window
        counts = [(troop.number, troop.arrivals[spot]) for troop in self.rink.troops if troop.arrivals]
        parts = [(str(count), self.palette.team(team)) for team, count in counts if count]
        rows = [TOP, None if self.pictured else BOTTOM][: window.height - 1]
        tags = [Tag(row, (part,)) for row, part in zip(rows, parts, strict=False)]
        if not self.pictured and tile.kind == "lure" and window.height > 2 and len(tags) < 2:
            tags.append(Tag(BOTTOM, ((tile.label[: window.width], None),)))
        label = reward or tile.label if self.pictured or window.width > 3 else tile.kind
        return _tagged(_as(face, tile._replace(label=label)), *tags)

    def _ground(self, face: Face, reward: str | None, piece: Placed | None) -> Face:
        """A word or a sign on its top line says what it is, unless its picture does."""
        tile, palette = face.scenery.tile, self.palette
        large = self.pictured and self.window.height >= SEAMED
        style, picture = palette.bold if palette.flat else None, FLOOR
        if piece and piece.name == "sign":
            text = ("✗" if self.rink.warnings else "!") + COMPASS[DIRECTIONS.index(piece.facing)].glyph
            style, picture = palette.cursor, Tile("prize", sprite="sign")
        elif tile.sprite == "flag":
            text, style = tile.label, palette.terms["reward"]
            picture = tile._replace(label="") if large else FLOOR
        elif tile.kind == "start" and self.pictured and self.board.scene.state < 0:
            if not face.tags and not face.edges and not face.main:
                return face._replace(scenery=face.scenery._replace(tile=FLOOR, actors=(Actor("penguin"),)))
            text, style = "" if large else "@", palette.agent
            picture = Tile("floor", sprite="waiting") if large else FLOOR
        elif self.pictured:
            return _as(face, tile._replace(label=reward or tile.label))
        else:
            text = (
                "S"
                if tile.kind == "start"
                else f"${(reward or '').removeprefix('+')}"
                if tile.kind == "prize"
                else tile.label
            )
        if not text or (self.window.height == 1 and not face.tags):
            return face if text else _as(face, picture)
        text = text if len(text) <= self.window.width else text[0].upper()
        others = tuple(tag for tag in face.tags if tag.row != TOP)
        own = Tag(TOP, ((text, style),), "<" if self.pictured else "^")
        return _as(face, picture if self.pictured else FLOOR)._replace(tags=(*others, own))

    def _with_table(self, face: Face, facts: Facts) -> Face:
        width, height = self.window.width, self.window.height
        if self.board.overlay == "visits" and width < 5:  # the colours have to do
            return face
        if self.board.overlay == "visits" or self.edged or self.board.scene.state >= 0:
            return super()._with_table(face, facts)
        troops = [troop for troop in self.rink.troops if troop.arrows is not None]
        if not troops or (face.scenery.tile.blows and not facts.shaded):
            return face
        arrows = Tag(None, tuple(self._arrow(troop, facts.state) for troop in troops))
        face = _tagged(face._replace(main=" " if self.palette.flat or face.scenery.tile.blows else ""), arrows)
        if not facts.shaded or height == 1 or (width < 4 and not self.rink.chances):
            return face
        figure = fixed(round(facts.value, 2), min(width - 1, 5), 2)
        if self.rink.chances:
            figure = f"{facts.value:.0%}" if width > 4 else f"{min(99, round(100 * facts.value))}"
        return face._replace(below=figure) if height > 2 else _tagged(face, Tag(TOP, ((figure, None),)))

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
