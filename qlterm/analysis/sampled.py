"""Walk a policy through the real Gymnasium environment: for playback and for sampled scores."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from typing import Any, Literal, NamedTuple

import numpy as np

from qlterm.effort import breathe
from qlterm.learning.policies import greedy_actions
from qlterm.worlds.model import Floats, Ints
from qlterm.worlds.world import World
from qlterm.worlds.wrapping import Env, take

Result = Literal["won", "lost", "ended", "timed out"]  # it has merely ended where it is not known what a win is


class Stride(NamedTuple):
    """Where a walker stands, and how it got there. An episode opens with a stride of `time` 0."""

    state: int
    action: int
    reward: float
    time: int
    gain: float
    result: Result | None
    observation: Any


@dataclass(frozen=True)
class Sample:
    """What came of some episodes in the real environment."""

    episodes: int
    mean_reward: float
    std_reward: float
    success: float | None  # None where it is not known what a win is


def walk(
    world: World, policy: Ints | Floats | None, seed: int, q: Floats | None = None, env: Env | None = None
) -> Iterator[Stride]:
    """Episodes without end of a policy, which is an action or a row of chances for each state; or of random moves.

    Where a mask rules the policy's action out, `q` chooses among the rest. `env` is one that is seeded already.
    """
    env = env or world.seeded(world.env, seed)
    numbering, mask_of = world.numbering, world.mask_reader(env)
    dice, model = np.random.default_rng([seed, 1]), world.model
    choices = policy.tolist() if policy is not None and policy.ndim == 1 else None
    sums = policy.cumsum(axis=1) if policy is not None and policy.ndim == 2 else None

    def choose(state: int, info: Any) -> int:
        mask = mask_of(info)
        if choices is not None and (mask is None or mask[choices[state]]):
            return int(choices[state])
        if sums is not None:
            drawn = int(sums[state].searchsorted(dice.random() * sums[state, -1], "right"))
            if mask is None or mask[drawn]:
                return drawn
        if mask is None:
            mask = model.allowed[state] if model else np.ones(numbering.actions, bool)
        allowed = np.flatnonzero(mask)
        return int(allowed[dice.integers(len(allowed)) if q is None else greedy_actions(q[state, allowed])])

    steps = count()
    while True:
        observation, info = world.reset(env)
        state, gain = numbering.state(observation), 0.0
        yield Stride(state, -1, 0.0, 0, gain, None, observation)
        for time in range(1, world.max_steps + 1):
            if next(steps) % 500 == 499:
                breathe()
            action = choose(state, info)
            observation, reward, terminated, truncated, info = take(env, action + numbering.first_action)
            state = numbering.state(observation)
            result: Result | None = None
            if terminated:
                won = world.has_wins and world.family.is_won(env.unwrapped, reward)
                result = "won" if won else "lost" if world.has_wins else "ended"
            elif truncated or time == world.max_steps:
                result = "won" if world.family.lasting_wins else "timed out"
            yield Stride(state, action, reward, time, gain := gain + reward, result, observation)
            if result:
                break


def sample(
    world: World, policy: Ints | Floats, episodes: int | None = None, seed: int = 0, most_steps: int = 100_000,
    q: Floats | None = None,
) -> Sample:  # fmt: skip
    """By default 100 episodes, or 20,000 where they are brief or there is no model; fewer beyond `most_steps`."""
    wanted = episodes or world.family.episodes or (100 if world.model else 20_000)
    done = 0
    wins = 0
    mean = 0.0
    squares = 0.0
    for steps, stride in enumerate(walk(world, policy, seed, q)):
        if stride.result:  # Welford's running mean and variance
            done = done + 1
            wins = wins + (stride.result == "won")
            gap = stride.gain - mean
            mean += gap / done
            squares += gap * (stride.gain - mean)
            if done == wanted or (episodes is None and steps > most_steps):
                break
    return Sample(done, mean, (squares / done) ** 0.5, wins / done if world.has_wins else None)
