"""What a screen may ask of the app that it is in."""

from textual.theme import Theme

from qlterm.ui.palette import THEMES, palette_for
from qlterm.ui.setup import Setup
from qlterm.ui.terminal.app import TerminalApp


class Shell(TerminalApp):
    """The app's colours and its way out. It knows no screen, so every screen can know it."""

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self.souvenir = ""  # printed once the terminal is restored
        self.dress(setup.theme)

    def dress(self, look: str) -> None:
        self.look, self.palette = look, palette_for(look, self.setup.colours, self.setup.ascii_only)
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

    def leave(self, force: bool = False) -> None:
        self.exit()
