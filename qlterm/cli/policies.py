"""`train`, `eval`, `export` and `worlds`."""

import os
import signal
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Any

from qlterm.analysis.diagnosis import Finding, percent
from qlterm.analysis.exact import Exact
from qlterm.api.autosave import Autosave
from qlterm.api.loading import load
from qlterm.api.policy import Policy, evaluate
from qlterm.api.training import prepare, slices
from qlterm.cli.output import console, emit, progress_bar, say, warn
from qlterm.errors import QltermError
from qlterm.lab.activities import known_states
from qlterm.storage.files import check_writable
from qlterm.storage.library import is_saved_policy
from qlterm.worlds.catalog import open_world
from qlterm.worlds.names import BUILT_IN

MARKS = {"hole": "H", "goal": "G", "wall": "#", "cliff": "C", "void": " "}


def run_train(
    world: str | None, out: Path | None, resume: Path | None, force: bool, as_json: bool, **options: Any
) -> None:
    if out:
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
        _report(policy)
    if stopped is not None:
        warn(f"Stopped after {policy.steps:,} steps." + (f" To go on: qlterm train --resume {kept}" if kept else ""))
        sys.exit(128 + stopped)
    if kept and not as_json:
        say(f"Saved {out}" if out else "Autosaved: `qlterm --continue` opens it.", "dim")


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
            _try_autosave(policy, autosave)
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
    return out


def _report(policy: Policy) -> None:
    run, settings = policy.run, policy.settings
    say(f"{run.method.title} on {policy.world.title}, seed {settings.seed}", "bold")
    say(settings.summary(), "dim")
    ending = "the table stopped changing" if run.ending == "tolerance" else "the budget was spent"
    say(f"{policy.episodes:,} episodes, {policy.steps:,} steps, {policy.seconds:.2f} s: {ending}.")
    _arrows(policy)
    if exact := policy.exact:
        _exact(exact, policy)
    else:
        found = evaluate(policy)
        say(
            f"Sampled, as this world has no model: mean reward {found.mean_reward:.3f} over {found.episodes:,} episodes"
        )
    _finding(policy.diagnose())


def _arrows(policy: Policy) -> None:
    layout, state, known = policy.world.layout, max(policy.run.state, 0), known_states(policy.run)
    page, choices, margin = layout.page(state), policy.q.argmax(axis=1), 3 * bool(layout.row_names)
    say()
    if 2 * layout.shape[1] + 6 > max(console.width, 140) or layout.shape[0] > 70:
        say("  (The map is too large to print: `qlterm play` scrolls over it.)\n", "dim")
        return
    if layout.column_names:
        say(" " * (2 + margin) + " ".join(name.ljust(1) for name in layout.column_names), "dim")
    for row, states in enumerate(page):
        glyphs = [
            MARKS.get(layout.tile(row, column, state).kind) or (layout.actions[choices[at]].glyph if known[at] else "·")
            for column, at in enumerate(states)
        ]
        say("  " + (layout.row_names[row].rjust(2) + " " if margin else "") + " ".join(glyphs).rstrip())
    say(f"  {layout.caption(state)}\n" if layout.caption(state) else "", "dim")


def _exact(exact: Exact, policy: Policy) -> None:
    say(f"{'Exact':<16}{'success':>9}{'return':>11}{f'value (γ {policy.settings.gamma:g})':>18}", "dim")
    for name, success, gain, value in (
        ("greedy policy", exact.success, exact.expected_return, exact.value),
        ("optimal policy", exact.optimal_success, exact.optimal_return, exact.optimal_value),
    ):
        say(f"{name:<16}{success:>9.4f}{gain:>11.4f}{'unbounded' if value is None else f'{value:.6g}':>18}")
    say(f"{'ceiling':<25}{exact.ceiling_return:>11.4f}   within {policy.world.max_steps:,} steps")


def _finding(finding: Finding | None) -> None:
    if finding:
        say("\n" + finding.line, {"good": "green", "calm": "", "alarm": "yellow"}[finding.tone])
        if finding.tone == "alarm":
            console.print(finding.detail)
        if finding.mend and finding.mend.flags:
            say(f"To {finding.mend.label}: {finding.mend.flags}")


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
    _arrows(policy)
    if found.exact:
        _exact(found.exact, policy)
    _finding(policy.diagnose())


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
