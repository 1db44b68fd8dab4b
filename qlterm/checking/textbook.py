"""Hold a single update against the textbook's, for the screen."""

from typing import NamedTuple

import numpy as np

from qlterm.checking.fitting import FALLING, SHAPED, value_of
from qlterm.checking.samples import Samples, UpdateSample, Worksheet
from qlterm.checking.verdict import Study


class Textbook(NamedTuple):
    """What the method would have made of a step: new = old + alpha * (reward + gamma * future - old)."""

    old: float
    alpha: float
    reward: float
    gamma: float
    future: float
    new: float
    agrees: bool  # with what the program wrote


def textbook(study: Study, sheet: Worksheet, sample: UpdateSample) -> Textbook | None:
    """With the program's own α and γ. None if a number is not known, or the method looks further than one step."""
    reading = study.reading
    if reading is None or sheet.layout.timing.lag or reading.reward == SHAPED or study.gamma is None:
        return None
    reading = reading.mended(study.meant or study.method)
    if not len(it := Samples(sheet, [sample])):
        return None
    with np.errstate(all="ignore"):
        terms = reading.terms(it, np.zeros(1) if it.moves[0].terminated else None)
        surprise = terms.target - it.old
        alpha = (it.new - it.old) / surprise if reading.alpha == FALLING else value_of(reading.alpha, it)
    if reading.alpha == FALLING and (study.flaws or not 0 < alpha[0] <= 1):
        return None
    new = it.old + alpha * surprise
    numbers = [float(values[0]) for values in (it.old, alpha, terms.reward, terms.gamma, terms.future, new)]
    if not np.isfinite(numbers).all():
        return None
    return Textbook._make([*numbers, bool(abs(new - it.new)[0] <= 10 * it.slack[0])])
