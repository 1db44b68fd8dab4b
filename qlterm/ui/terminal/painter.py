"""Everything drawn passes through here on its way to the terminal.

Textual repaints whole widgets. The painter keeps a copy of what the terminal shows, and sends only the
cells that differ. So it can also skip frames, hold to a budget of bytes, spell glyphs in ASCII, reduce
colours, and see to it that no control character in anyone's text gets out.
"""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from rich.cells import cell_len, split_graphemes
from rich.color import Color, ColorSystem, ColorType
from rich.segment import Segment
from rich.style import Style

from qlterm.ui.glyphs import to_ascii, with_plain_bounds


class Pen(NamedTuple):
    """The terminal's codes for how a cell is drawn. With no ink, any will do."""

    attributes: str
    ink: str
    paper: str


class Cell(NamedTuple):
    """One place on the screen. The right half of a wide character has no text."""

    text: str
    pen: Pen


OWN_INK, OWN_PAPER = "39", "49"  # the terminal's
PLAIN = Pen("", OWN_INK, OWN_PAPER)
UNKNOWN = Pen("?", "", "")
RESET = "0"
BOLD = "1"
NOT_BOLD = "22"
UNSEEN = ("", "1", "2")  # the attributes that do not show in a space: none, bold and dim
ATTRIBUTES = {"bold": "1", "dim": "2", "italic": "3", "underline": "4", "reverse": "7"}
GAP = 5  # unchanged cells that are cheaper to send again than to jump over


@lru_cache(maxsize=4096)
def _pen(style: Style | None, colours: int) -> Pen:
    if style is None:
        return PLAIN
    attributes = [code for name, code in ATTRIBUTES.items() if getattr(style, name)]
    ink, paper = style.color, style.bgcolor
    if colours < 256:
        # The terminal's own colours stay; a bright patch, such as a text cursor, becomes reverse video.
        if paper and paper.triplet and sum(paper.triplet) > 300 and not style.reverse:
            attributes.append(ATTRIBUTES["reverse"])
        ink, paper = ink if colours and ink and ink.type == ColorType.STANDARD else None, None
    return Pen(";".join(attributes), _code(ink, colours, True), _code(paper, colours, False))


def _code(colour: Color | None, colours: int, ink: bool) -> str:
    colour = colour or Color.default()
    return ";".join((colour.downgrade(ColorSystem.EIGHT_BIT) if colours == 256 else colour).get_ansi_codes(ink))


@lru_cache(maxsize=4096)
def _cells(text: str, style: Style | None, colours: int, ascii_only: bool) -> list[Cell]:
    pen, cells = _pen(style, colours), list[Cell]()
    inked = ATTRIBUTES["reverse"] in pen.attributes or ATTRIBUTES["underline"] in pen.attributes
    blank = Cell(" ", pen if inked else Pen("", "", pen.paper))  # otherwise ink does not show in a space
    text = with_plain_bounds(text) if ascii_only else text
    for start, end, width in split_graphemes(text)[0]:
        # Terminals differ on the width of a sign that is joined to another, or marked as an emoji, as ⚠️ is.
        # So it goes as the plain sign, and blanks fill the room that Rich has left for it.
        letter = text[start:end].partition("\u200d")[0].replace("\ufe0f", "")
        if letter == " ":
            drawn = [blank]
        elif ascii_only or not letter.isprintable():
            drawn = [Cell(to_ascii(letter[:1]) if letter.isprintable() else "?", pen)] * width
        else:
            drawn = [Cell(letter, pen), Cell("", pen)][: cell_len(letter)]
        cells += (drawn + [blank] * width)[:width]
    return cells


class Painter:
    """Holds the picture that is wanted and the one that is shown, and gives the bytes between them."""

    def __init__(self, colours: int, ascii_only: bool) -> None:
        self.colours, self.ascii_only = colours, ascii_only
        self.resize(0, 0)

    def resize(self, width: int, height: int) -> None:
        self.size = width, height
        self.wanted: list[list[Cell]] = [[Cell(" ", PLAIN)] * width for _ in range(height)]
        self.forget()

    def forget(self) -> None:
        """Take it that nothing is known of what the terminal shows."""
        width, height = self.size
        self.shown: list[list[Cell]] = [[Cell("?", UNKNOWN)] * width for _ in range(height)]
        self.stale = set(range(height))
        self.pen = UNKNOWN
        self.turn = 0

    def put(self, x: int, y: int, segments: Iterable[Segment]) -> None:
        cells: list[Cell] = []
        for text, style, _ in segments:
            cells += _cells(text, style, self.colours, self.ascii_only)
        if y < self.size[1] and x < self.size[0]:
            self.wanted[y][x : x + len(cells)] = cells[: self.size[0] - x]
            self.stale.add(y)

    def flush(self, allowance: float) -> str:
        """What to send: the status line, then rows in turn until about `allowance` bytes are spent."""
        parts, height = [], self.size[1]
        for y in sorted(self.stale, key=lambda y: (y > 0, (y - self.turn) % height)):
            if y and allowance <= 0:
                self.turn = y
                break
            parts.append(self._row(y))
            allowance -= len(parts[-1].encode())
            self.stale.remove(y)
        return "".join(parts)

    def _row(self, y: int) -> str:
        wanted = self.wanted[y]
        shown = self.shown[y]
        parts = []
        at = -GAP - 1
        for x in (x for x, cell in enumerate(wanted) if cell != shown[x]) if wanted != shown else ():
            if x < at:
                continue
            if x > 0 and not wanted[x].text:  # a wide character is sent from its left half
                x -= 1
            if x - at > GAP or x < at or any(not self._writes(pen) for _, pen in wanted[at:x]):
                parts.append(f"\x1b[{y + 1};{x + 1}H" if at < 0 or x < at else f"\x1b[{x - at}C")
                at = x
            for text, pen in wanted[at : x + 1]:
                parts.append(text if self._writes(pen) else self._switch(pen) + text)
            wide = x + 1 < len(wanted) and not wanted[x + 1].text
            at = x + 2 if wide else x + 1
        self.shown[y] = wanted.copy()
        return "".join(parts)

    def _writes(self, pen: Pen) -> bool:
        """Whether the pen in hand will do."""
        held = self.pen
        return pen == held or (not pen.ink and pen.paper == held.paper and held.attributes in UNSEEN)

    def _switch(self, pen: Pen) -> str:
        """The shortest code that takes up a pen."""
        held, codes = self.pen, []
        if not pen.ink:
            kept = held if held.attributes in UNSEEN else PLAIN
            pen = Pen(kept.attributes, kept.ink, pen.paper)
        if pen.attributes != held.attributes:
            if not held.attributes:
                codes = [pen.attributes]
            elif held.attributes == BOLD and not pen.attributes:
                codes = [NOT_BOLD]
            else:
                held, codes = PLAIN, [RESET, pen.attributes]
        if pen.ink != held.ink:
            codes.append(pen.ink)
        if pen.paper != held.paper:
            codes.append(pen.paper)
        self.pen = pen
        return f"\x1b[{';'.join(filter(None, codes))}m"
