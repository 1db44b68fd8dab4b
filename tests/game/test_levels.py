import datetime
import json
from pathlib import Path

import pytest

from qlterm import QltermError
from qlterm.game import progress
from qlterm.game.blind import Blind
from qlterm.game.daily import daily_level, share_line, with_par
from qlterm.game.files import find_level, level_files
from qlterm.game.kinds import KINDS
from qlterm.game.level import Outcome
from qlterm.game.predict import Quiz

LEVELS = list(level_files())


def stars_at_start_and_solved(level):
    if level.kind == "blind":
        idle, play = Blind(level), Blind(level)
        for letter in level.solution["moves"]:
            play.move("<v>^".index(letter))
        return idle.outcome().stars, play.outcome().stars
    if level.kind == "predict":
        idle, play = Quiz(level), Quiz(level)
        idle.answers, play.answers = [0] * 10, [question.right for question in play.questions]
        return idle.outcome().stars, play.outcome().stars
    play = KINDS[level.kind](level)
    start = play.attempt().outcome.stars
    play.apply(level.solution)
    return start, play.attempt().outcome.stars


@pytest.mark.parametrize("name", LEVELS)
def test_no_level_is_trivial_or_impossible(name):
    assert len(LEVELS) == 10
    assert stars_at_start_and_solved(find_level(name)) == (0, 3)


@pytest.mark.parametrize("day", range(1, 8))
def test_nor_is_the_daily_lake(day):
    assert stars_at_start_and_solved(with_par(daily_level(datetime.date(2027, 3, day)))) == (0, 3)


def test_the_daily_lake_depends_on_the_date_alone():
    level = daily_level(datetime.date(2027, 1, 1))
    assert level.world.view.rows == daily_level(datetime.date(2027, 1, 1)).world.view.rows
    assert level.world.view.rows != daily_level(datetime.date(2027, 1, 2)).world.view.rows
    assert share_line(level, Outcome(1234, 2)) == "qlterm daily lake 2027-01-01: 1,234 steps ★★☆"


def test_the_quiz_asks_about_real_updates():
    first = Quiz(find_level("breadcrumbs")).questions[:2]
    assert [question.options[question.right] for question in first] == ["Q(4,→)", "0.5"]


def test_one_star_on_black_ice_beats_the_learner():
    level = find_level("5")
    remark = KINDS["paint"](level).attempt().outcome.remark
    assert int(remark.split("wins ")[1].split("%")[0]) < 100 * level.stars[0]


def test_taking_all_coins_away_earns_nothing():
    play = KINDS["rewards"](find_level("Coin Loop"))
    play.values["coin"] = 0
    assert play.attempt().outcome.stars == 0


@pytest.mark.parametrize(
    ("old", "new", "why"),
    [
        ('kind = "tune"', 'kind = "toon"', "not a kind of play"),
        ("stars = [0.3, 0.7, 0.97]", "stars = [1, 0.5]", "three rising numbers"),
        ("episodes = 700", "", "needs a budget"),
        ("episodes = 700", "episodes = 1e9", "between"),
        ('ties = ["first", "random"]', 'ties = ["first", "last"]', "not a choice for ties"),
        ("....G", "....X", "Unknown tile X"),
        ("title =", "titel =", "Did you mean title"),
    ],
)
def test_a_faulty_level_file(old, new, why):
    Path("mine.toml").write_text(level_files()["stuck-left"].read_text("utf-8").replace(old, new), "utf-8")
    with pytest.raises(QltermError, match=f"mine.toml: .*{why}"):
        find_level("mine.toml")


def test_progress_keeps_the_best(home):
    wins, falls = find_level("jitters"), find_level("the-cliff")
    tries = [(wins, 0.9, 2), (wins, 0.7, 1), (falls, 12, 1), (falls, 5, 3), (wins, 0.1, 0)]
    assert [progress.record(level, Outcome(score, stars)) for level, score, stars in tries] == [
        True,
        False,
        True,
        True,
        False,
    ]
    levels = {"jitters": {"stars": 2, "best": 0.9}, "the-cliff": {"stars": 3, "best": 5}}
    assert json.loads((home / "progress.json").read_text()) == {"format": 1, "levels": levels}


def test_damaged_or_newer_progress_is_never_overwritten(home):
    home.mkdir()
    (home / "progress.json").write_text('{"format": 2}')
    with pytest.raises(QltermError, match="newer"):
        progress.record(find_level("3"), Outcome(1, 3))
    (home / "progress.json").write_text("{oops")
    progress.record(find_level("3"), Outcome(1, 3))
    assert ((home / "progress.damaged").read_text(), progress.read()["stuck-left"].stars) == ("{oops", 3)
