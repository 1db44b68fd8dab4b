"""Chapter 3: chance and expected value."""

from dataclasses import replace

import numpy as np

from qlterm.analysis.scoring import Walks
from qlterm.game import answers

LEFT, DOWN, RIGHT, UP = range(4)
ALL_BACK = "arrow up 1,1"  # in Second Chance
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


def lake_value(seen):
    """In Cold Feet, of setting out across the lake."""
    return seen.q(3, 0)[RIGHT]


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


def spread(seen, spot, team):
    """Of the values learned there, from seed to seed."""
    return seen.squad(team).trained.arrays.q[:, answers.state_of(seen.level, spot)].std(axis=0).mean()


def rates(seen):
    return [seen.squad(team).untrained.settings.alpha for team in ("Jumpy", "Steady")]


def is_the_last_try(seen):
    """Beside the fish, Jumpy's step up from the ice is worth 1 if it last went as meant, and else 0 or γ × a value."""
    values = seen.squad("Jumpy").trained.arrays.q[:, answers.state_of(seen.level, (1, 4)), UP]
    return values.max() == 1 and values.min() == 0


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
        "the lake is four steps shorter": lambda b: (
            b.start("flag") == 0 and abs(b.solved("walk") - b.start("walk") - 4) < 0.5
        ),
        "The lake has two lanes": lambda b: b.start.passes(2, 4) + b.start.passes(4, 4) == 1,
        "the penguin takes the other": lambda b: b.at("ice 2,4").passes(4, 4) > 0.9,
        "needs no hole to be a nuisance": lambda b: lake_value(b.solved) < 0.75 * lake_value(b.start),
        "Each slip wastes time": lambda b: b.at("ice 3,7")("walk") > b.start("walk") + 1.9,
        "ice costs more there than between walls": lambda b: (
            lake_value(b.at("ice 3,6")) < lake_value(b.at("ice 3,7")) - 0.02
        ),
        "Nobody had to be in danger": lambda b: (
            not any(
                b.level.world.view.rows[row][column] == "H"
                for piece in b.solved.answer.pieces
                for move in range(4)
                for row, column in lands(b.solved, piece.spot, move)
            )
        ),
        "a long, sure road can beat a short one": lambda b: b.solved.q(3, 0)[UP] > lake_value(b.solved),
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
        "Steady takes an average": lambda b: spread(b.start, (1, 4), "Steady") < 0.6 * spread(b.start, (1, 4), "Jumpy"),
        "believes whatever happened last": lambda b: is_the_last_try(b.start) and b.start("splash", "Jumpy") > 0.2,
        "Neither will change": lambda b: not b.level.knobs,
        "a value is the very last try": lambda b: rates(b.start)[0] == 1 and is_the_last_try(b.start),
        "would be a short cut with luck": lambda b: all(
            b.solved.without(piece.spot)("wins", "Jumpy") < 0.7 for piece in b.solved.answer.pieces
        ),
        "can stay open": lambda b: (1, 2) in lands(b.solved, (0, 2), DOWN, "Jumpy") and b.solved("wins", "Jumpy") == 1,
        "a neck that one wall will close": lambda b: (
            b.solved.passes(1, 0, "Jumpy") == 1 and len(b.solved.answer.pieces) == 2
        ),
        "how much of the past a value forgets": lambda b: (
            spread(b.start, (1, 4), "Jumpy") > spread(b.start, (1, 4), "Steady")
        ),
        "small enough to average": lambda b: b.start("wins", "Steady") > b.start("wins", "Jumpy") + 0.25,
        "α = 1 does no harm": lambda b: b.solved("wins", "Jumpy") == 1 and b.solved("walk", "Jumpy") == 13,
    },
}
