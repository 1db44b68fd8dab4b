"""Recognise actions by the names that people give them, and keep track of what each column of a table means."""

import re
import string
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from qlterm.errors import QltermError
from qlterm.worlds.model import Floats
from qlterm.worlds.views import Action

ARROWS = "←→↑↓<>^⬅➡⬆⬇"
SYNONYMS = [
    set(words.split())
    for words in (
        "left l west w ← < ⬅ links gauche izquierda esquerda sinistra 左 向左 влево",
        "right r east e → > ➡ rechts droite derecha direita destra 右 向右 вправо",
        "up u north n ↑ ^ ⬆ hoch oben haut arriba cima su 上 向上 вверх",
        "down d south s ↓ ⬇ runter unten bas abajo baixo giù 下 向下 вниз",
        "pickup pick p",
        "dropoff drop",
        "stick stand stay s",
        "hit h twist",
    )
]
NUMBERED = re.compile(r"(?i)(?:q|a|act|action)?[\s_(\[]*(\d{1,3})(?:\.0)?[)\]]?")
Names = str | Sequence[str]


@lru_cache(maxsize=1024)
def _words(label: str) -> set[str]:
    """Of `moveUp`, `Q(up)` or `a_left`. Single letters count only where there is nothing else."""
    text = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", label).lower()
    words = set(re.findall(rf"[^\W\d_]+|[{ARROWS}]", re.sub(r"pick[\W_]*up", "pickup", text)))
    return {word for word in words if len(word) > 1 or word not in string.ascii_letters} or words


def is_action_word(label: str) -> bool:
    """Whether a label could name an action of some world."""
    return len(label) < 20 and (label in ("v", "V") or any(_words(label) & group for group in SYNONYMS))


def column_name(action: Action) -> str:
    """A user's name for an action may look like a number, or to a spreadsheet like a formula."""
    return action.name if action.name[0].isalpha() else f"move {action.name}"


def action_named(label: Any, actions: Sequence[Action]) -> int | None:
    """The action that a label such as `Left` or `Q(up)` names."""
    if (whole := str(label)[:100].strip().lower()) in (names := list(map(column_name, actions))):
        return names.index(whole)
    words = _words(str(label)[:100])
    initials = [index for index, action in enumerate(actions) if {action.name[0]} == words != {"a"}]
    named = [
        index
        for index, action in enumerate(actions)
        if any(action.name.replace(" ", "") in group and words & group for group in SYNONYMS)
    ]
    return initials[0] if len(initials) == 1 else named[0] if len(named) == 1 else None


def action_numbered(label: Any, actions: Sequence[Action]) -> int | None:
    """The number in a label such as `2` or `a_2`."""
    number = NUMBERED.fullmatch(str(label))
    return int(number[1]) if number and int(number[1]) < len(actions) else None


def spelled(order: Sequence[int], actions: Sequence[Action]) -> str:
    """As `--actions` takes it."""
    return ",".join(actions[index].name.removeprefix("action ").replace(" ", "-") for index in order)


class Columns:
    """What is known, as a file is read, of the order of its actions."""

    def __init__(self, actions: Sequence[Action], given: Names | None = None) -> None:
        """`given` names the file's columns, on the user's word."""
        self.actions = actions
        self.given = None if given is None else self._order(given)
        self.named = False  # the file names its actions, and has been read by those names
        self.strange: list[str] = []  # a header that seems to name actions, in words that are not known

    @property
    def guessed(self) -> bool:
        return self.given is None and not self.named

    def _order(self, given: Names) -> list[int]:
        names = [str(name).strip() for name in (given.split(",") if isinstance(given, str) else given)]
        own = spelled(range(len(self.actions)), self.actions)
        order = [own.split(",").index(name) if name in own.split(",") else self._any(name) for name in names]
        if len(order) != len(self.actions) or set(order) != set(range(len(order))):
            raise QltermError(f"actions must name each of {own} once, in the order of the file's columns.")
        return [action for action in order if action is not None]

    def _any(self, label: Any) -> int | None:
        named = action_named(label, self.actions)
        return action_numbered(label, self.actions) if named is None else named

    def of(self, label: Any) -> int | None:
        """The column for one label: its action if it names one, or else its number."""
        self.named |= action_named(label, self.actions) is not None
        return self._any(label)

    def in_header(self, header: Sequence[str]) -> list[int] | None:
        """Where in a header each column is; None if it does not say. The user's word on their order comes first."""
        count = len(self.actions)
        if not header or _merely_counts(header[-count:]):
            return None
        # The last match wins, because an index column called `s` comes before a column for `south`.
        found = {self._any(label): place for place, label in enumerate(header)}
        if not found.keys() >= set(range(count)):
            self.strange = list(header[-count:])
            return None
        places = [found[action] for action in range(count)]
        if self.given is not None:
            return sorted(places)
        self.named = any(action_named(header[place], self.actions) is not None for place in places)
        return places

    def arranged(self, table: Floats) -> Floats:
        """With the columns in the world's order."""
        return table if self.given is None or self.named else table[:, np.argsort(self.given)]


def _merely_counts(labels: Sequence[str]) -> bool:
    """A, B, C, D as a spreadsheet heads its columns; V1, V2, V3 as R does; or nothing."""
    letters, stems = "".join(labels).lower(), {re.sub(r"\d+", "", label) for label in labels}
    numbers = [int(found[0]) for label in labels if (found := re.search(r"\d{1,3}", label))]
    rising = len(numbers) == len(labels) and numbers == sorted(numbers)
    return (len(letters) in (0, len(labels)) and letters in string.ascii_lowercase) or (len(stems) == 1 and rising)
