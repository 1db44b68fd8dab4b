"""Our own grid environment: walls, cliffs, wind, ice, jumps and noisy rewards. docs/worlds.md has the format."""

from collections.abc import Sequence
from typing import Annotated, Any

import gymnasium
import numpy as np
from msgspec import Meta
from msgspec.structs import asdict, replace

from qlterm.errors import QltermError, printable, suggestion
from qlterm.schema import Keys, check_range, read_keys
from qlterm.worlds.maps import check_rows
from qlterm.worlds.views import COMPASS, LEFT, LETTERS, RIGHT, STRIDES, Action, LineView, MapView, Tile, View

MAX_REWARD = 1_000_000
MAX_CHANGES = 100
PICTURED = ("sweet", "hut")  # endings of these labels have pictures of their own
DIRECTIONS = tuple(action.name for action in COMPASS)  # in the order of Gymnasium's lakes
MOVES = {action.name: action for action in STRIDES}


class Square(Keys, frozen=True):
    """What happens on entering a tile."""

    reward: Annotated[float, Meta(ge=-MAX_REWARD, le=MAX_REWARD)] = 0.0
    noise: Annotated[float, Meta(ge=0, le=MAX_REWARD)] = 0.0
    ends: bool = False
    goal: bool = False
    label: str = ""
    success_rate: Annotated[float, Meta(ge=0, le=1)] | None = None  # of the moves that leave it; None is the world's
    blows: str = ""  # the direction in which a gust carries the agent on
    jumps_to: str = ""  # the letter of the tile to which every move from here leads; the reward is paid then


class Change(Keys, frozen=True):
    """A map that takes the place of the one before, once that many steps have been taken."""

    step: int
    rows: list[str]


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
        if square.jumps_to and (square.ends or square.goal or square.noise or square.blows):
            raise QltermError(f"tiles.{letter} jumps, so it cannot also end an episode, blow, or have noise.")
        squares[letter.upper()] = replace(square, ends=square.ends or square.goal, jumps_to=square.jumps_to.upper())
    return squares


