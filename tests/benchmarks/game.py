"""The game: how far a blind player gets, how soon a verdict comes, and a year of daily lakes."""

import datetime
import random
import time
from itertools import islice
from pathlib import Path
from statistics import median

from joblib import Parallel, delayed

from qlterm.game import answers, census, clinic
from qlterm.game.daily import daily_lake
from qlterm.game.files import campaign, find_level
from qlterm.game.judging import Try
from qlterm.game.verdict import Verdict
from tests.benchmarks.common import heading, row, seconds
from tests.game import blind_player
from tests.pilot import keys_to_build
from tests.ssh import openssh, ssh
from tests.terminal import QLTERM, Terminal

PLAYERS = 20


def blind_chances(name):
    level = find_level(name)
    return blind_player.chances(level, PLAYERS) if level.solution else [blind_player.chance_by_hand(level, PLAYERS)] * 2


def boards():
    heading("Board", "Answers", "With three stars", "Blind, at random", "Blind, one change at a time")
    levels = campaign()
    totals = Parallel(-1)(delayed(blind_chances)(level.key) for level in levels)
    for level, chances in zip(levels, totals, strict=True):
        facts = "", ""
        if found := census.shipped(level):
            winners = found.by_stars[3] if found.complete else f"{found.by_stars[3]} of {found.tried:,} drawn"
            facts = f"{found.answers:,}", winners
        row(level.title, *facts, *(f"{chance:.0%}" for chance in chances))
    row(f"Boards won, of {len(totals)}", "", "", *(f"{sum(one):.1f}" for one in zip(*totals, strict=True)))
    row("With the better way on each", "", "", "", f"{sum(map(max, totals)):.1f}")


def verdicts():
    times = []
    for level in filter(lambda level: level.solution, campaign()):
        Verdict(level, level.start)  # which loads its loops
        tried = [level.start.read(level.solution), *islice(answers.drawn(level, random.Random(0)), 10)]
        times += [seconds(lambda level=level, answer=answer: Verdict(level, answer)) for answer in tried]
    row("A verdict, median and slowest of 11 on each board", f"{median(times):.2f} s, {max(times):.2f} s")


def dailies():
    times, shares, three, again, before = [], [], 0, 0, None
    for day in range(365):
        began = time.perf_counter()
        level, found = daily_lake(datetime.date(2027, 1, 1) + datetime.timedelta(day))
        times.append(time.perf_counter() - began)
        par = level.start.read(found.best)
        assert found.complete and (Try(level, level.start).stars, Try(level, par).stars) == (0, 3)
        again += bool(before and {piece.spot for piece in before.pieces} & set(answers.plots(level)))
        before = par
        shares.append(found.by_stars[3] / found.answers)
        three += len(par.pieces) == 3
    row("The daily lakes of 2027, median and slowest", f"{median(times):.2f} s, {max(times):.2f} s")
    row("Answers that make par, median and most", f"{median(shares):.1%}, {max(shares):.1%}")
    row("Days whose best answer needs all three walls", f"{three} of 365")
    row("Days on which any wall of yesterday's best can be placed", again)


def on_screen(folder):
    boss = campaign()[-1]
    with openssh(folder) as (port, key):
        command = f"QLTERM_HOME={folder} COLORTERM=truecolor {QLTERM}"
        with Terminal([*ssh(port, key, "-t"), command]) as terminal:
            terminal.until("PAUSED")
            terminal.press("n", r"step 1\b")
            row("Over SSH: g, until the map shows", f"{1000 * terminal.press('g', 'First Steps'):.0f} ms")
            terminal.press("7 right enter", "what it learned")
            terminal.wait(1)
            edits = [
                terminal.press("space", f"{name} ×{boss.pieces[name] - 1 + n % 2}")
                for name in ["wall"]
                for n in range(10)
            ]
            row("Placing a piece on the last board, median", f"{1000 * median(edits):.0f} ms")
            for name in keys_to_build(boss, boss.solution).split()[:-1]:
                terminal.key(name)
            terminal.wait(2)
            row("Enter, until its verdict shows", f"{1000 * terminal.press('enter', 'Perfect'):.0f} ms")
            row("While its 400 walkers move", f"{terminal.meter(3)['bytes_per_s'] / 1000:.1f} kB/s")
            terminal.until("what it learned")
            terminal.wait(2)
            idle = terminal.meter(5)
            row("Afterwards", f"{idle['bytes_per_s']} bytes a second")


def main(folder: Path):
    boards()
    heading("Otherwise", "Measured")
    verdicts()
    dailies()
    level, dice = find_level("clinic"), random.Random(0)
    times = [seconds(lambda: clinic.admit(level, dice)) for _ in range(20)]
    row("A new patient, median and slowest of 20", f"{median(times):.2f} s, {max(times):.2f} s")
    on_screen(folder)
