"""Our own grid environment: walls, cliffs, wind, ice and noisy rewards. docs/worlds.md has the format."""

from collections.abc import Sequence
from typing import Annotated, Any

import gymnasium
import numpy as np
from msgspec import Meta
from msgspec.structs import asdict, replace

from qlterm.errors import QltermError, printable
from qlterm.schema import Keys, check_range, read_keys
from qlterm.worlds.maps import check_rows
from qlterm.worlds.views import COMPASS, LETTERS, MapView, Tile

MOVES = ((0, -1), (1, 0), (0, 1), (-1, 0))  # left, down, right, up, as on Gymnasium's lakes
MAX_REWARD = 1_000_000
PICTURED = ("sweet", "hut")  # endings of these labels have pictures of their own
DIRECTIONS = tuple(action.name for action in COMPASS)


class Square(Keys, frozen=True):
    """What happens on entering a tile."""

    reward: Annotated[float, Meta(ge=-MAX_REWARD, le=MAX_REWARD)] = 0.0
    noise: Annotated[float, Meta(ge=0, le=MAX_REWARD)] = 0.0
    ends: bool = False
    goal: bool = False
    label: str = ""
    success_rate: Annotated[float, Meta(ge=0, le=1)] | None = None  # of the moves that leave it; None is the world's
    blows: str = ""  # the direction in which a gust carries the agent on


SQUARES = dict.fromkeys("SF#", Square()) | {
    "H": Square(ends=True),
    "G": Square(reward=1, ends=True, goal=True),
    "C": Square(reward=-100),
}


def read_squares(tiles: dict[str, Any]) -> dict[str, Square]:
    """The standard letters, with a world file's own laid over them."""
    squares = dict(SQUARES)
    for letter, given in tiles.items():
        if len(letter) != 1 or letter in ".# " or not isinstance(given, dict):
            raise QltermError(f"tiles.{letter} must be a table named by one letter, such as [tiles.A].")
        square = read_keys(asdict(SQUARES.get(letter.upper(), Square())) | given, Square)
        if square.blows not in ("", *DIRECTIONS):
            raise QltermError(f"tiles.{letter}.blows must be left, down, right or up, not {square.blows!r:.40}.")
        squares[letter.upper()] = replace(square, ends=square.ends or square.goal)
    return squares


