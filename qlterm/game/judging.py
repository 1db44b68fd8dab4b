"""Judge an answer. Each team trains from 20 seeds and is scored exactly, so that luck earns nothing."""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from qlterm.analysis.exact import solve
from qlterm.analysis.scoring import Walks
from qlterm.effort import breathe
from qlterm.game.answers import shortest_way, state_of
from qlterm.game.goals import Quantity, stars_earned
from qlterm.game.level import MOST_STEPS, Level, Team, model_of
from qlterm.game.pieces import Answer
from qlterm.lab.draft import Draft
from qlterm.learning.batch import Seeds
from qlterm.learning.methods import METHODS
from qlterm.learning.policies import chances, greedy
from qlterm.learning.run import Run
from qlterm.learning.settings import COMMON
from qlterm.worlds.grid import DIRECTIONS
from qlterm.worlds.model import Bools, Floats
from qlterm.worlds.world import World, build

SEEDS = range(20)
PLAIN: dict[str, Any] = {"preset": "gentle", "epsilon_decay": 1, "epsilon_min": 0, "steps": MOST_STEPS}
WORLD_KNOBS = {"coin": "coin_reward", "step_reward": "step_reward", "success_rate": "success_rate"}  # as a draft's
NEAR = 0.05  # of the optimal value
FALL = -50  # a reward this bad is a fall


class Pupil(Run):
    """A run in the game. No piece that is placed should make it wait for the compiler."""

    tailored = False


def learner(world: World, settings: dict[str, Any]) -> Run:
    """ε is constant unless the settings say otherwise."""
    options = PLAIN | settings
    return Pupil(world, options | {"seed": 0, "epsilon_min": min(options["epsilon_min"], options.get("epsilon", 1))})


def draft_with(level: Level, team: Team, answer: Answer) -> Draft:
    draft = team.draft.with_numbers({WORLD_KNOBS[name]: value for name, value in answer.knobs if name in WORLD_KNOBS})
    for piece in answer.pieces:
        if piece.letter:
            draft = draft.painted(state_of(level, piece.spot), piece.letter)
    return draft


