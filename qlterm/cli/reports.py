"""A policy in print: its arrows, its scores and its finding."""

import re
import shlex
from pathlib import Path
from typing import Any

import numpy as np

from qlterm.analysis.exact import Exact
from qlterm.analysis.finding import Finding
from qlterm.analysis.prediction import Premises, true_values
from qlterm.api.policy import Policy, evaluate
from qlterm.cli.output import console, say
from qlterm.errors import printable
from qlterm.learning.catalog import summary
from qlterm.learning.policies import prefers
from qlterm.learning.settings import spelled_option
from qlterm.worlds.bins import spelled_cut
from qlterm.worlds.catalog import open_world
from qlterm.worlds.layouts import AxesView, BinnedView, GraphView
from qlterm.worlds.model import Bools, Ints
from qlterm.worlds.names import BUILT_IN
from qlterm.worlds.options import WorldOptions
from qlterm.worlds.views import ArmsView, LineView, LotsView, View
from qlterm.worlds.world import World

LISTED = 25  # states
MOST_LAYERS = 4  # that are all printed
TONES = {"good": "green", "calm": "", "alarm": "yellow"}
MARKS = {"hole": "H", "goal": "G", "lure": "$", "wall": "#", "cliff": "C", "void": " "}


def show_training(policy: Policy) -> None:
    run, settings = policy.run, policy.settings
    say(f"{run.method.title} on {policy.world.title}, seed {settings.seed}", "bold")
    say(summary(settings), "dim")
    ending = "the table stopped changing" if run.ending == "tolerance" else "the budget was spent"
    say(f"{policy.episodes:,} episodes, {policy.steps:,} steps, {policy.seconds:.2f} s: {ending}.")
    if run.predicts:
        show_estimates(policy)
        return
    show_arrows(policy)
    if exact := policy.exact:
        show_exact(exact, policy)
    else:
        found = evaluate(policy)
        how = "In the real environment" if policy.world.dynamics.compiled else "Sampled, as this world has no model"
        say(
            f"{how}: mean reward {found.mean_reward:.3f} over {found.episodes:,} episodes"
            f", with a step limit of {policy.world.max_steps:,}"
        )


def show_estimates(policy: Policy) -> None:
    """A fixed policy's values, beside the true ones."""
    world, truth = policy.world, true_values(Premises.of(policy.run))
    states = np.flatnonzero(policy.run.known if truth is None else ~np.isnan(truth)).tolist()
    say(f"\n  {'state':>12}{'value':>12}{'' if truth is None else 'true':>12}".rstrip(), "dim")
    for state in states[:LISTED]:
        true = "" if truth is None else decimals(round(truth[state], 9))
        say(f"  {world.label(state):>12}{decimals(policy.v[state]):>12}{true:>12}".rstrip())
    if len(states) > LISTED:
        say(f"  … and {len(states) - LISTED:,} more: --out values.csv gives them all.", "dim")


def _show_choices(policy: Policy) -> None:
    """Of a world that has too many actions for a sign each."""
    view, choices = policy.world.view, policy.run.policy
    if isinstance(view, ArmsView):
        say(f"  {'arm':>4}{'pulls':>12}{'value':>10}{'true':>10}", "dim")
        for arm, mean in enumerate(view.means):
            say(f"  {arm:>4}{policy.run.visits[0, arm]:>12,}{policy.q[0, arm]:>10.3f}{mean:>10.3f}")
    else:
        signs = [view.actions[choices[at]].glyph if policy.run.known[at] else "·" for at in view.page(0).ravel()]
        width = view.shape[1] if isinstance(view, LotsView) else 20
        for at in range(0, len(signs), width):
            say(
                f"  {policy.world.label(view.page(0).ravel()[at]):>5} │"
                + "".join(f"{sign:>3}" for sign in signs[at : at + width])
            )
    say()


def show_arrows(policy: Policy) -> None:
    view = policy.world.view
    known = policy.run.known & prefers(policy.q)
    choices = policy.run.policy
    say()
    if isinstance(view, ArmsView | LotsView) or (isinstance(view, LineView) and len(view.actions) > 2):
        _show_choices(policy)
        return
    if isinstance(view, GraphView):
        for at in np.flatnonzero(known).tolist():
            say(f"  {view.labels[at]:>{max(map(len, view.labels))}}  {view.actions[choices[at]].name}")
        say()
        return
    if isinstance(view, BinnedView):
        say(f"  {view.spans}\n", "dim")
        return
    if 2 * view.shape[1] + 6 > max(console.width, 140) or view.shape[0] > 70:
        say("  (The map is too large to print: `qlterm play` scrolls over it.)\n", "dim")
        return
    layers = view.layers[:, 0, 0].tolist() if isinstance(view, AxesView) else []
    for state in layers if 0 < len(layers) <= MOST_LAYERS else [max(policy.run.state, 0)]:
        _show_page(view, state, known, choices)


