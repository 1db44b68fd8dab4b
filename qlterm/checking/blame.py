"""Find the line to blame, when an update is worked out over several."""

import ast
import re
from collections.abc import Iterator, Sequence

import numpy as np

from qlterm.checking.ledger import Ledger
from qlterm.checking.samples import Samples
from qlterm.recording.events import Place
from qlterm.worlds.model import Bools, Floats

Assignment = ast.Assign | ast.AugAssign | ast.AnnAssign
Function = ast.FunctionDef | ast.Module
DEEPEST = 8


def _spans(node: ast.AST, line: int) -> bool:
    return getattr(node, "lineno", 0) <= line <= (getattr(node, "end_lineno", None) or 0)


def statement_at(tree: ast.Module, line: int) -> ast.stmt | None:
    """The innermost."""
    spanning = [node for node in ast.walk(tree) if isinstance(node, ast.stmt) and _spans(node, line)]
    return spanning[-1] if spanning else None


def _function_at(tree: ast.Module, line: int) -> Function:
    functions = [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef) and _spans(node, line)]
    return functions[-1] if functions else tree


def _inputs(node: ast.AST) -> Iterator[str]:
    """The variables whose values flow into an expression. An index only says where to look."""
    if isinstance(node, ast.Name):
        yield node.id
    elif isinstance(node, ast.IfExp):
        yield from (*_inputs(node.body), *_inputs(node.orelse))
    elif not isinstance(node, ast.Subscript):
        for child in ast.iter_child_nodes(node):
            yield from _inputs(child)


def _assignments(function: Function, name: str, before: int) -> list[Assignment]:
    """Those to a variable that come before a line, the nearest first."""
    found = []
    for node in ast.walk(function):
        if isinstance(node, Assignment) and node.lineno < before and node.value:
            targets = node.targets if isinstance(node, ast.Assign) else [node.target]
            found += [node] * any(isinstance(target, ast.Name) and target.id == name for target in targets)
    return sorted(found, key=lambda node: -node.lineno)


class Blame:
    """Follows a wrong value back from the line that wrote it, for as long as a variable on the way was wrong too."""

    def __init__(self, it: Samples, wrong: Bools, rightful: Sequence[Floats], used: Floats | None) -> None:
        """`rightful` are what a variable may hold in a sound update. `used` is the next value, if that is wrong."""
        self.used = used
        self.it, self.wrong = it, wrong
        self.rightful = rightful
        self.ledger: Ledger = it.sheet.ledger

    def place(self, in_the_future: bool) -> Place | None:
        """`in_the_future` says that the fault is in the value of what comes next."""
        entry = self.it.all[int(np.flatnonzero(self.wrong)[0])].entry
        if not entry.write.stack:
            return None
        place, *callers = entry.write.stack
        tree = self.ledger.trees.get(place.file)
        if not tree or not (statement := statement_at(tree, place.line)):
            return place
        for _ in range(DEEPEST):
            function = _function_at(tree, statement.lineno)
            value = getattr(statement, "value", None) or statement
            suspects = [name for name in _inputs(value) if self._is_wrong(name)]
            sources = [node for name in suspects for node in _assignments(function, name, statement.lineno)]
            if computed := [node for node in sources if not isinstance(node.value, ast.Constant)]:
                statement = next((node for node in computed if not isinstance(node.value, ast.Name)), computed[0])
            elif suspects and callers and isinstance(value, ast.Name) and callers[0].file in self.ledger.trees:
                place = callers.pop(0)  # it only stores what it is given
                tree = self.ledger.trees[place.file]
                statement = statement_at(tree, place.line) or statement
            else:
                break
        return self._within(statement, place.file, in_the_future)

    def _is_wrong(self, name: str) -> bool:
        values = self.it.series(name)[self.wrong]
        if np.isnan(values).mean() > 0.5:
            return False

        def holds(other: Floats, share: float) -> bool:
            return bool((np.abs(values - other[self.wrong]) <= 100 * self.it.slack[self.wrong]).mean() > share)

        if self.used is not None and values.any() and holds(self.used, 0.98) and not holds(self.it.old, 0.9999):
            return True
        return bool(np.nanmin(values) < np.nanmax(values)) and not any(holds(right, 0.9) for right in self.rightful)

    def _within(self, statement: ast.stmt, file: str, in_the_future: bool) -> Place:
        """A statement may run over several lines, or leave the work to a function of the program's own."""
        value = getattr(statement, "value", None) or statement
        if isinstance(value, ast.Call) and (returned := self._returned_by(value)):
            return returned
        if in_the_future:
            calls = [node for node in ast.walk(value) if isinstance(node, ast.Call)]
            if best := [call for call in calls if "max" in ast.unparse(call.func) or "min" in ast.unparse(call.func)]:
                return Place(file, best[0].lineno)
        return Place(file, statement.lineno)

    def _returned_by(self, call: ast.Call) -> Place | None:
        """The line that works out the result, if that is a function of one statement."""
        name = ast.unparse(call.func).rpartition(".")[2]
        for file, tree in self.ledger.trees.items():
            for function in ast.walk(tree):
                if isinstance(function, ast.FunctionDef) and function.name == name:
                    body = [node for node in function.body if not isinstance(node, ast.Expr)]
                    takes_one = len([arg for arg in function.args.args if arg.arg != "self"]) != 2
                    if len(body) == 1 and isinstance(body[0], ast.Return) and takes_one:
                        return Place(file, body[0].lineno)
        return None


def line_with(ledger: Ledger, wanted: type[ast.expr | ast.stmt], pattern: str) -> Place | None:
    """The one line with a node of that kind in which the pattern is found; None if there are none or several."""
    places = {
        Place(file, node.lineno)
        for file, tree in ledger.trees.items()
        for node in ast.walk(tree)
        if isinstance(node, wanted) and re.search(pattern, ast.unparse(node))
    }
    return places.pop() if len(places) == 1 else None
