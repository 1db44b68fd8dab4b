"""Read which actions an environment allows now."""

from collections.abc import Callable
from typing import Any

import numpy as np

from qlterm.errors import QltermError
from qlterm.worlds.model import Bools
from qlterm.worlds.spaces import action_range
from qlterm.worlds.wrapping import Env

MaskReader = Callable[[Any], Bools | None]  # from the `info` of the latest step or reset


def mask_reader(env: Env) -> MaskReader:
    """Gymnasium's way is `info["action_mask"]`; that of Stable-Baselines is a method `action_masks`."""
    count, _ = action_range(env.action_space)
    method = getattr(env.unwrapped, "action_masks", None)

    def read(info: Any) -> Bools | None:
        given = info.get("action_mask") if isinstance(info, dict) else None
        if given is None and not callable(method):
            return None
        mask = np.asarray(method() if given is None and method else given, bool)
        if mask.shape != (count,) or not mask.any():
            raise QltermError(
                f"An action mask needs a 0 or a 1 for each of {count} actions, and a 1 unless the episode has "
                f"terminated; not {mask.astype(int).tolist()!s:.60}."
            )
        return mask

    return read
