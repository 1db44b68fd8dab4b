"""The kinds of level. To add one, put a subclass of `Play` into `KINDS`. It gets the screen of its nearest ancestor."""

from qlterm.game.blind import Blind
from qlterm.game.level import Play
from qlterm.game.predict import Quiz
from qlterm.game.workshop import Painting, Rewards, Tuning

KINDS: dict[str, type[Play]] = {"tune": Tuning, "paint": Painting, "rewards": Rewards, "blind": Blind, "predict": Quiz}
