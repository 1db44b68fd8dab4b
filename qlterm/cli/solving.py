"""`solve`."""

from pathlib import Path
from typing import Any

import numpy as np

from qlterm.analysis.answers import Solved
from qlterm.analysis.audit import open_audited
from qlterm.api.policy import Policy, is_export
from qlterm.api.solving import solve
from qlterm.cli.output import console, emit, say, warn, write_out
from qlterm.cli.reports import MARKS, show_arrows
from qlterm.learning.run import Run
from qlterm.storage.exports import PICTURES
from qlterm.storage.files import check_writable
from qlterm.words import counted
from qlterm.worlds.views import BlackjackView, MapView
from qlterm.worlds.world import World

LISTED = 40  # states that are printed as rows


def run_solve(
    world: str, gamma: Any, policy: str | None, sweeps: int | None, tolerance: float, out: Path | None, force: bool,
    as_json: bool, **options: Any,
) -> None:  # fmt: skip
    if out:
        if out.suffix.lower() not in PICTURES:
            is_export(out)
        check_writable(out, replace=force)
    place = open_audited(world, **options).pinned()
    for note in filter(None, (place.note if place.model else "", place.which)):
        warn(note)
    found = solve(place, gamma, tolerance, policy=policy, sweeps=sweeps)
    if as_json:
        lists = {name: getattr(found, name).tolist() for name in ("q", "v", "policy")}
        emit({"world": place.name, "gamma": found.gamma, "error": found.error} | lists)
    else:
        _report(place, found, policy, sweeps)
    if out:
        write_out(out, lambda path, replace: _write(_as_policy(place, found), path, replace), force, as_json)


def _as_policy(world: World, found: Solved) -> Policy:
    """Where values tie, the policy's action is ahead by the least that a number can be."""
    q = np.where(np.isnan(found.q), 0.0, found.q)
    states = np.flatnonzero(found.policy != Run(world, {}, q).policy)
    q[states, found.policy[states]] = np.nextafter(q[states].max(axis=1), np.inf)
    return Policy(Run(world, {"gamma": found.gamma, "initial_q": 0.0}, q))


def _write(policy: Policy, path: Path, replace: bool) -> None:
    if path.suffix.lower() in PICTURES:
        from qlterm.cli.pictures import write_picture

        write_picture(policy, path, "values", replace)
    else:
        policy.save(path, replace=replace)


def _report(world: World, found: Solved, policy: str | None, sweeps: int | None) -> None:
    assert world.model is not None
    whose = "Optimal values" if policy is None else f"Values of {'the random policy' if policy == 'random' else policy}"
    if sweeps is None:
        say(f"{whose} for {world.title} at γ {found.gamma:g}, each within {max(found.error or 0, 1e-15):.1e}", "bold")
    else:
        whose = "Value iteration" if policy is None else whose
        say(f"{whose} on {world.title} at γ {found.gamma:g}, after {counted(sweeps, 'sweep')}", "bold")
    if isinstance(world.view, MapView):
        _show_grid(world, found)
    elif not isinstance(world.view, BlackjackView):
        _show_rows(world, found)
    if isinstance(world.view, MapView | BlackjackView):
        show_arrows(_as_policy(world, found))
    starts = world.model.start > 0
    say(f"The start is worth {world.model.start[starts] @ found.v[starts]:.6g}.")
    if policy is not None:
        say("The actions shown are the best for one step ahead of these values.", "dim")


def _show_grid(world: World, found: Solved) -> None:
    view, digits = world.view, 3 if np.nanmax(np.abs(found.v)) < 10 else 1
    live = world.ever_live
    cells = [
        [
            (not live[state] and MARKS.get(view.tile(row, column, 0).kind)) or f"{found.v[state] + 0.0:.{digits}f}"
            for column, state in enumerate(states)
        ]
        for row, states in enumerate(view.page(0))
    ]
    width = 2 + max(len(cell) for row in cells for cell in row)
    if width * view.shape[1] > max(console.width, 140) or view.shape[0] > 70:
        say("\n  (The values do not fit on the screen: --out or --json gives them.)", "dim")
        return
    say()
    for row in cells:
        say("".join(cell.rjust(width) for cell in row))


def _show_rows(world: World, found: Solved) -> None:
    assert world.model is not None
    view, live = world.view, np.flatnonzero(world.model.live)
    states = range(len(found.v)) if len(found.v) <= LISTED else live[: LISTED // 2]
    labels = list(map(world.label, states))
    width = max(5, *map(len, labels))
    say(f"\n  {'state':>{width}}{'value':>14}  action", "dim")
    for state, label in zip(states, labels, strict=True):
        row = found.q[state][world.model.allowed[state]]
        action = "any" if len(row) > 1 and not np.ptp(row) else view.actions[found.policy[state]].name
        say(f"  {label:>{width}}{found.v[state] + 0.0:>14.6g}  {action}")
    say(
        f"  … and {len(found.v) - len(states):,} more: --out or --json gives them all.\n"
        * (len(states) < len(found.v)),
        "dim",
    )
