"""A program that is being watched: its process, which runs a little ahead of the screen, and the verdict so far."""

from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from typing import NamedTuple

from qlterm.checking.ledger import Ledger
from qlterm.checking.placing import Placement, place
from qlterm.checking.report import Checked, Narrator
from qlterm.checking.tape import Tape
from qlterm.checking.trial import LONGEST, Trial
from qlterm.checking.verdict import Study
from qlterm.recording.events import EnvMove, Event, Order, Tally
from qlterm.recording.sources import read_program

HEAD_START = 3000, 0.5  # the most steps and seconds that it runs before the screen opens, so that its rule is known
GROWTH = 1.5  # of its steps, between two examinations
HALT = Order(0, closely=True)


class Opinion(NamedTuple):
    """What an examination came to."""

    study: Study
    checked: Checked
    placement: Placement
    steps: int


def step_of(event: Event) -> int:
    """0 for one that belongs to the step before it."""
    return event.step if isinstance(event, EnvMove) else event.steps if isinstance(event, Tally) else 0


class Viewing:
    """Keeps the events that the screen has yet to show."""

    def __init__(self, trial: Trial) -> None:
        self.trial, self.program = trial, read_program(trial.script)
        self.ledger = Ledger()
        self.queue = deque[tuple[int, Event]]()  # each with its clock
        self.concluded = False
        self._silence = 0.0  # for which it had hung, if it was stopped
        self._planted: Study | None = None
        self._pool = ThreadPoolExecutor(1, "examiner")
        self._pending: Future[Opinion] | None = None
        self.process = trial.start(Order(HEAD_START[0], closely=True))
        try:
            self.tape = Tape(self.process, self._receive)
            self.narrator = self._narrator(self.ledger)
            self._run_ahead()
            self.opinion = self._examine(self.tape.events)
        except BaseException:
            self.close()
            raise

    def _run_ahead(self) -> None:
        tape, (steps, seconds) = self.tape, HEAD_START
        tape.run_while(lambda: not tape.tally.steps, LONGEST)
        tape.run_while(lambda: tape.tally.steps < steps, tape.age + seconds)
        self.process.give(HALT)

    def _receive(self, event: Event) -> None:
        self.ledger.add(event)
        self.queue.append((self.ledger.clock, event))

    @property
    def reached(self) -> int:
        """The latest step of which all is known."""
        latest = max(self.tape.tally.steps, self.ledger.moves[-1].step if self.ledger.moves else 0)
        return latest if self.process.ended else latest - 1

    def is_ahead(self) -> bool:
        """Whether there is anything to show yet."""
        return bool(self.queue) and step_of(self.queue[0][1]) <= self.reached

    def next_move(self) -> EnvMove | None:
        return next((event for _, event in self.queue if isinstance(event, EnvMove)), None)

    def upcoming(self, step: int) -> int:
        """That step, or the first after it of which there is a record."""
        return max(step, next(filter(None, (step_of(event) for _, event in self.queue)), step)) if self.queue else step

    def has_news(self) -> bool:
        """Examine it again, on another thread, if it has come far since. True when that has given a new `opinion`."""
        if self._pending is None and self.tape.tally.steps > GROWTH * self.opinion.steps:
            self._pending = self._pool.submit(self._examine, self.tape.events)
        if self._pending is None or not self._pending.done():
            return False
        done, self._pending = self._pending, None
        self.opinion = done.result()
        return True

    def give_up(self) -> None:
        """It hangs."""
        self._silence = self.tape.silence
        self.tape.stop()

    def conclude(self) -> None:
        """Once it has ended."""
        self._pending, self.concluded = None, True
        self.opinion = self._pool.submit(self._examine, self.tape.events).result()

    def _narrator(self, ledger: Ledger) -> Narrator:
        return Narrator(ledger, self.trial.script.name, str(self.process.scratch.script), self.program)

    def _examine(self, events: list[Event]) -> Opinion:
        ledger = Ledger(events)
        study, self._planted = self.trial.study(ledger, self._planted)
        if ledger.ended and ledger.ended.stuck_at:
            study.stalled = ledger.ended.stuck_at, self._silence
        if not ledger.ended and not ledger.moves:
            study = replace(study, doubts=["It has taken no step yet."])
        checked = self._narrator(ledger).checked(study, scored=ledger.ended is not None and bool(ledger.moves))
        return Opinion(study, checked, place(ledger, study.sheet, self.trial.script.stem), ledger.tally.steps)

    def close(self) -> None:
        self._pool.shutdown(wait=False, cancel_futures=True)
        self.process.close()
