"""The kinds of play in which one sets something up, and then lets the penguins loose."""

from qlterm.errors import QltermError
from qlterm.game import answers, measures
from qlterm.game.answers import Spot
from qlterm.game.goals import Measure
from qlterm.game.judging import WORLD_KNOBS
from qlterm.game.level import Level, Play, model_of
from qlterm.game.logbook import Logbook, Logged
from qlterm.game.pieces import Answer
from qlterm.worlds.views import FLOOR, MapView
from qlterm.worlds.world import World

MOST_UNDONE = 200


class Building(Play):
    """Place pieces, and turn knobs."""

    measures = measures.OF_LEARNERS

    def __init__(self, level: Level) -> None:
        super().__init__(level)
        self.history = [level.start]  # the last is the answer on the board
        self.undone: list[Answer] = []
        self.logbook = Logbook(level)

    @classmethod
    def measures_in(cls, worlds: list[World]) -> dict[str, Measure]:
        return measures.of_tiles(worlds) | cls.measures

    @classmethod
    def check(cls, level: Level) -> None:
        if not level.knobs and not level.pieces:
            raise QltermError(f"A {level.kind} level needs a knob to turn, under [knobs], or pieces, under [pieces].")
        if (level.pieces or level.knobs.keys() & WORLD_KNOBS) and not isinstance(level.world.view, MapView):
            raise QltermError("Pieces, and knobs that change the world, need a lake, a cliff or a grid.")
        if level.pieces and not answers.plots(level):
            raise QltermError("The map has no plain floor on which to place a piece.")
        if ("arrow" in level.pieces) != issubclass(cls, Painting):
            raise QltermError("A paint level, and no other, has the piece arrow.")
        answers.check(level, level.start)
        answers.check(level, level.start.read(level.solution))

    @property
    def answer(self) -> Answer:
        return self.history[-1]

    def first_plot(self) -> int | None:
        """The state nearest to the start on which a piece can go; None if there are no pieces."""
        plots, (row, column) = (
            answers.plots(self.level),
            self.level.world.view.spot(model_of(self.level.world).likeliest_start),
        )
        nearest = min(plots, key=lambda spot: abs(spot[0] - row) + abs(spot[1] - column), default=None)
        return None if nearest is None else answers.state_of(self.level, nearest)

    @property
    def weighs_endings(self) -> bool:
        """Whether it helps to see what each ending is worth by the shortest way."""
        return self.level.shows in ("walkers", "payouts") and len(self.level.teams) == 1

    # From one day to the next

    def resume(self) -> None:
        self.logbook.open()
        if len(self.history) == 1 and self.logbook.edits:
            self.history = self.logbook.edits

    def keep(self, logged: Logged | None = None) -> None:
        self.logbook.keep(self.history, logged)

    @property
    def finished(self) -> bool:
        """Whether the tries that count are used up, or one of them earned every star."""
        counted = self.logbook.counted
        return len(counted) == self.level.tries or any(logged.stars == len(self.level.stars) for logged in counted)

    def last_tried(self) -> Answer:
        """The answer on the board if that was tried, else the latest that was, or else the level's own start."""
        tried = [self.level.start.read(logged.answer) for logged in self.logbook.tries[-1:]]
        return self.answer if self.logbook.has(self.answer) else [self.level.start, *tried][-1]

    def neighbour(self, by: int) -> Logged:
        """The try before or after the one on the board. From an answer that is yet to be tried, the latest."""
        return self._beside(self.logbook.tries, by)

    def next_best(self) -> Logged:
        """Each that is the best in some score, in turn."""
        return self._beside(self.logbook.bests(), 1)

    def _beside(self, tries: list[Logged], by: int) -> Logged:
        if not tries:
            raise QltermError("You have made no try yet.")
        here = next((index for index, logged in enumerate(tries) if logged.answer == str(self.answer)), None)
        return tries[min(by, 0) if here is None else (here + by) % len(tries)]

    # Edits

    def change(self, answer: Answer) -> None:
        if answer != self.answer:
            self.history, self.undone = [*self.history[-MOST_UNDONE:], answer], []

    def undo(self) -> None:
        if len(self.history) == 1:
            raise QltermError("There is nothing to undo.")
        self.undone.append(self.history.pop())

    def redo(self) -> None:
        if not self.undone:
            raise QltermError("There is nothing to redo.")
        self.history.append(self.undone.pop())

    def in_hand(self, name: str) -> int:
        return self.level.pieces[name] - self.answer.placed(name)

    def place(self, name: str, spot: Spot) -> None:
        """Put that piece there. If it is there already, turn it, and after its last turn pick it up."""
        if spot not in answers.plots(self.level):
            raise QltermError(self.no_place(spot))
        forms, there = answers.forms(self.level, name, spot), self.answer.at(spot)
        if there == forms[-1]:
            self.change(self.answer.without(spot))
        elif there in forms:
            self.change(self.answer.with_piece(forms[forms.index(there) + 1]))
        elif self.in_hand(name):
            self.change(self.answer.with_piece(forms[0]))
        else:
            raise QltermError(f"You have no {name} left. Take one back first, with x.")

    def no_place(self, spot: Spot) -> str:
        tiles = [team.world.view.tile(*spot, 0) for team in self.level.teams]
        tile = next(tile for tile in tiles if tile != FLOOR)
        if tile.sprite == "stones":
            return "These are stones: penguins walk on them, but pieces go on plain floor."
        name = f"the {tile.label}" if tile.label.isalpha() else "a start" if tile.kind == "start" else "taken"
        return f"Pieces go on plain floor, and {'in one map ' * (len(set(tiles)) > 1)}this is {name}."

    def turn(self, name: str, by: int, around: bool = False) -> None:
        """Choices go round, and numbers stop at their ends unless they go `around` too."""
        values = self.level.ladder(name)
        named = isinstance(values[0], str)
        index = values.index(self.answer.values[name]) + by
        index = index % len(values) if named or around else max(0, min(index, len(values) - 1))
        self.change(self.answer.with_knob(name, values[index]))


class Painting(Building):
    """Turn the arrows of a policy, which starts as the shortest way."""

    measures = measures.OF_PAINTINGS

    @classmethod
    def check(cls, level: Level) -> None:
        if len(level.pieces) > 1:
            raise QltermError("A paint level has no piece but arrow.")
        super().check(level)

    weighs_endings = False

    def no_place(self, spot: Spot) -> str:
        return "The penguin never moves from here."
