import itertools
import random

import gymnasium as gym
import matplotlib.pyplot as plt

STICK, HIT = 0, 1
HANDS = 100_000
LR = 0.02
DISCOUNT = 0.95

table = gym.make("Blackjack-v1", sab=True)

Q = {}
for state in itertools.product(range(32), range(1, 11), (0, 1)):
    for move in (STICK, HIT):
        Q[state, move] = 0.0


def best_move(state):
    return max((STICK, HIT), key=lambda m: Q[state, m])


bankroll = [0]
for hand in range(HANDS):
    curiosity = max(0.1, 1 - hand / (HANDS * 0.6))
    state, _ = table.reset()
    playing = True
    while playing:
        move = random.choice((STICK, HIT)) if random.random() < curiosity else best_move(state)
        after, payout, terminated, truncated, _ = table.step(move)
        Q[state, move] += LR * (payout + DISCOUNT * Q[after, best_move(after)] - Q[state, move])
        state = after
        playing = not (terminated or truncated)
    bankroll.append(bankroll[-1] + payout)

print("hard totals (dealer A..10)")
for total in range(20, 11, -1):
    print(total, " ".join("SH"[best_move((total, up, 0))] for up in range(1, 11)))

plt.plot(bankroll)
plt.title("Bankroll during training")
plt.show()
