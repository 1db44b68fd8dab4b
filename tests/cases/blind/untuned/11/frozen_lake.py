import time
import gym
import numpy as np

env = gym.make('FrozenLake-v0')

n_s = env.observation_space.n
n_a = env.action_space.n
Q = np.random.uniform(low=0, high=1, size=(n_s, n_a))

lr = 0.2
y = 0.95
e = 1.0
num_episodes = 10000
rList = []

for i in range(num_episodes):
    s = env.reset()
    rAll = 0
    d = False
    while not d:
        if np.random.rand(1) < e:
            a = env.action_space.sample()
        else:
            a = np.argmax(Q[s, :])
        s1, r, d, _ = env.step(a)
        Q[s, a] = Q[s, a] + lr * (r + y * np.max(Q[s1, :]) - Q[s, a])
        rAll += r
        s = s1
    e = max(0.05, e * 0.9993)
    rList.append(rAll)
    if i % 1000 == 999:
        print("episode %d, last 1000: %.3f" % (i + 1, np.mean(rList[-1000:])))

print("Score over time: " + str(sum(rList) / num_episodes))
print("Final Q-Table Values")
print(Q)

s = env.reset()
for t in range(30):
    env.render()
    time.sleep(0.2)
    s, r, d, _ = env.step(np.argmax(Q[s, :]))
    if d:
        print("Goal!" if r else "Fell in")
        break
