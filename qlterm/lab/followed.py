"""A user's program as the learner on screen: its events are played one by one."""

import math
from collections import deque
from dataclasses import replace
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from qlterm.checking.books import LedgerEntry
from qlterm.checking.placing import Placement
from qlterm.checking.samples import EPSILON, UpdateSample, Worksheet
from qlterm.checking.textbook import Textbook, textbook
from qlterm.checking.verdict import TITLES, Study
from qlterm.lab import frame
from qlterm.lab.explain import ENDINGS, move_in_words, slipped
from qlterm.lab.frame import Account, Passing, Scene
from qlterm.lab.learners import Learner
from qlterm.lab.viewing import Viewing, step_of
from qlterm.learning.method import formula_parts
from qlterm.learning.policies import prefers
from qlterm.learning.presets import USUAL_GAMMA
from qlterm.learning.records import RECENT, TERMINATED, TRUNCATED
from qlterm.learning.rules import Update
from qlterm.learning.run import Run
from qlterm.recording.events import Atoms, Drift, EnvMove, Event, Place, Printed, TableWrite, Tally
from qlterm.words import counted, figure
from qlterm.worlds.model import Floats
from qlterm.worlds.world import World

MOST_PRINTED = 40_000  # letters
MOST_NAMED = 50  # cells of one step that are lit up


class Writing(NamedTuple):
    """What the latest step did to the table."""

    place: Place | None
    sample: UpdateSample | None  # of the move's own cell, or else of the first that changed
    cells: int
    textbook: Textbook | None


