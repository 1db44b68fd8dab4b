"""`export`, to a picture of the board."""

from dataclasses import replace
from pathlib import Path

from qlterm.analysis.exact import solve
from qlterm.api.policy import Policy
from qlterm.cli.output import say
from qlterm.errors import QltermError, suggestion
from qlterm.lab.frame import Portrait
from qlterm.lab.learners import Trainee
from qlterm.storage import files
from qlterm.ui.slides import slide
from qlterm.ui.widgets.board import OVERLAYS, Board


def _overlay(name: str) -> str:
    """By its name, or by its title in the app."""
    titles = {title.lower().replace(" ", "-"): overlay for overlay, title in OVERLAYS.items()}
    wanted = name.strip().lower().replace(" ", "-").replace("_", "-")
    if wanted not in OVERLAYS and wanted not in titles:
        raise QltermError(f"There is no view {name}. {suggestion(wanted, OVERLAYS)}")
    return titles.get(wanted, wanted)


def export_picture(policy: Policy, out: Path, view: str, force: bool) -> None:
    """The agent is left out, as it would hide a tile."""
    overlay = _overlay(view)
    run = policy.run
    model = policy.world.model
    world, best = Portrait.of(policy.world), None
    if overlay == "wrong":
        if model is None:
            raise QltermError(f"{world.name} has no model, so it is not known which arrows are wrong.")
        best = solve(model, run.settings.gamma, world.max_steps).best
    if overlay == "visits" and not run.step:
        raise QltermError("This table has taken no step here, so it has no visits to show.")
    board = Board(
        world.view,
        replace(Trainee(run).scene(), state=-1),
        overlay,
        page=model.likeliest_start if model else 0,
        visits=run.visits,
        best=best,
        prize=0.0 if run.holds == "policy" else world.prize,
        numbered=world.numbered,
        figures=not (run.imported and run.holds == "policy"),
    )
    shown = "preferences" if run.holds == "policy" and overlay in ("values", "q") else OVERLAYS[overlay]
    files.write(out, slide(board, f"{world.title}: {shown}", out.suffix.lower()), replace=force)
    say(f"Wrote {out}: the {shown} of {world.title}.")
