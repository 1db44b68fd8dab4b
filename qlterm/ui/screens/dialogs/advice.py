"""Help, the reason why it is not learning, and "run until"."""

from collections.abc import Iterable
from functools import partial

from qlterm.lab.commands import RunUntil, Tell
from qlterm.lab.frame import Frame, Notice
from qlterm.learning.catalog import summary
from qlterm.learning.options import checked
from qlterm.ui.keys import Deed, Key
from qlterm.ui.lines import Line, pad, span, wrap
from qlterm.ui.palette import Palette
from qlterm.ui.screens.dialogs.basic import Choice, Menu, Prompt, Reader
from qlterm.ui.screens.lab import LabScreen

TERMS = {
    "Agent": "The learner: the penguin, or @. It sees only a state's number and a reward, never the map.",
    "Environment": "The world it lives in, which answers each action with a new state and a reward.",
    "State, action": "Where the agent is, and what it can do there: a row and a column of the Q-table.",
    "Reward": "The number that the world pays for a step. The agent wants the largest sum, its return.",
    "Episode": "One attempt: from the start to a goal, a hole or the step limit.",
    "Policy": "A choice of action in each state: the arrows. The greedy one takes the highest value.",
    "Explore, exploit": "Try a random action to learn something, or take the best one known.",
    "ε epsilon": "The chance of exploring at each step.",
    "α alpha": "The step size: how far an update moves a value towards its target.",
    "γ gamma": "The discount: what a reward is worth for each step that it lies ahead.",
    "Q and V": "Q(s,a) is the return expected from taking a in s. V(s) is the best Q of s, and brightens its tile.",
    "Bellman update": "Q(s,a) moves by α towards reward + γ × V(next state). So value spreads back from a goal.",
}


def help_on(keys: Iterable[Key], palette: Palette, point: Deed) -> Reader:
    entries = [[span(f"{line.shown:>5} ", palette.accent), span(line.help, palette.text)] for line in keys if line.help]

    def text(width: int) -> list[Line]:
        cells = [pad(entry, width // 2) for entry in entries]
        half = (len(cells) + 1) // 2
        lines = [[*left, *right] for left, right in zip(cells[:half], [*cells[half:], []], strict=False)] + [[]]
        for term, meaning in TERMS.items():
            for row, line in enumerate(wrap(meaning, width - 17, palette.text)):
                lines.append([span(f"{'' if row else term:<17}", palette.bold), *line])
        return lines

    return Reader("Help", text, Choice("Explain a number on the screen", point, key="?"))


def menu_of(keys: Iterable[Key]) -> Menu:
    choices = [
        Choice(f"{line.shown:>5}  {line.help}", line.deeds[name])
        for line in keys
        if line.help and (name := line.only_key)
    ]
    return Menu("Commands", choices)


def why(frame: Frame, palette: Palette, mend: Deed) -> Reader:
    finding, extra = frame.finding, None
    if finding is None:
        paragraphs = [(_no_finding(frame), palette.text)]
    else:
        paragraphs = [(finding.line, palette.tone(finding.tone)), (finding.detail, palette.text)]
    if finding and finding.mend:
        soon = " It is being tried now: ask again in a moment." if frame.judgement and frame.judgement.trying else ""
        proof = f"The mend {'was' if finding.mend.tried else 'is'} {finding.mend.proof}.{soon}"
        paragraphs.append((proof, palette.text))
        extra = Choice(f"Mend: {finding.mend.label}", mend, key="a")
    if frame.own_table:
        paragraphs.append((summary(frame.progress.settings), palette.muted))

    def text(width: int) -> list[Line]:
        return [line for words, style in paragraphs for line in (*wrap(words, width, style), [])][:-1]

    return Reader("How good is it?" if finding and finding.tone == "good" else "Why isn't it learning?", text, extra)


def _no_finding(frame: Frame) -> str:
    if not frame.own_table:
        return "This table is solved, not learned. Press i to go back to your run."
    if not frame.world.solvable:
        return "This world has no model, so there is no exact answer to judge by. Watch the sampled score."
    if frame.judgement is None:
        return "The world is still being solved, so nothing can be said yet."
    return "No cause has been found so far. One shows here as soon as there is evidence of it."


def run_until(screen: LabScreen) -> Menu:
    def episode(text: str) -> None:
        screen.send(RunUntil("episode", checked({"episodes": text.replace(",", "")})["episodes"]))

    ask = Prompt(
        "Run until episode", "It stops as that episode ends.", episode, str(screen.frame.progress.episode + 100)
    )
    unselected = Tell(
        Notice("Select a tile first: click it, or find its row with the arrow keys.", "alarm"), pause=True
    )
    visit = unselected if screen.table.selected is None else RunUntil("visit", screen.table.selected)
    sends = screen.sends
    choices = [
        Choice(
            "the first reward, or the next", sends(RunUntil("reward")), "Where every step costs, the next goal.", "r"
        ),
        Choice("the next change of policy", sends(RunUntil("policy_change")), "Some arrow turns.", "p"),
        Choice("a visit to the selected tile", sends(visit), "Click a tile, or find its row with ↑↓.", "v"),
        Choice("episode…", partial(screen.app.push_screen, ask), "You give the number.", "e"),
        Choice(
            "an optimal policy",
            sends(RunUntil("optimal")),
            "Judged by the exact solution, which the agent never sees.",
            "o",
        ),
    ]
    return Menu("Run until", choices)
