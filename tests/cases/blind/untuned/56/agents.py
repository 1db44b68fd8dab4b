from dataclasses import dataclass

import numpy as np


@dataclass
class ExpectedSarsaAgent:
    n_states: int
    n_actions: int
    step_size: float = 0.5
    discount: float = 0.99
    epsilon: float = 0.1

    def __post_init__(self):
        self.q = np.zeros((self.n_states, self.n_actions))

    def probabilities(self, state: int) -> np.ndarray:
        greedy = self.q[state] == self.q[state].max()
        return self.epsilon / self.n_actions + (1 - self.epsilon) * greedy / greedy.sum()

    def select(self, state: int) -> int:
        return int(np.random.choice(self.n_actions, p=self.probabilities(state)))

    def update(self, state, action, reward, nxt, terminal) -> None:
        expected = 0.0 if terminal else self.probabilities(nxt) @ self.q[nxt]
        error = reward + self.discount * expected - self.q[state, action]
        self.q[state, action] += self.step_size * error
