"""What the boards of The Unknown say."""

from functools import cache

import numpy as np

from qlterm.game import answers
from qlterm.learning.batch import Seeds
from qlterm.worlds.grid import DIRECTIONS

LEFT, DOWN, RIGHT, UP = range(4)
HALL = np.s_[2:, :]  # of The Optimist


@cache
def at(board, text):
    return board.at(text)


def by_tile(seen, table):
    """By seed, row, column and move."""
    return table.reshape(len(table), *seen.level.world.view.shape, 4)


def tries(seen):
    return by_tile(seen, seen.squad().trained.arrays.visits)


def time_spent(seen):
    """The steps of training by row and column, as the mean of the seeds."""
    return tries(seen).sum(axis=3).mean(axis=0)


def first_values(seen):
    return by_tile(seen, seen.squad().untrained.q[None])[0]


def last_values(seen):
    return by_tile(seen, seen.squad().trained.arrays.q)


def arrow(seen, row, column):
    return seen.q(row, column).argmax()


def in_order(seen):
    """In the corner of Stuck Left: left and down are each tried once, right ever after, and up never."""
    corner = tries(seen)[:, 3, 1]
    return (corner[:, [LEFT, DOWN, UP]] == [1, 1, 0]).all() and (corner[:, RIGHT] > 1).all()


def stuck(seen):
    """At the wall below the flag."""
    there = tries(seen)[:, 2, 1]
    return (there[:, LEFT] > 100).all() and not there[:, DOWN:].any() and not last_values(seen)[:, 2, 1].any()


def turned_by_a_fall(seen):
    """Beside the northern hole."""
    return (tries(seen)[:, 0, 3, LEFT] == 1).all() and seen.q(0, 3)[LEFT] < 0 and arrow(seen, 0, 3) == DOWN


def trips(seen):
    """To the fish of Hearsay, as the mean of the seeds."""
    return tries(seen)[:, 2, [1, 3], [RIGHT, LEFT]].sum(axis=1).mean()


def news(seen):
    """How many tiles of the road to that fish have a value."""
    return sum(seen.q(2, column).max() > 0 for column in range(3, 8))


def after_one_trip(seen):
    """The first seed's values, by row, column and move."""
    seeds = Seeds(seen.squad().untrained, range(1))
    while not (seeds.done or by_tile(seen, seeds.arrays.visits)[0, 2, 3, LEFT]):
        seeds.advance(1)
    return by_tile(seen, seeds.arrays.q)[0]


def vouched(board):
    """The early sign keeps its hope through a trip only if it points at another."""
    return after_one_trip(board.solved)[1, 6, DOWN] == 0.9 and not after_one_trip(one_sign(board))[1, 6, DOWN]


def one_sign(board):
    return at(board, "sign down 1,6")


def two_signs(board):
    return at(board, "sign down 1,6; sign left 2,6")


def doors(board, row, column):
    """The tiles from which one move leads to that one."""
    model, state = board.start.squad().model, answers.state_of(board.level, (row, column))
    sources = np.flatnonzero((model.meant == state).any(axis=1) & model.live)
    return {board.level.world.view.spot(it) for it in sources.tolist() if it != state}


def warned(board, text):
    """With the northern short cut dealt with."""
    return at(board, f"sign right 1,3; {text}")


def found_out(board, way, row, column):
    """Every learner tries the move in the end, and the southern walkers go on missing the flag."""
    seen = warned(board, f"sign {DIRECTIONS[way]} {row},{column}")
    return tries(seen)[:, row, column, way].all() and seen("flag") < 0.7


def never_tried(seen):
    """The southern warning of Keep Out."""
    return not tries(seen)[:, 3, 5, UP].any() and seen.q(3, 5)[UP] == 5.5


def dreaming(board, dreams):
    return at(board, f"sign down 0,7; sign down 1,5; coin 2,5; planning_steps {dreams}")


def battery(seen):
    """The real steps of a training."""
    return time_spent(seen).sum().round()


def coin_by_the_sign(board):
    """With no dreams, and three falls on the way."""
    return at(board, "sign down 0,7; coin 1,7")


def late_sign(board):
    """The second sign is after the coin, and before a fall."""
    return at(board, "sign down 0,7; coin 1,7; sign down 1,5; planning_steps 40")


def untried_are_unchanged(seen):
    untried = tries(seen) == 0
    return untried.any() and (last_values(seen) == first_values(seen))[untried].all()


