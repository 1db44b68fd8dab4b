"""What is recorded of a program, as plain data that can leave its process."""

from collections.abc import Hashable
from typing import NamedTuple

from qlterm.worlds.model import Floats

Atoms = tuple[Hashable, ...]  # an observation, an action or a table's index, as numbers and words in a row
Change = tuple[Atoms, float, float]  # a cell, its old value and its new one. NaN is for a cell that is not there.
Numbers = dict[str, float]  # the program's variables, by name


class Place(NamedTuple):
    """A line of the program."""

    file: str
    line: int


class EnvMove(NamedTuple):
    """One call of an environment's `step`."""

    step: int  # counted from 1, over the whole program
    episode: int
    time: int  # 1 on an episode's first step
    observation: Atoms | None  # None if it was not seen
    action: Atoms
    reward: float
    arrival: Atoms
    terminated: bool
    truncated: bool
    earned: float  # in this episode, this step included
    numbers: Numbers  # on some moves only


class Found(NamedTuple):
    """Something that might be the table. Later events name it by its number."""

    table: int
    names: tuple[str, ...]
    start: Floats | None  # an array's values. Those of any other kind come as a `Drift`.
    integers: bool


class TableWrite(NamedTuple):
    """What one line did to a table."""

    table: int
    changes: list[Change]
    stack: tuple[Place, ...]  # the line and its callers; empty if the line was not seen
    numbers: Numbers
    replaced: bool  # the table is another object now
    shared_rows: bool

    @property
    def place(self) -> Place | None:
        return self.stack[0] if self.stack else None


class Drift(NamedTuple):
    """What became of a table while nobody was looking."""

    table: int
    cells: dict[Atoms, float]


class Made(NamedTuple):
    """The Gymnasium environment that the program has begun to step; without an id if it is the program's own."""

    env_id: str | None
    args: dict[str, object]
    limit: int | None
    actions: int | None
    values: int  # that its `step` gives


class Tally(NamedTuple):
    """Counts over all steps, recorded or not."""

    steps: int = 0
    episodes: int = 0
    paid: int = 0  # steps whose reward was not 0
    terminated: int = 0
    earned: float = 0.0
    recent: tuple[float, ...] = ()  # the returns of the latest episodes


class Source(NamedTuple):
    """One of the program's files. A notebook's cells stand one after the other."""

    file: str
    text: str


class Remark(NamedTuple):
    """Something that qlterm did in the program's place, such as standing in for the old gym."""

    text: str
    place: Place | None = None


class Printed(NamedTuple):
    """Some of the program's output."""

    text: str


class Crash(NamedTuple):
    """The exception that ended the program."""

    error: str
    message: str
    stack: tuple[Place, ...]  # the innermost first
    excuse: str = ""  # why it may be no fault of the program's
    hint: str = ""


class Ended(NamedTuple):
    """The last event."""

    finished: bool  # the program came to its own end
    crash: Crash | None = None
    stuck_at: Place | None = None  # where it was, if it was stopped between two steps
    why: str = ""  # the limit that ended it
    read_files: bool = False  # so its table may have been learned earlier


Event = EnvMove | Found | TableWrite | Drift | Made | Tally | Source | Remark | Printed | Ended


class Order(NamedTuple):
    """How far the program may run before it waits for the next order."""

    until: float  # a step
    closely: bool = False  # record every step, and not only samples


STOP = Order(until=-1)


class Job(NamedTuple):
    """What a program's process is started with."""

    script: str  # in the scratch copy
    arguments: tuple[str, ...]
    scratch: str
    origin: str  # the folder that was copied
    table: str | None  # the only name to follow
    planted: dict[str, float]  # by name, tables whose cells of that value get random ones
    order: Order
    lifetime: float | None  # the seconds after which it ends itself, should qlterm be gone
