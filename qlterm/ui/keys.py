"""A screen's table of keys. It decides what a key does, and the footer, the help and the menu are drawn from it."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import NamedTuple

Deed = Callable[[], object]
# Keys are named by their character if they have one, and otherwise as Textual names them.
ARROWS = ("left", "down", "up", "right")
MOVES = ("up", "down", "pageup", "pagedown", "home", "end")
STEPS = {"left": (0, -1), "right": (0, 1), "up": (-1, 0), "down": (1, 0)}  # in rows and columns


class Key(NamedTuple):
    """One line of the table. Where two lines have the same key, the first one gets it."""

    deeds: Mapping[str, Deed]
    shown: str  # how its keys are spelled on screen
    label: str = ""  # in the footer; without one, it is not there
    help: str = ""  # in the help and the menu of commands; likewise

    @property
    def only_key(self) -> str | None:
        """The key that a click on it presses; None if its keys do different things."""
        return next(iter(self.deeds)) if len(set(self.deeds.values())) == 1 else None

    def labelled(self, label: str) -> "Key":
        return self._replace(label=label)


def key(names: str, deed: Deed, label: str = "", help: str = "") -> Key:
    """Keys that all do the same, with spaces between their names. The first is the one that is shown."""
    first = names.split()[0]
    return Key(dict.fromkeys(names.split(), deed), "esc" if first == "escape" else first, label, help)


def each(names: Iterable[str], deed: Callable[[str], object], shown: str = "", label: str = "", help: str = "") -> Key:
    """A group of keys, whose deed is told which of them it was."""
    return Key({name: partial(deed, name) for name in names}, shown, label, help)


def deed_of(keys: Iterable[Key], name: str) -> Deed | None:
    return next((line.deeds[name] for line in keys if name in line.deeds), None)
