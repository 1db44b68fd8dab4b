"""The kinds of dialog: a text to read, a menu, and a line to type."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.widgets import Input

from qlterm.errors import printable
from qlterm.ui.keys import MOVES, Key, each, key
from qlterm.ui.lines import Line, span, wrap
from qlterm.ui.screens.page import Page
from qlterm.ui.widgets.footer import Footer
from qlterm.ui.widgets.panel import Panel, Rows


class Dialog(Page, ModalScreen[Any]):
    """A box over the screen below, with a note under its body that also shows errors."""

    NOTE_LINES = 2
    WIDTH = 80

    def __init__(self, title: str) -> None:
        super().__init__()
        self.heading = title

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

    def keys(self) -> list[Key]:
        return [key("escape", self.close, "Close")]

    def _note(self, width: int, height: int) -> list[Line]:
        style = self.palette.alarm if self.trouble else self.palette.muted
        lines = wrap(f"! {self.trouble}" if self.trouble else self.note(), width, style)
        return [[], *lines] if len(lines) < height else lines

    def choose(self, choice: "Choice") -> None:
        self.close()
        choice.action()

    def fit(self, rows: Rows) -> None:
        """As tall as its rows, or as the screen allows."""
        spare = self.app.size.height - 3 - (self.NOTE_LINES + 1 if self.NOTE_LINES else 0)
        rows.styles.height = max(1, min(rows.count + bool(rows.heading), spare))


class Reader(Dialog):
    """A text that scrolls. `extra` is one thing that can be done from there."""

    NOTE_LINES = 0

    def __init__(
        self,
        title: str,
        text: Callable[[int], list[Line]],
        extra: "Choice | None" = None,
        leave: tuple[str, str] = ("escape", "Close"),
    ) -> None:
        super().__init__(title)
        self.text = text
        self.extra = extra
        self.leave = leave
        self.lines = list[Line]()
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

    def keys(self) -> list[Key]:
        scrolls = self.rows.count > self.app.size.height - 3
        name, label = self.leave
        keys = [
            each(MOVES, self.rows.move, "↑↓", "Scroll" if scrolls else ""),
            key("space", partial(self.rows.move, "pagedown")),
            key(f"{name} escape enter q ? y", self.close, label),
        ]
        if extra := self.extra:
            keys.insert(0, key(extra.key, partial(self.choose, extra), extra.label))
        return keys


class Choice(NamedTuple):
    """One line of a menu."""

    label: str
    action: Callable[[], object]
    note: str = ""
    key: str = ""


class Menu(Dialog):
    """Choices to pick from, by the cursor or by a key of their own."""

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

    def keys(self) -> list[Key]:
        return [
            each(MOVES, self.rows.move, "↑↓", "Move"),
            key("enter", partial(self.choose, self.choice), "Choose"),
            key("escape q", self.close, "Cancel"),
            *(key(choice.key, partial(self.choose, choice)) for choice in self.choices if choice.key),
        ]

    def on_rows_clicked(self, event: Rows.Clicked) -> None:
        if self.app.screen is self:
            self.do(partial(self.clicked, event.again))

    def clicked(self, again: bool) -> None:
        if again:
            self.choose(self.choice)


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

    def keys(self) -> list[Key]:
        """Edits are made here and now, so that text typed ahead of Enter is all there."""
        return [
            key("enter", self._submit, "Accept"),
            key("escape", self.close, "Cancel"),
            key("backspace", self.input.action_delete_left),
            key("space", partial(self._type, " ")),
        ]

    def unlisted(self, name: str) -> bool:
        """The field itself sees to the keys that move its cursor."""
        if len(name) == 1:
            self._type(name)
        return len(name) == 1

    def _type(self, text: str) -> None:
        self.input.replace(text, *sorted(self.input.selection))

    def _submit(self) -> None:
        following = self.accept(self.input.value)
        self.close()
        if following:
            self.app.push_screen(following)
