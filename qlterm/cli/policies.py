"""`train`, `eval`, `export` and `worlds`."""

import os
import signal
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Any

from qlterm.analysis.finding import percent
from qlterm.api.autosave import Autosave
from qlterm.api.loading import load
from qlterm.api.policy import Policy, evaluate, is_export
from qlterm.api.training import prepare, slices, split_options
from qlterm.cli.output import emit, progress_bar, say, warn
from qlterm.cli.reports import flags, show_arrows, show_exact, show_finding, show_training
from qlterm.errors import QltermError
from qlterm.storage.files import check_writable
from qlterm.storage.library import is_saved_policy
from qlterm.worlds.catalog import open_world
from qlterm.worlds.names import BUILT_IN


def run_train(
    world: str | None, out: Path | None, resume: Path | None, force: bool, as_json: bool, **options: Any
) -> None:
    if out:
        is_export(out)
        check_writable(out, replace=force or bool(resume and _is_own_save(resume, out)))
    policy = prepare(world, resume, **options)
    if note := policy.world.note:
        warn(note)
    if resume and policy.run.ending:
        warn(f"{resume} has finished its training. Add --episodes or --steps to train it further.")
    autosave = Autosave(policy.run)
    stopped = _train(policy, autosave)
    kept = _keep(policy, out, autosave)
    if as_json:
        settings, exact, finding = policy.settings, policy.exact, policy.diagnose()
        emit(
            {"world": policy.world.name, "algorithm": settings.algorithm, "seed": settings.seed}
            | {"gamma": settings.gamma, "max_steps": policy.world.max_steps, "episodes": policy.episodes}
            | {"steps": policy.steps, "seconds": policy.seconds, "exact": exact and asdict(exact)}
            | {"settings": asdict(settings), "settled": policy.run.settled, "finding": finding and asdict(finding)}
            | {"file": kept and str(kept)}
        )
    elif stopped is None:
        show_training(policy)
        show_finding(policy.diagnose(), _naming(policy, world, options), kept)
    if stopped is not None:
        warn(f"Stopped after {policy.steps:,} steps." + (f" To go on: qlterm train --resume {kept}" if kept else ""))
        sys.exit(128 + stopped)
    if kept and not as_json:
        again = f"{world} " if world and world.endswith(f":{policy.world.name}") else ""
        say(f"Saved {out}" if out else f"Autosaved: `qlterm {again}--continue` opens it.", "dim")


def _naming(policy: Policy, world: str | None, options: dict[str, Any]) -> list[str]:
    """The words that name the policy's world. A map inside a save has none, but `--resume` finds it."""
    recipe = policy.world.recipe
    if world is not None:
        return [recipe.name if world.startswith("random:") else world, *flags(dict(split_options(options)[0]))]
    if recipe.name not in (*BUILT_IN, recipe.env_id):
        return []
    usual = open_world(recipe.name).recipe.args
    own = {name: value for name, value in recipe.args.items() if usual.get(name) != value}
    return [recipe.name, *flags({"env_args": own, "max_steps": recipe.max_steps})]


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
            if kept := _try_autosave(policy, autosave):
                warn(f"Training failed. What it had learned is in {kept}")
            raise
    signal.signal(signal.SIGINT, signal.default_int_handler)
    return caught[0] if caught else None


def _try_autosave(policy: Policy, autosave: Autosave) -> Path | None:
    try:
        return autosave.path if autosave.write(policy.run) else None
    except QltermError as error:
        warn(f"No autosave; --out saves elsewhere. {error}")
        return None


def _keep(policy: Policy, out: Path | None, autosave: Autosave) -> Path | None:
    if out is None:
        return _try_autosave(policy, autosave)
    try:
        policy.save(out)
    except QltermError as error:
        rescued = _try_autosave(policy, autosave)
        raise QltermError(f"{error} The run is in {rescued}." if rescued else str(error)) from error
    return _try_autosave(policy, autosave) or out if is_export(out) else out  # a bare table cannot be resumed exactly


def run_eval(file: Path, world: str | None, episodes: int | None, seed: int, as_json: bool, **options: Any) -> None:
    policy = load(file, world, **options)
    if note := policy.world.note:
        warn(note)
    with progress_bar() as bar:
        bar.add_task("playing episodes", total=None)
        found = evaluate(policy, episodes=episodes, seed=seed)
    if as_json:
        emit(asdict(found) | {"world": policy.world.name, "title": found.world})
        return
    say(f"{file.name} on {found.world}", "bold")
    say(
        f"Mean reward {found.mean_reward:.2f} ± {found.std_reward:.2f} "
        f"over {found.episodes:,} episodes; won {percent(found.success)}."
    )
    show_arrows(policy)
    if found.exact:
        show_exact(found.exact, policy)
    show_finding(policy.diagnose(), _naming(policy, world, options), file)


def run_export(file: Path, out: Path, world: str | None, force: bool) -> None:
    check_writable(out, replace=force)
    policy = load(file, world)
    policy.export(out)
    say(f"Wrote {out}: {policy.q.shape[0]:,} states by {policy.q.shape[1]} actions, for {policy.world.title}.")


def list_worlds(as_json: bool) -> None:
    rows = []
    for name, about in BUILT_IN.items():
        world = open_world(name)
        rows.append({"name": name, "states": world.shape[0], "actions": world.shape[1], "about": about})
    if as_json:
        emit({"worlds": rows})
        return
    for row in rows:
        say(f"{row['name']:<15}{row['states']:>4}x{row['actions']}  {row['about']}")
    say("\nAlso: a Gymnasium id, random:SIZE[:SEED], a map file or a world file. Add --slippery for ice.", "dim")
