"""Give an environment's observations their numbers, and cut continuous ones into bins."""

import math
import re
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces

from qlterm.errors import QltermError
from qlterm.schema import between, fits
from qlterm.words import dimensions
from qlterm.worlds.spaces import MAX_CELLS, MAX_PARTS, Numbering, Range, Span, action_range, flattened, spans_of
from qlterm.worlds.wandering import wander
from qlterm.worlds.wrapping import Env

USUAL_STATES = 5000  # about as many as a million real steps can fill
USUAL_BINS = 30  # along one axis, at most
UNBOUNDED = 1e6  # people write the largest float for "no bound"
LOOK = 3000  # steps of a random walk, from which a missing bound is guessed


class Cut(NamedTuple):
    """How many bins each number of an observation gets, and what they span. None leaves it open."""

    bins: Sequence[int] | None = None
    ranges: Sequence[Range | None] | None = None


def read_bins(given: Any) -> list[int]:
    """From a number, a list, or text such as 6,10,12,12 or 6x10x12x12."""
    parts = re.split(r"[,x× ]+", given.strip(" []()")) if isinstance(given, str) else given
    parts = list(parts) if isinstance(parts, Iterable) else [parts]
    counts = [int(part) if isinstance(part, str) and re.fullmatch(r"[0-9]{1,9}", part) else part for part in parts]
    if not counts or not all(fits(count, between(1, MAX_CELLS)) and count % 1 == 0 for count in counts):
        raise QltermError(
            f"bins is a whole number from 1 up, or one for each axis as in 6,10,12,12; not {given!s:.40}."
        )
    return [int(count) for count in counts]


def read_ranges(given: Any) -> list[Range | None]:
    """From pairs, or text such as -2.4:2.4,-3:3. An empty one, or None, keeps that axis's usual range."""
    try:
        if isinstance(given, str):
            given = [part.split(":") if part.strip(" :") else None for part in given.replace("−", "-").split(",")]
        elif all(fits(end, float) for end in given):
            given = [given]
        ranges = [None if pair is None else _range(*pair) for pair in given]
    except (TypeError, ValueError) as error:
        raise QltermError(
            "ranges is LOW:HIGH for each axis, both finite and the lower first, as in -1.2:0.6,-0.07:0.07."
        ) from error
    return ranges


def _range(low: Any, high: Any) -> Range:
    if not 1e-300 < float(high) - float(low) < 1e300:
        raise ValueError
    return float(low), float(high)


def number(env: Env, given: Cut, usual: Cut) -> Numbering:
    """The numbering of an environment's spaces. `usual` is what suits its family."""
    actions = action_range(env.action_space)
    spans = list(islice(spans_of(env.observation_space), MAX_PARTS + 1))
    if not 0 < len(spans) <= MAX_PARTS:
        raise QltermError(f"A Q-table can take observations of 1 to {MAX_PARTS} numbers, so no picture or the like.")
    counts = [span.high - span.low + 1 for span in spans]
    countable = all(span.whole for span in spans)
    if not _has_box(env.observation_space):
        if given != Cut():
            raise QltermError("bins and ranges are for observations that are a Box, and this world's are counted.")
    elif not (countable and given == Cut() and math.prod(counts) * actions[0] <= MAX_CELLS):
        return _binned(env, spans, given, usual, actions)
    scalar = isinstance(env.observation_space, spaces.Discrete)
    return Numbering(tuple(map(int, counts)), tuple(int(span.low) for span in spans), scalar, *actions)


def _has_box(space: spaces.Space[Any]) -> bool:
    if isinstance(space, spaces.Dict | spaces.Tuple):
        return any(map(_has_box, space.spaces.values() if isinstance(space, spaces.Dict) else space.spaces))
    return isinstance(space, spaces.Box)


def _binned(env: Env, spans: list[Span], given: Cut, usual: Cut, actions: tuple[int, int]) -> Numbering:
    chosen = [_each("ranges", cut.ranges or [None], spans) for cut in (given, usual)]
    known = [own or theirs or _bounded(span) for own, theirs, span in zip(*chosen, spans, strict=True)]
    guessed = [] if all(known) else _looked_at(env, spans)
    ranges = tuple(span or guessed[axis] for axis, span in enumerate(known))

    each = max(2, min(USUAL_BINS, round(USUAL_STATES ** (1 / len(spans)))))
    # A few whole numbers keep a bin each, unless the user gives that very axis a count.
    few = [int(span.high - span.low + 1) if span.whole and span.high - span.low < USUAL_BINS else 0 for span in spans]
    bins = given.bins or usual.bins or [each]
    if len(bins) == 1 and not all(few):
        bins = [count or bins[0] for count in few]
    return Numbering(tuple(_each("bins", bins, spans)), (0,) * len(spans), False, *actions, ranges)


def _each(name: str, values: Sequence[Any], spans: list[Span]) -> list[Any]:
    if len(values) not in (1, len(spans)):
        raise QltermError(f"An observation here has {len(spans)} numbers, and {name} gives {len(values)}.")
    return list(values) * (len(spans) // len(values))


def _bounded(span: Span) -> Range | None:
    if max(abs(span.low), abs(span.high)) >= UNBOUNDED:
        return None
    margin = 0.5 if span.whole or span.low == span.high else 0
    return span.low - margin, span.high + margin


def _looked_at(env: Env, spans: list[Span]) -> list[Range]:
    """Half as wide again as nearly all that a random walk sees, and within any bound that there is."""
    seen = np.array([flattened(observation) for _, observation in wander(env, LOOK)], np.float64)
    if seen.shape[1] != len(spans) or not np.isfinite(seen).all():
        raise QltermError("The environment's observations are not finite numbers that fit its observation space.")
    ranges = []
    for span, (low, high) in zip(spans, np.quantile(seen, [0.005, 0.995], axis=0).T.tolist(), strict=True):
        margin = (high - low) / 4 or max(1.0, abs(low))
        places = 1 - math.floor(math.log10(margin))
        ranges.append((max(span.low, round(low - margin, places)), min(span.high, round(high + margin, places))))
    return ranges


def spelled_cut(numbering: Numbering) -> tuple[str, str]:
    """Its bins and its ranges, as they would be typed."""
    return dimensions(numbering.sizes), ",".join(f"{low:.6g}:{high:.6g}" for low, high in numbering.ranges)
