"""A learned table, and what can be done with it."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Unpack

import gymnasium

from qlterm.analysis.diagnosis import diagnose
from qlterm.analysis.exact import Exact, exact, greedy, score
from qlterm.analysis.finding import Finding, percent
from qlterm.analysis.sampled import sample
from qlterm.errors import QltermError
from qlterm.learning.history import History
from qlterm.learning.run import Run
from qlterm.learning.settings import Settings
from qlterm.storage import files, saves, tables
from qlterm.worlds.catalog import Source, WorldOptions, open_world
from qlterm.worlds.model import Floats
from qlterm.worlds.world import World

File = str | os.PathLike[str]


def is_export(path: Path) -> bool:
    """By its ending. One that promises a kind of file that we do not write is refused."""
    if path.suffix.lower() in (".pkl", ".pickle", ".txt", ".tsv", ".xlsx"):
        raise QltermError(
            f"qlterm does not write {path.suffix}: use .npz, or {', '.join(tables.FORMATS)} for the table."
        )
    return path.suffix.lower() in tables.FORMATS


class Policy:
    """A table with its world, its settings and its history. `train` and `load` make one."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self.seconds = 0.0  # spent training since it was made or loaded, without compiling

    def __repr__(self) -> str:
        return f"<Policy: {self.run.method.title} on {self.world.title}, {self.episodes:,} episodes>"

    @property
    def q(self) -> Floats:
        """States by actions, in Gymnasium's numbering. For REINFORCE, the action preferences."""
        return self.run.q

    @property
    def world(self) -> World:
        return self.run.world

    @property
    def settings(self) -> Settings:
        """Every setting, those that the preset chose included."""
        return self.run.settings

    @property
    def history(self) -> History:
        return self.run.history

    @property
    def episodes(self) -> int:
        return self.run.episode

    @property
    def steps(self) -> int:
        return self.run.step

    @property
    def exact(self) -> Exact | None:
        """The greedy policy's exact scores; None for a world without a model."""
        model = self.world.model
        return exact(model, self.q, self.settings.gamma, self.world.max_steps) if model else None

    def act(self, observation: Any) -> int:
        """The greedy action, the lowest of several."""
        numbering = self.world.numbering
        return int(self.q[numbering.state(observation)].argmax()) + numbering.first_action

    def diagnose(self) -> Finding | None:
        """Why learning stalled or how good the policy is, where there is something to say."""
        return diagnose(self.run)

    def save(self, path: File) -> None:
        """Write all that `load` and a resume need; to a name with an export's ending, just the table."""
        if is_export(path := Path(path).expanduser()):
            self.export(path)
        else:
            files.write(path, saves.encode(self.run, self.headline()))

    def export(self, path: File) -> None:
        """Write just the table, as `.csv`, `.npy` or `.json`."""
        path = Path(path).expanduser()
        files.write(path, tables.export(self.q, self.world, path.suffix.lower()))

    def headline(self) -> str:
        """The greedy policy's score in two words."""
        if (model := self.world.model) is None:
            recent = self.history.recent
            return f"about {recent.mean():.2g}" if len(recent) else ""
        own = score(model, greedy(self.q), 0.0, self.world.max_steps)
        return f"wins {percent(own.success)}" if model.judged_by_wins else f"return {own.expected_return:.4g}"


@dataclass(frozen=True)
class Evaluation:
    """A greedy policy's returns in the real environment, and its exact scores where there is a model."""

    world: str
    episodes: int
    mean_reward: float
    std_reward: float
    success: float
    exact: Exact | None


def placed(policy: Policy, source: Source | None, options: WorldOptions) -> World:
    """The world that `source` and `options` mean for a policy.

    A user's own environment, passed or named again, keeps the world options that it was trained with.
    """
    recipe = policy.world.recipe
    named_again = recipe.foreign and isinstance(source, str) and source.rpartition(":")[2] == recipe.env_id
    if named_again or (isinstance(source, gymnasium.Env) and recipe.env_id is None):
        args = recipe.args | dict(options.get("env_args") or {})
        options = options | {"max_steps": options.get("max_steps") or recipe.max_steps, "env_args": args}
    world = open_world(policy.world if source is None else source, **options)
    if world.shape != policy.q.shape:
        found, needed = ("x".join(map(str, shape)) for shape in (policy.q.shape, world.shape))
        raise QltermError(f"The table does not fit {world.title}: {found} found, {needed} needed.")
    return world


def moved(policy: Policy, world: World) -> Policy:
    """A copy in `world`: the whole run if that is its own world, or else the table at the start of a new one."""
    if not world.is_like(policy.world):
        return Policy(Run(world, policy.run.options | {"gamma": policy.settings.gamma, "initial_q": 0.0}, policy.q))
    run = policy.run.copy()
    run.world = world
    run.configure()
    return Policy(run)


def evaluate(
    policy: Policy,
    world: Source | None = None,
    *,
    episodes: int | None = None,
    seed: int = 0,
    **options: Unpack[WorldOptions],
) -> Evaluation:
    """Score the greedy policy in its own world or another: by default over 100 episodes, more without a model."""
    if episodes is not None and episodes < 1:
        raise QltermError(f"episodes must be 1 or more, not {episodes}.")
    if not isinstance(policy, Policy):
        raise QltermError("evaluate takes a Policy: qlterm.evaluate(qlterm.load(path)) scores a file.")
    policy = moved(policy, place := placed(policy, world, options))
    found = sample(place, policy.q, episodes, seed)
    return Evaluation(place.title, found.episodes, found.mean_reward, found.std_reward, found.success, policy.exact)
