import gym
import matplotlib.pyplot as plt

from td_agents import SarsaAgent


def run_episode(env, agent):
    obs = env.reset()
    act = agent.sample(obs)
    total = 0
    while True:
        next_obs, reward, done, _ = env.step(act)
        next_act = agent.sample(next_obs)
        agent.learn(obs, act, reward, next_obs, next_act, done)
        obs, act = next_obs, next_act
        total += reward
        if done:
            return total


env = gym.make("CliffWalking-v0")  # 0 up, 1 right, 2 down, 3 left
agents = [SarsaAgent(env.observation_space.n, env.action_space.n, learning_rate=lr) for lr in (0.1, 0.3, 0.5)]

for agent in agents:
    scores = [run_episode(env, agent) for _ in range(500)]
    print("lr = %.1f, last 100 episodes: %.1f" % (agent.lr, sum(scores[-100:]) / 100))
    plt.plot(scores, label="lr=%.1f" % agent.lr)

plt.ylim(-200, 0)
plt.legend()
plt.show()
