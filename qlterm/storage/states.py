"""Which of a world's states a table's keys and rows stand for."""

import re
from collections.abc import Collection
from itertools import permutations
from typing import Any

import numpy as np

from qlterm.errors import QltermError
from qlterm.storage.sheets import MisfitError
from qlterm.worlds.model import Floats
from qlterm.worlds.views import MapView
from qlterm.worlds.world import World

Key = tuple[int, ...]


def integers(key: Any) -> Key:
    """The numbers in a key such as 14, "s14", (14, 10, False) or "(14, 10, np.True_)"."""
    text = re.sub(r"np\.[a-z]+\d*", "", str(key)[:200]).lower().replace("true", "1").replace("false", "0")
    numbers = [float(found) for found in re.findall(r"-?\d{1,15}(?:\.\d*(?:e[-+]?\d{1,2})?)?", text)]
    if not numbers or any(number % 1 for number in numbers):
        raise QltermError(
            f"{str(key)[:30]} is not a state. A table's keys are states; a table beside other things is called q."
        )
    return tuple(map(int, numbers))


def state_of(key: Key, world: World) -> int:
    numbering = world.numbering
    try:
        if len(key) == len(numbering.sizes):
            return numbering.row(key)
        if len(key) == 2 and isinstance(world.view, MapView):
            return int(np.ravel_multi_index(key, world.view.shape))
    except ValueError:
        pass
    raise MisfitError(f"The table does not fit {world.title}, which has no state {','.join(map(str, key))}.")


def counted_from_0(keys: list[Key], world: World) -> list[Key]:
    """R and MATLAB count from 1."""
    from_1 = keys == [(state + 1,) for state in range(world.shape[0])] and world.numbering.starts == (0,)
    return [(key[0] - 1,) for key in keys] if from_1 else keys


def are_states(keys: Collection[Key], world: World) -> bool:
    """Whether the keys of single numbers name states, rather than states with actions.

    Two numbers could be either. They are a row and a column if they name every tile on which the agent can
    stand and nothing off the map, or if the second cannot be an action.
    """
    if all(len(key) <= len(world.numbering.sizes) for key in keys):
        return True
    if not isinstance(world.view, MapView) or any(len(key) != 2 for key in keys):
        return False
    rows, columns = world.view.shape
    if not all(0 <= row < rows and 0 <= column < columns for row, column in keys):
        return False
    live = np.flatnonzero(world.model.live) if world.model else range(rows * columns)
    return {divmod(int(state), columns) for state in live} <= set(keys) or max(key[1] for key in keys) >= world.shape[1]


def blackjack_order(flat: Floats, world: World) -> Floats:
    """People flatten (sum, dealer, ace) in any order: take the one in which no impossible hand has values."""
    sizes, impossible = world.numbering.sizes, np.ones(len(flat), bool)
    hands = world.view.page(0)
    impossible[hands[hands >= 0]] = False
    fits: list[Floats] = []
    for order in permutations(range(3)):
        q = flat.reshape(*(sizes[axis] for axis in order), -1).transpose(*np.argsort(order), 3).reshape(flat.shape)
        if len(np.unique(q[impossible])) == 1 and not any(np.array_equal(q, other) for other in fits):
            fits.append(q)
    if len(fits) != 1:
        raise QltermError(
            f"The order of this Blackjack table's 704 rows cannot be told: {len(fits) or 'none'} of the usual orders "
            "leave all impossible hands empty. Save it with the shape (32, 11, 2, 2), or as a dict."
        )
    return fits[0]
