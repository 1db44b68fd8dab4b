import argparse
import gymnasium as gym
from doubleq.agent import DoubleQ

parser = argparse.ArgumentParser()
parser.add_argument("--episodes", type=int, default=4000)
parser.add_argument("--seed", type=int, default=7)
args = parser.parse_args()

env = gym.make("Taxi-v3", render_mode="ansi")
agent = DoubleQ(env.observation_space.n, env.action_space.n, args.seed)
env.reset(seed=args.seed)

running = None
for ep in range(args.episodes):
    s, _ = env.reset()
    ret = 0
    while True:
        a = agent.act(s, max(0.05, 0.995 ** ep))
        s2, r, terminated, truncated, _ = env.step(a)
        agent.learn(s, a, r, s2, terminated)
        s = s2
        ret += r
        if terminated or truncated:
            break
    running = ret if running is None else 0.98 * running + 0.02 * ret
    if ep % 500 == 0:
        print("[%d] running return %.1f" % (ep, running))

agent.save("weights.npz")
s, _ = env.reset()
for _ in range(30):
    s, r, terminated, truncated, _ = env.step(agent.act(s, 0))
    print(env.render())
    if terminated:
        break
