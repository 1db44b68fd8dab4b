# treasure hunt in a corridor, no libraries
import random

LENGTH = 10
PIT = 0
CHEST = LENGTH - 1
LEFT, RIGHT = 0, 1

rate = 0.3
decay = 0.9
explore = 0.25

scores = [[0, 0] for _ in range(LENGTH)]


def draw(where):
    cells = ["_"] + ["-"] * (LENGTH - 2) + ["T"]
    cells[where] = "o"
    print("".join(cells))


for attempt in range(300):
    position = 4
    while position != PIT and position != CHEST:
        if random.random() < explore or scores[position][LEFT] == scores[position][RIGHT]:
            move = random.choice([LEFT, RIGHT])
        else:
            move = scores[position].index(max(scores[position]))

        landing = position + 1 if move == RIGHT else position - 1
        points = 0
        if landing == CHEST:
            points = 10
        elif landing == PIT:
            points = -10

        scores[position][move] += rate * (points + decay * max(scores[landing]) - scores[position][move])
        position = landing
        if attempt % 100 == 99:
            draw(position)

for n, (left, right) in enumerate(scores):
    print(n, "left %.2f" % left, "right %.2f" % right)
