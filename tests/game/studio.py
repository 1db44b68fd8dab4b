"""Tools for making a board: `python -m tests.game.studio --help`."""

import random
import time
import tomllib
from collections import Counter
from itertools import islice
from pathlib import Path

import click
import msgspec
import numpy as np

from qlterm.errors import QltermError
from qlterm.game import answers, census
from qlterm.game.files import find_level, level_files, make_level
from qlterm.game.judging import Painted, Try
from qlterm.game.kinds import KINDS
from tests.game import blind_player

MOST_PLAYED = 40_000  # answers
DRAWN = 5000  # of a board that has more


@click.group()
def studio():
    """LEVEL is a name or a file."""


def picture(squad):
    """The map, beside the typical seed's arrows, and its values or a painting's chances."""
    view, painted = squad.world.view, isinstance(squad, Painted)
    arrows = squad.policies[squad.typical].argmax(axis=1)
    values = squad.chances_of_a_win if painted else squad.trained.arrays.q[squad.typical].max(axis=1)
    for row, states in zip(view.rows, np.arange(len(arrows)).reshape(view.shape), strict=True):
        live = squad.model.live[states]
        ways = "".join("←↓→↑"[arrows[s]] if on else letter for s, on, letter in zip(states, live, row, strict=True))
        numbers = "".join(f"{values[s]:7.2f}" if on else " " * 7 for s, on in zip(states, live, strict=True))
        yield f"  {row.replace('F', '.')}   {ways.replace('F', '.')} {numbers}"


@studio.command()
@click.argument("name", metavar="LEVEL")
@click.argument("texts", metavar="ANSWER...", nargs=-1)
def show(name, texts):
    """What comes of these answers; by default, of the start and the solution."""
    level = find_level(name)
    for answer in map(level.start.read, texts or (str(level.start), level.solution)):
        attempt = Try(level, answers.check(level, answer))
        print(f"{'★' * attempt.stars or 'no star'}  {answer}")
        for team, squad in attempt.squads.items():
            measures = KINDS[level.kind].measures_in([squad.world]).items()
            print(f"  {team}", *(f"{name} {it.of(squad):.3g}" for name, it in measures if name not in ("goal", "hole")))
            print(*picture(squad), sep="\n")


@studio.command()
@click.argument("name", metavar="LEVEL")
@click.option("--most", default=3000, help="Play all answers, or a sample of this many.")
@click.option("--seeds", default=20, help="Fewer are quicker, and rougher.")
@click.option("--top", default=12)
def best(name, most, seeds, top):
    """The best answers, and how many there are with each number of stars and pieces."""
    level, began = find_level(name), time.perf_counter()
    played = play(level, most, range(seeds))
    print(f"{len(played):,} of {answers.count(level):,} answers in {time.perf_counter() - began:.1f} s")
    print("by (stars, pieces):", sorted(Counter((stars, len(answer.pieces)) for (stars, _), answer in played).items()))
    for _, answer in played[:top]:
        attempt = Try(level, answer)
        print(f"{attempt.stars}★ {answer}  |", ", ".join(it.spell(attempt.value(it)) for it in level.quantities))


def play(level, most, seeds):
    """Each answer after its progress, the best first."""
    judged, few = blind_player.progress(level, seeds), answers.count(level) <= most
    chosen = answers.every(level) if few else islice(answers.drawn(level, random.Random(0)), most)
    played = [(judged(answer), answer) for answer in chosen]
    return sorted(played, key=lambda pair: (pair[0], -len(pair[1].pieces)), reverse=True)


@studio.command()
@click.argument("file", type=Path)
@click.option("--boards", default=30)
@click.option("--swaps", default=3, help="Pairs of tiles that change places in each.")
@click.option("--most", default=1500, help="Answers to play on each.")
@click.option("--seeds", default=4)
@click.option("--seed", default=0)
def search(file, boards, swaps, most, seeds, seed):
    """Variations of a map on which three stars are rare, and the answer is a surprise.

    A piece of the answer is a surprise if it does no good alone.
    """
    data, dice = tomllib.loads(file.read_text("utf-8")) | {"solution": ""}, random.Random(seed)
    for _ in range(boards):
        tiles = list(data["world"]["map"].strip())
        for _ in range(swaps):
            one, other = dice.sample([at for at, tile in enumerate(tiles) if not tile.isspace()], 2)
            tiles[one], tiles[other] = tiles[other], tiles[one]
        try:
            level = make_level("draft", data | {"world": data["world"] | {"map": "".join(tiles)}})
        except QltermError:
            continue
        judged = blind_player.progress(level, range(seeds))
        winners = [] if judged(level.start)[0] else [a for (n, _), a in play(level, most, range(seeds)) if n == 3]
        if winners:
            answer = winners[0]
            surprises = sum(judged(answer._replace(pieces=(it,))) <= judged(level.start) for it in answer.pieces)
            rows = "/".join("".join(tiles).split())
            print(f"{rows}  {len(winners)} of {min(most, answers.count(level))}, {surprises} surprises: {answer}")


@studio.command()
@click.argument("name", metavar="LEVEL")
@click.option("--players", default=30)
def blind(name, players):
    """The chance that a blind player earns three stars in 30 tries."""
    at_random, by_steps = blind_player.chances(find_level(name), players)
    print(f"at random {at_random:.0%}, one thing at a time {by_steps:.0%}")


@studio.command("census")
@click.argument("names", metavar="[LEVEL]...", nargs=-1)
def take_census(names):
    """Write the census of these levels; by default, of all whose rules have changed."""
    for level in map(find_level, names or level_files()):
        if level.solution and (names or not census.shipped(level)):
            began, taken = (
                time.perf_counter(),
                census.take(level, MOST_PLAYED if answers.count(level) <= MOST_PLAYED else DRAWN),
            )
            census.path_of(level).write_bytes(msgspec.json.encode(taken) + b"\n")
            print(f"{level.key}: {taken.tried:,} of {taken.answers:,} in {time.perf_counter() - began:.0f} s")
            print(f"  by stars {taken.by_stars}; best", {name: it.best for name, it in taken.spreads.items()})


if __name__ == "__main__":
    studio()
