"""Q-learning steps per second of what a user would pick instead of qlterm.

    python peers.py [NAME ...]

Same work for all: slippery FrozenLake 8x8, alpha 0.1, gamma 0.99, epsilon 0.5, episodes cut at
200 steps, one update per step. Compile time is left out. Prints one JSON object.
"""

import json
import sys
import time

import gymnasium as gym
import numpy as np

ALPHA, GAMMA, EPSILON = 0.1, 0.99, 0.5


def tutorial_loop(steps: int = 200_000) -> float:
    """The NumPy loop over env.step that tutorials teach."""
    env, rng, q = gym.make("FrozenLake8x8-v1"), np.random.default_rng(0), np.zeros((64, 4))
    state, _ = env.reset(seed=0)
    start = time.perf_counter()
    for _ in range(steps):
        action = env.action_space.sample() if rng.random() < EPSILON else int(q[state].argmax())
        after, reward, ended, cut, _ = env.step(action)
        q[state, action] += ALPHA * (reward + GAMMA * q[after].max() * (not ended) - q[state, action])
        state = env.reset()[0] if ended or cut else after
    return steps / (time.perf_counter() - start)


def table_rl_loop(steps: int = 100_000) -> float:
    """The table-rl library's Q-learner."""
    from table_rl import explorers, learners, step_size_schedulers

    env = gym.make("FrozenLake8x8-v1")
    agent = learners.QLearning(
        64, 4, step_size_schedulers.ConstantStepSize(ALPHA), explorers.ConstantEpsilonGreedy(EPSILON, 4), discount=GAMMA
    )
    state, _ = env.reset(seed=0)
    start = time.perf_counter()
    for _ in range(steps):
        after, reward, ended, cut, _ = env.step(agent.act(state, True))
        agent.observe(after, reward, ended, cut, training_mode=True)
        state = env.reset()[0] if ended or cut else after
    return steps / (time.perf_counter() - start)


def gymnax_scan(agents: int, steps: int) -> float:
    """gymnax's FrozenLake with the whole loop compiled by JAX, `agents` tables side by side."""
    import jax
    import jax.numpy as jnp
    from gymnax.environments.misc.frozen_lake import FrozenLake

    env = FrozenLake(map_name="8x8")
    params = env.default_params

    def one_step(carry, key):
        q, state, inner = carry
        explore, pick, move = jax.random.split(key, 3)
        action = jnp.where(jax.random.uniform(explore) < EPSILON, jax.random.randint(pick, (), 0, 4), q[state].argmax())
        after, inner, reward, *flags, _ = env.step(move, inner, action, params)
        target = reward + GAMMA * q[after].max() * (1 - flags[0])
        return (q.at[state, action].add(ALPHA * (target - q[state, action])), after, inner), None

    def one_agent(key):
        state, inner = env.reset(key, params)
        return jax.lax.scan(one_step, (jnp.zeros((64, 4)), state, inner), jax.random.split(key, steps))[0][0]

    keys = jax.random.split(jax.random.key(0), agents)
    run, argument = (jax.jit(one_agent), keys[0]) if agents == 1 else (jax.jit(jax.vmap(one_agent)), keys)
    run(argument).block_until_ready()
    start = time.perf_counter()
    run(argument).block_until_ready()
    return agents * steps / (time.perf_counter() - start)


PEERS = {
    "tutorial_loop": tutorial_loop,
    "table_rl": table_rl_loop,
    "gymnax_1_agent": lambda: gymnax_scan(1, 200_000),
    "gymnax_1024_agents": lambda: gymnax_scan(1024, 5_000),
}

if __name__ == "__main__":
    print(json.dumps({name: round(PEERS[name]()) for name in sys.argv[1:] or PEERS}))
