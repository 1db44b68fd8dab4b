"""A list of settings to step through with the arrow keys, or type over."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from qlterm.learning.settings import Setting
from qlterm.ui.keys import MOVES, Key, each, key
from qlterm.ui.lines import Line, pad, span
from qlterm.ui.screens.dialogs.basic import Choice, Menu

SHARES = (0, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 0.9, 1)
COUNTS = tuple(digit * 10**power for power in range(10) for digit in (1, 2, 5))


class Field(NamedTuple):
    """One row of a form."""

    name: str
    label: str
    help: str
    ladder: Sequence[Any]  # what the arrow keys step through; numbers can also be typed

    @classmethod
    def of(cls, name: str, setting: Setting) -> "Field":
        return cls(name, setting.label, setting.help, setting.choices or setting.ladder or _usual_ladder(setting))


def _usual_ladder(setting: Setting) -> list[float]:
    rungs = COUNTS if setting.kind is int else SHARES
    return [rung for rung in rungs if setting.low <= rung <= setting.high] or [setting.low, setting.high]


def spelled(value: Any) -> str:
    return "none" if value is None else f"{value:.7g}" if isinstance(value, float) else str(value)


def _as_choices(fields: Sequence[Field]) -> list[Choice]:
    return [Choice(field.label, lambda: None, field.help) for field in fields]


class Form(Menu):
    """Subclasses say what an unedited field shows, and what Enter does with `edits`."""

    def __init__(self, title: str, fields: Sequence[Field]) -> None:
        super().__init__(title, _as_choices(fields))
        self.fields, self.typing = fields, False
        self.edits: dict[str, Any] = {}  # text while it is being typed; None hands a field back

    @property
    def field(self) -> Field:
        return self.fields[self.rows.cursor or 0]

    def show_fields(self, fields: Sequence[Field]) -> None:
        """Change the rows below the cursor. An edit goes with its row."""
        self.fields, self.choices = fields, _as_choices(fields)
        self.edits = {field.name: self.edits[field.name] for field in fields if field.name in self.edits}
        self.rows.count = len(fields)
        self.fit(self.rows)

    def standing(self, name: str) -> tuple[Any, str]:
        """A field's value without its edit, and where that came from."""
        raise NotImplementedError

    def apply(self) -> None:
        raise NotImplementedError

    def value(self, name: str) -> Any:
        return self.standing(name)[0] if self.edits.get(name) is None else self.edits[name]

    def line(self, index: int, width: int) -> Line:
        field = self.fields[index]
        palette = self.palette
        here = index == self.rows.cursor
        edited, text = self.edits.get(field.name) is not None, spelled(self.value(field.name))
        text = f"  {text}_" if here and self.typing else f"◀ {text} ▶" if here else f"  {text}"
        origin = "changed" if edited else self.standing(field.name)[1]
        return [
            *pad([span(field.label, palette.text)], 18),
            *pad([span(text, palette.bold if edited else palette.text)], 24),
            span(origin, palette.accent if edited else palette.muted),
        ]

    def keys(self) -> list[Key]:
        return [
            each([*MOVES, "tab", "shift+tab"], self._move, "↑↓", "Move"),
            each(["left", "right"], self._turn, "←→", "Change"),
            each("0123456789.-e", self._type, "0-9", "Type"),
            each(["delete"], self._rub_out, "del", "Reset"),
            each(["backspace"], self._rub_out),
            key("enter", self.apply, "Apply"),
            key("escape", self.close, "Cancel"),
        ]

    @property
    def _typed(self) -> str:
        return self.edits[self.field.name] if self.typing else ""

    def _move(self, name: str) -> None:
        self.typing = False
        self.rows.move({"tab": "down", "shift+tab": "up"}.get(name, name))

    def _turn(self, name: str) -> None:
        self.edits[self.field.name] = self._neighbour(self.field, up=name == "right")
        self.typing = False

    def _type(self, letter: str) -> None:
        if not isinstance(self.field.ladder[0], str):
            self.edits[self.field.name] = (self._typed + letter)[:20]
            self.typing = True

    def _rub_out(self, name: str) -> None:
        left = self._typed[:-1] if name == "backspace" else ""
        self.edits[self.field.name] = left or None
        self.typing = bool(left)

    def _neighbour(self, field: Field, up: bool) -> Any:
        ladder, now = field.ladder, self.value(field.name)
        if isinstance(ladder[0], str):
            return ladder[((ladder.index(now) if now in ladder else -1) + (1 if up else -1)) % len(ladder)]
        try:
            now = float(now)
        except (TypeError, ValueError):
            return ladder[0]
        rungs = [rung for rung in ladder if (rung > now if up else rung < now)]
        return (rungs[0] if up else rungs[-1]) if rungs else self.value(field.name)

    def clicked(self, again: bool) -> None:
        self.typing = False
        if again:
            self._turn("right")
