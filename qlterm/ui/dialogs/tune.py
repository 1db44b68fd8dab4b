"""Change the method and its settings during a run."""

from contextlib import suppress
from typing import Any

from qlterm.errors import QltermError
from qlterm.lab.lab import Lab
from qlterm.learning.methods import METHODS
from qlterm.learning.presets import resolve, seeded
from qlterm.learning.settings import RULES, checked
from qlterm.ui.bench import Bench
from qlterm.ui.dialogs.form import COUNTS, Field, Form
from qlterm.worlds.catalog import open_world
from qlterm.worlds.world import MAX_STEPS

LIMIT = Field("max_steps", "Step limit", "An episode is cut off after this many steps.", COUNTS[:16])


class Tune(Form):
    def __init__(self, bench: Bench) -> None:
        hidden = ("patience",) if bench.shot.run.method.memory == "episode" else ("patience", "curiosity")
        super().__init__("Tune", [*(Field.of(name) for name in RULES if name not in hidden), LIMIT])
        self.bench, self.run = bench, bench.shot.run
        self.preview = self.run.settings

    def _changes(self) -> dict[str, Any]:
        changes = {name: value for name, value in self.edits.items() if name != LIMIT.name}
        # A floor that was set earlier follows ε down, as a preset's does.
        if checked(changes).get("epsilon", 1) < self.run.options.get("epsilon_min", 0):
            changes.setdefault("epsilon_min", changes["epsilon"])
        return changes

    def standing(self, name: str) -> tuple[Any, str]:
        if name == LIMIT.name:
            return self.run.world.max_steps, ""
        given = name in self.run.options and name not in self.edits
        return getattr(self.preview, name), "" if given or name in (
            "algorithm",
            "preset",
        ) else f"by {self.preview.preset}"

    def note(self) -> str:
        if self.field.name == "algorithm":
            return METHODS[self.value("algorithm")].about
        return self.field.help + " Counted from now." * (self.field.name in ("episodes", "steps"))

    def moved(self) -> None:
        """Show what the preset makes of the edits so far."""
        if self.edits:
            with suppress(QltermError):  # half-typed
                self.preview = resolve(self.run.world, seeded(self.run.options | self._changes()))
        self.redraw()

    def apply(self) -> None:
        changes, limit = self._changes(), str(self.edits.get(LIMIT.name) or "")
        checked(self.run.options | changes)
        if limit and not (limit.isdecimal() and 1 <= int(limit) <= MAX_STEPS):
            raise QltermError(f"The step limit must be a whole number from 1 to {MAX_STEPS:,}, not {limit}.")

        def retune(lab: Lab) -> None:
            with lab.patiently("building the world"):
                world = open_world(lab.run.world, max_steps=int(limit)) if limit else None
            lab.retune(changes, world)

        if self.edits:
            self.bench.send(retune)
        self.close()