def _show_page(view: View, state: int, known: Bools, choices: Ints) -> None:
    margin = 3 if view.row_names else 0
    if view.column_names:
        say(" " * (2 + margin) + " ".join(name.ljust(1) for name in view.column_names), "dim")
    for row, states in enumerate(view.page(state)):
        glyphs = [
            MARKS.get(view.tile(row, column, state).kind) or (view.actions[choices[at]].glyph if known[at] else "·")
            for column, at in enumerate(states)
        ]
        say("  " + (view.row_names[row].rjust(2) + " " if margin else "") + " ".join(glyphs).rstrip())
    say(f"  {view.caption(state)}\n" if view.caption(state) else "", "dim")


def show_exact(exact: Exact, policy: Policy) -> None:
    say(f"{'Exact':<16}{'success':>9}{'return':>11}{f'value (γ {policy.settings.gamma:g})':>18}", "dim")
    for name, success, gain, value in (
        ("fixed policy" if policy.run.predicts else "greedy policy", exact.success, exact.expected_return, exact.value),
        ("optimal policy", exact.optimal_success, exact.optimal_return, exact.optimal_value),
    ):
        wins = "–" if success is None else f"{success:.4f}"
        say(f"{name:<16}{wins:>9}{decimals(gain):>11}{'unbounded' if value is None else f'{value:.6g}':>18}")
    say(f"{'ceiling':<25}{decimals(exact.ceiling_return):>11}   within {policy.world.max_steps:,} steps")


def decimals(value: float) -> str:
    """Four of them, in at most ten characters; a small value is never shown as 0."""
    return f"{value:.4f}" if value == 0 or 1e-3 <= abs(value) < 1e4 else f"{value:.4g}"


def show_finding(finding: Finding | None, world: list[str], file: Path | None) -> None:
    """`world` is how the world was named, with its options; `file` holds the table."""
    if finding is None:
        return
    say("\n" + finding.line, TONES[finding.tone])
    if finding.cause not in ("ceiling", "optimal", "exact", "solved"):
        console.print(printable(finding.detail))
    if mend := finding.mend:
        options = flags(mend.changes | mend.for_world)
        for at in sorted((world.index(word) for word in options if word[:2] == "--" and word in world), reverse=True):
            world = world[:at] + world[at + 2 :]
        source = world if mend.afresh or file is None else [*world, "--resume", str(file)]
        command = f": {shlex.join(['qlterm', 'train', *source, *options])}" if source or not file else "."
        say(f"To {mend.label}{command}")
        say("That is untried." if not mend.tried else f"That was {mend.proof}.", "dim")


def world_words(policy: Policy, world: str | None, options: dict[str, Any]) -> list[str]:
    """The words that name the policy's world. A map inside a save has none, but `--resume` finds it."""
    recipe = policy.world.recipe
    if world is not None:
        given = {name: options.get(name) for name in WorldOptions.__annotations__}
        return [recipe.name if world.startswith("random:") else world, *flags(given | _own_cut(policy.world, world))]
    if recipe.name not in (*BUILT_IN, recipe.env_id) and not re.fullmatch(r"random:\d+:\d+", recipe.name):
        return []
    usual = open_world(recipe.name).recipe.args
    own = {name: value for name, value in recipe.args.items() if usual.get(name) != value}
    given = {"env_args": own, "max_steps": recipe.max_steps, "reset_options": recipe.reset_options}
    return [
        recipe.name,
        *flags(given | {"action_mask": recipe.action_mask or None} | _own_cut(policy.world, recipe.name)),
    ]


def _own_cut(world: World, name: str) -> dict[str, str]:
    """Its bins and ranges, where they are not known to be the usual ones. They may have come with a table."""
    if not world.numbering.ranges:
        return {}
    usual = ("", "") if world.recipe.foreign else spelled_cut(open_world(name).numbering)
    named = zip(("bins", "ranges"), spelled_cut(world.numbering), usual, strict=True)
    return {option: own for option, own, theirs in named if own != theirs}


def flags(options: dict[str, Any]) -> list[str]:
    """Options as they would be typed."""
    words = []
    for name, value in options.items():
        spelled = spelled_option(name)
        if name in ("env_args", "reset_options"):
            words += [f"--{spelled[:-1]}={key}={item}" for key, item in (value or {}).items()]
        elif isinstance(value, bool):
            words.append(f"--{spelled}" if value else f"--no-{spelled}")
        elif value is not None:
            words += [f"--{spelled}", str(value)]
    return words
