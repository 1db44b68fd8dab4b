"""Score tables on a thread of its own, so that a large world never holds up training, saving or a key."""

import threading
import time
from collections.abc import Callable
from queue import SimpleQueue
from typing import NamedTuple

from qlterm.analysis.diagnosis import diagnose
from qlterm.analysis.exact import exact, solve
from qlterm.analysis.sampled import sample
from qlterm.effort import StoppedError, stoppable
from qlterm.lab.snapshot import Verdict
from qlterm.learning.run import Run
from qlterm.worlds.world import World

DUTY = 0.05  # the most of training's time that scoring may take
PATIENCE = 0.3  # seconds of rest before mends are tried, so that stepping through a run does not start on them


class Question(NamedTuple):
    """What tells one table to be judged from another."""

    world: World
    gamma: float
    edition: int
    step: int
    sweep: int | None  # of value iteration, if that is what is on screen
    training: bool


def verdict_on(run: Run, question: Question) -> Verdict:
    """A quick one: its mend is untried."""
    world, gamma, solving = run.world, run.settings.gamma, question.sweep is not None
    finding = None if solving else diagnose(run, may_try=False)
    verdict = Verdict(run, None, None, None, finding, question.edition, solving)
    if model := world.model:
        best = solve(model, gamma, world.max_steps).best
        return verdict._replace(exact=exact(model, run.q, gamma, world.max_steps), best=best)
    if run.blank or question.training or world.source is None:
        return verdict
    return verdict._replace(sampled=sample(world.twin(), run.q, most_steps=15_000).mean_reward)


class Judge:
    """Answers the latest question, and drops work that no one is waiting for any more."""

    def __init__(self, deliver: Callable[[Exception | None], None]) -> None:
        """`deliver` is called when there is news: a verdict, a free judge, or an error."""
        self.verdict: Verdict | None = None
        self.compiled = False  # whether scoring can be done without waiting for the compiler
        self.working = False
        self._deliver, self._rest_until = deliver, 0.0
        self._asked: Question | None = None
        self._wanted: Question | None = None  # None once it is closed
        self._moved_on = threading.Event()
        self._jobs: SimpleQueue[tuple[Run, Question] | None] = SimpleQueue()

    def start(self) -> None:
        threading.Thread(target=self._serve, name="judge", daemon=True).start()

    def close(self) -> None:
        self._wanted = None
        self._moved_on.set()
        self._jobs.put(None)

    def consider(self, question: Question, copy: Callable[[], Run]) -> None:
        """Have a copy of a run judged: at once when it rests, and now and then while it trains."""
        self._wanted = question
        if question == self._asked:
            return
        self._moved_on.set()
        if not self.working and not (question.training and time.monotonic() < self._rest_until):
            self.working, self._asked = True, question
            self._moved_on.clear()
            self._jobs.put((copy(), question))

    def _serve(self) -> None:
        while job := self._jobs.get():
            failure = None
            try:
                self._judge(*job)
            except StoppedError:
                self._asked = None
            except Exception as error:  # the lab shows it
                failure = error
            self.working = False
            self._deliver(failure)

    def _judge(self, run: Run, question: Question) -> None:
        def elsewhere() -> bool:
            """A solution, and the score of a table that is a moment old, are still of use in the same world."""
            wanted = self._wanted
            return wanted is None or (wanted.world, wanted.gamma) != (question.world, question.gamma)

        with stoppable(elsewhere):
            if run.world.model:  # solved once, which is no reason to rest
                solve(run.world.model, run.settings.gamma, run.world.max_steps)
            start = time.monotonic()
            verdict = verdict_on(run, question)
        trying = bool(not question.training and run.world.model and verdict.finding and verdict.finding.mend)
        self.verdict = verdict._replace(trying=trying)
        self.compiled |= bool(run.world.model)
        self._rest_until = time.monotonic() + max(0.4, (time.monotonic() - start) / DUTY)
        if not trying:
            return
        self._deliver(None)
        try:
            with stoppable(self._moved_on.is_set):
                if run.ending or not self._moved_on.wait(PATIENCE):
                    verdict = verdict._replace(finding=diagnose(run))
        finally:
            self.verdict = verdict
