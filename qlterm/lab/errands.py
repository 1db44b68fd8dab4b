"""The commands that save, load, or bring another world; and the questions that they may ask back."""

from dataclasses import dataclass, replace
from pathlib import Path

from qlterm.api.adopting import WhichOrderError
from qlterm.api.loading import WhichWorldError, load
from qlterm.errors import QltermError
from qlterm.lab.commands import Command, Deed, Reply
from qlterm.lab.draft import Draft
from qlterm.lab.frame import Notice
from qlterm.lab.lab import Lab
from qlterm.lab.workspace import Workspace
from qlterm.storage import files


@dataclass(frozen=True)
class Save(Command):
    """Write the table on screen."""

    path: Path
    replace: bool
    insists = True

    def carry_out(self, lab: Lab) -> None:
        lab.save(self.path, self.replace)


@dataclass(frozen=True)
class Write(Command):
    """Write a file that the screen has made, such as a picture."""

    path: Path
    data: bytes
    replace: bool
    insists = True

    def carry_out(self, lab: Lab) -> None:
        files.write(self.path, self.data, replace=self.replace)
        lab.notice = Notice(f"Saved {self.path}", "good")


@dataclass(frozen=True)
class Choose(Command):
    """Start afresh in the world of that name."""

    name: str
    slippery: bool | None = None
    waiting = "building the world"

    def prepare(self, workspace: Workspace) -> Deed:
        world = workspace.world(self.name, slippery=self.slippery)

        def choose(lab: Lab) -> None:
            lab.choose(world)

        return choose


@dataclass(frozen=True)
class NotApplied(Reply):
    """An edited map was refused, so the editor should come back."""

    why: str


@dataclass(frozen=True)
class Edit(Command):
    """Hand an edited map to the learner."""

    draft: Draft
    waiting = "building the world"
    insists = True

    def prepare(self, workspace: Workspace) -> Deed:
        try:
            world = self.draft.world()
        except QltermError:
            return lambda _: NotApplied("Mend that first, or leave with esc.")  # the editor's own line says what

        def hand_over(lab: Lab) -> Reply | None:
            if not lab.edit(world):
                return NotApplied("Your run has no autosave; enter goes on even so.")
            if workspace.unfinished[-1:] == [self.draft]:
                workspace.unfinished.clear()
            return None

        return hand_over


@dataclass(frozen=True)
class Load(Command):
    """Open a save or a table. If the file leaves something open, the reply asks for it."""

    path: Path
    world: str | None = None
    actions: str | None = None
    play: bool = False
    waiting = "loading"

    def prepare(self, workspace: Workspace) -> Deed:
        try:
            policy = load(self.path, workspace.world(self.world) if self.world else None, actions=self.actions)
        except WhichWorldError as error:
            which_world = WhichWorld(self, error.fits)
            return lambda _: which_world
        except WhichOrderError as error:
            which_order = WhichOrder(self, error.why, error.orders)
            return lambda _: which_order
        _ = policy.world.env  # refuses a save whose environment cannot be made here

        def adopt(lab: Lab) -> None:
            if (
                lab.replace(policy.run, " ".join([f"Loaded {self.path.name}.", *policy.notes]), policy.file)
                and self.play
            ):
                lab.playback()

        return adopt


@dataclass(frozen=True)
class WhichWorld(Reply):
    """A table does not say which world it is for. `fits` has the built-in ones, each with its score there."""

    load: Load
    fits: dict[str, str]

    def answer(self, world: str) -> Load:
        return replace(self.load, world=world)


@dataclass(frozen=True)
class WhichOrder(Reply):
    """A table's columns may be in any of these orders, the likeliest first."""

    load: Load
    why: str
    orders: list[str]

    def answer(self, order: str) -> Load:
        return replace(self.load, actions=order)
