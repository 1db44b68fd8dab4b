"""The keys of a world file that the textbook's worlds need."""

from pathlib import Path

import pytest

import qlterm
from qlterm import QltermError
from qlterm.lab.draft import Draft
from qlterm.worlds.catalog import open_world
from qlterm.worlds.files import world_file
from qlterm.worlds.names import FILES


def world_of(text, **options):
    Path("world.toml").write_text(text)
    return open_world("world.toml", **options)


def moves_from(world, state):
    return [[outcome[1:] for outcome in outcomes] for outcomes in world.env.unwrapped.P[state]]


def test_bumps_jumps_and_exits():
    text = 'map = "SA.XG"\nmoves = ["left", "right", "stay"]\nbump_reward = -2\nexit_moves = true\n'
    world = world_of(text + 'tiles.A = { reward = 5, jumps_to = "x" }\ntiles.X = { reward = 0.5 }', step_reward=-0.25)
    assert moves_from(world, 0) == [[(0, -2.25, False)], [(1, -0.25, False)], [(0, -0.25, False)]]
    assert moves_from(world, 1) == [[(3, 5.25, False)]] * 3
    assert (moves_from(world, 3)[1], moves_from(world, 4)[0]) == ([(4, -0.25, False)], [(4, 1, True)])


def test_a_diagonal_move_slips_at_right_angles():
    world = world_of('map = "...\\n.S.\\n..G"\nmoves = ["down-right"]\nsuccess_rate = 0.5')
    assert [state for state, _, _ in moves_from(world, 4)[0]] == [6, 8, 2]


def test_the_step_reward_is_an_option_and_can_be_varied():
    assert qlterm.solve("frozenlake", 1, step_reward=-0.1).v[0] == pytest.approx(1 - 6 * 0.1)
    race = qlterm.compare("maze", vary={"step-reward": [0, -1]}, runs=2, episodes=3, seed=0)
    free, costly = race.variants
    assert (free.mean_return.tolist(), costly.mean_return.tolist()) == ([1] * 3, list(1 - costly.mean_steps))


@pytest.mark.parametrize("name", FILES)
def test_the_editor_saves_every_key(name):
    world = open_world(name)
    again = world_of(world_file(Draft.of(world).grid_recipe()))
    assert again.changes == world.changes
    for step in (0, *world.changes):
        assert again.at(step).env.unwrapped.P == world.at(step).env.unwrapped.P
        assert again.model.start.tolist() == world.model.start.tolist()


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ('moves = ["lefft"]', "lefft is not a move. Did you mean left"),
        ("moves = []", "at least one move"),
        ('moves = ["up", "up"]', "each only once"),
        ('tiles.F = { jumps_to = "Z" }', "needs just one such tile"),
        ('tiles.G = { jumps_to = "S" }', "cannot also end"),
        ("exit_moves = true\ntiles.G = { noise = 1 }", "cannot have noise"),
        ("changes = [3]", "Each change is a table"),
        ('changes = [{ step = 0, map = "S.G" }]', "above 0"),
        ('changes = [{ step = 5, map = "S..G" }]', "not the size of the first"),
        ('changes = [{ step = 5, map = "..G" }]', "has no S"),
        ("changes = [{ step = 5 }]", "map is missing"),
        ("changes = [" + '{ step = 5, map = "S.G" },' * 101 + "]", "between 0 and 100"),
    ],
    ids=lambda text: text[:30],
)
def test_bad_keys(text, why):
    with pytest.raises(QltermError, match=why):
        world_of(f'map = "S.G"\n{text}')
