"""People's own environments: naming them, their looks, their masks and their `P`; and the two with hidden state."""

import shutil
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium.envs.toy_text import FrozenLakeEnv, TaxiEnv

import qlterm
from qlterm import QltermError
from qlterm.analysis.audit import open_audited
from qlterm.api.autosave import Autosave
from qlterm.learning.methods import METHODS
from qlterm.storage import library
from qlterm.worlds.catalog import open_world
from tests import own_worlds
from tests.pilot import running

OWN = own_worlds.__file__
WAY = 9  # steps to the goal, by way of the key


@pytest.mark.parametrize("name", ["mine.py:KeyDoor", "mine_too:KeyDoor", "deep/er.py:KeyDoor"])
def test_a_file_or_a_module_in_the_current_folder(name):
    Path("deep").mkdir()
    for copy in ("mine.py", "mine_too.py", "deep/er.py"):
        shutil.copy(OWN, copy)
    view = open_world(name).view
    assert [action.glyph for action in view.actions] == list("↑→↓←")
    assert (view.shape, view.spot(0), view.caption(1)) == ((4, 5), (3, 0), "key = 1")  # y grows upwards


@pytest.mark.parametrize(
    ("text", "name", "why"),
    [
        ("x = (", "w.py:x", "w.py failed.*SyntaxError"),
        ("import sys\nsys.exit(3)", "w.py:x", "line 2"),
        ("def make():\n    return 1 / 0", "w.py:make", r"ZeroDivisionError.*line 2"),
        ("def make(): pass", "w.py:maek", "Did you mean make"),
        ("class World: pass", "w.py:World", "no gymnasium.Env"),
        ("import gymnasium\nclass W(gymnasium.Env): pass", "w.py:W", "needs an observation_space"),
        ("import gymnasium\nclass W(gymnasium.Env): pass\nopen('ran', 'w')", "w.py", "w.py:W"),
        ("", "other.py:W", "no file other.py"),
    ],
)
def test_faulty_programs(text, name, why):
    Path("w.py").write_text(text)
    with pytest.raises(QltermError, match=why):
        open_world(name)
    assert not Path("ran").exists()


def test_a_save_runs_nothing_and_keeps_the_options():
    Path("w.py").write_text(f"{Path(OWN).read_text()}\nopen('ran', 'w').close()")
    options = {"env_args": {"slip": 0.1}, "reset_options": {"key": 1}}
    qlterm.train("w.py:KeyDoor", steps=5000, seed=0, **options).save("own.npz")
    Path("ran").unlink()
    with pytest.raises(QltermError, match=r"w\.py:KeyDoor"):
        qlterm.evaluate(qlterm.load("own.npz"))
    assert not Path("ran").exists()
    again = qlterm.load("own.npz", "w.py:KeyDoor")
    assert (again.steps, again.world.env.slip) == (5000, 0.1)
    assert again.run.visits[::2].sum() == 0  # it always had the key


def test_continuing_and_comparing_by_name():
    first = Autosave(run := qlterm.train(f"{OWN}:KeyDoor", steps=5).run).rescue(run)
    Autosave(run := qlterm.train(f"{OWN}:Masked", steps=5).run).rescue(run)
    assert library.latest_autosave(f"{OWN}:KeyDoor") == first
    with pytest.raises(QltermError, match="no autosave of"):
        library.latest_autosave(f"{OWN}:Stingy")
    result = qlterm.compare(f"{OWN}:WithP", vary={"env.slip": [0, 0.5]}, runs=2, episodes=3000, seed=0)
    assert [variant.summary("greedy_return")[0] for variant in result.variants] == pytest.approx([2, -7], abs=1e-6)


@pytest.mark.parametrize(
    ("slip", "why"),
    [
        ({"step": lambda self, action: (self.state, 0, False, {})}, "terminated, truncated and info"),
        ({"step": lambda self, action: (self.state, None, False, False, {})}, "the reward None"),
        ({"reset": lambda self: 0}, "must take a seed"),
    ],
)
def test_the_slips_of_an_older_api(slip, why):
    with pytest.raises(QltermError, match=why):
        qlterm.train(type("Old", (own_worlds.KeyDoor,), slip)())


def test_a_dict_of_whole_numbers():
    policy = qlterm.train(own_worlds.Chase(), steps=20_000, seed=0)
    assert policy.world.view.actions[policy.act({"target": [2, 1], "agent": [1, 1]})].name == "right"


@pytest.mark.parametrize("method", METHODS)
def test_every_method_keeps_to_a_mask(method):
    """The environment raises at a move that is ruled out."""
    policy = qlterm.train(own_worlds.Masked(), algorithm=method, steps=3000, max_steps=100, seed=0)
    policy.save("masked.npz")
    again = qlterm.train(own_worlds.Masked(), resume="masked.npz", steps=300)
    assert np.isneginf(again.q[again.world.numbering.state((0, 3, 0))]).tolist() == [True, False, False, True]
    assert not np.isnan(again.q).any()
    assert qlterm.evaluate(again, episodes=2).episodes == 2


def test_a_mask_that_changes_is_refused():
    class Moody(own_worlds.KeyDoor):
        def info(self):
            return {"action_mask": np.roll([1, 1, 1, 0], self.np_random.integers(2))}

    with pytest.raises(QltermError, match="two different action masks"):
        qlterm.train(Moody(), steps=500, seed=0)
    assert qlterm.train(Moody(), steps=500, action_mask=False).steps == 500


