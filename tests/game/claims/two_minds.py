"""Chapter 5: two learners in one world."""

import numpy as np

from qlterm.analysis.exact import solve
from qlterm.game import answers

LEFT, DOWN, RIGHT, UP = range(4)
EVENLY_SPACED = "wall 3,3; wall 3,5; wall 3,7"  # on The Cliff: enough for Q, but not for SARSA
ONE_HOLE = "hole 1,2"  # in Parting Ways: beside the way of the northern walkers
BY_THE_WEST_DOOR = "slots 1,3; wall 2,4"  # in Casino: it fools Q alone, and misses the bar


def near(value, expected, within=0.02):
    return abs(value - expected) <= within


def letters(board):
    return "".join(board.level.world.view.rows)


def falling_moves(seen, team):
    """By state: how many of its moves end in a fall."""
    squad = seen.squad(team)
    return squad.model.mean(squad.falling).sum(axis=1) * squad.model.live


def brushes(seen, team):
    """The holes beside a walker, added up over its steps."""
    squad = seen.squad(team)
    return squad.total(squad.model.by_outcome(falling_moves(seen, team)))


def perfect(seen, team, row, column):
    """What that tile is worth to a walker who knows the world and never stumbles."""
    squad = seen.squad(team)
    best = solve(squad.model, squad.settings["gamma"], squad.world.max_steps)
    return best.q[answers.state_of(seen.level, (row, column))].max()


def learned(seen, team, row, column):
    return seen.q(row, column, team).max()


def is_perfect(seen, team, row, column):
    return near(learned(seen, team, row, column), perfect(seen, team, row, column))


def guesses(seen, row, column):
    """By state: how many of its moves may end on that tile."""
    model = seen.squad("Q").model
    chances = model.mean(model.next_state == answers.state_of(seen.level, (row, column)))
    return (chances > 0).sum(axis=1) * model.live


def hoped(seen, team, row, column):
    """The best value there, as the mean of the seeds."""
    return seen.squad(team).trained.arrays.q[:, answers.state_of(seen.level, (row, column))].max(axis=1).mean()


def spreads(seen, row, column):
    """By move: how far Q's guesses there differ from seed to seed."""
    return seen.squad("Q").trained.arrays.q[:, answers.state_of(seen.level, (row, column))].std(axis=0)


def steps_to_the_machine(seen):
    model = seen.squad("Q").model
    machine = next(piece for piece in seen.answer.pieces if piece.name == "slots")
    return model.steps_to(model.next_state == answers.state_of(seen.level, machine.spot))


def gambles_in_earnest(seen):
    """Q's walkers get to a machine, and do not stand pushing at a wall. On ice some slips are bumps."""
    return seen("slots", "Q") > 0.85 and seen("late", "Q") < 0.1 and seen.bumping("Q") < 0.15


