"""A learned model that can be read both ways: where a move leads, and which moves lead to a state.

A link is one outcome of one pair. Each names the link before it of the same pair, and the one before it into the same
state; 0 is none. So every chain falls, and a walk along one ends even if a save's numbers are nonsense.
"""

from typing import Any

from qlterm.learning.memory import Array, Content, Count, Index, Number, Sizes
from qlterm.learning.rules import Agent, Step, best_value
from qlterm.marks import inlined, signed

MOST_LINKS = 1_000_000  # 40 MB
UNKNOWN_WAYS = 16  # outcomes for each pair, where the world's own number is not known
LINK = Index(2**31)  # checked where it is used


def model_memory(sizes: Sizes) -> dict[str, Array]:
    link: dict[str, Content] = {"reward": Number(), "seen": Count(), "pair": Index(sizes.pairs)}
    link |= {"next_state": Index(sizes.states), "terminated": Index(2), "of_pair": LINK, "into_state": LINK}
    room = min(sizes.outcomes or sizes.pairs * UNKNOWN_WAYS, MOST_LINKS)
    return {
        "links": Array(link, (room + 1,), any_depth=True),
        "used": Array(LINK),
        "of_pair": Array(LINK, (sizes.pairs,)),  # the latest link of each chain
        "into_state": Array(LINK, (sizes.states,)),
        "seen": Array(Count(), (sizes.pairs,)),  # the sum over its links
    }


@inlined
def below(link: Any, above: int) -> int:
    return signed(link) if link < above else 0


@inlined
def add_to_the_model(memory: Any, pair: int, step: Step, forgetting: bool) -> bool:
    """False if the outcome is new and there is no room for it. `forgetting` keeps only a pair's latest outcome."""
    links, found = memory.links, 0
    at = below(memory.of_pair[pair], len(links))
    while at:
        if links[at].next_state == step.next_state and links[at].terminated == step.terminated:
            found = at
        links[at].seen *= not forgetting
        at = below(links[at].of_pair, at)
    memory.seen[pair] *= not forgetting
    if not found:
        found = below(memory.used[0] + 1, len(links))
        if not found:
            return False
        memory.used[0] = found
        link = links[found]
        link.pair = pair
        link.next_state, link.terminated = step.next_state, step.terminated
        link.of_pair, link.into_state = memory.of_pair[pair], memory.into_state[step.next_state]
        memory.of_pair[pair] = memory.into_state[step.next_state] = found
    links[found].seen += 1
    links[found].reward += (step.reward - links[found].reward) / links[found].seen
    memory.seen[pair] += 1
    return True


@inlined
def share(memory: Any, link: Any) -> float:
    """Of its pair's tries."""
    chance: float = link.seen / max(memory.seen[link.pair], 1)
    return chance


@inlined
def expectation(agent: Agent, pair: int) -> tuple[float, float]:
    """A pair's mean reward, and the mean of the best value that follows it."""
    memory = agent.memory
    reward = future = 0.0
    at = below(memory.of_pair[pair], len(memory.links))
    while at:
        link = memory.links[at]
        reward += share(memory, link) * link.reward
        future += 0.0 if link.terminated else share(memory, link) * best_value(agent.q, link.next_state)
        at = below(link.of_pair, at)
    return reward, future
