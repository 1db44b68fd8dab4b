import gym
from learner import PoleLearner

EPISODES = 2000


def main():
    env = gym.make('CartPole-v0')
    learner = PoleLearner(env.action_space.n)
    lengths = []

    for ep in range(EPISODES):
        state = learner.encode(env.reset())
        for t in range(1, 201):
            if ep >= EPISODES - 3:
                env.render()
            action = learner.act(state)
            obs, reward, done, _ = env.step(action)
            if done and t < 200:
                reward = -20
            nxt = learner.encode(obs)
            learner.remember(state, action, reward, nxt)
            state = nxt
            if done:
                break
        learner.cool_down()
        lengths.append(t)
        if (ep + 1) % 100 == 0:
            print('Episode %d: mean length %.1f' % (ep + 1, sum(lengths[-100:]) / 100))
    env.close()


if __name__ == '__main__':
    main()
