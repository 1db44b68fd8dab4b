"""Score tables on a thread of its own, so that a large world never holds up training or a key."""

import threading
import time
from collections.abc import Callable
from queue import SimpleQueue

from qlterm.analysis.diagnosis import diagnose
from qlterm.analysis.exact import exact, solve
from qlterm.analysis.sampled import sample
from qlterm.lab.snapshot import Verdict
from qlterm.learning.run import Run

DUTY = 0.05  # the most of training's time that scoring may take


def verdict_on(run: Run, thorough: bool = True) -> Verdict:
    world, gamma = run.world, run.settings.gamma
    if world.model:
        best = solve(world.model, gamma, world.max_steps).best
        return Verdict(run, exact(world.model, run.q, gamma, world.max_steps), best, None, diagnose(run))
    if run.blank or not thorough or world.source is None:
        return Verdict(run, None, None, None, diagnose(run))
    return Verdict(run, None, None, sample(world.twin(), run.q, most_steps=15_000).mean_reward, diagnose(run))


class Judge:
    """Runs jobs in order. `deliver` gets what to do next on the lab's own thread."""

    def __init__(self, deliver: Callable[[Callable[[], None]], None]) -> None:
        self.verdict: Verdict | None = None
        self.compiled = False  # whether scoring can be done without waiting for the compiler
        self._deliver, self._working, self._rest_until = deliver, False, 0.0
        self._asked: tuple[object, ...] = ()
        self._jobs: SimpleQueue[Callable[[], object] | None] = SimpleQueue()

    def start(self) -> None:
        threading.Thread(target=self._serve, name="judge", daemon=True).start()

    def submit(self, job: Callable[[], object] | None) -> None:
        """None ends the thread."""
        self._jobs.put(job)

    def consider(self, run: Run, edition: int, training: bool) -> None:
        """Have `run`, a copy, judged: at once when it rests, and now and then while it trains."""
        question = edition, run.step, training
        if self._working or question == self._asked or (training and time.monotonic() < self._rest_until):
            return
        self._working, self._asked = True, question
        self.submit(lambda: self._judge(run, training))

    def _judge(self, run: Run, training: bool) -> None:
        try:
            if run.world.model:  # solved once, which is no reason to rest
                solve(run.world.model, run.settings.gamma, run.world.max_steps)
            start = time.monotonic()
            self.verdict, self.compiled = (verdict_on(run, not training), self.compiled or bool(run.world.model))
            self._rest_until = time.monotonic() + max(0.4, (time.monotonic() - start) / DUTY)
        finally:
            self._working = False
            self._deliver(lambda: None)

    def _serve(self) -> None:
        while job := self._jobs.get():
            try:
                job()
            except Exception as error:  # the lab shows it

                def fail(error: Exception = error) -> None:
                    raise error

                self._deliver(fail)
