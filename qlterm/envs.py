"""Importing this registers our worlds with Gymnasium: `qlterm/Windy-v0`, `qlterm/Maze-v0` and so on."""

import gymnasium

from qlterm.worlds.files import read_recipe
from qlterm.worlds.names import FILES

for _path in FILES.values():
    _recipe = read_recipe(_path)
    gymnasium.register(
        f"qlterm/{_path.stem.title().replace('-', '')}-v0",
        entry_point="qlterm.worlds.grid:GridEnv",
        kwargs=_recipe.args,
        max_episode_steps=_recipe.max_steps,
    )
