"""True models of the two toy-text worlds in which the agent does not see all that matters."""

from collections import Counter
from dataclasses import replace
from functools import cache
from itertools import product
from typing import Any

import numpy as np

from qlterm.worlds.listing import Outcome, listed_model
from qlterm.worlds.model import Hidden, Model

# Blackjack

CARDS = {card: (4 if card == 10 else 1) / 13 for card in range(1, 11)}  # an endless deck; 1 is an ace
SPACE = (32, 11, 2)  # Gymnasium's totals, dealer's cards, and hard or soft
BUST = 0  # what a hand over 21 counts as
DEALER_STICKS = 17
Hand = tuple[int, bool]  # its total, and whether an ace counts as 11 in that
NATURAL: Hand = (21, True)  # if it is of two cards


def _with(hand: Hand, card: int) -> Hand:
    total, soft = hand
    least = total - 10 * soft + card
    return (least + 10, True) if (soft or card == 1) and least + 10 <= 21 else (least, False)


@cache
def _dealer_ends(hand: Hand) -> dict[int, float]:
    """The chance of each count on which the dealer stops."""
    if hand[0] >= DEALER_STICKS:
        return {hand[0] if hand[0] <= 21 else BUST: 1.0}
    ends: Any = Counter()
    for card, chance in CARDS.items():
        for count, share in _dealer_ends(_with(hand, card)).items():
            ends[count] += chance * share
    return dict(ends)


@cache
def blackjack(natural_pays_more: bool, natural_beats_21: bool) -> Model:
    """A natural and a soft 21 of three cards look alike. The first has that row, and the second a state of its own.

    The dealer's closed card is unseen too. But nothing depends on it until the agent sticks, so it is drawn then.
    """
    rows = int(np.prod(SPACE))

    def row(hand: Hand, shown: int) -> int:
        return int(np.ravel_multi_index((hand[0], shown, int(hand[1])), SPACE))

    def hit(hand: Hand, shown: int) -> list[Outcome]:
        outcomes = []
        for card, chance in CARDS.items():
            new = _with(hand, card)
            state = rows + shown - 1 if new == NATURAL else row(new, shown)
            outcomes.append((chance, state, -1.0 if new[0] > 21 else 0.0, new[0] > 21))
        return outcomes

    def stick(state: int, total: int, shown: int, natural: bool) -> list[Outcome]:
        pays: Any = Counter()
        for closed, chance in CARDS.items():
            dealt = _with(_with((0, False), shown), closed)
            for count, share in _dealer_ends(dealt).items():
                reward = float(np.sign(total - count))
                if natural and natural_beats_21:
                    reward = float(dealt != NATURAL)
                elif natural and natural_pays_more:
                    reward *= 1.5
                pays[reward] += chance * share
        return [(chance, state, reward, True) for reward, chance in sorted(pays.items())]

    states = [(total, shown, bool(soft)) for total, shown, soft in np.ndindex(SPACE)]
    states += [(21, shown, True) for shown in CARDS]
    moves: list[list[Outcome]] = []
    for state, (total, shown, soft) in enumerate(states):
        if shown and (12 if soft else 4) <= total <= 21:
            natural = (total, soft) == NATURAL and state < rows
            moves += [stick(state, total, shown, natural), hit((total, soft), shown)]
        else:
            moves += [[(1.0, state, 0.0, True)]] * 2
    start = np.zeros(len(states))
    for first, second, shown in product(CARDS, repeat=3):
        start[row(_with(_with((0, False), first), second), shown)] += CARDS[first] * CARDS[second] * CARDS[shown]
    model = listed_model(moves, start)
    looks = np.array([row((total, soft), shown) for total, shown, soft in states], np.int32)
    return Hidden(replace(model, won=model.reward > 0, has_wins=True), looks).as_seen()


# Taxi

STOPS = 4
ABOARD = 4


def fickle_taxi(env: Any) -> Hidden:
    """The passenger may change their mind once: when the taxi first moves with them aboard.

    So each row is two states, before that move and after. Which is met first follows from the row.
    """
    rows = len(env.P)
    facts = [env.decode(row) for row in range(rows)]
    met_after = [
        passenger == ABOARD and ((y, x) not in env.locs or (y, x) == env.locs[goal]) for y, x, passenger, goal in facts
    ]

    def state(row: int, after: bool) -> int:
        return row if after == met_after[row] else rows + row

    def outcomes(row: int, after: bool, action: int) -> list[Outcome]:
        *place, passenger, goal = facts[row]
        found = []
        for chance, arrival, reward, ended in env.P[row][action]:
            *new_place, _, _ = facts[arrival]
            decides = not after and passenger == ABOARD and new_place != place
            changes = env.fickle_probability if decides else 0
            found.append((chance * (1 - changes), state(arrival, after or decides), reward, ended))
            others = [env.encode(*new_place, ABOARD, other) for other in range(STOPS) if other != goal and changes]
            found += [(chance * changes / len(others), state(other, True), reward, ended) for other in others]
        return found

    moves = [
        outcomes(row, met_after[row] != second, action)
        for second in (False, True)
        for row in range(rows)
        for action in env.P[row]
    ]
    model = listed_model(moves, np.r_[env.initial_state_distrib, np.zeros(rows)])
    return Hidden(replace(model, won=model.terminated, has_wins=True), np.tile(np.arange(rows, dtype=np.int32), 2))
