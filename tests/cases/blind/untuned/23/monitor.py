import math
import sys
from collections import deque


def interact(env, agent, num_episodes, window=100):
    recent = deque(maxlen=window)
    averages = []
    best = -math.inf
    for i_episode in range(1, num_episodes + 1):
        state = env.reset()
        score = 0
        while True:
            action = agent.select_action(state)
            next_state, reward, done, info = env.step(action)
            timed_out = info.get('TimeLimit.truncated', False)
            agent.step(state, action, reward, next_state, done and not timed_out)
            score += reward
            state = next_state
            if done:
                break
        recent.append(score)
        if i_episode >= window:
            averages.append(sum(recent) / window)
            best = max(best, averages[-1])
        if i_episode % 100 == 0:
            print("\rEpisode {}/{} || Best average reward {}".format(i_episode, num_episodes, best), end="")
            sys.stdout.flush()
    return averages, best
