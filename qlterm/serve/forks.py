"""Start processes from a warm fork server. Each imports this module, so it must not import AsyncSSH."""

import multiprocessing
from multiprocessing.process import BaseProcess
from typing import Any

FORKS = multiprocessing.get_context("forkserver")
FORKS.set_forkserver_preload(["qlterm.serve.preload", "qlterm.cli.main"])  # a child imports the main script anew


def fork(name: str, *arguments: Any) -> BaseProcess:
    """A process that runs the function `name` of `visitor`."""
    process = FORKS.Process(target=_call, args=(name, *arguments))
    process.start()
    return process


def _call(name: str, *arguments: Any) -> None:
    from qlterm.serve import visitor  # only in the child, so that the server itself stays small

    getattr(visitor, name)(*arguments)
