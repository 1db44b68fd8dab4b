"""Any finite Markov decision process, as a Gymnasium environment."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from numbers import Integral, Real
from typing import Any

import gymnasium
import numpy as np

from qlterm.errors import QltermError
from qlterm.words import counted
from qlterm.worlds.checking import checked_model, entries, read_listing, with_endings
from qlterm.worlds.listing import Outcome
from qlterm.worlds.matrices import numbers, read_matrices
from qlterm.worlds.model import Bools, Floats, Model


class MDP(gymnasium.Env[int, int]):
    """A Markov decision process: a world for `train`, `solve` and `compare`, and a Gymnasium environment.

    P: an array (states, actions, states); a SciPy sparse matrix (states × actions, states) in state-major rows; a list
        of one (states, states) matrix for each action; or a dict in Gymnasium's manner, whose keys may be names:
        P[state][action] = [(chance, next state, reward, terminated), ...].
    R: (states, actions), (states,), or a reward for each outcome in any form of P. -inf rules a move out.
        A dict needs none.
    start: a state, several that are equally likely, or the chance of each. By default every state is alike.
    terminal: the states, or a mask of them, on entering which an episode ends. Their value is 0.
    states, actions: their names, for pictures.
    axes: "sas" or "ass" (actions first), for an array with as many actions as states.
    """

    def __init__(
        self,
        P: Any,
        R: Any = None,
        start: Any = None,
        terminal: Any = None,
        *,
        states: Sequence[str] = (),
        actions: Sequence[str] = (),
        axes: str | None = None,
    ) -> None:
        if not (_is_row(states) and _is_row(actions)):
            raise QltermError("states and actions are lists of names. Their numbers follow from P.")
        if (
            isinstance(P, Mapping)
            and is_listing(P)
            and P
            and all(getattr(matrix, "ndim", 0) == 2 for matrix in P.values())
        ):
            P, actions = list(P.values()), list(P)  # a matrix for each action, by its name
        self.state_names, self.action_names = list(map(str, states)), list(map(str, actions))
        self._places: dict[Any, int] = {name: place for place, name in enumerate(states)}
        if isinstance(P, Model):
            model = P
        elif is_listing(P):
            if R is not None:
                raise QltermError("This P lists its own rewards. Leave R out.")
            model = self._read(P)
        else:
            model = read_matrices(P, R, axes)
        for what, names, count in zip(("states", "actions"), self._names, model.shape, strict=True):
            if names and len(names) != count:
                raise QltermError(f"There are {count:,} {what}, and {len(names):,} names for them.")
        if terminal is not None:
            model = with_endings(model, self._marked(terminal, "terminal", model.shape[0]))
        if start is not None:
            model = replace(model, start=self._start(start, model.shape[0]))
        self.model = checked_model(model, self._named)
        self.observation_space = gymnasium.spaces.Discrete(model.shape[0])  # type: ignore[assignment]
        self.action_space = gymnasium.spaces.Discrete(model.shape[1])  # type: ignore[assignment]
        self.initial_state_distrib = self.model.start
        self.s = self.model.likeliest_start

    def __repr__(self) -> str:
        states, actions = self.model.shape
        outcomes = counted(len(self.model.reward), "outcome")
        return f"<MDP: {counted(states, 'state')}, {counted(actions, 'action')}, {outcomes}>"

    __str__ = __repr__

    # Reading it

    @property
    def _names(self) -> tuple[list[str], list[str]]:
        return self.state_names, self.action_names

    def _named(self, state: int, action: int) -> str:
        states, actions = self._names
        return f"state {states[state] if states else state}, action {actions[action] if actions else action}"

    def _read(self, table: Any) -> Model:
        rows = [(key, entries(row)) for key, row in entries(table)]
        states = [key for key, _ in rows]
        actions = list(dict.fromkeys(action for _, row in rows for action, _ in row))
        if not actions:
            raise QltermError("P lists no action.")
        if not _count_from_0(states):  # one that only ever follows others is an ending
            listed = (outcome for _, row in rows for _, outcomes in row if _is_row(outcomes) for outcome in outcomes)
            following = [_hashable(outcome[1]) for outcome in listed if _is_row(outcome) and len(outcome) > 1]
            states = list(dict.fromkeys([*states, *following]))
        states, self.state_names = _in_order(states, self.state_names, "states")
        actions, self.action_names = _in_order(actions, self.action_names, "actions")
        places, columns = ({key: place for place, key in enumerate(keys)} for keys in (states, actions))
        self._places |= places
        return read_listing(table, (len(states), len(actions)), lambda key: places[_hashable(key)], columns.__getitem__)

    def _marked(self, given: Any, name: str, count: int) -> Bools:
        """From one state, several, or a mask."""
        marked = np.zeros(count, bool)
        several = _is_row(given) or isinstance(given, set | frozenset)
        keys = list(given) if several and _hashable(given) not in self._places else [given]
        flags = len(keys) == count and all(isinstance(key, Real | np.bool_) and key in (0, 1) for key in keys)
        if flags and (count > 1 or isinstance(keys[0], bool | np.bool_)):
            return np.array(keys, bool)
        for key in keys:
            state = self._places.get(_hashable(key), key)
            if isinstance(state, bool) or not isinstance(state, Integral) or not 0 <= int(state) < count:
                raise QltermError(f"{name} names {key!s:.30}, which is none of the {count:,} states.")
            marked[int(state)] = True
        return marked

    def _start(self, given: Any, count: int) -> Floats:
        if isinstance(given, Mapping):
            chances = (self._marked(key, "start", count) * numbers(chance, "start") for key, chance in given.items())
            return sum(chances, np.zeros(count))
        if _is_row(given) and len(given) == count and _hashable(given) not in self._places:
            whole = all(isinstance(part, Integral | str | tuple | np.bool_) for part in given)
            if whole and count == 2 and list(given) == [0, 1]:
                raise QltermError("start=[0, 1] could be two states or their chances. Write 1, or [0.5, 0.5].")
            if not whole or sorted(given, key=str) == [0] * (count - 1) + [1]:
                return np.array(numbers(given, "start"), np.float64)
        if not (marked := self._marked(given, "start", count)).any():
            raise QltermError("start names no state.")
        return marked / np.count_nonzero(marked)

    # As an environment

    @cached_property
    def P(self) -> dict[int, dict[int, list[Outcome]]]:
        """As in Gymnasium's toy-text worlds. It is made on first use, and changing it changes nothing."""
        model = self.model
        parts = model.probability, model.next_state, model.reward, model.terminated
        listed = list(zip(*(part.tolist() for part in parts), strict=True))
        states, actions = map(range, model.shape)
        return {state: {action: listed[model.outcomes(state, action)] for action in actions} for state in states}

    @cached_property
    def _starts(self) -> Floats:
        return self.model.start.cumsum()

    @cached_property
    def _masked(self) -> bool:
        return not self.model.allowed.all()

    def _draw(self, sums: Floats) -> int:
        return min(int(sums.searchsorted(self.np_random.random(), "right")), len(sums) - 1)

    def _info(self) -> dict[str, Any]:
        return {"action_mask": self.model.allowed[self.s].astype(np.int8)} if self._masked else {}

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[int, dict[str, Any]]:
        super().reset(seed=seed)
        self.s = self._draw(self._starts)
        return self.s, self._info()

    def step(self, action: int) -> tuple[int, float, bool, bool, dict[str, Any]]:
        model = self.model
        if not (
            isinstance(action, Integral | np.ndarray) and 0 <= action < model.shape[1] and model.allowed[self.s, action]
        ):
            raise QltermError(f"There is no action {action} in state {self.s}.")
        ways = model.outcomes(self.s, int(action))
        way = ways.start + self._draw(model.probability[ways].cumsum())
        self.s = int(model.next_state[way])
        luck = self.np_random.normal(0, model.noise[way]) if model.noise[way] else 0.0
        return self.s, float(model.reward[way] + luck), bool(model.terminated[way]), False, self._info()


