"""The line of pieces and knobs under a board."""

from qlterm.game.workshop import Building
from qlterm.ui.lines import Line, length, span, wrap
from qlterm.ui.palette import Palette
from qlterm.ui.screens.dialogs.form import spelled
from qlterm.ui.screens.game.rules import knob_help, knob_name, piece_help

PLENTY = 100  # pieces, which are not worth counting


class Toolbar:
    """The pieces come first, and then the knobs. One of them is in hand."""

    def __init__(self, play: Building) -> None:
        self.play = play
        self.pieces, self.knobs = list(play.level.pieces), list(play.level.knobs)
        self.chosen = 0

    def __len__(self) -> int:
        return len(self.pieces) + len(self.knobs)

    @property
    def piece(self) -> str | None:
        return self.pieces[self.chosen] if self.chosen < len(self.pieces) else None

    @property
    def knob(self) -> str:
        """With a piece in hand, the first."""
        return self.knobs[max(0, self.chosen - len(self.pieces))]

    @property
    def help(self) -> str:
        if self.piece:
            return piece_help(self.play.level, self.piece)
        value, values = self.play.answer.values[self.knob], self.play.level.ladder(self.knob)
        return f"{knob_help(self.knob, value)} It can be {', '.join(map(spelled, values))}."

    def explains_itself(self, width: int, palette: Palette) -> bool:
        """Whether there is room beside the tools for what the one in hand does."""
        return length(self._tools(width, palette)[-1]) + len(self.help) <= width

    def lines(self, width: int, palette: Palette, explaining: bool) -> list[Line]:
        """Where there is not, that follows on lines of its own if one is `explaining`."""
        lines = self._tools(width, palette)
        if self.explains_itself(width, palette):
            return [*lines[:-1], [*lines[-1], span(self.help, palette.muted)]]
        return [*lines, *wrap(self.help, width, palette.muted)[:2]] if explaining else lines

    def _tools(self, width: int, palette: Palette) -> list[Line]:
        play = self.play
        texts = [name + f" ×{play.in_hand(name)}" * (play.level.pieces[name] < PLENTY) for name in self.pieces]
        texts += [f"{knob_name(name)} ◀ {spelled(play.answer.values[name])} ▶" for name in self.knobs]
        lines: list[Line] = [[]]
        for index, text in enumerate(texts):
            tool = [span(str(index + 1) * (len(self) > 1), palette.accent)]
            tool += [span(f" {text} ", palette.cursor if index == self.chosen else palette.bold), span(" ")]
            if length(lines[-1]) + length(tool) > width + 1:
                lines.append([])
            lines[-1] += tool
        return lines
