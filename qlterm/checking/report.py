"""A study in words: the verdict that `check`, `watch` and `env.report()` all give."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from qlterm.analysis.exact import Exact, exact
from qlterm.analysis.finding import amount, percent
from qlterm.checking.choices import Choices
from qlterm.checking.ledger import Ledger
from qlterm.checking.placing import place
from qlterm.checking.settings import finding_on
from qlterm.checking.verdict import Flaw, Study, rule_in_words
from qlterm.errors import printable
from qlterm.learning.policies import greedy_actions
from qlterm.learning.presets import USUAL_GAMMA
from qlterm.recording.events import Place
from qlterm.recording.sources import Program
from qlterm.words import counted

LONGEST_CODE = 200


@dataclass(frozen=True)
class Fault:
    """One thing that is wrong with a program."""

    kind: str
    line: int | None  # in a notebook, within its cell
    what: str  # with the evidence
    fix: str
    file: str | None = None
    cell: int | None = None
    step: int | None = None  # the first at which it shows
    code: str = ""  # that line's
    traceback: tuple[str, ...] = ()  # the lines that called it, where it crashed

    @property
    def says(self) -> str:
        return f"{self.what} {self.fix}".strip()


@dataclass(frozen=True, repr=False)
class Checked:
    """The verdict on a program: sound, faulty or unsure."""

    file: str
    verdict: str
    method: str | None = None
    alpha: float | None = None  # if it is constant
    gamma: float | None = None
    exact: Exact | None = None  # of the greedy policy of its table, as that was in the end
    faults: list[Fault] = field(default_factory=list)  # the root cause first
    doubts: list[str] = field(default_factory=list)  # what was not understood
    advice: str = ""  # on the settings of a sound program that falls short
    remarks: list[str] = field(default_factory=list)
    table: str | None = None  # its name
    steps: int = 0
    episodes: int = 0
    finished: bool = False
    several: bool = False  # it trains more tables than the one described

    @property
    def notes(self) -> list[str]:
        return [*self.doubts, *filter(None, [self.advice]), *self.remarks]

    @property
    def rule(self) -> str:
        return rule_in_words(self.method, self.alpha, self.gamma)

    @property
    def score(self) -> str:
        if (scores := self.exact) is None:
            return ""
        when = f"{'After' if self.finished else 'Stopped after'} {counted(self.episodes, 'episode')}"
        by_wins = scores.optimal_success == scores.optimal_return
        own, best = (
            f"wins {percent(gain)}" if by_wins else f"earns {amount(gain)}"
            for gain in (scores.expected_return, scores.optimal_return)
        )
        whose = "That table's policy" if self.several else f"{when}, its policy"
        return f"{whose} {own}; an optimal one {best}."

    def document(self) -> dict[str, Any]:
        fields = {name: value for name, value in asdict(self).items() if name not in ("doubts", "advice", "remarks")}
        faults = [asdict(fault) | {"says": fault.says} for fault in self.faults]
        return fields | {"notes": self.notes, "faults": faults}

    def paragraphs(self) -> list[tuple[str, str]]:
        """Each with its role: head, fault, code, fix, doubt, advice, text or remark."""
        parts = [("head", " · ".join(filter(None, [f"{self.file}: {self.verdict}", self.rule])))]
        for fault in self.faults:
            parts += [("fault", fault.what), ("code", fault.code), *(("code", call) for call in fault.traceback)]
            parts.append(("fix", fault.fix))
        parts += [("doubt", doubt) for doubt in self.doubts]
        parts += [("text", self.score), ("advice", self.advice), *(("remark", remark) for remark in self.remarks)]
        return [(role, printable(text)) for role, text in parts if text]

    def spaced(self) -> Iterator[tuple[bool, str, str]]:
        """The paragraphs, each after whether a gap comes before it."""
        before = "head"
        for role, text in self.paragraphs():
            yield role not in ("head", "code", "fix") and (role == "fault" or role != before), role, text
            before = role

    def __repr__(self) -> str:
        return "\n".join(f"    {text}" if role == "code" else text for role, text in self.paragraphs())


class Narrator:
    """Names the lines of one program."""

    def __init__(self, ledger: Ledger, name: str, main: str = "", program: Program | None = None) -> None:
        """`main` is the path by which its events know the file that was run."""
        self.ledger, self.name = ledger, name
        self.main, self.program = main, program

    def position(self, at: Place) -> tuple[int | None, int]:
        """The cell, in a notebook, and the line."""
        return self.program.where(at.line) if self.program and at.file == self.main else (None, at.line)

    def line(self, at: Place) -> str:
        cell, line = self.position(at)
        if cell:
            return f"Line {line} of cell {cell}"
        is_main = at.file == self.main or (not self.main and len(self.ledger.sources) == 1)
        return f"Line {line}" if is_main else f"Line {line} of {Path(at.file).name}"

    def code(self, at: Place) -> str:
        lines = self.ledger.sources.get(at.file, "").split("\n")
        return lines[at.line - 1].strip()[:LONGEST_CODE] if 0 < at.line <= len(lines) else ""

    def fault(self, flaw: Flaw) -> Fault:
        at = flaw.place
        what = f"{self.line(at) if at else 'The program'} {flaw.what}. {flaw.evidence}".strip()
        if at is None:
            return Fault(flaw.kind, None, what, flaw.fix, step=flaw.step)
        cell, line = self.position(at)
        crash = self.ledger.ended.crash if self.ledger.ended and flaw.kind == "crash" else None
        calls = tuple(
            f"called by {self.line(one).lower()}: {self.code(one)}" for one in (crash.stack[1:6] if crash else ())
        )
        return Fault(flaw.kind, line, what, flaw.fix, Path(at.file).name, cell, flaw.step, self.code(at), calls)

    def checked(self, study: Study, remarks: Sequence[str] = (), scored: bool = True) -> Checked:
        """Unless it is to be `scored`, this is quick."""
        ledger, doubts = self.ledger, [] if study.flaws else list(study.doubts)
        if study.stalled:
            at, seconds = study.stalled
            doubts.insert(
                0, f"It took no step for {seconds:.0f} s, and was stopped. {self.line(at)} was running: {self.code(at)}"
            )
        told = self._remarks()
        if self.program and self.program.skipped:
            told.append("Its shell lines and magics were not run.")
        scores, advice = self._scores(study) if scored else (None, "")
        return Checked(
            file=self.name, verdict=study.verdict, method=study.method, alpha=study.alpha, gamma=study.gamma,
            exact=scores, faults=list(map(self.fault, study.flaws)), doubts=doubts, advice=advice,
            remarks=[*study.notes, *told, *remarks], table=study.sheet.book.name if study.sheet else None,
            steps=ledger.tally.steps, episodes=ledger.tally.episodes, finished=ledger.finished,
            several=bool(study.others),
        )  # fmt: skip

    def _remarks(self) -> list[str]:
        """The same remark on several lines is made once."""
        lines: dict[str, list[str]] = {}
        for text, at in self.ledger.remarks:
            lines.setdefault(text, []).extend([self.line(at)] if at else [])
        told = []
        for text, named in lines.items():
            first, *others = named or ["It"]
            also = f" (and {', '.join(other.removeprefix('Line ') for other in others)})" * bool(others)
            told.append(f"{first}{also} {text}")
        return told

    def _scores(self, study: Study) -> tuple[Exact | None, str]:
        if (
            study.sheet is None
            or study.verdict == "unsure"
            or not any(made.env_id for made in self.ledger.made.values())
        ):
            return None, ""
        placed = place(self.ledger, study.sheet, self.name)
        world = placed.world
        if not placed.true or world.model is None:
            return None, ""
        if study.method and Choices(study.sheet).masked:
            return None, ""  # its policy is not the table's best actions
        gamma = study.gamma if study.gamma is not None else USUAL_GAMMA
        scores = exact(world.model, greedy_actions(placed.table()), gamma, world.max_steps)
        if (finding := finding_on(study, world, scores)) is None:
            return scores, ""
        mend = f" To try: {finding.mend.label} ({finding.mend.proof})." if finding.mend else ""
        return (
            scores,
            f"Your code is right. With its settings, qlterm's own learner falls short too: {finding.line}{mend}",
        )
