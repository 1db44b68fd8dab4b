"""Where files go, and writing them so that a crash or a full disk never damages one."""

import os
import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain, count
from pathlib import Path

import platformdirs

from qlterm.errors import QltermError

# Each may refuse a write of so many bytes. `qlterm serve` adds one in a visitor's process.
guards: list[Callable[[Path, int], None]] = []


class TakenError(QltermError):
    """There is a file of that name, and it may not be replaced."""


def unused(path: Path) -> Path:
    """`path`, or else the first free one with -2, -3 and so on before its ending."""
    numbered = (path.with_stem(f"{path.stem}-{number}") for number in count(2))
    return next(free for free in chain([path], numbered) if not os.path.lexists(free))


def home() -> Path:
    """The per-user folder of autosaves and game progress."""
    return Path(os.environ.get("QLTERM_HOME") or platformdirs.user_data_path("qlterm")).expanduser()


def examples() -> Path:
    """The bundled policies: inside the package once installed, in `saves/` in a checkout."""
    packaged = Path(__file__).parent / "examples"
    return packaged if packaged.is_dir() else Path(__file__).parents[2] / "saves" / "examples"


@contextmanager
def _draft(path: Path) -> Iterator[tuple[Path, Path]]:
    """A scratch name beside the file that `path` leads to, and that file."""
    target = Path(os.path.realpath(path))
    draft = target.parent / f".{secrets.token_hex(8)}.part"
    try:
        if target.exists() and not (target.is_file() and os.access(target, os.W_OK)):
            raise QltermError(f"Cannot write {path}: it is {'read-only' if target.is_file() else 'not a file'}.")
        target.parent.mkdir(parents=True, exist_ok=True)
        yield draft, target
    except OSError as error:
        raise QltermError(f"Cannot write {path}: {error.strerror}.") from error
    finally:
        with suppress(OSError):
            draft.unlink()


def write(path: Path, data: bytes, *, replace: bool = True) -> None:
    """Write `path` all at once, or not at all. Without `replace`, even a file that has only just appeared stays."""
    for guard in guards:
        guard(path, len(data))
    with _draft(path) as (draft, target):
        with draft.open("xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if not replace:
            try:
                target.touch(exist_ok=False)  # claims the name, on any file system
            except FileExistsError:
                raise TakenError(f"{path} has appeared meanwhile, and was left as it is.") from None
        if target.exists():
            draft.chmod(target.stat().st_mode)
        draft.replace(target)


def write_new(path: Path, data: bytes) -> Path:
    """Write under `path`, or beside it if that is taken. Returns where."""
    while True:
        with suppress(TakenError):
            write(free := unused(path), data, replace=False)
            return free


def check_writable(path: Path, *, replace: bool) -> None:
    """Refuse now what would fail, or destroy a file, after the work is done."""
    with _draft(path) as (draft, target):
        if target.exists() and not replace:
            raise QltermError(f"{path} exists already. Choose another name, or add --force to replace it.")
        draft.touch()
