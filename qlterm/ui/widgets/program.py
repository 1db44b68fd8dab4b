"""What a frame says of a program that is being watched: each function draws one panel."""

import re

from rich.style import Style

from qlterm.checking.report import Checked
from qlterm.lab.watch_frame import WatchFrame
from qlterm.ui.lines import Line, span, wrap
from qlterm.ui.palette import Palette
from qlterm.ui.widgets.gauges import marked

CODES = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]")  # by which a program colours its prints
LABEL = 12  # the width of the words before the code and the two values


def printed(text: str, width: int, palette: Palette, most: int) -> list[Line]:
    """Its last lines. Of one that was drawn again and again, as a progress bar is, only the last."""
    lines = [line.rstrip("\r").rpartition("\r")[2] for line in text.rstrip().split("\n")[-most:]]
    rows = [CODES.sub("", line).expandtabs() for line in lines]
    return [[span(row[at : at + width], palette.text)] for row in rows for at in range(0, len(row) or 1, width)][-most:]


def story(frame: WatchFrame, width: int, height: int, palette: Palette) -> list[Line]:
    """The move, the program's line, what it wrote and what the textbook would have; and then the verdict."""
    below = _verdict(frame, width - 2, palette)[: height - 1]
    above = _update(frame, width - 2, palette, height - len(below))
    return [[span(" "), *line] for line in (*above, *below)]


def _update(frame: WatchFrame, width: int, palette: Palette, room: int) -> list[Line]:
    update, (move, playing) = frame.update, frame.scene.lines
    if playing:
        return [[span(move, palette.text)], [span(playing, palette.accent)]][:room]
    if not frame.progress.step:
        return [[span("Press space to watch it learn, or n for one step.", palette.text)]] * (not frame.fault)
    if frame.ended and not move:
        return [[span("The program has ended. r runs it again.", palette.text)]]
    if not move:
        return [[span("At this speed only some steps are looked at. n shows the next one.", palette.muted)]]
    label = max(LABEL, len(update.line) + 1, len(update.method) + 1)
    values = []
    if update.wrote:
        style = palette.bold if update.agrees else palette.alarm + Style(bold=True)
        values.append([span("wrote".ljust(label), palette.muted), span(update.wrote, style)])
    if update.textbook:
        mark = span("  the same", palette.good) if update.agrees else span("  not the same", palette.alarm)
        values.append([span(update.method.ljust(label), palette.muted), span(update.textbook, palette.text), mark])
    code = wrap(update.code, width - label, palette.accent) if update.code else []
    if len(code) > max(1, room - len(values) - 1):
        code = [[span(update.code, palette.accent)]]
    code = [[span((update.line * (not at)).ljust(label), palette.muted), *line] for at, line in enumerate(code)]
    lines = [*code, *values]
    return [[span(move, palette.text)], *lines] if len(lines) < room else lines[:room]  # the move is on the board too


def _verdict(frame: WatchFrame, width: int, palette: Palette) -> list[Line]:
    checked = frame.checked
    if notice := frame.notice:
        return wrap(marked(notice.text, notice.tone), width, palette.tone(notice.tone))
    if fault := frame.fault:
        return [*wrap(marked(fault.what, "alarm"), width, palette.alarm), *wrap(fault.fix, width, palette.good)]
    if checked.advice:
        return wrap(checked.advice, width, palette.gold)
    if frame.ended and checked.verdict == "sound":
        which = ". On screen is its last table" * checked.several
        return wrap(f"The program is sound{which}: {frame.rule or 'its rule was not seen'}.", width, palette.good)
    if checked.verdict == "unsure":
        return wrap(checked.doubts[0] if checked.doubts else "", width, palette.muted)[:2]
    return wrap("It pauses at the first fault. y tells all that is known so far.", width, palette.muted)


def report(checked: Checked, width: int, palette: Palette) -> list[Line]:
    styles = {"head": palette.bold, "fault": palette.alarm, "code": palette.accent, "fix": palette.good}
    styles |= {"doubt": palette.gold, "advice": palette.gold, "remark": palette.muted}
    lines: list[Line] = []
    for gap, role, text in checked.spaced():
        lines += [[]] * gap
        indent = "  " * (role == "code")
        lines += [[span(indent), *line] for line in wrap(text, width - len(indent), styles.get(role, palette.text))]
    return lines
