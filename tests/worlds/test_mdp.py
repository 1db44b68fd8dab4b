"""`qlterm.MDP` and `qlterm.solve`, against linear algebra that shares nothing with them."""

from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

import qlterm
from qlterm import MDP, QltermError
from qlterm.analysis import scoring
from qlterm.learning.policies import at_random
from qlterm.worlds.catalog import open_world
from tests import own_worlds
from tests.reference import FIRM_LAKE


def problem(seed, states=5, actions=3, ways=3):
    dice = np.random.default_rng(seed)
    chances = np.zeros((states, actions, states))
    for state, action in np.ndindex(states, actions):
        near = np.clip(state + dice.integers(-1, 2, ways), 0, states - 1)
        np.add.at(
            chances[state, action], near if seed % 2 else dice.integers(states, size=ways), dice.dirichlet([1] * ways)
        )
    return chances, dice.normal(size=(states, actions)) * 10.0 ** dice.integers(-2, 3)


def values_of(chances, rewards, gamma, policy):
    moves = np.einsum("sa,sat->st", policy, chances)
    return np.linalg.solve(np.eye(len(moves)) - gamma * moves, (policy * rewards).sum(axis=1))


def optimum(chances, rewards, gamma):
    policy = np.zeros(len(rewards), int)
    for _ in range(200):
        values = values_of(chances, rewards, gamma, np.eye(rewards.shape[1])[policy])
        policy = (rewards + gamma * chances @ values).argmax(axis=1)
    return values


@given(
    st.integers(0, 10**6), st.integers(1, 40), st.integers(1, 4), st.sampled_from([0, 0.5, 0.9, 0.999]), st.booleans()
)
def test_the_tolerance_holds(seed, states, ways, gamma, ends):
    chances, rewards = problem(seed, states, 3, ways)
    answer = qlterm.solve(MDP(chances, rewards, terminal=[0] if ends else None, axes="sas"), gamma)
    if ends:
        chances[0], rewards[0] = 0, 0
    truth = optimum(chances, rewards, gamma)
    assert answer.error <= 1e-6
    assert np.abs(answer.v - truth).max() <= answer.error + 1e-12 * np.abs(truth).max()
    assert answer.q == pytest.approx(rewards + gamma * chances @ truth, abs=1e-6)


@pytest.mark.parametrize("seed", [0, 1])
@pytest.mark.parametrize("tolerance", [1e-1, 1e-7])
def test_the_tolerance_holds_where_it_stops_early_and_on_two_cores(seed, tolerance, monkeypatch):
    monkeypatch.setattr("qlterm.analysis.shortcuts.LARGE", 0)
    monkeypatch.setattr("qlterm.analysis.shortcuts.LEAST_STRETCH", 10)
    monkeypatch.setattr("qlterm.analysis.answers.SMALL", 0)
    chances, rewards = problem(seed, 120)
    answer = qlterm.solve(MDP(chances, rewards), 0.99, tolerance)
    assert np.abs(answer.v - optimum(chances, rewards, 0.99)).max() <= answer.error + 1e-10 <= tolerance + 1e-10


def listing(chances, rewards):
    return {
        state: {
            action: [(chance, to, rewards[state, action], False) for to, chance in enumerate(row) if chance]
            for action, row in enumerate(rows)
        }
        for state, rows in enumerate(chances)
    }


