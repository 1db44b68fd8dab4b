import pickle
import random

from nim import Nim


class Player:
    def __init__(self, name, alpha=0.5, gamma=0.9, epsilon=0.2):
        self.name = name
        self.q = dict()
        self.alpha = alpha
        self.gamma = gamma
        self.epsilon = epsilon

    def value(self, state, action):
        return self.q.get((state, action), 0)

    def choose(self, state, greedy=False):
        options = Nim.available(state)
        if not greedy and random.random() < self.epsilon:
            return random.choice(options)
        return max(options, key=lambda a: self.value(state, a))

    def update(self, state, action, reward, new_state):
        future = max((self.value(new_state, a) for a in Nim.available(new_state)), default=0)
        old = self.value(state, action)
        self.q[state, action] = old + self.alpha * (reward + self.gamma * future - old)


def train(player, games):
    game = Nim()
    wins = 0
    for _ in range(games):
        state, over = game.reset(), False
        while not over:
            action = player.choose(state)
            new_state, reward, over = game.step(action)
            player.update(state, action, reward, new_state)
            state = new_state
        wins += reward > 0
    print(f"{player.name} won {wins} of {games} training games")


levels = {"easy": Player("easy"), "hard": Player("hard")}
train(levels["easy"], 300)
train(levels["hard"], 10000)
with open("players.pkl", "wb") as f:
    pickle.dump({k: p.q for k, p in levels.items()}, f)

choice = input("Which player do you want to watch (easy/hard)? ")
ai = levels.get(choice.strip(), levels["hard"])
game = Nim()
state, over = game.reset(), False
while not over:
    game.render()
    state, reward, over = game.step(ai.choose(state, greedy=True))
print("The AI wins" if reward > 0 else "The AI loses")
