"""The compiled kernel of exact scores: following a policy forwards, with every outcome at once."""

from typing import Any

from qlterm.learning.jit import compiled
from qlterm.marks import inlined, unsigned
from qlterm.worlds.model import Floats, Ints

NEGLIGIBLE = 1e-25
GONE = 1e-15  # with less chance than this of still being under way, a walk is over


@compiled
def follow_each(
    policies: Floats, model: Any, gamma: float, limit: int, until: int, work: int,
    mass: Floats, places: Ints, walks: Any,
) -> bool:  # fmt: skip
    """Take each policy's walk on to the time `until`. False if `work` states were visited first: call it again."""
    for n in range(len(policies)):
        walk = walks[n]
        while walk.time < until and walk.count > 0:
            if work <= 0:
                return False
            work -= walk.count
            follow(policies[n], model, gamma, limit, mass[n], places[n], walk)
    return True


@inlined
def follow(policy: Floats, model: Any, gamma: float, limit: int, mass: Floats, places: Ints, walk: Any) -> None:
    """Push the chance of being in each state one step on, under `policy[s, a]`, and add to the walk's sums.

    `mass` and `places` are (2, states): the chances, and the `walk.count` states that have any, now and next.
    """
    first, probability, next_state, reward, terminated, won = model
    now = unsigned(walk.time % 2)
    then = unsigned(1 - walk.time % 2)
    reached = 0
    earned = turnover = wins = alive = 0.0
    for place in range(walk.count):
        state = unsigned(places[now, place])
        here, mass[now, state] = mass[now, state], 0.0
        for action in range(policy.shape[1]):
            if not policy[state, action]:
                continue
            move = state * unsigned(policy.shape[1]) + unsigned(action)
            for way in range(unsigned(first[move]), unsigned(first[move + unsigned(1)])):
                chance = here * policy[state, action] * probability[way]
                earned += chance * reward[way]
                turnover += chance * abs(reward[way])
                wins += chance * won[way]
                if chance > NEGLIGIBLE and not terminated[way]:
                    target = unsigned(next_state[way])
                    if mass[then, target] == 0:
                        places[then, unsigned(reached)] = target
                        reached += 1
                    mass[then, target] += chance
                    alive += chance
    counted = walk.time < limit
    if counted:
        walk.gain += earned
        walk.success += wins
        walk.cut = alive
    walk.value += walk.discount * earned
    walk.turnover += walk.discount * turnover
    walk.discount *= gamma
    walk.time += 1
    walk.count = reached if alive * (1.0 if counted else walk.discount) >= GONE else 0
