import random
import gymnasium as gym


def generate_episode(env, Q, eps):
    trajectory = []
    obs, _ = env.reset()
    done = False
    while not done:
        row = Q.setdefault(obs, {0: 0.0, 1: 0.0})
        act = random.choice([0, 1]) if random.random() < eps else max(row, key=row.get)
        nxt, rew, term, trunc, _ = env.step(act)
        trajectory.append((obs, act, rew))
        obs, done = nxt, term or trunc
    return trajectory


def monte_carlo(env, episodes, alpha=0.02, gamma=0.95, eps=0.2):
    """Constant-alpha every-visit Monte Carlo control."""
    Q = {}
    wins = 0
    for n in range(1, episodes + 1):
        trajectory = generate_episode(env, Q, eps)
        G = 0.0
        for obs, act, rew in trajectory:
            G = gamma * G + rew
            Q[obs][act] += alpha * (G - Q[obs][act])
        wins += trajectory[-1][2] > 0
        if n % 10000 == 0:
            print(f"{n} hands, won {wins / n:.1%}")
    return Q


def show(Q):
    for total in range(20, 11, -1):
        rows = [Q.get((total, d, 0), {0: 0, 1: 0}) for d in range(1, 11)]
        print(total, *("H" if r[1] > r[0] else "S" for r in rows))


if __name__ == "__main__":
    show(monte_carlo(gym.make("Blackjack-v1", sab=True), 60000))
