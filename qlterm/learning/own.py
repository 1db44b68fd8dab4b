"""Make a method of a user's own function, which names what it needs as its parameters. docs/rules.md has the names."""

import dis
import inspect
import random
import re
from collections.abc import Callable
from contextlib import suppress
from copy import deepcopy
from numbers import Integral
from types import FunctionType
from typing import Any

import numpy as np

from qlterm.errors import QltermError, suggestion
from qlterm.learning import draws
from qlterm.learning.auto import Chosen, Glimpse, Sketch, Survey, averaging, simulated, steady, unseen
from qlterm.learning.bounding import bounded
from qlterm.learning.exploration import EpsilonGreedy, Explorer
from qlterm.learning.memory import Array, Number, Sizes
from qlterm.learning.method import Aim, Lesson, Method
from qlterm.learning.options import checked
from qlterm.learning.rules import Update, allows, best_value, step_size
from qlterm.learning.settings import SYMBOLS, Settings
from qlterm.marks import guarded, inlined, signed
from qlterm.words import figure


def _by_each_name(given: dict[str, tuple[str, Any]]) -> dict[str, tuple[str, Any]]:
    return {name: meaning for names, meaning in given.items() for name in names.split()}


# What a parameter may be called, with the code that gives it, and an example of its type.
TABLE = np.zeros((2, 2))
FOR_BOTH = {
    "Q q": ("agent.q", TABLE),
    "N visits": ("agent.visits", TABLE.astype(np.int64)),
    "s state": ("signed(state)", 0),
    "gamma": ("agent.knobs.gamma", 0.0),
    "epsilon": ("epsilon", 0.0),
    "u": ("draws.uniform(draw)", 0.0),
}
FOR_ACTING = _by_each_name(FOR_BOTH)
FOR_LEARNING = FOR_ACTING | _by_each_name(
    {
        "a action": ("signed(step.action)", 0),
        "r reward": ("step.reward", 0.0),
        "s2 next_state": ("signed(step.next_state)", 0),
        "a2 next_action": ("signed(step.next_action)", 0),
        "terminated": ("step.terminated", False),
        "over": ("step.over", False),
        "t": ("step.time", 0),
        "alpha": ("alpha", 0.0),
    }
)
SHAPES: dict[str, Callable[[Sizes], tuple[int, ...]]] = {
    "table": lambda sizes: (sizes.states, sizes.actions),
    "states": lambda sizes: (sizes.states,),
    "actions": lambda sizes: (sizes.actions,),
    "steps": lambda sizes: (sizes.max_steps + 1,),
    "number": lambda sizes: (1,),
}
EXAMPLE_SIZES = Sizes(states=2, actions=2, max_steps=2, firm=False)

# The two functions that the loop calls. Only what a function asks for is worked out, so these are written for each.
RULE = """
def rule(agent, step):
    state, epsilon, draw = step.state, step.epsilon, draws.another(step.draw, draws.FOR_METHOD)
    old, alpha = agent.q[state, step.action], step_size(agent, state, step.action)
    {seed}
    own({arguments})
    return Update(signed(state), signed(step.action), old, alpha, step.reward, 0.0, agent.q[state, step.action])
"""
CHOOSE = """
def choose(agent, state, epsilon, first_draw):
    draw = draws.another(first_draw, draws.FOR_EXPLORER)
    {seed}
    chosen = own({arguments})
    action = signed(chosen)
    if action != chosen or not (0 <= action < agent.q.shape[1] and allows(agent, state, action)):
        raise ValueError("its act gave what is not the number of an action here")
    return action, agent.q[state, action] < best_value(agent.q, state)
"""
SEED = "seed = signed(draws.uniform(draw) * 2**32); "
INTERPRETED_COST = 6000  # of a step, in steps of compiled Q-learning
SWEEP_COST = 100


