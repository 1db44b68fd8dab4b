"""Tell where a user's own rule has failed."""

from collections.abc import Callable
from copy import deepcopy
from functools import partial
from typing import Any

from qlterm.errors import QltermError
from qlterm.learning.loop import Build, compiled_loop
from qlterm.worlds.programs import located

SEARCH = 50_000  # steps
HINTS = {
    "only integers": " A memory holds floats: take int() of one to index by it.",
    "with a sequence": " A memory is an array, even if it has one number: write name[0].",
}


def with_blame(title: str, build: Build, loop: "partial[int]", last_step: int, *rest: Any) -> int:
    """Compiled code does not know its lines, so the failure is sought again in plain Python, on copies."""
    try:
        return loop(last_step, *rest)
    except Exception as error:  # a rule may raise anything
        q, _, _, cursor, *_ = loop.args
        slow = partial(compiled_loop(build._replace(interpreted=True)), *deepcopy(loop.args))
        until = min(last_step, int(cursor["step"].max()) + SEARCH)
        found = None if build.interpreted else _failure(lambda: slow(until, *rest))
        cause = str(found or error)
        hint = next((hint for sign, hint in HINTS.items() if sign in cause), "")
        table = f" Its Q has {q.shape[1]:,} states by {q.shape[2]} actions." * ("out of bounds" in cause)
        raise QltermError(f"{title} failed. {located(found or error)}.{table}{hint}") from error


def _failure(attempt: Callable[[], object]) -> Exception | None:
    try:
        attempt()
    except Exception as error:
        return error
    return None
