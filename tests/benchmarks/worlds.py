"""Every built-in world, beside the tutorial loop on that world."""

import time
from pathlib import Path
from statistics import median

import gymnasium
import numpy as np

import qlterm
from qlterm.worlds.catalog import open_world
from qlterm.worlds.names import BUILT_IN
from tests.benchmarks.common import WORK, heading, row
from tests.benchmarks.speed import rate


def row_finder(world):
    """The way that tutorials take: a state is its own index, and an observation is binned with NumPy."""
    if not world.numbering.ranges:
        return lambda observation: observation
    low, high = np.array(world.numbering.ranges).T
    bins = np.array(world.numbering.sizes)
    return lambda observation: tuple(np.clip(((observation - low) / (high - low) * bins).astype(int), 0, bins - 1))


def tutorial_loop(world, steps=60_000):
    env = gymnasium.make(world.recipe.env_id, max_episode_steps=world.max_steps, **world.recipe.args)
    dice, find = np.random.default_rng(0), row_finder(world)
    q = np.zeros((*world.numbering.sizes, world.shape[1]))
    masks = None
    if world.model and not world.model.allowed.all():
        masks, q[~world.model.allowed] = list(world.model.allowed.astype(np.int8)), -np.inf
    state = find(env.reset(seed=0)[0])
    start = time.perf_counter()
    for _ in range(steps):
        explores = dice.random() < WORK["epsilon"]
        action = env.action_space.sample(masks and masks[state]) if explores else int(q[state].argmax())
        observation, reward, ended, cut, _ = env.step(action)
        after = find(observation)
        q[state][action] += WORK["alpha"] * (reward + WORK["gamma"] * q[after].max() * (not ended) - q[state][action])
        state = find(env.reset()[0]) if ended or cut else after
    return steps / (time.perf_counter() - start)


def main(folder: Path):
    heading("World", "Tutorial loop", "qlterm", "× tutorial")
    for name in BUILT_IN:
        world = open_world(name)
        qlterm.train(world, steps=1)
        theirs, ours = map(
            median, zip(*((tutorial_loop(world), rate(world, 20_000_000)) for _ in range(5)), strict=True)
        )
        row(name, f"{theirs / 1e6:.3f} M", f"{ours / 1e6:.1f} M", f"{ours / theirs:.0f}")