FORMS = {
    "float32": lambda p, r: (p.astype("f4"), r),
    "lists": lambda p, r: (p.tolist(), r.tolist()),
    "actions first": lambda p, r: (p.swapaxes(0, 1), r),
    "list": lambda p, r: (list(p.swapaxes(0, 1)), r),
    "sparse list": lambda p, r: ([sparse.csr_matrix(one) for one in p.swapaxes(0, 1)], r),
    "dict of matrices": lambda p, r: (dict(zip("abc", p.swapaxes(0, 1), strict=True)), r),
    "csr": lambda p, r: (sparse.csr_matrix(p.reshape(15, 5)), r.ravel()),
    "coo": lambda p, r: (sparse.coo_array(p.reshape(15, 5)), r),
    "dok": lambda p, r: (sparse.dok_matrix(p.reshape(15, 5)), sparse.csr_matrix(r)),
    "by outcome": lambda p, r: (p, r[:, :, None].repeat(5, axis=2)),
    "sparse by outcome": lambda p, r: (p, sparse.csc_matrix((r[:, :, None] * (p > 0)).reshape(15, 5))),
    "dict": lambda p, r: (listing(p, r),),
    "nested lists": lambda p, r: ([list(row.values()) for row in listing(p, r).values()],),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same(form):
    chances, rewards = problem(4)
    answer = qlterm.solve(MDP(*FORMS[form](chances, rewards)), 0.9)
    assert answer.v == pytest.approx(optimum(chances, rewards, 0.9), rel=1e-5)


def spoiled(place, value, rewards=False):
    arrays = problem(4)
    arrays[rewards][place] = value
    return arrays


@pytest.mark.parametrize(
    ("arguments", "why"),
    [
        (spoiled((2, 1), 0.1), "state 2, action 1, the chances sum to 0.5"),
        (spoiled((2, 1), 0), "state 2, action 1, the chances sum to 0,"),
        (spoiled((3, 0, 0), np.nan), "state 3, action 0, P has the chance nan"),
        (spoiled((3, 0, 0), -0.5), "chance -0.5"),
        (spoiled((1, 2), np.nan, True), "state 1, action 2, the reward is nan"),
        (spoiled(1, -np.inf, True), "state 1, every action is ruled out"),
        (problem(0, 3, 3), "ambiguous"),
        ([array.tolist() for array in problem(0, 3, 3)], "ambiguous"),
        ((*problem(0, 2), [0, 1]), "could be"),
        ((problem(4)[0], problem(4)[1].T), "transposed"),
        ((problem(4)[0].transpose(0, 2, 1), problem(4)[1]), "transpose"),
        ((problem(4)[0],), "R is missing"),
        ((*problem(4), 7), "start names 7"),
        ((*problem(4), [0.5, 0.1, 0, 0, 0]), "sum to 1"),
        ((*problem(4), None, [9]), "terminal names 9"),
        (({0: {0: [(1, 3, 0, False)]}},), r"P\[0\]\[0\]"),
        (("text", 1), "plain numbers"),
        ((sparse.coo_array((30_000_000, 1000)), 0), "limit"),
    ],
)
def test_refusals(arguments, why):
    with pytest.raises(QltermError, match=why):
        MDP(*arguments)


def test_memory_follows_the_outcomes():
    """One move leads everywhere, so a table padded to the widest move would take terabytes."""
    states = 200_000
    chances = sparse.vstack([np.full((1, states), 1 / states), sparse.eye(states - 1, states)])
    world = MDP(chances, np.ones((states, 1)))
    assert qlterm.solve(world, 0.5).v == pytest.approx(2)
    assert sum(array.nbytes for array in qlterm.train(world, steps=9, gamma=0.5).run.engine.arrays) < 100 * states


def test_known_answers():
    assert qlterm.solve("frozenlake", 0.95).q == pytest.approx(FIRM_LAKE, abs=5e-9)
    racing = [qlterm.solve(own_worlds.racing, 1, sweeps=sweeps).v.tolist() for sweeps in (0, 1, 2)]
    assert racing == [[0, 0, 0], [2, 1, 0], [3.5, 2.5, 0]]
    assert qlterm.solve("four-by-three").v[8] == pytest.approx(0.705, abs=5e-4)
    blackjack = open_world("blackjack")
    assert blackjack.model.start @ qlterm.solve(blackjack, 1).v == pytest.approx(-0.0431, abs=5e-5)
    lake = MDP(gymnasium.make("FrozenLake8x8-v1").unwrapped.P)
    assert qlterm.solve(lake, 0.99).v[0] == pytest.approx(0.414640, abs=1e-6)


def test_at_gamma_1():
    Path("grid.toml").write_text('map = """\nG...\n....\n.S..\n...G\n"""\nstep_reward = -1\n[tiles.G]\nreward = 0')
    assert qlterm.solve("grid.toml", 1, policy="random").v[:4] == pytest.approx([0, -14, -20, -22], abs=1e-6)
    policy = qlterm.solve("frozenlake", 1).policy  # where walking into a wall ties with the best move
    assert qlterm.solve("frozenlake", 1, policy=policy).v[0] == 1
    with pytest.raises(QltermError, match="do not settle"):
        qlterm.solve(own_worlds.racing, 1)


def test_a_free_loop_keeps_no_value_that_was_too_high():
    world = MDP({"a": {"stay": [(1, "a", 0)], "go": [(1, "b", 1)]}, "b": {"go": [(1, "end", -0.5)]}})
    assert qlterm.solve(world, 1).v.tolist() == [0.5, -0.5, 0]
    assert qlterm.train(world, gamma=1, steps=0).exact.optimal_value == pytest.approx(0)


@pytest.mark.parametrize("actions", [1, 2])
def test_a_long_random_walk(actions):
    steps = {state: [(0.5, state - 1, 0), (0.5, state + 1, float(state == 799))] for state in range(1, 800)}
    world = MDP({state: dict.fromkeys(range(actions), outcomes) for state, outcomes in steps.items()})
    assert qlterm.solve(world, 1).v[:-1] == pytest.approx(np.arange(800) / 800, abs=1e-6)


def test_orders_and_names():
    chances, rewards = problem(4)
    stacked = MDP(sparse.coo_array(np.vstack(chances.swapaxes(0, 1))), rewards, axes="ass")
    assert qlterm.solve(stacked, 0.9).v == pytest.approx(optimum(chances, rewards, 0.9))
    world = MDP({"a": {"=1+1": [(1, "a", 1)], 10: [(1, "a", 2)]}}, actions=[10, "=1+1"])
    assert qlterm.solve(world, 0).q.tolist() == [[2, 1]]
    (policy := qlterm.train(world, steps=50, seed=0)).export("named.csv")
    assert Path("named.csv").read_text().startswith("state,move 10,move =1+1")
    assert qlterm.load("named.csv", world).q.tolist() == policy.q.tolist()


def test_a_policys_values():
    chances, rewards = problem(6)
    world, policy = MDP(chances, rewards), np.random.default_rng(0).dirichlet(np.ones(3), 5)
    np.save("policy.npy", policy)
    for form in (policy, "policy.npy"):
        assert qlterm.solve(world, 0.9, policy=form).v == pytest.approx(values_of(chances, rewards, 0.9, policy))


def test_a_tolerance_that_cannot_be_met_is_an_error():
    with pytest.raises(QltermError, match="guaranteed only"):
        qlterm.solve(MDP(*problem(2)), 0.99, 1e-18)


def test_it_trains_saves_and_resumes():
    chances, rewards = problem(8)
    rewards[0, rewards[0].argmax()] = -np.inf
    world = MDP(chances, rewards, start=1, terminal=4, actions=["a", "b", "c"])
    whole = qlterm.train(world, gamma=0.9, steps=200_000, seed=0)
    assert whole.exact.value == pytest.approx(qlterm.solve(world, 0.9).v[1], rel=0.02)
    qlterm.train(world, gamma=0.9, steps=777, seed=0).save("mdp.npz")
    again = qlterm.train(resume="mdp.npz", steps=200_000 - 777)
    assert (again.q.tolist(), again.world.view.actions[2].name) == (whole.q.tolist(), "c")
    assert qlterm.evaluate(again).success is None


@pytest.mark.parametrize(("name", "value"), [("next_state", 99), ("first", 10**6), ("probability", np.nan)])
def test_a_damaged_one_in_a_save_is_refused(name, value):
    qlterm.train(MDP(*problem(8)), steps=0).save("mdp.npz")
    arrays = dict(np.load("mdp.npz"))
    arrays[f"mdp.{name}"][2] = value
    np.savez("mdp.npz", **arrays)
    with pytest.raises(QltermError, match=r"damaged|In state"):
        qlterm.load("mdp.npz")


def test_worlds_are_environments():
    check_env(MDP(*problem(0), terminal=2), skip_render_check=True)
    Path("tiny.toml").write_text('map = "S.G"\nmax_steps = 5')
    env = qlterm.make("tiny.toml")
    env.reset(seed=0)
    assert [env.step(2)[:3] for _ in range(2)] == [(1, 0, False), (2, 1, True)]
    env.reset()
    assert [env.step(0)[3] for _ in range(5)] == [False] * 4 + [True]


@pytest.mark.parametrize("gamma", [0.9, 1.0])
@pytest.mark.parametrize("make", [lambda: "FrozenLake8x8-v1", lambda: MDP(*problem(2, 30))])
def test_a_wide_walk_scores_as_a_narrow_one(make, gamma, monkeypatch):
    model = open_world(make()).model
    narrow = scoring.score(model, at_random(model.allowed), gamma, 300)
    monkeypatch.setattr(scoring, "WIDE", 0)
    monkeypatch.setattr(scoring, "WORK", 10)
    monkeypatch.setattr(scoring, "_value", None)
    assert scoring.score(model, at_random(model.allowed), gamma, 300) == pytest.approx(narrow, rel=1e-9, abs=1e-12)
