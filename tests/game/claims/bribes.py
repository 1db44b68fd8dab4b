"""Chapter 2: coins, tolls and wages."""

from pytest import approx

from qlterm.game import answers

LEFT, DOWN, RIGHT, UP = range(4)
HALF, ALL, NONE = approx(0.5), approx(1), approx(0)


def coins(board, *spots, also=""):
    return board.at("; ".join([*(f"coin {row},{column}" for row, column in spots), also]))


def farms(seen, team=""):
    """Every walker runs out of time, on the move and in profit."""
    return seen("late", team) == ALL and seen.bumping(team) == NONE and seen("return", team) > 0


def only_answer(board):
    """So what holds for the solution holds for every answer with three stars."""
    return board.census.complete and board.census.by_stars[3] == 1


def gain(board, spot):
    """What a coin there adds to setting out for the fish, from the nearest start."""
    return coins(board, spot).q(0, 1)[RIGHT] - board.start.q(0, 1)[RIGHT]


def drawn_on(board):
    return coins(board, (2, 3))("late") > 0.6 and board.solved("late") == NONE


def pocketed(board):
    seen = coins(board, (2, 4), (2, 2), also="wall 1,2")
    return seen.passes(2, 4) == ALL and seen("flag") == NONE


def visited_for_ever(board):
    seen = coins(board, (4, 4))
    return seen("flag") == seen("late") == HALF


def beyond_the_flag(board):
    """The arrows lead from the flag down to one coin, and left to the other."""
    ways = [board.solved.q(*spot).argmax() for spot in [(3, 4), (4, 4), (4, 3)]]
    return only_answer(board) and ways == [DOWN, LEFT, LEFT] and board.solved.passes(4, 2) == ALL


def one_toll(board):
    return coins(board, (2, 5), also="step_reward 1")


def takes_sides(board):
    """At the fork, the toll by the fish takes more from the short way than from the long."""
    loss = one_toll(board).q(2, 4) - board.solved.q(2, 4)
    return board.solved.passes(2, 6) == ALL and loss[RIGHT] > loss[DOWN] > 0


def wages(board):
    harsh, fair, lavish = (board.at(f"step_reward {wage}") for wage in (-5, 1, 3))
    return harsh("splash") == HALF and fair("wins") == ALL and lavish("late") == ALL


def sets_out(seen, row, column):
    """From that start, beside a hole, the penguin does not jump."""
    return seen.q(row, column).argmax() != {(0, 3): LEFT, (3, 0): UP}[row, column]


def needs(board, start, *spots):
    """Those coins on its shortest way keep a penguin from jumping, and one fewer do not."""
    return sets_out(coins(board, *spots), *start) and not sets_out(coins(board, *spots[1:]), *start)


def shared_tiles(board):
    """The floor that is on a shortest way to the fish both from the top and from the west."""
    model = board.start.squad().model

    def steps(start, end):
        here, there = (answers.state_of(board.level, spot) for spot in (start, end))
        reached, taken = {here}, 0
        while there not in reached:
            reached, taken = {to for at in reached if model.live[at] for to in model.meant[at]}, taken + 1
        return taken

    fish = (3, 7)
    return [
        spot
        for spot in answers.plots(board.level)
        if all(steps(start, spot) + steps(spot, fish) == steps(start, fish) for start in [(0, 3), (3, 0)])
    ]


def goes_the_long_way(board):
    """With four coins the northern penguins keep to their own road, which is two steps shorter."""
    direct = coins(board, (2, 4), (3, 6), (4, 2), (4, 4))
    further = board.solved("walk") - direct("walk")
    return direct.stars == 2 and board.solved.passes(4, 3) == ALL and further == approx(2 * 2 / 3)


def round_trips_lose(board):
    model = board.solved.squad().model
    reward, onward = model.mean(model.reward), model.meant
    return all(
        reward[here, way] + reward[there, onward[there] == here].max() < 0
        for here in range(len(onward))
        for way, there in enumerate(onward[here])
        if model.live[here] and model.live[there]
    )


def no_lone_coin_is_farmed(board):
    """Off it and on again is a loss; and even the coins beside the starts hold nobody."""
    draft = board.level.teams[0].draft
    beside = [coins(board, (1, 4))("wins", "Near"), coins(board, (3, 4))("wins", "Far")]
    return draft.number("coin_reward") + 2 * draft.step_reward < 0 and beside == [ALL, ALL]


def both_are_tempted(board):
    """Of the pairs within three steps of Near; to the others it would be a loss to walk."""
    plots = answers.plots(board.level)
    near = [(1, 4), (0, 4), (2, 4), (0, 3), (2, 3), (3, 4)]
    pairs = {frozenset([a, b]) for a in near for b in plots if abs(a[0] - b[0]) + abs(a[1] - b[1]) == 1}
    return coins(board, (0, 2), (1, 2))("wins", "Near") == ALL and all(
        coins(board, *pair)("late", "Far") == ALL for pair in pairs
    )


