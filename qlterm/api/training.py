"""Train a policy."""

import warnings
from collections.abc import Iterator
from typing import Any

from qlterm.analysis.audit import open_audited
from qlterm.api.autosave import Autosave
from qlterm.api.fixed import as_option
from qlterm.api.policy import File, Policy
from qlterm.api.progress import progress_line
from qlterm.api.rules import with_rules
from qlterm.api.signatures import with_options
from qlterm.errors import QltermError
from qlterm.learning.options import checked
from qlterm.learning.run import Run
from qlterm.learning.slices import Slicer
from qlterm.storage.actions import Names
from qlterm.worlds.catalog import Source
from qlterm.worlds.model import Floats
from qlterm.worlds.names import DEFAULT
from qlterm.worlds.options import WorldOptions

Resume = Policy | File | Floats


def split_options(options: dict[str, Any]) -> tuple[WorldOptions, dict[str, Any]]:
    """The world options, and the checked learning options."""
    for_world: Any = {name: options[name] for name in WorldOptions.__annotations__ if name in options}
    return for_world, checked({name: value for name, value in options.items() if name not in for_world})


def prepare(
    world: Source | None = None, resume: Resume | None = None, actions: Names | None = None, **options: Any
) -> Policy:
    """A policy that is ready to train, and has not yet."""
    fixed = options.pop("policy", None)
    for_world, learning = split_options(options)
    if actions is not None and (resume is None or isinstance(resume, Policy)):
        raise QltermError("actions names the columns of a table of your own, to resume from.")
    if resume is None:
        place = open_audited(DEFAULT if world is None else world, **for_world)
        return Policy(Run(place, learning | as_option(fixed, place)))
    from qlterm.api.resuming import resumed  # the readers of tables would hold up a fresh start

    return resumed(resume, world, actions, for_world, learning, fixed)


def slices(policy: Policy) -> Iterator[None]:
    """Train to the end, pausing about ten times a second."""
    slicer = Slicer(0.1)
    policy.run.warm_up()
    while not policy.run.ending:
        policy.seconds += slicer.train(policy.run)
        yield


@with_options
def train(
    world: Source | None = None,
    *,
    resume: Resume | None = None,
    actions: Names | None = None,
    progress: bool | None = None,
    **options: Any,
) -> Policy:
    """Train on a built-in name, a Gymnasium id, a map or world file, an `MDP`, or your own `gymnasium.Env`.

    If training is interrupted or fails, the run is autosaved, and the exception says where.

    resume: a policy, a file or an array to go on from, which is itself left as it was.
    actions: the names of the columns of a table to resume from, in their order.
    progress: whether a long call shows a line of progress; by default in a terminal or a notebook.
    """
    policy = prepare(world, resume, actions, **with_rules(options))
    policy.file = None
    if policy.run.method.note:
        warnings.warn(policy.run.method.note, stacklevel=2)
    if (audit := policy.world.audit) and audit.fault:
        warnings.warn(policy.world.note, stacklevel=2)
    try:
        with progress_line("training", progress) as line:
            for _ in slices(policy):
                line.reach(policy.run.progress)
    except BaseException as stop:
        stop.add_note(Autosave(policy.run).whereabouts(policy.run))
        raise
    return policy
