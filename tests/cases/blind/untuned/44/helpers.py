N = 25


def obs_to_state(env, obs):
    """Map (position, velocity) to a pair of integers."""
    lo, hi = env.observation_space.low, env.observation_space.high
    return [min(N - 1, int((obs[k] - lo[k]) / (hi[k] - lo[k]) * N)) for k in (0, 1)]
