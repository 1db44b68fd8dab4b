"""Have every environment tell the recorder of its steps: Gymnasium's, and any class of the program's own."""

import builtins
import inspect
from collections.abc import Callable
from functools import wraps
from threading import get_ident
from typing import Any

import gymnasium

from qlterm.recording.recorder import Recorder
from qlterm.recording.scope import is_own


class Follower:
    """Wraps `reset` and `step` of classes. Only the outermost call counts, as that is what the program sees."""

    def __init__(self, recorder: Recorder) -> None:
        self.recorder = recorder
        self.inside = False
        self.enabled = True
        self.thread = 0  # the first to take a step, which alone is followed

    def follow_all(self) -> None:
        """The classes that there are, and those to come."""
        classes: list[type] = [gymnasium.Env]
        while classes:
            self.follow(kind := classes.pop())
            classes += kind.__subclasses__()
        build_class = builtins.__build_class__

        def build_and_follow(body: Any, name: str, *bases: Any, **options: Any) -> Any:
            made = build_class(body, name, *bases, **options)
            if inspect.isclass(made) and (gymnasium.Env in made.__mro__ or is_own(body.__code__.co_filename)):
                self.follow(made)
            return made

        builtins.__build_class__ = build_and_follow  # type: ignore[assignment]

    def follow(self, kind: type) -> None:
        """An agent may have a `step` too, but that takes a whole transition, or nothing."""
        step = inspect.getattr_static(kind, "step", None)
        if not inspect.isfunction(step) or not _takes_an_action(inspect.unwrap(step)):
            return
        for name, wrap in (("step", self.stepping), ("reset", self.resetting)):
            if inspect.isfunction(method := vars(kind).get(name)):
                setattr(kind, name, wrap(method))

    def stepping(self, step: Callable[..., Any]) -> Callable[..., Any]:
        recorder, lane = self.recorder, self.recorder.lane
        is_step = True

        @wraps(step)
        def followed(env: Any, *arguments: Any, **named: Any) -> Any:
            nonlocal is_step
            if self.inside or not is_step:
                return step(env, *arguments, **named)
            if not (in_lane := lane.left and env is lane.env):
                self.thread = self.thread or get_ident()
                if self.thread != get_ident():
                    return step(env, *arguments, **named)
                recorder.tracer.stop()
            self.inside = True
            try:
                result = step(env, *arguments, **named)
                if in_lane and result[1] == lane.reward and not result[2] and (len(result) < 5 or not result[3]):
                    lane.left -= 1
                    lane.arrival = result[0]
                elif self.enabled:
                    is_step = recorder.step(env, arguments or tuple(named.values()), result) or recorder.steps > 0
            finally:
                self.inside = False
            return result

        return followed

    def resetting(self, reset: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(reset)
        def followed(env: Any, *arguments: Any, **named: Any) -> Any:
            if self.inside or self.thread not in (0, get_ident()):
                return reset(env, *arguments, **named)
            self.recorder.tracer.stop()
            self.inside = True
            try:
                result = reset(env, *arguments, **named)
                if self.enabled:
                    self.recorder.reset(env, result)
            finally:
                self.inside = False
            return result

        return followed


def _takes_an_action(step: Any) -> bool:
    """And perhaps a state before it."""
    needed: int = step.__code__.co_argcount - len(step.__defaults__ or ())
    return 2 <= needed <= 3
