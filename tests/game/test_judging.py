"""Scores, walkers and censuses, against answers that are known otherwise."""

import random
import tomllib
from collections import Counter
from itertools import islice

import numpy as np
import pytest

import qlterm
from qlterm.game import answers, census
from qlterm.game.files import make_level
from qlterm.game.judging import PLAIN, Try
from qlterm.game.offers import offers
from qlterm.game.verdict import Verdict
from qlterm.worlds.grid import GridEnv
from tests.game.test_levels import LEVEL


def level_with(**changes):
    return make_level("mine", tomllib.loads(LEVEL) | {"knobs": {}} | changes)


def test_a_seed_of_the_game_learns_the_same_table_as_train():
    level = level_with(world={"map": "S.~.\n.H..\n...G"}, pieces={"ice": 1, "wall": 1})
    squad = Try(level, level.start.read("ice 2,1; wall 1,3")).squads[""]
    alone = qlterm.train(squad.world, **PLAIN | squad.settings, seed=7)
    assert np.array_equal(squad.trained.arrays.q[7], alone.q) and alone.q.any()


@pytest.mark.parametrize(
    ("row", "arrival"), [("S>>FG", 3), ("S>#FG", 1), ("S<FFG", 0), ("S><FG", 1), ("S>>>G", 4), ("S>CFG", 0)]
)
def test_where_gusts_set_the_agent_down(row, arrival):
    env = GridEnv([row], tiles={">": {"blows": "right"}, "<": {"blows": "left"}})
    assert [outcome[1] for outcome in env.P[0][2]] == [arrival]


def test_a_sign_is_a_hope_in_every_table():
    level = level_with(pieces={"sign": 1}, settings={"algorithm": "double-q", "steps": 9}, sign_hope=0.5)
    run = Try(level, level.start.read("sign up 0,3")).squads[""].untrained
    assert np.argwhere(run.q).tolist() == [[3, 3]] and run.memory["tables"][:, 3, 3].tolist() == [0.5, 0.5]


def test_dreams_are_paid_for_and_seen():
    settings = {"algorithm": "dyna-q", "planning_steps": 10, "alpha": 1, "initial_q": 1, "steps": 3000}
    free, dear = (Verdict(it := level_with(settings=settings, dream_cost=cost), it.start) for cost in (0, 0.2))
    assert [verdict.squads[0].trained.steps[0] for verdict in (free, dear)] == [3000, 1000]
    assert dear.squads[0].steps_to_learn() == pytest.approx(3 * free.squads[0].steps_to_learn())
    assert any(glance.dreamt.any() for glance in dear.glances[0])


def test_a_paintings_chances_and_its_walkers():
    """Each step goes on with 0.5, falls with 0.25, and bumps with 0.25: so it gets on two times in three."""
    world = {"map": "S.G\nHH#", "success_rate": 0.5}
    level = level_with(kind="paint", pieces={}, stars=[0.5, 0.6, 0.7], world=world)
    verdict = Verdict(level, level.start)
    assert verdict.squads[0].chances_of_a_win[:2] == pytest.approx([4 / 9, 2 / 3])
    assert verdict.values[level.aim] == pytest.approx(4 / 9)
    (crowd,) = verdict.crowds
    assert crowd.fates()["fish"] == crowd.arrivals(np.inf)[0, 2] == pytest.approx(200 * 4 / 9, abs=21)  # 3 σ
    assert crowd.arrivals(np.inf).total() == 200 > crowd.arrivals(5).total() > 0 == crowd.arrivals(0).total()
    assert len(crowd.places(5)) > 0 == len(crowd.places(np.inf))


def test_a_fall_is_seen_on_the_cliff():
    level = level_with(kind="paint", pieces={}, stars=[0.5, 0.6, 0.7], world={"map": "S.G\n#C#", "success_rate": 0.5})
    (crowd,) = Verdict(level, level.start).crowds
    assert crowd.arrivals(np.inf)[1, 1] == crowd.times(crowd.squad.falling) == pytest.approx(100, abs=37)


@pytest.mark.parametrize(
    ("changes", "answer", "habit"),
    [
        ({"pieces": {"coin": 2}}, "coin 0,3; coin 0,4", "going back to the coins"),
        ({}, "wall 0,1; wall 0,3", "pushing where there is no way through"),
    ],
)
def test_the_remark_says_what_the_walkers_do(changes, answer, habit):
    level = level_with(**changes)
    assert (
        f"All 200 did not finish, and were mostly {habit}" in Verdict(level, level.start.read(answer)).outcome().remark
    )


def test_answers_are_counted_listed_and_drawn_evenly():
    level = level_with(knobs={"gamma": [0.5, 0.9]})
    every = list(answers.every(level))
    assert len(set(every)) == len(every) == answers.count(level) == 2 * (1 + 4 + 6 + 4 * (4 + 4 * 3 + 6 * 2))
    assert all(answers.check(level, level.start.read(str(answer))) == answer for answer in every)
    drawn = Counter(islice(answers.drawn(level, random.Random(0)), 40 * len(every)))
    assert drawn.keys() == set(every) and 15 < min(drawn.values()) <= max(drawn.values()) < 70


def test_only_a_whole_census_proves_anything():
    level = level_with(pieces={"wall": 2}, settings={"alpha": 1, "gamma": 0.5, "initial_q": 1, "steps": 500})
    whole = census.take(level, 11)
    assert whole.complete and not census.take(level, 10).complete
    pieces = level.stars[1][0].quantity
    assert (whole.by_stars, whole.best, sum(whole.spreads["wins"].counts)) == ([10, 0, 0, 1], "wall 0,1", 11)
    assert [whole.standing(pieces, value) for value in (1, 2)] == ["optimal", ""]
    sample = census.summary(level, [census.played(level, level.start.read("wall 0,1"))])
    assert [sample.standing(pieces, value) for value in (0, 1, 2)] == ["a record", "best known", ""]


def test_offers_go_by_the_shortest_way_even_where_dawdling_pays():
    world = {"map": "AS.G\n...S", "step_reward": 2, "tiles": {"A": {"reward": 1, "ends": True, "label": "sweet"}}}
    level = level_with(world=world, settings={"gamma": 0.5, "steps": 1})
    found = offers(Try(level, level.start).squads[""])
    assert found == {"fish": [(2, 2 + 0.5 * 3), (1, 3)], "sweet": [(1, 3), (4, 2 + 1 + 0.5 + 3 / 8)]}
