'''
Every-visit Monte Carlo control with a constant step size
'''
import gymnasium
import numpy

lake = gymnasium.make('FrozenLake-v1', is_slippery=False, render_mode='ansi')
action_values = numpy.zeros((16, 4))
gamma = 0.9
step_size = 0.05


def generate_episode(epsilon):
    trajectory = []
    state, _ = lake.reset()
    finished = False
    while not finished:
        row = action_values[state]
        if numpy.random.random() < epsilon:
            action = numpy.random.randint(4)
        else:
            action = numpy.random.choice(numpy.flatnonzero(row == row.max()))
        next_state, reward, terminated, truncated, _ = lake.step(int(action))
        trajectory.append([state, action, reward])
        state = next_state
        finished = terminated or truncated
    return trajectory


wins = 0
for episode in range(1, 10001):
    trajectory = generate_episode(max(0.1, 1 - episode / 5000))
    G = 0
    for state, action, reward in trajectory:
        G = gamma * G + reward
        action_values[state, action] += step_size * (G - action_values[state, action])
    wins += trajectory[-1][2]
    if episode % 1000 == 0:
        print('episodes', episode, 'wins', wins)
        wins = 0

lake.reset()
print(lake.render())
print(action_values.max(axis=1).reshape(4, 4).round(2))
