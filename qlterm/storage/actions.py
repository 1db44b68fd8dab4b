"""Recognise actions by the names that people give them in a table's header."""

import re
from collections.abc import Sequence
from typing import Any

from qlterm.errors import QltermError
from qlterm.worlds.layout import Action

SYNONYMS = [
    set(words.split())
    for words in (
        "left l west w ← < links gauche izquierda esquerda sinistra",
        "right r east e → > rechts droite derecha direita destra",
        "up u north n ↑ ^ hoch oben haut arriba cima su",
        "down d south s ↓ runter unten bas abajo baixo giù",
        "pickup pick",
        "dropoff drop",
        "stick stand stay s",
        "hit h twist",
    )
]


def action_of(label: Any, actions: Sequence[Action]) -> int | None:
    """The action that a label such as `Left`, `Q(up)`, `2` or `a_2` means."""
    text = re.sub(r"pick[\W_]*up", "pickup", str(label)[:100].lower())
    words = set(re.findall(r"[^\W\d_]+|[←→↑↓<>^]", text))
    words = {word for word in words if len(word) > 1 or not word.isalpha()} or words
    named = [
        index
        for index, action in enumerate(actions)
        if any(action.name.replace(" ", "") in group and words & group for group in SYNONYMS)
    ]
    if len(named) == 1:
        return named[0]
    number = re.fullmatch(r"(?:q|a|act|action)?[\s_(\[]*(\d{1,3})(?:\.0)?[)\]]?", text)
    return int(number[1]) if number and int(number[1]) < len(actions) else None


def is_named(label: Any, actions: Sequence[Action]) -> bool:
    return action_of(label, actions) is not None and not re.fullmatch(r"(?i)(q|a|act|action)?[\W_\d]*\d\W*", str(label))


def columns_by_name(header: Sequence[str], actions: Sequence[Action]) -> list[int] | None:
    """The column of each action; None if the header does not say."""
    # The last match wins, because an index column called `s` comes before a column for `south`.
    found = {action_of(label, actions): column for column, label in enumerate(header)}
    if all(action in found for action in range(len(actions))):
        return [found[action] for action in range(len(actions))]
    if any(is_named(label, actions) for label in header[-len(actions) :]):
        names = ", ".join(action.name for action in actions)
        raise QltermError(f"The header names only some of this world's actions, which are {names}.")
    return None
