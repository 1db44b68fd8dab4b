"""What `auto` knows of a world, and the schedules from which each method makes its choice.

The numbers were fitted to the benchmarks `defaults` and `verdicts`.
"""

import math
from typing import Any, NamedTuple

Chosen = dict[str, Any]  # settings by name

LEAST_STEPS = 20_000_000  # a third of a second, so there is little to gain below it
# Luck takes steps to average out: for each step of the way, times the root of the table's size...
STEPS_BY_PATH = 220_000
# ...but no more than this for each pair, in a small world with a long way...
STEPS_BY_PAIR = 210_000
# ...and about ten seconds' worth at most, unless that leaves each pair fewer tries than this.
LONG_WAIT = 550_000_000
LEAST_BY_PAIR = 50_000
SIMULATED_STEPS = 40_000_000

TINY_PAIRS = 64  # with so few pairs and a way so short, a random walk soon finds the goal
TINY_PATH = 6
SHALLOW = 40  # a horizon over which a steady ε does not keep the agent from the far end


class Survey(NamedTuple):
    """The structure of a world with a model. Nothing here comes from solving it."""

    pairs: int  # of a state that the agent can act in, and an action
    gamma: float
    path: int  # the fewest steps to a goal; or, with none, to the farthest state
    depth: int  # the most steps that it takes to reach a state
    random: bool  # the same move can turn out differently
    hope: float  # a start for the table at which every untried move looks worth a try
    least_cost: float  # the smallest reward of a step that is not 0, without its sign
    prize: float  # the size of a typical reward worth having
    span: float  # the size of a random walk's return
    has_traps: bool  # steps cost or there are other prizes, so a near hole or coin can beat a far goal
    has_income: bool  # a step can pay without ending the episode
    steps_are_free: bool  # moves go as meant, some cost nothing, and none pays
    ways: float = 1.0  # the mean number of a move's outcomes
    changes: bool = False  # its map is to give way to another


class Glimpse(NamedTuple):
    """All that is known of a world without a model."""

    pairs: int
    gamma: float
    brief: bool  # its episodes are known to be over at once, as a hand of Blackjack is


class Sketch(NamedTuple):
    """All that is known of a continuous world that is compiled."""

    gamma: float
    hope: float  # no value is above this
    seeks_a_goal: bool  # or else it tries to last


def rounded(number: float, digits: int = 1) -> float:
    """To that many significant digits, so that it is easy to read."""
    return float(f"{number:.{digits}g}")


def clipped(number: float, low: float, high: float) -> float:
    return min(max(number, low), high)


def steady(epsilon: float) -> Chosen:
    epsilon = rounded(epsilon)
    return {"epsilon": epsilon, "epsilon_min": min(epsilon, 0.01), "epsilon_decay": 1.0}


def fading(start: float, floor: float, episodes: float) -> Chosen:
    """ε from `start` down to `floor` in about that many episodes."""
    decay = 1 - rounded(math.log(start / floor) / episodes)
    return {"epsilon": start, "epsilon_min": floor, "epsilon_decay": round(decay, 12)}


def in_one_try(world: Survey) -> Chosen:
    """Where one try tells all about a move, α is 1 and learning is over when the table stands still."""
    horizon = world.depth + 10
    steps = max(100 * horizon, 20_000) * world.pairs  # only a ceiling: the tolerance ends it
    chosen = {"alpha": 1.0, "tolerance": 1e-12, "patience": 100 * world.pairs, "steps": steps}
    if world.pairs <= TINY_PAIRS and world.path <= TINY_PATH:
        # From zero, value is seen to spread out from the goal.
        return chosen | fading(1.0, 0.5, episodes=700) | {"patience": 1000 * world.pairs}
    # Half a step's worth of extra hope, so that a mere hope can never tie exactly with a true value.
    half_step = (world.hope * (1 - world.gamma) + world.least_cost) / 2
    chosen["initial_q"] = round(world.hope + half_step, 9)
    if horizon <= SHALLOW:
        return chosen | steady(0.1)
    # Hope does the exploring. On a long way random moves are fatal, so they fade out.
    return chosen | fading(rounded(min(0.1, 1 / world.path)), 1e-9, episodes=2000) | {"epsilon_min": 0.0}


def averaging(world: Survey) -> Chosen:
    """Luck, the world's or the method's own, has to average out: α falls with each try, over a generous budget."""
    needed = min(STEPS_BY_PATH * world.path * math.sqrt(world.pairs), STEPS_BY_PAIR * world.pairs)
    affordable = max(LONG_WAIT, LEAST_BY_PAIR * world.pairs)
    steps = int(rounded(clipped(needed, LEAST_STEPS, affordable), 2))
    halving = float(clipped(world.path**2 // 13, 50, 160))  # news has further to travel on a long way
    epsilon = min(0.2, 3 / world.path)  # about three random moves on the way to a goal
    return {"alpha": 1.0, "alpha_visits": halving, "steps": steps, "initial_q": world.hope} | steady(epsilon)


def hopeful(world: Survey, alpha: float) -> Chosen:
    """Against traps: high hopes that wear off slowly do the exploring, and no single fall can end them."""
    return {"alpha": alpha, "alpha_visits": 10_000.0, "initial_q": round(world.hope + world.prize, 9)}


def for_a_bandit() -> Chosen:
    """Plain means of each arm's rewards. It may not go by their sizes, which are the answer."""
    return {"alpha": 1.0, "alpha_visits": 1.0, "steps": 1_000_000} | steady(0.1)


def simulated(world: Sketch, steps: int = SIMULATED_STEPS) -> Chosen:
    """States within one bin differ, which is luck to the learner: α falls with each try. Hope does most exploring.

    To last, it goes on making random moves: they take it to the edges, from which it has to learn to come back.
    """
    chosen = {"alpha": 1.0, "alpha_visits": 100.0, "steps": steps, "initial_q": world.hope}
    return chosen | (fading(0.1, 0.002, episodes=steps / 200) if world.seeks_a_goal else steady(0.2))


def unseen_steps(world: Glimpse) -> int:
    """Every step costs a call to Python, so there are few."""
    return int(rounded(clipped(600 * world.pairs, 400_000, 1_500_000), 2))


def unseen(world: Glimpse, share: float, *, on_policy: bool) -> Chosen:
    """The task may never end. Then an early error dies away only if α stays high for a `share` of the horizon."""
    steps = unseen_steps(world)
    halving = 10 if world.brief else max(5, round(share / max(1 - world.gamma, 0.005)))
    start = 0.3 if on_policy and not world.brief else 1.0
    floor = 0.05 if on_policy else 0.3
    return {"alpha": 1.0, "alpha_visits": float(halving), "steps": steps} | fading(start, floor, episodes=steps / 100)
