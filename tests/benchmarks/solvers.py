"""Three shapes of MDP, and the seconds that the fastest Python solvers need for optimal values within 1e-6.

    python solvers.py SEED FOLDER

A problem is (P, R, gamma): P is a sparse (states * actions, states) matrix in state-major rows, and R is
(states, actions). Building a solver's input and compiling are left out, and each peer gets its best method, on one
core. Prints one JSON object, and writes QuantEcon's values into the folder.
"""

import json
import sys
import time

import gymnasium as gym
import numpy as np
from gymnasium.envs.toy_text.frozen_lake import generate_random_map
from scipy import sparse

Problem = tuple[sparse.csr_matrix, np.ndarray, float]
TOLERANCE = 1e-6


def lake(seed: int, size: int = 128) -> Problem:
    """Long ways, few outcomes."""
    table = gym.make("FrozenLake-v1", desc=generate_random_map(size, 0.97, seed)).unwrapped.P
    pair, chance, after, reward = np.array(
        [(s * 4 + a, *o[:3]) for s in table for a in table[s] for o in table[s][a]]
    ).T
    pair = pair.astype(int)
    moves = sparse.csr_matrix((chance, (pair, after.astype(int))), shape=(size * size * 4, size * size))
    return moves, np.bincount(pair, chance * reward).reshape(-1, 4), 0.999


def tangle(seed: int, states: int = 50_000, actions: int = 5, ways: int = 10) -> Problem:
    """Every move leads to random states, and nothing ever ends."""
    rng, pairs = np.random.default_rng(seed), states * actions
    chance = rng.dirichlet(np.ones(ways), pairs).ravel()
    where = np.repeat(np.arange(pairs), ways), rng.integers(states, size=pairs * ways)
    return sparse.csr_matrix((chance, where), shape=(pairs, states)), rng.random((states, actions)), 0.99


def stock(seed: int, states: int = 2_000, actions: int = 20, ways: int = 30) -> Problem:
    """Order up to 19 units against a random demand: many actions and outcomes, all nearby."""
    demand = np.random.default_rng(seed).dirichlet(np.arange(ways, 0, -1.0))
    held = np.minimum(np.arange(states)[:, None] + np.arange(actions), states - 1)
    left = np.maximum(held[..., None] - np.arange(ways), 0)
    reward = (
        (3.0 * (held[..., None] - left) - 0.01 * left) @ demand - np.arange(actions) - 5.0 * (np.arange(actions) > 0)
    )
    where = np.repeat(np.arange(states * actions), ways), left.ravel()
    return sparse.csr_matrix((np.tile(demand, states * actions), where), shape=(states * actions, states)), reward, 0.99


def quantecon_seconds(moves: sparse.csr_matrix, reward: np.ndarray, gamma: float) -> tuple[float, np.ndarray]:
    from quantecon.markov import DiscreteDP

    problem, best = DiscreteDP(reward.ravel(), moves, gamma, *np.indices(reward.shape).reshape(2, -1)), np.inf
    problem.solve("mpi", max_iter=2)
    for k in (5, 20, 100):
        start = time.process_time()
        values = problem.solve("mpi", epsilon=TOLERANCE, max_iter=100_000, k=k).v
        best = min(best, time.process_time() - start)
    return best, values


def mdpsolver_seconds(moves: sparse.csr_matrix, reward: np.ndarray, gamma: float) -> tuple[float, np.ndarray]:
    import mdpsolver

    rows, actions, best = moves.tolil(), reward.shape[1], np.inf
    chances, columns = (part.reshape(-1, actions).tolist() for part in (rows.data, rows.rows))
    for limit in (10, 100):
        problem = mdpsolver.model()
        problem.mdp(discount=gamma, rewards=reward.tolist(), tranMatProbs=chances, tranMatColumns=columns)
        start = time.process_time()
        problem.solve(tolerance=TOLERANCE, parIterLim=limit, parallel=False)
        best = min(best, time.process_time() - start)
    return best, np.array(problem.getValueVector())


PROBLEMS = {"lake": lake, "tangle": tangle, "stock": stock}

if __name__ == "__main__":
    results = {}
    for name, make in PROBLEMS.items():
        problem = make(int(sys.argv[1]))
        (first, values), (second, _) = quantecon_seconds(*problem), mdpsolver_seconds(*problem)
        np.save(f"{sys.argv[2]}/{name}.npy", values)
        results[name] = {"QuantEcon": first, "mdpsolver": second}
    print(json.dumps(results))