CLAIMS = {
    "stuck-left": {
        "every move looks as good as the next": lambda b: not first_values(b.start).any(),
        "in one order: left, down, right, up": lambda b: stuck(b.start) and in_order(b.solved),
        "turns a penguin for one step": lambda b: (arrow(b.solved, 3, 3), arrow(b.solved, 2, 3)) == (UP, LEFT),
        "also turn where there is no sign": lambda b: not b.start.answer.pieces and arrow(b.start, 0, 3) == DOWN,
        "A bump teaches them nothing, but a fall breaks the tie": lambda b: (
            stuck(b.start) and turned_by_a_fall(b.start)
        ),
        "from the flag to the fish, by the corner between two holes": lambda b: (
            at(b, "sign down 2,1")("wins") > 0.999 and in_order(at(b, "sign down 2,1"))
        ),
        "lead the southern penguins up and round": lambda b: (
            b.solved("flag") > 0.999 and all(b.solved.without(it)("flag") < 0.4 for it in [(2, 2), (3, 3)])
        ),
        "tries one move for ever": lambda b: stuck(b.start),
        "a hope, or a bad fall": lambda b: tries(b.solved)[:, 2, 1, DOWN].all() and turned_by_a_fall(b.start),
        "it takes the first of a tie": lambda b: np.argmax(b.start.q(2, 1)) == LEFT and np.ptp(b.start.q(2, 1)) == 0,
    },
    "hearsay": {
        "settles ties in the same order, and makes do with a sweet": lambda b: (
            (tries(b.start)[:, 0, 6, LEFT] == 1).all() and arrow(b.start, 0, 6) == DOWN and b.start("sweet") == 1
        ),
        "worth only what the next tile promises": vouched,
        "comes back one step with each trip": lambda b: (
            [(trips(it), news(it)) for it in (one_sign(b), two_signs(b))] == [(1, 1), (2, 2)]
        ),
        "no news is never believed again": lambda b: (
            (tries(one_sign(b))[:, 1, 6, DOWN] == 1).all() and one_sign(b)("sweet") == 1
        ),
        "has still bought one trip": lambda b: trips(one_sign(b)) == 1 and one_sign(b).q(1, 6)[DOWN] == 0,
        "a later one is true by the time that it is read": lambda b: (
            at(b, "sign down 1,3; sign down 1,6")("flag") == 1 and at(b, "sign down 1,3")("wins") == 0
        ),
        "The pole needs two trips": lambda b: (
            at(b, "sign down 1,4; sign down 1,6")("wins") == 0 and trips(two_signs(b)) == 2 and b.solved("pole") == 1
        ),
        "only one early turning": lambda b: (
            {it for column in (5, 6, 7) for it in doors(b, 2, column) if it[0] == 1} & set(answers.plots(b.level))
            == {(1, 6)}
        ),
        "points at another sign is believed twice": lambda b: (tries(two_signs(b))[:, 1, 6, DOWN] == 2).all(),
        "learned from other values, true or not": lambda b: (
            vouched(b) and np.isclose(b.solved.q(1, 4)[DOWN], 0.9 * b.solved.q(2, 4).max())
        ),
        "One rumour vouched for another, and both wore off": lambda b: (
            vouched(b) and b.solved.q(1, 6)[DOWN] == b.solved.q(2, 6)[LEFT] == 0
        ),
        "until the news of the fish came back": lambda b: (
            (tries(b.solved)[:, 1, 6, DOWN] == 2).all() and news(two_signs(b)) == 2 and b.solved("wins") == 1
        ),
    },
    "the-optimist": {
        "as good as a fish": lambda b: (first_values(b.start)[2, 0] == b.start.squad().model.reward.max()).all(),
        "still checking when its time runs out": lambda b: b.start("wins") <= 0.2 and b.start("late") >= 0.8,
        "Most of it goes on the hall": lambda b: time_spent(b.start)[HALL].sum() > 0.6 * time_spent(b.start).sum(),
        # Four ways lead in, and no tile is on two of them.
        "cannot shut every door": lambda b: (
            b.level.pieces["wall"] == 3
            and all((2, 0) in doors(b, *spot) for spot in [(2, 1), (3, 0)])
            and all((1, column) in doors(b, 2, column) for column in (2, 5))
        ),
        "Shut the hall at the near end, short cut and all": lambda b: (
            b.solved("walk") > at(b, "wall 1,0; wall 1,2; wall 3,0")("walk") and b.solved.stars == 3
        ),
        "too close for the hall to tempt it much": lambda b: (
            time_spent(b.solved)[2:, 1:].sum() < 0.3 * time_spent(b.start)[2:, 1:].sum()
        ),
        "make a learner explore, and every open tile is on the bill": lambda b: (
            b.start.squad().untrained.settings.epsilon == 0
            and (time_spent(b.start).ravel()[b.start.squad().model.live] > 0).all()
        ),
        "The longer road was the quicker one to learn": lambda b: (
            b.census.by_stars[3] == 2
            and all(
                seen.stars == 3 and seen("walk") > 7 == at(b, "wall 1,0; wall 1,2; wall 3,0")("walk")
                for seen in (b.solved, at(b, "wall 2,1; wall 2,2; wall 3,0"))
            )
        ),
    },
    "keep-out": {
        "Each step costs these hopeful penguins 1, and your signs are warnings": lambda b: (
            np.isclose(b.start("return"), 10 - b.start("walk"))
            and list(first_values(b.solved)[3, 5]) == [10, 10, 10, 5.5]
        ),
        "worse than a walk of four steps to the fish, but better than one of five": lambda b: (
            b.solved.q(1, 3)[UP] == 10 - 4 > b.solved.q(1, 3)[RIGHT] > b.solved.q(1, 2).max() == 10 - 5
        ),
        "Nobody passes the flag": lambda b: b.start("flag") == 0,
        "only advice": lambda b: arrow(warned(b, "sign right 4,3"), 4, 3) == RIGHT,
        "no other way of four steps or fewer will try the move": lambda b: (
            found_out(b, RIGHT, 4, 3)
            and never_tried(b.solved)
            and np.median(last_values(b.solved)[:, 3, 5, RIGHT]) == 10 - 4
        ),
        "No warning can shut the southern road": lambda b: (
            all(found_out(b, *move) for move in [(DOWN, 3, 2), (RIGHT, 4, 2), (RIGHT, 4, 3)])
            and (2, 5) not in answers.plots(b.level)
        ),
        "just as long as the way by the flag": lambda b: (
            b.solved.without((3, 5)).passes(4, 3) > 0.3
            and np.isclose(b.solved.without((3, 5))("walk"), b.solved("walk"))
        ),
        "easy to walk round": lambda b: arrow(b.solved, 3, 5) == RIGHT and b.solved.stars == 3,
        "Two more steps are enough": lambda b: (
            b.start.q(3, 5).max() - np.median(last_values(b.solved)[:, 3, 5, RIGHT]) == 2 and b.solved.passes(4, 3) == 0
        ),
        "lasts only while there is something better to do": lambda b: (
            never_tried(b.solved) and found_out(b, DOWN, 3, 2)
        ),
        "Too much hope cures itself": lambda b: first_values(b.start)[1, 1, RIGHT] > b.start.q(1, 1)[RIGHT] == 10 - 4,
        "Too little can last for ever": lambda b: never_tried(b.solved) and b.start.q(3, 5)[UP] == 10 - 2,
    },
    "dreamer": {
        "Ties go left, down, right, up": lambda b: (
            b.start("sweet") == 1
            and b.start.squad().untrained.settings.ties == "first"
            and arrow(b.solved, 2, 5) == DOWN
        ),
        "signs wear off": lambda b: (tries(dreaming(b, 0))[:, 0, 7, DOWN] == 1).all() and dreaming(b, 0)("sweet") == 1,
        "can replay old moves": lambda b: b.solved.squad().untrained.method.title == "Dyna-Q",
        "lasts 140 steps, and ten dreams cost as much as one": lambda b: all(
            battery(dreaming(b, dreams)) == 1400 // (10 + dreams) for dreams in b.level.knobs["planning_steps"]
        ),
        "A fall turns it for good, but ends the trip": lambda b: (
            (tries(b.solved)[:, 2, 5, :2] == [1, 2]).all() and (tries(b.solved)[:, 0, 8, LEFT] == 3).all()
        ),
        "points at a coin never wears off": lambda b: (
            coin_by_the_sign(b).q(0, 7)[DOWN] >= 0.1 and coin_by_the_sign(b).stars == 2
        ),
        "back to every sign before it, in time for the next trip": lambda b: (
            (tries(b.solved)[:, [0, 1], [7, 5], DOWN] == 3).all() and dreaming(b, 0).q(0, 7)[DOWN] == 0
        ),
        "nothing for a sign after it": lambda b: (
            (tries(late_sign(b))[:, 1, 5, DOWN] == 1).all() and late_sign(b).q(1, 5)[DOWN] == 0
        ),
        "takes 28 steps to learn": lambda b: (
            battery(b.solved) == 28 and (tries(b.solved)[:, 3, 1, :2] == 1).all() and dreaming(b, 100)("wins") == 0
        ),
        "replays the moves that it has tried, so news spreads without walking": lambda b: (
            # The first trip is all that these have finished, and the coin is three moves beyond the sign.
            (tries(dreaming(b, 100))[:, 1, 5, DOWN] == 2).all() and untried_are_unchanged(b.solved)
        ),
        "Dreams are not free": lambda b: battery(dreaming(b, 100)) < battery(b.solved) < battery(dreaming(b, 0)),
        "only real steps can find a hole": lambda b: (
            dreaming(b, 100).q(3, 1)[LEFT] == 0 and dreaming(b, 100)("splash") == 1 and b.solved.q(3, 1)[LEFT] == -1
        ),
    },
}
