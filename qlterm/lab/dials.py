"""What can be turned while a world is being solved: the method, γ, and the world's own numbers."""

from dataclasses import dataclass, replace
from enum import Enum
from typing import Any, NamedTuple

from gymnasium.envs.toy_text import FrozenLakeEnv

from qlterm.lab.draft import Draft
from qlterm.learning.settings import COMMON
from qlterm.worlds.catalog import open_world
from qlterm.worlds.families import known_class
from qlterm.worlds.world import GRID, World, build

REWARDS = (-100, -10, -5, -3, -2, -1, -0.5, -0.2, -0.1, -0.04, -0.01, 0, 0.01, 0.1, 0.5, 1, 2, 5, 10, 100)
SLIPS = (0, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 2 / 3, 0.9)
GAMMAS = sorted({0.1, *COMMON["gamma"].ladder})
TILES = {"goal": "G", "hole": "H"}


class Plan(Enum):
    """A way of working values out."""

    VALUE_ITERATION = "value iteration"
    POLICY_ITERATION = "policy iteration"
    EVALUATE_RANDOM = "evaluate: random"
    EVALUATE_OWN = "evaluate: your run"


class Dial(NamedTuple):
    """One thing to turn, and where it stands."""

    name: str
    value: Any
    rungs: tuple[Any, ...]

    def beside(self, up: bool) -> Any:
        """The next rung that way. Methods go round, and numbers stop."""
        if isinstance(self.value, Plan):
            return self.rungs[(self.rungs.index(self.value) + (1 if up else -1)) % len(self.rungs)]
        beyond = [rung for rung in self.rungs if (rung - self.value) * (1 if up else -1) > 1e-9]
        return beyond[0 if up else -1] if beyond else self.value


@dataclass(frozen=True)
class Problem:
    """A world and a γ, and the way in which they are to be solved."""

    world: World
    gamma: float
    plan: Plan
    plans: tuple[Plan, ...]  # on offer

    @classmethod
    def of(cls, world: World, gamma: float, plan: Plan, has_a_policy: bool) -> "Problem":
        """A world that changes is taken as it is now."""
        if world.changes:
            args = world.recipe.args | {"rows": list(world.view.rows), "changes": []}
            world = build(replace(world.recipe, args=args, since=0, max_steps=world.max_steps))
        plans = tuple(one for one in Plan if has_a_policy or one is not Plan.EVALUATE_OWN)
        return cls(world, gamma, plan if plan in plans else Plan.EVALUATE_RANDOM, plans)

    @property
    def dials(self) -> list[Dial]:
        world = self.world
        dials = [Dial("method", self.plan, self.plans), Dial("γ", self.gamma, tuple(GAMMAS))]
        dials += [Dial(name, getattr(world.env.unwrapped, name), rungs) for name, rungs in world.family.dials.items()]
        if world.recipe.env_id != GRID and known_class(world.recipe.env_id) is not FrozenLakeEnv:
            return dials
        draft = Draft.of(world)
        dials += [Dial("slip", 1 - draft.success_rate, SLIPS), Dial("step reward", draft.step_reward, REWARDS)]
        there = [tile for tile, letter in TILES.items() if letter in "".join(draft.rows)]
        return dials + [Dial(f"{tile} reward", draft.number(f"{tile}_reward"), REWARDS) for tile in there]

    def turned(self, dial: Dial, up: bool) -> "Problem":
        value = dial.beside(up)
        if dial.name == "method":
            return replace(self, plan=value)
        if dial.name == "γ":
            return replace(self, gamma=value)
        if dial.name in self.world.family.dials:
            return replace(self, world=open_world(self.world, env_args={dial.name: value}))
        numbers = (
            {"success_rate": round(1 - value, 12)} if dial.name == "slip" else {dial.name.replace(" ", "_"): value}
        )
        recipe = Draft.of(self.world).with_numbers(numbers).grid_recipe()
        return replace(self, world=build(replace(recipe, max_steps=self.world.max_steps)))
