"""The list of the game's levels."""

from itertools import groupby
from typing import Any

from qlterm.cli.output import emit, say
from qlterm.errors import QltermError
from qlterm.game import progress
from qlterm.game.files import campaign


def list_levels(chosen: str | None, listing: bool, as_json: bool) -> None:
    if chosen or not listing:
        raise QltermError("--list takes no LEVEL." if listing else "--json goes with --list.")
    records, course = progress.read(), campaign()
    chapters = list(dict.fromkeys(level.chapter for level in course))
    levels: list[dict[str, Any]] = [
        {
            "number": number,
            "name": level.key,
            "title": level.title,
            "idea": level.idea,
            "chapter": chapters.index(level.chapter) + 1,
            "chapter_title": level.chapter,
            "kind": level.kind,
            "stars": records[level.key].stars if level.key in records else 0,
        }
        for number, level in enumerate(course, 1)
    ]
    if as_json:
        emit({"levels": levels})
        return
    for chapter, its in groupby(levels, lambda level: level["chapter"]):
        say(f"{chapter}  {chapters[chapter - 1]}", "bold")
        for it in its:
            say(f"  {it['number']:>2}  {it['name']:<15} {it['kind']:<8} {it['stars']} of 3 stars  {it['idea']}")
