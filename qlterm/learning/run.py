"""One agent learning one world: it can be advanced in any slices, retuned, copied and resumed."""

import copy
import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from qlterm.errors import QltermError
from qlterm.learning import records, stopping
from qlterm.learning.allocation import allocate
from qlterm.learning.blaming import with_blame
from qlterm.learning.catalog import explorer_of
from qlterm.learning.engines import Engine, engine_of, fresh_path
from qlterm.learning.gauges import Gauge, gauged
from qlterm.learning.loop import Build, Stop, compiled_loop
from qlterm.learning.memory import Array, Sizes
from qlterm.learning.method import Aim
from qlterm.learning.methods import METHODS
from qlterm.learning.options import changed, seeded
from qlterm.learning.policies import is_allowed
from qlterm.learning.presets import resolve
from qlterm.learning.records import Arrays
from qlterm.learning.settings import BUDGET, MOST, Options, Settings
from qlterm.learning.standing import Holds, Standing
from qlterm.learning.stepping import NO_ARRIVAL, Stepper
from qlterm.learning.stopping import Mark, Watch
from qlterm.worlds.model import Floats
from qlterm.worlds.world import World
from qlterm.worlds.wrapping import Env

REAL_STEP_COST = 500  # of a step through Python, in steps of compiled Q-learning


