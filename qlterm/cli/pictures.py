"""`export`, to a picture of the board."""

from pathlib import Path

from qlterm.api.policy import Policy
from qlterm.cli.output import say
from qlterm.errors import QltermError, suggestion
from qlterm.storage import files
from qlterm.ui.stills import still, titled
from qlterm.ui.widgets.board import OVERLAYS


def _overlay(name: str) -> str:
    """By its name, or by its title in the app."""
    titles = {title.lower().replace(" ", "-"): overlay for overlay, title in OVERLAYS.items()}
    wanted = name.strip().lower().replace(" ", "-").replace("_", "-")
    if wanted not in OVERLAYS and wanted not in titles:
        raise QltermError(f"There is no view {name}. {suggestion(wanted, OVERLAYS)}")
    return titles.get(wanted, wanted)


def write_picture(policy: Policy, out: Path, overlay: str, force: bool) -> None:
    files.write(out, still(policy.run, overlay, out.suffix.lower()), replace=force)


def export_picture(policy: Policy, out: Path, view: str, force: bool) -> None:
    write_picture(policy, out, overlay := _overlay(view), force)
    say(f"Wrote {out}: the {titled(policy.run, overlay)} of {policy.world.title}.")
