"""Two players who never look at the board: one tries answers at random, and one changes one thing at a time."""

import random
from functools import cache
from itertools import islice

from qlterm.game import answers
from qlterm.game.blind import Blind
from qlterm.game.clinic import CURED, PROBES, Clinic, admit
from qlterm.game.judging import SEEDS, Try
from qlterm.game.trail import Trail

TRIES = 30


def progress(level, seeds=SEEDS):
    """What a blind player is told of an answer: its stars, and how near it is to each thing that the next asks for."""

    @cache
    def of(answer):
        attempt = Try(level, answer, seeds)
        demands = level.stars[attempt.stars] if attempt.stars < 3 else ()
        gaps = [min(0, it.rank(attempt.value(it)) - it.rank(bar)) / (abs(bar) or 1) for it, bar in demands]
        return attempt.stars, round(sum(gaps), 3)

    return of


def changed(level, answer, dice):
    """With one piece added, moved, turned or taken away, or one knob set otherwise."""
    while True:
        thing = dice.choice([*level.pieces, *level.knobs])
        if thing in level.knobs and (thing not in level.pieces or dice.random() < 0.5):
            other = answer.with_knob(thing, dice.choice(level.knobs[thing]))
        else:
            own = [piece for piece in answer.pieces if piece.name == thing]
            deed = dice.choice(["add"] * 2 * (len(own) < level.pieces[thing]) + ["move", "turn", "take"] * bool(own))
            spot = dice.choice(answers.plots(level)) if deed != "turn" else dice.choice(own).spot
            other = answer.without(dice.choice(own).spot) if deed in ("move", "take") else answer
            other = other if deed == "take" else other.with_piece(dice.choice(answers.forms(level, thing, spot)))
        if other != answer:
            return other


def at_random(level, judged, dice):
    return any(judged(answer)[0] == 3 for answer in islice(answers.drawn(level, dice, evenly=False), TRIES))


def one_thing_at_a_time(level, judged, dice):
    """It keeps each change that does no harm, and tries nothing twice while it can help it."""
    answer, seen = level.start, {level.start}
    for _ in range(TRIES):
        options = (changed(level, answer, dice) for _ in range(50))
        other = next((option for option in options if option not in seen), answer)
        seen.add(other)
        answer = other if judged(other) >= judged(answer) else answer
    return judged(answer)[0] == 3


def chances(level, players=40, seeds=SEEDS):
    """For each way of playing, the share of that many players who earn three stars."""
    judged = progress(level, seeds)
    ways = (at_random, one_thing_at_a_time)
    return [sum(way(level, judged, random.Random(n)) for n in range(players)) / players for way in ways]


def _crossing(level, dice):
    play = Blind(level, dice.random())
    while not play.over:
        play.move(dice.randrange(4))
    return play.outcome().stars == 3


def _trail(level, dice):
    play = Trail(level, dice.random())
    for _ in range(play.par):
        play.move(dice.randrange(4))
    return play.over


def _rounds(level, dice, patients):
    """It probes one setting after another at random, and gives the first cure that works, or else guesses."""
    play = Clinic(level, 0)
    for play.patient in dice.choices(patients, k=TRIES):
        play.probes, play.cure = [], None
        guesses = [(name, dice.choice(level.knobs[name])) for name in dice.sample(list(level.knobs), len(level.knobs))]
        for guess in guesses[: PROBES + 1]:
            if len(play.probes) < PROBES:
                play.probe(guess)
            if play.patient.landscape[guess] >= CURED:
                break
        if play.prescribe(guess).stars == 3:
            return True
    return False


def chance_by_hand(level, players=10):
    """For a level that is new at each replay, where a try is a whole game, or one patient."""
    dice = random.Random(0)
    if level.kind == "clinic":
        patients = [admit(level, dice) for _ in range(TRIES)]
        return sum(_rounds(level, dice, patients) for _ in range(players)) / players
    game = {"blind": _crossing, "trail": _trail}[level.kind]
    return sum(any(game(level, dice) for _ in range(TRIES)) for _ in range(players)) / players
