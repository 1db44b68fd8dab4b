"""What is made afresh: the daily lake, the clinic's patients, and the lakes that are played by hand."""

import datetime
import random
import tomllib
from dataclasses import replace

import numpy as np
import pytest

from qlterm import QltermError
from qlterm.game import answers, clinic
from qlterm.game.blind import Blind
from qlterm.game.daily import daily_lake, share_line
from qlterm.game.files import find_level, level_files, make_level
from qlterm.game.judging import Try
from qlterm.game.predict import Quiz
from qlterm.game.trail import Trail, fewest_moves
from qlterm.game.verdict import Verdict
from qlterm.game.workshop import Building
from tests.game.test_levels import RELEASED


def test_three_days_of_dailies():
    days = [daily_lake(datetime.date(2027, 2, 27) + datetime.timedelta(n)) for n in range(3)]
    assert len({level.idea for level, _ in days}) == 3
    for (level, census), (tomorrow, _) in zip(days, days[1:] + days[1:2], strict=True):
        par = level.start.read(census.best)
        assert (census.complete, Try(level, level.start).stars, Try(level, par).stars) == (True, 0, 3)
        assert census.by_stars[3] <= census.answers / 20
        assert not set(answers.plots(level)) & set(answers.plots(tomorrow))

    play = Building(level)
    for answer in [*list(answers.every(level))[:2], level.start, par]:  # the same try twice is one try
        assert not play.finished
        play.keep(Verdict(level, answer).logged)
    assert play.finished
    assert share_line(play.logbook).startswith("qlterm daily 2027-03-01: ") and share_line(play.logbook).endswith(
        "· ★★★]"
    )


def test_a_patient_has_one_cause_three_probes_and_one_cure():
    play = clinic.Clinic(level := find_level("clinic"), seed=1)
    for streak in (1, 2):
        cause, landscape = play.patient.cause, play.patient.landscape
        assert len(landscape) == sum(map(len, level.knobs.values())) and play.patient.wins <= clinic.SICK
        assert max(wins for (name, _), wins in landscape.items() if name != cause) <= clinic.UNCURED
        for guess in [*list(landscape)[:3], next(iter(landscape))]:
            play.probe(guess)
        with pytest.raises(QltermError, match="all three probes"):
            play.probe(list(landscape)[3])
        assert play.prescribe(cure := (cause, level.start.values[cause]))[:2] == (streak, 1)
        assert play.patient.verdict(cure).outcome().score == landscape[cure]
        play.keep()
        play.admit()
    assert (clinic.Clinic(level).points, len(set(play.seen))) == (2, 3)
    assert play.prescribe((play.patient.cause, play.patient.settings.values[play.patient.cause]))[:2] == (0, 0)


def test_whiteout_is_new_each_time_and_must_be_crossed_twice():
    level = find_level("whiteout")
    plays = [Blind(level, seed) for seed in range(4)]
    assert len({play.world.view.rows for play in plays}) == 4
    for play in plays:
        way = answers.shortest_way(replace(level, teams=[level.teams[0]._replace(world=play.world)]))
        while not play.over:
            play.move(way[play.state])
        assert (play.run.step, *play.outcome()[:2]) == (10, 5, 3)


def test_breadcrumbs_is_new_each_time_and_its_par_can_be_made():
    plays = [Trail(find_level("breadcrumbs"), seed) for seed in range(4)]
    assert len({play.world.view.rows for play in plays}) == 4
    for play in plays:
        for action in fewest_moves(play.world.model):
            assert not play.over
            play.move(action)
        assert (play.over, *play.outcome()[:2]) == (True, 0, 3)
        play.undo()
        assert not play.over


def test_par_on_a_corridor():
    """Four moves to the fish, three to its crumb, and then three for each of the two tiles that are left."""
    data = tomllib.loads(level_files()["breadcrumbs"].read_text("utf-8")) | {"shuffle": False}
    assert Trail(make_level("mine", data | {"world": {"map": "S...G"}})).par == 4 + 3 + 3 + 3


def test_no_value_changes_between_a_quizs_questions():
    quizzes = [Quiz(find_level(str(RELEASED / "02-breadcrumbs.toml")), seed) for seed in range(4)]
    assert len({quiz.questions[-1].after.step for quiz in quizzes}) == 4
    for quiz in quizzes:
        tables = [run.q for question in quiz.questions for run in (question.before, question.after)]
        assert all(np.array_equal(left, met) for left, met in zip(tables[1::2], tables[2::2], strict=False))
        assert not tables[0].any() and all(len(question.options) == 4 for question in quiz.questions)


def test_a_wanderer_earns_no_more_than_it_walked():
    play, dice = Blind(find_level("whiteout"), 0), random.Random(0)
    while not play.over:
        play.move(dice.randrange(4))
    assert play.run.step == 100 and play.outcome().stars < 3
