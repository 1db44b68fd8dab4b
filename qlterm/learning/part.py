"""What methods and ways of acting have in common."""

from qlterm.learning.memory import Array, Sizes
from qlterm.learning.settings import Setting


class Part:
    """One of the two parts of an agent that can be exchanged: how it learns, and how it acts."""

    title: str
    # Its own settings, each with a default. They become options, rows of the tuning dialog and `agent.knobs`.
    settings: dict[str, Setting] = {}

    def memory(self, sizes: Sizes) -> dict[str, Array]:
        """What it keeps beside the table. Compiled code finds each array under its name in `agent.memory`."""
        return {}
