"""The right answers by another road: dense matrices from the environment's own `P`, and linear algebra.

It shares no code with qlterm's solver, so that it can refute what qlterm says.
"""

import numpy as np

ALMOST_1 = 1 - 1e-7  # stands in for γ 1, so that an unbounded value shows as a very large one


class Oracle:
    def __init__(self, world):
        env, (states, actions) = world.env.unwrapped, world.shape
        self.limit, self.start = world.max_steps, env.initial_state_distrib
        self.goes_on = np.zeros((states, actions, states))
        self.pays, self.wins = np.zeros((states, actions)), np.zeros((states, actions))
        letters = "".join(world.view.rows)
        for state, action in np.ndindex(states, actions):
            for chance, arrival, reward, ended in env.P[state][action]:
                self.pays[state, action] += chance * reward
                self.goes_on[state, action, arrival] += chance * (not ended)
                self.wins[state, action] += chance * (ended and letters[arrival] == "G")

    def policy(self, q, epsilon=0.0):
        actions = q.shape[1]
        return (1 - epsilon) * np.eye(actions)[q.argmax(axis=1)] + epsilon / actions

    def values(self, policy, gamma):
        moves = np.einsum("sa,sat->st", policy, self.goes_on)
        return np.linalg.solve(np.eye(len(moves)) - min(gamma, ALMOST_1) * moves, (policy * self.pays).sum(axis=1))

    def random_values(self, gamma):
        return self.values(np.full(self.pays.shape, 1 / self.pays.shape[1]), gamma)

    def value(self, q, gamma, epsilon=0.0):
        """From the start, of acting ε-greedily on `q`."""
        return self.start @ self.values(self.policy(q, epsilon), gamma)

    def best(self, gamma, epsilon=0.0):
        """The table of the best ε-soft policy, by policy iteration."""
        q, rows = self.pays, np.arange(len(self.pays))
        chosen = q.argmax(axis=1)
        for _ in range(200):
            values = self.values(self.policy(np.eye(q.shape[1])[chosen], epsilon), gamma)
            q = self.pays + min(gamma, ALMOST_1) * self.goes_on @ values
            better = q.max(axis=1) > q[rows, chosen] + 1e-11 * np.abs(q).max()
            if not better.any():
                break
            chosen = np.where(better, q.argmax(axis=1), chosen)
        return q

    def optimum(self, gamma, epsilon=0.0):
        return self.value(self.best(gamma, epsilon), gamma, epsilon)

    def shortfall(self, q, gamma, epsilon=0.0):
        """How far acting ε-greedily on `q` falls short of the best such policy, as a share of its value."""
        best = self.optimum(gamma, epsilon)
        return (best - self.value(q, gamma, epsilon)) / max(abs(best), 1e-6 * np.abs(self.pays).max())

    def unbounded(self, q):
        """Whether the greedy policy's undiscounted value grows without end."""
        policy = self.policy(q)
        lazy = (np.eye(len(q)) + np.einsum("sa,sat->st", policy, self.goes_on)) / 2  # which no loop makes swing
        in_the_end, pays = self.start @ np.linalg.matrix_power(lazy, 2**40), (policy * self.pays).sum(axis=1)
        return abs(in_the_end @ pays) > 1e-3 * (in_the_end @ np.abs(pays))

    def outcome(self, q, epsilon=0.0):
        """The return, the chance of a win and the chance of a time-out, within the step limit."""
        policy = self.policy(q, epsilon)
        moves, here, visits = np.einsum("sa,sat->st", policy, self.goes_on), self.start, 0
        for _ in range(self.limit):
            visits, here = visits + here, here @ moves
        return visits @ (policy * self.pays).sum(axis=1), visits @ (policy * self.wins).sum(axis=1), here.sum()

    def ceiling(self):
        values = np.zeros(len(self.pays))
        for _ in range(self.limit):
            values = (self.pays + self.goes_on @ values).max(axis=1)
        return self.start @ values
