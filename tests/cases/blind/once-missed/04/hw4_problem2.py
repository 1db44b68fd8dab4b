import gym
import matplotlib.pyplot as plt
import numpy as np

np.random.seed(4)
env = gym.make("FrozenLake-v1", is_slippery=False)

# Problem 2b: every move costs a little
LIVING_COST = 0.02
step_size, gamma, eps = 0.5, 0.95, 0.2
action_values = np.zeros((16, 4))


def policy(s):
    if np.random.binomial(1, eps):
        return np.random.choice(4)
    best = np.where(action_values[s] == action_values[s].max())[0]
    return np.random.choice(best)


wins = np.zeros(3000)
for k in range(len(wins)):
    s, _ = env.reset()
    for _ in range(60):
        a = policy(s)
        sp, r, terminated, truncated, _ = env.step(a)
        wins[k] += r
        r -= LIVING_COST
        if terminated or truncated:
            break
        old = action_values[s, a]
        action_values[s, a] = old + step_size * (r + gamma * action_values[sp].max() - old)
        s = sp

print("reached the goal in", int(wins.sum()), "episodes")
print(np.array(list("LDRU"))[action_values.argmax(1)].reshape(4, 4))

fig, (left, right) = plt.subplots(1, 2)
left.plot(np.cumsum(wins))
left.set_title("cumulative successes")
right.imshow(action_values.max(1).reshape(4, 4))
right.set_title("state values")
plt.show()
