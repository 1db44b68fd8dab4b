"""The screen of a blind crossing."""

from dataclasses import replace
from functools import partial

from textual.app import ComposeResult
from textual.containers import Horizontal

from qlterm.game.blind import Blind, Memory
from qlterm.lab.commands import driving_keys
from qlterm.lab.learners import Trainee
from qlterm.ui.keys import ARROWS, Key, each, key
from qlterm.ui.lines import Line, centre, gauge, pad, span, wrap
from qlterm.ui.screens.game.by_hand import ByHand
from qlterm.ui.screens.game.level import Said
from qlterm.ui.widgets.board import Board
from qlterm.ui.widgets.footer import Footer
from qlterm.ui.widgets.panel import Panel
from qlterm.words import figure


def _flake(x: int, y: int, time: int) -> str:
    """Snow that shifts with each move. The numbers only scramble."""
    scrambled = (x * x * 7 + y * y * 13 + x * y + time * (x + y)) % 53
    return "*" if scrambled == 0 else "·" if scrambled < 4 else " "


class Crossing(ByHand[Blind]):
    """A blizzard, a notebook, and a race against an agent."""

    def counts(self) -> str:
        return f"move {self.play.run.step}" + f" of {self.play.allowed}" * (not self.play.once) if self.play else ""

    def above_the_words(self, width: int) -> list[Line]:
        return [self.goal()]

    def parts(self) -> ComposeResult:
        yield self.status
        with Horizontal(id="middle"):
            yield Panel(self._blizzard, "What you can see", id="blizzard", classes="frame")
            yield self.grid
            yield Panel(self._notebook, "Your notebook", id="notebook", classes="frame")
        yield Panel(self._race, "The race", id="race", classes="frame")
        yield self.strip
        yield Footer(self.keys)

    def own_keys(self, play: Blind) -> list[Key]:
        if play.over:
            return [key("r", self.begin, "Again")]
        return [each(ARROWS, partial(self._move, play), "←↓↑→", "Move")]

    def _move(self, play: Blind, name: str) -> None:
        play.move(driving_keys(self.level.world.view.actions)[name])
        if play.over:
            self.conclude(play.outcome())
        elif play.last and play.last.ended and play.last.reward > 0:
            outcome = play.outcome()
            self.earned, news = max(self.earned, outcome.stars), self.keep(outcome)
            words = "Now fetch it again, by the shortest way that you can find."
            if play.shortest:
                words = f"Your best crossing took {len(play.shortest)} moves. Can your notebook do better? {news}"
            self.say(Said(f"The fish, and back to the start. {words}", "bold", outcome.stars))

    def redraw(self) -> None:
        """The blizzard lifts when it is over."""
        play = self.play
        self.grid.display = over = bool(play and play.over)
        self.query_one("#blizzard").display = not over
        if play and over:
            scene = replace(Trainee(play.run).scene(), trail=tuple(play.shortest or play.trail))
            self.grid.show(
                Board(play.world.view, scene, numbered=False, figures=False), "The lake, as it was", scene.state
            )
        super().redraw()

    def _note(self, play: Blind, memory: Memory | None, state: int) -> Line:
        palette = self.palette
        if memory is None:
            return [span("?", palette.accent)]
        if memory.ended:
            return [span("fish", palette.good) if memory.reward > 0 else span("fall", palette.alarm)]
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
            [
                span(
                    f"reward {figure(play.last.reward)}{', splash' * (fell and play.last.reward <= 0)}"
                    if play.last
                    else "",
                    palette.text,
                )
            ],
        ]
        lines, top = [], (height - len(compass)) // 2
        for y in range(height):
            flakes = "".join(_flake(x, y, play.run.step) for x in range(width))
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
            [span("  state" + "".join(f"{action.glyph:>7}" for action in self.level.world.view.actions), palette.muted)]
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
            wins = run.wins
            seen = len({run.state, *run.visits.nonzero()[0].tolist()})
            share = 1.0 if wins else seen / (1 + int(run.world.model.live.sum())) if run.world.model else 0
            news = f" {f'fish {wins}' if wins else f'states seen {seen}'} · falls {run.episode - wins}"
            lines.append(
                [
                    span(f" {name} ", palette.text),
                    *gauge(share, max(1, width - 36), style, palette),
                    span(news, palette.muted),
                ]
            )
        return lines
