"""The laws of MountainCar and CartPole, for the compiler. The tests hold them to Gymnasium's, step for step."""

import math
from typing import Any

import numpy as np

from qlterm.errors import QltermError
from qlterm.marks import inlined
from qlterm.worlds.dynamics import Simulation

SMALL_ANGLE = 0.25


def _constants(env: Any, names: str, *more: float) -> Any:
    """Read off the environment, as a user may have changed them."""
    return np.array([*(getattr(env, name) for name in names.split()), *more], np.float64)


@inlined
def drive(constants: Any, now: Any, action: int, then: Any) -> tuple[float, bool, bool]:
    """A car too weak to climb straight out of a valley (Moore, 1990; Sutton and Barto, Example 10.1)."""
    force, gravity, top_speed, left_end, right_end, goal, goal_speed = constants
    position, speed = now
    speed += (action - 1) * force - math.cos(3 * position) * gravity
    speed = min(max(speed, -top_speed), top_speed)
    position = min(max(position + speed, left_end), right_end)
    if position == left_end and speed < 0:
        speed = 0.0
    then[0], then[1] = position, speed
    arrived = position >= goal and speed >= goal_speed
    return -1.0, arrived, arrived


def _start(low: float, high: float) -> tuple[float, float]:
    if low > high:
        raise QltermError(f"The reset option low ({low}) cannot be above high ({high}).")
    return low, high


def mountain_car(env: Any, low: float = -0.6, high: float = -0.4) -> Simulation:
    """`low` and `high` are the options of its `reset`."""
    names = "force gravity max_speed min_position max_position goal_position goal_velocity"
    return Simulation(drive, _constants(env, names), (_start(low, high), (0.0, 0.0)), income=-1.0)


@inlined
def sine_and_cosine(angle: float) -> tuple[float, float]:
    """A pole that stands leans so little that a few terms of their series give every digit, and sooner."""
    if abs(angle) > SMALL_ANGLE:
        return math.sin(angle), math.cos(angle)
    square = angle * angle
    sine = cosine = 1.0
    for power in range(12, 0, -2):
        sine = 1 - sine * (square * (1 / (power * (power + 1))))
        cosine = 1 - cosine * (square * (1 / (power * (power - 1))))
    return angle * sine, cosine


@inlined
def balance(constants: Any, now: Any, action: int, then: Any) -> tuple[float, bool, bool]:
    """A pole hinged on a cart, in Euler steps (Barto, Sutton and Anderson, 1983)."""
    push, gravity, pole_mass, mass, length, moment, tick, track, tilt, pay, last_pay = constants
    position, speed, angle, spin = now
    sine, cosine = sine_and_cosine(angle)
    thrust = ((2 * action - 1) * push + moment * (spin * spin) * sine) / mass
    swing = (gravity * sine - cosine * thrust) / (length * (4 / 3 - pole_mass * (cosine * cosine) / mass))
    then[0], then[1] = position + tick * speed, speed + tick * (thrust - moment * swing * cosine / mass)
    then[2], then[3] = angle + tick * spin, spin + tick * swing
    fallen = abs(then[0]) > track or abs(then[2]) > tilt
    return last_pay if fallen else pay, fallen, False


def cart_pole(env: Any, only_a_fall_counts: bool, low: float = -0.05, high: float = 0.05) -> Simulation:
    names = "force_mag gravity masspole total_mass length polemass_length tau x_threshold theta_threshold_radians"
    pays = (0.0, -1.0) if only_a_fall_counts else (1.0, 1.0)
    return Simulation(balance, _constants(env, names, *pays), (_start(low, high),) * 4, income=pays[0])
