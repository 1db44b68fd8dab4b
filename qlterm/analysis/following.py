"""The compiled kernel of exact scores: following a policy forwards, with every outcome at once."""

from typing import Any

from qlterm.learning.jit import compiled
from qlterm.marks import inlined, unsigned
from qlterm.worlds.model import Floats, Indices

NEGLIGIBLE = 1e-25
GONE = 1e-15  # with less chance than this of still being under way, a walk is over


@compiled
def follow_each(
    policies: Floats, used: Indices, model: Any, gamma: float, limit: int, until: int, work: int,
    mass: Floats, places: Indices, walks: Any,
) -> bool:  # fmt: skip
    """Take each policy's walk on to the time `until`. False if `work` states were visited first: call it again."""
    for n in range(len(policies)):
        walk = walks[n]
        while walk.time < until and walk.count > 0:
            if work <= 0:
                return False
            work -= walk.count
            follow(policies[n], used[n], model, gamma, limit, mass[n], places[n], walk)
    return True


@inlined
def follow(
    policy: Floats, used: Indices, model: Any, gamma: float, limit: int, mass: Floats, places: Indices, walk: Any
) -> None:
    """Push the chance of being in each state one step on, under `policy[move]`, and add to the walk's sums.

    `used` has each state's first move that the policy makes, and the one after its last.
    `mass` and `places` are the chances, and the `walk.count` states that have any: each now and next.
    """
    first, carry, next_state, means = model
    here, there = mass[walk.time % 2], mass[1 - walk.time % 2]
    now, then = places[walk.time % 2], places[1 - walk.time % 2]
    reached = unsigned(0)
    earned = turnover = wins = alive = 0.0
    for place in range(walk.count):
        state = unsigned(now[place])
        chance, here[state] = here[state], 0.0
        for move in range(unsigned(used[state, 0]), unsigned(used[state, 1] if chance > NEGLIGIBLE else 0)):
            made, mean = chance * policy[move], means[move]
            earned += made * mean.reward
            turnover += made * mean.turnover
            wins += made * mean.wins
            alive += made * mean.goes_on
            for way in range(unsigned(first[move]), unsigned(first[move + unsigned(1)])):
                target, share = unsigned(next_state[way]), made * carry[way]
                then[reached] = target  # which stays only if it is new; a branch here would often be mispredicted
                reached += unsigned((there[target] == 0) & (share > 0))
                there[target] += share
    counted = walk.time < limit
    if counted:
        walk.gain += earned
        walk.success += wins
        walk.cut = alive
    walk.value += walk.discount * earned
    walk.turnover += walk.discount * turnover
    walk.discount *= gamma
    walk.time += 1
    walk.count = reached if alive * (1.0 if counted else walk.discount) >= GONE else unsigned(0)