CLAIMS = {
    "the-cliff": {
        "never stop making random moves": lambda b: all(
            b.start.squad(team).policies.min() > 0.05 for team in ("Q", "SARSA")
        ),
        "Q takes the edge and pours over it": lambda b: (
            b.start.passes(3, 5, "Q") > 0.8 and b.start("splash", "Q") > 0.5
        ),
        "a fall is called a splash": lambda b: near(
            b.start("splash", "Q"), b.start.squad("Q").share(b.start.squad("Q").model.reward < -400)
        ),
        "Expected SARSA takes the high road": lambda b: (
            b.start.squad("SARSA").settings["algorithm"] == "expected-sarsa" and b.start.passes(0, 3, "SARSA") > 0.9
        ),
        "as if it would never stumble": lambda b: is_perfect(b.start, "Q", 4, 0),
        "goes straight back to the edge": lambda b: (
            (seen := b.at("wall 3,4")).passes(2, 4, "Q") > 0.9 and seen.passes(3, 6, "Q") > 0.8
        ),
        "two stumbles from a splash": lambda b: all(
            seen.stars == 2 and seen.passes(0, 3, "SARSA") > 0.9 and seen.passes(2, 3, "Q") > 0.9
            for seen in (b.solved.without((3, 4)), b.at(EVENLY_SPACED))
        ),
        "A wall can be a railing": lambda b: (
            b.solved.q(2, 2, "SARSA").argmax() == b.solved.q(2, 3, "SARSA").argmax() == RIGHT
            and b.solved.without((3, 4)).q(2, 2, "SARSA").argmax() == UP
        ),
        "plans for a walker who never stumbles": lambda b: (
            is_perfect(b.solved, "Q", 4, 0) and learned(b.solved, "Q", 4, 0) > b.solved("return", "Q") + 10
        ),
        "to Q a wall is only in the way": lambda b: learned(b.solved, "Q", 4, 0) < learned(b.start, "Q", 4, 0) - 1,
        "counts its own stumbles": lambda b: near(learned(b.solved, "SARSA", 4, 0), b.solved("return", "SARSA"), 2),
        "a wall can open a short cut": lambda b: (
            b.solved("walk", "SARSA") < b.solved.without((3, 4))("walk", "SARSA") - 2
        ),
    },
    "parting-ways": {
        "The hut is as good as the fish, but further": lambda b: (
            near(b.start.q(4, 5, "Q")[RIGHT], b.start.q(1, 3, "Q")[RIGHT])
            and b.start.q(3, 3, "Q")[RIGHT] < b.start.q(3, 3, "Q")[UP]
        ),
        "everyone goes fishing": lambda b: b.start("wins", "Q") == b.start("wins", "SARSA") == 1,
        "Expected SARSA to the hut": lambda b: b.start.squad("SARSA").settings["algorithm"] == "expected-sarsa",
        "never stumble, but in training they did": lambda b: all(
            b.solved("splash", team) == 0 and b.solved("falls", team) > 3 for team in ("Q", "SARSA")
        ),
        "costs SARSA something, and Q nothing": lambda b: (
            b.at(ONE_HOLE).q(2, 3, "SARSA")[UP] < b.start.q(2, 3, "SARSA")[UP] - 0.2
            and near(b.at(ONE_HOLE).q(2, 3, "Q")[UP], b.start.q(2, 3, "Q")[UP])
        ),
        "Leave SARSA no way round it": lambda b: b.solved.without((0, 1))("hut", "SARSA") < 0.6,
        "send the northern walkers round by the south": lambda b: near(b.solved.passes(4, 1, "Q"), 1),
        "two sets of values": lambda b: learned(b.solved, "Q", 4, 0) > learned(b.solved, "SARSA", 4, 0) + 0.3,
        "those of a perfect walker": lambda b: is_perfect(b.solved, "Q", 4, 0),
        "random moves and all": lambda b: learned(b.solved, "SARSA", 4, 0) < 1 - 0.1 * 8 - 0.2,
        "Only SARSA minds a hole": lambda b: (
            brushes(b.solved, "SARSA") < brushes(b.solved, "Q") and b.solved("splash", "SARSA") == 0
        ),
    },
    "daredevil": {
        "Q strolls past the flag, right beside a hole": lambda b: (
            b.start("flag", "Q") == 1 and brushes(b.start, "Q") >= 1
        ),
        "Expected SARSA goes the long way round": lambda b: (
            b.start.squad("SARSA").settings["algorithm"] == "expected-sarsa"
            and b.start("flag", "SARSA") == 0
            and b.start("walk", "SARSA") > b.start("walk", "Q")
        ),
        "SARSA counts every brush with a hole": lambda b: all(
            brushes(seen, "SARSA") < brushes(seen, "Q") for seen in (b.start, b.solved)
        ),
        "Q counts only steps": lambda b: near(learned(b.solved, "Q", 2, 0), 1 - 0.1 * b.solved("walk", "Q")),
        "To Q a hole is just a wall": lambda b: is_perfect(b.solved, "Q", 2, 3) and b.solved("splash", "Q") == 0,
        "longer than the southern one": lambda b: (
            b.solved.passes(4, 3, "Q") == 1 and b.solved("walk", "SARSA") > b.solved("walk", "Q")
        ),
        "its road has to turn north": lambda b: b.solved.passes(1, 3, "SARSA") == 1,
        "SARSA's old way into the north": lambda b: b.start.passes(0, 1, "SARSA") == 1,
        "SARSA walks between two holes": lambda b: (
            b.solved("flag", "SARSA") == 1 and falling_moves(b.solved, "SARSA")[answers.state_of(b.level, (2, 3))] == 2
        ),
        "brushes even more of them": lambda b: brushes(b.solved, "Q") > brushes(b.solved, "SARSA") >= 2,
        "take the lesser evil": lambda b: (
            b.solved.q(2, 2, "SARSA")[DOWN] < b.solved.q(2, 2, "SARSA")[RIGHT] < learned(b.start, "SARSA", 2, 2) - 0.3
        ),
    },
    "role-reversal": {
        "Hasty grabs the near sweet, and Patient walks on": lambda b: (
            b.start("sweet", "Hasty") == b.start("wins", "Patient") == 1
            and b.start("walk", "Hasty") < b.start("walk", "Patient")
        ),
        "they differ only in γ": lambda b: (
            b.start.squad("Hasty").settings | {"gamma": 0.95} == b.start.squad("Patient").settings
            and b.start.squad("Hasty").untrained.settings["algorithm"] == "q-learning"
        ),
        "Hasty minds a long way more than a risk": lambda b: (
            b.solved("splash", "Hasty") > 0.4 and b.solved("sweet", "Hasty") == 0
        ),
        "the other way round": lambda b: (
            b.solved("splash", "Patient") < 0.05 and b.solved("walk", "Patient") > b.solved("walk", "Hasty")
        ),
        "A hole alone is no risk": lambda b: all(
            b.solved.without((1, 3))("splash", team) == 0 for team in ("Hasty", "Patient")
        ),
        "ice between two holes is": lambda b: b.solved("splash", "Hasty") > 0.4,
        "each multiplies the reward": lambda b: (
            near(perfect(b.start, "Hasty", 1, 2), 0.5) and near(perfect(b.solved, "Hasty", 1, 2), 0.5 / 3)
        ),
        "as much as an even chance of falling": lambda b: near(
            learned(b.start, "Hasty", 2, 2) / learned(b.start, "Hasty", 2, 3), 0.5
        ),
        "it costs a twentieth": lambda b: near(
            learned(b.start, "Patient", 1, 2) / learned(b.start, "Patient", 1, 3), 0.95, 0.005
        ),
    },
    "casino": {
        "polished floors, a bar and no customers": lambda b: (
            "~" in letters(b) and b.start("bar", "Q") == 0 and b.start("wins", "Q") == b.start("wins", "Double") == 1
        ),
        "pays wildly, and on average the player loses": lambda b: (
            spreads(b.solved, 2, 1)[DOWN] > 10 and b.solved("return", "Q") < -0.5
        ),
        "have Q call at the bar on its way in": lambda b: (
            gambles_in_earnest(b.solved) and b.solved("bar", "Q") > 0.9 and b.at(BY_THE_WEST_DOOR).stars == 2
        ),
        "gets a noisy guess": lambda b: np.all(spreads(b.solved, 2, 1)[[LEFT, DOWN, RIGHT]] > 10),
        "Q believes the luckiest": lambda b: hoped(b.solved, "Q", 2, 1) > b.solved.q(2, 1, "Q").max() + 10,
        "three moves may slip into it": lambda b: guesses(b.solved, 3, 1)[answers.state_of(b.level, (2, 1))] == 3,
        "Four steps from the start, the machine tempts Double too": lambda b: all(
            steps_to_the_machine(seen) == 4 and seen("wins", "Double") < 0.7
            for seen in map(b.at, ("slots 3,1", "slots 1,3", "slots 1,5", "slots 2,2"))
        ),
        "At six, only Q's hopes get back to the street": lambda b: all(
            steps_to_the_machine(seen) == 6 and seen("slots", "Q") > 0.85 and seen("wins", "Double") > 0.95
            for seen in (b.solved, b.at(BY_THE_WEST_DOOR))
        ),
        "two doors, and the bar is in only one": lambda b: (
            b.at(BY_THE_WEST_DOOR).passes(4, 2, "Q") > 0.9
            and b.at(BY_THE_WEST_DOOR)("bar", "Q") == 0
            and b.solved("bar", "Q") > 0.9
            and b.census.by_stars[3] == 1
        ),
        "is too large": lambda b: hoped(b.solved, "Q", 2, 1) > perfect(b.solved, "Q", 2, 1) + 10,
        "hands it back from tile to tile": lambda b: (
            hoped(b.solved, "Q", 2, 2)
            > hoped(b.solved, "Q", 2, 4)
            > hoped(b.solved, "Q", 4, 4)
            > 1.5 * perfect(b.solved, "Q", 4, 4)
        ),
        "luck fades on a long way": lambda b: (
            hoped(b.solved, "Double", 2, 1) > 5 and hoped(b.solved, "Double", 4, 4) < perfect(b.solved, "Double", 4, 4)
        ),
    },
}
