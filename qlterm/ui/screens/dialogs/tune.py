"""Change the method and its settings during a run."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from qlterm.errors import QltermError
from qlterm.lab.commands import Retune
from qlterm.learning.catalog import in_effect, known_settings
from qlterm.learning.methods import METHODS
from qlterm.learning.options import changed, checked, seeded
from qlterm.learning.presets import resolve
from qlterm.learning.settings import Settings
from qlterm.ui.keys import Key, each
from qlterm.ui.screens.dialogs.form import COUNTS, Field, Form
from qlterm.ui.screens.lab import LabScreen
from qlterm.worlds.bins import read_bins
from qlterm.worlds.layouts import BinnedView
from qlterm.worlds.spaces import check_size
from qlterm.worlds.world import MAX_STEPS, World

PARTS = ("algorithm", "policy", "exploration")  # on which it depends which other settings apply
BINS = "bins "  # and the number of an axis
BIN_COUNTS = (1, 2, 3, 4, 6, 8, 10, 12, 16, 20, 30, 40, 60, 100, 150, 200, 300)
LIMITS = [count for count in COUNTS if 10 <= count <= MAX_STEPS]
LIMIT = Field("max_steps", "Step limit", "An episode is cut off after this many steps.", LIMITS)


def _bin_fields(world: World) -> list[Field]:
    names = world.view.names if isinstance(world.view, BinnedView) else ()
    about = "How finely {} is cut. Other bins need a new table, so the run starts again."
    return [
        Field(f"{BINS}{axis}", f"Bins: {name}"[:17], about.format(name), BIN_COUNTS) for axis, name in enumerate(names)
    ]


def _fields(settings: Settings, world: World) -> list[Field]:
    """Only the settings that apply to its method, and that leave a choice."""
    known, idle = known_settings(), {"patience"}
    idle |= set() if world.model and world.shape[0] > 1 else {"starts"}
    idle |= {"gamma"} if world.shape[0] == 1 else set()
    idle |= {"policy"} if "policy" in METHODS[settings.algorithm].usual else set()
    names = sorted(
        (name for name in in_effect(settings) if name not in idle), key=lambda name: name not in ("algorithm", "policy")
    )
    method, *rest = (Field.of(name, known[name]) for name in names)
    return [method, *_bin_fields(world), *rest, LIMIT]


class Tune(Form):
    """The settings that apply, each as the preset would fill it in after the edits so far."""

    NOTE_LINES = 3

    def __init__(self, lab_screen: LabScreen) -> None:
        progress = lab_screen.frame.progress
        super().__init__("Tune", _fields(progress.settings, lab_screen.world))
        self.lab_screen, self.world = lab_screen, lab_screen.world
        self.options, self.preview = progress.options, progress.settings

    def _changes(self) -> dict[str, Any]:
        changes = {
            name: value for name, value in self.edits.items() if name != LIMIT.name and not name.startswith(BINS)
        }
        # A floor that was set earlier follows ε down, as a preset's does.
        if checked(changes).get("epsilon", 1) < self.options.get("epsilon_min", 0):
            changes.setdefault("epsilon_min", changes["epsilon"])
        return changes

    def standing(self, name: str) -> tuple[Any, str]:
        if name == LIMIT.name:
            return self.world.max_steps, ""
        if name.startswith(BINS):
            return self.world.numbering.sizes[int(name.removeprefix(BINS))], ""
        given = name in self.options and name not in self.edits
        by_preset = not given and name not in (*PARTS, "preset")
        return self.preview[name], f"by {self.preview.preset}" if by_preset else ""

    def note(self) -> str:
        if self.field.name == "algorithm":
            method = METHODS[self.value("algorithm")]
            family = ", ".join(one.title for one in METHODS.values() if one.group == method.group)
            return f"{method.about}\n{method.group}: {family}"
        return f"{self.field.help} Counted from now." if self.field.name in ("episodes", "steps") else self.field.help

    def redraw(self) -> None:
        """Show what the preset makes of the edits so far."""
        parts: dict[str, Any] = {name: self.edits[name] for name in PARTS if name in self.edits}
        if "policy" not in METHODS[self.value("algorithm")].settings.keys() - METHODS[self.value("algorithm")].usual:
            parts.pop("policy", None)
        with suppress(QltermError):  # with what is set already; applying it says why
            if parts and (fields := _fields(self._resolved(parts), self.world)) != self.fields:
                self.show_fields(fields)
        if self.edits:
            with suppress(QltermError):  # half-typed
                self.preview = self._resolved(self._changes())
        super().redraw()

    def _resolved(self, changes: dict[str, Any]) -> Settings:
        return resolve(self.world, seeded(changed(self.options, changes)))

    def keys(self) -> list[Key]:
        groups = [each("[]", self._next_group, "[ ]", "Family")] if self.field.name == "algorithm" else []
        move, turn, *rest = super().keys()
        return [move, turn, *groups, *(line for line in rest if not (groups and line.label == "Type"))]

    def _next_group(self, name: str) -> None:
        """To the first method of the next family, or of the one before."""
        firsts = {method.group: known_as for known_as, method in reversed(METHODS.data.items())}
        groups = list(dict.fromkeys(method.group for method in METHODS.values()))
        at = groups.index(METHODS[self.value("algorithm")].group) + (1 if name == "]" else -1)
        self.edits["algorithm"] = firsts[groups[at % len(groups)]]

    def apply(self) -> None:
        changes, limit = self._changes(), str(self.edits.get(LIMIT.name) or "")
        self._resolved(changes)
        if limit and not (limit.isdecimal() and 1 <= int(limit) <= MAX_STEPS):
            raise QltermError(f"The step limit must be a whole number from 1 to {MAX_STEPS:,}, not {limit}.")
        numbering, bins = self.world.numbering, None
        if fields := _bin_fields(self.world):
            bins = tuple(read_bins([self.value(field.name) for field in fields]))
            check_size(replace(numbering, sizes=bins))
        if self.edits:
            self.lab_screen.send(
                Retune(changes, int(limit) if limit else None, None if bins == numbering.sizes else bins)
            )
        self.close()
