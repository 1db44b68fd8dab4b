"""One agent learning one world: it can be advanced in any slices, retuned, copied and resumed."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any, Literal

import numpy as np

from qlterm.errors import QltermError
from qlterm.learning import records
from qlterm.learning.history import History
from qlterm.learning.methods import METHODS, Method
from qlterm.learning.presets import resolve, seeded
from qlterm.learning.records import TERMINATED, TRUNCATED, WON, Report
from qlterm.learning.settings import BUDGET, MOST, Options
from qlterm.worlds.families import is_won
from qlterm.worlds.model import Floats
from qlterm.worlds.world import World
from qlterm.worlds.wrapping import Env

Ending = Literal["budget", "tolerance"]
Holds = Literal["q", "values", "policy"]
VISIBLE = ("q", "visits", "cursors", "totals", "recent", "report", "marks")
ARRAYS = (*VISIBLE, "twins", "moves", "pairs", "anchor")
FIRST_MARK = 8192
DYNA_DEPTH = 64  # outcomes kept for each pair of a random world


class Run:
    def __init__(self, world: World, options: Options, q: Floats | None = None, made_from: Holds = "q") -> None:
        """`q` is a table to start from, in place of the settings' initial value."""
        self._made_from = made_from
        self.world, self.options = world, seeded(options)
        self.settings = resolve(world, self.options)
        self.q = self._fresh_table() if q is None else np.array(q, np.float64, order="C")
        self.visits = np.zeros(world.shape, np.int64)
        self.cursors = np.zeros(1, records.CURSOR)
        self.totals = np.zeros((records.BINS, 3))  # of returns, lengths and wins
        self.recent = np.zeros(records.RECENT)
        self.report = np.full(len(Report._fields), -1.0)
        self.anchor, self.calm_since = self.q.copy(), 0  # the table when it last moved by over the tolerance
        self.marks = np.zeros((2, 2))  # (step, estimate) at two earlier times, to tell if it has settled
        self.steered = q is not None  # whether it takes more than the options to repeat this run
        self._env: Env | None = None
        self._reset_memory()
        self._drop_episode()
        self._restart_exploring()
        self.configure()

    # What it has done so far

    @property
    def cursor(self) -> Any:
        return self.cursors[0]

    @property
    def step(self) -> int:
        return int(self.cursor["step"])

    @property
    def episode(self) -> int:
        """Episodes finished."""
        return int(self.cursor["episode"])

    @property
    def state(self) -> int:
        """Where the agent stands. Before its first step, that is a start."""
        if self.cursor["state"] < 0:
            return int(self.world.model.start.argmax()) if self.world.model else -1
        return int(self.cursor["state"])

    @property
    def method(self) -> Method:
        return METHODS[self.settings.algorithm]

    @property
    def history(self) -> History:
        history = History.of(self.totals, self.recent, self.episode, int(self.cursor["shift"]))
        return history if self.world.has_wins else replace(history, wins=np.full_like(history.wins, np.nan))

    @property
    def last(self) -> Report | None:
        values = self.report.tolist()
        kinds = Report.__annotations__.values()
        return None if values[0] < 0 else Report(*(kind(v) for kind, v in zip(kinds, values, strict=True)))

    @property
    def blank(self) -> bool:
        """Whether the table holds nothing learned, here or elsewhere."""
        return self.step == 0 and not self.steered

    @property
    def imported(self) -> bool:
        """Whether it is a table from elsewhere, which has taken no step here."""
        return self.step == 0 and self.steered

    @property
    def holds(self) -> Holds:
        """What counts in the table: all of it, each row's best value, or only each row's best action."""
        return "policy" if self.method.preferences else self._made_from if self.imported else "q"

    @property
    def progress(self) -> float:
        """The share of training that is done, if the table stays as calm as it is."""
        settings = self.settings
        calm_at = None if settings.tolerance is None else self.calm_since + settings.patience
        spent = [(self.step, settings.steps), (self.episode, settings.episodes), (self.step, calm_at)]
        return max(min(1.0, done / budget) if budget else 1.0 for done, budget in spent if budget is not None)

    @property
    def ending(self) -> Ending | None:
        """Why training is over, if it is."""
        settings = self.settings
        if settings.tolerance is not None and self._checked_at() - self.calm_since >= settings.patience:
            return "tolerance"
        return "budget" if self.step >= settings.last_step or self.episode >= settings.last_episode else None

    @property
    def settled(self) -> bool:
        """Whether its own estimate of the start's worth has stopped moving, over the last half or more."""
        if self.ending == "tolerance":
            return True
        then, now = self.marks[0, 1], self._estimate()
        scale = max(abs(now), 0.1 * float(np.abs(self.q).max()))
        calm = self.method.preferences or abs(now - then) <= 0.03 * scale
        return bool(self.cursor["rewarded"] and self.marks[0, 0] and calm)

    # Training

    @property
    def nbytes(self) -> int:
        return sum(getattr(self, name).nbytes for name in ARRAYS)

    @property
    def cost(self) -> int:
        """Roughly what a step takes, in steps of compiled Q-learning."""
        replays = self.settings.planning_steps if self.method.memory == "model" else 0
        return replays + (500 if self.world.model is None else 5 if self.method.preferences else 1)

    @property
    def slice(self) -> int:
        """Steps for about a fiftieth of a second."""
        return 1_000_000 // self.cost

    @property
    def variant(self) -> tuple[Method, int, int]:
        """What the loop is compiled for."""
        return self.method, self.world.shape[1], self.packed[0].shape[2]

    def warm_up(self) -> None:
        """Load or compile the loop, which takes seconds the first time, without touching this run."""
        self.loop()(*self.copy()._arrays(), 0, 0, 0, 0.0, 0)

    def advance(self, steps: int = MOST, episodes: int = MOST, *, past_end: bool = False) -> None:
        """Train for that many steps or episodes, or until training is over unless `past_end`."""
        last_step, last_episode = min(self.step + steps, MOST), min(self.episode + episodes, MOST)
        if not past_end:
            last_step = min(last_step, self.settings.last_step)
            last_episode = min(last_episode, self.settings.last_episode)
        while self.step < last_step and self.episode < last_episode and (past_end or not self.ending):
            self._train(min(last_step, self._next_look()), last_episode)
            self._look()

    def drive(self, action: int) -> None:
        """Take one step that a person chose."""
        self._train(self.step, MOST)
        self.cursor["action"], self.cursor["explored"], self.steered = action, False, True
        self.advance(1, past_end=True)

    def loop(self) -> Callable[..., int]:
        from qlterm.learning.loop import compiled_loop  # Numba takes a while to import

        return compiled_loop(*self.variant)

    def _arrays(self) -> tuple[Any, ...]:
        return *(getattr(self, name)[None] for name in records.LOOPED), *self.packed

    def _train(self, last_step: int, last_episode: int) -> None:
        loop, arrays = self.loop(), self._arrays()
        if self.world.model:
            loop(*arrays, last_step, last_episode, 0, 0.0, 0)
            return
        if self._env is None:
            self._env = self.world.training_env(seed=self.settings.seed + self.step * MOST)
            self._drop_episode()
        env, cursor, episode, has_wins = self._env, self.cursor, self.episode, self.world.has_wins
        row, first = self.world.numbering.state, self.world.numbering.first_action

        def begin() -> int:
            cursor["state"], cursor["action"] = row(env.reset()[0]), -1
            return loop(*arrays, 0, 0, 0, 0.0, 0)

        action = begin() if cursor["state"] < 0 else loop(*arrays, 0, 0, 0, 0.0, 0)
        for step in range(self.step + 1, last_step + 1):
            observation, paid, terminated, truncated, _ = env.step(action + first)
            if not math.isfinite(reward := float(paid)):
                raise QltermError(f"{self.world.name} gave the reward {reward}, from which nothing can be learned.")
            if terminated:
                flags = TERMINATED | WON * (has_wins and is_won(env, reward))
            else:
                flags = TRUNCATED if truncated else 0
            if (action := loop(*arrays, step, MOST, row(observation), reward, flags)) < 0:
                action, episode = begin(), episode + 1
                if episode == last_episode:
                    break

    # The table is looked at on fixed steps, so that how a run is sliced cannot change when it stops.

    def _interval(self) -> int:
        return MOST if self.settings.tolerance is None else max(1, self.settings.patience // 4)

    def _checked_at(self) -> int:
        return self.step - self.step % self._interval()

    def _next_look(self) -> int:
        return min(self._checked_at() + self._interval(), max(FIRST_MARK, 1 << self.step.bit_length()))

    def _look(self) -> None:
        step, tolerance = self.step, self.settings.tolerance
        if step >= FIRST_MARK and step.bit_count() == 1:
            self.marks[:] = self.marks[1], (step, self._estimate())
        if tolerance is None or step != self._checked_at():
            return
        if not self.cursor["rewarded"] or np.abs(self.q - self.anchor).max() > tolerance:
            self.anchor[:], self.calm_since = self.q, step

    def _estimate(self) -> float:
        weights = self.world.model.start if self.world.model else self.visits.sum(axis=1) / max(1, self.step)
        rows = np.flatnonzero(weights)
        return float((weights[rows] * self.q[rows].max(axis=1)).sum())

    # Steering

    def retune(self, changes: Options, world: World | None = None) -> None:
        """Change options, where None hands one back to the preset, or the world for one of the same shape.

        The budget starts afresh. The table stays, unless it changes from values to preferences or back.
        """
        before, method = self.settings, self.method
        kept = {} if changes.keys() & {"episodes", "steps"} else self.options
        budget = {"episodes": kept.get("episodes"), "steps": kept.get("steps")}
        self.options = seeded({**self.options, **budget, **changes})
        untouched = (self.q == self._fresh_table()) & ((self.visits == 0) | (not self.cursor["rewarded"]))
        if world:
            self.world, self._env, self.visits[:] = world, None, 0
            self._drop_episode()
        now = resolve(self.world, self.options).later(self.step, self.episode)
        if not world and changes.keys() <= set(BUDGET):  # the rest stays, whatever `auto` would choose today
            now = replace(before, **{name: getattr(now, name) for name in BUDGET})
        self.settings = now
        if self.method.preferences != method.preferences:
            untouched[:], self.visits[:] = True, 0
        elif world and world.model:
            untouched |= ~world.model.live[:, None]
        table = np.where(untouched, self._fresh_table(), self.q)
        if world or self.method != method or (table != self.q).any():
            self.q[:] = table
            self._reset_memory()
        if world or now.exploring != before.exploring:
            self._restart_exploring()
        self.steered |= self.step > 0 and bool(world or now.unbudgeted != before.unbudgeted)
        self.anchor[:], self.calm_since = self.q, self.step
        self.configure()

    def extend(self, episodes: int | None = None) -> None:
        """Allow that many more episodes; by default, as many steps again as there have been."""
        budget = replace(self.settings.unbudgeted, episodes=episodes, steps=None if episodes else max(self.step, 1000))
        self.settings = replace(budget.later(self.step, self.episode), patience=self.settings.patience)

    def reseeded(self, seed: int) -> "Run":
        """A copy that draws other random numbers: a quick way to many runs."""
        twin = self.copy()
        twin.options, twin.settings = self.options | {"seed": seed}, replace(self.settings, seed=seed)
        twin.knobs = self.knobs.copy()
        twin.knobs["key"] = records.key_of(seed)
        return twin

    def copy(self, arrays: tuple[str, ...] = ARRAYS) -> "Run":
        """An independent run in the same state; with only the VISIBLE arrays, one to look at.

        Without a model, it begins a new episode.
        """
        twin, own = object.__new__(Run), vars(self)
        vars(twin).update(own, _env=None, **{name: own[name].copy() for name in arrays})
        return twin

    def _fresh_table(self) -> Floats:
        live = self.world.model.live[:, None] if self.world.model else True
        return np.where(live, np.full(self.world.shape, self.settings.initial_q), 0.0)

    def _reset_memory(self) -> None:
        memory, model = self.method.memory, self.world.model
        depth = 1 if model and not model.random else max(1, min(DYNA_DEPTH, 2_000_000 // self.q.size))
        self.twins = np.zeros((2 * (memory == "twins" or self.method.preferences), *self.q.shape))
        if memory == "twins":
            self.twins[:] = self.q
        moves = {"episode": self.world.max_steps, "model": self.q.size * depth}.get(memory, 0)
        self.moves = np.zeros(moves, records.MOVE)
        self.pairs = np.zeros((2, self.q.size if memory in ("model", "episode") else 0), np.int64)
        self.cursor["stored"] = 0

    def _drop_episode(self) -> None:
        self.cursors[["state", "action", "time", "gain"]] = -1, -1, 0, 0
        if self.method.memory == "episode":
            self.cursor["stored"] = 0

    def _restart_exploring(self) -> None:
        self.cursors[["epsilon", "origin", "action"]] = self.settings.epsilon, self.episode, -1

    def configure(self) -> None:
        """Hand the settings and the world to the loop."""
        settings = self.settings
        rates = [getattr(settings, name) for name in records.RATES]
        counts = settings.ties == "random", settings.planning_steps, self.world.max_steps
        self.knobs = np.array([(*rates, *counts, records.key_of(settings.seed))], records.KNOBS)
        self.packed = records.pack(self.world)
