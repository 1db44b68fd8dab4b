import random


class Pong:
    """One player pong in a unit square, paddle on the floor."""

    def reset(self):
        self.x, self.y = random.random(), 0.9
        self.vx, self.vy = random.uniform(-0.04, 0.04), -0.08
        self.paddle = 0.5
        self.score = 0
        self.game_over = False
        return self.observe()

    def observe(self):
        return self.x - self.paddle, self.y, self.vy

    def step(self, action):
        self.paddle = min(1.0, max(0.0, self.paddle + 0.08 * (action - 1)))
        self.x += self.vx
        self.y += self.vy
        if not 0 <= self.x <= 1:
            self.x = min(1.0, max(0.0, self.x))
            self.vx = -self.vx
        if self.y >= 1:
            self.vy = -abs(self.vy)
        reward = 0
        if self.y <= 0:
            if abs(self.x - self.paddle) < 0.15:
                self.y, self.vy = 0.0, abs(self.vy)
                self.vx = random.uniform(-0.04, 0.04)
                self.score += 1
                reward = 1
            else:
                self.game_over = True
                reward = -10
        return self.observe(), reward
