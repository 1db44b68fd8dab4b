"""The app: the way of keys to its screens, and its way out."""

from collections.abc import Callable
from typing import Any

from textual import events
from textual.screen import Screen

from qlterm.errors import printable
from qlterm.lab.lab import Lab
from qlterm.ui.screens.main import Main
from qlterm.ui.screens.page import Page
from qlterm.ui.screens.shell import Shell
from qlterm.ui.setup import Setup


class Qlterm(Shell):
    """Opens on the main screen, and keeps the run and any unfinished map when it ends."""

    CSS_PATH = "app.tcss"
    TITLE = "qlterm"
    ALLOW_SELECT = False
    ENABLE_COMMAND_PALETTE = False  # ctrl+p opens a menu of our own keys

    def __init__(
        self,
        lab: Lab,
        setup: Setup | None = None,
        opening: Callable[[Main], object] | None = None,
        main: type[Main] = Main,
    ) -> None:
        """`opening` is done as soon as the main screen is there."""
        super().__init__(setup or Setup())
        self.main, self.opening = main(lab, self.setup), opening
        self.farewell = ""  # printed once the terminal is restored
        self._leaving = False
        self.on_leaving: Callable[[], object] = lambda: None

    def get_default_screen(self) -> Screen[Any]:
        return self.main

    def on_mount(self) -> None:
        if self.opening:
            self.opening(self.main)

    def on_ready(self) -> None:
        self.main.start()  # only after the first picture, which importing Numba would hold up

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
                await self.until_mounted(page)
                if page.press(key):
                    return
        await super().on_event(event)

    async def action_quit(self) -> None:
        self.leave()

    def action_help_quit(self) -> None:
        pass

    def keep_unfinished_map(self) -> None:
        self.farewell = f"{self.farewell}\n{printable(self.setup.workspace.keep_unfinished())}".strip()

    def on_unmount(self) -> None:
        self.keep_unfinished_map()  # after a crash too

    def leave(self, force: bool = False) -> None:
        """Autosave and exit. If that fails, say so first, unless there is no one to ask."""
        if self._leaving:
            return
        worker = self.main.worker
        if not worker.close(force=force):
            while len(self.screen_stack) > 1:
                self.pop_screen()
            return
        if worker.lab.keeper.failure:
            self.farewell = printable(worker.lab.keeper.failure)
        elif worker.lab.keeper.autosave.path.exists():
            self.farewell = "Autosaved: `qlterm --continue` brings this run back."
        self.farewell = self.farewell or printable(worker.lab.farewell)
        self.keep_unfinished_map()
        self._leaving = True
        self.on_leaving()
        self.exit(return_code=int(bool(worker.lab.keeper.failure)))
