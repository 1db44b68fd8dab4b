import json
from pathlib import Path

import pytest

from tests.released.pins import PINS

RELEASED = json.loads((Path(__file__).parent / "pins.json").read_text())


@pytest.mark.parametrize("name", sorted(RELEASED.keys() | PINS.keys()))
def test_what_was_released_has_not_moved(name):
    assert PINS[name]() == RELEASED[name]
