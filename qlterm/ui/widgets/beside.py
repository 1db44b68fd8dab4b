"""An environment's own picture in text, beside the board or above it."""

from collections.abc import Callable
from itertools import zip_longest

from rich.style import Style
from rich.text import Text

from qlterm.ui.lines import Line, length, pad, span
from qlterm.ui.palette import Palette
from qlterm.ui.widgets.board import Board, Drawing

GAP = 2
STEP = 4  # cells: its room grows by so many, so that the board does not shift with every letter


def _coloured(text: str, palette: Palette) -> list[Line]:
    """Of its escape codes, only colours and weight count. All else that is not text is dropped."""
    lines = []
    for row in Text.from_ansi(text.replace("\r\n", "\n").expandtabs(4)).split():
        line = []
        for piece in row.divide(sorted({end for part in row.spans for end in (part.start, part.end)})):
            own = Style.combine([Style(), *(part.style for part in piece.spans if isinstance(part.style, Style))])
            style = Style(color=own.color, bgcolor=own.bgcolor, bold=own.bold, reverse=own.reverse)
            line.append(span(piece.plain, palette.text + style))
        lines.append(line)
    return lines


class Beside(Drawing):
    """It leaves all but the layout to the drawing that it is put beside."""

    def __init__(
        self, board: Board, width: int, height: int, palette: Palette, draw: Callable[[int, int], Drawing]
    ) -> None:
        self.text = _coloured(board.scene.text, palette)
        self.broad = min(width, -(-max(map(length, self.text), default=0) // STEP) * STEP)
        rows, columns = board.view.shape
        sizes = {  # of a tile, in lines, with the text at the side and with it on top
            "side": min((width - self.broad - GAP) / columns / 2, height / rows),
            "top": min(width / columns / 2, (height - len(self.text) - 1) / rows),
        }
        at_side = sizes["side"] >= sizes["top"] and self.broad <= width // 2
        self.left = self.broad + GAP if at_side else 0
        self.text = self.text[: height if at_side else height // 2]
        self.top = 0 if at_side else len(self.text) + 1
        self.inner = draw(max(1, width - self.left), max(1, height - self.top))
        self.window = self.inner.window
        self.indent = 0

    def lines(self) -> list[Line]:
        lines = self.inner.lines()
        if self.left:
            blank: Line = []
            above = [blank] * max(0, (len(lines) - len(self.text)) // 2)
            pairs = zip_longest([*above, *self.text], lines, fillvalue=blank)
            return [[*pad(text, self.broad), span(" " * GAP), *line] for text, line in pairs]
        width = max(self.broad, length(lines[0]))
        self.indent = (width - length(lines[0])) // 2
        text = [pad([span(" " * ((width - self.broad) // 2)), *line], width) for line in (*self.text, [])]
        return [*text, *([span(" " * self.indent), *line] for line in lines)]

    def state_at(self, x: int, y: int) -> int:
        return self.inner.state_at(x - self.left - self.indent, y - self.top)

    def meaning(self, x: int, y: int, text: str) -> str:
        if x < self.left or y < self.top:
            return "The environment's own picture of itself, from its render()."
        return self.inner.meaning(x - self.left - self.indent, y - self.top, text)

    def legend(self, width: int) -> Line:
        return self.inner.legend(width)
