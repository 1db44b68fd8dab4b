"""Small programs, each with changes that are sound or that plant one fault. The labels are model-labelled."""

from typing import NamedTuple

ONE_STEP = """\
import gymnasium as gym
import numpy as np

rng = np.random.default_rng(1)
env = gym.make("Taxi-v4")
env.reset(seed=1)
n = env.action_space.n
Q = np.zeros((env.observation_space.n, n))
N = np.zeros_like(Q)
alpha, gamma, epsilon = 0.3, 0.9, 0.2


def see(observation):
    return observation


def choose(s):
    if rng.random() < epsilon:
        return int(rng.integers(n))
    return int(np.argmax(Q[s]))


for episode in range(60):
    s = see(env.reset()[0])
    done, total = False, 0
    while not done:
        a = choose(s)
        seen, r, terminated, truncated, info = env.step(a)
        s2 = see(seen)
        done, total = terminated or truncated, total + r
        future = np.max(Q[s2])
        target = r + gamma * future * (not terminated)
        Q[s][a] += alpha * (target - Q[s][a])
        s = s2
    pass
"""
UPDATE = "Q[s][a] += alpha * (target - Q[s][a])"
TABLE = "Q = np.zeros((env.observation_space.n, n))"
FUTURE = "np.max(Q[s2])"
NO_MASK = (" * (not terminated)", "")
ON_DONE = ("(not terminated)", "(not done)")


def changed(text, *pairs):
    for old, new in zip(pairs[::2], pairs[1::2], strict=True):
        assert old in text, old
        text = text.replace(old, new)
    return text


LAKE = changed(ONE_STEP, '"Taxi-v4"', '"FrozenLake-v1"', "range(60)", "range(900)", "0.9, 0.2", "0.9, 0.9")
CLIFF = changed(ONE_STEP, '"Taxi-v4"', '"CliffWalking-v1", max_episode_steps=1000')
POLE = changed(
    ONE_STEP, '"Taxi-v4"', '"CartPole-v1"', "range(60)", "range(150)", "(env.observation_space.n, n)", "(6, 6, 6, 6, n)",
    "return observation", "return tuple(np.clip((observation / [2.4, 2, 0.3, 2] + 1) * 3, 0, 5).astype(int))",
    "0.9, 0.2", "0.9, 0.6",
)  # fmt: skip
CAR = changed(
    ONE_STEP, '"Taxi-v4"', '"MountainCar-v0"', "range(60)", "range(20)", "(env.observation_space.n, n)", "(400, n)",
    "return observation", "return int((observation[0] + 1.2) * 11) * 20 + int((observation[1] + 0.07) * 140)",
)  # fmt: skip
CARDS = changed(
    ONE_STEP, '"Taxi-v4"', '"Blackjack-v1"', "range(60)", "range(2500)", "N = np.zeros_like(Q)", "N = {}",
    TABLE, "Q = __import__('collections').defaultdict(lambda: np.zeros(n))", "0.9, 0.2", "1.0, 0.7",
)  # fmt: skip
SARSA = changed(
    CLIFF, "    done, total = False, 0\n", "    done, total, a = False, 0, choose(s)\n", "        a = choose(s)\n", "",
    f"future = {FUTURE}", "a2 = choose(s2)\n        future = Q[s2][a2]", "s = s2\n", "s, a = s2, a2\n",
)  # fmt: skip
TRACES = changed(
    SARSA, "    s = see(env", "    N[:] = 0\n    s = see(env",
    UPDATE, "N[s][a] += 1\n        Q += alpha * (target - Q[s][a]) * N\n        N *= gamma * 0.7", "0.3, 0.9", "0.1, 0.9",
)  # fmt: skip
DYNA = changed(
    CLIFF, "N = np.zeros_like(Q)", "model = {}", "range(60)", "range(15)",
    UPDATE, f"""{UPDATE}
        model[s, a] = r, s2
        for _ in range(5):
            (x, b), (paid, y) = list(model.items())[rng.integers(len(model))]
            Q[x][b] += alpha * (paid + gamma * Q[y].max() - Q[x][b])""",
)  # fmt: skip
DOUBLE = changed(
    CLIFF, "N = np.zeros_like(Q)", "Q2 = np.zeros_like(Q)", "argmax(Q[s])", "argmax(Q[s] + Q2[s])",
    f"future = {FUTURE}", "one, other = (Q, Q2) if rng.random() < 0.5 else (Q2, Q)\n        future = other[s2][one[s2].argmax()]",
    UPDATE, "one[s][a] += alpha * (target - one[s][a])", "range(60)", "range(12)",
)  # fmt: skip
LEARNS = ONE_STEP[ONE_STEP.index("        future =") : ONE_STEP.index("        s = s2")]
MONTE_CARLO = changed(
    LAKE, LEARNS, "        steps.append((s, a, r))\n", "    s = see(env", "    steps = []\n    s = see(env", "range(900)",
    "range(1500)", '"FrozenLake-v1"', '"FrozenLake-v1", desc=["SFF", "FHF", "FFG"]',
    "    pass\n", """    G = 0
    for s, a, r in reversed(steps):
        G = r + gamma * G
        Q[s][a] += alpha * (G - Q[s][a])
""",
)  # fmt: skip
N_STEP = changed(
    SARSA, "    s = see(env", "    steps = []\n    s = see(env",
    "        target = r + gamma * future * (not terminated)\n        " + UPDATE, """        steps.append((s, a, r))
        while len(steps) == 3 or (done and steps):
            G = sum(gamma**i * paid for i, (_, _, paid) in enumerate(steps))
            G += gamma ** len(steps) * future * (not terminated)
            x, b, _ = steps.pop(0)
            Q[x][b] += alpha * (G - Q[x][b])""",
)  # fmt: skip
FLAT = changed(
    CLIFF, TABLE, "Q = {}", "N = np.zeros_like(Q)", "", "np.argmax(Q[s])", "np.argmax([Q.get((s, b), 0) for b in range(n)])",
    FUTURE, "max(Q.get((s2, b), 0) for b in range(n))", UPDATE, "Q[s, a] = Q.get((s, a), 0) * (1 - alpha) + alpha * target",
)  # fmt: skip


