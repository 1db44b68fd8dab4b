"""The main screen: what each key asks of the lab, and which dialog it opens. Dialogs load on first use."""

from dataclasses import replace
from functools import cached_property
from string import digits

from textual import events

from qlterm.errors import QltermError
from qlterm.lab.commands import ApplyMend, Arrow, ChangeSpeed, Do, GoBack, Reply, Tell, Unused, driving_keys
from qlterm.lab.frame import Mode, Notice
from qlterm.ui.keys import ARROWS, MOVES, Deed, Key, each, key
from qlterm.ui.lines import Line
from qlterm.ui.screens.lab import LabScreen
from qlterm.ui.widgets import gauges
from qlterm.ui.widgets.chart import MARGIN
from qlterm.ui.widgets.curve import decades
from qlterm.worlds.layouts import AxesView
from qlterm.worlds.views import ArmsView

WELCOME = (
    "The agent has not taken a step yet, and knows nothing of this world.",
    "Press space to watch it learn, n for one step, g for the game, k for the book.",
)
IMPORTED = ("This table was learned elsewhere.", "p plays it; v shows its wrong arrows; space trains on.")
DRIVING = ("You are the agent now.", "Every move that you make updates the table, just as its own would.")
PULLING = ("You are the agent now: a digit pulls that arm.", "The true means are hidden until you press d again.")


