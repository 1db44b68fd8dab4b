import numpy as np

from drone_env import DroneEnv

env = DroneEnv()
height_bins = np.arange(0.5, 10, 0.5)
speed_bins = np.arange(-3, 3.1, 0.5)
Q = np.zeros((len(height_bins) + 1, len(speed_bins) + 1, env.n_actions))

lr, discount = 0.2, 0.97
exploration = 1.0


def quantise(obs):
    return int(np.digitize(obs[0], height_bins)), int(np.digitize(obs[1], speed_bins))


landed = []
for flight in range(5000):
    s = quantise(env.reset())
    for tick in range(150):
        if np.random.rand() < exploration:
            thrust = np.random.randint(env.n_actions)
        else:
            thrust = int(np.argmin(Q[s]))
        obs, reward, done, info = env.step(thrust)
        reward -= 0.05 * obs[0]  # encourage descending
        s_new = quantise(obs)
        goal = reward if done else reward + discount * Q[s_new].max()
        Q[s][thrust] += lr * (goal - Q[s][thrust])
        s = s_new
        if done:
            break
    landed.append(info["soft"])
    exploration = max(0.05, exploration * 0.995)
    if flight % 500 == 499:
        print("flight {}: {:.0%} soft landings".format(flight + 1, np.mean(landed[-500:])))

np.savetxt("policy.txt", Q.argmax(axis=2), fmt="%d")
