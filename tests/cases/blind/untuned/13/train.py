import argparse
import logging

import gym

from rl.tabular import QAgent

log = logging.getLogger("taxi")


def rollout(env, agent, learn=True, show=False):
    state, _ = env.reset()
    score = 0
    while True:
        action = agent.act(state, greedy=not learn)
        nxt, reward, terminated, truncated, _ = env.step(action)
        if learn:
            agent.update(state, action, reward, nxt, terminated)
        if show:
            print(env.render())
        score += reward
        state = nxt
        if terminated or truncated:
            return score


def main():
    parser = argparse.ArgumentParser(description="Train a taxi driver")
    parser.add_argument("--episodes", type=int, default=4000)
    parser.add_argument("--lr", type=float, default=0.4)
    parser.add_argument("--gamma", type=float, default=0.98)
    parser.add_argument("--out", default="taxi_agent.npz")
    args = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(levelname)s %(message)s")

    env = gym.make("Taxi-v3", render_mode="ansi")
    agent = QAgent(env.observation_space.n, env.action_space.n, args.lr, args.gamma)
    for episode in range(1, args.episodes + 1):
        rollout(env, agent)
        if episode % 250 == 0:
            scores = [rollout(env, agent, learn=False) for _ in range(10)]
            log.info("episode %d eval %.1f", episode, sum(scores) / len(scores))
    agent.save(args.out)
    rollout(env, agent, learn=False, show=True)


if __name__ == "__main__":
    main()
