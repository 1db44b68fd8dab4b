import gymnasium as gym
import matplotlib.pyplot as plt
import numpy as np

from learner import CarLearner

N_EPISODES = 4000


def main():
    env = gym.make("MountainCar-v0")
    car = CarLearner(env.observation_space, env.action_space.n)
    scores = []
    for ep in range(N_EPISODES):
        obs, _ = env.reset()
        score, over = 0, False
        while not over:
            act = car.act(obs)
            obs2, rew, term, trunc, _ = env.step(act)
            car.observe(obs, act, rew, obs2, term)
            obs = obs2
            score += rew
            over = term or trunc
        car.eps = max(0.01, car.eps * 0.998)
        scores.append(score)
        if ep % 200 == 0:
            print(f"{ep:5d}  mean {np.mean(scores[-200:]):.1f}  eps {car.eps:.2f}")
    np.save("car_q.npy", car.q)
    plt.plot(np.convolve(scores, np.ones(50) / 50, "valid"))
    plt.ylabel("score")
    plt.show()


if __name__ == "__main__":
    main()
