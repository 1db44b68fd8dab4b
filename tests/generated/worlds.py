"""Small worlds of every kind that a world file can describe, each made from a seed."""

import random

from qlterm.worlds.files import grid_recipe
from qlterm.worlds.world import build


def description(dice):
    """The keys of a world file."""
    height, width = dice.randint(3, 8), dice.randint(4, 8)
    scale = dice.choice([0.01, 0.1, 1, 1, 1, 10, 100])
    shares = {"H": dice.choice([0, 0.08, 0.15]), "#": dice.choice([0, 0.1, 0.2]), "C": dice.choice([0, 0, 0, 0.1])}
    letters = dice.choices([*shares, "."], [*shares.values(), 1 - sum(shares.values())], k=height * width)
    tiles = {"G": {"reward": scale}, "H": {"reward": dice.choice([0, 0, -scale])}, "C": {"reward": -100 * scale}}
    if dice.random() < 0.25:
        tiles["$"] = {"reward": scale * dice.choice([0.01, 0.1, 0.3])}
        letters[dice.randrange(len(letters))] = "$"
    if dice.random() < 0.25:
        tiles["G"]["noise"] = scale * dice.choice([0, 0.5])
        tiles["M"] = {"reward": scale * dice.choice([-0.1, 0.2]), "noise": scale, "ends": True}
        letters[dice.randrange(len(letters))] = "M"
    start, goal = (0, -1) if dice.random() < 0.6 else dice.sample(range(len(letters)), 2)
    letters[start], letters[goal] = "S", "G"
    keys = {
        "map": "\n".join("".join(letters[at : at + width]) for at in range(0, len(letters), width)),
        "step_reward": -scale * dice.choice([0, 0.01, 0.04, 0.04, 0.1]),
        "success_rate": dice.choice([1, 1, 1, 0.9, 0.8, 0.5]),
        "tiles": tiles,
    }
    if dice.random() < 0.2:
        keys["wind"] = dice.choices([0, 1, -1], [3, 1, 1], k=width)
    if gamma := dice.choice([None, None, None, None, 0.9, 0.95, 1]):
        keys["gamma"] = gamma
    return keys


def generated(seed):
    """The first world from this seed in which a goal can be reached."""
    dice = random.Random(seed)
    while True:
        world = build(grid_recipe(f"generated-{seed}", description(dice)))
        if world.model.path is not None:
            return world
