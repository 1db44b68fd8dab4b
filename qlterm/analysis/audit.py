"""Use somebody's own `P` as their world's model, once their `step` has been seen to follow it."""

import io
from contextlib import redirect_stdout
from dataclasses import replace
from typing import Any, Unpack

import numpy as np

from qlterm.analysis.inspection import DisagreementError, Inspection
from qlterm.errors import QltermError
from qlterm.worlds.catalog import Source, open_world
from qlterm.worlds.checking import checked_model, read_listing, with_endings
from qlterm.worlds.dynamics import Dynamics
from qlterm.worlds.families import UNKNOWN
from qlterm.worlds.layouts import AxesView, PlainView, marked_tiles
from qlterm.worlds.looks import plain_view
from qlterm.worlds.matrices import read_matrices
from qlterm.worlds.mdp import is_listing
from qlterm.worlds.model import Model
from qlterm.worlds.options import WorldOptions
from qlterm.worlds.programs import blamed
from qlterm.worlds.world import Audit, World
from qlterm.worlds.wrapping import core

FROM_STEP = "It learns from step, and its scores are sampled."


def open_audited(source: Source, **options: Unpack[WorldOptions]) -> World:
    """As `open_world`, with the model of an environment whose `P` stands the check."""
    return audited(open_world(source, **options))


def audited(world: World) -> World:
    if world.source is None or world.dynamics.compiled or world.model or world.audit or world.numbering.ranges:
        return world
    if getattr(core(world.env), "P", None) is None:
        return world
    try:
        claimed = _claimed(world)
    except QltermError as error:
        return _noted(world, Audit(), f"The P of {world.name} cannot be used. {error} {FROM_STEP}")
    inspection = Inspection(world, claimed)
    with blamed(f"{world.name} failed while its P was being checked"), redirect_stdout(io.StringIO()):
        try:
            model = inspection.carry_out()
        except DisagreementError as error:
            return _noted(world, Audit(str(error)), f"{error} {FROM_STEP}")
    if doubt := inspection.doubt():
        return _noted(world, Audit(), f"The P of {world.name} is not used: {doubt}. {FROM_STEP}")
    view = world.view
    if isinstance(view, AxesView):
        view = replace(view, tiles=marked_tiles(model))
    elif isinstance(view, PlainView):
        view = plain_view(world.env, world.numbering, model)
    limit = min([world.max_steps, *inspection.cut_at])
    world = replace(world, dynamics=Dynamics.from_table(model), view=view, max_steps=limit)
    return _noted(world, Audit(pictures=inspection.pictures), f"The scores rest on its P, {inspection.summary()}.")


def _noted(world: World, audit: Audit, note: str) -> World:
    return replace(world, audit=audit, note=f"{world.note} {note}".strip())


def _claimed(world: World) -> Model:
    """What `P` says, whether or not it is true."""
    env: Any = core(world.env)
    numbering = world.numbering

    def state_of(key: Any) -> int:
        by_row = not numbering.scalar and isinstance(key, int | np.integer)
        return range(numbering.states).index(key) if by_row else numbering.state(key)

    if is_listing(env.P):
        actions = range(numbering.first_action, numbering.first_action + numbering.actions)
        model = read_listing(env.P, world.shape, state_of, lambda key: actions.index(int(getattr(key, "value", key))))
    else:  # matrices do not say where episodes end, but a state that only ever leads to itself for nothing does
        model = read_matrices(env.P, getattr(env, "R", None), None)
        moving = (model.next_state != model.by_outcome(np.arange(model.shape[0]))) | (model.reward != 0)
        model = with_endings(model, model.by_move(moving).sum(axis=1) == 0)
    if model.shape != world.shape:
        raise QltermError(f"It is for {model.shape[0]:,} states and {model.shape[1]} actions, unlike the spaces.")
    model = checked_model(
        model, lambda state, action: f"state {numbering.label(state)}, action {action + numbering.first_action}"
    )
    if world.family is UNKNOWN or isinstance(world.view, PlainView):
        return model
    known = world.family.dynamics(env).model  # a subclass of a lake has goals, as a lake has
    return known if known and not known.hidden and np.array_equal(known.first, model.first) else model
