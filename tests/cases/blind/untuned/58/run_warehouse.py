from warehouse import Warehouse
from brain import QTable


def update():
    for episode in range(150):
        observation = env.reset()
        steps = 0
        while True:
            if episode % 50 == 49:
                env.render()
            action = RL.choose_action(str(observation))
            observation_, reward, done = env.step(action)
            RL.learn(str(observation), action, reward, str(observation_), done)
            observation = observation_
            steps += 1
            if done:
                print('episode %d: %d steps, reward %d' % (episode, steps, reward))
                break
    print('game over')
    print(RL.q_table)


if __name__ == "__main__":
    env = Warehouse()
    RL = QTable(actions=list(range(env.n_actions)))
    update()
