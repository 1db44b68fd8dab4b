"""Long work calls `breathe` between its slices. There it can be told to stop, and held to a share of a core."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

BURST = 0.25  # seconds of work that may come at once after a rest, so that a key is not held up
NAP = 0.02  # seconds between looks at whether to stop, while resting


class StoppedError(Exception):
    """The work was called off. Whoever called it off catches this."""


class Brake:
    """Holds the whole process, all of its threads together, to a share of one core."""

    def __init__(self) -> None:
        self.hold(1.0)
        self._lock = threading.Lock()

    def hold(self, share: float) -> None:
        """A share of 1 is no brake at all."""
        self.share, self._owed = share, 0.0
        self._worked, self._asked = time.process_time(), time.monotonic()

    def rest(self) -> float:
        """The seconds for which to wait before any more work."""
        if self.share >= 1:
            return 0.0
        with self._lock:
            worked, now = time.process_time(), time.monotonic()
            self._owed = max(-BURST, self._owed + (worked - self._worked) / self.share - (now - self._asked))
            self._worked, self._asked = worked, now
            return max(0.0, self._owed)


brake = Brake()  # `qlterm serve` sets its share in a visitor's process
_reasons: ContextVar[tuple[Callable[[], object], ...]] = ContextVar("reasons to stop", default=())


@contextmanager
def stoppable(called_off: Callable[[], object]) -> Iterator[None]:
    """Within this, on this thread, `breathe` raises StoppedError once `called_off` gives true."""
    token = _reasons.set((*_reasons.get(), called_off))
    try:
        yield
    finally:
        _reasons.reset(token)


def breathe() -> None:
    while True:
        for called_off in _reasons.get():
            if called_off():
                raise StoppedError
        if not (rest := brake.rest()):
            return
        time.sleep(min(rest, NAP))
