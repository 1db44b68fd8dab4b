"""What is made afresh: the daily lake, the clinic's patients, and the lakes that are played by hand."""

import datetime
import random
from dataclasses import replace

import pytest

from qlterm import QltermError
from qlterm.game import answers, clinic
from qlterm.game.blind import Blind
from qlterm.game.daily import daily_lake, share_line
from qlterm.game.files import find_level
from qlterm.game.judging import Try
from qlterm.game.predict import Quiz
from qlterm.game.verdict import Verdict
from qlterm.game.workshop import Building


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
        play.admit()
    assert play.prescribe((play.patient.cause, play.patient.settings.values[play.patient.cause]))[:2] == (0, 0)


def test_whiteout_and_breadcrumbs_are_new_each_time_and_can_be_won():
    whiteout, crumbs = find_level("whiteout"), find_level("breadcrumbs")
    lakes, quizzes = [Blind(whiteout, seed) for seed in range(4)], [Quiz(crumbs, seed) for seed in range(4)]
    assert (
        len({play.world.view.rows for play in lakes})
        == len({play.questions[-1].why + play.questions[0].move for play in quizzes})
        == 4
    )
    for play in lakes:
        way = answers.shortest_way(replace(whiteout, teams=[whiteout.teams[0]._replace(world=play.world)]))
        while not play.over:
            play.move(way[play.state])
        assert play.outcome()[:2] == (5, 3)
    for quiz in quizzes:
        quiz.answers = [question.right for question in quiz.questions]
        assert quiz.outcome().stars == 3 and all(len(question.options) == 4 for question in quiz.questions)


def test_a_wanderer_earns_no_more_than_it_walked():
    play, dice = Blind(find_level("whiteout"), 0), random.Random(0)
    while not play.over:
        play.move(dice.randrange(4))
    assert play.run.step == 100 and play.outcome().stars < 3
