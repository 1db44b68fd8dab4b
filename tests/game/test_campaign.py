"""Every board of the campaign can be won, is not won already, and says only what is so."""

import importlib
import re
from pathlib import Path

import pytest

from qlterm.game import answers, census
from qlterm.game.files import FOLDER, find_level, level_files
from qlterm.game.kinds import KINDS
from qlterm.game.pieces import PIECES
from qlterm.game.workshop import Building
from tests.game.evidence import Evidence

LEVELS = {name: find_level(name) for name in level_files()}
BUILT = [name for name, level in LEVELS.items() if issubclass(KINDS[level.kind], Building)]
CLAIMS = {
    name: claims
    for path in sorted(Path(__file__).parent.glob("claims/*.py"))
    for name, claims in importlib.import_module(f"tests.game.claims.{path.stem}").CLAIMS.items()
}
# A sentence that begins with one of these tells the player to do something, and states nothing.
ORDERS = """Make Place Put Lay Get Send Find Turn Move Keep Build Dig Look Watch Try Count Compare Think Use Choose Say
Bring Lead Stop Set Press Repaint Cure Probe Ask Follow Work Let Give Do Explore Go"""


@pytest.mark.parametrize("name", BUILT)
def test_it_has_a_solution_and_a_true_census(name):
    board = Evidence(level := LEVELS[name])
    assert (board.start.stars, board.solved.stars) == (0, 3)
    assert board.census, "Run: python -m tests.game.studio census"
    assert board.census.answers == answers.count(level)
    best = board.at(board.census.best)
    assert best.stars == 3
    for quantity in filter(level.competes, level.quantities):
        spread = board.census.spreads[str(quantity)]
        assert quantity.rank(spread.best) >= quantity.rank(best.attempt.value(quantity))


@pytest.mark.parametrize("name", LEVELS)
def test_every_statement_is_checked(name):
    board, claims = Evidence(level := LEVELS[name]), CLAIMS[name]
    sentences = [it for text in (level.brief, *level.hints, level.debrief) for it in re.split(r"(?<=[.?!]) ", text)]
    statements = [it for it in sentences if not it.endswith("?") and it.split()[0] not in ORDERS.split()]
    assert [it for it in statements if not any(words in it for words in claims)] == []
    assert [words for words in claims if not any(words in it for it in sentences)] == []
    assert [words for words, holds in claims.items() if not holds(board)] == []


@pytest.mark.parametrize("name", LEVELS)
def test_it_fits_80x24(name):
    level = LEVELS[name]
    rows, columns = level.world.view.shape
    maps = len({team.draft.rows for team in level.teams})
    assert rows <= 5 and columns <= {1: 9, 2: 7, 3: 4}[maps]
    assert len(level.title) <= 14 and len(level.idea) <= 32
    assert len(level.brief) <= 280 and max(map(len, [level.debrief, *level.hints])) <= 210
    demands = [demand for star in level.stars for demand in star]
    assert len(demands) <= 6 and max(len(str(demand)) for demand in demands) <= 20
    assert len(level.pieces) + len(level.knobs) <= 6


def test_the_shape_of_the_campaign():
    assert len(LEVELS) == len(list(FOLDER.glob("*.toml"))) >= 30  # no two share a name
    assert {path.stem for path in census.FOLDER.iterdir()} == set(BUILT)
    assert len({level.chapter for level in LEVELS.values()}) >= 5
    assert {path.stem.partition("-")[2] for path in Path(__file__).parent.glob("released/*")} <= LEVELS.keys()
    assert {name for level in LEVELS.values() for name in level.pieces} == PIECES.keys()
