"""The main screen: what each key asks of the lab, and which dialog it opens. Dialogs load on first use."""

from dataclasses import replace

from textual import events

from qlterm.lab.lab import Lab
from qlterm.lab.snapshot import Notice
from qlterm.ui import gauges
from qlterm.ui.bench import Bench
from qlterm.ui.chart import MARGIN
from qlterm.ui.keys import BY_KEY
from qlterm.ui.lines import Line
from qlterm.ui.page import MOVES, Hints
from qlterm.worlds.layout import Action

ARROWS = {"left": "←", "down": "↓", "right": "→", "up": "↑"}
REWIND: dict[str, dict[str, float]] = {
    "left": {"steps": 1}, "right": {"steps": -1}, "up": {"episodes": 1}, "down": {"episodes": -1},
    "pageup": {"share": 0.05}, "pagedown": {"share": -0.05}, "home": {"to": 0}, "end": {"to": 2**62},
}  # fmt: skip
WELCOME = (
    "The agent @ has not taken a step yet, and knows nothing of this world.",
    "Press space to watch it learn, n for one step, or g for the game.",
)


def driving_keys(actions: tuple[Action, ...]) -> dict[str, int]:
    """Arrow keys for moves, and digits for every other action."""
    glyphs = [action.glyph for action in actions]
    others = [index for index, glyph in enumerate(glyphs) if glyph not in ARROWS.values()]
    digits = {glyphs[index] if glyphs[index].isdecimal() else str(n): index for n, index in enumerate(others[:10], 1)}
    return {key: glyphs.index(glyph) for key, glyph in ARROWS.items() if glyph in glyphs} | digits