class Written:
    """One of the user's two functions."""

    def __init__(self, function: Any, offered: dict[str, tuple[str, Any]]) -> None:
        if not inspect.isfunction(function := getattr(function, "py_func", function)):
            raise QltermError(f"A rule, and its act, is a plain function, and a {type(function).__name__} is none.")
        self.function, self.name = function, function.__name__
        self.memory: dict[str, str] = {}  # the shape of each array, by its name
        self.wishes: Chosen = {}  # its defaults for α, γ and ε
        self.given = [self._given(parameter, offered) for parameter in inspect.signature(function).parameters.values()]

    def _given(self, parameter: inspect.Parameter, offered: dict[str, tuple[str, Any]]) -> tuple[str, Any]:
        name, default = parameter.name, parameter.default
        if parameter.kind not in (parameter.POSITIONAL_ONLY, parameter.POSITIONAL_OR_KEYWORD):
            raise QltermError(f"{self.name} may have only plain parameters, with no * among them.")
        if isinstance(default, str) and default in SHAPES:
            self.memory[name] = default
            return f"agent.memory.{name}", np.zeros(SHAPES[default](EXAMPLE_SIZES))
        if name in offered:
            if name in SYMBOLS and isinstance(default, int | float):
                self.wishes[name] = float(default)
            return offered[name]
        if isinstance(default, int | float) and np.isfinite(default):
            return repr(np.asarray(default).item()), default
        if default is not parameter.empty:
            raise QltermError(
                f"The default of {name} in {self.name} is a number, or for a memory: {', '.join(SHAPES)}."
            )
        hint = "Say terminated, for a true ending, or over, for any." if name == "done" else suggestion(name, offered)
        raise QltermError(f"{self.name} asks for {name}, which qlterm cannot give it. {hint}")

    def tried(self) -> Any:
        """What it gives on a table of zeros; 0 if that is no fair trial of it."""
        with suppress(Exception):
            return _marked(self.function)[0](*deepcopy([example for _, example in self.given]))
        return 0

    def asks_for(self, code: str) -> bool:
        return any(code in given for given, _ in self.given)

    def ready(self, template: str) -> tuple[Any, str]:
        """As the loop calls it; and why it cannot be compiled, if it cannot."""
        from qlterm.learning.compiler import objection

        own, helpers = _marked(self.function)
        why = objection(own, tuple(example for _, example in self.given))
        seeding = _seeding(helpers)
        space = {"__name__": __name__, "own": own, "draws": draws, "np": np, "random": random}
        space |= {thing.__name__: thing for thing in (Update, allows, best_value, signed, step_size)}
        text = template.format(seed=seeding, arguments=", ".join(code for code, _ in self.given))
        exec(compile(text, "<frozen qlterm>", "exec"), space)
        return inlined(space[text.split()[1].partition("(")[0]]), why


def _marked(function: FunctionType) -> tuple[Any, list[FunctionType]]:
    """A copy that can be compiled, with index checks, as can the functions of its own file that it calls."""
    space = function.__globals__ | {"__name__": __name__}  # a cached loop imports the module of each of its parts
    copies: dict[FunctionType, Any] = {}

    def copy_of(one: FunctionType) -> Any:
        if one not in copies:
            code, closure = bounded(one), None
            if code is None:
                code, closure = one.__code__, one.__closure__
            else:
                space.update(inspect.getclosurevars(one).nonlocals)
            copies[one] = guarded(FunctionType(code, space, None, one.__defaults__, closure))
            for name in one.__code__.co_names:
                if inspect.isfunction(helper := function.__globals__.get(name)) and helper.__module__ == one.__module__:
                    space[name] = copy_of(helper)
        return copies[one]

    return copy_of(function), list(copies)


def _seeding(functions: list[FunctionType]) -> str:
    """A function that draws random numbers of its own gets them seeded at each step, so that a run can be replayed."""
    names = {name for function in functions for name in function.__code__.co_names}
    used = [function.__globals__.get(name) for function in functions for name in names]
    modules = ["random"] * any(thing is random for thing in used)
    modules += ["np.random"] * any(thing is np.random or (thing is np and "random" in names) for thing in used)
    return SEED + "; ".join(f"{module}.seed(seed)" for module in modules) if modules else ""


class OwnActing(Explorer):
    """A user's `act`."""

    title = "its own way of acting"
    explored = "Took another than the best"
    exploited = "Took the best"

    def __init__(self, act: Written) -> None:
        if not isinstance(given := act.tried(), Integral):
            raise QltermError(f"{act.name} must return an action's number, as argmax does, and gave {given!r:.40}.")
        self.choose, self.objection = act.ready(CHOOSE)  # type: ignore[method-assign]
        self.chance = EpsilonGreedy.chance  # type: ignore[method-assign]  # which no rule of a user's can ask for
        self.in_place_of_epsilon = "" if act.asks_for("epsilon") else Explorer.in_place_of_epsilon


