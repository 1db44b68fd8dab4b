"""A run's board as a picture, where there is no app: for a file, or in a notebook."""

from dataclasses import replace

from qlterm.analysis.exact import solve
from qlterm.analysis.prediction import Premises, true_values
from qlterm.errors import QltermError
from qlterm.lab.frame import Portrait
from qlterm.lab.learners import Trainee
from qlterm.learning.run import Run
from qlterm.ui.slides import slide
from qlterm.ui.widgets.board import Board, overlay_title


def titled(run: Run, overlay: str) -> str:
    return overlay_title(run.world.view, overlay, run.holds == "policy" and overlay in ("values", "q"))


def still(run: Run, overlay: str, suffix: str) -> bytes:
    """The agent is left out, as it would hide a tile."""
    model, world = run.world.model, Portrait.of(run.world)
    best = None
    if overlay == "wrong":
        if model is None:
            raise QltermError(f"{world.name} has no model, so it is not known which arrows are wrong.")
        best = solve(model, run.settings.gamma, world.max_steps).best
    if overlay == "visits" and not run.step:
        raise QltermError("This table has taken no step here, so it has no visits to show.")
    board = Board(
        world.view,
        replace(Trainee(run).scene(), state=-1, path=None, text="", lit=(), move=None, changed=frozenset()),
        overlay,
        page=model.likeliest_start if model else 0,
        visits=run.visits,
        best=best,
        prize=0.0 if run.holds == "policy" else world.prize,
        numbered=world.numbered,
        figures=not (run.imported and run.holds == "policy"),
        truth=true_values(Premises.of(run)),
    )
    return slide(board, f"{world.title}: {titled(run, overlay)}", suffix)
