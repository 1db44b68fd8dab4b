"""Follow everything that might be the table, as the program changes, grows and replaces it."""

import random
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from types import FrameType
from typing import Any

from qlterm.recording.events import Change, Drift, Event, Found, Place, TableWrite
from qlterm.recording.mirrors import Mirror, is_frame, mirror_of, plant
from qlterm.recording.scope import Candidate, candidates, numbers_in, own_frames, place_of

MOST_TRACKS = 24  # at a time
MOST_FOUND = 200
SHORT_LIFE = 3  # episodes. A table that is replaced sooner has been reset; one that lasts longer was a run of its own.


@dataclass(eq=False)
class Track:
    """One candidate, and the copy that tells what has changed in it."""

    number: int
    candidate: Candidate
    mirror: Mirror
    born: int  # the episode in which it last became another object
    replaced: bool = False  # since it was last looked at
    located: bool = False  # a line has been seen to write to it


def is_called(names: Iterable[str], wanted: str) -> bool:
    """`Q` fits `agent.Q` too."""
    return any(name == wanted or name.endswith(f".{wanted.removeprefix('self.')}") for name in names)


class Tracks:
    """Turns changes in the candidates into events."""

    def __init__(self, emit: Callable[[Event], object], only: str | None = None) -> None:
        self.emit, self.only = emit, only
        self.given: Candidate | None = None  # the table, where the program itself has named it
        self.all: list[Track] = []
        self.found = self.episode = 0
        self._refused: set[str] = set()  # the names of what turned out to be no table
        self._dice = random.Random(0)

    def search(self, frames: list[FrameType]) -> bool:
        """Take up new candidates, and let go of those that are gone. True if a new one has anything in it."""
        present = candidates(frames) if not self.given else [] if self.all else [self.given]
        if self.only:
            present = [one for one in present if is_called(one.names, self.only)]
        fresh = {id(one.thing): one for one in present if one.names[0] not in self._refused}
        gone = []
        for track in () if self.given else self.all:
            if same := fresh.pop(id(track.candidate.thing), None):
                track.candidate = same
            else:
                gone.append(track)
        filled = False
        for candidate in fresh.values():
            if heir := next((track for track in gone if self._goes_on(track, candidate)), None):
                gone.remove(heir)
                heir.candidate, heir.born = candidate, self.episode
                heir.replaced = True
            elif len(self.all) - len(gone) < MOST_TRACKS and self.found < MOST_FOUND:
                self._add(candidate)
                filled |= len(candidate.thing) > 0
        # One that is out of sight may be back, as when agents take turns, so it makes way only when it must.
        for track in gone[: max(0, len(self.all) - MOST_TRACKS // 2)]:
            self.all.remove(track)
        return filled

    def _goes_on(self, track: Track, candidate: Candidate) -> bool:
        named_alike = candidate.names[0] == track.candidate.names[0] and track.mirror.suits(candidate.thing)
        return named_alike and (self.episode - track.born <= SHORT_LIFE or not len(track.candidate.thing))

    def _add(self, candidate: Candidate) -> None:
        try:
            mirror = mirror_of(candidate.thing)
            cells = {cell: new for cell, _, new in mirror.changes(candidate.thing)}
        except Exception:  # it only looked like a table, and may hold anything
            self._refused.add(candidate.names[0])
            return
        self.all.append(Track(self.found, candidate, mirror, self.episode))
        self.emit(Found(self.found, tuple(candidate.names), mirror.start, mirror.integers))
        self.emit(Drift(self.found, cells))
        self.found += 1

    def _changes(self, track: Track) -> list[Change]:
        candidate = track.candidate
        try:
            now = candidate.fetch()
            if now is not candidate.thing and self._is_heir(track, now):
                track.candidate, track.replaced = candidate._replace(thing=now), True
                track.born = self.episode
            return track.mirror.changes(track.candidate.thing)
        except Exception:  # as in `_add`
            self._refused.add(candidate.names[0])
            self.all.remove(track)
            return []

    def _is_heir(self, track: Track, thing: Any) -> bool:
        """A DataFrame is made anew whenever it grows."""
        goes_on = self.episode - track.born <= SHORT_LIFE or is_frame(thing) or self.given is not None
        return goes_on and track.mirror.suits(thing) and not any(other.candidate.thing is thing for other in self.all)

    def look(self, tracks: Iterable[Track], frame: FrameType | None, line: int = 0) -> list[Track]:
        """Record what has changed in those, as the work of that line if there is one. Returns those that have."""
        changed = []
        for track in list(tracks):
            if changes := self._changes(track):
                frames = own_frames(frame)
                stack = (Place(frames[0].f_code.co_filename, line), *map(place_of, frames[1:])) if line else ()
                self.emit(
                    TableWrite(
                        track.number, changes, stack, numbers_in(frames), track.replaced, track.mirror.shared_rows
                    )
                )
                track.located |= bool(line)
                changed.append(track)
            track.replaced = False
        return changed

    def catch_up(self) -> None:
        """After a time without looking."""
        for track in list(self.all):
            if changes := self._changes(track):
                self.emit(Drift(track.number, {cell: new for cell, _, new in changes}))
            track.replaced = False

    def plant(self, blanks: dict[str, float]) -> None:
        self.catch_up()  # so that what a new cell holds by default is seen first
        for track in self.all:
            if (blank := blanks.get(track.candidate.names[0])) is not None:
                plant(track.candidate.thing, blank, self._dice)
        self.catch_up()
