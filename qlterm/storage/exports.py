"""Write a table for other programs."""

import csv
import io
import json

import numpy as np

from qlterm.errors import QltermError
from qlterm.storage.actions import column_name
from qlterm.worlds.model import Floats
from qlterm.worlds.world import World

FORMATS = (".csv", ".npy", ".json")
PICTURES = (".svg", ".png")  # of the board, which `ui.slides` draws


def export(q: Floats, world: World, suffix: str) -> bytes:
    """The table with every digit, so that it reads back unchanged. With one axis, it is of state values."""
    if suffix == ".npy":
        np.save(binary := io.BytesIO(), q)
        return binary.getvalue()
    if suffix == ".json":
        return ("[\n" + ",\n".join(map(json.dumps, q.tolist())) + "\n]\n").encode()
    if suffix != ".csv":
        raise QltermError(
            f"A table is exported as {', '.join(FORMATS)}; end the name with one of them. "
            f"`qlterm export` also draws the board, as {' or '.join(PICTURES)}."
        )
    writer = csv.writer(text := io.StringIO(), lineterminator="\n")
    writer.writerow(["state", *(map(column_name, world.view.actions) if q.ndim > 1 else ["value"])])
    rows = q.reshape(len(q), -1).tolist()
    writer.writerows([world.numbering.label(state), *row] for state, row in enumerate(rows))
    return text.getvalue().encode()
