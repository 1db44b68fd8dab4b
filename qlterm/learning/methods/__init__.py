"""The learning methods. Each file here has one as its `METHOD`, named as the file is but with hyphens.

Files that begin with _ hold what several share. From outside the package, put a method into `METHODS`.
Sections are those of Sutton and Barto, 2nd edition.
"""

import pkgutil
from importlib import import_module

from qlterm.learning.method import Method
from qlterm.learning.part import Parts

METHODS = Parts[Method]()


def _add_those_in_this_folder() -> None:
    names = [file.name for file in pkgutil.iter_modules(__path__) if not file.name.startswith("_")]
    found = {name.replace("_", "-"): import_module(f"{__name__}.{name}").METHOD for name in names}
    METHODS.update(sorted(found.items(), key=lambda item: item[1].place))


_add_those_in_this_folder()
