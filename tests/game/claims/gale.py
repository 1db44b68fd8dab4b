"""What the boards of Gale say, checked against their own runs."""

import numpy as np
from pytest import approx

from qlterm.game.answers import state_of
from qlterm.worlds.grid import DIRECTIONS

WINDS = ("North", "West", "East")
WORLDS = ("Sweet", "Coin", "Tour")
WEST_COIN, MIDDLE_COIN, EAST_COIN, NORTH_COIN = (2, 2), (1, 3), (2, 4), (0, 4)
PLAIN_RING = "wind down 1,4"
SOUTHWARD = "wind down 2,1"
CROSSWIND = "wind up 2,1"


def lands(seen, spot, way, team=""):
    """Where one step from there ends."""
    squad = seen.squad(team)
    return squad.world.view.spot(int(squad.model.meant[state_of(seen.level, spot), DIRECTIONS.index(way)]))


def can_stand(seen, spot, team=""):
    return seen.squad(team).model.live[state_of(seen.level, spot)]


def steps_to(seen, spot, team=""):
    """The fewest, or None if there is no way."""
    model = seen.squad(team).model
    return model.steps_to(model.next_state == state_of(seen.level, spot))


def race(seen):
    """On Crosswind: the steps to the sweet, and to the fish."""
    return steps_to(seen, (3, 3)), steps_to(seen, (0, 6))


def tours(seen, team):
    return seen("wins", team) == seen("flag", team) == 1


def learn_alike(one, other):
    return np.array_equal(one.squad().trained.arrays.q, other.squad().trained.arrays.q)


def calm(seen, west, east, team=""):
    """Both tiles can be stood on, and a step leads from each to the other."""
    stands = can_stand(seen, west, team) and can_stand(seen, east, team)
    return stands and lands(seen, west, "right", team) == east and lands(seen, east, "left", team) == west


def the_fish_may_be_one_step_further(board):
    two, one = board.at(CROSSWIND), board.at(f"{CROSSWIND}; wind right 0,5")
    return (race(two), two("wins"), race(one), one("wins")) == ((5, 7), 0, (5, 6), 1)


def the_plain_ring_leads_to_the_fish(board):
    seen = board.at(PLAIN_RING)
    ring = lands(seen, MIDDLE_COIN, "right") == EAST_COIN and lands(seen, EAST_COIN, "left") == MIDDLE_COIN
    return ring and seen("wins") == 1 and seen.q(0, 5).max() == approx(1.3)


def the_southern_gust_has_three_jobs(board):
    solved = board.solved
    return (
        lands(solved, (3, 1), "right", "North") == (4, 3)
        and solved("walk", "North") < solved.without((4, 2))("walk", "North")
        and calm(solved, (4, 2), (4, 3), "East")
        and tours(solved.without((4, 2)), "West")
    )


def each_takes_its_own_way(board):
    solved = board.solved
    ways = [[solved.passes(*spot, team) for spot in ((2, 3), (1, 2), (4, 2))] for team in WORLDS]
    return ways == [[1, 0, 0], [0, 1, 0], [0, 0, 1]]


