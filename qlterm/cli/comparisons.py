"""`compare`."""

import math
from dataclasses import asdict
from pathlib import Path
from typing import Any

from rich.segment import Segments

from qlterm.analysis.comparison import SUMMARY, Variant
from qlterm.api.comparing import plan
from qlterm.api.results import READ_AS, Comparison, check_format
from qlterm.api.rules import with_rules
from qlterm.cli.output import console, emit, progress_bar, say, warn, write_out
from qlterm.errors import QltermError
from qlterm.learning.catalog import summary
from qlterm.learning.records import LENGTHS, RETURNS
from qlterm.storage.files import check_writable
from qlterm.ui.palette import FLAT
from qlterm.ui.widgets.races import MARKS, badges, race_chart, race_table, race_title
from qlterm.words import literals

LEADERS = 10  # that are printed, of more variants than there are letters


def run_compare(
    world: str | None, vary: dict[str, str], out: Path | None, force: bool, as_json: bool, workers: int | None,
    **options: Any,
) -> None:  # fmt: skip
    if not vary and not options["experiment"] and not options["runs"]:
        raise QltermError("Say what to compare, such as --vary algorithm=q-learning,sarsa or --experiment cliff.")
    if out:
        check_format(out)
        check_writable(out, replace=force)
    choices = {name: literals(values) for name, values in vary.items()}
    result = comparison = plan(world, with_rules(choices), **options)
    for note in filter(None, [comparison.entrants[0].run.world.note, *comparison.notes]):
        warn(note)
    with progress_bar() as bar:
        task = bar.add_task("starting the engine", total=1)
        for result in comparison.updates(workers, tell=lambda share: bar.update(task, completed=share)):
            bar.update(task, description=f"seed {result.variants[0].runs:,}")
    if as_json:
        emit({"world": result.world, "variants": [_document(variant) for variant in result.variants]})
    else:
        _report(result)
    if out:
        write_out(out, lambda path, replace: result.save(path, replace=replace), force, as_json)


def _document(variant: Variant) -> dict[str, Any]:
    return {
        "label": variant.label,
        "settings": asdict(variant.settings) | {"max_steps": variant.world.max_steps} | variant.varied,
        "runs": variant.runs,
        "episodes": variant.episodes.tolist(),
        "mean_return": variant.mean_return.tolist(),
        "mean_steps": variant.mean_steps.tolist(),
        "return_band": variant.curves.band[RETURNS].tolist(),
        "steps_band": variant.curves.band[LENGTHS].tolist(),
        **_readings(variant),
        "summary": {
            name: dict(zip(("mean", "band"), variant.summary(name), strict=True))
            for name in SUMMARY
            if not math.isnan(variant.summary(name)[0])
        },
    }


def _readings(variant: Variant) -> dict[str, Any]:
    if not (variant.reading and variant.readings):
        return {}
    name, at, _ = variant.reading
    curve = {READ_AS[name]: variant.readings.mean.tolist(), f"{name}_band": variant.readings.band.tolist()}
    return curve | ({"at_steps": at.tolist()} if name == "earnings" else {})


def _report(result: Comparison) -> None:
    seed, width = result.variants[0].settings.seed, min(console.width, 110)
    say(f"{result.world}: {result.runs:,} runs of each, on seeds {seed} to {seed + result.runs - 1}", "bold")
    if len(result.standings) < len(result.variants):
        say(f"The table has the best of each line. --out or --json gives all {len(result.variants):,}.", "dim")
    elif len(result.variants) > len(MARKS):
        say(
            f"The best {LEADERS} of {len(result.variants):,} variants, by late return. --out or --json gives all.",
            "dim",
        )
        result = result.leaders(LEADERS)
    say(race_title(result), "dim")
    for line in [*race_chart(result, width, 14, FLAT), [], *race_table(result, width, FLAT)]:
        console.print(Segments([*line]), end="")
        say()
    if result.unasked:
        say(
            "\nThe preset suits its settings to each variant; give them, or --preset gentle, to hold them equal.", "dim"
        )
        for variant, (mark, _) in zip(result.standings, badges(result, FLAT), strict=True):
            say(f"{mark} {summary(variant.settings)}", "dim")
