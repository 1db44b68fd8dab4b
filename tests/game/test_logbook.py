"""Stars, tries and pieces outlast the app, and no file is lost."""

import json

import pytest

from qlterm import QltermError
from qlterm.game import logbook, progress
from qlterm.game.files import find_level
from qlterm.game.level import Outcome
from qlterm.game.logbook import Logged
from qlterm.game.workshop import Building
from tests.game.test_levels import RELEASED, mine

OLD = {"format": 1, "levels": {"two-gifts": {"stars": 3, "best": 1.0}, "daily-2027-01-01": {"stars": 2, "best": 598.0}}}


def test_progress_keeps_the_best(home):
    wins, falls = (find_level(str(RELEASED / name)) for name in ("06-jitters.toml", "07-the-cliff.toml"))
    tries = [(wins, 0.9, 2), (wins, 0.7, 1), (falls, 12, 1), (falls, 5, 3), (wins, 0.1, 0)]
    assert [int(progress.record(level, Outcome(score, stars))) for level, score, stars in tries] == [1, 0, 1, 1, 0]
    levels = {wins.key: {"stars": 2, "best": 0.9}, falls.key: {"stars": 3, "best": 5}}
    assert json.loads((home / "progress.json").read_text()) == {"format": 1, "levels": levels}


def test_stars_of_a_reworked_level_stay_but_its_old_score_is_not_shown(home):
    home.mkdir()
    (home / "progress.json").write_text(json.dumps(OLD))
    level = find_level("two-gifts")
    assert progress.read()["two-gifts"].best_at(level) is None
    assert [progress.record(level, Outcome(score, stars)) for score, stars in ((1, 1), (4, 3), (2, 2))] == [0, 1, 0]
    records = progress.read()
    assert (records["two-gifts"].stars, records["two-gifts"].best_at(level)) == (3, 4)
    assert records["daily-2027-01-01"] == progress.Record(2, 598)


def test_damaged_or_newer_progress_is_never_overwritten(home):
    home.mkdir()
    (home / "progress.json").write_text('{"format": 2}')
    with pytest.raises(QltermError, match="newer"):
        progress.record(find_level("3"), Outcome(1, 3))
    (home / "progress.json").write_text("{oops")
    progress.record(find_level("3"), Outcome(1, 3))
    assert ((home / "progress.damaged").read_text(), progress.read()["two-gifts"].stars) == ("{oops", 3)


def logged(play, stars=0, **scores):
    return Logged(str(play.answer), stars, dict.fromkeys(map(str, play.level.quantities), 9.0) | scores)


def resumed(level):
    play = Building(level)
    play.resume()
    return play


def test_pieces_tries_and_undo_outlast_a_restart():
    play = Building(level := mine())
    play.place("wall", (0, 1))
    play.keep(logged(play, 3))
    for _ in range(2):
        play.place("wind", (0, 4))
    play.keep()
    again = resumed(level)
    assert (str(again.answer).split("; ")[:2], len(again.logbook.tries)) == (["wall 0,1", "wind down 0,4"], 1)
    again.undo()
    again.undo()
    assert str(again.answer) == again.next_best().answer
    again.redo()
    assert again.answer.at((0, 4)).facing == "right"


def test_two_windows_keep_each_others_tries_and_the_best_are_never_dropped(monkeypatch):
    monkeypatch.setattr(logbook, "MOST_TRIES", 2)
    one, other = Building(level := mine()), Building(level)
    for play, column, stars in [(one, 1, 1), (other, 3, 0), (one, 4, 0), (other, 5, 0)]:
        play.change(level.start.read(f"wall 0,{column}"))
        play.keep(logged(play, stars))
    assert [it.answer[:8] for it in resumed(level).logbook.tries] == ["wall 0,1", "wall 0,4", "wall 0,5"]


def test_a_logbook_that_was_edited_gives_no_answer_that_the_level_forbids():
    play = Building(level := mine())
    play.place("wall", (0, 1))
    play.keep(logged(play))
    play.logbook.path.write_text(play.logbook.path.read_text().replace("0,1", "9,9"))
    assert (resumed(level).answer, resumed(level).logbook.tries) == (level.start, [])
