"""Some readings are faults in most programs, and right in a few. Where it may be one of those, nobody is accused."""

import numpy as np

from qlterm.checking.choices import Choices
from qlterm.checking.fitting import PAID, RuleReading
from qlterm.checking.formulas import MEAN, MINUS_FUTURE, NOTHING, WORST
from qlterm.checking.samples import GAMMA, Samples


def excuse(reading: RuleReading, it: Samples) -> str:
    """What is not understood; nothing if the fault stands."""
    ledger = it.sheet.ledger
    own_world = not ledger.made_at(it.all[0].move).env_id
    if reading.formula is MINUS_FUTURE:
        like_a_game = own_world and not it.rewards.any()
        if like_a_game or any(map(ledger.mentions, ("opponent", "negamax"))):
            return "It subtracts the next value, which is right only if that is an opponent's."
    if reading.future is WORST and (own_world or reading.reward != PAID):
        choices = Choices(it.sheet)
        if not choices.greed(choices.telling)[0] > choices.spite(choices.telling)[0]:
            return "It takes the lowest next value, which is right only for costs. qlterm checks those that maximise."
    if reading.future is MEAN:
        choices = Choices(it.sheet)
        greedy, error = choices.greed(choices.telling)
        if abs(greedy) < 3 * error and all(np.nanstd(values) < 1e-12 for values in choices.epsilons):
            return "It takes the mean of the next values, which is right only to learn the values of random moves."
    if reading.future is NOTHING and any(not it.series(name).any() for name in it.named(GAMMA)):
        return "Its γ is 0, so nothing shows what it would make of the next state."
    return ""
