"""Walk a policy through the real Gymnasium environment: for playback and for sampled scores."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from qlterm.effort import breathe
from qlterm.worlds.model import Ints
from qlterm.worlds.world import World

Result = Literal["won", "lost", "ended", "timed out"]  # it has merely ended where it is not known what a win is


class Stride(NamedTuple):
    """Where a walker stands, and how it got there. An episode opens with a stride of `time` 0."""

    state: int
    action: int
    reward: float
    time: int
    gain: float
    result: Result | None


@dataclass(frozen=True)
class Sample:
    """What came of some episodes in the real environment."""

    episodes: int
    mean_reward: float
    std_reward: float
    success: float | None  # None where it is not known what a win is


def walk(world: World, policy: Ints | None, seed: int) -> Iterator[Stride]:
    """Episodes without end of a policy, which is an action for each state; with none, of random moves."""
    env = world.seeded(world.env, seed)
    numbering = world.numbering
    dice = np.random.default_rng([seed, 1])
    choices = None if policy is None else policy.tolist()
    while True:
        state, gain = numbering.state(env.reset()[0]), 0.0
        yield Stride(state, -1, 0.0, 0, gain, None)
        for time in range(1, world.max_steps + 1):
            action = int(dice.integers(numbering.actions)) if choices is None else choices[state]
            observation, paid, terminated, truncated, _ = env.step(action + numbering.first_action)
            state, reward = numbering.state(observation), float(paid)
            result: Result | None = "timed out" if truncated or time == world.max_steps else None
            if terminated:
                result = (
                    "ended" if not world.has_wins else "won" if world.family.is_won(env.unwrapped, reward) else "lost"
                )
            yield Stride(state, action, reward, time, gain := gain + reward, result)
            if result:
                break


def sample(world: World, policy: Ints, episodes: int | None = None, seed: int = 0, most_steps: int = 100_000) -> Sample:
    """By default 100 episodes, or 20,000 where there is no model; fewer if they take over `most_steps`."""
    wanted = episodes or (100 if world.model else 20_000)
    count = 0
    wins = 0
    mean = 0.0
    squares = 0.0
    for steps, stride in enumerate(walk(world, policy, seed)):
        if steps % 500 == 0:
            breathe()
        if stride.result:  # Welford's running mean and variance
            count = count + 1
            wins = wins + (stride.result == "won")
            gap = stride.gain - mean
            mean += gap / count
            squares += gap * (stride.gain - mean)
            if count == wanted or (episodes is None and steps > most_steps):
                break
    return Sample(count, mean, (squares / count) ** 0.5, wins / count if world.has_wins else None)
