"""Chapter 3: chance and expected value."""

from dataclasses import replace

import numpy as np

from qlterm.analysis.scoring import Walks
from qlterm.game import answers

LEFT, DOWN, RIGHT, UP = range(4)
ALL_BACK = "arrow up 1,1"  # in Second Chance
CORNER = "ice 1,3"  # between two holes, in Cold Feet
DOOR = (3, 7)  # of the southern fish, in Jitters
NO_GRIP = "success_rate 0"


def lands(seen, spot, move, team=""):
    """The chance of each tile on which a move can end."""
    model, chances = seen.squad(team).model, {}
    moves = model.by_outcome(np.arange(model.shape[0] * 4).reshape(model.shape))
    these = (moves == answers.state_of(seen.level, spot) * 4 + move) & (model.probability > 0)
    for state, chance in zip(model.next_state[these], model.probability[these], strict=True):
        end = seen.level.world.view.spot(int(state))
        chances[end] = chances.get(end, 0) + chance
    return {end: round(chance, 2) for end, chance in chances.items()}


def is_icy(seen, spot, team=""):
    return len(lands(seen, spot, DOWN, team)) > 1


def ice_share(seen, team):
    tiles = [is_icy(seen, spot, team) for spot in answers.plots(seen.level)]
    return sum(tiles) / len(tiles)


def is_an_average(seen, spot, move):
    """A painted tile's chance of a win, against those of the tiles on which its arrow lands."""
    chances = seen.squad().chances_of_a_win.reshape(seen.level.world.view.shape)
    return abs(chances[spot] - sum(chances[end] / 3 for end in lands(seen, spot, move))) < 0.01


def risks_a_hole(seen, spot, move):
    return any(seen.level.world.view.rows[row][column] == "H" for row, column in lands(seen, spot, move))


def only_the_corner_deters(board):
    """In Cold Feet, ice elsewhere on the short way slows the walkers, and does not turn them."""
    tries = [board.at(f"ice {spot}") for spot in ("3,2", "2,3", "1,4")]
    return board.at(CORNER)("flag") == 1 and all(
        seen("flag") < 0.5 and seen("splash") == 0 and seen("walk") > board.start("walk") + 1 for seen in tries
    )


def the_crossroads_tempts(board):
    seen = board.at(f"{CORNER}; ice 3,3")
    return seen.passes(2, 3) > 0.4 and seen.passes(1, 3) > 0.4 and seen("splash") > 0.2


def race(seen, spot, first, second):
    """The chance that a walker who sets out from a tile gets to the first of two others before the second."""
    squad, (origin, *ends) = seen.squad(), (answers.state_of(seen.level, it) for it in (spot, first, second))
    model = replace(
        squad.model,
        start=np.eye(squad.model.shape[0])[origin],
        won=squad.model.next_state == ends[0],
        terminated=squad.model.terminated | np.isin(squad.model.next_state, ends),
    )
    return round(float(Walks(model, squad.policies, 1.0, 400).until(400)["success"].mean()), 3)


def learned(seen, spot, move, team):
    """By seed."""
    return seen.squad(team).trained.arrays.q[:, answers.state_of(seen.level, spot), move]


def rate(seen, team):
    return seen.squad(team).untrained.settings.alpha


def last_tries(seen, team):
    """At Jitters' icy door, the share of seeds whose step to the fish is worth just what one try brings."""
    return np.isclose(learned(seen, DOOR, RIGHT, team)[:, None], [1, 0.8**2]).any(axis=1).mean()


def is_near_the_mean(seen, team):
    """That step wins at once one time in three, and else two steps later."""
    return abs(learned(seen, DOOR, RIGHT, team) - (1 + 2 * 0.8**2) / 3).max() < 0.1