class GridEnv(gymnasium.Env[int, int]):
    """A grid with a transition table `P` in the manner of Gymnasium's toy-text worlds."""

    metadata = {"render_modes": ["ansi"], "render_fps": 4}

    def __init__(
        self,
        rows: Sequence[str],
        step_reward: float = 0.0,
        success_rate: float = 1.0,
        wind: Sequence[int] = (),
        tiles: dict[str, Any] | None = None,
        render_mode: str | None = None,
    ) -> None:
        self.squares = read_squares(tiles or {})
        check_rows(rows, "".join(self.squares))
        check_range("step_reward", step_reward, -MAX_REWARD, MAX_REWARD)
        check_range("success_rate", success_rate, 0, 1)
        self.rows = tuple(rows)
        self.columns = len(rows[0])
        self.letters = "".join(rows)
        if wind and (len(wind) != self.columns or any(type(w) is not int or abs(w) > 9 for w in wind)):
            raise QltermError(f"wind needs a whole number from -9 to 9 for each of {self.columns} columns.")
        self.wind = tuple(wind)
        self.step_reward = step_reward
        self.render_mode = render_mode
        self.starts = [state for state, letter in enumerate(self.letters) if letter == "S"]
        self.initial_state_distrib = np.bincount(self.starts, minlength=len(self.letters)) / len(self.starts)
        self.observation_space = gymnasium.spaces.Discrete(len(self.letters))  # type: ignore[assignment]
        self.action_space = gymnasium.spaces.Discrete(len(MOVES))  # type: ignore[assignment]
        self.success_rate = success_rate
        self.P = [self._moves(state) for state in range(len(self.letters))]
        self.s = self.starts[0]

    def _moves(self, state: int) -> list[list[tuple[float, int, float, bool]]]:
        square = self.squares[self.letters[state]]
        if self.letters[state] in "#C" or square.ends:
            return [[(1.0, state, 0.0, True)]] * len(MOVES)
        as_meant = self.success_rate if square.success_rate is None else square.success_rate
        aside = (1 - as_meant) / 2
        turns = [(-1, aside), (0, as_meant), (1, aside)] if aside else [(0, 1.0)]
        ends = [self._arrive(state, *move) for move in MOVES]
        return [[(p, *ends[(action + turn) % len(MOVES)]) for turn, p in turns] for action in range(len(MOVES))]

    def _beside(self, state: int, down: int, right: int) -> int:
        """The next tile that way, or this one if a wall or the shore is in the way."""
        row, column = state // self.columns + down, state % self.columns + right
        inside = 0 <= row < len(self.rows) and 0 <= column < self.columns
        return row * self.columns + column if inside and self.rows[row][column] != "#" else state

    def _blown(self, state: int) -> int:
        """Where the gusts set down an agent that steps onto that tile."""
        passed = set()
        while (way := self.squares[self.letters[state]].blows) and state not in passed:
            passed.add(state)
            state = self._beside(state, *MOVES[DIRECTIONS.index(way)])
        return state

    def _arrive(self, state: int, down: int, right: int) -> tuple[int, float, bool]:
        """Where a move ends, its mean reward, and whether it ends the episode."""
        down -= self.wind[state % self.columns] if self.wind else 0
        arrival = self._beside(state, 0, right) if right else state
        for _ in range(abs(down)):
            arrival = self._beside(arrival, 1 if down > 0 else -1, 0)
        if self.squares[self.letters[arrival]].blows:
            arrival = self._blown(arrival)
        if arrival == state:
            return state, self.step_reward, False
        square = self.squares[self.letters[arrival]]
        fell = self.letters[arrival] == "C"
        return self.starts[0] if fell else arrival, self.step_reward + square.reward, square.ends

    def by_state(self, name: str) -> Any:
        """One field of `Square` for each state."""
        return np.array([getattr(self.squares[letter], name) for letter in self.letters])

    def view(self) -> MapView:
        return MapView(self.rows, COMPASS, legend_of(self.squares), self.wind if any(self.wind) else ())

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[int, Any]:
        super().reset(seed=seed)
        self.s = self.starts[self.np_random.integers(len(self.starts))]
        return self.s, {}

    def step(self, action: int) -> tuple[int, float, bool, bool, dict[str, Any]]:
        draw = self.np_random.random()
        for outcome in self.P[self.s][action]:
            if (draw := draw - outcome[0]) < 0:
                break
        probability, state, reward, terminated = outcome
        if state != self.s and (noise := self.squares[self.letters[state]].noise):
            reward += self.np_random.normal(0, noise)
        self.s = state
        return state, float(reward), terminated, False, {"prob": probability}

    def render(self) -> Any:
        letters = f"{self.letters[: self.s]}@{self.letters[self.s + 1 :]}"
        return "\n".join(letters[at : at + self.columns] for at in range(0, len(letters), self.columns))


def legend_of(squares: dict[str, Square]) -> dict[str, Tile]:
    return {letter: _looks(letter, square) for letter, square in squares.items()}


def _looks(letter: str, square: Square) -> Tile:
    if letter in "SF#C" or square == SQUARES.get(letter):
        return LETTERS[letter]
    label = printable(square.label).replace("\n", " ")[:12]
    if not (square.reward or square.noise or square.ends or letter == "$"):
        return _ground(square, label)
    label = label or f"{square.reward:+g}"
    if square.ends and not square.goal:
        return Tile("lure" if square.reward > 0 or square.noise else "hole", label, label if label in PICTURED else "")
    return Tile("goal" if square.goal else "prize", label)


def _ground(square: Square, label: str) -> Tile:
    """A tile that pays nothing, and on which the episode goes on."""
    if square.blows:
        arrow = COMPASS[DIRECTIONS.index(square.blows)].glyph
        return Tile("floor", f"≈{arrow}", f"gust-{square.blows}", blows=arrow)
    if square.success_rate is not None and square.success_rate < 1:
        return Tile("floor", "//", "glaze")
    return Tile("prize", label, "flag") if label else Tile("floor", ",,", "stones")
