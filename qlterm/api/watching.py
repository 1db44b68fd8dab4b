"""Check a learner from within its own program or notebook."""

from collections.abc import Callable
from inspect import currentframe
from typing import Any

import gymnasium

from qlterm.checking.examination import examine, known_method
from qlterm.checking.ledger import Ledger
from qlterm.checking.report import Checked, Narrator
from qlterm.checking.tape import Reel
from qlterm.errors import QltermError
from qlterm.recording.events import Ended
from qlterm.recording.following import Follower
from qlterm.recording.mirrors import may_be_a_table
from qlterm.recording.recorder import Recorder
from qlterm.recording.scope import Candidate, candidates, own_frames


class Watched:
    """An environment that records its steps, and what is learned from them. All else is the environment's own."""

    env: Any

    def __init__(self, env: Any, table: Candidate) -> None:
        self.env = env
        self._reel = Reel()
        self._recorder = Recorder(self._reel.add)
        self._recorder.tracks.given = table
        follower = Follower(self._recorder)
        self._step = follower.stepping(lambda env, *given, **named: env.step(*given, **named))
        self._reset = follower.resetting(lambda env, *given, **named: env.reset(*given, **named))

    def step(self, *arguments: Any, **named: Any) -> Any:
        return self._step(self.env, *arguments, **named)

    def reset(self, *arguments: Any, **named: Any) -> Any:
        return self._reset(self.env, *arguments, **named)

    def report(self, method: str | None = None) -> Checked:
        """The verdict so far: print it, or read `verdict`, `faults`, `method`, `alpha`, `gamma` and `exact`.

        method: the one that it should be, such as "sarsa".
        """
        self._recorder.finish()
        for frame in own_frames(currentframe())[:1]:
            self._recorder.send_source(frame.f_code.co_filename)
        ledger = Ledger([*self._reel.events, Ended(finished=True)])
        study = examine(ledger, known_method(method), settled=True)
        return Narrator(ledger, study.sheet.book.name if study.sheet else "the table").checked(study)

    def __getattr__(self, name: str) -> Any:
        if name == "env" or name.startswith("__"):
            raise AttributeError(name)
        return getattr(self.env, name)


class WatchedEnv(Watched, gymnasium.Wrapper[Any, Any, Any, Any]):
    """The same for Gymnasium's, so that other wrappers can go round it."""

    def __init__(self, env: Any, table: Candidate) -> None:
        gymnasium.Wrapper.__init__(self, env)
        Watched.__init__(self, env, table)


def watch(env: Any, table: Any | Callable[[], Any]) -> Watched:
    """Wrap an environment, train on that as before, and then ask `env.report()` what is wrong.

    env: Gymnasium's, or any object with `reset` and `step`.
    table: an array, a dict, lists or a DataFrame; or a function that gives it.
    """
    if not callable(getattr(env, "step", None)):
        raise QltermError(f"watch takes an environment, with reset and step, and a {type(env).__name__} is none.")
    now = table() if callable(table) else table
    if not may_be_a_table(now):
        raise QltermError(
            f"watch takes a table of values by state and action, and this {type(now).__name__} is none. "
            "It can be an array of two or more axes, a dict, lists or a DataFrame."
        )
    named = next((one for one in candidates(own_frames(currentframe())) if one.thing is now), None)
    given = named or Candidate(now, ["Q"], lambda: now)
    given = given._replace(fetch=table) if callable(table) else given
    return (WatchedEnv if isinstance(env, gymnasium.Env) else Watched)(env, given)
