"""The pieces that a player can place, and an answer: all that a player has chosen on one board."""

import re
from typing import Any, NamedTuple

from qlterm.errors import QltermError
from qlterm.words import literal
from qlterm.worlds.grid import DIRECTIONS

CLOCKWISE = ("right", "down", "left", "up")
STONES = ","  # floor on which nothing can be built
GUSTS = dict(zip(DIRECTIONS, "<V>^", strict=True))


class Piece(NamedTuple):
    """A kind of piece."""

    about: str  # with blanks for a level's own numbers
    letter: str = ""  # on a map; a piece without one changes the penguin, and not its world
    faces: bool = False  # it points one of four ways


PIECES = {
    "wall": Piece("Nobody gets through. A move into it goes nowhere.", "#"),
    "coin": Piece("It {pays} each time that it is reached from another tile.", "$"),
    "ice": Piece("A move from it goes as meant {grip} of the time, or else to a side.", "~"),
    "hole": Piece("Whoever steps into it is out{cost}.", "H"),
    "slots": Piece("It {pays} on average, give or take {noise}, and ends the walk.", "M"),
    "wind": Piece("Whoever enters is blown to the next tile, and on if that is wind.", GUSTS["right"], faces=True),
    "sign": Piece("Until it has tried it, a penguin thinks that move {hope}.", faces=True),
    "arrow": Piece("The penguin tries to go where the arrow points.", faces=True),
}
# What the pieces' letters mean in a level, unless it says otherwise.
TILES: dict[str, dict[str, Any]] = {
    "$": {"reward": 0.1},
    "~": {"success_rate": 1 / 3},
    "M": {"reward": -0.1, "noise": 1, "ends": True, "label": "slots"},
    STONES: {},
    **{letter: {"blows": way} for way, letter in GUSTS.items()},
}


class Placed(NamedTuple):
    """A piece on the board."""

    row: int
    column: int
    name: str
    facing: str = ""

    @property
    def spot(self) -> tuple[int, int]:
        return self.row, self.column

    @property
    def letter(self) -> str:
        return GUSTS[self.facing] if self.name == "wind" else PIECES[self.name].letter

    def __str__(self) -> str:
        return " ".join(filter(None, (self.name, self.facing, f"{self.row},{self.column}")))


class Answer(NamedTuple):
    """As text, it is such as "wall 0,3; wind left 2,1; gamma 0.9", with rows and columns from 0."""

    pieces: tuple[Placed, ...] = ()  # in order
    knobs: tuple[tuple[str, Any], ...] = ()

    @property
    def values(self) -> dict[str, Any]:
        return dict(self.knobs)

    def at(self, spot: tuple[int, int]) -> Placed | None:
        return next((piece for piece in self.pieces if piece.spot == spot), None)

    def placed(self, name: str) -> int:
        return sum(piece.name == name for piece in self.pieces)

    def without(self, spot: tuple[int, int]) -> "Answer":
        return self._replace(pieces=tuple(piece for piece in self.pieces if piece.spot != spot))

    def with_piece(self, piece: Placed) -> "Answer":
        return self._replace(pieces=tuple(sorted([*self.without(piece.spot).pieces, piece])))

    def with_knob(self, name: str, value: Any) -> "Answer":
        return self._replace(knobs=tuple((self.values | {name: value}).items()))

    def __str__(self) -> str:
        return "; ".join([*map(str, self.pieces), *(f"{name} {value}" for name, value in self.knobs)])

    def read(self, text: str) -> "Answer":
        """The answer that a text spells out. Knobs that it leaves out stay as they are here."""
        answer = self._replace(pieces=())
        for part in filter(None, map(str.strip, text.split(";"))):
            if found := re.fullmatch(r"(\w+) +(?:(\w+) +)?(\d{1,3}), *(\d{1,3})", part):
                answer = answer.with_piece(Placed(int(found[3]), int(found[4]), found[1], found[2] or ""))
            elif found := re.fullmatch(r"(\w+) +(\S+)", part):
                answer = answer.with_knob(found[1], literal(found[2]))
            else:
                raise QltermError(f"{part!r:.40} is neither a piece, such as wall 2,3, nor a knob, such as gamma 0.9.")
        return answer
