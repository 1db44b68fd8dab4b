"""Value and the discount: what chapter 1 says, against its own runs."""

from math import isclose

import numpy as np

LEFT, DOWN, RIGHT, UP = range(4)
NORTHWARDS = "wall 3,5; wall 4,5"
SCENIC = [(4, 2), (4, 1), (4, 0), (3, 0), (2, 0), (1, 0), (1, 1), (0, 1), (0, 2), (0, 3), (1, 3)]


def worth(seen, row, column, value):
    return isclose(seen.q(row, column).max(), value, rel_tol=0.01)


def all_of(seen, measure):
    return seen(measure) > 0.99


def shares(seen):
    """In thirds: of the sweet, the hut and the fish."""
    return [round(3 * seen(measure), 1) for measure in ("sweet", "hut", "wins")]


def slant(board, gamma):
    return board.at(f"wall 1,3; wall 2,4; gamma {gamma}")


def shrinks(board):
    """Along the road to the fish."""
    return all(worth(board.start, 3, steps, 2 * 0.8**steps) for steps in range(6))


def tips_at_four_steps(board):
    """From 3,3 the fish is two steps further than the sweet; from 2,3 and 2,4 it is four."""
    start = board.start
    return 2 * 0.8**3 > 1 > 2 * 0.8**4 and start.q(3, 3).argmax() == LEFT and worth(start, 2, 3, 1)


def sweet_is_open(board):
    beside = [(0, 3), (1, 2), (1, 4), (2, 3)]
    return board.solved("sweet") == 0 and not any(map(board.solved.answer.at, beside)) and worth(board.solved, 2, 3, 1)


def follows_its_values(board):
    squad = board.solved.squad()
    return np.array_equal(squad.policies.argmax(axis=-1), squad.trained.arrays.q.argmax(axis=-1))


CLAIMS = {
    "two-gifts": {
        "The fish is worth two sweets, but a gift shrinks": lambda board: (
            shrinks(board) and worth(board.start, 1, 4, 1) and all_of(board.start, "sweet")
        ),
        "You cannot steer a penguin": lambda board: list(board.level.pieces) == ["wall"],
        "multiplied by 0.8 for every step": lambda board: shrinks(board) and worth(board.start, 1, 6, 0.8**2),
        "three more steps for the fish than for the sweet, but not four": tips_at_four_steps,
        "The sweet can stay wide open": sweet_is_open,
        "the only way to the sweet is along the road to the fish": lambda board: (
            board.solved.passes(3, 3) > 0.99 and board.at("wall 1,5; wall 2,4; wall 3,3")("late") > 0.99
        ),
        "worth γ to the power of n of itself": shrinks,
        "The sweet was there for the taking": lambda board: sweet_is_open(board) and board.census.by_stars[3] == 1,
        "no longer much nearer than the fish": lambda board: (
            worth(board.solved, 3, 3, 2 * 0.8**3) and isclose(board.solved.q(3, 3)[UP], 0.8, rel_tol=0.01)
        ),
    },
    "scenic-route": {
        "four steps away, and nobody bothers with the flag": lambda board: (
            board.start("flag") == 0 and worth(board.start, 4, 2, 2 * 0.8**3)
        ),
        "It pays nothing, and penguins do not go sightseeing": lambda board: (
            isclose(board.solved("return"), board.start("return")) and isclose(board.start("walk"), 4)
        ),
        "takes the shortest way to its gift": lambda board: (
            isclose(board.start("walk"), 4) and isclose(board.at(NORTHWARDS)("walk"), 8)
        ),
        "comes out close to the sweet, with the fish far off": lambda board: (
            all_of(up := board.at(NORTHWARDS), "flag") and all_of(up, "sweet") and worth(up, 0, 3, 0.8**2)
        ),
        "One more wall must keep them from the sweet": lambda board: all_of(board.solved.without((0, 4)), "sweet"),
        "four times as long, and the fish is still worth it": lambda board: (
            isclose(board.solved("walk"), 4 * board.start("walk"))
            and all_of(board.solved, "wins")
            and board.census.by_stars[3] == 1
        ),
        "on each tile it takes the move of highest value": follows_its_values,
        "the fish must win on every tile of the way": lambda board: all(
            worth(board.solved, *spot, 2 * 0.8 ** (15 - steps)) for steps, spot in enumerate(SCENIC)
        ),
    },
    "fair-shares": {
        "everybody wants the fish": lambda board: shares(board.start) == [0, 0, 3],
        "they all share one γ": lambda board: list(board.level.knobs) == ["gamma"] and len(board.level.teams) == 1,
        "No γ will do it without walls": lambda board: (
            not any(board.at(f"gamma {gamma}").stars for gamma in board.level.knobs["gamma"])
        ),
        "the hut is only one step nearer than the fish": lambda board: (
            worth(board.start, 0, 6, 5 * 0.9**6) and worth(board.at("wall 2,3"), 0, 6, 2 * 0.9**5)
        ),
        "send the middle lot round by the sweet": lambda board: (
            isclose(board.solved.passes(1, 2), 1 / 3) and worth(board.solved, 0, 3, 5 * 0.7**5)
        ),
        "they walk past it and their neighbours on the left do not": lambda board: (
            shares(board.solved) == [1, 1, 1] and worth(board.solved, 0, 0, 0.7)
        ),
        "With more patience everybody takes the fish, and with less nobody does": lambda board: (
            [shares(slant(board, gamma))[2] for gamma in (0.9, 0.8, 0.5)] == [3, 3, 0] and board.census.by_stars[3] == 1
        ),
        "it decides which policy is the best": lambda board: (
            len({tuple(shares(slant(board, gamma))) for gamma in (0.9, 0.7, 0.5)}) == 3
        ),
    },
}