def _is_row(thing: Any) -> bool:
    return isinstance(thing, list | tuple | range) or (isinstance(thing, np.ndarray) and thing.ndim > 0)


def _hashable(key: Any) -> Any:
    if isinstance(key, set):
        return frozenset(key)
    return tuple(map(_hashable, key)) if _is_row(key) else key


def _in_order(keys: list[Any], names: list[str], what: str) -> tuple[list[Any], list[str]]:
    """The keys of a dict, and their names. Numbers go by size, and others as listed, unless `names` orders them."""
    keys = sorted(keys) if all(isinstance(key, Real) for key in keys) else keys
    if _count_from_0(keys):
        return keys, names
    by_name = {str(key): key for key in keys}
    if names and sorted(names) != sorted(by_name):
        raise QltermError(f"P names its own {what}, so {what}= can only give those in another order.")
    return ([by_name[name] for name in names], names) if names else (keys, list(map(str, keys)))


def _count_from_0(keys: list[Any]) -> bool:
    return all(isinstance(key, Integral) for key in keys) and sorted(keys) == list(range(len(keys)))


def is_listing(table: Any) -> bool:
    """A list is one if it is nested deeper than any array of chances."""
    depth = 0
    while isinstance(table, list | tuple) and depth < 4:
        table, depth = next((part for part in table if not isinstance(part, list | tuple) or part), None), depth + 1
    return depth == 4 or (isinstance(table, Mapping) and not hasattr(table, "tocsr"))
