"""`train`, `export` and `worlds`."""

import os
import random
import signal
import sys
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from qlterm.analysis.diagnosis import diagnose
from qlterm.api.autosave import Autosave
from qlterm.api.loading import load
from qlterm.api.policy import Policy, is_export
from qlterm.api.training import prepare, slices
from qlterm.cli.output import emit, progress_bar, say, warn
from qlterm.cli.reports import show_finding, show_training, world_words
from qlterm.errors import QltermError
from qlterm.learning.catalog import on_idle
from qlterm.learning.options import checked
from qlterm.learning.presets import USUAL_GAMMA
from qlterm.storage.exports import PICTURES
from qlterm.storage.files import check_writable
from qlterm.storage.library import is_saved_policy
from qlterm.words import counted
from qlterm.worlds.catalog import described, open_world
from qlterm.worlds.programs import names_a_program


def run_train(
    world: str | None, out: Path | None, resume: Path | None, force: bool, as_json: bool, **options: Any
) -> None:
    replace = force or bool(resume and out and _is_own_save(resume, out))
    if out:
        is_export(out)
        check_writable(out, replace=replace)
    if world and names_a_program(world) and (seed := checked({"seed": options["seed"]}).get("seed")) is not None:
        random.seed(seed)  # this process is ours, so a program's use of the global generators can be repeated too
        np.random.seed(seed % 2**32)
    policy = prepare(world, resume, **options)
    _ = policy.world.env  # refuses a save whose environment cannot be made here
    given = [name for name, value in options.items() if value is not None]
    for note in filter(None, (policy.run.note, *policy.notes, on_idle(given, [policy.settings]))):
        warn(note)
    if resume and policy.run.ending:
        warn(f"{resume} has finished its training. Add --episodes or --steps to train it further.")
    autosave = Autosave(policy.run, policy.file)
    stopped = _train(policy, autosave)
    kept = _keep(policy, out, replace, autosave)
    if as_json:
        emit(_document(policy, stopped is None) | {"file": kept and str(kept)})
    elif stopped is None:
        show_training(policy)
        with progress_bar() as bar:
            bar.add_task("looking for a cause", total=None)
            finding = policy.diagnose()
        show_finding(finding, world_words(policy, world, options), kept)
    if stopped is not None:
        warn(f"Stopped after {policy.steps:,} steps." + (f" To go on: qlterm train --resume {kept}" if kept else ""))
        sys.exit(128 + stopped)
    if kept == autosave.path and not out and not as_json:
        again = f"{world} " if world and names_a_program(world) else ""
        say(f"Autosaved: `qlterm {again}--continue` opens it.", "dim")
    elif kept and not as_json:
        say(f"Saved {out}" if out else f"The run is in {kept}", "dim")


def _document(policy: Policy, may_try: bool) -> dict[str, Any]:
    settings = policy.settings
    exact = policy.exact
    finding = diagnose(policy.run, may_try=may_try)
    return (
        {"world": policy.world.name, "algorithm": settings.algorithm, "seed": settings.seed}
        | {"gamma": settings.gamma, "max_steps": policy.world.max_steps, "episodes": policy.episodes}
        | {"steps": policy.steps, "seconds": policy.seconds, "exact": exact and asdict(exact)}
        | {"settings": asdict(settings), "settled": policy.run.settled, "finding": finding and asdict(finding)}
        | ({"v": policy.v.tolist(), "value_error": policy.value_error} if policy.run.predicts else {})
    )


def _is_own_save(resumed: Path, out: Path) -> bool:
    """A resumed save may be replaced by its sequel; somebody's own table may not."""
    return os.path.realpath(resumed) == os.path.realpath(out) and is_saved_policy(resumed)


def _train(policy: Policy, autosave: Autosave) -> int | None:
    """Returns the signal that stopped it early, if one did."""
    caught: list[int] = []
    with progress_bar() as bar:
        task = bar.add_task("starting the engine", total=1)
        policy.run.warm_up()
        numbers = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]
        for number in numbers:
            if signal.getsignal(number) != signal.SIG_IGN or number == signal.SIGINT:  # nohup ignores SIGHUP
                signal.signal(number, lambda number, _: caught.append(number))
        try:
            for _ in slices(policy):
                if caught:
                    break
                bar.update(task, completed=policy.run.progress, description=f"step {policy.steps:,}")
                if autosave.due():
                    _try_autosave(policy, autosave)
        except Exception:
            warn(f"Training failed. {autosave.whereabouts(policy.run)}")
            raise
    signal.signal(signal.SIGINT, signal.default_int_handler)
    return caught[0] if caught else None


def _try_autosave(policy: Policy, autosave: Autosave) -> None:
    try:
        autosave.write(policy.run)
    except QltermError as error:
        warn(f"No autosave so far. {error}")


def _keep(policy: Policy, out: Path | None, replace: bool, autosave: Autosave) -> Path | None:
    """Returns the file from which the run can be resumed, if it has taken a step."""
    if out is None:
        return autosave.rescue(policy.run)
    try:
        policy.save(out, replace=replace)
    except QltermError as error:
        raise QltermError(f"{error} {autosave.whereabouts(policy.run)}") from error
    if is_export(out):  # a bare table cannot be resumed exactly
        with suppress(QltermError):
            return autosave.rescue(policy.run) or out
    return out


def run_export(
    file: Path, out: Path, world: str | None, actions: str | None, view: str | None, force: bool, **options: Any
) -> None:
    check_writable(out, replace=force)
    if out.suffix.lower() in PICTURES:
        from qlterm.cli.pictures import export_picture

        export_picture(load(file, world, actions=actions, **options), out, view or "arrows", force)
        return
    if view is not None:
        raise QltermError(f"--view is for a picture: end the name with {' or '.join(PICTURES)}.")
    policy = load(file, world, gamma=USUAL_GAMMA, actions=actions, **options)  # so no time goes on finding γ
    if policy.run.imported and policy.run.holds != "q":
        warn(" ".join(policy.notes))
    policy.export(out, replace=force)
    states, actions = counted(policy.q.shape[0], "state"), counted(policy.q.shape[1], "action")
    table = f"the values of {states}" if policy.run.predicts else f"{states} by {actions}"
    say(f"Wrote {out}: {table}, for {policy.world.title}.")


def list_worlds(as_json: bool) -> None:
    rows = []
    for name, about in described().items():
        world = open_world(name)
        rows.append({"name": name, "states": world.shape[0], "actions": world.shape[1], "about": about})
    if as_json:
        emit({"worlds": rows})
        return
    for row in rows:
        say(f"{row['name']:<15}{row['states']:>6}x{row['actions']:<3} {row['about']}")
    say(
        "\nAlso: a Gymnasium id, random:SIZE[:SEED], a map or world file, or FILE.py:NAME. Add --slippery for ice.",
        "dim",
    )
