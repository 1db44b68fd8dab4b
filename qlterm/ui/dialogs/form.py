"""A list of settings to step through with the arrow keys, or type over."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from qlterm.learning.settings import RULES
from qlterm.ui.dialogs.basic import Choice, Menu
from qlterm.ui.lines import Line, pad, span
from qlterm.ui.page import MOVES, Hints

SHARES = (0, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 0.9, 1)
COUNTS = tuple(digit * 10**power for power in range(1, 10) for digit in (1, 2, 5))
LADDERS: dict[str, Sequence[float]] = {
    "gamma": (0, 0.3, 0.5, 0.7, 0.8, 0.9, 0.95, 0.99, 0.999, 1),
    "epsilon_decay": (0.9, 0.99, 0.995, 0.999, 0.9999, 1),
    "initial_q": (-100, -10, -1, 0, 0.5, 1, 2, 10, 100),
    "alpha_visits": (0, 1, 5, 20, 50, 200, 1000),
    "planning_steps": (0, 1, 2, 5, 10, 20, 50, 100),
    "curiosity": (0, 0.01, 0.1, 1, 10, 100),
    "tolerance": (1e-12, 1e-9, 1e-6, 1e-4, 1e-3, 1e-2),
    "seed": range(100),
}


class Field(NamedTuple):
    name: str
    label: str
    help: str
    ladder: Sequence[Any]  # what the arrow keys step through; numbers can also be typed

    @classmethod
    def of(cls, name: str) -> "Field":
        rule = RULES[name]
        return cls(
            name, rule.label, rule.help, rule.choices or LADDERS.get(name, COUNTS if rule.kind is int else SHARES)
        )


def spelled(value: Any) -> str:
    return "none" if value is None else f"{value:.7g}" if isinstance(value, float) else str(value)


class Form(Menu):
    """Subclasses say what an unedited field shows, and what Enter does with `edits`."""

    def __init__(self, title: str, fields: Sequence[Field]) -> None:
        super().__init__(title, [Choice(field.label, lambda: None, field.help) for field in fields])
        self.fields, self.typing = fields, False
        self.edits: dict[str, Any] = {}  # text while it is being typed; None hands a field back

    @property
    def field(self) -> Field:
        return self.fields[self.rows.cursor or 0]

    def standing(self, name: str) -> tuple[Any, str]:
        """A field's value without its edit, and where that came from."""
        raise NotImplementedError

    def apply(self) -> None:
        raise NotImplementedError

    def value(self, name: str) -> Any:
        return self.standing(name)[0] if self.edits.get(name) is None else self.edits[name]

    def line(self, index: int, width: int) -> Line:
        field, palette, here = self.fields[index], self.palette, index == self.rows.cursor
        edited, text = self.edits.get(field.name) is not None, spelled(self.value(field.name))
        text = f"  {text}_" if here and self.typing else f"◀ {text} ▶" if here else f"  {text}"
        origin = "changed" if edited else self.standing(field.name)[1]
        return [
            *pad([span(field.label, palette.text)], 18),
            *pad([span(text, palette.bold if edited else palette.text)], 24),
            span(origin, palette.accent if edited else palette.muted),
        ]

    def keys(self) -> Hints:
        return [
            ("↑↓", "Move"),
            ("←→", "Change"),
            ("0-9", "Type"),
            ("del", "Reset"),
            ("enter", "Apply"),
            ("esc", "Cancel"),
        ]

    def press(self, key: str) -> bool:
        field, typed, self.error = self.field, self.edits[self.field.name] if self.typing else "", ""
        numeric = not isinstance(field.ladder[0], str)
        if key == "enter":
            self.attempt(self.apply)
        elif key == "escape":
            self.close()
        elif key in ("left", "right"):
            self.edits[field.name], self.typing = self._neighbour(field, key == "right"), False
        elif numeric and len(key) == 1 and key in "0123456789.-e":
            self.edits[field.name], self.typing = (typed + key)[:20], True
        elif key in ("backspace", "delete"):
            self.edits[field.name] = (typed[:-1] if key == "backspace" else "") or None
            self.typing = self.edits[field.name] is not None
        elif key in (*MOVES, "tab", "shift+tab", ""):
            self.typing = False
            self.rows.move({"tab": "down", "shift+tab": "up"}.get(key, key))
        self.moved()
        return True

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

    def on_rows_clicked(self, event: Any) -> None:
        event.prevent_default()
        self.typing = False
        self.press("right" if event.again else "")