def read_moves(names: Sequence[str]) -> tuple[Action, ...]:
    for name in names:
        if not isinstance(name, str) or name not in MOVES:
            raise QltermError(f"{name!s:.40} is not a move. {suggestion(str(name), MOVES)}")
    if not 0 < len(set(names)) == len(names):
        raise QltermError("moves must name at least one move, and each only once.")
    return tuple(MOVES[name] for name in names)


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
        *,
        moves: Sequence[str] = DIRECTIONS,
        bump_reward: float = 0.0,
        exit_moves: bool = False,
        starts_anywhere: bool = False,
        changes: Sequence[dict[str, Any]] = (),
        since: int | None = None,
    ) -> None:
        """It makes its `changes` as it is stepped; or it stays as it is after the step `since`."""
        self.squares = read_squares(tiles or {})
        self.actions = read_moves(moves)
        check_range("step_reward", step_reward, -MAX_REWARD, MAX_REWARD)
        check_range("bump_reward", bump_reward, -MAX_REWARD, MAX_REWARD)
        check_range("success_rate", success_rate, 0, 1)
        check_range("The number of changes", len(changes), 0, MAX_CHANGES)
        if exit_moves and any(square.ends and square.noise for square in self.squares.values()):
            raise QltermError("With exit_moves, a tile that ends an episode cannot have noise.")
        self.step_reward, self.bump_reward = step_reward, bump_reward
        self.success_rate, self.exit_moves = success_rate, exit_moves
        self.start_letters = "SF" if starts_anywhere else "S"
        self.maps = self._read_maps(rows, [read_keys(change, Change) for change in changes])
        self.columns = len(rows[0])
        if wind and (len(wind) != self.columns or any(type(w) is not int or abs(w) > 9 for w in wind)):
            raise QltermError(f"wind needs a whole number from -9 to 9 for each of {self.columns} columns.")
        self.wind = tuple(wind)
        self.render_mode = render_mode
        self.observation_space = gymnasium.spaces.Discrete(len(rows) * self.columns)  # type: ignore[assignment]
        self.action_space = gymnasium.spaces.Discrete(len(self.actions))  # type: ignore[assignment]
        self.keeps_time, self.steps = bool(changes) and since is None, 0
        self._lay_out(self.maps[max(step for step in self.maps if step <= (since or 0))])
        self.s = self.starts[0]

    def _read_maps(self, first: Sequence[str], changes: list[Change]) -> dict[int, tuple[str, ...]]:
        """By the step from which each holds."""
        maps: dict[int, tuple[str, ...]] = {}
        for step, rows in [(0, first), *((change.step, change.rows) for change in changes)]:
            check_rows(rows, "".join(self.squares), start=self.start_letters)
            if step <= max(maps, default=-1):
                raise QltermError("Each change needs a later step than the one before, and the first one above 0.")
            if (len(rows), len(rows[0])) != (len(first), len(first[0])):
                raise QltermError(f"The map from step {step:,} on is not the size of the first.")
            for letter, square in self.squares.items():
                if square.jumps_to and letter in "".join(rows) and list("".join(rows)).count(square.jumps_to) != 1:
                    raise QltermError(f"{letter} jumps to {square.jumps_to:.9}, so the map needs just one such tile.")
            maps[step] = tuple(rows)
        return maps

    def _lay_out(self, rows: tuple[str, ...]) -> None:
        self.rows, self.letters = rows, "".join(rows)
        self.starts = [state for state, letter in enumerate(self.letters) if letter in self.start_letters]
        self.initial_state_distrib = np.bincount(self.starts, minlength=len(self.letters)) / len(self.starts)
        ahead = [STRIDES[action] for action in self.actions]
        # A move can slip to its one side, go straight on, or slip to its other.
        self._turns = [((right, -down), (down, right), (-right, down)) for down, right in ahead]
        self._strides = {stride for turns in self._turns for stride in turns}
        self.P = [self._moves(state) for state in range(len(self.letters))]

    def _moves(self, state: int) -> list[list[tuple[float, int, float, bool]]]:
        square = self.squares[self.letters[state]]
        if self.letters[state] in "#C" or square.ends:
            paid = square.reward if self.exit_moves and square.ends else 0.0
            return [[(1.0, state, paid, True)]] * len(self.actions)
        if square.jumps_to:
            arrival, reward, ends = self._enter(self.letters.index(square.jumps_to))
            return [[(1.0, arrival, reward + square.reward, ends)]] * len(self.actions)
        as_meant = self.success_rate if square.success_rate is None else square.success_rate
        aside = (1 - as_meant) / 2
        ends_of = {stride: self._arrive(state, *stride) for stride in self._strides}
        if not aside:
            return [[(1.0, *ends_of[ahead])] for _, ahead, _ in self._turns]
        return [
            [(aside, *ends_of[one]), (as_meant, *ends_of[ahead]), (aside, *ends_of[other])]
            for one, ahead, other in self._turns
        ]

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
            state = self._beside(state, *STRIDES[MOVES[way]])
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
            return state, self.step_reward + (self.bump_reward if down or right else 0), False
        return self._enter(arrival)

    def _enter(self, arrival: int) -> tuple[int, float, bool]:
        square = self.squares[self.letters[arrival]]
        if square.jumps_to or (square.ends and self.exit_moves):  # it pays as it is left
            return arrival, self.step_reward, False
        fell = self.letters[arrival] == "C"
        return self.starts[0] if fell else arrival, self.step_reward + square.reward, square.ends

    def by_state(self, name: str) -> Any:
        """One field of `Square` for each state."""
        return np.array([getattr(self.squares[letter], name) for letter in self.letters])

    def view(self) -> View:
        kind = LineView if len(self.rows) == 1 and self.actions == (LEFT, RIGHT) else MapView
        return kind(self.rows, self.actions, legend_of(self.squares), self.wind if any(self.wind) else ())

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
        self.s, self.steps = state, self.steps + 1
        if self.keeps_time and self.steps in self.maps:
            self._lay_out(self.maps[self.steps])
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
    if square.jumps_to:
        return Tile("prize", label)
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
