import pytest

from qlterm.ui.palette import palette_for
from qlterm.ui.widgets.scenery import Scenery
from qlterm.ui.widgets.tile import Face, paint
from qlterm.worlds.views import Tile


@pytest.mark.parametrize("width", range(4, 14))
@pytest.mark.parametrize("label", ["Y", "Y★"])
def test_a_fence_leaves_a_stop_readable(label, width):
    lines = paint(Face(Scenery(Tile("prize", label), fenced=True)), width, 2, palette_for("dark", 16))
    top = "".join(segment.text for segment in lines[0])
    assert label in top
    assert top.endswith("┃")
