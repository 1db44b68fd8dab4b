import pyte
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style

from qlterm.ui.terminal.painter import Painter

STYLES = [
    None,
    Style(color="#ff0000"),
    Style(bgcolor="#0000ff"),
    Style(color="#00ff00", bgcolor="#0000ff", bold=True),
    Style(reverse=True),
]
rows = st.lists(st.builds(Segment, st.text("ab →界", max_size=5), st.sampled_from(STYLES)), max_size=6)


def picture(data):
    screen = pyte.Screen(40, 3)
    pyte.Stream(screen).feed(data)
    cells = (screen.buffer[y][x] for y in range(3) for x in range(30))
    return [(c.data, c.bg, c.reverse, *((c.fg, c.bold) if c.data.strip() else ())) for c in cells]


def painted(frame):
    painter = Painter(1 << 24, False)
    painter.resize(30, 3)
    return painter, paint(painter, frame, 1e9)


def paint(painter, frame, allowance):
    for y, row in enumerate(frame):
        painter.put(0, y, Segment.adjust_line_length(row, 30))
    return painter.flush(allowance)


@given(st.lists(st.tuples(rows, rows, rows), min_size=2, max_size=5), st.integers(0, 100))
def test_differences_add_up_to_the_last_picture_whatever_was_skipped(frames, allowance):
    painter, sent = painted(frames[0])
    sent += "".join(paint(painter, frame, allowance) for frame in frames[1:]) + painter.flush(1e9)
    assert picture(sent) == picture(painted(frames[-1])[1])
    assert paint(painter, frames[-1], 1e9) == ""


def test_only_what_changed_is_sent():
    painter, _ = painted([[Segment("step 100 of many")]])
    assert paint(painter, [[Segment("step 101 of many")]], 1e9) == "\x1b[1;8H1"


@pytest.mark.parametrize("sign", ["⚠️", "界", "e\u0301", "👩\u200d🔬", "1️⃣"])
def test_the_painter_measures_as_rich_does(sign):
    painter, _ = painted([[Segment(f"{sign}|")]])
    assert [text for text, _ in painter.wanted[0]].index("|") == cell_len(sign)
    assert "\ufe0f" not in painter.wanted[0][0][0]


def test_no_control_character_gets_out():
    sent = painted([[Segment("a\x1b]0;title\x07\x9b2J\u202eb")]])[1]
    assert not any(code in sent for code in ("\x1b]", "\x07", "\x9b", "\u202e"))
