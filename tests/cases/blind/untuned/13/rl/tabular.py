import numpy as np


class QAgent:
    def __init__(self, n_states: int, n_actions: int, lr: float, gamma: float):
        self._values = np.zeros((n_states, n_actions), dtype=np.float32)
        self._rng = np.random.default_rng(7)
        self.lr = lr
        self.gamma = gamma
        self.t = 0

    @property
    def epsilon(self) -> float:
        return float(0.03 + 0.97 * np.exp(-self.t / 20000))

    def act(self, state: int, greedy: bool = False) -> int:
        if not greedy and self._rng.random() < self.epsilon:
            return int(self._rng.integers(self._values.shape[1]))
        return int(self._values[state].argmax())

    def update(self, state, action, reward, nxt, terminated) -> None:
        target = reward + (1 - terminated) * self.gamma * self._values[nxt].max()
        self._values[state, action] *= 1 - self.lr
        self._values[state, action] += self.lr * target
        self.t += 1

    def save(self, path: str) -> None:
        np.savez(path, values=self._values)
