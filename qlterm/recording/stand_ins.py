"""See to it that nothing in a program waits for a person or a window, and that it starts few processes."""

import builtins
import linecache
import os
import re
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any

import numpy as np

from qlterm.recording.events import Place
from qlterm.recording.scope import called_by_the_program, here, is_own

# These only show things. If one is missing, a blank takes its place; for those that open windows, always.
FOR_SHOW = {
    *("matplotlib", "mpl_toolkits", "pylab", "seaborn", "plotly", "IPython", "ipywidgets", "tqdm", "pygame", "cv2"),
    *("imageio", "colorama", "termcolor", "tabulate", "pyvirtualdisplay", "tensorboardX", "moviepy"),
}
WINDOWS = {"tkinter", "turtle", "pyglet", "webbrowser", "wandb"}
WAITS = {"matplotlib.pyplot": ("show", "pause", "waitforbuttonpress", "ginput"), "cv2": ("imshow", "waitKey")}
RETIRED_NAMES = {"int": int, "float": float, "bool8": np.bool_, "float_": np.float64, "Inf": np.inf, "NINF": -np.inf}
MOST_ANSWERS = 100_000
MOST_PROCESSES = 32
Tell = Callable[[str, Place | None], object]


class Blank:
    """Takes any call, and shows nothing."""

    def __call__(self, *arguments: Any, **options: Any) -> "Blank":
        return self

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return _subplots if name == "subplots" else self

    def __iter__(self) -> Iterator[Any]:
        return iter(())

    def __bool__(self) -> bool:
        return False

    def __mro_entries__(self, bases: Any) -> tuple[type]:
        return (Blank,)

    def __init__(self, *arguments: Any, **options: Any) -> None:
        pass

    __getitem__ = __setitem__ = __enter__ = __add__ = __radd__ = __call__

    def __exit__(self, *error: Any) -> None:
        pass


def _subplots(nrows: int = 1, ncols: int = 1, **_: Any) -> tuple[Blank, Any]:
    axes = np.empty((nrows, ncols), object)
    axes.fill(Blank())
    return Blank(), axes.squeeze() if axes.size > 1 else Blank()


class Bar(Blank):
    """tqdm's, which also hands on what it counts."""

    def __init__(self, iterable: Iterable[Any] = (), *arguments: Any, **options: Any) -> None:
        self.iterable = iterable

    def __iter__(self) -> Iterator[Any]:
        return iter(self.iterable)

    write = staticmethod(print)


class StandIns:
    """Installs them, and is the finder and loader of the modules that it stands in for."""

    def __init__(self, tell: Tell) -> None:
        self.tell = tell
        self.blanks: set[str] = set()  # the modules that it has stood in for
        self.answers = self.processes = 0

    def install(self) -> None:
        sys.meta_path.insert(0, self)
        time.sleep = _nothing
        builtins.input = self._input
        system = os.system
        os.system = lambda command: 0 if re.match(r"(cls|clear|pause)\b", str(command)) else system(command)
        sys.addaudithook(self._count_processes)
        if hasattr(os, "fork"):
            os.register_at_fork(after_in_child=self._no_more_processes)
        missing = vars(np)["__getattr__"]
        vars(np)["__getattr__"] = lambda name: self._retired(name) if name in RETIRED_NAMES else missing(name)

    # Modules

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        top = name.partition(".")[0]
        if top not in FOR_SHOW and top not in WINDOWS:
            return None
        real = None if top in self.blanks else PathFinder.find_spec(name, path)
        if real and (top in FOR_SHOW or is_own(real.origin or "")):
            return _without_waits(real)
        if top != name and top not in self.blanks:
            return None
        if top not in self.blanks and not called_by_the_program():
            return None  # a library may well ask for what it can do without
        return ModuleSpec(name, self, is_package=True)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        top = module.__name__.partition(".")[0]
        if top not in self.blanks and top in FOR_SHOW:
            self.tell(f"imports {top}, which is not installed here, so nothing of it was shown.", here())
        self.blanks.add(top)
        vars(module)["__getattr__"] = Blank().__getattr__
        if top == "tqdm":
            vars(module).update(tqdm=Bar, tqdm_notebook=Bar, trange=lambda *ends, **_: Bar(range(*ends)))

    def _retired(self, name: str) -> Any:
        if not called_by_the_program(depth=2):
            raise AttributeError(name)
        self.tell(f"uses np.{name}, which NumPy no longer has; qlterm stood in for it.", here())
        return RETIRED_NAMES[name]

    # People

    def _input(self, prompt: object = "") -> str:
        """Enter, unless the line wants a number."""
        self.answers += 1
        if self.answers > MOST_ANSWERS:
            raise EOFError("qlterm has stopped answering.")
        place = here()
        line = linecache.getline(*place) if place else ""
        answer = "" if not re.search(r"\b(int|float)\(input", line) or " or " in line else "1"
        answer = "1000" if answer and re.search(r"(?i)episode|game|epoch|iteration", line) else answer
        print(f"{prompt}{answer}")
        self.tell(f"asks for input; qlterm {f'typed {answer}' if answer else 'pressed Enter'}.", place)
        return answer

    # Processes

    def _count_processes(self, event: str, arguments: Any) -> None:
        if event in ("os.fork", "os.forkpty", "subprocess.Popen", "os.system", "os.posix_spawn", "os.spawn"):
            self.processes += 1
            if self.processes > MOST_PROCESSES:
                raise OSError(f"qlterm lets a program start {MOST_PROCESSES} processes, and those none of their own.")

    def _no_more_processes(self) -> None:
        self.processes = MOST_PROCESSES


def _nothing(*arguments: Any, **options: Any) -> None:
    pass


def _without_waits(spec: ModuleSpec) -> ModuleSpec:
    """Once the module is loaded, its functions that wait do nothing."""
    loader: Any = spec.loader
    if loader is None or not (spec.name in WAITS or spec.name == "pygame"):
        return spec
    load = loader.exec_module

    def load_and_mend(module: Any) -> None:
        load(module)
        if spec.name == "pygame":
            module.time.wait = module.time.delay = module.time.Clock = Blank()
        for name in WAITS.get(spec.name, ()):
            setattr(module, name, lambda *arguments, **options: -1)

    loader.exec_module = load_and_mend
    return spec