class Squad:
    """One team's penguins, in the world that an answer makes. Nothing is worked out until it is asked for."""

    def __init__(self, level: Level, team: Team, answer: Answer, seeds: range = SEEDS) -> None:
        self.level, self.team = level, team
        self.answer, self.seeds = answer, seeds
        self.draft, self.world = draft_with(level, team, answer), team.world
        if level.pieces or answer.values.keys() & WORLD_KNOBS:
            self.world = build(replace(self.draft.grid_recipe(), max_steps=team.world.max_steps))
        self.model = model_of(self.world)

    # Training

    @cached_property
    def settings(self) -> dict[str, Any]:
        return self.team.settings | {name: value for name, value in self.answer.knobs if name not in WORLD_KNOBS}

    @cached_property
    def untrained(self) -> Run:
        """With the signs in its table, and a budget that is less by what its dreams will cost."""
        run = learner(self.world, self.settings)
        run.use(replace(run.settings, steps=int(run.settings.last_step / self.price)))
        signs = [piece for piece in self.answer.pieces if piece.name == "sign"]
        tables = [run.q, *(run.memory[name] for name, array in run.declared_memory().items() if array.starts_as_table)]
        for table in tables:
            for sign in signs:
                table[..., state_of(self.level, sign.spot), DIRECTIONS.index(sign.facing)] += self.level.sign_hope
        return run

    @property
    def dreams(self) -> int:
        """For each real step."""
        planning = METHODS[self.settings.get("algorithm", COMMON["algorithm"].default)].settings.get("planning_steps")
        return self.settings.get("planning_steps", planning.default) if planning else 0

    @property
    def price(self) -> float:
        """Of one real step, with its dreams."""
        return 1 + self.level.dream_cost * self.dreams

    @cached_property
    def trained(self) -> Seeds:
        seeds = Seeds(self.untrained, self.seeds)
        while not seeds.done:
            breathe()
            seeds.advance()
        return seeds

    @cached_property
    def falls_in_training(self) -> Floats:
        """By seed: as many as the moves that it made can be expected to bring."""
        falls: Floats = (self.trained.arrays.visits * self.model.mean(self.falling)).sum(axis=(1, 2))
        return falls

    def falls(self) -> float:
        return float(np.mean(100 * self.falls_in_training / np.maximum(1, self.trained.episodes)))

    def steps_to_learn(self) -> float:
        """Until a seed's greedy policy is near optimal, looked at each time that the steps have grown by 4%."""
        run, limit = self.untrained, self.world.max_steps

        def worth(policies: Floats) -> Floats:
            values: Floats = Walks(self.model, policies, run.settings.gamma, limit).until(limit)["value"]
            return values

        best = worth(solve(self.model, run.settings.gamma, limit).policy[None])[0]
        seeds, needed = Seeds(run, self.seeds), np.full(len(self.seeds), -1)
        while (learning := np.flatnonzero(needed < 0)).size and not seeds.done:
            learned = learning[worth(greedy(seeds.arrays.q[learning])) >= best - NEAR * abs(best)]
            needed[learned] = seeds.steps[learned]
            breathe()
            seeds.advance(max(20, seeds.step // 25))
        return float(np.where(needed < 0, seeds.steps, needed).mean() * self.price)

    # Walking

    @cached_property
    def policies(self) -> Floats:
        """The chance of each move, by seed, state and action."""
        return greedy(self.trained.arrays.q, self.untrained.settings.epsilon if self.level.clumsy else 0.0)

    @cached_property
    def falling(self) -> Bools:
        """By outcome: into a hole, or off a cliff."""
        view, model = self.world.view, self.model
        holes = np.array([view.tile(*view.spot(state), state).kind == "hole" for state in range(model.shape[0])])
        falling: Bools = (model.reward <= FALL) | (model.terminated & holes[model.next_state])
        return falling

    def walks(self, **changes: Any) -> Any:
        """Each seed's exact walk, in the model with those changes."""
        limit = self.world.max_steps
        return Walks(replace(self.model, **changes), self.policies, 1.0, limit).until(limit)

    @cached_property
    def walked(self) -> Any:
        return self.walks()

    @cached_property
    def discounted(self) -> float:
        """What a walk is worth at the learner's own γ."""
        limit = self.world.max_steps
        return float(
            Walks(self.model, self.policies, self.untrained.settings.gamma, limit).until(limit)["value"].mean()
        )

    def share(self, outcomes: Bools) -> float:
        """Of the walkers, those to whom one of these ever happens."""
        return float(self.walks(won=outcomes, terminated=self.model.terminated | outcomes)["success"].mean())

    def total(self, by_outcome: Any) -> float:
        """What a walker can expect to add up of something."""
        return float(self.walks(reward=by_outcome.astype(np.float64))["gain"].mean())

    @cached_property
    def typical(self) -> int:
        """The seed that does neither best nor worst: the fair one to show."""
        order = np.lexsort((self.walked["gain"], self.walked["success"].round(2)))
        return int(order[len(order) // 2])


class Painted(Squad):
    """They learn nothing, and follow the arrows."""

    @cached_property
    def policies(self) -> Floats:
        arrows = shortest_way(self.level).copy()
        for piece in self.answer.pieces:
            arrows[state_of(self.level, piece.spot)] = DIRECTIONS.index(piece.facing)
        return chances(arrows, len(DIRECTIONS))[None]

    @cached_property
    def chances_of_a_win(self) -> Floats:
        """For a walker that sets out from each state."""
        chain = self.model.under(self.policies[0])
        wins, values = chain.mean(chain.won)[:, 0], np.zeros(chain.shape[0])
        for _ in range(self.world.max_steps):
            before, values = values, wins + chain.by_move(chain.carry * values[chain.next_state])[:, 0]
            if (values - before).max() < 1e-12:
                break
        return values


class Try:
    """An answer, and all that comes of it."""

    def __init__(self, level: Level, answer: Answer, seeds: range = SEEDS) -> None:
        self.level, self.answer = level, answer
        squad = Painted if "arrow" in level.pieces else Squad
        self.squads = {team.name: squad(level, team, answer, seeds) for team in level.teams}
        self.values: dict[Quantity, float] = {}  # those that have been asked for

    def value(self, quantity: Quantity) -> float:
        if quantity not in self.values:
            assert quantity.measure.of is not None
            squads = [self.squads[quantity.team]] if quantity.team else self.squads.values()
            worst = min(map(quantity.measure.of, squads), key=quantity.rank)
            self.values[quantity] = round(float(worst), 9)
        return self.values[quantity]

    @cached_property
    def stars(self) -> int:
        return stars_earned(self.level.stars, self.value)
