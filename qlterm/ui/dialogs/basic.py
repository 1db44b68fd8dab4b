"""The kinds of dialog: a text to read, a menu, and a line to type."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.widgets import Input

from qlterm.errors import QltermError, printable
from qlterm.ui.lines import Line, span, wrap
from qlterm.ui.page import MOVES, Footer, Hints, Page
from qlterm.ui.panel import Panel, Rows


class Dialog(Page):
    """A box over the screen below, with a note under its body that also shows errors."""

    NOTE_LINES = 2
    WIDTH = 80

    def __init__(self, title: str) -> None:
        super().__init__()
        self.heading, self.error = title, ""
        self._modal = True

    def parts(self) -> ComposeResult:
        with Vertical(id="box") as box:
            box.border_title, box.styles.width = Text(printable(self.heading)), self.WIDTH
            yield from self.body()
            if self.NOTE_LINES:
                note = Panel(self._note)
                note.styles.height = self.NOTE_LINES + 1
                yield note
            yield Footer(self.keys)

    def body(self) -> ComposeResult:
        yield from ()

    def note(self) -> str:
        return ""

    def keys(self) -> Hints:
        return [("esc", "Close")]

    def _note(self, width: int, height: int) -> list[Line]:
        style = self.palette.alarm if self.error else self.palette.muted
        lines = wrap(f"! {self.error}" if self.error else self.note(), width, style)
        return [[]] * (len(lines) < height) + lines

    def attempt(self, action: Callable[[], object]) -> None:
        """Bad input keeps the dialog open, and says why."""
        try:
            action()
        except QltermError as error:
            self.error = str(error)
            self.redraw()

    def fit(self, rows: Rows) -> None:
        """As tall as its rows, or as the screen allows."""
        spare = self.app.size.height - 3 - (self.NOTE_LINES + 1 if self.NOTE_LINES else 0)
        rows.styles.height = max(1, min(rows.count + bool(rows.heading), spare))


class Reader(Dialog):
    NOTE_LINES = 0

    def __init__(
        self,
        title: str,
        text: Callable[[int], list[Line]],
        extra: "Choice | None" = None,
        leave: tuple[str, str] = ("esc", "Close"),
    ) -> None:
        super().__init__(title)
        self.text, self.extra, self.leave, self.lines = text, extra, leave, list[Line]()
        self.rows = Rows()
        self.rows.cursor, self.rows.row = None, lambda index, width: self.lines[index]  # type: ignore[method-assign]

    def body(self) -> ComposeResult:
        self._lay_out()
        yield self.rows

    def _lay_out(self) -> None:
        self.lines = [*self.text(min(self.WIDTH, self.app.size.width) - 6), []]
        self.rows.count = len(self.lines)
        self.fit(self.rows)

    def on_resize(self, event: events.Resize) -> None:
        self._lay_out()

    def keys(self) -> Hints:
        scroll = [("↑↓", "Scroll")] * (self.rows.count > self.app.size.height - 3)
        return [*([(self.extra.key, self.extra.label)] if self.extra else []), *scroll, self.leave]

    def press(self, key: str) -> bool:
        if key in (*MOVES, "space"):
            self.rows.move("pagedown" if key == "space" else key)
        elif self.extra and key == self.extra.key:
            self.close()
            self.extra.action()
        elif key in ("escape", "enter", "q", "?", "y"):
            self.close()
        return True


class Choice(NamedTuple):
    label: str
    action: Callable[[], object]
    note: str = ""
    key: str = ""


class Menu(Dialog):
    def __init__(self, title: str, choices: Sequence[Choice], heading: str = "", start: int = 0) -> None:
        super().__init__(title)
        self.choices, self.rows = choices, Rows(self.line, len(choices))
        self.rows.cursor = start
        if heading:
            self.rows.heading = lambda _: [span(f"  {heading}", self.palette.muted)]

    @property
    def choice(self) -> Choice:
        return self.choices[self.rows.cursor or 0]

    def line(self, index: int, width: int) -> Line:
        choice = self.choices[index]
        return [
            span(f"{choice.key}  " if choice.key else "", self.palette.accent),
            span(choice.label, self.palette.text),
        ]

    def body(self) -> ComposeResult:
        self.fit(self.rows)
        yield self.rows

    def on_resize(self, event: events.Resize) -> None:
        self.fit(self.rows)

    def note(self) -> str:
        return self.choice.note

    def keys(self) -> Hints:
        return [("↑↓", "Move"), ("enter", "Choose"), ("esc", "Cancel")]

    def press(self, key: str) -> bool:
        self.error = ""
        if key in ("escape", "q"):
            self.close()
        elif chosen := self.choice if key == "enter" else next((c for c in self.choices if c.key == key), None):
            self.close()
            chosen.action()
        else:
            self.rows.move(key)
            self.moved()
        return True

    def moved(self) -> None:
        self.redraw()

    def on_rows_clicked(self, event: Rows.Clicked) -> None:
        if self.app.screen is self:
            self.press("enter" if event.again else "")


def confirm(question: str, yes: str, action: Callable[[], object], note: str = "") -> Menu:
    """Enter alone says no."""
    return Menu(question, [Choice("No, go back", lambda: None, note, "n"), Choice(yes, action, note, "y")])


class Prompt(Dialog):
    """`accept` raises QltermError to refuse, and may return a page to open next."""

    def __init__(self, title: str, note: str, accept: Callable[[str], Page | None], proposal: str = "") -> None:
        super().__init__(title)
        self.hint, self.accept = note, accept
        self.input = Input(proposal, max_length=1000, select_on_focus=False)
        self.input.cursor_blink = False  # nothing may be sent while nothing happens

    def body(self) -> ComposeResult:
        yield self.input

    def on_mount(self) -> None:
        self.set_focus(self.input)
        self.input.select_all()

    def note(self) -> str:
        return self.hint

    def keys(self) -> Hints:
        return [("enter", "Accept"), ("esc", "Cancel")]

    def press(self, key: str) -> bool:
        """Edits are made here and now, so that text typed ahead of Enter is all there."""
        field = self.input
        if key == "escape":
            self.close()
        elif key == "enter":
            self.attempt(self._submit)
        elif len(key) == 1 or key == "space":
            field.replace(" " if key == "space" else key, *sorted(field.selection))
        elif key == "backspace":
            field.action_delete_left()
        else:
            return False
        return True

    def _submit(self) -> None:
        following = self.accept(self.input.value)
        self.close()
        if following:
            self.app.push_screen(following)