class Variation(NamedTuple):
    text: str
    expected: str  # the method of a sound one, or the kind of fault
    line: str = ""  # what stands on the line to blame


def vary(text, expected, *pairs, line=""):
    return Variation(changed(text, *pairs), expected, line)


BY_COUNT = (UPDATE, "N[s][a] += 1\n        Q[s][a] += (target - Q[s][a]) / N[s][a] ** 0.7")
SOUND = {
    "plain": vary(ONE_STEP, "q-learning"),
    "lake": vary(LAKE, "q-learning", *NO_MASK),
    "alpha 1": vary(CLIFF, "q-learning", UPDATE, "Q[s][a] = target"),
    "alpha by count": vary(ONE_STEP, "q-learning", *BY_COUNT),
    "alpha by episode": vary(CLIFF, "q-learning", "+= alpha *", "+= 1 / (1 + episode) ** 0.5 *"),
    "alpha decays": vary(CLIFF, "q-learning", "s = s2", "s, alpha = s2, alpha * 0.9999"),
    "rare time limit as an ending": vary(LAKE, "q-learning", *ON_DONE),
    "shaped in line": vary(LAKE, "q-learning", "target = r +", "target = (r or -1 * terminated or -0.01) +"),
    "shaped by position": vary(CAR, "q-learning", "target = r +", "bonus = r + abs(seen[1])\n        target = bonus +"),
    "penalty for a fall": vary(POLE, "q-learning", "target = r + gamma", "target = -100 if terminated else r + gamma"),
    "bins": vary(POLE, "q-learning"),
    "cards": vary(CARDS, "q-learning"),
    "random start": vary(LAKE, "q-learning", "np.zeros((env.observation_space.n, n))", "rng.random((16, 4))"),
    "32 bits": vary(CLIFF, "q-learning", "n, n))", "n, n), np.float32)"),
    "greedy chance": vary(CLIFF, "q-learning", "() < epsilon", "() > epsilon", "0.9, 0.2", "0.9, 0.9"),
    "always random": vary(LAKE, "q-learning", "0.9, 0.9", "0.9, 1.0"),
    "mask": vary(
        ONE_STEP, "q-learning", "return int(rng.integers(n))", "return int(rng.choice(allowed(s)))",
        "int(np.argmax(Q[s]))", "int(allowed(s)[np.argmax(Q[s][allowed(s)])])", FUTURE, "np.max(Q[s2][allowed(s2)])",
        "def see", "allowed = lambda s: np.flatnonzero(env.unwrapped.action_mask(s))\ndef see",
    ),
    "actions first": vary(
        CLIFF, "q-learning", "(env.observation_space.n, n)", "(n, 48)", "Q[s][a]", "Q[a, s]", "Q[s]", "Q[:, s]",
        "Q[s2]", "Q[:, s2]",
    ),
    "flat dict": vary(FLAT, "q-learning"),
    "hopeful flat dict": vary(FLAT, "q-learning", "), 0)", "), 1.5)", "range(60)", "range(100)"),
    "row by alias": vary(CLIFF, "q-learning", UPDATE, "row = Q[s]\n        row[a] += alpha * (target - row[a])"),
    "copied at each step": vary(CLIFF, "q-learning", UPDATE, f"Q = Q.copy()\n        {UPDATE}"),
    "evaluates": vary(CLIFF, "q-learning", UPDATE, f"if episode % 3:\n            {UPDATE}"),
    "sarsa": vary(SARSA, "sarsa"),
    "expected": vary(CLIFF, "expected-sarsa", FUTURE, "(1 - epsilon) * Q[s2].max() + epsilon * Q[s2].mean()"),
    "double": vary(DOUBLE, "double-q"),
    "traces": vary(TRACES, "sarsa-lambda"),
    "dyna": vary(DYNA, "dyna-q"),
    "n-step": vary(N_STEP, "n-step-sarsa"),
    "monte carlo": vary(MONTE_CARLO, "monte-carlo"),
    "mean of returns": vary(
        MONTE_CARLO, "monte-carlo", "Q[s][a] += alpha * (G - Q[s][a])", "N[s][a] += 1\n        Q[s][a] += (G - Q[s][a]) / N[s][a]"
    ),
}  # fmt: skip
BREAKS = ("        future =", "        if done:\n            break\n        future =")
FAULTY = {
    "argmax on a line before": vary(ONE_STEP, "wrong-target", FUTURE, "np.argmax(Q[s2])", line="future ="),
    "argmax on ice": vary(LAKE, "wrong-target", FUTURE, "np.argmax(Q[s2])", line="future ="),
    "argmax with a count": vary(CLIFF, "wrong-target", *BY_COUNT, FUTURE, "np.argmax(Q[s2])", line="future ="),
    "own row in bins": vary(POLE, "wrong-target", FUTURE, "np.max(Q[s])", line="future ="),
    "own row on ice": vary(LAKE, "wrong-target", FUTURE, "np.max(Q[s])", line="future ="),
    "worst": vary(CLIFF, "wrong-target", FUTURE, "np.min(Q[s2])", line="future ="),
    "whole table": vary(LAKE, "wrong-target", FUTURE, "np.max(Q)", line="future ="),
    "no future": vary(CLIFF, "wrong-target", "r + gamma * future * (not terminated)", "r"),
    "sarsa's old action": vary(SARSA, "wrong-target", "Q[s2][a2]", "Q[s2][a]", line="future ="),
    "sarsa chooses again": vary(SARSA, "wrong-target", "s, a = s2, a2", "s, a = s2, choose(s2)"),
    "running total": vary(CLIFF, "wrong-formula", "target = r +", "target = total +", line="target ="),
    "γ on the reward": vary(CLIFF, "wrong-formula", "r + gamma * future", "gamma * (r + future)", line="target ="),
    "γ on the reward, on ice": vary(LAKE, "wrong-formula", "r + gamma * future * (not terminated)", "gamma * (r + future)"),
    "bracket on ice": vary(
        LAKE, "wrong-formula", "(target - Q[s][a])", "(r + gamma * (future - Q[s][a]))", line="Q[s][a] +="
    ),
    "twice the old": vary(CLIFF, "wrong-formula", "+= alpha *", "= (1 - alpha) * Q[s][a] + alpha *", line="Q[s][a] ="),
    "piles up in bins": vary(POLE, "wrong-formula", "(target - Q[s][a])", "target", "0.3, 0.9", "0.01, 0.9", line="Q[s][a] +="),
    "swapped": vary(CLIFF, "wrong-formula", "+= alpha", "+= gamma", "+ gamma * f", "+ alpha * f"),
    "no γ": vary(CLIFF, "wrong-formula", "gamma * future", "future"),
    "next row in bins": vary(POLE, "wrong-cell", "Q[s][a] +=", "Q[s2][a] +=", line="Q[s2][a] +="),
    "advanced too soon": vary(CAR, "wrong-cell", "        future =", "        s = s2\n        future ="),
    "advanced too soon on ice": vary(LAKE, "wrong-cell", "        future =", "        s = s2\n        future ="),
    "stays in bins": vary(POLE, "wrong-cell", "        s = s2\n", ""),
    "stays on ice": vary(LAKE, "wrong-cell", "        s = s2\n", ""),
    "next action's column": vary(SARSA, "wrong-cell", "Q[s][a] +=", "Q[s][a2] +=", "not done:", "not done and total > -900:", line="Q[s][a2] +="),
    "whole row": vary(ONE_STEP, "wrong-cell", "Q[s][a] +=", "Q[s] +=", line="Q[s] +="),
    "ignores reset": vary(LAKE, "wrong-cell", "    s = see(env.reset()[0])", "    env.reset()", "for episode", "s = 0\nfor episode"),
    "past a fall": vary(POLE, "terminal", *NO_MASK),
    "past a fall, with a penalty": vary(POLE, "terminal", *NO_MASK, "target = r +", "target = (-50 if terminated else r) +"),
    "past a hopeful end": vary(LAKE, "terminal", *NO_MASK, "np.zeros((env", "np.ones((env"),
    "past the end with a count": vary(
        changed(LAKE, *BY_COUNT), "terminal", *NO_MASK, "np.zeros((env.observation_space.n, n))", "rng.random((16, 4))"
    ),
    "sarsa past the end": vary(SARSA, "terminal", *NO_MASK, "np.zeros((env.observation_space.n, n))", "-9 * rng.random((48, 4))"),
    "skips the last": vary(CLIFF, "terminal", *BREAKS),
    "skips the last hand": vary(CARDS, "terminal", *BREAKS),
    "skips the fall": vary(POLE, "terminal", *BREAKS),
    "drops the prize": vary(LAKE, "terminal", "r + gamma * future * (not terminated)", "(r + gamma * future) * (not terminated)"),
    "inverted mask": vary(LAKE, "terminal", "(not terminated)", "terminated"),
    "inverted mask on the cliff": vary(CLIFF, "terminal", "(not terminated)", "terminated", "not done:", "not done and total > -3000:"),
    "time limit": vary(CAR, "terminal", *ON_DONE),
    "traces carried over": vary(TRACES, "terminal", "    N[:] = 0\n", ""),
    "return carried over": vary(MONTE_CARLO, "terminal", "    G = 0\n", "", "for episode", "G = 0\nfor episode"),
    "return forwards": vary(MONTE_CARLO, "wrong-formula", "reversed(steps)", "steps"),
    "return discounted twice": vary(MONTE_CARLO, "wrong-formula", "r + gamma * G", "gamma * (r + G)", line="G = gamma"),
    "n-step discount": vary(N_STEP, "wrong-formula", "gamma ** len(steps)", "gamma"),
    "dyna plans wrongly": vary(DYNA, "wrong-target", "Q[y].max()", "Q[x].max()", line="Q[x][b] +="),
    "into a copy": vary(ONE_STEP, "no-update", UPDATE, "row = Q[s].copy()\n        row[a] += alpha * (target - row[a])"),
    "after the loop": vary(LAKE, "no-update", f"        {UPDATE}\n", "", "        s = s2\n    pass", "        t, s = s, s2\n    Q[t][a] += alpha * (target - Q[t][a])"),
    "made in the loop": vary(ONE_STEP, "table", "    s = see(env", f"    {TABLE}\n    s = see(env"),
    "made in the loop, on ice": vary(LAKE, "table", "    s = see(env", f"    {TABLE}\n    s = see(env"),
    "integers on ice": vary(LAKE, "table", "n, n))", "n, n), int)", line="Q = "),
    "one default row": vary(CARDS, "table", "(lambda: np.zeros(n))", "(lambda row=np.zeros(n): row)"),
    "inverted ε": vary(CLIFF, "acting", "() < epsilon", "() > epsilon", "range(60)", "range(3)"),
    "inverted decay": vary(
        LAKE, "acting", "() < epsilon", "() > epsilon", "    pass", "    epsilon *= 0.995", "range(900)", "range(2500)"
    ),
    "no exploring in bins": vary(POLE, "acting", "    pass", "    epsilon = 0.0", "0.9, 0.6", "0.9, 0.01", "range(150)", "range(400)"),
    "ties on ice": vary(LAKE, "acting", "0.9, 0.9", "0.9, 0.1", '"FrozenLake-v1"', '"FrozenLake8x8-v1", is_slippery=False', "range(900)", "range(150)"),
    "one action left out": vary(CLIFF, "acting", "integers(n)", "integers(n - 1)"),
    "keeps its action": vary(SARSA, "acting", "s, a = s2, a2", "s = s2", "not done:", "not done and total > -150:"),
    "index out of range": vary(POLE, "crash", "0, 5)", "0, 6)", "[2.4, 2, 0.3, 2]", "[2.4, 1, 0.3, 1]", line="future ="),
}  # fmt: skip
# Right, but unusual. Each may be `unsure`, and must not be accused.
UNUSUAL = {
    "two stores": changed(CLIFF, UPDATE, "Q[s][a] *= 1 - alpha\n        Q[s][a] += alpha * target"),
    "costs": changed(CLIFF, "argmax", "argmin", FUTURE, "np.min(Q[s2])", "target = r", "target = -r"),
    "only evaluates": changed(LAKE, UPDATE, "pass", "N = np", "Q[0, 1] = 1\nN = np"),
    "an unused ε": changed(LAKE, "a = choose(s)", "a = int(rng.integers(n))", "0.9, 0.9", "0.9, 0.1"),
    "random values of random moves": changed(CLIFF, "a = choose(s)", "a = int(rng.integers(n))", FUTURE, "Q[s2].mean()", "range(60)", "range(5)"),
    "exploring starts": changed(LAKE, "    while", "    s = env.unwrapped.s = int(rng.choice([0, 6, 9, 14]))\n    while"),
    "whole numbers": changed(CLIFF, "n, n))", "n, n), int)", UPDATE, "Q[s][a] = r + future * (not terminated)", "0.3, 0.9", "1, 1"),
    "rounded": changed(LAKE, UPDATE, "Q[s][a] = round(Q[s][a] + alpha * (target - Q[s][a]), 3)"),
    "a penalty for lateness": changed(ONE_STEP, "target = r", "target = (-50 if truncated else r)"),
    "a sweep from γ 0": changed(CLIFF, "    pass", "    if episode == 20:\n        Q, gamma = np.zeros_like(Q), 0.9", "0.3, 0.9", "0.3, 0.0"),
}  # fmt: skip
