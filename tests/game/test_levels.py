"""Level files: those written for a released qlterm, the new keys, and faulty ones."""

import re
import tomllib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from qlterm import QltermError
from qlterm.game import answers
from qlterm.game.blind import Blind
from qlterm.game.files import find_level, make_level
from qlterm.game.judging import Try
from qlterm.game.predict import Quiz
from qlterm.game.verdict import Verdict

RELEASED = Path(__file__).parent / "released"
LEVEL = """
title = "Mine"
idea = "walls"
kind = "build"
brief = "Go."
debrief = "Gone."
stars = ["wins >= 90%", "pieces <= 2", "pieces <= 1, walk <= 4"]
pieces = { wall = 2, wind = 1 }
knobs = { gamma = [0.5, 0.9], step_reward = [0, -1], success_rate = [1, 0.5] }
settings = { alpha = 1, epsilon = 0.2, initial_q = 1, steps = 1000 }

[world]
map = "A.S...G"
tiles.A = { reward = 0.5, ends = true, label = "sweet" }
"""


def mine(text=LEVEL):
    Path("mine.toml").write_text(text, "utf-8")
    return find_level("mine.toml")


def as_answer(level, solution):
    """From the `[solution]` of a released level."""
    text = [f"{name} {solution[name]}" for name in level.knobs]
    spots = lambda key: enumerate("".join(solution.get(key, "").split()))  # noqa: E731
    text += ["coin {},{}".format(*level.world.view.spot(at)) for at, letter in spots("map") if letter == "$"]
    for at, letter in spots("arrows"):
        if letter != "." and (action := "<v>^".index(letter)) != answers.shortest_way(level)[at]:
            text.append("arrow {} {},{}".format(("left", "down", "right", "up")[action], *level.world.view.spot(at)))
    return answers.check(level, level.start.read("; ".join(text)))


@pytest.mark.parametrize(
    ("name", "key", "at_first", "solved"),
    [
        ("03-stuck-left", "5a8b7e4d", 0, 1),
        ("04-two-gifts", "69b528e4", 0, 1),
        ("05-black-ice", "1addb7d8", 0.314, 0.9998),
        ("06-jitters", "3f61d052", 0.308, 0.988),
        ("07-the-cliff", "67f74d8b", 23.83, 5.64),
        ("08-casino", "361f809c", 0.25, 1),
        ("09-dreamer", "32369a30", 0, 1),
        ("10-coin-loop", "ba098e99", 0, 1),
    ],
)
def test_a_released_level_file_keeps_its_key_and_its_scores(name, key, at_first, solved):
    level = find_level(str(path := RELEASED / f"{name}.toml"))
    solution = as_answer(level, tomllib.loads(path.read_text("utf-8"))["solution"])
    before, after = (Verdict(level, answer).outcome() for answer in (level.start, solution))
    assert (level.key, before.stars, after.stars) == (f"{name}-{key}", 0, 3)
    assert (before.score, after.score) == pytest.approx((at_first, solved), abs=1e-4)
    assert before.remark == level.nudge(level.start.values) or not level.nudges


def test_so_do_those_that_are_played_by_hand():
    play = Blind(find_level(str(RELEASED / "01-whiteout.toml")))
    for letter in "v>>vv":
        play.move("<v>^".index(letter))
    assert (play.over, *play.outcome()[:2]) == (True, 5, 3)
    first = Quiz(find_level(str(RELEASED / "02-breadcrumbs.toml"))).questions[:2]
    assert [question.options[question.right] for question in first] == ["Q(4,→)", "0.5"]


@pytest.mark.parametrize(
    ("answer", "measure", "value"),
    [
        ("", "sweet", 1),  # 0.5 × 0.5 beats 0.5³
        ("gamma 0.9", "wins", 1),
        ("gamma 0.9; step_reward -1", "return", -1.5),
        ("wall 0,1", "walk", 4),
        ("wind right 0,1", "wins", 1),  # it is blown back
        ("wind right 0,4; gamma 0.9", "walk", 3),
        ("wall 0,1; wall 0,3", "late", 1),
    ],
)
def test_pieces_and_knobs_change_the_world(answer, measure, value):
    level = mine(LEVEL.replace("pieces <= 2", f"{measure} >= 0"))
    assert Try(level, level.start.read(answer)).value(level.stars[1][0].quantity) == pytest.approx(value)


def test_slip_is_a_knob():
    level = mine()
    squad = Try(level, level.start.read("success_rate 0.5")).squads[""]
    assert squad.model.probability[squad.model.outcomes(2, 2)].tolist() == [0.25, 0.5, 0.25]


