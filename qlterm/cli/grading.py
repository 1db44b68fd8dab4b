"""`eval`: grade one file in full, or many in a table."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from qlterm.analysis.audit import open_audited
from qlterm.analysis.finding import Finding, amount, percent
from qlterm.api.loading import load
from qlterm.api.policy import Evaluation, Policy, evaluate
from qlterm.api.training import split_options
from qlterm.cli.output import check_marks, emit, progress_bar, say, warn, write_marks
from qlterm.cli.reports import TONES, decimals, show_arrows, show_exact, show_finding, world_words
from qlterm.errors import QltermError, printable
from qlterm.learning.options import checked

MARKS = (
    "file",
    "world",
    "gamma",
    "success",
    "return",
    "optimal_return",
    "value_error",
    "cause",
    "finding",
    "notes",
    "error",
)


@dataclass(frozen=True)
class Grade:
    """All that `eval` has to say of one file."""

    policy: Policy
    found: Evaluation
    finding: Finding | None

    @property
    def notes(self) -> list[str]:
        return [note for note in (self.policy.world.note, *self.assumed) if note]

    @property
    def assumed(self) -> list[str]:
        """How the file was read, and in which form of its world."""
        policy = self.policy
        return [*policy.notes, policy.world.which] if policy.run.imported and policy.world.which else policy.notes

    def document(self) -> dict[str, Any]:
        names = {"world": self.policy.world.name, "title": self.found.world}
        return asdict(self.found) | names | {"finding": self.finding and asdict(self.finding), "notes": self.notes}

    def marks(self) -> dict[str, Any]:
        """Exact scores where there are any, and otherwise sampled ones."""
        found, exact = self.found, self.found.exact
        marks: dict[str, Any] = {"notes": " ".join(self.notes)}
        marks |= {"world": found.world, "gamma": found.gamma, "value_error": found.value_error}
        if exact:
            marks |= {"success": exact.success, "return": exact.expected_return, "optimal_return": exact.optimal_return}
        else:
            marks |= {"success": found.success, "return": found.mean_reward}
        return marks | ({"cause": self.finding.cause, "finding": self.finding.line} if self.finding else {})


Result = tuple[Path, Grade | QltermError]


def run_eval(
    paths: tuple[Path, ...], world: str | None, episodes: int | None, seed: int, gamma: str | None,
    actions: str | None, out: Path | None, force: bool, as_json: bool, **options: Any,
) -> None:  # fmt: skip
    check_marks(out, force)
    discount, many = checked({"gamma": gamma}).get("gamma"), len(paths) > 1
    # For many files the world is built once, and a fault in it is not laid at their door.
    # A user's `module:id` is not, as each save of it brings its own arguments.
    shared = many and world and (":" not in world or world.startswith("random:"))
    place = open_audited(str(world), **split_options(options)[0]) if shared else None
    place = None if place and place.numbering.ranges else place  # nor one in which each table brings its own bins

    def grade(path: Path) -> Grade | QltermError:
        try:
            policy = load(path, place or world, gamma=discount, actions=actions, **({} if place else options))
            return Grade(policy, evaluate(policy, episodes=episodes, seed=seed, progress=False), policy.diagnose())
        except QltermError as error:
            if not many:
                raise
            return error

    with progress_bar() as bar:
        results = [(path, grade(path)) for path in bar.track(paths, description="grading")]
    if many and as_json:
        emit({"files": [{"file": str(path)} | _document(result) for path, result in results]})
    elif many:
        _show_table(results)
    elif isinstance(only := results[0][1], Grade):
        _show_one(paths[0], only, as_json, world_words(only.policy, world, options))
    if out:
        write_marks(out, MARKS, [_marks(*result) for result in results], force, as_json)
    if not any(isinstance(result, Grade) for _, result in results):
        raise QltermError("None of the files could be graded.")


def _document(result: Grade | QltermError) -> dict[str, Any]:
    return result.document() if isinstance(result, Grade) else {"error": str(result)}


def _show_one(path: Path, grade: Grade, as_json: bool, world: list[str]) -> None:
    policy, found = grade.policy, grade.found
    if policy.world.note:
        warn(policy.world.note)
    if as_json:
        emit(grade.document())
        return
    say(f"{path.name} on {found.world}", "bold")
    if grade.assumed:
        say(" ".join(grade.assumed), "dim")
    won = "" if found.success is None else f"; won {percent(found.success)}"
    say(f"Mean reward {found.mean_reward:.2f} ± {found.std_reward:.2f} over {found.episodes:,} episodes{won}.")
    show_arrows(policy)
    if found.exact:
        show_exact(found.exact, policy)
    if found.value_error is not None:
        say(f"{'largest error in a value':<36}{amount(round(found.value_error, 9), 4):>18}")
    show_finding(grade.finding, world, path)


def _show_table(results: list[Result]) -> None:
    """A line of numbers for each file, and its finding or its fault below."""
    width = min(40, max(len(str(path)) for path, _ in results)) + 2
    worlds = {result.found.world for _, result in results if isinstance(result, Grade)}
    say(f"{len(results)} files" + (f" on {min(worlds)}" if len(worlds) == 1 else ""), "bold")
    say(f"{'file':<{width}}{'γ':>6}{'success':>9}{'return':>11}{'value error':>13}", "dim")
    for path, result in results:
        name = printable(str(path)).replace("\n", "?").ljust(width)
        if not isinstance(result, Grade):
            say(f"{name}not graded")
            say("  " + str(result).removeprefix(f"{path.name}: "), "red")
            continue
        marks, finding = result.marks(), result.finding
        success = "–" if marks["success"] is None else f"{marks['success']:.4f}"
        error = "–" if marks["value_error"] is None else amount(round(marks["value_error"], 9), 2)
        where = f"  {marks['world']}" if len(worlds) > 1 else ""
        if result.found.exact is None:
            where += "  (sampled)"
        say(f"{name}{marks['gamma']:>6g}{success:>9}{decimals(marks['return']):>11}{error:>13}{where}")
        if notes := [note for note in result.notes if "γ" not in note]:  # γ has its column
            say(f"  {' '.join(notes)}", "dim")
        if finding:
            say(f"  {finding.line}", TONES[finding.tone])
    if any(isinstance(result, Grade) and result.policy.notes for _, result in results):
        say("\nWhere a file gives no γ, it is the one that its numbers fit, or else 0.99. --gamma sets it.", "dim")


def _marks(path: Path, result: Grade | QltermError) -> dict[str, Any]:
    return {"file": str(path)} | (result.marks() if isinstance(result, Grade) else {"error": str(result)})
