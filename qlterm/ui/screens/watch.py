"""The main screen, with the user's own program as its learner."""

from functools import cached_property

from textual.app import ComposeResult

from qlterm.lab.commands import Do
from qlterm.lab.frame import Mode
from qlterm.lab.watch_frame import WatchFrame
from qlterm.lab.watching import KeepFiles
from qlterm.ui.keys import Key, key
from qlterm.ui.lines import Line, span, told
from qlterm.ui.screens.dialogs.basic import Reader
from qlterm.ui.screens.main import Main
from qlterm.ui.widgets import gauges, program
from qlterm.ui.widgets.footer import Footer
from qlterm.ui.widgets.panel import Panel

KEPT = ("space", "n", "e", "f", "+", "-", "p", "v", "x", "z", "s", "o", "?", "q", "↑↓", "escape", "ctrl+p")
MOST_LINES = 500  # of its prints


class Watching(Main):
    """It has the main screen's keys for looking, and none for changing the learner."""

    DEFAULT_CLASSES = "watching"
    frame: WatchFrame

    @cached_property
    def commands(self) -> dict[str, Key]:
        own = [
            key("y", self._report, "Verdict", "The verdict, and all notes"),
            key("r", self.sends(Do("restart")), "Rerun", "Run it again, as saved now"),
            key("l", self._prints, "Prints", "Its latest prints"),
            key("k", self.sends(KeepFiles()), "Keep files", "Keep the files it wrote"),
        ]
        return {line.shown: line for line in (*(one for one in self.usual_keys() if one.shown in KEPT), *own)}

    def _footer(self) -> list[Key]:
        frame, by = self.frame, self.commands
        go = by["space"].labelled("Pause" if frame.running else "Run" if frame.status == "PAUSED" else "Go on")
        speed = Key({**by["+"].deeds, **by["-"].deeds}, "+/-", "Speed")
        if frame.mode is Mode.PLAYBACK:
            keys = [go, by["y"], by["p"].labelled("End playback"), *(by[name] for name in "srvk"), speed]
        elif frame.ended:
            keys = [by[name] for name in "yrpsvlk"]
        elif frame.running:
            keys = [go, speed, *(by[name] for name in "fyvlzs")]
        else:
            keys = [go, *(by[name] for name in "nyrepsvlk")]
        return [*keys, by["?"], by["q"]]

    def parts(self) -> ComposeResult:
        self.prints = Panel(self._last_prints, "It prints", id="prints", classes="frame")
        update = Panel(self.last_update, "The textbook's update", id="update", classes="frame")
        yield from self.upper_parts(update, self.chart, self.prints)
        yield Panel(self.story, id="story")
        yield Footer(self.keys)

    def redraw(self) -> None:
        self.set_class(bool(self.frame.printed), "printing")
        self.set_class(self.frame.checked.table is None and not self.frame.world.playable, "boardless")
        super().redraw()

    def _last_prints(self, width: int, height: int) -> list[Line]:
        return program.printed(self.frame.printed, max(1, width), self.palette, max(1, height))

    def right_gauge(self, width: int, height: int) -> list[Line]:
        frame, palette = self.frame, self.palette
        self.chart.caption("How good is its table?")
        if frame.progress.epsilon is None or height < 3:
            return gauges.reward(frame, width, height, palette)
        return [gauges.epsilon(frame, width, palette), *gauges.reward(frame, width, height - 1, palette)]

    def table_note(self) -> Line:
        frame, muted = self.frame, self.palette.muted
        known = [(name, value) for name, value in (("α", frame.alpha), ("γ", frame.gamma)) if value is not None]
        return [
            *(told(f"{name} {value:g} ", gauges.MEANINGS[name], muted) for name, value in known),
            span("*best", muted),
        ]

    def story(self, width: int, height: int) -> list[Line]:
        return program.story(self.frame, width, height, self.palette)

    def _report(self) -> None:
        checked, title = self.frame.checked, "The verdict" if self.frame.ended else "The verdict so far"
        self.app.push_screen(Reader(title, lambda width: program.report(checked, width, self.palette)))

    def _prints(self) -> None:
        text = self.frame.printed or "It has printed nothing yet."
        reader = Reader("Its latest prints", lambda width: program.printed(text, width, self.palette, MOST_LINES))
        self.app.push_screen(reader)
        reader.call_after_refresh(reader.rows.move, "end")
