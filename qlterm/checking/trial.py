"""Run a program for as long as it takes to judge it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from qlterm.checking.examination import add_the_end, examine
from qlterm.checking.ledger import Ledger
from qlterm.checking.tape import Tape
from qlterm.checking.verdict import Study
from qlterm.recording.events import Order
from qlterm.recording.process import Process

USUAL = 1.7  # seconds for which a program runs, if by then it has shown how it learns
LEAST = 0.9  # of those, from its first step
LONGER = 4.0  # if it has not
LONGEST = 10.0
PLANTED_STEPS = 1500
RUN_ON = Order(math.inf)


@dataclass(frozen=True)
class Trial:
    """A program, and how it is to be checked."""

    script: Path
    arguments: Sequence[str] = ()
    expected: str | None = None
    table: str | None = None
    seconds: float | None = None

    def start(self, order: Order, planted: dict[str, float] | None = None) -> Process:
        lifetime = 3 * LONGEST + (self.seconds or LONGEST) if order == RUN_ON or planted else None
        return Process(self.script, self.arguments, order, self.table, planted or {}, lifetime)

    def run(self, process: Process) -> tuple[Ledger, Study]:
        """Of a process that was started with `RUN_ON`. It runs on while it is being examined."""
        tape, planted = Tape(process), None
        if self.seconds is None:
            tape.run_while(lambda: not tape.tally.steps, LONGEST)
            tape.run_while(lambda: True, max(USUAL, tape.age + LEAST))
            tape.run_while(lambda: tape.tally.steps < PLANTED_STEPS, LONGER)
        for limit in (LONGER, LONGEST) if self.seconds is None else ():
            study, planted = self.study(ledger := Ledger(tape.events), planted)
            tape.pass_on = ledger.add  # what comes from now on matters only for the last table, and for a crash
            if ledger.ended:
                return ledger, study
            if study.flaws or not (study.wants_more or tape.is_stalled()):
                tape.stop()
                add_the_end(study, ledger)
                return ledger, study
            tape.run_while(tape.is_wanting if study.method else lambda: True, limit)
        tape.run_while(lambda: True, self.seconds or 0)
        silence = tape.silence
        tape.stop()
        study, _ = self.study(ledger := Ledger(tape.events), planted)
        if ledger.ended and ledger.ended.stuck_at and silence > LEAST:
            study.stalled = ledger.ended.stuck_at, silence
        return ledger, study

    def study(self, ledger: Ledger, planted: Study | None = None) -> tuple[Study, Study | None]:
        """With a run on planted values, if it takes one and there is none yet. That is returned too."""
        study = examine(ledger, self.expected, planted)
        if study.blanks and planted is None and not study.flaws:
            planted = self._on_planted_values(study.blanks)
            study = examine(ledger, self.expected, planted)
        return study, planted

    def _on_planted_values(self, blanks: dict[str, float]) -> Study:
        """A second run, whose table holds random values, so that every update shows where its numbers come from."""
        with self.start(Order(PLANTED_STEPS, closely=True), blanks) as process:
            tape = Tape(process)
            tape.run_while(lambda: not tape.tally.steps, LONGEST)
            tape.run_while(lambda: tape.tally.steps < PLANTED_STEPS, tape.age + LEAST)
            tape.run_while(lambda: tape.tally.steps < PLANTED_STEPS / 4, tape.age + LONGER)
            tape.stop()
        return examine(Ledger(tape.events, planted=True), self.expected)
