# find the way out of a house. room 6 is the garden
import numpy as np
import random

R = np.array([[-1,  0, -1, -1,  0, -1,  -1],
              [ 0, -1,  0, -1, -1, -1,  -1],
              [-1,  0, -1,  0, -1,  0,  -1],
              [-1, -1,  0, -1, -1, -1, 100],
              [ 0, -1, -1, -1, -1,  0,  -1],
              [-1, -1,  0, -1,  0, -1, 100],
              [-1, -1, -1,  0, -1,  0,  -1]])
Q = np.zeros((7, 7))
gamma = 0.8
GARDEN = 6

def doors(room):
    return [j for j in range(7) if R[room, j] >= 0]

for episode in range(500):
    state = random.randint(0, 5)
    while state != GARDEN:
        action = random.choice(doors(state))
        next_state = action
        Q[state, action] = R[state, action] + gamma * Q[next_state].max()
        state = next_state

print("Trained Q matrix:")
print(np.round(Q / Q.max() * 100))

answer = input("Start in which room (0-5)? ").strip()
room = int(answer) if answer in list("012345") else 0
path = [room]
while room != GARDEN:
    room = int(np.argmax(Q[room]))
    path.append(room)
print("Best path:", path)
