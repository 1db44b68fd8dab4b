"""Help, the reason why it is not learning, and "run until"."""

from collections.abc import Callable
from functools import partial

from qlterm.errors import QltermError
from qlterm.lab import until
from qlterm.lab.snapshot import Snapshot
from qlterm.learning.run import Run
from qlterm.learning.settings import checked
from qlterm.ui.dialogs.basic import Choice, Menu, Prompt, Reader
from qlterm.ui.keys import KEYS
from qlterm.ui.lines import Line, pad, span, wrap
from qlterm.ui.main import Main

TERMS = {
    "Agent": "The learner, @. It sees only a state's number and a reward, never the map.",
    "Environment": "The world it lives in, which answers each action with a new state and a reward.",
    "State, action": "Where the agent is, and what it can do there: a row and a column of the Q-table.",
    "Reward": "The number that the world pays for a step. The agent wants the largest sum, its return.",
    "Episode": "One attempt: from the start to a goal, a hole or the step limit.",
    "Policy": "A choice of action in each state: the arrows. The greedy one takes the highest value.",
    "Explore, exploit": "Try a random action to learn something, or take the best one known.",
    "ε epsilon": "The chance of exploring at each step.",
    "α alpha": "The step size: how far an update moves a value towards its target.",
    "γ gamma": "The discount: what a reward is worth for each step that it lies ahead.",
    "Q and V": "Q(s,a) is the return expected from taking a in s. V(s) is the best Q of s, and shades its tile.",
    "Bellman update": "Q(s,a) moves by α towards reward + γ × V(next state). So value spreads back from a goal.",
}


def show_help(main: Main) -> None:
    palette = main.palette

    def text(width: int) -> list[Line]:
        keys = [(key.key, key.help) for key in KEYS] + [("↑↓", "Select a row; esc lets go")]
        cells = [pad([span(f"{key:>5} ", palette.accent), span(does, palette.text)], width // 2) for key, does in keys]
        half = (len(cells) + 1) // 2
        lines = [[*left, *right] for left, right in zip(cells[:half], [*cells[half:], []], strict=False)] + [[]]
        for term, meaning in TERMS.items():
            for row, line in enumerate(wrap(meaning, width - 17, palette.text)):
                lines.append([span(f"{term * (row == 0):<17}", palette.bold), *line])
        return lines

    main.app.push_screen(Reader("Help", text))


def commands(main: Main) -> None:
    choices = [Choice(f"{key.key:>5}  {key.help}", partial(main.press, key.key)) for key in KEYS]
    main.app.push_screen(Menu("Commands", choices))


def why(main: Main) -> None:
    palette, run, verdict = main.palette, main.shot.run, main.shot.verdict
    finding = verdict.finding if verdict else None

    def text(width: int) -> list[Line]:
        if finding is None:
            paragraphs = [(_no_finding(main.shot), palette.text)]
        else:
            paragraphs = [(finding.line, palette.tone(finding.tone)), (finding.detail, palette.text)]
        if finding and finding.mend:
            soon = " It is being tried now: ask again in a moment." if verdict and verdict.trying else ""
            paragraphs.append(
                (f"The mend {'was' if finding.mend.tried else 'is'} {finding.mend.proof}.{soon}", palette.text)
            )
        if not main.shot.solving:
            paragraphs.append((run.settings.summary(), palette.muted))
        return [line for words, style in paragraphs for line in (*wrap(words, width, style), [])][:-1]

    mend = Choice(f"Mend: {finding.mend.label}", main.do_mend, key="a") if finding and finding.mend else None
    main.app.push_screen(
        Reader("How good is it?" if finding and finding.tone == "good" else "Why isn't it learning?", text, mend)
    )


def _no_finding(shot: Snapshot) -> str:
    if shot.solving:
        return "This table is solved, not learned. Press i to go back to your run."
    if shot.run.world.model is None:
        return "This world has no model, so there is no exact answer to judge by. Watch the sampled score."
    if shot.verdict is None:
        return "The world is still being solved, so nothing can be said yet."
    return "No cause has been found so far. One shows here as soon as there is evidence of it."


def run_until(main: Main) -> None:
    selected = main.table.selected

    def go(make: Callable[[Run], until.Until]) -> None:
        main.send(lambda lab: lab.run_until(make))

    def visit(run: Run) -> until.Until:
        if selected is None:
            raise QltermError("Select a tile first: click it, or find its row with the arrow keys.")
        return until.visit(run, selected)

    def episode(text: str) -> None:
        number = checked({"episodes": text.replace(",", "")})["episodes"]
        go(partial(until.episode, number=number))

    ask = Prompt("Run until episode", "It stops as that episode ends.", episode, str(main.shot.run.episode + 100))
    choices = [
        Choice(
            "the first reward, or the next", partial(go, until.reward), "Where every step costs, the next goal.", "r"
        ),
        Choice("the next change of policy", partial(go, until.policy_change), "Some arrow turns.", "p"),
        Choice("a visit to the selected tile", partial(go, visit), "Click a tile, or find its row with ↑↓.", "v"),
        Choice("episode…", partial(main.app.push_screen, ask), "You give the number.", "e"),
        Choice(
            "an optimal policy",
            partial(go, until.optimal),
            "Judged by the exact solution, which the agent never sees.",
            "o",
        ),
    ]
    main.app.push_screen(Menu("Run until", choices))
