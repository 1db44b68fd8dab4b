"""Two mice learn their way to the cheese, each in its own copy of the kitchen."""
import numpy as np

from kitchen import Kitchen


def train_mouse(kitchen, epsilon, trials=400, alpha=1.0, gamma=0.9):
    memory = np.zeros((kitchen.size, kitchen.size, 4))
    for _ in range(trials):
        spot = kitchen.reset(anywhere=True)
        while not kitchen.is_over():
            move = np.random.randint(4) if np.random.rand() < epsilon else int(memory[spot].argmax())
            new_spot, treat = kitchen.step(move)
            memory[spot][move] += alpha * (treat + gamma * memory[new_spot].max() - memory[spot][move])
            spot = new_spot
    return memory


def sprint(kitchen, memory, show):
    spot = kitchen.reset()
    for moves in range(1, 41):
        spot, _ = kitchen.step(int(memory[spot].argmax()))
        if show:
            kitchen.render()
        if kitchen.is_over():
            break
    return moves


def main():
    mice = {label: train_mouse(Kitchen(), eps) for label, eps in [("careful", 0.05), ("curious", 0.4)]}
    show = input("Show the race? (y/n) ").strip().lower() != "n"
    for label, memory in mice.items():
        print(label, "mouse finished in", sprint(Kitchen(), memory, show), "moves")


if __name__ == "__main__":
    main()
