from pathlib import Path

import pytest

import qlterm
from qlterm.storage import library
from qlterm.ui.screens.editor import Editor
from tests import environments
from tests.pilot import PICTURED, running, storm


@pytest.fixture(autouse=True)
def whole_curves(monkeypatch):
    """How much of a curve is scored would otherwise depend on the clock."""
    monkeypatch.setattr("qlterm.lab.trace.GRACE", float("inf"))


@pytest.mark.parametrize("size", [(80, 24), (140, 45)], ids=["small", "large"])
@pytest.mark.parametrize("world", [name for name in PICTURED if name != "blackjack"])
async def test_each_world_on_screen(world, size, snapshot):
    async with running(world, size) as app:
        await app.press("u e 4 0 enter", "Stopped at episode 40")
        await app.settled()
        assert app.text() == snapshot


async def test_views_and_dialogs(snapshot):
    async with running("FrozenLake-v1", preset="classic", episodes=2000) as app:
        await app.press("f", "PLAYBACK")
        await app.press("p", "PAUSED")
        for name in ("values", "Q-values", "visits", "wrong arrows"):
            await app.settled()
            await app.press("v", name)
            assert app.text() == snapshot(name=name)
        for key, title in (
            ("y", "Why isn't"),
            ("t", "Tune"),
            ("?", "Help"),
            ("u", "Run until"),
            ("m", "optimal policy wins 74%"),
        ):
            await app.press(key, title)
            assert app.text() == snapshot(name=title)
            await app.press("escape", "PAUSED")


async def test_the_app_learns_the_same_table_as_train():
    async with running() as app:
        await app.press("n n e p n p space + + space f", "PLAYBACK")
        assert app.main.worker.lab.run.q.tobytes() == qlterm.train(seed=0).q.tobytes()
        await app.until("0 4 8 9 13 14 15")


async def test_clicking_a_tile_selects_its_row():
    async with running() as app:
        await app.pilot.click(app.main.grid, offset=(26, 14))
        await app.until(r"▶ +14")
        await app.press("up", r"▶ +13")
        await app.press("escape")
        assert app.main.table.selected is None


async def test_saving_asks_before_it_overwrites():
    async with running() as app:
        await app.press("n s a enter", "Saved saves/a.npz")
        await app.press("n s a enter", "Replace a.npz")
        await app.press("enter", "step 2")
        assert qlterm.load("saves/a.npz").steps == 1
        await app.press("s a enter y", "Saved")
        assert qlterm.load("saves/a.npz").steps == 2


async def test_loading_keeps_the_run_that_it_replaces():
    qlterm.train("cliff", seed=0).save("saves/lake[v2] [bold]\x1b[31m.npz")
    async with running() as app:
        await app.press("n l", r"lake\[v2\] \[bo.*cliff \(firm\).*return -13")
        await app.press("enter", "Loaded lake")
        assert qlterm.load(library.latest_autosave()).steps == 1


async def test_a_table_is_offered_the_worlds_that_fit(cases):
    Path("saves").mkdir()
    Path("saves/mine.csv").write_bytes((cases / "tables/pandas.csv").read_bytes())
    async with running() as app:
        await app.press("l enter", r"FrozenLake-v1 +slippery: wins 74%")
        await app.press("down enter v v v v", "✗ 0 of 11 arrows")
        await app.until("Loaded mine.csv")


async def test_bad_input_is_explained_and_nothing_changes():
    async with running() as app:
        await app.press("n t down down down 7 enter", "alpha must be a number from 0 to 1")
        await app.press("escape l o x enter", "There is no file")
        await app.press("w end enter r u n s [ / o l d ] enter", r"no world or file called runs\[/old\]")
        assert app.main.worker.lab.run.step == 1


async def test_tuning_and_mending():
    async with running("frozenlake-8x8", preset="gentle", ties="first") as app:
        await app.press("f", "Ties always go one way")
        await app.press("a f", "as good as it gets")
        await app.press("t right enter", "SARSA")


async def test_driving_and_going_back():
    async with running() as app:
        await app.press("d down down right down right right", r"Q\(14,→\) = 0 \+ 1 × \(1 \+ 0.95 × 0 − 0\) = 1")
        assert "DRIVING" in app.text()
        await app.press("b left", r"step 4\b")
        await app.press("right right", r"step 6\b")
        assert app.main.worker.lab.run.q[14, 2] == 1


