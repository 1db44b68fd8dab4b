import random
import numpy as np

W = 5
CHEESE = 24
TRAPS = (7, 13, 16)


class Board:
    def reset(self):
        self.mouse = random.choice([0, 1, 2, 5, 10])
        return self.mouse

    def step(self, action):
        row, col = divmod(self.mouse, W)
        if action == 0 and row > 0:
            row -= 1
        elif action == 1 and row < W - 1:
            row += 1
        elif action == 2 and col > 0:
            col -= 1
        elif action == 3 and col < W - 1:
            col += 1
        self.mouse = row * W + col
        if self.mouse == CHEESE:
            return self.mouse, 100
        return self.mouse, -100 if self.mouse in TRAPS else -1

    def is_over(self):
        return self.mouse == CHEESE or self.mouse in TRAPS

    def render(self):
        cells = ['M' if i == self.mouse else 'C' if i == CHEESE else 'T' if i in TRAPS else '_' for i in range(W * W)]
        print(np.array(cells).reshape(W, W))


def distance(cell):
    return 2 * (W - 1) - cell // W - cell % W


board = Board()
Q = np.zeros((W * W, 4))
learningRate = 0.2
discountRate = 0.9
fed = 0

for game in range(2000):
    state = board.reset()
    for turn in range(60):
        action = random.randrange(4) if random.random() < 0.2 else int(np.argmax(Q[state]))
        newState, reward = board.step(action)
        reward += 0.5 * (distance(state) - distance(newState))
        if board.is_over():
            fed += newState == CHEESE
            break
        Q[state, action] += learningRate * (reward + discountRate * Q[newState].max() - Q[state, action])
        state = newState
    if game % 500 == 499:
        print("games:", game + 1, "cheese:", fed)
        board.render()

print(Q.round(1))
