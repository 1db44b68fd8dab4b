"""Change the method and its settings during a run."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from qlterm.errors import QltermError
from qlterm.lab.commands import Retune
from qlterm.learning.catalog import known_settings, own_settings
from qlterm.learning.methods import METHODS
from qlterm.learning.options import checked, seeded
from qlterm.learning.presets import resolve
from qlterm.learning.settings import COMMON, Settings
from qlterm.ui.screens.dialogs.form import COUNTS, Field, Form
from qlterm.ui.screens.lab import LabScreen
from qlterm.worlds.bins import read_bins
from qlterm.worlds.layouts import BinnedView
from qlterm.worlds.spaces import check_size
from qlterm.worlds.world import MAX_STEPS, World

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
    apply = (COMMON.keys() - {"patience"}) | own_settings(settings).keys()
    shown = {name: setting for name, setting in known_settings().items() if name in apply and len(setting.choices) != 1}
    method, *rest = (Field.of(name, setting) for name, setting in shown.items())
    return [method, *_bin_fields(world), *rest, LIMIT]


class Tune(Form):
    """Every setting, each as the preset would fill it in after the edits so far."""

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
        by_preset = not given and name not in ("algorithm", "exploration", "preset")
        return self.preview[name], f"by {self.preview.preset}" if by_preset else ""

    def note(self) -> str:
        if self.field.name == "algorithm":
            return METHODS[self.value("algorithm")].about
        return f"{self.field.help} Counted from now." if self.field.name in ("episodes", "steps") else self.field.help

    def redraw(self) -> None:
        """Show what the preset makes of the edits so far."""
        parts: dict[str, Any] = {name: self.edits[name] for name in ("algorithm", "exploration") if name in self.edits}
        if parts and (fields := _fields(self._resolved(parts), self.world)) != self.fields:
            self.show_rinks(fields)
        if self.edits:
            with suppress(QltermError):  # half-typed
                self.preview = self._resolved(self._changes())
        super().redraw()

    def _resolved(self, changes: dict[str, Any]) -> Settings:
        return resolve(self.world, seeded(self.options | changes))

    def apply(self) -> None:
        changes, limit = self._changes(), str(self.edits.get(LIMIT.name) or "")
        checked(self.options | changes)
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