class Main(LabScreen):
    """The lab, with every key. The mode decides which of them the footer shows, but not what they do."""

    @cached_property
    def commands(self) -> dict[str, Key]:
        """By the key that is shown."""
        return {line.shown: line for line in self.usual_keys()}

    def usual_keys(self) -> list[Key]:
        sends = self.sends
        return [
            key("space", sends(Do("toggle")), "Train", "Train or pause"),
            key("n", sends(Do("step")), "Step", "One step"),
            key("e", sends(Do("episode")), "Episode", "One episode"),
            key("f", sends(Do("finish")), "Finish", "Finish training now"),
            key("+ =", sends(ChangeSpeed(faster=True)), "Faster", "Faster"),
            key("- _", sends(ChangeSpeed(faster=False)), "Slower", "Slower"),
            key("p", sends(Do("playback")), "Play", "Playback, and back"),
            key("r", sends(Do("restart")), "Restart", "Start again"),
            key("v", self._next_view, "View", "Next view of the grid"),
            key("x", self._next_axes, "Axes", "Other axes of the state"),
            key("z", self._whole_window, "Zoom", "Give the board the whole window"),
            key("d", sends(Do("drive")), "Drive", "Drive with the arrow keys"),
            key("b", sends(GoBack(steps=1)), "Go back", "Go back"),
            key("B", sends(GoBack(episodes=1))),
            key("u", self._until, "Until", "Run until…"),
            key("y", self._why, "Why", "Why isn't it learning?"),
            key("a", self._mend, "Mend", "Apply the mend on offer"),
            key("i", sends(Do("sweeps")), "Solve", "Solve it, backup by backup"),
            key("k", self.open_book, "Book", "The textbook's figures, live"),
            key("w", self._choose_world, "World", "Choose a world"),
            key("t", self._tune, "Tune", "Tune method and settings"),
            key("c", self._compare, "Compare", "Compare over many seeds"),
            key("m", self._edit, "Map", "Edit the map"),
            key("g", self._game, "Game", "Play the game"),
            key("s", self._save, "Save", "Save, or export the table"),
            key("l", self._load, "Load", "Load a policy or a table"),
            key("o", self._theme, "Theme", "Dark or light"),
            key("?", self._help, "Help", "Help; again, to explain a number"),
            key("q", lambda: self.app.leave(), "Quit", "Quit"),
            each([*MOVES, *ARROWS, *digits], self._arrow, "↑↓", help="Select a row; esc lets go"),
            key("escape", self._let_go),
            key("ctrl+p", self._menu),
        ]

    def keys(self) -> list[Key]:
        return [*self._footer(), *self._unlabelled]

    @cached_property
    def _unlabelled(self) -> list[Key]:
        return [line.labelled("") for line in self.commands.values()]

    def _footer(self) -> list[Key]:
        """The keys that matter now, the most useful first."""
        frame, by = self.frame, self.commands

        def usual(names: str) -> list[Key]:
            return [by[name] for name in names]

        def arrows(names: str, shown: str, label: str) -> Key:
            return each(names.split(), self._arrow, shown, label)

        go = by["space"].labelled("Pause" if frame.running else "Train" if frame.status == "PAUSED" else "Go on")
        speed = Key({**by["+"].deeds, **by["-"].deeds}, "+/-", "Speed")
        match frame.mode:
            case Mode.DRIVING:
                keys = [*self._driving(), by["d"].labelled("Stop driving"), *usual("vb")]
            case Mode.REWINDING:
                keys = [arrows("left right", "←→", "Step"), arrows("up down", "↑↓", "Episode")]
                keys += [arrows("pageup pagedown", "PgUp/Dn", "Far"), by["t"], go, arrows("home", "Home", "Start")]
            case Mode.SOLVING:
                keys = [go, by["n"].labelled("Step"), by["i"].labelled("End solving"), *usual("fpsv"), speed]
                if frame.account.dials:
                    back = Key({**by["b"].deeds, **by["B"].deeds}, "b/B", "Back")
                    keys[1:2] = by["n"].labelled("Backup"), by["e"].labelled("Sweep"), back
            case Mode.PLAYBACK:
                keys = [go, *self._advice(), by["p"].labelled("End playback"), *usual("svzwrn"), speed, *usual("tclg")]
            case Mode.TRAINING if frame.running:
                keys = [go, *self._advice(), speed, *usual("fvzptbuswc")]
            case Mode.TRAINING:
                keys = [go, *self._advice(), *usual("npwtslkvzedbucmg")]
        if isinstance(view := frame.world.view, AxesView) and len(view.names) > 2 and frame.mode is not Mode.DRIVING:
            keys.insert(3, by["x"])
        return [*keys, *usual("?q")]

    def _driving(self) -> list[Key]:
        actions = self.frame.world.view.actions
        taken = driving_keys(actions)
        keys = [
            each([name], self._arrow, name, actions[action].name) for name, action in taken.items() if name.isdecimal()
        ]
        if isinstance(self.frame.world.view, ArmsView):
            return [each(list(taken), self._arrow, f"0-{min(len(actions), 10) - 1}", "Pull an arm")]
        return [each(ARROWS, self._arrow, "←↓↑→", "Move"), *keys] if taken.keys() & ARROWS else keys

    def _advice(self) -> list[Key]:
        finding = self.frame.finding
        if finding is None or finding.tone == "good" or (self.frame.caption and finding.tone == "calm"):
            return []
        if finding.mend is None or finding.tone != "alarm":
            return [self.commands["y"]]
        label = f"{'Mend' if finding.mend.tried else 'Untried mend'}: {finding.mend.label}"
        return [self.commands["y"], self.commands["a"].labelled(label)]

    def story(self, width: int, height: int) -> list[Line]:
        hint = DRIVING if self.frame.mode is Mode.DRIVING else WELCOME if self.frame.progress.blank else IMPORTED
        hint = PULLING if self.frame.secret else hint
        return gauges.story(self.frame, width, height, self.palette, hint)

    def do(self, deed: Deed) -> None:
        """Most keys are answered by a frame. Drawing the old one again first would only hold that up."""
        try:
            deed()
        except QltermError as error:
            self.send(Tell(Notice(str(error), "alarm")))

    def replied(self, reply: Reply) -> None:
        from qlterm.lab.errands import NotApplied, WhichOrder, WhichWorld
        from qlterm.ui.screens.dialogs.files import ask_order, ask_world

        match reply:
            case Unused():
                self._select(reply.key)
            case WhichWorld():
                ask_world(self, reply)
            case WhichOrder():
                ask_order(self, reply)
            case NotApplied():
                from qlterm.ui.screens.editor import reopen

                reopen(self, reply.why)

    def on_click(self, event: events.Click) -> None:
        """While going back, a click on the curve goes to that point."""
        region = self.chart.content_region
        if self.frame.mode is Mode.REWINDING and region.contains(event.screen_x, event.screen_y):
            share = (event.screen_x - region.x - MARGIN) / max(1, region.width - MARGIN - 1)
            step = round(10 ** (min(1, max(0, share)) * decades(self.frame)))
            if step != self.frame.progress.step:
                self.send(GoBack(steps=self.frame.progress.step - step))

    # What the keys do here

    def _arrow(self, name: str) -> None:
        """The lab may have a use for it, if the frame is behind or says so."""
        if (
            self.frame.busy
            or self.worker.pending
            or self.worker.frame.mode in (Mode.REWINDING, Mode.DRIVING, Mode.SOLVING)
        ):
            self.send(Arrow(name))
        else:
            self._select(name)

    def _select(self, name: str) -> None:
        if not name.isdecimal():
            self.table.move({"left": "up", "right": "down"}.get(name, name))
            self.redraw()

    def _let_go(self) -> None:
        self.table.select(None)
        self.send(Do("leave"))

    def _next_view(self) -> None:
        self.next_overlay()
        self.redraw()

    def _next_axes(self) -> None:
        if not isinstance(view := self.view, AxesView) or len(view.names) < 2:
            raise QltermError("This world's board has no other axes to show.")
        self.turned = {self.frame.world.view: view.turned()}
        self.redraw()

    def _whole_window(self) -> None:
        self.toggle_class("whole")

    def _theme(self) -> None:
        self.app.dress("light" if self.app.look == "dark" else "dark")

    def _mend(self) -> None:
        finding = self.frame.finding
        if finding and finding.mend:
            self.frame = replace(self.frame, judgement=None)  # so that a second press does not apply it again
            self.send(ApplyMend(finding.mend))
        else:
            self.send(Tell(Notice("qlterm knows of no mend for this." if finding else "There is nothing to mend.")))

    # Other screens

    def _why(self) -> None:
        from qlterm.ui.screens.dialogs.advice import why

        self.app.push_screen(why(self.frame, self.palette, self._mend))

    def _help(self) -> None:
        from qlterm.ui.screens.dialogs.advice import help_on

        self.app.push_screen(help_on(self.commands.values(), self.palette, self._point))

    def _point(self) -> None:
        from qlterm.ui.screens.pointer import Pointer

        self.send(Do("pause"))
        self.app.push_screen(Pointer(self))

    def _menu(self) -> None:
        from qlterm.ui.screens.dialogs.advice import menu_of

        self.app.push_screen(menu_of(self.commands.values()))

    def _until(self) -> None:
        from qlterm.ui.screens.dialogs.advice import run_until

        self.app.push_screen(run_until(self))

    def _choose_world(self) -> None:
        from qlterm.ui.screens.dialogs.worlds import WorldMenu

        self.app.push_screen(WorldMenu(self))

    def _tune(self) -> None:
        from qlterm.ui.screens.dialogs.tune import Tune

        self.app.push_screen(Tune(self))

    def _save(self) -> None:
        from qlterm.ui.screens.dialogs.files import save_as

        self.app.push_screen(save_as(self))

    def _load(self) -> None:
        from qlterm.ui.screens.dialogs.files import FileMenu

        self.app.push_screen(FileMenu(self))

    def _compare(self) -> None:
        from qlterm.ui.screens.compare import race_menu

        self.app.push_screen(race_menu(self, self.open_book))

    def open_book(self) -> None:
        from qlterm.ui.screens.book import BookMenu

        self.app.push_screen(BookMenu(self))

    def _edit(self) -> None:
        from qlterm.ui.screens.editor import Editor

        self.send(Do("pause"))
        self.app.push_screen(Editor(self))

    def _game(self) -> None:
        from qlterm.ui.screens.game.campaign import Campaign

        self.send(Do("pause"))
        self.app.push_screen(Campaign())
