"""The kinds of level. To add one, put a subclass of `Play` into `KINDS`. It gets the screen of its nearest ancestor."""

from qlterm.game.blind import Blind
from qlterm.game.clinic import Clinic
from qlterm.game.level import Play
from qlterm.game.predict import Quiz
from qlterm.game.trail import Trail
from qlterm.game.workshop import Building, Painting

KINDS: dict[str, type[Play]] = {
    **dict.fromkeys(("build", "tune", "rewards"), Building),
    "paint": Painting,
    "blind": Blind,
    "trail": Trail,
    "predict": Quiz,
    "clinic": Clinic,
}