CLAIMS = {
    "crosswind": {
        "The wind is getting up": lambda board: set(board.level.pieces) == {"wind"},
        "The sweet is four steps away and the fish is eight": lambda board: race(board.start) == (4, 8),
        "the penguin takes the sweet": lambda board: board.start("sweet") == 1,
        "by way of the flag, and then do it in seven steps": lambda board: (
            tours(board.solved, "") and board.solved("walk") == approx(7) and board.census.by_stars[3] == 1
        ),
        "at most one step further than the sweet": the_fish_may_be_one_step_further,
        "blown across costs no step": lambda board: race(board.at("wind right 0,5")) == (4, 7),
        "A gust in the face is as good as a wall": lambda board: (
            lands(board.at("wind left 2,2"), (2, 1), "right") == (2, 1)
        ),
        "bars the road too, and gives a free ride round the corner": lambda board: (
            lands(board.at(CROSSWIND), (2, 0), "right") == (1, 1) and race(board.at(CROSSWIND)) == (5, 7)
        ),
        "on the short cut that misses the flag, and on the back way to the sweet": lambda board: (
            board.at(CROSSWIND).passes(1, 2) == board.at(CROSSWIND)("sweet") == 1
            and board.at("wind up 2,2").passes(1, 2) == board.at("wind up 2,2")("wins") == 1
            and board.at("wind up 2,2")("flag") < 0.9
        ),
        "Neither gust blows east, and neither wins the fish alone": lambda board: all(
            gust.facing != "right" and board.at(str(gust))("wins") == 0 for gust in board.solved.answer.pieces
        ),
        "a step nearer, and put the sweet five steps further off": lambda board: race(board.solved) == (9, 7),
        "The discount counts decisions": lambda board: board.solved.q(2, 0).max() == approx(0.8**6, abs=0.005),
    },
    "windbreak": {
        "the wind lets nobody near": lambda board: steps_to(board.start, (0, 6)) is None,
        "makes do with a cold fish": lambda board: board.start("wins") == 1,
        "by way of the flag and the pole": lambda board: (
            board.solved("hut") == board.solved("flag") == board.solved("pole") == 1
        ),
        "A gust that blows at a wall carries nobody anywhere": lambda board: (
            lands(board.start, (2, 5), "up") == (1, 4) and lands(board.at("wall 1,4"), (2, 5), "up") == (1, 5)
        ),
        "stand on it, and step off sideways": lambda board: (
            board.solved.passes(1, 5) == 1 and lands(board.solved, (1, 5), "up") == (0, 5)
        ),
        "stop the penguin above the pole, and close the short way home": lambda board: (
            lands(board.at("wall 2,3"), (2, 0), "right") == (2, 2)
            and board.solved.without((2, 3))("walk") < board.solved("walk")
        ),
        "is against the wind, and a wall would only block it": lambda board: (
            lands(board.start, (4, 3), "right") == (4, 3) and lands(board.at("wall 4,3"), (4, 2), "right") == (4, 2)
        ),
        "Walls opened the way, and two winds made a calm": lambda board: (
            board.solved.without((1, 4), (2, 3))("hut") == 0
            and calm(board.solved, (4, 3), (4, 4))
            and board.census.by_stars[3] == 1
        ),
        "never knew what a wall or a wind was": lambda board: learn_alike(
            board.at("wall 0,1; wall 0,0"), board.at("wall 0,1; wind down 0,0")
        ),
    },
    "trade-winds": {
        "picks up three coins and eats its fish": lambda board: (
            board.start("wins") == 1 and board.start("return") == approx(0.3 + 1.3)
        ),
        "It has thirty steps": lambda board: board.solved("walk") == approx(30) and board.solved("late") == 1,
        "not one step go unpaid": lambda board: board.solved("return") == approx(3) and board.census.by_stars[3] == 1,
        "a coin at every step, and that is worth 1": lambda board: (
            board.solved.q(*WEST_COIN).max() == approx(1, abs=0.005)
        ),
        "a ring too near it is only a road to the fish": the_plain_ring_leads_to_the_fish,
        "The northern coin lures the penguin off the ring": lambda board: (
            all(
                seen.passes(*NORTH_COIN) == seen("wins") == 1
                for seen in (board.at(PLAIN_RING), board.solved.without((0, 5)))
            )
            and board.at(f"{PLAIN_RING}; wind left 0,5").stars == 2
        ),
        "The same ride can bring the penguin back": lambda board: (
            lands(board.solved, (0, 1), "down") == lands(board.solved, MIDDLE_COIN, "left") == WEST_COIN
            and lands(board.solved, WEST_COIN, "right") == MIDDLE_COIN
        ),
        "still there for the taking, but the ring is worth more": lambda board: (
            steps_to(board.solved, (0, 6)) is not None and board.solved("wins") == 0
        ),
        "Nobody told the penguin about it": lambda board: (
            np.ptp(board.solved.squad().untrained.q[0]) == 0
            and board.solved.passes(*WEST_COIN) == board.solved.passes(*MIDDLE_COIN) == 1
        ),
        "Finding the loophole": lambda board: board.solved("return") > 1.5 * board.start("return"),
    },
    "forecast": {
        "the wind will be in the north, the west or the east": lambda board: (
            [lands(board.start, (3, 1), "right", wind) for wind in WINDS] == [(4, 2), (3, 3), (3, 1)]
        ),
        "past the flag on its way to the fish": lambda board: all(
            tours(board.solved, wind) and not tours(board.start, wind) for wind in WINDS
        ),
        "In every wind, the short way crosses it": lambda board: all(
            board.start.passes(2, 1, wind) == 1 for wind in WINDS
        ),
        "will do for two of the winds": lambda board: (
            [tours(board.at(SOUTHWARD), wind) for wind in WINDS] == [True, True, False]
        ),
        "it leaves flag and fish out of reach": lambda board: all(
            steps_to(board.at(SOUTHWARD), spot, "East") is None for spot in ((2, 3), (1, 1))
        ),
        "Two gusts that blow at each other make a calm": lambda board: calm(board.solved, (4, 2), (4, 3), "East"),
        "a ride in the north wind, a calm in the east, and not needed in the west": the_southern_gust_has_three_jobs,
        "holds in the worst of several worlds": lambda board: (
            all(tours(board.solved, wind) for wind in WINDS) and board.census.by_stars[3] == 1
        ),
    },
    "all-weathers": {
        "One penguin stops for a sweet": lambda board: board.start("sweet", "Sweet") == 1,
        "one will not leave its coin": lambda board: (
            board.start("late", "Coin") == 1 and board.start("return", "Coin") > 2
        ),
        "past the turning for its flag": lambda board: (
            board.start.passes(3, 2, "Tour") == 1 and board.start("flag", "Tour") == 0
        ),
        "A gust into a wall is a place to stand": lambda board: board.solved.passes(2, 2, "Coin") == 1,
        "A ride that ends where it began is a wall": lambda board: (
            lands(board.solved, (3, 3), "left", "Tour") == (3, 3)
        ),
        "a lift past the sweet, a short cut to the fish, and a whirl back to the start": lambda board: (
            [lands(board.solved, (3, 3), "left", team) for team in WORLDS] == [(2, 3), (2, 2), (3, 3)]
            and steps_to(board.solved, (1, 1), "Coin") < steps_to(board.start, (1, 1), "Coin")
            and board.census.by_stars[3] == 1
        ),
        "each penguin found a different way": each_takes_its_own_way,
    },
}
