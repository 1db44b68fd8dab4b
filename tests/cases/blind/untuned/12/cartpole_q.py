import math
import gym
import numpy as np

env = gym.make("CartPole-v1")

ALPHA = 0.1
GAMMA = 0.95
RUNS = 10000
NUM_BINS = 12

bins = [
    np.linspace(-4.8, 4.8, NUM_BINS),
    np.linspace(-4, 4, NUM_BINS),
    np.linspace(-0.418, 0.418, NUM_BINS),
    np.linspace(-3, 3, NUM_BINS),
]
qTable = np.zeros([NUM_BINS] * 4 + [env.action_space.n])


def getDiscreteState(obs):
    return tuple(np.digitize(obs[i], bins[i]) for i in range(4))


scores = []
for run in range(RUNS):
    eps = max(0.05, math.pow(0.9995, run))
    ds = getDiscreteState(env.reset()[0])
    cnt = 0
    over = False
    while not over:
        if np.random.random() < eps:
            action = np.random.randint(2)
        else:
            action = np.argmax(qTable[ds])
        obs, reward, term, trunc, _ = env.step(action)
        over = term or trunc
        cnt += 1
        newDs = getDiscreteState(obs)
        maxFutureQ = np.max(qTable[newDs])
        if term:
            reward = -100
            maxFutureQ = 0
        qTable[ds][action] += ALPHA * (reward + GAMMA * maxFutureQ - qTable[ds][action])
        ds = newDs
    scores.append(cnt)
    if run % 500 == 0:
        print("Run:", run, "Average:", np.mean(scores[-500:]), "Max:", max(scores[-500:]))

env.close()
