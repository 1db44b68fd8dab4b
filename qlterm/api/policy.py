"""A learned table, and what can be done with it."""

import os
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Unpack

import gymnasium
import numpy as np

from qlterm.analysis.audit import open_audited
from qlterm.analysis.diagnosis import diagnose
from qlterm.analysis.evidence import Evidence
from qlterm.analysis.exact import Exact, exact
from qlterm.analysis.finding import Finding, headline
from qlterm.analysis.prediction import Premises, true_values
from qlterm.analysis.sampled import sample
from qlterm.analysis.scoring import score
from qlterm.api.progress import progress_line
from qlterm.api.signatures import with_world_options
from qlterm.effort import StoppedError, stoppable
from qlterm.errors import QltermError
from qlterm.learning.history import History
from qlterm.learning.options import checked
from qlterm.learning.policies import greedy_actions
from qlterm.learning.run import Run
from qlterm.learning.settings import Settings
from qlterm.storage import exports, files, saves
from qlterm.words import dimensions
from qlterm.worlds.catalog import Source
from qlterm.worlds.model import Floats
from qlterm.worlds.options import WorldOptions, check_names
from qlterm.worlds.world import World

File = str | os.PathLike[str]


# Endings that promise a kind of file which a save is not.
UNWRITTEN = (
    ".pkl", ".pickle", ".joblib", ".txt", ".tsv", ".xlsx", ".xls", ".ods", ".mat", ".h5", ".parquet", ".toml", ".yaml",
    ".jpg", ".jpeg", ".gif", ".pdf", ".html", ".md", ".py",
)  # fmt: skip
HEADLINE_SECONDS = 0.1  # the longest that a save waits for its score


def is_export(path: Path) -> bool:
    """By its ending. One that promises a kind of file that we do not write is refused."""
    if path.suffix.lower() in exports.PICTURES:
        raise QltermError(f"A save is not a {path.suffix}: use .npz. `qlterm export` draws the board of a save.")
    if path.suffix.lower() in UNWRITTEN:
        raise QltermError(
            f"qlterm does not write {path.suffix}: use .npz, or {', '.join(exports.FORMATS)} for the table."
        )
    return path.suffix.lower() in exports.FORMATS


class Policy:
    """A table with its world, its settings and its history. `train` and `load` make one."""

    def __init__(self, run: Run, notes: Sequence[str] = (), file: Path | None = None) -> None:
        self.run = run
        self.notes = list(notes)  # on how its file was understood
        self.file = file  # the save that it was loaded from
        self.seconds = 0.0  # spent training since it was made or loaded, without compiling

    def __repr__(self) -> str:
        return f"<Policy: {self.run.method.title} on {self.world.title}, {self.episodes:,} episodes>"

    def _repr_html_(self) -> str:
        from qlterm.ui.notebook import policy_html

        return policy_html(self)

    @property
    def q(self) -> Floats:
        """States by actions, in Gymnasium's numbering. For REINFORCE, the action preferences."""
        return self.run.q

    @property
    def v(self) -> Floats:
        """Each state's value: that of its best action, or under a fixed policy its own."""
        return np.asarray(self.run.q.max(axis=1))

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
        return exact(model, self.run.played, self.settings.gamma, self.world.max_steps) if model else None

    @property
    def value_error(self) -> float | None:
        """The largest distance from the optimal values, over the states that the agent can act in.

        Under a fixed policy, it is from that one's true values. None without a model, for a policy or preferences,
        and where the values are unbounded.
        """
        if self.run.predicts:
            truth = true_values(Premises.of(self.run))
            return None if truth is None else float(np.nanmax(np.abs(self.v - truth)))
        return Evidence(self.run, self.world.model, may_try=False).value_error if self.world.model else None

    def act(self, observation: Any, action_mask: Any = None) -> int:
        """The greedy action, the lowest of several, for an observation as the environment gives it.

        Masks that were met in training are kept to. Pass `action_mask` for a state that it may never have met.
        """
        numbering, table = self.world.numbering, self.run.chances() if self.run.predicts else self.q
        allowed = np.arange(numbering.actions) if action_mask is None else np.flatnonzero(action_mask)
        return int(allowed[greedy_actions(table[numbering.state(observation), allowed])]) + numbering.first_action

    def diagnose(self) -> Finding | None:
        """Why learning stalled or how good the policy is, where there is something to say.

        It tries a mend on a copy before it offers one, which can take a few seconds.
        """
        return diagnose(self.run)

    def save(self, path: File, *, replace: bool = True) -> None:
        """Write all that `load` and a resume need; to a name with an export's ending, just the table."""
        if is_export(path := Path(path).expanduser()):
            self.export(path, replace=replace)
        else:
            files.write(path, saves.encode(self.run, self.headline()), replace=replace)

    def export(self, path: File, *, replace: bool = True) -> None:
        """Write just the table, as `.csv`, `.npy` or `.json`. Under a fixed policy, that is its state values."""
        path = Path(path).expanduser()
        table = self.v if self.run.predicts else self.q
        files.write(path, exports.export(table, self.world, path.suffix.lower()), replace=replace)

    def headline(self) -> str:
        """The greedy policy's exact score in two words, for lists of saves. Empty unless that is quick to find."""
        if model := self.world.model:
            deadline = cache(lambda: time.monotonic() + HEADLINE_SECONDS)  # from the first breath, after any compiling
            with suppress(StoppedError), stoppable(lambda: time.monotonic() > deadline()):
                return headline(model, score(model, self.run.chances(), 0.0, self.world.max_steps))
        return ""


