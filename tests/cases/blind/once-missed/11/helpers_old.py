import numpy as np


def quantile_edges(env, counts, n=600):
    """bin edges from what a random policy actually sees"""
    seen = [env.reset()[0]]
    while len(seen) < n:
        o, _, a, b, _ = env.step(env.action_space.sample())
        seen.append(o)
        if a or b:
            env.reset()
    return [np.quantile(col, np.arange(1, c) / c) for col, c in zip(np.transpose(seen), counts)]


def encode(o, edges):
    return tuple(int((x > e).sum()) for x, e in zip(o, edges))
