"""The app: its theme, its keys' way to the screens, and its way out."""

from collections.abc import Callable
from typing import Any

from textual import events
from textual.screen import Screen
from textual.theme import Theme

from qlterm.errors import printable
from qlterm.lab.lab import Lab
from qlterm.ui.main import Main
from qlterm.ui.page import Page
from qlterm.ui.palette import THEMES, palette_for
from qlterm.ui.setup import Setup
from qlterm.ui.terminal import TerminalApp


class Qlterm(TerminalApp):
    CSS_PATH = "app.tcss"
    TITLE = "qlterm"
    ALLOW_SELECT = False
    ENABLE_COMMAND_PALETTE = False  # ctrl+p opens a menu of our own keys

    def __init__(self, lab: Lab, setup: Setup | None = None, opening: Callable[[Main], object] | None = None) -> None:
        """`opening` is done as soon as the main screen is there."""
        super().__init__(setup or Setup())
        self.bench, self.opening = Main(lab, self.setup), opening
        self.farewell = self.souvenir = ""  # printed once the terminal is restored
        self._leaving = False
        self.on_leaving: Callable[[], object] = lambda: None
        self.dress(self.setup.theme)

    def get_default_screen(self) -> Screen[Any]:
        return self.bench

    def dress(self, look: str) -> None:
        self.look, self.palette = look, palette_for(look, self.setup.colours)
        # Without colours to spare, the painter turns these into the terminal's own.
        name = "dark" if self.palette.flat else look
        paper, inks = THEMES[name].background, THEMES[name].inks
        self.register_theme(
            Theme(
                f"qlterm-{look}", inks["accent"], foreground=inks["text"], dark=name == "dark",
                background=paper, surface=paper, panel=paper,
                variables={"border-blurred": THEMES[name].frame, "text-muted": inks["muted"]},
            )
        )  # fmt: skip
        self.theme = f"qlterm-{look}"

    def on_mount(self) -> None:
        if self.opening:
            self.opening(self.bench)

    def on_ready(self) -> None:
        self.bench.start()  # only after the first picture, which importing Numba would hold up

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.InputEvent) and not self.screen_stack:  # it was queued as the app shut down
            return
        if isinstance(event, events.Key | events.MouseDown | events.Resize):
            self.touched()
        if isinstance(event, events.Key) and not event.is_forwarded:
            key = event.character if event.is_printable and event.character and event.key != "space" else event.key
            if key in ("ctrl+c", "ctrl+q"):
                self.leave()
            elif key == "ctrl+l":
                self.painter.forget()
                self.screen.refresh()
            if self._leaving:
                return
            if isinstance(page := self.screen, Page):
                await page._mounted_event.wait()
                if page.press(key):
                    return
        await super().on_event(event)

    async def action_quit(self) -> None:
        self.leave()

    def action_help_quit(self) -> None:
        pass

    def keep_unfinished_map(self) -> None:
        self.farewell = f"{self.farewell}\n{printable(self.setup.desk.keep_unfinished())}".strip()

    def on_unmount(self) -> None:
        self.keep_unfinished_map()  # after a crash too

    def leave(self, force: bool = False) -> None:
        """Autosave and exit. If that fails, say so first, unless there is no one to ask."""
        if self._leaving:
            return
        worker = self.bench.worker
        if not worker.close(force=force):
            while len(self.screen_stack) > 1:
                self.pop_screen()
            return
        if worker.lab.unsaved:
            self.farewell = printable(worker.lab.unsaved)
        elif worker.lab.autosave.path.exists():
            self.farewell = "Autosaved: `qlterm --continue` brings this run back."
        self.keep_unfinished_map()
        self._leaving = True
        self.on_leaving()
        self.exit(return_code=int(bool(worker.lab.unsaved)))
