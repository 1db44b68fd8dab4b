"""What a viewer is shown of a program that is being watched."""

from dataclasses import dataclass
from typing import NamedTuple

from qlterm.checking.report import Checked, Fault
from qlterm.lab.frame import Frame


class Comment(NamedTuple):
    """The latest step's, in words. What is not known is empty."""

    line: str = ""
    code: str = ""
    wrote: str = ""
    method: str = ""
    textbook: str = ""
    agrees: bool = True


@dataclass(frozen=True, eq=False, kw_only=True)
class WatchFrame(Frame):
    """With what there is to say of a program."""

    checked: Checked
    fault: Fault | None  # the first, once the screen has come to it
    alpha: float | None  # these three are of the table on screen
    gamma: float | None
    rule: str
    update: Comment
    printed: str
    ended: bool