class Followed(Learner):
    """The program as it was at the step on screen."""

    name = "the program"

    def __init__(self, viewing: Viewing) -> None:
        self.viewing, self.ledger = viewing, viewing.ledger
        self.tally, self.recent = Tally(), deque[float](maxlen=RECENT)
        self.printed = ""
        self.tables = 1  # that have been on screen in turn
        self.epsilon: float | None = None
        self.move: EnvMove | None = None
        self._clock = 0
        self._index = -1  # of the latest move that was played
        self._writes: list[tuple[int, TableWrite]] = []  # since then
        self.placement = viewing.opinion.placement
        self.visits = np.zeros(self.placement.world.shape, np.int64)
        self.take_up(self.placement)
        self.play_to(0)

    def take_up(self, placement: Placement) -> None:
        """The examination's placement is of another ledger's tables, so it is carried over to these."""
        if placement.world.numbering == self.placement.world.numbering and placement.true == self.placement.true:
            placement = replace(placement, world=self.placement.world)
        else:
            self.visits = np.zeros(placement.world.shape, np.int64)
        if theirs := placement.sheet:
            shown = self.placement.sheet
            number = (
                shown.book.number if shown and shown.ledger is self.ledger and self._is_kin(shown, theirs) else None
            )
            book, *partners = (self.ledger.books[one.number] for one in (theirs.book, *theirs.partners))
            book = book if number is None or partners else self.ledger.books[number]
            placement = replace(placement, sheet=Worksheet(self.ledger, book, theirs.layout, partners))
        self.placement = placement
        self.q = placement.table(self._clock + 1)
        vars(self).pop("writing", None)

    @staticmethod
    def _is_kin(one: Worksheet, other: Worksheet) -> bool:
        return one.book.short_name == other.book.short_name

    @property
    def study(self) -> Study:
        """Of the table on screen. One that has yet to be examined has no rule."""
        first, sheet = self.viewing.opinion.study, self.placement.sheet
        studies = (
            one
            for one in (first, *first.others)
            if not sheet or not one.sheet or one.sheet.book.number == sheet.book.number
        )
        return next(studies, Study())

    # Playing

    @property
    def age(self) -> int:
        return self.tally.steps

    @property
    def values(self) -> Floats:
        return self.q

    @property
    def done(self) -> bool:  # type: ignore[override]
        return self.viewing.process.ended and not self.viewing.queue

    def advance(self) -> None:
        self.play_to(self.age + 1)

    def play_to(self, step: float) -> None:
        """Or as far as is known. Steps that were not recorded pass in stretches."""
        queue, step = self.viewing.queue, min(step, self.viewing.reached)
        while queue and step_of(queue[0][1]) <= step:
            self._clock, event = queue.popleft()
            self._play(event)
            vars(self).pop("writing", None)

    def _play(self, event: Event) -> None:
        match event:
            case EnvMove():
                self._moved(event)
            case TableWrite() if self._is_shown(event.table):
                self._writes.append((self._clock, event))
                self._set({cell: new for cell, _, new in event.changes})
            case Drift() if self._is_shown(event.table):
                self._set(event.cells)
            case Tally():
                self.tally, self.recent = event, deque(event.recent, RECENT)
            case Printed():
                self.printed = (self.printed + event.text)[-MOST_PRINTED:]

    def _moved(self, move: EnvMove) -> None:
        before, self.move = self.move, move
        self._index, self._writes = self._index + 1, []
        self.tally = self.tally._replace(steps=move.step)
        if before and move.time == 1 and move.step == before.step + 1 and self.tally.episodes < before.episode:
            self.tally = self.tally._replace(episodes=before.episode, earned=self.tally.earned + before.earned)
            self.recent.append(before.earned)
        shares = [value for name, value in move.numbers.items() if EPSILON.search(name) and 0 <= value <= 1]
        self.epsilon = shares[-1] if shares else self.epsilon
        state, action = self.placement.state(move.observation), self.placement.action(move.action)
        if min(state, action) >= 0:
            self.visits[state, action] += 1

    def _is_shown(self, table: int) -> bool:
        """When the program goes on to another agent like the first, so does the screen."""
        if (sheet := self.placement.sheet) is None:
            return False
        if table in [book.number for book in (sheet.book, *sheet.partners)]:
            return True
        other = replace(sheet, book=self.ledger.books[table])
        if sheet.partners or not self._is_kin(sheet, other) or table < sheet.book.number or not self.move:
            return False
        self.placement = replace(self.placement, sheet=other)
        self.q = self.placement.table(self._clock)
        self.visits[:] = 0
        self.tables += 1
        return True

    def _set(self, cells: dict[Atoms, float]) -> None:
        sheet = self.placement.sheet
        assert sheet
        for cell, value in cells.items():
            if sheet.partners:
                books = sheet.book, *sheet.partners
                value = float(np.mean(np.nan_to_num([book.value(cell, self._clock + 1) for book in books])))
            for place in self.placement.places(cell):
                self.q[place] = value if math.isfinite(value) else 0.0

    # Showing

    @property
    def latest(self) -> EnvMove | None:
        """The move of the step on screen, if that was recorded."""
        return self.move if self.move and self.move.step == self.age else None

    @cached_property
    def writing(self) -> Writing | None:
        """Three parts of a frame ask for this. It is forgotten when an event is played, or the opinion changes."""
        sheet, move = self.placement.sheet, self.latest
        if sheet is None or move is None:
            return None
        entries = [self.ledger.books[write.table].entry(clock, self._index, write) for clock, write in self._writes]
        changes = [(entry, change) for entry in entries for change in entry.changes]
        if not changes:
            return Writing(None, None, 0, self._missed(sheet, move))
        self._learn_rows(sheet)
        own = sheet.layout.cell(move)
        entry, change = next((pair for pair in changes if pair[1][0] == own), changes[0])
        cells = {cell for _, (cell, _, _) in changes}
        if len(cells) == 1 and self.study.method != "dyna-q":  # it may be stored in two goes
            entry, change = changes[-1][0], (*change[:2], changes[-1][1][2])
        sample = UpdateSample(self._index, change, entry, changes[0][0].clock)
        books = [sheet.book, *sheet.partners]
        written, *others = sorted(books, key=lambda book: book.number != entry.write.table)
        right = textbook(self.study, Worksheet(self.ledger, written, sheet.layout, others), sample)
        return Writing(entry.write.place, sample, len(cells), right if change[0] == own else None)

    def _missed(self, sheet: Worksheet, move: EnvMove) -> Textbook | None:
        """For a step that changed nothing. In a sound program that may be one of evaluation, which is no fault."""
        study, cell = self.study, sheet.layout.cell(move)
        if cell is None or sheet.partners:
            return None
        clock = self.ledger.clocks[self._index]
        old = float(np.nan_to_num(sheet.book.value(cell, clock), nan=sheet.book.blank))
        entry = LedgerEntry(clock, self._index, TableWrite(sheet.book.number, [], (), {}, False, False), [])
        right = textbook(study, sheet, UpdateSample(self._index, (cell, old, old), entry, clock))
        return right if right and (right.agrees or study.flaws) else None

    def _learn_rows(self, sheet: Worksheet) -> None:
        """Behind a program's own bins, the row of a state is known from the write that is for it."""
        if self.study.reading and not sheet.layout.timing.lag:
            for _, index, write in reversed(sheet.book.writes):
                if index < self._index:
                    break
                if index <= self._index + 1 and len(write.changes) == 1:
                    sheet.layout.learn(self.ledger.moves[index], write.changes[0][0])

    def scene(self) -> Scene:
        placement, world = self.placement, self.placement.world
        known = prefers(self.q) | self.visits.any(axis=1)
        scene = Scene(self.q.copy(), self.policy, known, self._whereabouts())
        if (move := self.latest) is None:
            return scene
        state, arrival = placement.state(move.observation), placement.state(move.arrival)
        action, writing = placement.action(move.action), self.writing
        cells = [change[0] for _, write in self._writes for change in write.changes[:MOST_NAMED]][:MOST_NAMED]
        changed = frozenset(place for cell in cells for place in placement.places(cell))
        ending = ENDINGS.get(TERMINATED if move.terminated else TRUNCATED * move.truncated, "")
        if min(state, arrival, action) < 0:
            return replace(scene, changed=changed, lines=(f"It was paid {figure(move.reward)}{ending}", ""))
        right = writing.textbook if writing else None
        return replace(
            scene,
            move=frame.Move(state, action, arrival, slipped(world, state, action, arrival), move.step),
            passing=_passing(right, state, action, arrival) if right and right.agrees else None,
            changed=changed,
            lines=(f"It {move_in_words(world, state, action, arrival, move.reward)}{ending}", ""),
            mood=_mood(world, state, action, move),
        )

    def _whereabouts(self) -> int:
        if self.move:
            return self.placement.state(self.move.arrival)
        first = self.viewing.next_move()
        return self.placement.state(first.observation) if first else -1

    def in_words(self, writing: Writing) -> tuple[str, str]:
        """What it wrote, and what the textbook would have."""
        wrote = "nothing: its table is as it was"
        if writing.sample:
            world, (cell, old, new) = self.placement.world, writing.sample.change
            names = [f"{world.label(s)},{world.view.actions[a].glyph}" for s, a in self.placement.places(cell)[:1]]
            more = f", and {counted(writing.cells - 1, 'other cell')}" * (writing.cells > 1)
            wrote = f"Q({names[0] if names else ','.join(map(str, cell))}): {figure(old)} → {figure(new)}{more}"
        if (it := writing.textbook) is None:
            return wrote, ""
        update = Update(0, 0, it.old, it.alpha, it.reward, it.future, it.new)
        return wrote, "".join(text for text, _ in formula_parts(update, it.gamma))

    @property
    def method(self) -> str:
        """The one that it is held against."""
        study = self.study
        return TITLES.get(study.meant or study.method or "", "")

    def account(self) -> Account:
        writing = self.writing
        terms = {}
        if writing and (it := writing.textbook):
            target = it.reward + it.gamma * it.future
            terms = {"reward": it.reward, "+ γ × next value": it.gamma * it.future, "= target": target}
            terms |= {"old value": it.old, f"so {self.method} gives": it.new}
            terms |= {"and the program wrote": writing.sample.change[2] if writing.sample else it.old}
        return Account(
            title=self.viewing.trial.script.name + f", table {self.tables}" * (self.tables > 1),
            about="Each update of the program is held against the textbook's, with its own α and γ.",
            terms=terms,
            in_place_of_epsilon="no variable called ε is in sight",
        )

    def as_run(self) -> Run:
        gamma = self.study.gamma
        return Run(self.placement.world, {"gamma": USUAL_GAMMA if gamma is None else gamma, "seed": 0}, self.q)


def _mood(world: World, state: int, action: int, move: EnvMove) -> Literal["calm", "won", "lost"]:
    if not (move.terminated and world.model and world.model.has_wins):
        return "calm"
    model, pair = world.model, state * world.shape[1] + action
    outcomes = slice(model.first[pair], model.first[pair + 1])
    return "won" if (model.won & (model.reward == move.reward))[outcomes].any() else "lost"


def _passing(it: Textbook, state: int, action: int, arrival: int) -> Passing | None:
    if it.new == it.old:
        return None
    return Passing(arrival, state, action, "future" if it.future else "reward", it.future or it.reward, it.old, it.new)
