"""Check learners' programs, each in a process of its own."""

import os
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from qlterm.analysis.exact import exact
from qlterm.checking.ledger import Ledger
from qlterm.checking.report import Checked, Narrator
from qlterm.checking.trial import RUN_ON, Trial
from qlterm.checking.verdict import Study
from qlterm.effort import stoppable
from qlterm.errors import QltermError
from qlterm.learning.run import Run
from qlterm.recording.process import Process
from qlterm.recording.sources import read_program
from qlterm.storage import files
from qlterm.words import counted
from qlterm.worlds.catalog import open_world
from qlterm.worlds.programs import located

NAMED_FILES = 4
_keeping = threading.Lock()


def check_all(trials: Sequence[Trial], keep: Path | None = None) -> Iterator[Checked]:
    """In their order, as many at a time as there are cores. Of several, one that cannot be read is unsure."""
    if len(trials) == 1:
        read_program(trials[0].script)
    given_up = threading.Event()

    def attempt(trial: Trial) -> Checked:
        try:
            with stoppable(given_up.is_set):
                return check(trial, keep)
        except QltermError as error:
            return Checked(str(trial.script), "unsure", doubts=[str(error)])
        except Exception as error:  # a record can hold anything, and the other programs are still to be marked
            return Checked(str(trial.script), "unsure", doubts=[f"qlterm failed to examine it. {located(error)}"])

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        try:
            results = pool.map(attempt, trials)
            _load_the_solver()
            yield from results
        finally:
            given_up.set()
            pool.shutdown(cancel_futures=True)


def _load_the_solver() -> None:
    """While the programs run, and this thread has nothing else to do."""
    run = Run(open_world("FrozenLake-v1"), {})
    assert run.world.model
    exact(run.world.model, run.policy, run.settings.gamma, run.world.max_steps)


def check(trial: Trial, keep: Path | None = None) -> Checked:
    """`keep` is a folder for the files that it writes."""
    program = read_program(trial.script)
    with trial.start(RUN_ON) as process:
        ledger, study = trial.run(process)
        remarks = [*_on_the_stop(ledger, study, trial), *_on_its_files(process, keep, trial.script)]
    return Narrator(ledger, str(trial.script), str(process.scratch.script), program).checked(study, remarks)


def _on_the_stop(ledger: Ledger, study: Study, trial: Trial) -> Iterator[str]:
    if (ended := ledger.ended) and not (ended.finished or ended.crash or ended.why or study.stalled):
        more = "" if trial.seconds else " --seconds lets it run on."
        yield f"It was stopped after {counted(ledger.tally.steps, 'step')}, so what it does later is unchecked.{more}"


def _on_its_files(process: Process, keep: Path | None, script: Path) -> Iterator[str]:
    if not process.scratch.complete:
        yield "Its folder is too large to copy whole, so it ran without the largest and deepest files."
    if not (written := process.scratch.written()):
        return
    more = len(written) - NAMED_FILES
    names = ", ".join(list(written)[:NAMED_FILES]) + f" and {more} more" * (more > 0)
    if keep is None:
        yield f"It wrote {names} in a scratch copy of its folder. --keep DIR keeps them."
    else:
        yield f"It wrote {names}, now in {keep_files(written, keep / script.stem)}."


def keep_files(written: dict[str, Path], folder: Path) -> Path:
    """In a new folder, of that name if it is free."""
    with _keeping:  # a class's programs may all have one name
        made = files.unused(folder)
        for name, path in written.items():
            files.write(made / name, path.read_bytes(), replace=False)
    return made
