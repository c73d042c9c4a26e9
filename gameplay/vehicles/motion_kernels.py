"""How each kind of vehicle answers its controls. Physics then moves it."""

import math
from typing import Any

from gameplay.vehicles.records import (
    BOAT,
    CAR,
    CUSTOM,
    HELICOPTER,
    PLANE,
    SUBMARINE,
    length_of,
    limited,
)
from replication.jit import Array, inner, kernel

REVERSE_SHARE = 0.25  # of its top speed
_YAW_RAD_S2 = 10.0
_ROTOR_YAW_RAD_S = 1.6
_SIDE_GRIP = 1.4  # tyres hold more than the steering asks of them
_FLOODED = 0.6
_AT_REST_M_S = 0.05


@inner
def tightest_bend(it: Any, speed_m_s: float) -> float:
    """The curvature of a full turn of the wheel."""
    return float(min(1 / it.turn_m, it.grip_m_s2 / max(speed_m_s * speed_m_s, 1.0)))


@inner
def next_speed(it: Any, speed_m_s: float, dt_s: float) -> float:
    want_m_s = min(max(it.want_m_s, -REVERSE_SHARE * it.top_m_s), it.top_m_s)
    if want_m_s * speed_m_s < 0 and abs(speed_m_s) > _AT_REST_M_S:
        want_m_s = 0.0
    rate = it.brake_m_s2 * it.braking
    if abs(want_m_s) > abs(speed_m_s):
        rate = it.accel_m_s2 * (1 - 0.7 * abs(speed_m_s) / it.top_m_s)
    return speed_m_s + limited(want_m_s - speed_m_s, rate * dt_s)


@inner
def _has_purchase(it: Any) -> bool:
    if it.motion == CAR:
        return bool(it.is_grounded and it.wet < _FLOODED)
    if it.motion == BOAT or it.motion == SUBMARINE:
        return bool(it.wet > 0.1)
    return bool(it.wet < _FLOODED)


@kernel
def move_vehicles(fleet: Array, dt_s: float) -> None:
    for n in range(len(fleet)):
        it = fleet[n]
        if it.is_dummy or it.motion == CUSTOM:
            continue
        it.friction, it.gravity = 1.0, 1.0
        if not (it.is_driven and _has_purchase(it)):
            continue
        cos, sin = math.cos(it.heading), math.sin(it.heading)
        speed_m_s = next_speed(it, it.vx * cos + it.vy * sin, dt_s)
        slip_m_s = it.vy * cos - it.vx * sin
        slip_m_s -= limited(slip_m_s, _SIDE_GRIP * it.grip_m_s2 * dt_s)
        spin = it.steer * speed_m_s * tightest_bend(it, speed_m_s)
        lift = 0.0
        if it.motion == HELICOPTER:
            lift = 0.0 if it.is_grounded and it.climb <= 0 else 1.0
            spin = it.steer * min(_ROTOR_YAW_RAD_S, it.grip_m_s2 / max(abs(speed_m_s), 1.0)) * lift
            speed_m_s *= lift
        elif it.motion == PLANE:
            lift = min(max(speed_m_s, 0.0) / max(it.stall_m_s, 1.0), 1.0) ** 2
            if it.is_grounded and abs(speed_m_s) < 6:  # its nose wheel turns it far more tightly
                spin = it.steer * speed_m_s / it.length_m
        if lift == 1 or (it.motion == SUBMARINE and (it.climb < 0 or it.wet > 0.9)):
            it.vz += limited(it.climb * it.climb_m_s - it.vz, 12 * dt_s)
        it.gravity = 1 - lift
        it.spin += limited(spin - it.spin, _YAW_RAD_S2 * dt_s)
        it.vx, it.vy = speed_m_s * cos - slip_m_s * sin, speed_m_s * sin + slip_m_s * cos
        is_held = it.want_m_s == 0 and length_of(it.vx, it.vy) < _AT_REST_M_S
        it.friction = 1.0 if is_held and it.is_grounded else 0.0
