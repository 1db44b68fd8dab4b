"""The textbook's figures, by chapter."""

from functools import partial

from qlterm.api.comparing import plan
from qlterm.lab.book import CHAPTERS, FIGURES, Figure, OpenFigure
from qlterm.lab.commands import Do
from qlterm.ui.keys import Key, each, key
from qlterm.ui.lines import Line, pad, span
from qlterm.ui.screens.compare import Race
from qlterm.ui.screens.dialogs.basic import Choice, Menu
from qlterm.ui.screens.lab import LabScreen

JUMPS = {chapter[0]: chapter for chapter in CHAPTERS}  # by the key: a chapter's first digit


class BookMenu(Menu):
    """Each opens as one run to step through, or as the figure over many seeds."""

    NOTE_LINES = 3

    def __init__(self, lab_screen: LabScreen) -> None:
        self.lab_screen, self.names = lab_screen, list(FIGURES)
        self.seed = lab_screen.frame.progress.settings.seed
        self.chosen = {name: figure.first for name, figure in FIGURES.items()}  # of each one's variants
        self._labels: dict[str, list[str]] = {}
        choices = [Choice(figure.title, partial(self._open, name)) for name, figure in FIGURES.items()]
        start = self.names.index(lab_screen.figure) if lab_screen.figure else 0
        super().__init__("Sutton and Barto's figures, live", choices, start=start)

    def on_mount(self) -> None:
        self.call_after_refresh(self.rows.move, "")

    @property
    def figure_name(self) -> str:
        return self.names[self.rows.cursor or 0]

    @property
    def figure(self) -> Figure:
        return FIGURES[self.figure_name]

    @property
    def labels(self) -> list[str]:
        if self.figure_name not in self._labels:
            self._labels[self.figure_name] = list(self.figure.variants(self.seed)) if self.figure.race else []
        return self._labels[self.figure_name]

    def line(self, index: int, width: int) -> Line:
        figure, palette = FIGURES[self.names[index]], self.palette
        opens = not index or FIGURES[self.names[index - 1]].chapter != figure.chapter
        chapter = f"{figure.chapter:>2} {CHAPTERS[figure.chapter]}" if opens else ""
        place = span(f"{figure.place:<14}", palette.muted)
        return [*pad([span(chapter, palette.bold)], min(29, width - 44)), place, span(figure.title, palette.text)]

    def note(self) -> str:
        if len(self.labels) < 2:
            return self.figure.caption
        return f"{self.figure.caption}\nOne run: ◀ {self.labels[self.chosen[self.figure_name]]} ▶"

    def keys(self) -> list[Key]:
        move, enter, *rest = super().keys()
        many = [key("c", partial(self.choose, Choice("", partial(self._race, self.figure_name))), "Many seeds")]
        turn = [each(["left", "right"], self._turn, "←→", "Which")] * (len(self.labels) > 1)
        label = "Step through it" if self.figure.plan else "One run"
        return [move, enter.labelled(label), *turn, *(many if self.figure.race else []), each(JUMPS, self._jump), *rest]

    def _jump(self, digit: str) -> None:
        self.rows.cursor = [figure.chapter for figure in FIGURES.values()].index(JUMPS[digit])
        self.rows.reveal(self.rows.cursor)

    def _turn(self, name: str) -> None:
        self.chosen[self.figure_name] += 1 if name == "right" else -1
        self.chosen[self.figure_name] %= len(self.labels)

    def _open(self, name: str) -> None:
        self.lab_screen.figure, self.lab_screen.overlay = name, "arrows"
        self.lab_screen.send(OpenFigure(name, self.seed, self.chosen[name]))

    def _race(self, name: str) -> None:
        screen, figure = self.lab_screen, FIGURES[name]
        screen.figure = name
        screen.send(Do("pause"))
        screen.app.push_screen(
            Race(partial(plan, experiment=figure.race, seed=0), figure.caption, screen.app.setup.workspace, name)
        )
