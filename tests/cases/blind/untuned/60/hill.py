import time
import gym
import numpy as np

env = gym.make('MountainCar-v0')
posBins = np.linspace(-1.2, 0.6, 16)
velBins = np.linspace(-0.07, 0.07, 16)
Qsa = np.zeros((17, 17, 3))

numGames = 3000
stepSize = 0.1
discount = 0.99
eps = 0.3

def getState(o):
    return (np.digitize(o[0], posBins), np.digitize(o[1], velBins))

for g in range(numGames):
    st = getState(env.reset()[0])
    done = False
    score = 0
    while not done:
        act = np.random.choice(3) if np.random.random() < eps else np.argmax(Qsa[st])
        o, rew, terminated, truncated, info = env.step(act)
        done = terminated or truncated
        stNext = getState(o)
        if done:
            Qsa[st][act] = 0
        else:
            Qsa[st][act] += stepSize * (rew + discount * np.max(Qsa[stNext]) - Qsa[st][act])
        st = stNext
        score += rew
    eps = max(eps - 0.0002, 0.01)
    if g % 100 == 0:
        print('game', g, 'score', score)

env = gym.make('MountainCar-v0', render_mode='human')
o, info = env.reset()
for _ in range(200):
    o, rew, terminated, truncated, info = env.step(np.argmax(Qsa[getState(o)]))
    env.render()
    time.sleep(0.01)
    if terminated:
        break
env.close()
