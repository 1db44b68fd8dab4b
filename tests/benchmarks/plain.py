"""Three of the textbook's figures as people write them: NumPy arrays, and a Python loop over steps.

Each function is one run of every variant, and gives one number for each, by which it can be held against ours.
"""

import numpy as np


def epsilon_greedy(values, epsilon, dice):
    if dice.random() < epsilon:
        return dice.integers(len(values))
    best = np.flatnonzero(values == values.max())
    return best[0] if len(best) == 1 else best[dice.integers(len(best))]


def bandit(dice):
    """The mean reward of the last 100 pulls."""
    means, results = dice.normal(size=10), []
    for epsilon in (0, 0.01, 0.1):
        values, pulls, rewards = np.zeros(10), np.zeros(10), np.zeros(1000)
        for time in range(1000):
            arm = epsilon_greedy(values, epsilon, dice)
            rewards[time] = dice.normal(means[arm])
            pulls[arm] += 1
            values[arm] += (rewards[time] - values[arm]) / pulls[arm]
        results.append(rewards[900:].mean())
    return results


def bandit_all_at_once(dice, runs=2000):
    """The same, with the runs as an axis of the arrays."""
    means, each, results = dice.normal(size=(runs, 10)), np.arange(runs), []
    for epsilon in (0, 0.01, 0.1):
        values, pulls, rewards = np.zeros((runs, 10)), np.zeros((runs, 10)), np.zeros(1000)
        for time in range(1000):
            arms = np.where(dice.random(runs) < epsilon, dice.integers(10, size=runs), values.argmax(axis=1))
            paid = dice.normal(means[each, arms])
            pulls[each, arms] += 1
            values[each, arms] += (paid - values[each, arms]) / pulls[each, arms]
            rewards[time] = paid.mean()
        results.append(rewards[900:].mean())
    return results


def cliff(dice):
    """The mean return of the last 100 episodes."""
    moves, results = ((-1, 0), (0, 1), (1, 0), (0, -1)), []
    for method in ("q-learning", "sarsa", "expected-sarsa"):
        q, returns = np.zeros((4, 12, 4)), np.zeros(500)
        for episode in range(500):
            here = 3, 0
            action = epsilon_greedy(q[here], 0.1, dice)
            while here != (3, 11):
                there = min(max(here[0] + moves[action][0], 0), 3), min(max(here[1] + moves[action][1], 0), 11)
                there, reward = ((3, 0), -100) if there[0] == 3 and 0 < there[1] < 11 else (there, -1)
                onward = epsilon_greedy(q[there], 0.1, dice)
                if method == "sarsa":
                    future = q[there][onward]
                else:
                    future = q[there].max() if method == "q-learning" else 0.9 * q[there].max() + 0.1 * q[there].mean()
                q[here][action] += 0.5 * (reward + future - q[here][action])
                here, action = there, onward
                returns[episode] += reward
        results.append(returns[400:].mean())
    return results


def maze(dice):
    """The mean steps of the last ten episodes."""
    moves, results = ((0, -1), (1, 0), (0, 1), (-1, 0)), []
    walls = {(1, 2), (2, 2), (3, 2), (0, 7), (1, 7), (2, 7), (4, 5)}
    for replays in (0, 5, 50):
        q, steps = np.zeros((6, 9, 4)), np.zeros(50)
        model, tried = {}, []
        for episode in range(50):
            here = 2, 0
            while here != (0, 8):
                action = epsilon_greedy(q[here], 0.1, dice)
                there = min(max(here[0] + moves[action][0], 0), 5), min(max(here[1] + moves[action][1], 0), 8)
                there = here if there in walls else there
                tried += [(*here, action)] * ((*here, action) not in model)
                model[*here, action] = there
                for pair in [(*here, action), *(tried[at] for at in dice.integers(len(tried), size=replays))]:
                    q[pair] += 0.1 * ((model[pair] == (0, 8)) + 0.95 * q[model[pair]].max() - q[pair])
                here = there
                steps[episode] += 1
        results.append(steps[40:].mean())
    return results
