"""Score tables on a thread of its own, so that a large world never holds up training, saving or a key."""

import threading
import time
from collections.abc import Callable
from queue import SimpleQueue
from typing import NamedTuple

from qlterm.analysis.diagnosis import diagnose
from qlterm.analysis.exact import exact, solve
from qlterm.analysis.prediction import Premises, true_values
from qlterm.analysis.sampled import sample
from qlterm.effort import StoppedError, stoppable
from qlterm.lab.frame import Judgement
from qlterm.lab.trace import Trace
from qlterm.learning.run import Run
from qlterm.worlds.world import World

SAMPLED_STEPS = 15_000
LEAST_REST = 0.4  # seconds between scores while training
DUTY = 0.05  # the most of training's time that scoring may take
HEAD_START = 0.06  # seconds
PATIENCE = 0.3  # seconds of rest before mends are tried, so that stepping through a run does not start on them


class Case(NamedTuple):
    """What tells one table to be judged from another."""

    world: World
    gamma: float
    guest: object  # None for the lab's own run
    edition: int
    age: int
    training: bool


def quick_judgement(run: Run, case: Case) -> Judgement:
    """Its mend is untried."""
    world, gamma = run.world, run.settings.gamma
    finding = None if case.guest else diagnose(run, may_try=False)
    if model := world.model:
        scores = exact(model, run.played, gamma, world.max_steps)
        return Judgement(
            finding, scores, solve(model, gamma, world.max_steps).best, truth=true_values(Premises.of(run))
        )
    if run.blank or case.training or world.source is None:
        return Judgement(finding)
    return Judgement(finding, sampled=sample(world.twin(), run.played, most_steps=SAMPLED_STEPS, q=run.q).mean_reward)


class Judge:
    """Judges the latest case, and drops work that no one is waiting for any more."""

    def __init__(self, deliver: Callable[[Exception | None], None]) -> None:
        """`deliver` is called when there is news: a judgement, a free judge, or an error."""
        self._latest: tuple[Case, Judgement] | None = None
        self.compiled = False  # whether scoring can be done without waiting for the compiler
        self.working = False
        self._deliver, self._rest_until = deliver, 0.0
        self._asked: Case | None = None
        self._wanted: Case | None = None  # None once it is closed
        self._moved_on = threading.Event()
        self._jobs: SimpleQueue[tuple[Run, Case, Trace] | None] = SimpleQueue()

    def start(self) -> None:
        threading.Thread(target=self._serve, name="judge", daemon=True).start()

    def close(self) -> None:
        self._wanted = None
        self._moved_on.set()
        self._jobs.put(None)

    def judgement_for(self, now: Case) -> Judgement | None:
        """The latest, as far as it still applies."""
        if self._latest is None:
            return None
        case, judgement = self._latest
        if case.world is not now.world or case.guest is not now.guest:
            return None
        if case.edition != now.edition:  # its mend may be the very thing that was just done
            return judgement._replace(finding=None)
        return judgement._replace(current=case.age == now.age)

    def consider(self, case: Case, copy: Callable[[], Run], trace: Trace) -> None:
        """Have a copy of a run judged: at once when it rests, and now and then while it trains; and its curve too."""
        self._wanted = case
        if case == self._asked:
            return
        self._moved_on.set()
        if not self.working and not (case.training and time.monotonic() < self._rest_until):
            self.working, self._asked = True, case
            self._moved_on.clear()
            self._jobs.put((copy(), case, trace))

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

    def _judge(self, run: Run, case: Case, trace: Trace) -> None:
        def elsewhere() -> bool:
            """A solution, and the score of a table that is a moment old, are still of use in the same world."""
            wanted = self._wanted
            return wanted is None or (wanted.world, wanted.gamma) != (case.world, case.gamma)

        with stoppable(elsewhere):
            if run.world.model:  # solved once, which is no reason to rest
                solve(run.world.model, run.settings.gamma, run.world.max_steps)
            elif not case.training:  # sampling keeps Python busy, so the screen first gets to show the pause
                self._moved_on.wait(HEAD_START)
            start = time.monotonic()
            judgement = quick_judgement(run, case)
            took = time.monotonic() - start
            trace.score()
        trying = bool(not case.training and run.world.model and judgement.finding and judgement.finding.mend)
        self._latest = case, judgement._replace(trying=trying)
        self.compiled |= bool(run.world.model)
        self._rest_until = time.monotonic() + max(LEAST_REST, took / DUTY)
        if not trying:
            return
        self._deliver(None)
        try:
            with stoppable(self._moved_on.is_set):
                if run.ending or not self._moved_on.wait(PATIENCE):
                    judgement = judgement._replace(finding=diagnose(run))
        finally:
            self._latest = case, judgement
