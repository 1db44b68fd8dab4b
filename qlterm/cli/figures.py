"""`book --list`."""

from qlterm.cli.output import emit, say
from qlterm.errors import QltermError
from qlterm.lab.book import CHAPTERS, FIGURES


def list_figures(figure: str | None, listing: bool, as_json: bool) -> None:
    if figure is not None or not listing:
        raise QltermError("--list takes no figure, and --json goes with --list.")
    rows = [
        {"name": name, "chapter": int(one.chapter), "place": one.place, "title": one.title}
        | {"experiments": [experiment for experiment in (one.race, one.runs) if experiment]}
        for name, one in FIGURES.items()
    ]
    if as_json:
        emit({"figures": rows})
        return
    for chapter, title in CHAPTERS.items():
        say(f"{chapter}  {title}", "bold")
        for name, one in FIGURES.items():
            if one.chapter == chapter:
                experiments = " ".join(filter(None, (one.race, one.runs)))
                say(f"   {one.place:<14}{one.title:<31}{name:<17}{experiments}".rstrip())
    say("\n`qlterm book NAME` opens one run. The last column is for `qlterm compare --experiment`.", "dim")
