import pytest

from qlterm.ui.palette import palette_for
from qlterm.ui.widgets.tile import Face, paint
from qlterm.worlds.views import Tile


@pytest.mark.parametrize("width", range(4, 14))
@pytest.mark.parametrize("label", ["Y", "Y★"])
def test_a_fence_leaves_a_stop_readable(label, width):
    palette = palette_for("dark", 256)
    lines = paint(Face(Tile("prize", label), palette.shade(0), fenced=True), width, 2, palette)
    top = "".join(segment.text for segment in lines[0])
    assert label in top
    assert top.endswith("┃")
