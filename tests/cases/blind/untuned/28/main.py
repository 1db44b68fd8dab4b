from pathlib import Path

import gymnasium as gym

from driver import Driver

N_EPISODES = 2500
OUT = Path("output")


def train(env, driver):
    lines = []
    for episode in range(N_EPISODES):
        obs, _ = env.reset()
        earned, done = 0, False
        while not done:
            action = driver.get_action(obs)
            next_obs, reward, terminated, truncated, _ = env.step(action)
            driver.update(obs, action, reward, terminated, next_obs)
            earned += reward
            done = terminated or truncated
            obs = next_obs
        driver.decay_epsilon()
        lines.append(f"{episode}\t{earned}")
        if episode % 250 == 0:
            print(f"[{episode}/{N_EPISODES}] reward={earned} epsilon={driver.epsilon:.2f}")
    return lines


if __name__ == "__main__":
    env = gym.make("Taxi-v3")
    driver = Driver(env, learning_rate=0.3, epsilon_decay=2 / N_EPISODES)
    OUT.mkdir(exist_ok=True)
    (OUT / "rewards.txt").write_text("\n".join(train(env, driver)))
