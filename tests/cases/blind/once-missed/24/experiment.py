"""How does exploration change the route that SARSA takes?"""
import gymnasium as gym
import matplotlib.pyplot as plt
import numpy as np

from rl.agents import Sarsa


def run_episode(env: gym.Env, agent: Sarsa) -> float:
    obs, _ = env.reset()
    action = agent.start(obs)
    ret = 0.0
    while True:
        obs, reward, terminated, _, _ = env.step(action)
        ret += reward
        if terminated:
            agent.end(reward)
            return ret
        action = agent.step(reward, obs)


def main() -> None:
    env = gym.make("CliffWalking-v0")
    agents = {eps: Sarsa(48, 4, epsilon=eps) for eps in (0.01, 0.1, 0.2)}
    for eps, agent in agents.items():
        returns = [run_episode(env, agent) for _ in range(500)]
        print(f"epsilon={eps}: {np.mean(returns[-100:]):.1f}")
        plt.plot(returns, label=str(eps))
    plt.ylim(-150, 0)
    plt.legend()
    plt.show()


if __name__ == "__main__":
    main()
