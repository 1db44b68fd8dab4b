"""The learning methods. Each file here that has a `METHOD` is one, named as the file is but with hyphens.

From outside the package, put one into `METHODS`. Sections are those of Sutton and Barto, 2nd edition.
"""

import pkgutil
from importlib import import_module

from qlterm.learning.method import Method


def _in_this_folder() -> dict[str, Method]:
    modules = {file.name: import_module(f"{__name__}.{file.name}") for file in pkgutil.iter_modules(__path__)}
    found = {name.replace("_", "-"): module.METHOD for name, module in modules.items() if hasattr(module, "METHOD")}
    return dict(sorted(found.items(), key=lambda item: item[1].place))


METHODS = _in_this_folder()
