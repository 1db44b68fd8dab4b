"""A map while it is being edited. Every edit makes a new draft, so undo is a list of them."""

from dataclasses import dataclass, field, replace
from typing import Any

from qlterm.analysis.exact import solve
from qlterm.analysis.finding import percent
from qlterm.errors import QltermError
from qlterm.learning.presets import resolve
from qlterm.schema import check_range
from qlterm.worlds.catalog import known_recipe
from qlterm.worlds.files import world_file
from qlterm.worlds.grid import SQUARES, legend_of, read_squares
from qlterm.worlds.maps import LAKE, MAX_SIDE, random_lake
from qlterm.worlds.views import COMPASS, MapView
from qlterm.worlds.world import GRID, Recipe, World, build

COIN = "$"
MOST_REWARD = 1000
RANGES = {"height": (1, MAX_SIDE), "width": (1, MAX_SIDE), "success_rate": (0, 1)}
EDITED = ("rows", "success_rate", "step_reward", "tiles", "wind")
REWARDS = {"goal_reward": "G", "hole_reward": "H", "coin_reward": COIN}


@dataclass(frozen=True)
class Draft:
    """A grid world, in the terms in which the editor changes it."""

    name: str
    rows: tuple[str, ...]
    success_rate: float = 1.0
    step_reward: float = 0.0
    tiles: dict[str, Any] = field(default_factory=dict)
    wind: tuple[int, ...] = ()
    gamma: float | None = None
    max_steps: int | None = None
    labels: dict[str, str] = field(default_factory=dict)
    more: dict[str, Any] = field(default_factory=dict)  # a world file's other keys, which the editor leaves alone
    since: int = 0  # in a world that changes: the step from which `rows` hold
    first: tuple[str, ...] = ()  # and the map that it begins with, if that is another

    @classmethod
    def of(cls, world: World) -> "Draft":
        """Of a lake, a grid or the cliff; for any other world, a new lake."""
        recipe, env = world.recipe, world.env.unwrapped
        if recipe.env_id == GRID:
            args: dict[str, Any] = recipe.args | {"rows": tuple(recipe.args["rows"]), "wind": world.view.wind}
            args.pop("render_mode", None)
            edited = {name: args.pop(name) for name in EDITED if name in args}
            if recipe.since:
                edited |= {"since": recipe.since, "first": edited["rows"], "rows": world.view.rows}
            return cls(
                world.name, gamma=recipe.gamma, max_steps=recipe.max_steps, labels=recipe.labels, more=args, **edited
            )
        if world.model is None or not isinstance(world.view, MapView):
            return cls("lake", tuple(random_lake(6, 1)))
        rate = float(world.model.as_meant(world.model.probability)[world.model.likeliest_start, 0])
        draft = cls(world.name, world.view.rows, rate, max_steps=recipe.max_steps, labels=recipe.labels)
        if type(env).__name__ == "CliffWalkingEnv":
            return replace(draft, step_reward=-1, tiles={"G": {"reward": 0, "label": "goal"}, "C": {"reward": -99}})
        goal, hole, step = recipe.args.get("reward_schedule", (1, 0, 0))
        return draft.with_numbers({"step_reward": step, "goal_reward": goal - step, "hole_reward": hole - step})

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows), len(self.rows[0])

    @property
    def view(self) -> MapView:
        return MapView(self.rows, COMPASS, legend_of(read_squares(self.tiles)), self.wind)

    @property
    def lake(self) -> bool:
        """Whether Gymnasium's own FrozenLake can be this world."""
        letters = set("".join(self.rows))
        plain = not (self.step_reward or self.wind or self.more or {letter.upper() for letter in self.tiles} & letters)
        return plain and self.gamma is None and letters <= set(LAKE)

    def number(self, name: str) -> float:
        if name in REWARDS:
            usual = SQUARES[REWARDS[name]].reward if name != "coin_reward" else 0.1
            return float(self.tiles.get(REWARDS[name], {}).get("reward", usual))
        return self.shape[name == "width"] if name in ("height", "width") else float(getattr(self, name))

    def painted(self, state: int, letter: str) -> "Draft":
        row, column = divmod(state, self.shape[1])
        rows = list(self.rows)
        rows[row] = rows[row][:column] + letter + rows[row][column + 1 :]
        tiles = {COIN: {"reward": self.number("coin_reward")}} | self.tiles if letter == COIN else self.tiles
        return replace(self, rows=tuple(rows), tiles=tiles)

    def with_numbers(self, numbers: dict[str, Any]) -> "Draft":
        """With any of height, width, success_rate, step_reward and the REWARDS, as numbers or as text."""
        draft = self
        for name, given in numbers.items():
            try:
                value = float(given)
            except ValueError:
                raise QltermError(f"{given} is not a number.") from None
            check_range(name.replace("_", " "), value, *RANGES.get(name, (-MOST_REWARD, MOST_REWARD)))
            if name == "height":
                draft = draft._resized(int(value), draft.shape[1])
            elif name == "width":
                draft = draft._resized(draft.shape[0], int(value))
            elif name not in REWARDS:
                draft = replace(draft, **{name: value})  # type: ignore[arg-type]
            elif value != draft.number(name):
                tile = draft.tiles.get(REWARDS[name], {}) | {"reward": value}
                draft = replace(draft, tiles=draft.tiles | {REWARDS[name]: tile})
        return draft

    def _resized(self, height: int, width: int) -> "Draft":
        rows = [row[:width].ljust(width, "F") for row in [*self.rows, *[""] * height][:height]]
        return replace(self, rows=tuple(rows), wind=(*self.wind, *[0] * width)[:width] if self.wind else ())

    def randomised(self, seed: int) -> "Draft":
        """A solvable lake of the same size: a staircase from corner to corner is kept clear."""
        height, width = self.shape
        size = max(height, width, 2)
        draft = replace(self, rows=tuple(row[:width] for row in random_lake(size, seed)[:height]))
        if height != width:
            row = column = 0
            while (row, column) != (height - 1, width - 1):
                down = column == width - 1 or (row < height - 1 and (row + 1) * width <= (column + 1) * height)
                row, column = row + down, column + (not down)
                draft = draft.painted(row * width + column, "F")
        return draft.painted(height * width - 1, "G").painted(0, "S")

    def grid_recipe(self) -> Recipe:
        args = {"rows": list(self.rows), "success_rate": self.success_rate, "step_reward": self.step_reward}
        args |= {"wind": list(self.wind)} if self.wind else {}
        args |= {"tiles": self.tiles} | self.more
        if self.since:
            edited = {"step": self.since, "rows": list(self.rows)}
            changes = [edited if change["step"] == self.since else change for change in self.more["changes"]]
            args |= {"rows": list(self.first), "changes": changes}
        return Recipe(self.name, GRID, args, self.max_steps, self.gamma, self.labels, since=self.since)

    def world(self) -> World:
        """Refused if no goal can be reached."""
        recipe = self.grid_recipe()
        if self.lake:
            slip: dict[str, Any] = {"is_slippery": False}
            if self.success_rate < 1:
                slip = {"is_slippery": True, "success_rate": self.success_rate}
            recipe = replace(recipe, env_id="FrozenLake-v1", args={"desc": list(self.rows)} | slip, limit_by_map=True)
        world = build(replace(recipe, name=f"{self.name}, edited" if known_recipe_name(self.name) else self.name))
        assert world.model is not None
        if world.model.path is None and not (world.changes or (self.more and not world.model.won.any())):
            raise QltermError(
                "The goal cannot be reached." if world.model.won.any() else "There is no goal: paint one with g."
            )
        return world

    def file(self) -> tuple[str, str]:
        """The suffix and the text to save: a world file wherever a plain map would lose something."""
        if self.lake and self.success_rate == 1 and self.max_steps is None and not self.labels:
            return ".map", "".join(row + "\n" for row in self.rows)
        return ".toml", world_file(self.grid_recipe())


def known_recipe_name(name: str) -> bool:
    return ":" in name or ("." not in name and known_recipe(name) is not None)


def outlook(world: World) -> str:
    """How an optimal policy would fare."""
    model, gamma = world.model, resolve(world, {"seed": 0}).gamma
    assert model is not None
    best = solve(model, gamma, world.max_steps).score
    if model.path is None:
        return f"No goal can be reached. An optimal policy earns {best.expected_return:.3g}."
    earns = "" if model.judged_by_wins else f" and earns {best.expected_return:.3g}"
    return f"The goal is {model.path} steps away. An optimal policy wins {percent(best.success)}{earns}."