@dataclass(frozen=True)
class Evaluation:
    """A greedy policy's returns in the real environment, and its exact scores where there is a model."""

    world: str
    episodes: int
    mean_reward: float
    std_reward: float
    success: float | None  # None where it is not known what a win is
    exact: Exact | None
    gamma: float
    value_error: float | None


def placed(policy: Policy, source: Source | None, options: WorldOptions) -> World:
    """The world that `source` and `options` mean for a policy.

    A user's own environment, passed or named again, keeps the world options that it was trained with.
    A table's bins go with it anywhere.
    """
    check_names(options)
    recipe = policy.world.recipe
    given: Any = {name: value for name, value in options.items() if value is not None}
    kept: Any = {"bins": recipe.bins, "ranges": recipe.ranges}
    name = recipe.env_id or recipe.name.rpartition(":")[2]
    named_again = recipe.foreign and isinstance(source, str) and source.rpartition(":")[2] == name
    if named_again or (isinstance(source, gymnasium.Env) and recipe.env_id is None):
        args = dict(given.pop("env_args", {}))
        kept |= {"env_args": recipe.args | args if named_again else args, "action_mask": recipe.action_mask}
        kept |= {
            "reset_options": recipe.reset_options,
            "max_steps": None if "max_episode_steps" in args else recipe.max_steps,
        }
    world = open_audited(policy.world, **options) if source is None else open_audited(source, **kept | given)
    if world.shape != policy.q.shape:
        found, needed = dimensions(policy.q.shape), dimensions(world.shape)
        raise QltermError(f"The table does not fit {world.title}: {found} found, {needed} needed.")
    return world


def moved(policy: Policy, world: World, gamma: float | None = None) -> Policy:
    """A copy in `world`: the whole run if that and γ are its own, or else the table at the start of a new one."""
    gamma = policy.settings.gamma if gamma is None else checked({"gamma": gamma})["gamma"]
    if not world.is_like(policy.world) or gamma != policy.settings.gamma:
        world = world.at(policy.world.recipe.since)
        run = Run(world, policy.run.options | {"gamma": gamma, "initial_q": 0.0}, policy.q, policy.run.holds)
        return Policy(run, policy.notes)
    run = policy.run.copy()
    run.place(world)
    return Policy(run, policy.notes, policy.file)


@with_world_options
def evaluate(
    policy: Policy,
    world: Source | None = None,
    *,
    episodes: int | None = None,
    seed: int = 0,
    gamma: float | None = None,
    progress: bool | None = None,
    **options: Unpack[WorldOptions],
) -> Evaluation:
    """Score the greedy policy in its own world or another: by default over 100 episodes, more without a model."""
    counts = checked({"episodes": episodes, "seed": seed})
    if counts.get("episodes") == 0:
        raise QltermError("episodes must be 1 or more, not 0.")
    if not isinstance(policy, Policy):
        raise QltermError("evaluate takes a Policy: qlterm.evaluate(qlterm.load(path)) scores a file.")
    policy = moved(policy, placed(policy, world, options), gamma)
    with progress_line("evaluating", progress):
        found = sample(policy.world, policy.run.played, counts.get("episodes"), counts.get("seed", 0), q=policy.q)
    scores = policy.exact, policy.settings.gamma, policy.value_error
    return Evaluation(policy.world.title, found.episodes, found.mean_reward, found.std_reward, found.success, *scores)
