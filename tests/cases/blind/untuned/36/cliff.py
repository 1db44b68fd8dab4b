import json
import gymnasium as gym
import numpy as np


def train(env, n_episodes=500, max_len=200, lr=0.3, df=0.9, eps=0.1):
    table = np.zeros((env.observation_space.n, env.action_space.n))
    for ep in range(n_episodes):
        pos, _ = env.reset()
        for n in range(max_len):
            move = env.action_space.sample() if np.random.rand() < eps else table[pos].argmax()
            new_pos, reward, at_goal, _, _ = env.step(move)
            td = reward - table[pos, move]
            if not at_goal:
                td += df * table[new_pos].max()
            table[new_pos, move] = table[pos, move] + lr * td
            pos = new_pos
            if at_goal:
                break
        if ep % 50 == 0:
            print(f"episode {ep}: {n + 1} moves")
    return table


def demo(env, policy):
    pos, _ = env.reset()
    for _ in range(20):
        pos, _, at_goal, _, _ = env.step(policy[pos])
        print(env.render())
        if at_goal:
            return


if __name__ == "__main__":
    cliff = gym.make("CliffWalking-v0", render_mode="ansi")
    greedy = train(cliff).argmax(axis=1).tolist()
    with open("policy.json", "w") as fp:
        json.dump(greedy, fp)
    demo(cliff, greedy)