def test_taxis_mask_is_an_option():
    policy, env = qlterm.train("taxi", action_mask=True, seed=0), TaxiEnv()
    allowed = np.array([env.action_mask(state) for state in range(500)], bool)
    assert (policy.run.visits[~allowed].sum(), policy.exact.expected_return) == (0, 7.93)
    assert policy.value_error < 25
    policy.export("masked.npy")
    assert qlterm.load("masked.npy", "taxi", action_mask=True).diagnose().tone == "good"
    assert np.isfinite(qlterm.train("taxi", steps=10).q).all()


@pytest.mark.parametrize("kind", [own_worlds.WithP, own_worlds.MaskedWithP])
def test_a_true_p_is_used(kind):
    policy = qlterm.train(kind(), seed=0)
    assert (policy.exact.optimal_return, policy.exact.expected_return) == (11 - WAY, 11 - WAY)
    assert (policy.exact.success, policy.run.cost) == (None, 1)
    assert "rest on its P" in policy.world.note


def lying(env, **changes):
    vars(env).update(changes)
    return env


class Cut(own_worlds.WithP):
    def reset(self, **arguments):
        self.time = 0
        return super().reset(**arguments)

    def step(self, action):
        self.time += 1
        return *super().step(action)[:3], self.time == 4000, {}


class Faraway(FrozenLakeEnv):
    """A random walk all but never gets to its goal, which pays nothing."""

    def __init__(self):
        super().__init__(desc=["H" * 14, "S" + "F" * 12 + "G", "H" * 14], is_slippery=False)

    def step(self, action):
        state, _, *rest = super().step(action)
        return state, 0, *rest


@pytest.mark.parametrize(
    ("make", "says"),
    [
        (own_worlds.Stingy, "right in state 3,0,1: step gave an end with reward 1, but P has an end with reward 10"),
        (lambda: lying(own_worlds.WithP(0.1), slip=0.15), "at 90%, but step gave that in 8"),
        (Faraway, "right in state 26"),
        (lambda: type("Mine", (TaxiEnv,), {})(fickle_passenger=True), "step gave state"),
    ],
)
def test_a_false_p_is_a_bug_found(make, says):
    with pytest.warns(UserWarning, match="learns from step"):
        policy = qlterm.train(make(), steps=100)
    assert (policy.exact, policy.diagnose().cause) == (None, "p-disagrees")
    assert says in policy.diagnose().line


def test_other_ps():
    assert open_audited(Cut()).max_steps == 4000
    assert "cannot be used" in open_audited(lying(own_worlds.WithP(), P={0: "x"})).note
    lake = open_audited(type("Mine", (FrozenLakeEnv,), {})(), max_steps=100)
    assert qlterm.train(lake, steps=0, gamma=0.99).exact.optimal_success == pytest.approx(0.7402, abs=1e-4)


@pytest.mark.parametrize("args", [{"sab": True}, {"sab": False}, {"sab": False, "natural": True}])
def test_blackjacks_model_deals_as_gymnasium_does(args):
    """With a natural, and else with the same 21 of three cards."""
    model, env = open_world("blackjack", env_args=args).model.truth, gymnasium.make("Blackjack-v1", **args).unwrapped
    env.reset(seed=0)
    for state, hand in (((21 * 11 + 10) * 2 + 1, [1, 10]), (704 + 9, [1, 5, 5]), ((17 * 11 + 10) * 2, [10, 7])):
        rewards = []
        for closed in [*range(1, 11), 10, 10, 10] * 80:
            env.player, env.dealer = hand, [10, closed]
            rewards.append(env.step(0)[1])
        assert np.mean(rewards) == pytest.approx(model.payoff[state, 0], abs=0.03)


def test_the_fickle_passengers_model_scores_as_gymnasium_does():
    policy = qlterm.train("taxi", env_args={"fickle_passenger": True, "fickle_probability": 0.8}, steps=2e6, seed=0)
    found = qlterm.evaluate(policy, episodes=1500)
    assert found.mean_reward == pytest.approx(policy.exact.expected_return, abs=4 * found.std_reward / 1500**0.5)
    assert policy.exact.optimal_return == pytest.approx(7.93 + 0.8 * 1.5, abs=0.005)


def test_a_save_from_before_blackjack_had_a_model_trains_on():
    old = Path(__file__).parents[1] / "storage" / "format-1" / "q-learning.npz"
    assert qlterm.load(old).q.tolist() == np.load(old)["q"].tolist()
    assert qlterm.train(resume=old, steps=3e6).exact.expected_return > -0.05


async def test_its_own_picture_and_axes_on_screen():
    async with running(f"{OWN}:WithP") as app:
        await app.until(r"@ \. # \. \.")
        assert "rest on its P" in app.text() and "key = 0" in app.text()
        await app.press("x", "y = 3")
        await app.press("f", "key: yes")


@pytest.mark.parametrize("name", ["racing", "tangle"])
async def test_a_small_mdp_is_a_graph(name, snapshot):
    async with running(f"{OWN}:{name}", steps=5000) as app:
        await app.press("u e 4 enter", "Stopped at episode 4")
        await app.settled()
        assert [line[:44] for line in app.text().splitlines()[1:19]] == snapshot  # the board alone


async def test_bins_are_tuned_in_the_app():
    async with running("mountain-car") as app:
        await app.press("n t down 2 0 enter", "20x150 bins")
        await app.press("d right right", "You chose → right")
