"""What comes of a comparison: its curves, as a plot, as rows and as a file."""

import csv
import io
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from qlterm.analysis.comparison import Entrant, Variant, race
from qlterm.api.figures import Plot, Plotted, figure_of
from qlterm.api.policy import File
from qlterm.errors import QltermError
from qlterm.learning.batch import GoOn
from qlterm.learning.catalog import on_idle
from qlterm.learning.methods import METHODS
from qlterm.learning.records import LENGTHS, RETURNS
from qlterm.learning.settings import SYMBOLS
from qlterm.storage import files
from qlterm.words import counted, inert
from qlterm.worlds.views import ArmsView

MOST_DRAWN = 30  # variants in a figure
MOST_LISTED = 20  # in a table, where they lie on fewer lines
# What each curve shows, by its name.
MEASURES = {
    "return": "return per episode",
    "steps": "steps per episode",
    "error": "error of the values (root mean square)",
    "optimal": "share of optimal choices",
    "mistakes": "share of choices that are not optimal",
    "earnings": "cumulative reward",
}
READ_AS = {"error": "mean_error", "optimal": "share_optimal", "earnings": "cumulative_reward"}  # in JSON and rows


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """Variants that race on the same seeds, and their results so far."""

    entrants: list[Entrant]
    runs: int
    measure: str = "return"  # one of MEASURES: the curve that tells the story
    against: str = ""  # a varied setting that is the x axis of its plot, in place of episodes
    variants: list[Variant] = field(default_factory=list)
    labelled: bool = False  # its variants came as a list, so what is varied may not tell them apart
    limits: tuple[float, float] | None = None  # of the upright axis for its own measure, as the book has them

    def __repr__(self) -> str:
        variants, runs = counted(len(self.entrants), "variant"), counted(self.runs, "run")
        return f"<Comparison: {variants} on {self.world}, {runs} of each>"

    def _repr_html_(self) -> str:
        from qlterm.ui.notebook import comparison_html

        return comparison_html(self)

    def leaders(self, count: int) -> "Comparison":
        """Itself; or if it has more variants than that, the best by their final return, the best first."""
        if len(self.variants) <= count or self.against:
            return self
        finals = np.nan_to_num([variant.summary("final_return")[0] for variant in self.variants], nan=-np.inf)
        return replace(self, variants=[self.variants[place] for place in np.argsort(-finals, kind="stable")[:count]])

    @property
    def standings(self) -> list[Variant]:
        """Those for a table: all, or if there are many on each line of its plot, the best of each."""
        if not self.against or len(self.variants) <= MOST_LISTED:
            return self.variants
        sign = -1 if self.measure == "error" else 1
        return [max(group, key=lambda one: sign * one.summary(self._overall)[0]) for group in self._groups().values()]

    @property
    def measures(self) -> list[str]:
        """The curves that it has, the present one first."""
        names = {variant.reading and variant.reading.name for variant in self.variants}
        read = [name for name in READ_AS if names == {name}]
        there = (
            ["return", *read] if isinstance(self.entrants[0].run.world.view, ArmsView) else [*read, "return", "steps"]
        )
        there = ["mistakes" if name == "optimal" and self.measure == "mistakes" else name for name in there]
        at = there.index(self.measure) if self.measure in there else 0
        return there[at:] + there[:at]

    def showing(self, measure: str) -> "Comparison":
        return self if measure == self.measure else replace(self, measure=measure, limits=None)

    @property
    def _overall(self) -> str:
        return "overall_error" if self.measures[0] == "error" else "overall_return"

    def _groups(self) -> dict[str, list[Variant]]:
        groups = defaultdict(list)
        for variant in sorted(self.variants, key=lambda variant: variant.varied[self.against]):
            groups[self.group_of(variant)].append(variant)
        return groups

    @property
    def world(self) -> str:
        titles = {entrant.run.world.title for entrant in self.entrants}
        return titles.pop() if len(titles) == 1 else self.entrants[0].run.world.name

    @property
    def notes(self) -> list[str]:
        """On its methods, and on what is varied in vain."""
        notes = [entrant.run.method.note for entrant in self.entrants]
        varied = {name for entrant in self.entrants for name in entrant.varied}
        notes.append(on_idle(varied, (entrant.run.settings for entrant in self.entrants)))
        return list(dict.fromkeys(filter(None, notes)))

    @property
    def unasked(self) -> list[str]:
        """The settings that differ between variants although they were not varied: the preset's doing."""
        settings = [entrant.run.settings for entrant in self.entrants]
        varied = {name for entrant in self.entrants for name in entrant.varied}
        others = [name for name in vars(settings[0]) if name not in (*varied, "patience")]
        return [name for name in others if len({one[name] for one in settings}) > 1]

    def plot(self) -> Plot:
        """What the terminal's chart and a figure both show."""
        measure = self.measures[0]
        limits = (0.0, 1.0) if measure in ("optimal", "mistakes") else self.limits if measure == self.measure else None
        if self.against:
            points = {
                label: [(variant.varied[self.against], *variant.summary(self._overall)) for variant in group]
                for label, group in self._groups().items()
            }
            lines = [Plotted(label, *np.array(line).T) for label, line in points.items()]
            y = f"{MEASURES[self._overall.removeprefix('overall_')]}, over all episodes"
            return Plot(lines, SYMBOLS.get(self.against, self.against), y, dotted=True, limits=limits)
        lines = [_line(variant, measure) for variant in self.variants]
        if isinstance(self.entrants[0].run.world.view, ArmsView):
            return Plot(lines, "pull", "reward" if measure == "return" else MEASURES[measure], limits=limits)
        if measure == "earnings":
            limits = min(0, *(line.mean.min() for line in lines)), max(1e-9, *(line.mean.max() for line in lines))
        return Plot(lines, "step" if measure == "earnings" else "episode", MEASURES[measure], limits=limits)

    def group_of(self, variant: Variant) -> str:
        """The label of the line on which a variant lies."""
        others = [label_of(name, value) for name, value in variant.varied.items() if name != self.against]
        return ", ".join(others) or METHODS[variant.settings.algorithm].title

    def updates(
        self,
        workers: int | None = None,
        go_on: GoOn | None = None,
        tell: Callable[[float], object] = lambda share: None,
    ) -> Iterator["Comparison"]:
        """Run it, yielding the results so far. `tell` hears more often of the share that is done."""
        for variants in race(self.entrants, self.runs, workers, go_on, tell):
            yield replace(self, variants=variants)

    def rows(self) -> Iterator[dict[str, Any]]:
        """Tidy data, as `pandas.DataFrame` takes it: a row for each variant and episode, or for earnings each step."""
        varied = dict.fromkeys(name for variant in self.variants for name in variant.varied)
        read = [
            name for name in READ_AS if name in self.measures or (name == "optimal" and "mistakes" in self.measures)
        ]
        for variant in self.variants:
            own = ({"label": variant.label} if self.labelled else {}) | varied | variant.varied
            mean, band = variant.curves.mean, variant.curves.band
            columns = {"episode": variant.episodes, "runs": variant.curves.count[RETURNS]}
            columns |= {"mean_return": mean[RETURNS], "return_band": band[RETURNS]}
            columns |= {"mean_steps": mean[LENGTHS], "steps_band": band[LENGTHS]}
            if read and variant.reading and variant.readings:
                if read == ["earnings"]:
                    columns = {"step": variant.reading.at, "runs": variant.readings.count}
                column = READ_AS[read[0]]
                columns |= {column: variant.readings.mean, f"{column.partition('_')[2]}_band": variant.readings.band}
            for point in zip(*(column.tolist() for column in columns.values()), strict=True):
                yield own | dict(zip(columns, point, strict=True))

    def save(self, path: File, *, replace: bool = True) -> None:
        """Write tidy `.csv`, or a `.png` or `.svg` figure."""
        path = Path(path).expanduser()
        check_format(path)
        data = self._csv() if path.suffix.lower() == ".csv" else self.figure(path.suffix.lower()[1:])
        files.write(path, data, replace=replace)

    def _csv(self) -> bytes:
        rows = list(self.rows())
        writer = csv.DictWriter(text := io.StringIO(), list(rows[0]) if rows else [], lineterminator="\n")
        writer.writeheader()
        writer.writerows(row | {"label": inert(row["label"])} if self.labelled else row for row in rows)
        return text.getvalue().encode()

    def figure(self, kind: str) -> bytes:
        """As png or svg."""
        shown = self.leaders(MOST_DRAWN)
        some = f"the best {MOST_DRAWN} of {len(self.variants):,}, " * (shown is not self)
        return figure_of(shown.plot(), f"{self.world}: {some}mean of {self.runs:,} runs, with 95% bands", kind)


def _line(variant: Variant, measure: str) -> Plotted:
    if measure in ("return", "steps"):
        row = LENGTHS if measure == "steps" else RETURNS
        return Plotted(variant.label, variant.episodes, variant.curves.mean[row], variant.curves.band[row])
    assert variant.reading and variant.readings
    mean = 1 - variant.readings.mean if measure == "mistakes" else variant.readings.mean
    return Plotted(variant.label, variant.reading.at, mean, variant.readings.band)


def check_format(path: Path) -> None:
    if path.suffix.lower() not in (".csv", ".png", ".svg"):
        raise QltermError("A comparison is written as .csv, .png or .svg; end the name with one of them.")


def label_of(name: str, value: Any) -> str:
    if name == "algorithm":
        return METHODS[value].title
    if name == "slippery":
        return "slippery" if value else "firm"
    if name == "initial_q":
        return f"Q starts at {value:g}"
    label = SYMBOLS.get(name, name.removeprefix("env.").replace("_", " "))
    return f"{label} {value:.10g}" if isinstance(value, float) else f"{label} {value}"
