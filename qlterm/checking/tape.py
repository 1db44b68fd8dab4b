"""Collect a program's events, in a space that hardly grows with its running time."""

import time
from collections.abc import Callable

from qlterm.effort import breathe
from qlterm.recording.events import Drift, Event, Printed, Tally
from qlterm.recording.process import Process

STALLED = 0.4  # seconds without a step
SELDOM = 12  # rewards, or true endings
GROWTH = 1.05  # of the steps, between two tallies that are kept


class Reel:
    """The events that an examination needs. Between two recorded steps, a table's drifts become one."""

    def __init__(self) -> None:
        self.tally = Tally()
        self._events: list[Event] = []
        self._drifts: dict[int, Drift] = {}
        self._kept = 0  # the steps of the latest tally that was

    @property
    def events(self) -> list[Event]:
        drifts = [Drift(table, dict(cells)) for table, cells in self._drifts.values()]
        return [*self._events, *drifts, self.tally]

    def add(self, event: Event) -> None:
        if isinstance(event, Tally):
            self.tally = event
            if event.steps > GROWTH * self._kept:
                self._events.append(event)
                self._kept = event.steps
        elif isinstance(event, Drift):
            self._drifts.setdefault(event.table, Drift(event.table, {})).cells.update(event.cells)
        elif not isinstance(event, Printed):
            self._events += [*self._drifts.values(), event]
            self._drifts = {}


class Tape(Reel):
    """A reel that takes its events from a process."""

    def __init__(self, process: Process, pass_on: Callable[[Event], object] = lambda event: None) -> None:
        super().__init__()
        self.process, self.pass_on = process, pass_on
        self._began = self._heard = time.monotonic()

    @property
    def age(self) -> float:
        return time.monotonic() - self._began

    @property
    def silence(self) -> float:
        """The seconds since its last news."""
        self.take(0)
        return time.monotonic() - self._heard

    def is_stalled(self) -> bool:
        return self.silence > STALLED

    def is_wanting(self) -> bool:
        """Whether it has seldom been paid or reached an end, or is stalled."""
        return min(self.tally.paid, self.tally.terminated) < SELDOM or self.is_stalled()

    def take(self, seconds: float) -> None:
        """What has come, after waiting that long for it at most."""
        self._wind(self.process.take(seconds))

    def run_while(self, wanted: Callable[[], bool], most: float) -> None:
        """Until it is that many seconds old, at most."""
        while not self.process.ended and (left := most - self.age) > 0 and wanted():
            breathe()
            self.take(min(left, 0.05))

    def stop(self) -> list[Event]:
        """Stop the program. Returns what came since the last look."""
        self._wind(events := self.process.stop())
        return events

    def _wind(self, events: list[Event]) -> None:
        for event in events:
            self._heard = time.monotonic()
            self.add(event)
            self.pass_on(event)
