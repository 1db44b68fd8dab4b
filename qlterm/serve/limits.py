"""What a visitor may use. docs/serving.md gives the reasons."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Limits:
    """What the server allows. The host sets the first two by options."""

    visitors: int = 40  # at once
    idle_minutes: float = 30
    side: int = 32  # of a map, in tiles
    cpu: float = 0.5  # of one core, for all of a visitor's work
    megabytes: float = 20
    files: int = 200
    folders: int = 1000  # visitors ever
    window: tuple[int, int] = (250, 80)