class Main(Bench):
    def press(self, key: str) -> bool:
        if key in BY_KEY:
            getattr(self, f"do_{BY_KEY[key].action}")()
        elif key == "ctrl+p":
            from qlterm.ui.dialogs.advice import commands

            commands(self)
        elif key == "escape":
            self.table.select(None)
            self.send(Lab.leave)
        elif key in (*MOVES, *ARROWS) or key.isdecimal():
            self._arrow(key)
        else:
            return False
        return True

    def _arrow(self, key: str) -> None:
        """What an arrow means depends on the mode, which only the lab knows for sure."""

        def route(lab: Lab) -> None:
            if lab.driving:
                if (action := driving_keys(lab.run.world.layout.actions).get(key)) is not None:
                    lab.steer(action)
            elif lab.furthest and key in REWIND:
                lab.go_back(**REWIND[key])  # type: ignore[arg-type]
            elif not key.isdecimal():
                self.call_later(self._select, key)

        if self.shot.busy or self.worker.pending or self.shot.rewinding or self.shot.scene.mode == "DRIVING":
            self.send(route)
        elif not key.isdecimal():
            self._select(key)

    def _select(self, key: str) -> None:
        self.table.move({"left": "up", "right": "down"}.get(key, key))
        self.show()

    def on_click(self, event: events.Click) -> None:
        """While going back, a click on the curve goes to that point."""
        curve = self.query_one("#reward")
        if self.shot.rewinding and curve.content_region.contains(event.screen_x, event.screen_y):
            margin = MARGIN if self.has_class("roomy") else 9
            share = (event.screen_x - curve.content_region.x - margin) / max(1, curve.size.width - margin - 1)
            episode = max(0, share) * gauges.curve_end(self.shot)
            self.send(lambda lab: lab.go_back(to=episode))

    def story(self, width: int) -> list[Line]:
        hint = (
            WELCOME
            if self.shot.run.blank
            else ("This table was learned elsewhere.", "p plays it; v shows its wrong arrows; space trains on.")
        )
        if self.shot.scene.mode == "DRIVING":
            hint = ("You are the agent now.", "Every move that you make updates the table, just as its own would.")
        return gauges.story(self.shot, width, self.palette, hint)

    def keys(self) -> Hints:
        shot, mode, finding = self.shot, self.shot.scene.mode, self.shot.verdict and self.shot.verdict.finding
        go, speed = (("space", "Pause" if shot.running else "Train" if mode == "PAUSED" else "Go on"), ("+/-", "Speed"))
        keys: list[str | tuple[str, str]]
        if mode == "DRIVING":
            actions = shot.run.world.layout.actions
            digits = [(key, actions[at].name) for key, at in driving_keys(actions).items() if key.isdecimal()]
            keys = [*[("←↓↑→", "Move")] * (len(digits) < len(actions)), *digits, ("d", "Stop driving"), "v", "b"]
        elif shot.rewinding:
            keys = [("←→", "Step"), ("↑↓", "Episode"), ("PgUp/Dn", "Far"), "t", go, ("Home", "Start")]
        elif mode == "PLAYBACK":
            keys = [go, ("p", "End playback"), "s", "v", "w", "r", "n", speed, "t", "c", "l", "g"]
        elif mode == "SOLVING":
            keys = [go, ("n", "Sweep"), ("i", "End solving"), "f", "p", "s", "v", speed]
        elif shot.running:
            keys = [go, speed, "f", "v", "p", "t", "b", "u", "s", "w", "c"]
        else:
            keys = [go, "n", "p", "w", "t", "s", "l", "v", "e", "d", "b", "u", "c", "m", "g"]
        if finding and finding.tone != "good" and mode not in ("DRIVING", "SOLVING") and not shot.rewinding:
            keys.insert(1, "y")
            if finding.mend and finding.tone == "alarm":
                keys.insert(2, ("a", f"{'Mend' if finding.mend.tried else 'Untried mend'}: {finding.mend.label}"))
        return [(key, BY_KEY[key].label) if isinstance(key, str) else key for key in [*keys, "?", "q"]]

    def do_toggle(self) -> None:
        self.send(Lab.toggle)

    def do_step(self) -> None:
        self.send(Lab.step)

    def do_episode(self) -> None:
        self.send(Lab.episode)

    def do_finish(self) -> None:
        self.send(Lab.finish)

    def do_faster(self) -> None:
        self.send(lambda lab: lab.change_speed(True))

    def do_slower(self) -> None:
        self.send(lambda lab: lab.change_speed(False))

    def do_playback(self) -> None:
        self.send(Lab.playback)

    def do_restart(self) -> None:
        self.send(Lab.restart)

    def do_drive(self) -> None:
        self.send(Lab.drive)

    def do_back(self) -> None:
        self.send(lambda lab: lab.go_back(steps=1))

    def do_sweeps(self) -> None:
        self.send(Lab.sweeps)

    def do_view(self) -> None:
        self.next_view()

    def do_mend(self) -> None:
        finding = self.shot.verdict and self.shot.verdict.finding
        if finding and (mend := finding.mend):
            self.shot = replace(self.shot, verdict=None)
            self.send(lambda lab: lab.mend(mend))
        else:
            self.tell(Notice("qlterm knows of no mend for this." if finding else "There is nothing to mend."))

    def do_why(self) -> None:
        from qlterm.ui.dialogs.advice import why

        why(self)

    def do_help(self) -> None:
        from qlterm.ui.dialogs.advice import show_help

        show_help(self)

    def do_until(self) -> None:
        from qlterm.ui.dialogs.advice import run_until

        run_until(self)

    def do_world(self) -> None:
        from qlterm.ui.dialogs.worlds import WorldMenu

        self.app.push_screen(WorldMenu(self))

    def do_tune(self) -> None:
        from qlterm.ui.dialogs.tune import Tune

        self.app.push_screen(Tune(self))

    def do_save(self) -> None:
        from qlterm.ui.dialogs.files import save

        save(self)

    def do_load(self) -> None:
        from qlterm.ui.dialogs.files import choose_file

        choose_file(self)

    def do_compare(self) -> None:
        from qlterm.ui.compare import choose_race

        choose_race(self)

    def do_edit(self) -> None:
        from qlterm.ui.editor import edit_world

        edit_world(self)

    def do_game(self) -> None:
        from qlterm.ui.game.campaign import Campaign

        self.send(Lab.pause)
        self.app.push_screen(Campaign())

    def do_theme(self) -> None:
        self.app.dress("light" if self.app.look == "dark" else "dark")

    def do_quit(self) -> None:
        self.app.leave()
