"""Land a toy rocket softly with first-visit Monte Carlo control."""
import pickle
import random
from collections import defaultdict

from rocket import Rocket

ACTIONS = (0, 1)  # coast, burn


def bucket(obs):
    height, speed = obs
    return int(max(height, 0) // 2), round(speed)


def learn(flights=20000, gamma=0.99, epsilon=0.1):
    sim = Rocket()
    Q = defaultdict(float)
    visits = defaultdict(int)
    soft = 0

    for flight in range(1, flights + 1):
        pairs, rewards = [], []
        state, done = bucket(sim.reset()), False
        while not done:
            if random.random() < epsilon:
                action = random.choice(ACTIONS)
            else:
                action = max(ACTIONS, key=lambda a: Q[(state, a)])
            obs, reward, done, info = sim.step(action)
            pairs.append((state, action))
            rewards.append(reward)
            state = bucket(obs)

        G = 0.0
        for t in range(len(pairs) - 1, -1, -1):
            G = rewards[t] + gamma * G
            if pairs[t] not in pairs[:t]:
                visits[pairs[t]] += 1
                Q[pairs[t]] += (G - Q[pairs[t]]) / visits[pairs[t]]

        soft += info["soft"]
        if flight % 2000 == 0:
            print(f"{flight}: {soft / 20:.0f}% soft landings")
            soft = 0
    return dict(Q)


if __name__ == "__main__":
    with open("autopilot.pkl", "wb") as f:
        pickle.dump(learn(), f)
