"""Read `.npy` and `.npz` bytes without trusting the sizes that they claim."""

import io
import math
import tokenize
import warnings
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from typing import IO, Any

import numpy as np

from qlterm.errors import QltermError
from qlterm.storage.pickles import plain, unpickle

MAX_BYTES = 256 << 20
MAX_STORED = 1 << 30  # with the arrays that are not compressed, as those of a large MDP in a save are not
DAMAGED = "The file is damaged or cut short."


def read_npy(data: bytes) -> Any:
    """The array; or, for one of Python objects, what it holds as inert data."""
    file = io.BytesIO(data)
    try:
        old = np.lib.format.read_magic(file) == (1, 0)
        read_header = np.lib.format.read_array_header_1_0 if old else np.lib.format.read_array_header_2_0
        with warnings.catch_warnings(action="ignore"):
            shape, fortran, dtype = read_header(file)
    except (ValueError, TypeError, SyntaxError, RecursionError, tokenize.TokenError) as error:
        raise QltermError(DAMAGED) from error
    if dtype.hasobject:
        return plain(unpickle(file.read()))
    if min(shape, default=0) < 0 or not dtype.itemsize or math.prod(shape) * dtype.itemsize != len(data) - file.tell():
        raise QltermError(f"{DAMAGED} It claims an array of {'x'.join(map(str, shape))} that it does not hold.")
    try:
        return np.frombuffer(data, dtype, offset=file.tell()).reshape(shape, order="F" if fortran else "C")
    except ValueError as error:
        raise QltermError(DAMAGED) from error


class Archive(Mapping[str, Any]):
    """The arrays of an `.npz`, each read when asked for."""

    FAULTS = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError)

    def __init__(self, file: IO[bytes]) -> None:
        try:
            self.zip = zipfile.ZipFile(file)
        except self.FAULTS as error:
            raise QltermError(DAMAGED) from error
        members = self.zip.infolist()
        inflated = sum(member.file_size for member in members if member.compress_type != zipfile.ZIP_STORED)
        if inflated > MAX_BYTES or sum(member.file_size for member in members) > MAX_STORED or len(members) > 1000:
            raise QltermError(
                f"The archive is too large: the limits are {MAX_STORED >> 30} GB, of which {MAX_BYTES >> 20} MB may "
                "be compressed, and 1,000 arrays."
            )
        usual = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
        self.members = {m.filename[:-4]: m for m in members if m.filename[-4:] == ".npy" and m.compress_type in usual}

    def __getitem__(self, name: str) -> Any:
        member = self.members[name]
        try:
            with self.zip.open(member) as file:
                data = file.read(member.file_size)
        except self.FAULTS as error:
            raise QltermError(DAMAGED) from error
        return read_npy(data)

    def __contains__(self, name: object) -> bool:
        return name in self.members

    def __iter__(self) -> Iterator[str]:
        return iter(self.members)

    def __len__(self) -> int:
        return len(self.members)
