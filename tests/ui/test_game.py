"""The game, played from the keyboard."""

import datetime
import json
import shutil
from pathlib import Path

import pytest

from qlterm.game import answers, files, progress
from qlterm.game.files import find_level
from qlterm.game.trail import fewest_moves
from qlterm.ui.screens.game import workshop
from qlterm.ui.screens.game.campaign import Campaign
from qlterm.ui.setup import Setup
from tests.game.test_levels import LEVEL, RELEASED, mine
from tests.pilot import keys_to_build, running, storm
from tests.terminal import QLTERM, Terminal


async def opened(app, level):
    app.app.push_screen(Campaign(level))
    await app.until(lambda: getattr(app.app.screen, "verdict", None) and not app.app.screen.busy)
    await app.pilot.pause()
    return app.app.screen


async def test_a_level_from_brief_to_stars_and_back_after_a_restart():
    level = find_level("two-gifts")
    async with running() as app:
        await app.press("g right right enter", "(?s)sweet.*200")
        await app.press("enter", "Not yet. A star needs wins")
        await app.press("h", "Hint 1 of 3")
        assert level.debrief[:30] not in app.text()
        await app.press(keys_to_build(level, level.solution), "Perfect")
        assert progress.read()["two-gifts"].stars == 3 and level.debrief[:30] in app.text()
        await app.press("s", r"(?s)Of all [\d,]+ answers.*pieces \d +optimal")
        await app.press("u n", find_level("4").brief[:30])
    async with running() as app:
        screen = await opened(app, level)
        assert len(screen.play.answer.pieces) == len(level.start.read(level.solution).pieces) - 1
        await app.press("b", "Try 2 of 2")
        assert screen.play.answer == level.start.read(level.solution)


@pytest.mark.parametrize("size", [(80, 24), (140, 45)], ids=["small", "large"])
async def test_boards_on_screen(size, snapshot):
    async with running(size=size) as app:
        await app.press("g", "First Steps")
        assert app.text() == snapshot(name="map")
        for name in ("black-ice", "the-cliff", "the-far-shore"):
            await opened(app, find_level(name))
            assert app.text() == snapshot(name=name)


async def test_every_board_is_whole_at_80x24_without_colour():
    async with running(setup=Setup(colours=0, ascii_only=True)) as app:
        for level in filter(lambda level: level.solution, files.campaign()):
            screen = await opened(app, level)
            text, window = " ".join(app.text().split()), screen.arena.window
            assert (window.rows, window.columns) == level.world.view.shape and window.height > 1, level.key
            assert all(str(demand) in text for star in level.stars for demand in star), level.key
            assert level.brief in text or "? More" in text, level.key
            app.app.pop_screen()
            app.app.pop_screen()


async def test_a_level_of_ones_own_takes_its_census(monkeypatch):
    monkeypatch.setattr(workshop, "CENSUS_SECONDS", 1000)
    async with running() as app:
        await opened(app, mine(LEVEL.replace(", step_reward = [0, -1], success_rate = [1, 0.5]", "")))
        await app.press("left left space", "plain floor")
        await app.press("right space enter s", r"(?s)Of all 246 answers.*pieces 1 +optimal")
        await app.press("escape", "yours")


async def test_the_daily_has_five_tries_and_a_line_to_share():
    async with running() as app:
        screen = await opened(app, "daily")
        level, par = screen.level, screen.census.best
        await app.press("s", "shown once your")
        for number, (row, column) in enumerate(answers.plots(level)[:5], 1):
            await app.press("r " + keys_to_build(level, f"wall {row},{column}"))
            await app.until(lambda number=number: len(screen.play.logbook.tries) == number)
        await app.until(f"qlterm daily {datetime.date.today()}: .* par")
        line = app.app.souvenir
        await app.press("p enter", "That was practice")
        assert (str(screen.play.answer), app.app.souvenir) == (par, line)
        assert all(record.stars < 3 for record in progress.read().values())


async def test_the_clinic():
    async with running() as app:
        screen = await opened(app, find_level("clinic"))
        play = screen.play
        await app.press("enter", "probes left: 2")
        assert app.text().count("?  ") >= 20
        healthy = play.level.start.values[cause := play.patient.cause]
        keys = ["down"] * list(screen.ladders).index(cause) + ["right"] * screen.ladders[cause].index(healthy)
        await app.press(" ".join([*keys, "c"]), "(?s)points: 3.*the cause.*Cured")
        assert progress.read()["clinic"].stars == 1
        await app.press("enter", "probes left: 3 · points: 3")


async def test_the_levels_by_hand():
    async with running() as app:
        app.app.push_screen(Campaign(find_level(str(RELEASED / "02-breadcrumbs.toml"))))
        await app.until("question 1 of 10")
        rights = [str(question.right + 1) for question in app.app.screen.play.questions]
        await app.press(" enter ".join(rights), "(?s)Q-table.*Perfect")
        await app.press("escape escape g right enter", "move 0 · par")
        moves = [("left", "down", "right", "up")[action] for action in fewest_moves(app.app.screen.play.world.model)]
        await app.press(" ".join(["up", "u", *moves]), r"(?s)Q\(\d+,.\) = 0 \+ 0.5.*Perfect")
        await app.press("escape left enter", "move 0 of 100")
        await app.press(" ".join(["left", "up", "right", "down"] * 25), "The lake, as it was")


async def test_the_ending_follows_the_last_board(home):
    home.mkdir()
    (home / "progress.json").write_text(json.dumps({"format": 1, "levels": {"casino": {"stars": 2, "best": 0.7}}}))
    async with running() as app:
        await opened(app, boss := files.campaign()[-1])
        await app.press(keys_to_build(boss, boss.solution), "Perfect")
        await app.press("n", r"(?s)crossed the ice.*earned 5 of \d+ stars, and 40 penguins trained")


async def test_the_map_takes_any_number_of_levels(monkeypatch):
    shutil.copytree(files.FOLDER, "levels")
    for number in range(12):
        Path(f"levels/8{number:02}-extra{number}.toml").write_text(
            f'chapter = "More"\n{LEVEL}'.replace("Mine", f"Extra {number}")
        )
    monkeypatch.setattr(files, "FOLDER", Path("levels"))
    async with running() as app:
        await app.press("g 8 down down", r"(?s)Extra 11 +Daily lake")
        await app.pilot.click("#trail", offset=(18, 10))
        await app.until("Extra 11: walls")


@pytest.mark.parametrize("first", ["g 7 right enter", "g 7 enter"])
async def test_a_short_storm(first):
    assert await storm(0, 80, first.split()) & {"Workshop", "Ward"}


def test_walkers_move_then_all_is_still_and_quitting_keeps_the_pieces(home):
    with Terminal([QLTERM, "game", "two-gifts", "--ascii"]) as terminal:
        terminal.until("200 walkers")
        terminal.until("ooo.*\n(.*\n)*.*oo")
        terminal.until("what it learned")
        terminal.wait(0.3)
        assert terminal.meter(0.5)["bytes_per_s"] == 0
        assert terminal.output.isascii() and "pieces <=" in terminal.text()
        terminal.type(" q")
        assert terminal.exit() == 0
    assert "wall" in next(home.glob("tries/two-gifts-*.json")).read_text()
