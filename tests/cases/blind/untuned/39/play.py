import gym
from qagent import QAgent

env = gym.make("CartPole-v1")
bot = QAgent(bins=8)
record = 0

for game in range(3000):
    observation, _ = env.reset()
    state = bot.digitize(observation)
    score = 0
    while True:
        action = bot.policy(state)
        observation, reward, terminated, truncated, _ = env.step(action)
        if terminated:
            reward = -100
        next_state = bot.digitize(observation)
        bot.train(state, action, reward, next_state, terminated)
        state = next_state
        score += 1
        if terminated or truncated:
            break
    bot.epsilon = max(0.05, bot.epsilon - 0.001)
    if score > record:
        record = score
        print("game", game, "new record", record)
