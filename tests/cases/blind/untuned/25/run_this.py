from brain import QLearningTable
from maze_env import Maze


def update():
    for episode in range(150):
        observation = env.reset()
        steps = 0
        while True:
            if episode >= 148:
                env.render()
            action = RL.choose_action(str(observation))
            observation_, reward, done = env.step(action)
            RL.learn(str(observation), action, reward, str(observation_))
            observation = observation_
            steps += 1
            if done:
                break
        print('episode %d: %d steps, reward %d' % (episode, steps, reward))
    print('game over')
    print(RL.q_table)


if __name__ == "__main__":
    env = Maze()
    RL = QLearningTable(actions=env.action_space)
    update()
