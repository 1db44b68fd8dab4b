import gym
import numpy as np
import time, os

env = gym.make('FrozenLake-v0')

Q = np.zeros([env.observation_space.n, env.action_space.n])
lr = .8
y = .95
num_episodes = 2000
rList = []

for i in range(num_episodes):
    s = env.reset()
    rAll = 0
    j = 0
    while j < 99:
        j += 1
        # greedy pick, with noise that fades out
        a = np.argmax(Q[s,:] + np.random.randn(1, env.action_space.n) * (1./(i+1)))
        s1, r, d, _ = env.step(a)
        Q[s,a] = Q[s,a] + lr*(r + y*np.max(Q[s1,:]) - Q[s,a])
        rAll += r
        s = s1
        if d == True:
            break
    rList.append(rAll)

print("Score over time: " + str(sum(rList)/num_episodes))
print("Final Q-Table Values")
print(Q)

s = env.reset()
d = False
while not d:
    env.render()
    s, r, d, _ = env.step(np.argmax(Q[s,:]))
    time.sleep(0.05)
print("got the frisbee" if r else "no frisbee")
