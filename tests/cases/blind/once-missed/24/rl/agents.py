from dataclasses import dataclass

import numpy as np


@dataclass
class Sarsa:
    n_states: int
    n_actions: int
    epsilon: float = 0.1
    step_size: float = 0.3
    discount: float = 0.99

    def __post_init__(self):
        self._q = np.zeros((self.n_states, self.n_actions), dtype=np.float32)
        self._last = None

    def _policy(self, state: int) -> int:
        if np.random.rand() < self.epsilon:
            return np.random.randint(self.n_actions)
        return int(self._q[state].argmax())

    def _move_towards(self, target: float) -> None:
        self._q[self._last] += self.step_size * (target - self._q[self._last])

    def start(self, state: int) -> int:
        self._last = (state, self._policy(state))
        return self._last[1]

    def step(self, reward: float, state: int) -> int:
        action = self._policy(state)
        self._move_towards(reward + self.discount * self._q[state, action])
        self._last = (state, action)
        return action

    def end(self, reward: float) -> None:
        self._move_towards(reward)
