"""Known answers: computed exactly from Gymnasium's tables by a separate implementation, or from a named book."""

from functools import cache

import numpy as np

FIRM_LAKE = np.zeros((16, 4))  # at γ 0.95
FIRM_LAKE[[0, 1, 2, 3, 4, 6, 8, 9, 10, 13, 14]] = [
    [0.73509189, 0.77378094, 0.77378094, 0.73509189],
    [0.73509189, 0, 0.81450625, 0.77378094],
    [0.77378094, 0.857375, 0.77378094, 0.81450625],
    [0.81450625, 0, 0.77378094, 0.77378094],
    [0.77378094, 0.81450625, 0, 0.73509189],
    [0, 0.9025, 0, 0.81450625],
    [0.81450625, 0, 0.857375, 0.77378094],
    [0.81450625, 0.9025, 0.9025, 0],
    [0.857375, 0.95, 0, 0.857375],
    [0, 0.9025, 0.95, 0.857375],
    [0.9025, 0.95, 1, 0.9025],
]
WALK = [0, 4, 8, 9, 13, 14, 15]

# The expected return that the defaults must reach.
BARS = [
    ("FrozenLake-v1", {}, 0.73),
    ("FrozenLake8x8-v1", {}, 0.85),
    ("frozenlake-8x8", {}, 1),
    ("Taxi-v4", {}, 7.92),
    ("Taxi-v4", {"slippery": True}, 3.90),
    ("CliffWalking-v1", {}, -13),
    ("CliffWalkingSlippery-v1", {}, -65.5),
]

CARDS = {card: (4 if card == 10 else 1) / 13 for card in range(1, 11)}


def _draw(total, ace, card):
    total += card
    if card == 1 and total + 10 <= 21:
        total, ace = total + 10, 1
    return (total - 10, 0) if total > 21 and ace else (total, ace)


@cache
def _stick(own, total, ace):
    """The worth of sticking on `own`, against a dealer who holds `total`."""
    if total >= 17:
        return 1 if total > 21 else np.sign(own - total)
    return sum(chance * _stick(own, *_draw(total, ace, card)) for card, chance in CARDS.items())


def blackjack_return(q=None):
    """The exact return of a table's greedy policy in Blackjack-v1; without a table, of the best policy."""

    @cache
    def worth(total, ace, shown, natural=False):
        if total > 21:
            return -1
        hit = sum(chance * worth(*_draw(total, ace, card), shown) for card, chance in CARDS.items())
        stick = 1 - {1: CARDS[10], 10: CARDS[1]}.get(shown, 0) if natural else _stick(total, *_draw(0, 0, shown))
        return max(stick, hit) if q is None else (stick, hit)[q[(total * 11 + shown) * 2 + ace].argmax()]

    return sum(
        CARDS[first]
        * CARDS[second]
        * CARDS[shown]
        * worth(*_draw(*_draw(0, 0, first), second), shown, {first, second} == {1, 10})
        for first in CARDS
        for second in CARDS
        for shown in CARDS
    )
