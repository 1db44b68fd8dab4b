"""Record a program's steps and writes: all at first, and then samples, so that it soon runs at its own speed."""

import linecache
import math
import time
from collections import Counter, deque
from collections.abc import Callable
from dataclasses import dataclass
from inspect import currentframe
from typing import Any

import gymnasium
import numpy as np

from qlterm.recording.environments import made_of, outcome_of
from qlterm.recording.events import EnvMove, Event, Made, Source, TableWrite, Tally
from qlterm.recording.mirrors import atoms
from qlterm.recording.scope import numbers_in, own_frames
from qlterm.recording.tracer import Tracer
from qlterm.recording.tracks import Tracks

FIRST_WINDOW = 3000, 0.45  # the most steps and seconds for which every step is recorded, from the start...
LATER_WINDOW = 120, 0.02  # ...and from time to time after that
LEAST_STEPS = 1 / 12  # of a window's steps, however long they take
OVERRUN = 2500  # steps by which a window may go on to the end of its episode
SPACING = 1.4  # a window opens when the steps have grown by this factor
RARE = 12  # times that a kind of step, such as a win, is recorded outside any window
MOST_KINDS = 16
RECENT = 100
LOOK = 64  # steps between looks at the clock
BEAT = 0.05  # seconds between tallies


@dataclass
class Episode:
    """Where one environment stands."""

    number: int = 0
    observation: Any = None
    time: int = 0
    earned: float = 0.0
    over: bool = False


@dataclass
class Stretch:
    """A stretch of steps that are all recorded."""

    least: float  # a step
    most: float
    deadline: float  # in the processor's time, so that a busy machine records no less

    def is_full(self, step: int) -> bool:
        return step >= self.most or (step >= self.least and time.process_time() > self.deadline)


class Lane:
    """Steps that are just like the one before, and are only counted: a program's own can take under a microsecond."""

    __slots__ = ("arrival", "env", "left", "reward", "room")

    def __init__(self) -> None:
        self.arrival: Any = None
        self.env: Any = None
        self.reward = 0.0
        self.room = self.left = 0  # the steps that it was opened for, and those yet to come