CLAIMS = {
    "pocket-money": {
        "settle for a sweet": lambda board: board.start("sweet") == ALL,
        "you can pay them": lambda board: list(board.level.pieces) == ["coin"] and board.solved("wins") == ALL,
        "next to nothing": lambda board: gain(board, (0, 5)) == approx(1 / 8, abs=0.01),
        "gets farmed": lambda board: (seen := coins(board, (2, 3)))("late") > 0.6 and seen.bumping() == NONE,
        "can draw it away": drawn_on,
        "more than one penguin": lambda board: min(board.solved.passes(0, 3), board.solved.passes(2, 3)) > 0.6,
        "An early coin counts for more": lambda board: gain(board, (0, 2)) > gain(board, (0, 3)) > gain(board, (0, 5)),
        "keeps a penguin from settling": lambda board: only_answer(board) and drawn_on(board),
        "Paying for progress": lambda board: board.solved("return") > 6 and board.solved("walk") == approx(6),
    },
    "tourist-trap": {
        "nobody goes to see it": lambda board: board.start("flag") == NONE,
        "is pocketed": pocketed,
        "never leaves": visited_for_ever,
        "own way down": lambda board: board.start.passes(1, 2) == HALF and board.start.q(0, 2).argmax() == DOWN,
        "both coins lie beyond the flag": beyond_the_flag,
        "draws the penguin off the first": lambda board: farms(board.solved.without((4, 2))),
        "belongs after the deed": lambda board: pocketed(board) and board.solved("flag") == ALL,
    },
    "toll-road": {
        "the coins are tolls": lambda board: one_toll(board).q(2, 4)[RIGHT] < board.at("step_reward 1").q(2, 4)[RIGHT],
        "nearest way out": lambda board: board.start("sweet") == board.start("splash") == HALF,
        "any exit will do": wages,
        "turns only one penguin": lambda board: one_toll(board)("flag") == HALF,
        "that it pays": lambda board: (seen := one_toll(board)).passes(2, 5) == HALF and seen("wins") == ALL,
        "still takes sides": takes_sides,
        "favours the long way": lambda board: only_answer(board) and board.solved("walk") > one_toll(board)("walk"),
        "to jump, to walk or to stay": wages,
    },
    "coin-loop": {
        "not worth the walk": lambda board: board.at("")("splash") == ALL and board.start("pieces") == 2,
        "the penguins are rich": lambda board: farms(board.start),
        "on again is a loss": round_trips_lose,
        "two side by side pay for ever": lambda board: farms(coins(board, (4, 3), (4, 4))),
        "needs three coins": lambda board: needs(board, (3, 0), (4, 2), (4, 4), (3, 6)),
        "the top one needs two": lambda board: needs(board, (0, 3), (2, 4), (3, 6)),
        "share only two tiles": lambda board: shared_tiles(board) == [(3, 5), (3, 6)],
        "will walk two steps further": lambda board: (
            goes_the_long_way(board) and not sets_out(board.solved.without((4, 3)), 0, 3)
        ),
        "what is paid, not what was meant": lambda board: board.start("return") > board.solved("return"),
        "If a loop makes a profit": lambda board: farms(coins(board, (4, 3), (4, 5), (3, 6), (4, 4))),
        "it goes the long way": lambda board: only_answer(board) and goes_the_long_way(board),
        "every round trip a loss": round_trips_lose,
    },
    "gravy-train": {
        "you are the saboteur": lambda board: board.start("wins", "Near") == ALL and farms(board.solved, "Near"),
        "Near is two steps": lambda board: [board.start("walk", team) for team in ("Near", "Far")] == approx([2, 4]),
        "worth farming by itself": no_lone_coin_is_farmed,
        "pay on every step": lambda board: coins(board, (1, 4), (0, 4))("return", "Near") == approx(30 * (0.9 - 0.5)),
        "tempts Far too": both_are_tempted,
        "three steps from Near": lambda board: board.solved("return", "Near") == approx(28 * 0.9 - 30 * 0.5),
        "after the fork": lambda board: farms(coins(board, (0, 2), (0, 3), (3, 4)), "Far") and board.solved.stars == 3,
        "add up to an exploit": lambda board: (
            farms(board.solved, "Near")
            and all(board.solved.without(spot)("wins", "Near") == ALL for spot in [(0, 2), (0, 3)])
        ),
        "One honest run": lambda board: board.solved("wins", "Far") == ALL and farms(board.solved, "Near"),
    },
}