CLAIMS = {
    "black-ice": {
        "The whole lake is ice": lambda b: ice_share(b.start, "") == 1,
        "as meant one time in three": lambda b: (
            lands(b.start, (1, 3), DOWN) == {(2, 3): 0.33, (1, 2): 0.33, (1, 4): 0.33}
        ),
        "most who follow it get wet": lambda b: not b.start.answer.pieces and b.start("splash") > 0.8,
        "with its back to a hole cannot fall in": lambda b: (1, 1) not in lands(b.start, (1, 2), RIGHT),
        "costs only time": lambda b: b.solved.bumping() > 0.3 and b.solved("return") == b.solved("wins") > 0.95,
        "nobody visits needs no turn": lambda b: b.solved.passes(1, 0) == 0 and not b.solved.answer.at((1, 0)),
        "the average of all that can come of it": lambda b: is_an_average(b.start, (1, 2), DOWN),
        "turn their back on danger": lambda b: b.solved("splash") == 0 and b.solved.answer.at((0, 1)).facing == "up",
    },
    "cold-feet": {
        "takes the short way to the fish, and sees neither": lambda b: (
            b.start("wins") == 1 and b.start("flag") == b.start("pole") == 0 and b.start("walk") < b.at(CORNER)("walk")
        ),
        "as many as you can to the pole": lambda b: abs(b.solved("pole") - 0.75) < 0.01 and b.census.by_stars[3] == 1,
        "Ice alone only wastes time": only_the_corner_deters,
        "on purpose, but a slip can drop a walker on the south shore": lambda b: (
            b.at(CORNER)("pole") == 0 and abs(b.solved.without((3, 1))("pole") - 0.5) < 0.01
        ),
        "drops them on the short way, and there they gamble": the_crossroads_tempts,
        "two chances to slip south": lambda b: (
            (4, 1) in lands(b.solved, (3, 1), RIGHT) and b.solved.passes(4, 1) > 0.45
        ),
        "nobody steps on it, and the others because walkers do": lambda b: (
            b.solved.passes(1, 3) == 0
            and b.solved.without((1, 3))("flag") < 0.5
            and b.solved.passes(3, 1) > 0.99
            and b.solved.without((3, 1), (3, 2))("pole") == 0
        ),
        "shuns a slip that may end in a hole": lambda b: (
            all(risks_a_hole(b.solved, (1, 3), move) for move in range(4))
            and b.solved.q(3, 3)[RIGHT] > b.solved.q(3, 3)[UP]
            and b.solved("splash") == 0
            and b.solved("walk") > b.at(CORNER)("walk") + 2
        ),
    },
    "second-chance": {
        "No holes today, and everyone gets the fish": lambda b: (
            "H" not in "".join(b.level.world.view.rows) and b.start("wins") > 0.999
        ),
        "nobody sees the flag, which stands in a dead end": lambda b: (
            b.start("flag") == 0
            and {end for move in range(4) for end in lands(b.start, (0, 0), move)} == {(0, 0), (0, 1)}
        ),
        "cannot tell who has been there": lambda b: (
            race(b.solved, (0, 0), (0, 2), (2, 0)) == 1
            and race(b.solved, (0, 0), (0, 0), (2, 0)) == race(b.solved, (1, 1), (0, 0), (2, 0))
        ),
        "Only a slip can part": lambda b: (
            [spot for spot in answers.plots(b.level) if any(len(lands(b.solved, spot, move)) > 1 for move in range(4))]
            == [(0, 1), (1, 3), (2, 1)]
        ),
        "Send them all back, and nobody is fed": lambda b: (
            b.at(ALL_BACK)("flag") > 0.99 and b.at(ALL_BACK)("wins") == 0
        ),
        "needs another go": lambda b: race(b.solved, (1, 1), (0, 0), (0, 2)) < 0.6 < b.solved("flag"),
        "already sends half of them back": lambda b: race(b.start, (2, 1), (1, 1), (2, 0)) == 0.5,
        "Start them north": lambda b: b.solved.passes(0, 1) > 0.999 and b.solved.without((1, 1))("flag") == 0,
        "Each go at the flag is an even chance": lambda b: race(b.solved, (0, 1), (0, 0), (0, 2)) == 0.5,
        "three misses in four get another go": lambda b: race(b.solved, (0, 2), (0, 1), (2, 0)) == 0.75,
        "four in five": lambda b: abs(b.solved("flag") - 0.8) < 0.005,
        "worked out from itself": lambda b: abs(b.solved("flag") - (1 / 2 + 3 / 8 * b.solved("flag"))) < 0.005,
    },
    "sidestep": {
        "the floor never quite holds": lambda b: b.start("wins") < 0.2 and is_icy(b.at("success_rate 0.8"), (1, 2)),
        '"always" is not on offer': lambda b: max(b.level.knobs["success_rate"]) < 1,
        "most of them fall in": lambda b: b.at("success_rate 0.8")("splash") > 0.5,
        "never falls into that hole": lambda b: lands(b.solved, (1, 1), UP) == {(1, 0): 0.5, (1, 2): 0.5},
        "is still a trap": lambda b: all(
            lands(b.at(NO_GRIP), (3, 3), move).keys() & {(3, 2), (2, 3)} for move in range(4)
        ),
        "step straight away from a hole": lambda b: (
            lands(b.solved, (0, 2), RIGHT).keys() == {(0, 2), (0, 3), (1, 2)}
            and all(
                ((0, 3) in ends) == ((0, 1) in ends) for ends in (lands(b.at(NO_GRIP), (0, 2), m) for m in range(4))
            )
        ),
        "a promise of where you will not land": lambda b: b.solved("splash") < 0.01,
        "it is model-free": lambda b: (
            type(b.solved.squad().untrained.method).__name__ == "QLearning"
            and b.solved.q(1, 1)[UP] > b.solved.q(1, 1)[RIGHT]
        ),
    },
    "jitters": {
        "Steady has a small α, and averages": lambda b: (
            rate(b.start, "Steady") < 0.1 and last_tries(b.solved, "Steady") == 0
        ),
        "α = 1, and believes whatever happened last": lambda b: (
            rate(b.start, "Jumpy") == 1 and last_tries(b.solved, "Jumpy") > 0.7
        ),
        "Both go to the hut": lambda b: b.start("hut", "Jumpy") == b.start("hut", "Steady") == 1,
        "as near as either fish and pays 1.3": lambda b: (
            np.isclose(b.start("return", "Jumpy"), 1.3)
            and b.start("walk", "Jumpy")
            == b.at("ice 1,2")("walk", "Jumpy")
            == b.at("ice 2,0; ice 3,6")("walk", "Jumpy")
        ),
        "until it goes badly, and then stays away": lambda b: (
            b.solved.passes(1, 2, "Jumpy") < 0.2 and b.solved.passes(1, 2, "Steady") > 0.9
        ),
        "judges ice by bad luck, and Steady by the average": lambda b: (
            np.median(learned(b.solved, DOOR, RIGHT, "Jumpy")) < 0.65 and is_near_the_mean(b.solved, "Steady")
        ),
        "turns both, so the fish need ice too": lambda b: (
            min(b.at("ice 2,0")("wins", team) for team in ("Jumpy", "Steady")) > 0.9
            and b.at("ice 2,0; ice 2,3")("hut", "Steady") < 0.1
            and b.at("ice 2,0; ice 2,3; ice 0,3")("hut", "Steady") > 0.9
        ),
        "one slip can follow another": lambda b: lands(b.at("ice 2,3"), (2, 3), RIGHT, "Jumpy")[2, 3] == 0.67,
        "go a long way round to avoid that": lambda b: b.at("ice 1,2; ice 2,3").passes(4, 3, "Jumpy") > 0.9,
        "even a slip leaves firm ground": lambda b: (
            lands(b.solved, DOOR, RIGHT, "Jumpy").keys() == {(2, 7), (3, 8), (4, 7)}
            and b.solved.passes(*DOOR, "Jumpy") > 0.8
        ),
        "how much of the past a value forgets": lambda b: (
            learned(b.solved, DOOR, RIGHT, "Jumpy").std() > 3 * learned(b.solved, DOOR, RIGHT, "Steady").std()
        ),
        "so the bad sticks": lambda b: (
            (learned(b.solved, (2, 2), UP, "Jumpy") < learned(b.solved, (2, 2), UP, "Steady").min()).mean() > 0.75
        ),
        "enough to find the expected value": lambda b: is_near_the_mean(b.solved, "Steady"),
    },
}