def test_one_answer_is_judged_on_every_map_and_by_the_worst():
    level = mine(LEVEL + '[teams.Near]\n[teams.Far]\nmap = "A...S.G"')
    verdict = Verdict(level, level.start)
    assert [crowd.fates() for crowd in verdict.crowds] == [{"sweet": 200}, {"fish": 200}]
    assert verdict.outcome()[1:] == (0, "All 200 of team Near stopped at the sweet.")
    assert answers.plots(level) == ((0, 1), (0, 3), (0, 5))


@pytest.mark.parametrize("text", ['map = "S..$G"\ntiles."$" = { reward = 0.01 }', "SFFFG"])
def test_a_level_can_use_a_world_file_or_a_map(text):
    Path("there").write_text(text)
    level = mine(LEVEL.partition("map =")[0] + 'file = "there"')
    assert Try(level, level.start.read("wind right 0,1")).squads[""].total(level.world.model.reward * 0 + 1) == 3
    Path("there").write_text(text.replace("S", "SF"))
    assert find_level("mine.toml").key != level.key


@pytest.mark.parametrize("world", ["cliff", "taxi", "windy", "frozenlake"])
def test_or_a_built_in_world(world):
    data = tomllib.loads(LEVEL) | {"world": {"use": world}, "pieces": {}, "knobs": {"gamma": [0.9, 0.5]}}
    level = make_level("mine", data)
    assert sum(Verdict(level, level.start).crowds[0].fates().values()) == 200


@pytest.mark.parametrize(
    ("old", "new", "why"),
    [
        ('kind = "build"', 'kind = "biuld"', "not a kind of play"),
        ('kind = "build"', 'kind = "paint"', "pieces is not a measure"),
        ('kind = "build"', 'kind = "rewards"', "has `coins` to place"),
        ("title =", "titel =", "Did you mean title"),
        ('"wins >= 90%", ', "", "three texts"),
        ("wins >= 90%", "wins > 90%", "such as wins >= 90%"),
        ("wins >= 90%", "wins >= 90", "wins 9000%, which cannot be had"),
        ("wins >= 90%", "sweat >= 90%", "Did you mean sweet"),
        ("wins >= 90%", "Q: wins >= 90%", "Q is not one of this level's teams"),
        ("wall = 2", "wal = 2", "Did you mean wall"),
        ("wall = 2", "wall = 13", "from 1 to 12"),
        ("wall = 2", "arrow = 2", "A paint level, and no other"),
        (", steps = 1000", "", "needs a budget"),
        ("steps = 1000", "episodes = 1e9", "between"),
        ("success_rate = [1, 0.5]", "slip = [0, 0.5]", "slip is success_rate"),
        ("success_rate = [1, 0.5]", "success_rate = [1, 2]", "from 0 to 1"),
        ("gamma = [0.5, 0.9]", 'ties = ["first", "last"]', "not a choice for ties"),
        ('brief = "Go."', 'brief = "Go."\nstart = "wall 0,2"', "no place for wall 0,2"),
        ('brief = "Go."', 'brief = "Go."\nsolution = "a wall, please"', "neither a piece"),
        ("A.S...G", "A.S..XG", "Unknown tile X"),
        ("A.S...G", "A,S,,,G", "no plain floor"),
        ('"sweet" }', '"sweet" }\n[teams.A]\n[teams.B]\nmap = "SG"', "of one size"),
        ('"sweet" }', '"sweet", blows = "north" }', "must be left, down, right or up"),
        (LEVEL[LEVEL.index("map =") :], 'file = "../other.toml"', "must lie in the level's own folder"),
        (LEVEL[LEVEL.index("map =") :], 'file = "mine.py:World"', "mine.py:World"),
        (LEVEL[LEVEL.index("map =") :], 'use = "harbour.toml"', 'write file = "harbour.toml"'),
    ],
)
def test_a_faulty_level_file(old, new, why):
    with pytest.raises(QltermError, match=f"mine.toml: .*{re.escape(why)}"):
        mine(LEVEL.replace(old, new))


WORDS = st.sampled_from(["wall", "wins >= 1", "map", "S.G", "wall 0,1", "gamma", "paint", "clinic", "steps", ""])
ANYTHING = st.recursive(
    st.one_of(WORDS, st.integers(-2, 3), st.floats(), st.booleans()),
    lambda inner: st.one_of(st.lists(inner, max_size=3), st.dictionaries(WORDS, inner, max_size=2)),
    max_leaves=4,
)
KEYS = "kind stars pieces knobs teams start solution scores measure coins world settings shows nudges dream_cost"


@given(st.dictionaries(st.sampled_from(KEYS.split()), ANYTHING, min_size=1, max_size=2))
def test_any_value_of_any_key_is_played_or_refused(changes):
    try:
        level = make_level("mine", tomllib.loads(LEVEL) | changes)
    except QltermError:
        return
    assert Verdict(level, level.start).stars in range(4)
