"""The JSON in a save, as a type. Reading it checks every field."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from qlterm.learning.records import Report
from qlterm.learning.settings import MOST
from qlterm.learning.stopping import Mark
from qlterm.worlds.spaces import Numbering
from qlterm.worlds.world import MAX_STEPS, Recipe

Whole = Annotated[int, Meta(ge=0, lt=MOST)]
Place = Annotated[int, Meta(ge=-1, lt=MOST)]


class Position(Struct):
    """Where a run stands. `records.CURSOR` says what each field means."""

    step: Whole
    episode: Whole
    state: Place
    action: Place
    explored: Literal[0, 1]
    time: Whole
    gain: float
    epsilon: Annotated[float, Meta(ge=0, le=1)]
    origin: Whole
    wins: Whole
    rewarded: Literal[0, 1]
    shift: Annotated[int, Meta(ge=0, lt=52)]  # beyond that, the episodes of a full history would overflow
    lasted: Annotated[int, Meta(ge=0, le=MAX_STEPS)] = 0


class Description(Struct):
    """All of a save that is not an array."""

    title: str
    score: str  # for listings, which read no array
    world: Recipe
    spaces: Numbering
    max_steps: Annotated[int, Meta(ge=1, le=MAX_STEPS)]
    options: dict[str, Any]
    settings: dict[str, Any]  # one that is missing has its default, so new settings need no new format
    cursor: Position
    last: Report | None
    calm_since: Whole
    marks: tuple[Mark, Mark]
    steered: bool
    stepped: bool = False
