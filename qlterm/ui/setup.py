"""What the terminal and the line to it can do, and where this user's files are."""

import os
import sys
from dataclasses import dataclass, field
from pathlib import Path

from qlterm.effort import brake
from qlterm.lab.workspace import Workspace
from qlterm.ui.glyphs import STAND_INS

TRUE_COLOUR = 1 << 24


@dataclass(frozen=True)
class Setup:
    """What an app is given to work with."""

    workspace: Workspace = field(default_factory=Workspace)
    ascii_only: bool = False
    theme: str = "dark"
    colours: int = TRUE_COLOUR  # or 256, 16 or 0
    slow: bool = False
    animated: bool = False  # whether steps are acted out

    @classmethod
    def detect(cls, saves: Path, ascii_only: bool, theme: str, link: str) -> "Setup":
        remote = any(os.environ.get(name) for name in ("SSH_CONNECTION", "SSH_CLIENT", "SSH_TTY"))
        slow = remote if link == "auto" else link == "slow"
        return cls(
            Workspace(saves.expanduser()), ascii_only or not _shows_glyphs(), theme, colour_depth(), slow, animated=True
        )

    @property
    def interval(self) -> float:
        """Seconds between pictures. On a shared machine, drawing them is most of the load."""
        return 1 / 4.5 if brake.share < 1 else 1 / 6 if self.slow else 1 / 15

    @property
    def animation_interval(self) -> float:
        """Seconds between the pictures of one step."""
        return 1 / 8 if self.slow else 1 / 25


def colour_depth() -> int:
    term = os.environ.get("TERM", "")
    if os.environ.get("NO_COLOR") or term == "dumb" or term.startswith("vt"):
        return 0
    if os.environ.get("COLORTERM") in ("truecolor", "24bit") or "direct" in term or sys.platform == "win32":
        return TRUE_COLOUR
    return 256 if any(name in term for name in ("256", "kitty", "alacritty", "ghostty", "foot", "wezterm")) else 16


def _shows_glyphs() -> bool:
    """Python writes UTF-8 even under LC_ALL=C, which is a person's way of saying that it will not show."""
    try:
        "".join(STAND_INS.values()).encode(sys.stdout.encoding)
    except UnicodeEncodeError:
        return False
    return os.environ.get("LC_ALL") not in ("C", "POSIX")
