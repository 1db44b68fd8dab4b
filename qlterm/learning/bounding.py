"""Compiled code cannot be interrupted, so a user's `while` is given a limit before it is compiled."""

import ast
import inspect
import textwrap
from types import CodeType, FunctionType

MOST_ROUNDS = 1_000_000  # of all the loops in one call
START = "rounds_of_while = 0"
COUNT = f"""
rounds_of_while += 1
if rounds_of_while > {MOST_ROUNDS}:
    raise RuntimeError("a while loop has gone round {MOST_ROUNDS:,} times in one step")
"""


def bounded(function: FunctionType) -> CodeType | None:
    """Its code with that limit, in which what it encloses is global. None if it needs none, or has no source."""
    try:
        tree = ast.parse(textwrap.dedent(inspect.getsource(function)))
    except (OSError, SyntaxError):
        return None
    loops = [node for node in ast.walk(tree) if isinstance(node, ast.While)]
    if not loops or not isinstance(definition := tree.body[0], ast.FunctionDef):
        return None
    for node, added in [(definition, START), *((loop, COUNT) for loop in loops)]:
        statements = ast.parse(added).body
        for part in (part for statement in statements for part in ast.walk(statement)):
            ast.copy_location(part, node)
        node.body[:0] = statements  # type: ignore[attr-defined]
    ast.increment_lineno(tree, function.__code__.co_firstlineno - 1)
    module = compile(tree, function.__code__.co_filename, "exec")
    return next(one for one in module.co_consts if inspect.iscode(one) and one.co_name == definition.name)
