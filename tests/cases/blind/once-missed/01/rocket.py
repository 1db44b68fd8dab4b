import random


class Rocket:
    GRAVITY = 0.8
    THRUST = 1.5

    def reset(self):
        self.h = random.uniform(12, 20)
        self.v = random.uniform(-1, 0)
        return self.h, self.v

    def step(self, burn):
        self.v += self.THRUST * burn - self.GRAVITY + random.gauss(0, 0.05)
        self.h += self.v
        soft = self.h <= 0 and self.v > -2
        if self.h <= 0:
            reward, done = (10 if soft else 2 * self.v), True
        elif self.h > 30:
            reward, done = -20, True
        else:
            reward, done = -0.1 * burn, False
        return (self.h, self.v), reward, done, {"soft": soft}
