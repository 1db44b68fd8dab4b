"""The learning methods. A new one takes a rule in `rules.py` and an entry here."""

from typing import Literal, NamedTuple


class Method(NamedTuple):
    title: str
    about: str
    rule: str  # its function in rules.py
    future: str  # what its target takes the future to be worth
    memory: Literal["none", "twins", "episode", "model"] = "none"
    on_policy: bool = False  # it learns the values of its own exploring, so exploring must fade
    looks_ahead: bool = False  # it chooses the next action before it learns
    preferences: bool = False  # its table holds softmax preferences, not values


METHODS = {
    "q-learning": Method(
        "Q-learning", "Off-policy: learns from the best next move, whatever it then does.",
        "q_learning", "best next value",
    ),
    "sarsa": Method(
        "SARSA", "On-policy: learns from the move it really makes next, random or not.",
        "sarsa", "value of the next move", on_policy=True, looks_ahead=True,
    ),
    "expected-sarsa": Method(
        "Expected SARSA", "SARSA without the dice: learns from the average over its next moves.",
        "expected_sarsa", "average next value", on_policy=True,
    ),
    "double-q": Method(
        "Double Q", "Two tables: one picks the best next move, and the other values it.",
        "double_q", "other table's value", memory="twins",
    ),
    "monte-carlo": Method(
        "Monte Carlo", "Waits for the episode's end, then learns from the return that followed.",
        "monte_carlo", "return that followed", memory="episode", on_policy=True,
    ),
    "dyna-q": Method(
        "Dyna-Q", "Model-based: Q-learning that also replays remembered moves after each real one.",
        "dyna_q", "best next value", memory="model",
    ),
    "reinforce": Method(
        "REINFORCE", "Policy-based: makes moves likelier when the return beat its expectation.",
        "reinforce", "return that followed", memory="episode", on_policy=True, preferences=True,
    ),
}  # fmt: skip