async def test_an_error_in_the_worker_shows_and_the_run_is_kept():
    async with running(environments.Brittle()) as app:
        await app.press("n n n", r"Error, the run is kept: .*the \[/bold\] sensor broke")
        await app.press("n", r"step 3\b")


async def test_the_editor():
    async with running() as app:
        await app.press("n m right h down left h", "cannot be reached")
        await app.press("u t down down 0 . 8 enter", "optimal policy wins")
        await app.press("s m i n e enter", "Saved")
        await app.press("enter", "watch it adapt")
        assert (
            app.main.worker.lab.run.world.model.probability.tolist()
            == qlterm.train("saves/mine.toml", steps=0).world.model.probability.tolist()
        )
        assert (app.main.worker.lab.run.world.view.rows[0], app.main.worker.lab.run.step) == ("SHFF", 1)


async def test_quitting_in_the_editor_keeps_the_map():
    async with running() as app:
        await app.press("m right h", "EDITING")
        app.app.leave()
    assert Path("saves/unfinished-map.map").read_text().startswith("SHFF")


@pytest.fixture
def typed_ahead(monkeypatch):
    """The keys come before the editor has checked the map. Only an editor that comes back gets that far."""
    check = Editor._solve
    monkeypatch.setattr(Editor, "_solve", lambda editor, draft: editor.news.text and check(editor, draft))


async def test_a_map_that_fails_as_it_is_applied_comes_back(typed_ahead):
    async with running("random:100:1") as app:
        await app.press("m right right h left left down h enter", r"cannot be reached.\s+! The map was not applied")
        await app.press("u enter", "watch it adapt")
        assert app.main.worker.lab.run.world.view.rows[0][:3] == "SHH"
    assert not Path("saves").exists()


@pytest.mark.parametrize(
    "keys", ["m right right h enter q", "m right right h left left down h enter q"], ids=["sound", "blocked"]
)
async def test_quitting_just_after_applying_keeps_the_map(keys, typed_ahead):
    async with running("random:100:1") as app:
        for key in keys.split():
            app.send(key)
        await app.until(lambda: app.app.farewell)
    if "down" in keys:
        assert Path("saves/unfinished-map.map").read_text().startswith("SHH")
    else:
        assert qlterm.load(library.latest_autosave()).world.view.rows[0][:3] == "SHH"


async def test_a_table_in_another_order_is_asked_about(cases):
    Path("saves").mkdir()
    Path("saves/mine.csv").write_bytes((cases / "faults/own_action_order.csv").read_bytes())
    async with running() as app:
        await app.press("l enter", "no score until the order")
        await app.press("enter", "up, down, left, right")
        await app.press("enter", "greedy policy wins 100%")


async def test_a_race():
    async with running() as app:
        await app.press("c end enter 6 down down down c", "200 of 200 seeds")
        await app.until(r"(?s)A Q-learning.*B SARSA.*C Expected SARSA +-2\d\.\d ±")


async def test_a_race_of_ones_own():
    async with running() as app:
        await app.press("c end up enter " + " ".join("max_steps=abc") + " enter", "max-steps must be")
        await app.press(
            " ".join(["backspace"] * 13 + list("slippery=false,true")) + " enter", "(?s)100 of 100.*A firm.*B slippery"
        )


async def test_a_click_on_the_footer_and_the_menu_do_what_the_key_does():
    async with running() as app:
        await app.pilot.click("Footer", offset=(15, 0))
        await app.until(r"step 1\b")
        await app.press("ctrl+p down enter", r"step 2\b")


async def test_the_tuning_dialog_shows_the_settings_of_the_chosen_method():
    async with running() as app:
        await app.press("t", "Tune")
        assert "Planning" not in app.text()
        await app.press("left", "Planning steps")
        await app.press("down " * 10 + "e home [ [ [", "Curiosity")
        assert "Planning" not in app.text()
        await app.press("enter", "PAUSED +Monte Carlo")


async def test_a_window_too_small_says_what_it_needs():
    async with running() as app:
        await app.pilot.resize_terminal(45, 10)
        await app.until("needs 60x20")
        await app.pilot.resize_terminal(80, 24)
        await app.until("Q-table")


@pytest.mark.parametrize("seed", [1, 2])
async def test_a_short_storm(seed):
    assert len(await storm(seed, 250)) > 4