class Recorder:
    """Is told of each `reset` and `step` once it has happened, and so before the program learns from it."""

    def __init__(self, emit: Callable[[Event], object], only: str | None = None) -> None:
        self._emit = emit
        self.tracks = Tracks(self._emit_with_source, only)
        self.tracer = Tracer(self.tracks, on_idle=self._close_window)
        self.planted: dict[str, float] = {}
        self.closely = False  # whether every step is recorded
        self.on_beat: Callable[[], object] = lambda: None  # is called often, and at the step that is `due`
        self.due = math.inf
        self.steps = self.episodes = self.paid = self.terminated = 0
        self.earned = 0.0
        self.recent = deque[float](maxlen=RECENT)
        self.window: Stretch | None = None
        self._env: Any = None
        self._episode = Episode()
        self._episodes: dict[int, tuple[Any, Episode]] = {}  # by the id of an environment, which is kept alive
        self._begun = 0
        self._next_window = self._next_look = 1
        self._next_beat = 0.0
        self._kinds = Counter[tuple[float, bool, bool]]()
        self._made: Made | None = None
        self._introduced: Any = None
        self._files: set[str] = set()
        self.lane = Lane()

    @property
    def tally(self) -> Tally:
        last = [one.earned for _, one in self._episodes.values() if one.over]  # they are entered at their next reset
        recent = (*self.recent, *last)[-RECENT:]
        return Tally(self.steps, self.episodes + len(last), self.paid, self.terminated, self.earned + sum(last), recent)

    def reset(self, env: Any, result: Any) -> None:
        self._count_the_lane()
        episode = self._episode if env is self._env else self._turn_to(env)
        paired = type(result) is tuple and len(result) == 2 and isinstance(result[1], dict)
        self._begin(episode, result[0] if paired else result)
        if self.window:
            self.tracks.look(self.tracks.all, currentframe())
            if self.window.is_full(self.steps) and not self.closely:
                self._close_window()
        if self.steps + 1 >= self._next_window:
            self._next_look = 0
        self._trace()
        if not self.window and env is self.lane.env:
            self._open_the_lane(env, self.lane.reward)

    def step(self, env: Any, arguments: tuple[Any, ...], result: Any) -> bool:
        """False if that was no environment's step."""
        if (outcome := outcome_of(result)) is None:
            return False
        arrival, reward, terminated, truncated = outcome
        self._count_the_lane()
        episode = self._episode if env is self._env else self._turn_to(env)
        if episode.over and not hasattr(env, "reset"):
            self._begin(episode, None)
        if self.steps >= self.due:
            self.on_beat()
        self.steps += 1
        episode.time += 1
        episode.earned += reward
        self.paid += reward != 0
        self.terminated += terminated
        episode.over = terminated or truncated
        kind = reward, terminated, truncated
        rare = self._kinds.get(kind, 0 if len(self._kinds) < MOST_KINDS or episode.over else RARE) < RARE
        if self.window or rare or self.steps >= self._next_look:
            self._attend(env, episode, arguments, outcome, rare)
            if env is not self._introduced:
                self._introduce(env, len(result))
        episode.observation = arrival if not self.window else atoms(arrival)
        if not (self.window or rare or episode.over) and result[1] == reward and len(result) > 2:
            self._open_the_lane(env, reward)
        return True

    def _open_the_lane(self, env: Any, reward: float) -> None:
        lane, last = self.lane, self._next_look - 1 if self._next_look <= self.due else int(self.due)
        lane.env, lane.reward = env, reward
        lane.room = lane.left = last - self.steps if last > self.steps else 0

    def _count_the_lane(self) -> None:
        lane, episode = self.lane, self._episode
        if passed := lane.room - lane.left:
            self.steps += passed
            self.paid += passed * (lane.reward != 0)
            episode.time += passed
            episode.earned += passed * lane.reward
            episode.observation = lane.arrival
        lane.room = lane.left = 0

    def finish(self) -> None:
        """Record all that is outstanding."""
        self.tracer.stop()
        self._count_the_lane()
        if self.window:
            self.tracks.look(self.tracks.all, None)
        self.tracks.catch_up()
        self._close_window()
        self._emit(self.tally)

    def pause(self) -> None:
        """Bring the record up to date, between a step and what is learned from it."""
        if self.window:
            self.tracks.look(self.tracks.all, currentframe())
        else:
            self.tracks.catch_up()
        self._emit(self.tally)

    def _turn_to(self, env: Any) -> Episode:
        inner = env
        while isinstance(inner, gymnasium.Wrapper):
            inner = inner.env
        if id(inner) not in self._episodes:
            if len(self._episodes) >= MOST_KINDS:  # a program may make one for each episode
                self._close_episode(self._episodes.pop(next(iter(self._episodes)))[1])
            self._episodes[id(inner)] = inner, Episode()
            self._begin(self._episodes[id(inner)][1], None)
        self._env, self._episode = env, self._episodes[id(inner)][1]
        return self._episode

    def _close_episode(self, episode: Episode) -> None:
        if episode.time:
            self.episodes = self.tracks.episode = self.episodes + 1
            self.earned += episode.earned
            self.recent.append(episode.earned)

    def _begin(self, episode: Episode, observation: Any) -> None:
        self._close_episode(episode)
        if episode.time or not episode.number:
            self._begun += 1
            episode.number = self._begun
        episode.over = False
        episode.time, episode.earned = 0, 0.0
        episode.observation = observation.copy() if isinstance(observation, list | np.ndarray) else observation

    def _attend(self, env: Any, episode: Episode, arguments: tuple[Any, ...], outcome: Any, rare: bool) -> None:
        """All that is too slow to do at every step."""
        self._next_look = self.steps + LOOK
        arrival, reward, terminated, truncated = outcome
        frames, was_open = own_frames(currentframe()), self.window is not None
        if self.window:
            self.tracks.look([track for track in self.tracks.all if not track.located], currentframe())
            over = self.steps > self.window.most + OVERRUN * (self.window.most > self.window.least)
            if over and not self.closely:
                self._close_window()
        if not self.window and time.monotonic() >= self._next_beat and self.steps > 1:
            self._search(frames)
        if not self.window:
            self._consider_a_window(episode, rare)
        if self.window:
            if not was_open:
                self.tracks.catch_up()
            if episode.time.bit_count() == 1 or not was_open:
                self._search(frames)
            if self.planted:
                self.tracks.plant(self.planted)
            before = arguments[0] if len(arguments) > 1 else episode.observation
            changed_in_place = before is arrival and isinstance(before, list | dict | np.ndarray)
            move = EnvMove(
                self.steps, episode.number, episode.time,
                observation=None if before is None or changed_in_place else atoms(before),
                action=atoms(arguments[-1]), reward=reward, arrival=atoms(arrival),
                terminated=terminated, truncated=truncated, earned=episode.earned,
                numbers=numbers_in(frames) if episode.time % 16 == 1 else {},
            )  # fmt: skip
            self._emit(move)
            if len(self._kinds) < 2 * MOST_KINDS or (reward, terminated, truncated) in self._kinds:
                self._kinds[reward, terminated, truncated] += 1
        if (now := time.monotonic()) >= self._next_beat:
            self._next_beat = now + BEAT
            self._emit(self.tally)
            self.on_beat()
        self._trace()

    def _consider_a_window(self, episode: Episode, rare: bool) -> None:
        due = self.steps >= self._next_window
        if self.closely or (due and (episode.time == 1 or self.steps > self._next_window + OVERRUN)):
            self._open_window(*(FIRST_WINDOW if self.steps == 1 else LATER_WINDOW))
        elif rare and len(self._kinds) < 2 * MOST_KINDS:  # with the step after it, which tells where it arrived
            self.window = Stretch(self.steps + 1, self.steps + 1, 0.0)

    def _open_window(self, steps: int, seconds: float) -> None:
        self.window = Stretch(self.steps + steps * LEAST_STEPS, self.steps + steps, time.process_time() + seconds)

    def _close_window(self) -> None:
        if self.window and self.window.most > self.window.least:
            self._next_window = int(self.steps * SPACING)
        self.window = None

    def _search(self, frames: list[Any]) -> None:
        before = self.tracks.found
        if self.tracks.search(frames) and self.steps > 1 and before < MOST_KINDS:
            self._open_window(FIRST_WINDOW[0] // 3, FIRST_WINDOW[1] / 3)  # it may be another agent
        if self.tracks.found > before:
            self.tracer.forget()

    def _trace(self) -> None:
        if self.window:
            self.tracer.start(own_frames(currentframe()))

    def _introduce(self, env: Any, values: int) -> None:
        self._introduced = env
        if (made := made_of(env, values)) != self._made:
            self._emit(made)
            self._made = made

    def _emit_with_source(self, event: Event) -> None:
        if isinstance(event, TableWrite):
            for place in event.stack:
                self.send_source(place.file)
        self._emit(event)

    def send_source(self, file: str) -> None:
        if file not in self._files:
            self._files.add(file)
            self._emit(Source(file, "".join(linecache.getlines(file))))
