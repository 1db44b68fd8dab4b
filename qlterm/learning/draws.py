"""Random numbers for compiled code.

Step n's draw is a hash of the seed and n. So there is no generator to save, and a run is the same however it is
sliced, paused or replayed. One draw of 64 bits serves a whole step: its low 24 decide whether to explore, the next
16 which action, and the top 24 what the world does. A seed keeps its table, so this layout is frozen.
"""

import math
from typing import Any

from qlterm.marks import inlined, signed, unsigned

GOLDEN = 0x9E3779B97F4A7C15  # 2**64 over the golden ratio, by which SplitMix64 counts
CHANCE_BITS = 24
PICK_BITS = 16
FLOAT_BITS = 53  # as many as a float holds
SCALE = 1 << CHANCE_BITS  # chances are compared as whole numbers below this

# The purposes of further draws. A method's own begin at FOR_METHOD; Dyna-Q takes 10,000 of them.
FOR_START = 1
FOR_NOISE = 2
FOR_METHOD = 3
FOR_EXPLORER = 1_000_000  # where those of an added explorer begin


@inlined
def mix(bits: Any) -> Any:
    """SplitMix64's output function (Steele, Lea and Flood, 2014)."""
    bits = unsigned((bits ^ (bits >> unsigned(30))) * unsigned(0xBF58476D1CE4E5B9))
    bits = unsigned((bits ^ (bits >> unsigned(27))) * unsigned(0x94D049BB133111EB))
    return bits ^ (bits >> unsigned(31))


@inlined
def another(draw: Any, purpose: int) -> Any:
    """A further draw, independent of `draw` and of those for other purposes."""
    return mix(unsigned(unsigned(draw) + unsigned(purpose) * unsigned(GOLDEN)))


@inlined
def uniform(draw: Any) -> float:
    """From 0 up to 1, by the top bits."""
    return signed(draw >> unsigned(64 - FLOAT_BITS)) / 2.0**FLOAT_BITS


@inlined
def normal(draw: Any) -> float:
    """Box and Muller's transform."""
    return math.sqrt(-2 * math.log(1 - uniform(draw))) * math.cos(2 * math.pi * uniform(mix(draw)))


@inlined
def happens(draw: Any, chance: float) -> bool:
    """By the low bits."""
    return signed(draw & unsigned(SCALE - 1)) < signed(chance * SCALE)


@inlined
def pick(draw: Any, count: int) -> Any:
    """One of `count`, by the middle bits."""
    bits = (draw >> unsigned(CHANCE_BITS)) & unsigned((1 << PICK_BITS) - 1)
    return (bits * unsigned(count)) >> unsigned(PICK_BITS)


@inlined
def agents_share(draw: Any) -> float:
    """From 0 up to 1, by all the bits that the world does not use."""
    return uniform(unsigned(draw << unsigned(CHANCE_BITS)))


@inlined
def worlds_share(draw: Any) -> int:
    """From 0 up to SCALE, by the top bits."""
    return signed(draw >> unsigned(64 - CHANCE_BITS))
