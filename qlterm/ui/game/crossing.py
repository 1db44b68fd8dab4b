"""The screen of a blind crossing."""

from dataclasses import replace

from textual.app import ComposeResult
from textual.containers import Horizontal

from qlterm.game.blind import Blind, Memory
from qlterm.lab.activities import learning_scene
from qlterm.lab.explain import figure
from qlterm.ui.board import Board
from qlterm.ui.game.by_hand import ByHand
from qlterm.ui.game.coach import goal
from qlterm.ui.lines import Line, centre, gauge, pad, span, wrap
from qlterm.ui.main import driving_keys
from qlterm.ui.page import Footer
from qlterm.ui.panel import Panel


class Crossing(ByHand[Blind]):
    def make(self) -> Blind:
        return Blind(self.level)

    def parts(self) -> ComposeResult:
        yield Panel(
            lambda width, _: self.coach.status(width, f"move {self.play.run.step if self.play else 0}"), id="status"
        )
        with Horizontal(id="middle"):
            yield Panel(self._blizzard, "What you can see", id="blizzard", classes="frame")
            yield self.grid
            yield Panel(self._notebook, "Your notebook", id="notebook", classes="frame")
        yield Panel(self._race, "The race", id="race", classes="frame")
        yield Panel(self._story, id="outlook")
        yield Footer(lambda: [("r", "Again") if self.play and self.play.over else ("←↓↑→", "Move"), *self.coach.keys()])

    def move(self, play: Blind, key: str) -> None:
        if (action := driving_keys(self.level.world.layout.actions).get(key)) is not None and not play.over:
            play.move(action)
            if play.over:
                self.conclude(play.outcome())

    def redraw(self) -> None:
        """The blizzard lifts when it is over."""
        play = self.play
        self.grid.display = over = bool(play and play.over)
        self.query_one("#blizzard").display = not over
        if play and over:
            scene = replace(learning_scene(play.run, "PAUSED"), trail=tuple(play.trail))
            self.grid.show(
                Board(self.level.world.layout, scene, numbered=False, figures=False), "The lake, as it was", scene.state
            )
        super().redraw()

    def _note(self, play: Blind, memory: Memory | None, state: int) -> Line:
        palette = self.palette
        if memory is None:
            return [span("?", palette.accent)]
        if memory.ended:
            return [span("goal", palette.good) if memory.reward > 0 else span("fall", palette.alarm)]
        return [
            span("edge", palette.muted)
            if memory.arrival == state
            else span(str(play.names[memory.arrival]), palette.text)
        ]

    def _blizzard(self, width: int, height: int) -> list[Line]:
        play, palette = self.play, self.palette
        if play is None:
            return wrap(self.waiting, width, palette.muted)
        left, down, right, up = (
            self._note(play, play.notes.get(play.state, {}).get(action), play.state) for action in range(4)
        )
        fell = play.last is not None and play.last.ended
        middle = [
            span(" " * (4 - len(left[0].text))),
            *left,
            span(" ← "),
            span("~@~" if fell else " @ ", palette.agent),
            span(" → "),
            *pad(right, 4),
        ]
        compass = [
            up,
            [span("↑")],
            middle,
            [span("↓")],
            down,
            [],
            [span(f"state {play.names[play.state]}", palette.bold)],
        ]
        lines, top = [], (height - len(compass)) // 2
        for y in range(height):
            flakes = "".join(
                "*"
                if (h := (x * x * 7 + y * y * 13 + x * y + play.run.step * (x + y)) % 53) == 0
                else "·"
                if h < 4
                else " "
                for x in range(width)
            )
            side = max(0, (width - 21) // 2)
            clear = (
                pad(centre(compass[y - top], 21), 21)
                if 0 <= y - top < len(compass)
                else [span(flakes[side : side + 21], palette.muted)]
            )
            lines.append([span(flakes[:side], palette.muted), *clear, span(flakes[side + 21 :], palette.muted)])
        return lines

    def _notebook(self, width: int, height: int) -> list[Line]:
        play, palette = self.play, self.palette
        lines = [
            [
                span(
                    "  state" + "".join(f"{action.glyph:>7}" for action in self.level.world.layout.actions),
                    palette.muted,
                )
            ]
        ]
        if play:
            states = list(dict.fromkeys([*play.notes, play.state]))
            first = max(0, states.index(play.state) - height + 2)
            for state in states[first:]:
                here = state == play.state
                line = [
                    span("@" if here else " ", palette.agent if here else None),
                    span(f"{play.names[state]:>6}", palette.bold),
                ]
                for action in range(4):
                    note = self._note(play, play.notes.get(state, {}).get(action), state)
                    line += [span(" " * (7 - len(note[0].text))), *note]
                lines.append(line)
        return lines

    def _race(self, width: int, _: int) -> list[Line]:
        if (play := self.play) is None:
            return []
        lines, palette = [], self.palette
        for name, run, style in (("you  ", play.run, palette.gold), ("agent", play.rival, palette.accent)):
            wins = int(run.cursor["wins"])
            seen = len({run.state, *run.visits.nonzero()[0].tolist()})
            share = 1.0 if wins else seen / (1 + int(run.world.model.live.sum())) if run.world.model else 0
            news = f" {'ACROSS!' if wins else f'states seen {seen}'} · falls {run.episode - wins}"
            lines.append(
                [
                    span(f" {name} ", palette.text),
                    *gauge(share, max(1, width - 36), style, palette),
                    span(news, palette.muted),
                ]
            )
        return lines

    def _story(self, width: int, _: int) -> list[Line]:
        play, last, news = (
            self.play,
            self.play and self.play.last,
            "Press an arrow key. Only the numbers will tell you what happened.",
        )
        if play and last:
            fate = (
                "The goal!"
                if play.won
                else "Splash! Back to the start."
                if last.ended
                else f"You are in state {play.names[last.arrival]}."
            )
            news = f"Reward {figure(last.reward)}. {fate}"
        return [[span(f" {news}", self.palette.text)], [span(" "), *goal(self.level, self.palette)]]
