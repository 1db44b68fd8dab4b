"""The first minute: a fresh run is paced and captioned so that it tells how learning works.

It only chooses when to hurry and when to linger, and every caption is made from what the run really did.
"""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

from qlterm.analysis.finding import percent
from qlterm.lab import until
from qlterm.lab.explain import passing_of
from qlterm.lab.pace import expected_steps
from qlterm.lab.until import Until
from qlterm.learning.run import Run
from qlterm.words import figure
from qlterm.worlds.views import WAYS

STILL = 1e-9  # steps a second
NOTHING_YET = "Nothing has paid yet, so there is nothing to learn: the table stays as it is."
EPILOGUE = "Training is over. It makes no random moves now: it follows its arrows."


class Beat(NamedTuple):
    """One stretch of the story. It ends after its seconds, or sooner at what it waits for."""

    caption: Callable[[Run], str]
    seconds: float
    speed: float = STILL  # steps a second at first...
    doubling: float = math.inf  # ...and the seconds in which that doubles
    until: Until | None = None
    slow_motion: bool = False  # the step that ended the beat before is acted out slowly
    trail: tuple[int, ...] = ()


class Story:
    """Where the telling has got to."""

    def __init__(self, run: Run) -> None:
        self.run = run  # the lab sets this whenever a beat ends
        self.found = False  # what the beat before was waiting for
        self.clock = 0.0  # seconds into this beat
        self._script = self._beats()
        self.beat = next(self._script)

    @property
    def speed(self) -> float:
        return float(self.beat.speed * 2 ** min(self.clock / self.beat.doubling, 40))

    def go_on(self, run: Run, *, found: bool) -> None:
        self.run, self.found = run, found
        self.beat, self.clock = next(self._script), 0.0

    def _beats(self) -> Iterator[Beat]:
        goal = until.reward(self.run)
        yield Beat(_opening, 6, speed=1, until=goal)
        if not self.found:
            yield Beat(_searching, 10, speed=6, doubling=0.45, until=goal)
        if self.found:
            yield Beat(_first_reward, 7, slow_motion=True)
            if self.run.holds == "q" and not self.run.method.waiting:
                yield Beat(
                    lambda _: "On it goes. Watch for a move that learns from the state it leads to.",
                    5,
                    10,
                    0.45,
                    BORROWING,
                )
                if self.found:
                    yield Beat(_borrowed, 8, slow_motion=True)
            if self.run.world.model and (self.run.world.model.path or 0) > 1:
                yield Beat(_spreading, 8, speed=20, doubling=0.6, until=WHOLE_ROUTE)
                if self.found:
                    yield Beat(_whole_route, 4, trail=route(self.run))
        left = max(1000, expected_steps(self.run) - self.run.step)
        yield Beat(_the_rest, math.inf, speed=100, doubling=7 / math.log2(left / 100))


def is_untold(run: Run) -> bool:
    """Whether all that the story would tell still lies ahead. It is of moves that lead somewhere, and their values."""
    if run.predicts or run.world.shape[0] == 1:
        return False
    return not (run.steered or run.wins or run.ending) and run.step < 100 and (run.world.has_wins or not run.step)


def _opening(run: Run) -> str:
    if run.holds == "policy":
        return "The agent knows nothing yet. The table will hold how much it prefers each move in each state."
    if (hope := run.settings.initial_q) > 0:
        return (
            "The agent knows nothing yet. The table holds its guess of the reward that each move will bring: "
            f"a hopeful {figure(hope)} at first, so it tries them all."
        )
    return "The agent knows nothing yet. For each state and move, the table holds its guess of the reward to come."


def _goal(run: Run) -> str:
    return "goal" if run.world.has_goal else "reward"


def _chance(epsilon: float) -> str:
    share = f"{epsilon:.0%}" if epsilon >= 0.01 else percent(epsilon)
    return f"ε is {epsilon:.2g}, so {share} of its moves are random"


def _searching(run: Run) -> str:
    opening = f"Faster now, until it first finds a {_goal(run)}."
    return f"{opening} It explores: {_chance(run.epsilon)}." if run.epsilon else opening


def _first_reward(run: Run) -> str:
    news = f"The first {_goal(run)}, after {run.step:,} steps!" if run.step > 1 else f"A {_goal(run)} at once!"
    last = run.last
    assert last is not None
    update = last.update
    if update is None or run.holds == "policy":
        return f"{news} The line above shows what it made of that."
    state, action = run.world.label(update.state), run.world.view.actions[update.action]
    move = f"going {action.name}" if action.glyph in WAYS else f"the move “{action.name}”"
    guess = f"the agent's guess of the reward that comes of {move} in state {state}"
    return f"{news} The table's {figure(update.new)} is now {guess}."


def _has_borrowed(run: Run) -> bool:
    """From another state's value that was learned, and is not just the table's start."""
    passing = passing_of(run)
    if passing is None or passing.term != "future" or passing.source == passing.state:
        return False
    return passing.amount != run.settings.initial_q and bool(run.visits[passing.source].any())


def _borrowed(run: Run) -> str:
    passing, last = passing_of(run), run.last
    assert passing and last
    source = run.world.label(passing.source)
    opening = "No reward, yet it learned!" if last.reward == 0 else "Not just the reward counts."
    return (
        f"{opening} It borrowed the {figure(passing.amount)} that it expects of state {source}, times γ "
        f"{run.settings.gamma:g} as that lies a step ahead. So value spreads backwards."
    )


def _spreading(run: Run) -> str:
    if run.holds == "policy":
        return "Moves that did better than usual become likelier. An arrow is a tile's favourite move."
    return (
        "The more a state is worth, the higher its number and the brighter its tile. An arrow is its best move so far."
    )


def route(run: Run) -> tuple[int, ...]:
    """The shortest way from the likeliest start to a goal that the arrows can give; empty if there is none."""
    model = run.world.model
    assert model is not None
    policy, before = run.policy, {model.likeliest_start: -1}
    for state in (frontier := [model.likeliest_start]):
        move = state, policy[state]
        if not run.visits[move] or run.q[state].min() == run.q[move]:
            continue
        ways = model.outcomes(*move)
        for way in ways.start + model.probability[ways].nonzero()[0]:
            arrival = int(model.next_state[way])
            if model.won[way]:
                states = [arrival, state]
                while before[states[-1]] >= 0:
                    states.append(before[states[-1]])
                return tuple(reversed(states))
            if arrival not in before and not model.terminated[way]:
                before[arrival] = state
                frontier.append(arrival)
    return ()


def _whole_route(run: Run) -> str:
    luck = ", if it does not slip the wrong way" if run.world.model and run.world.model.slippery else ""
    news = f"The arrows now lead all the way to the goal, in {len(route(run)) - 1} moves{luck}."
    return f"{news} Following them is called the greedy policy."


def _the_rest(run: Run) -> str:
    if not run.epsilon:
        return "The rest of training, ever faster."
    return f"It goes on exploring: {_chance(run.epsilon)}. They can cost it rewards now, or find a better way."


BORROWING = Until("a borrowed value", _has_borrowed, leaps=False)
WHOLE_ROUTE = Until("a whole route", lambda run: bool(route(run)))