class Run(Standing):
    """A table, and all that it takes to go on learning it."""

    tailored = True  # see `engine_of`
    gauge: Gauge | None = None  # that a comparison has put on it, with its arrays in `memory`

    def __init__(self, world: World, options: Options, q: Floats | None = None, made_from: Holds = "q") -> None:
        """`q` is a table to start from, in place of the settings' initial value.

        In a world that changes, such a table stands in the map that it is given until it takes a step.
        """
        self.options = seeded(options)
        self.world = world = (world.at(0) if q is None else world).for_seed(self.options["seed"])
        self.use(resolve(world, self.options))
        self.q = self._fresh_table() if q is None else np.array(q, np.float64, order="C")
        self._take_masks()
        if self.predicts:
            self.q[:] = np.where(is_allowed(self.q), self.q.max(axis=1, keepdims=True), -np.inf)
        self.visits = np.zeros(world.shape, np.int64)
        self.memory = self._fresh_memory()
        self.cursor = np.zeros(1, records.CURSOR)
        self.totals = np.zeros((records.BINS, records.COLUMNS))
        self.recent = np.zeros(records.RECENT)
        self.report = records.write_report(None)
        self.path = fresh_path(world)
        self.watch = Watch(self.q.copy())
        self.steered = q is not None
        self.stepped = False  # whether any step went through `env.step`, and so cannot be replayed
        self.made_from = made_from
        self._stepper: Stepper | None = None
        self._drop_episode()
        self._restart_exploring()

    # Training

    @property
    def env(self) -> Env | None:
        """The environment that it is stepping, if it is."""
        return self._stepper.env if self._stepper else None

    @property
    def cost(self) -> int:
        """Roughly what a step takes, in steps of compiled Q-learning."""
        if not self.world.dynamics.compiled:
            return self.method.cost(self.settings) + REAL_STEP_COST
        return self.method.cost(self.settings) + bool(self.world.numbering.ranges)

    @property
    def slice(self) -> int:
        """Steps for about a fiftieth of a second."""
        return max(1, 1_000_000 // self.cost)

    @property
    def arrays(self) -> Arrays:
        memory = tuple(self.memory.values())
        log = self.cursor, self.totals, self.recent, self.report
        return Arrays(self.q, self.visits, self._knobs, *log, self.path, memory)

    @property
    def nbytes(self) -> int:
        *own, memory = self.arrays
        return sum(array.nbytes for array in (*own, *memory, self.watch.anchor))

    @property
    def engine(self) -> Engine:
        return engine_of(
            self.world.dynamics.compiled, self.world.numbering, self.tailored, self.settings.starts == "exploring"
        )

    @property
    def build(self) -> Build:
        """What its loop is compiled for."""
        method, explorer = self.method, self.explorer
        compiled = self.world.dynamics.compiled is not None
        return Build(
            rule=gauged(method.rule, self.gauge) if self.gauge else method.rule,
            chooses_first=method.chooses_first,
            choose=explorer.choose,
            chance=explorer.chance,
            expected=explorer.expected,
            memory=tuple(self.memory),
            actions=self.world.shape[1],
            begin=self.engine.begin,
            move=self.engine.move,
            compiled=compiled,
            masked=self.masked or not compiled,  # a real environment may bring a mask at any step
            interpreted=method.interpreted,
            by_state=self.predicts,
            opens_at_random=self.settings.starts == "exploring" and not self.predicts,
        )

    def loop(self, arrays: Arrays | None = None) -> Callable[..., int]:
        """The compiled loop, given its arrays: this run's, or those of many like it. It takes a stop and an arrival."""
        arrays = arrays or self.arrays.each(lambda array: array[None])
        loop = partial(compiled_loop(self.build), *arrays, self.engine.arrays)
        return loop if self.method.takes_apart else partial(with_blame, self.method.title, self.build, loop)

    def warm_up(self) -> None:
        """Load or compile the loop, which takes seconds the first time, without touching this run."""
        self.loop(self.arrays.each(lambda array: array[None][:0]))(0, 0, *NO_ARRIVAL)

    def advance(self, steps: int = MOST, episodes: int = MOST, *, past_end: bool = False) -> None:
        """Train for that many steps or episodes, or until training is over unless `past_end`."""
        last_step, last_episode = min(self.step + steps, MOST), min(self.episode + episodes, MOST)
        if not past_end:
            last_step = min(last_step, self.settings.last_step)
            last_episode = min(last_episode, self.settings.last_episode)
        while self.step < last_step and self.episode < last_episode and (past_end or not self.ending):
            pause = min(stopping.next_look(self.settings, self.step), self.world.next_change(self.step) or MOST)
            self._train(Stop(min(last_step, pause), last_episode))
            self.world = self.world.at(self.step)
            self._look()

    def _look(self) -> None:
        step, tolerance = self.step, self.settings.tolerance
        if not math.isfinite(written := self.report["new"][0]):
            raise QltermError(f"By step {step:,}, {self.method.title} was writing {written} into the table.")
        if stopping.is_mark(step):
            self.watch = self.watch.marked(Mark(step, self.estimate()))
        looks = tolerance is not None and step == stopping.latest_look(self.settings, step)
        if looks and (not self.rewarded or self.watch.has_moved(self.q, tolerance or 0.0)):
            self.watch = self.watch.anchored(self.q, step)

    def drive(self, action: int) -> None:
        """Take one step that a person chose."""
        self._train(Stop(self.step, MOST))  # no step, but an episode begins if one is due
        if not is_allowed(self.q[self.state])[action]:
            raise QltermError(f"The world rules out {self.world.view.actions[action].name} here.")
        self.cursor[["action", "explored"]] = action, False
        self.steered = True
        self.advance(1, past_end=True)
        self.report["driven"] = True

    def _train(self, stop: Stop) -> None:
        self.world = self.world.at(self.step)
        if self.world.dynamics.compiled:
            self.loop()(*stop, *NO_ARRIVAL)
            return
        if self._stepper is None:
            self._stepper = Stepper(self.world, seed=self.settings.seed + self.step * MOST)
            self._drop_episode()
        self.stepped = True
        tables = [self.memory[name] for name, array in self.declared_memory().items() if array.starts_as_table]
        self._stepper.train(self.loop(), self.arrays, tables, stop)

    # Steering

    def use(self, settings: Settings) -> None:
        """Take these settings as they are. To change the method or the way of acting, `retune`."""
        self.settings = settings
        self.method, self.explorer = METHODS[settings.algorithm], explorer_of(settings)
        self._knobs = records.knobs_of(settings, self.world.max_steps, self.world.family.lasting_wins)

    def retune(self, changes: Options, world: World | None = None) -> None:
        """Change options, where None hands one back to the preset, or the world for one of the same shape.

        The budget starts afresh. The table stays, unless it changes in kind.
        """
        before = copy.copy(self)
        kept = {} if changes.keys() & {"episodes", "steps"} else self.options
        budget = {"episodes": kept.get("episodes"), "steps": kept.get("steps")}
        self.options = seeded(changed(self.options | budget, changes))
        untouched = (self.q == self._fresh_table()) & ((self.visits == 0) | (not self.rewarded))
        if world:
            self.world, self._stepper = world.at(self.step), None
            self.path, self.stepped = fresh_path(world), False
            self.visits[:] = 0
            self._drop_episode()
        settings = resolve(self.world, self.options).later(self.step, self.episode)
        if not world and changes.keys() <= set(BUDGET):  # the rest stays, whatever `auto` would choose today
            settings = replace(before.settings, **{name: settings[name] for name in BUDGET})
        self.use(settings)

        if self.holds_other_than(before):
            untouched[:] = True
            self.visits[:] = 0
        elif world and world.model:
            untouched |= ~world.ever_live[:, None]
        ruled_out = ~is_allowed(self.q)  # by the old world, or by this one still
        table = np.where(untouched | ruled_out if world else untouched & ~ruled_out, self._fresh_table(), self.q)
        same_parts = settings.algorithm == before.settings.algorithm and self.explorer is explorer_of(before.settings)
        if world or not same_parts or "policy" in changes or (table != self.q).any():
            self.q[:] = table
            self._take_masks()
            self.memory = self._fresh_memory()
        if world or settings.exploring != before.settings.exploring:
            self._restart_exploring()
        if self.step > 0 and (world or settings.unbudgeted != before.settings.unbudgeted):
            self.steered = True
            self.report["changed_state"] = -1  # the last update cannot be explained by the new settings
        self.watch = self.watch.anchored(self.q, self.step)

    def holds_other_than(self, other: "Run") -> bool:
        """Whether their tables differ in kind: moves' values, states' values or preferences."""
        return len({(run.method.aim is Aim.PREFERENCES, run.predicts) for run in (self, other)}) > 1

    def place(self, world: World) -> None:
        """Go on in the same world made again, of which more may be known than when the run was stored."""
        before = self.declared_memory()
        self.world = world.at(self.step or self.world.recipe.since)
        for name, declared in self.declared_memory().items():
            if declared != before[name] and not declared.any_depth:  # it goes by the step limit, which is now known
                self.memory[name] = allocate(declared, self.q)
        self.use(self.settings)
        self._take_masks()
        overdue = self.cursor["time"][0] >= world.max_steps
        if overdue or (world.dynamics.compiled and (self.stepped or self._is_lost())):
            self._drop_episode()
            self.stepped, self.steered = False, True

    def _is_lost(self) -> bool:
        """Whether the path lacks the true state behind the one in which the agent stands."""
        hidden, true_state = self.world.model and self.world.model.hidden, int(self.path[0, 0])
        if not hidden or self.cursor["state"][0] < 0:
            return False
        return not (0 <= true_state < len(hidden.rows) and hidden.rows[true_state] == self.state)

    def extend(self, episodes: int | None = None) -> None:
        """Allow that many more episodes; by default, as many steps again as there have been."""
        budget = replace(self.settings.unbudgeted, episodes=episodes, steps=None if episodes else max(self.step, 1000))
        self.settings = replace(budget.later(self.step, self.episode), patience=self.settings.patience)

    def reseeded(self, seed: int) -> "Run":
        """A copy that draws other random numbers: a quick way to many runs."""
        twin = self.copy()
        twin.options = self.options | {"seed": seed}
        twin.use(replace(self.settings, seed=seed))
        if (world := self.world.for_seed(seed)) is not self.world:
            twin.world, twin.path = world, fresh_path(world)
        return twin

    def copy(self, *, to_train: bool = True) -> "Run":
        """An independent run in the same state. Unless its world is replayable, it begins a new episode.

        A copy that is not `to_train` is only to be looked at. It has no memory, which can be large.
        """
        twin = copy.copy(self)
        for name in ("q", "visits", "cursor", "totals", "recent", "report", "path"):
            setattr(twin, name, getattr(self, name).copy())
        twin.memory = {name: array.copy() for name, array in self.memory.items()} if to_train else {}
        twin._stepper = None
        return twin

    def declared_memory(self) -> dict[str, Array]:
        model = self.world.model
        outcomes = len(model.truth.reward) * (1 + len(self.world.changes)) if model else 0
        sizes = Sizes(*self.world.shape, self.world.max_steps, bool(model and not model.random), outcomes)
        return self.method.memory(sizes) | self.explorer.memory(sizes)

    def _fresh_memory(self) -> dict[str, NDArray[Any]]:
        memory = {name: allocate(declared, self.q) for name, declared in self.declared_memory().items()}
        if self.predicts:
            memory["chances"][:] = self.weights
        return memory

    def _fresh_table(self) -> Floats:
        return np.where(self.world.ever_live[:, None], np.full(self.world.shape, self.settings.initial_q), 0.0)

    def _take_masks(self) -> None:
        if self.world.model:
            self.q[~self.world.model.allowed] = -np.inf
        self.masked = not is_allowed(self.q).all()

    def _drop_episode(self) -> None:
        self.cursor[["state", "action"]] = -1, -1
        self.cursor[["time", "gain"]] = 0, 0

    def _restart_exploring(self) -> None:
        self.cursor["epsilon"] = self.settings.epsilon
        self.cursor["origin"] = self.episode
        self.cursor["action"] = -1
