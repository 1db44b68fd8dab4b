"""Describe the exception that ended a program, while its variables can still be read."""

import linecache
import traceback
from pathlib import Path

from qlterm.recording.events import Crash, Place
from qlterm.recording.scope import is_own
from qlterm.recording.stand_ins import MOST_PROCESSES, StandIns

LONGEST_MESSAGE = 300
PAIR = "reset returns a pair, the state and a dict, and `{}` holds both. Write: state, info = env.reset()"
FIVE = "step returns five values. Write: state, reward, terminated, truncated, info = env.step(action)"


def describe(error: BaseException, stand_ins: StandIns, origin: Path) -> Crash:
    frames = [(frame, line) for frame, line in traceback.walk_tb(error.__traceback__)]
    own = [(frame, line) for frame, line in reversed(frames) if is_own(frame.f_code.co_filename)]
    stack = [Place(frame.f_code.co_filename, line) for frame, line in own]
    message = str(error)
    if isinstance(error, SyntaxError) and error.filename and error.lineno:
        stack, message = [Place(error.filename, error.lineno), *stack], error.msg
    code = linecache.getline(*stack[0]) if stack else ""
    hint = ""
    for name, value in [variable for frame, _ in own[:1] for variable in frame.f_locals.items()]:
        is_pair = type(value) is tuple and len(value) == 2 and isinstance(value[1], dict)
        if is_pair and name in own[0][0].f_code.co_names + own[0][0].f_code.co_varnames and name in code:
            hint = PAIR.format(name)
    if "too many values to unpack" in message and ".step(" in code:
        hint = FIVE
    in_ours = "qlterm" in Path(frames[-1][0].f_code.co_filename).parts[-3:-1] and not isinstance(error, SyntaxError)
    excuse = "" if _is_missing_at_home(error, origin) else _excuse(error, code, stand_ins, in_ours)
    return Crash(type(error).__name__, message[:LONGEST_MESSAGE], tuple(stack[:20]), excuse, hint)


def _is_missing_at_home(error: BaseException, origin: Path) -> bool:
    """Whether the real folder lacks what the scratch copy did."""
    if not isinstance(error, FileNotFoundError) or not isinstance(error.filename, str | Path):
        return False
    path = Path(error.filename)
    left_out = (origin / path).exists() or ((origin / path).parent.exists() and not path.parent.exists())
    return not (path.is_absolute() or "\\" in str(path) or left_out)


def _excuse(error: BaseException, code: str, stand_ins: StandIns, in_ours: bool) -> str:
    """Why the program might run well at home."""
    if isinstance(error, ImportError) or type(error).__name__ == "DependencyNotInstalled":
        return "it needs something that is not installed beside qlterm"
    if isinstance(error, MemoryError):
        return "it ran out of memory"
    if isinstance(error, OSError) and stand_ins.processes > MOST_PROCESSES:
        return "it started too many processes"
    if isinstance(error, OSError):
        return "it needs a file or a device that is not here"
    if stand_ins.answers and isinstance(error, ValueError | EOFError) and ("''" in str(error) or "input" in code):
        return "it wanted another answer than qlterm gave"
    if "Blank" in str(error) or (stand_ins.blanks & {"tkinter", "turtle", "pygame", "pyglet"}):
        return "it may need the window for which qlterm stood in"
    if isinstance(error, AttributeError) and ("gym" in str(error) or "Dated" in str(error)):
        return "it may use a part of gym for which qlterm has no stand-in"
    if in_ours and not isinstance(error, AttributeError):
        return "this happened within qlterm's stand-ins"
    return ""
