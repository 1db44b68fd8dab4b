import shelve
import time
import gymnasium as gym
import numpy as np


def make_learner(n_s, n_a, gamma=0.97):
    q = np.zeros((n_s, n_a))
    n = np.zeros((n_s, n_a))

    def act(s, bonus):
        return int(np.argmax(q[s] + bonus * np.sqrt(np.log(n[s].sum() + 2) / (n[s] + 1e-3))))

    def learn(s, a, r, s2, term):
        n[s, a] += 1
        q[s, a] += n[s, a] ** -0.6 * (r + gamma * (0 if term else q[s2].max()) - q[s, a])

    return act, learn, q.copy


def trip(env, act, bonus, *hooks):
    s, _ = env.reset()
    fare = 0
    while True:
        s2, r, term, trunc, _ = env.step(a := act(s, bonus))
        for hook in hooks:
            hook(s, a, r, s2, term)
        s, fare = s2, fare + r
        if term | trunc:
            return fare


def main():
    env = gym.make("Taxi-v3", render_mode="ansi")
    act, learn, snapshot = make_learner(500, 6)
    for k in range(8):
        for _ in range(400):
            trip(env, act, 0.5, learn)
        print(k, "greedy fare", np.mean([trip(env, act, 0) for _ in range(20)]))
    with shelve.open("cab_store") as db:
        db["q"] = snapshot()
    trip(env, act, 0, lambda *_: print(env.render()), lambda *_: time.sleep(0.1))


if __name__ == "__main__":
    main()
