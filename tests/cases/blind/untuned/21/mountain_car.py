import gymnasium as gym
import numpy as np

POS = np.linspace(-1.2, 0.6, 19)
VEL = np.linspace(-0.07, 0.07, 15)


def cell(observation):
    return np.digitize(observation[0], POS), np.digitize(observation[1], VEL)


def train(n_games=4000, alpha=0.1, gamma=0.99):
    env = gym.make("MountainCar-v0")
    table = np.zeros((len(POS) + 1, len(VEL) + 1, 3))
    eps = 1.0
    reached = 0

    for game in range(n_games):
        x, v = cell(env.reset()[0])
        done = False
        while not done:
            push = np.random.randint(3) if np.random.rand() < eps else table[x, v].argmax()
            observation, reward, terminated, truncated, _ = env.step(push)
            done = terminated or truncated
            x_, v_ = cell(observation)
            if done:
                table[x, v, push] = 0
            else:
                table[x, v, push] += alpha * (reward + gamma * table[x_, v_].max() - table[x, v, push])
            x, v = x_, v_
        reached += terminated
        eps = max(eps - 2 / n_games, 0.01)
        if game % 250 == 0:
            print(f"game {game}  eps {eps:.2f}  reached the flag {reached} times")
    env.close()
    return table


def demo(table):
    env = gym.make("MountainCar-v0", render_mode="human")
    observation, _ = env.reset()
    for _ in range(200):
        observation, _, terminated, _, _ = env.step(table[cell(observation)].argmax())
        if terminated:
            break
    env.close()


if __name__ == "__main__":
    np.save("mountain_car.npy", train())
    demo(np.load("mountain_car.npy"))
