"""An MDP inside a save, as plain arrays."""

import zipfile
from typing import IO

import numpy as np

from qlterm.storage.arrays import Archive
from qlterm.worlds.listing import plain_model
from qlterm.worlds.mdp import MDP

# By name, the kind of number that each holds. All but the first two go by outcome.
KINDS = {"first": "i", "start": "f", "probability": "f", "next_state": "i", "reward": "f", "terminated": "b"}


def append(file: IO[bytes], process: MDP) -> None:
    """Not compressed: that would take a large one's autosave from a second to half a minute."""
    arrays = {name: getattr(process.model, name) for name in KINDS}
    arrays |= {"states": np.array(process.state_names, str), "actions": np.array(process.action_names, str)}
    with zipfile.ZipFile(file, "a") as archive:
        for name, array in arrays.items():
            with archive.open(f"mdp.{name}.npy", "w") as member:
                np.save(member, array)


def is_in(archive: Archive) -> bool:
    return "mdp.first" in archive


def read(archive: Archive) -> MDP:
    """Raises ValueError unless the arrays fit together. `MDP` checks what they hold."""
    arrays = {name: archive[f"mdp.{name}"] for name in KINDS}
    first, start, *by_outcome = arrays.values()
    if any(arrays[name].ndim != 1 or arrays[name].dtype.kind != kind for name, kind in KINDS.items()):
        raise ValueError("bad MDP")
    in_order = len(first) > len(start) > 0 == first[0] and (first[1:] >= first[:-1]).all()
    if not in_order or (len(first) - 1) % len(start) or {len(array) for array in by_outcome} != {first[-1]}:
        raise ValueError("bad MDP")
    return MDP(plain_model(**arrays), states=archive["mdp.states"].tolist(), actions=archive["mdp.actions"].tolist())
