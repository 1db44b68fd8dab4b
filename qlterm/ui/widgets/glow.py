"""How the moves that a learner has in mind are pointed out: traces, dreams, a queue, and a backup."""

from collections.abc import Sequence
from typing import NamedTuple

from qlterm.learning.method import Lit

BRIGHT, DIM = 0.4, 0.08  # strengths of a trace, at which its colour changes
INVISIBLE = 0.01
RANKED = 9  # of a queue
LEGENDS = {"trace": "• trace", "credit": "+ learned", "dream": "z dreamt", "queued": "#1 queued"}


class Glow(NamedTuple):
    """A colour, and a sign that says the same without it."""

    paper: str
    sign: str


def glows(lit: Sequence[Lit]) -> dict[int, Glow]:
    """By state. Of its several moves, the one that matters most."""
    found: dict[int, Glow] = {}
    queued = [one for one in lit if one.why == "queued"][:RANKED]
    for rank, one in reversed(list(enumerate(queued, 1))):
        found[one.state] = Glow("queued", f"#{rank}")
    for state, _, why, strength in sorted(lit, key=lambda one: one.strength):
        if why == "dream":
            found[state] = Glow("dream", "z")
        elif why == "backup":
            found[state] = Glow("backup", "=")
        elif why != "queued" and strength >= INVISIBLE:
            level = (strength >= DIM) + (strength >= BRIGHT)
            found[state] = Glow(f"{why} {level}", "+" if why == "credit" else "•" if level else "·")
    return found


def legend_of(lit: Sequence[Lit]) -> str:
    kinds = {one.why for one in lit}
    return "= backed up from •" if "backup" in kinds else ", ".join(LEGENDS[why] for why in LEGENDS if why in kinds)