class OwnRule(Method):
    """A user's function, as a method."""

    future = "what it makes of the next state"
    takes_apart = False

    def __init__(self, function: Any, title: str) -> None:
        rule = Written(function, FOR_LEARNING)
        if not _may_write(rule.function):
            raise QltermError(f"{rule.name} never writes to Q. A rule changes the table in place: Q[s, a] += ...")
        act = Written(function.act, FOR_ACTING) if hasattr(function, "act") else None
        self.shapes = (act.memory if act else {}) | rule.memory
        if act and any(self.shapes[name] != shape for name, shape in act.memory.items()):
            raise QltermError(f"{rule.name} and its act give one memory two shapes.")
        self.title = title
        self.wishes = checked((act.wishes if act else {}) | rule.wishes)
        self.about = (inspect.getdoc(function) or "A rule of your own.").partition("\n")[0]
        self.chooses_first = rule.asks_for("next_action")
        self.aim = Aim.OWN_VALUES if self.chooses_first else Aim.BEST_VALUES
        self.rule, why = rule.ready(RULE)  # type: ignore[method-assign]
        if act:
            self.explorer = acting = OwnActing(act)
            why = why or acting.objection
        self.interpreted = bool(why)
        self.sweeps = _sweeps(rule.function)
        if why:
            outside = _outside(rule.function)
            kept = f" It keeps {outside} outside its memory, so all runs share that, and no save has it." * bool(
                outside
            )
            self.note = f"{title} is interpreted, and so far slower, as Numba cannot compile it: {why}{kept}"

    def memory(self, sizes: Sizes) -> dict[str, Array]:
        return {name: Array(Number(), SHAPES[shape](sizes)) for name, shape in self.shapes.items()}

    def cost(self, settings: Settings) -> int:
        return INTERPRETED_COST if self.interpreted else SWEEP_COST if self.sweeps else 1

    def auto(self, world: Survey) -> Chosen:
        """A slow rule gets the small budget of a world that is stepped in Python."""
        if self.interpreted or self.sweeps:
            return self.auto_unseen(Glimpse(world.pairs, world.gamma, brief=False))
        return self._as_wished(averaging(world))

    def auto_unseen(self, world: Glimpse) -> Chosen:
        chosen = unseen(world, share=1, on_policy=self.chooses_first)
        return self._as_wished(chosen | {"alpha": 0.1, "alpha_visits": 0.0} if self.sweeps and self.shapes else chosen)

    def auto_simulated(self, world: Sketch) -> Chosen:
        return self._as_wished(simulated(world, 500_000) if self.interpreted or self.sweeps else simulated(world))

    def _as_wished(self, chosen: Chosen) -> Chosen:
        """A default in the function's own head is a constant."""
        chosen = chosen | ({"alpha_visits": 0.0} if "alpha" in self.wishes else {})
        return chosen | (steady(self.wishes["epsilon"]) if "epsilon" in self.wishes else {}) | self.wishes

    @property
    def formula(self) -> str:
        return ""

    def explain(self, lesson: Lesson) -> str:
        return f"Q{lesson.cell}: {figure(lesson.update.old)} → {figure(lesson.update.new)}, by {self.title}"

    def terms(self, lesson: Lesson) -> dict[str, float]:
        update = lesson.update
        return {"reward": update.paid, "old value": update.old, "so the new value is": update.new}


def _may_write(function: FunctionType) -> bool:
    """It stores by an index, works in place, or leaves that to another function."""
    steps = list(dis.get_instructions(function))
    stores = any(re.match("STORE_S", step.opname) or re.fullmatch(r"\W=", step.argrepr) for step in steps)
    return stores or any(step.opname == "POP_TOP" for step in steps)


def _sweeps(function: FunctionType) -> bool:
    """Whether it changes the whole table at each step, as `Q += alpha * delta * E` does."""
    steps = dis.get_instructions(function)
    return any(step.opname == "STORE_FAST" and step.argval in ("Q", "q") for step in steps)


def _outside(function: FunctionType) -> str:
    held = inspect.getclosurevars(function)
    return ", ".join(
        name for name, thing in {**held.globals, **held.nonlocals}.items() if isinstance(thing, dict | list | set)
    )
