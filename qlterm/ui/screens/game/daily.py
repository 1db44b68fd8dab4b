"""The screen of the daily lake: only the first few tries count, and there is a line to share."""

from qlterm.game.census import Census
from qlterm.game.daily import share_line
from qlterm.game.verdict import Verdict
from qlterm.ui.keys import Key, key
from qlterm.ui.lines import Line, wrap
from qlterm.ui.screens.game.level import Said, Visit
from qlterm.ui.screens.game.workshop import Workshop


class DailyWorkshop(Workshop):
    """Its histograms and its best answer are kept back until the tries are over."""

    census: Census

    def __init__(self, visit: Visit, census: Census) -> None:
        super().__init__(visit)
        self.census = census

    def on_unmount(self) -> None:
        self.app.souvenir = share_line(self.play.logbook)

    def counts(self) -> str:
        if self.busy:
            return super().counts()
        left = (self.level.tries or 0) - len(self.play.logbook.tries)
        return f"tries left: {left}" if left > 0 else "practice"

    def scores(self, width: int, height: int) -> list[Line]:
        if self.play.finished:
            return super().scores(width, height)
        return wrap("They are shown once your tries are over.", width, self.palette.muted)

    def keys(self) -> list[Key]:
        go, place, *others = super().keys()
        own = [key("c", self._copy, "Copy", "copies the line to share")] if self.play.logbook.tries else []
        own += [key("p", self._par, "Par", "lays out the best answer")] if self.play.finished else []
        return [go, place, *own, *(line for line in others if "n" not in line.deeds)]

    def _par(self) -> None:
        self.play.change(self.level.start.read(self.census.best))

    def _copy(self) -> None:
        self.app.copy_to_clipboard(line := share_line(self.play.logbook))
        words = "If your terminal allows it, this is on the clipboard. It is printed when you quit, too."
        self.say(Said(words), Said(line, "bold"))

    def tell(self, verdict: Verdict, trouble: str) -> None:
        if verdict.logged in self.play.logbook.counted:
            super().tell(verdict, trouble)
        else:
            self.say(Said(f"That was practice. {trouble}", stars=verdict.stars))
        self.app.souvenir = share_line(self.play.logbook)
        if self.play.finished:
            self.say(*self.said, Said(self.app.souvenir, "bold"))
