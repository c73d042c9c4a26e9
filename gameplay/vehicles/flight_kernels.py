"""Flying helicopters and planes."""

import math
from typing import Any

from gameplay.terrain.ground_kernels import cell_of, height_at, top_in, water_at
from gameplay.terrain.pool import Pool
from gameplay.vehicles.motion_kernels import tightest_bend
from gameplay.vehicles.records import (
    CHASE,
    FORMATION,
    LAND,
    STOP,
    length_of,
    limited,
    stopping_speed,
    wrapped,
)
from replication.jit import inner, shared

_LEAST_CLEARANCE_M = 10.0
_GLIDE = 0.14
_SINKING_M = 4.0  # how far below itself a landing helicopter aims
_APPROACH_M, _ROLL_M = 330.0, 75.0  # before the end of a landing: the glide, and the touchdown
_TAXI_M, _TAXI_M_S = 150.0, 5.0


@shared
def _highest_ahead_m(pool: Pool, it: Any, far_m: float) -> float:
    cos, sin, highest_m = math.cos(it.heading), math.sin(it.heading), -math.inf
    for step in range(0, int(far_m) + 1, 4):
        x, y = it.x + cos * step, it.y + sin * step
        solid_m = height_at(pool, x, y) + top_in(pool, cell_of(x), cell_of(y))
        highest_m = max(highest_m, solid_m, water_at(pool, x, y))
    return highest_m


@inner
def _cruising_z(it: Any, land_m: float) -> float:
    """In a formation or a chase it keeps level with its target, if that is flying."""
    follows = it.has_target and (it.plan == CHASE or it.plan == FORMATION)
    if follows and it.goal_z > land_m + _LEAST_CLEARANCE_M:
        return float(it.goal_z + 6 * (it.plan == CHASE))
    return float(land_m + it.altitude_m)


@inner
def _climb_to(it: Any, z: float) -> None:
    it.climb = limited(1.5 * (z - it.z) / max(it.climb_m_s, 0.1), 1.0)


@shared
def fly_helicopter(pool: Pool, it: Any, x: float, y: float, speed_m_s: float) -> None:
    land_m = _highest_ahead_m(pool, it, 12 + 5 * min(abs(it.speed_m_s), 60.0))
    error = wrapped(math.atan2(y - it.y, x - it.x) - it.heading)
    it.steer = limited(2 * error, 1.0) * (speed_m_s > 0)
    clear = min(
        max(it.z - land_m - 2, 0.0) / min(_LEAST_CLEARANCE_M, max(it.altitude_m - 2, 1.0)), 1.0
    )
    it.want_m_s = speed_m_s * clear * max(math.cos(error), 0.0) ** 2
    _climb_to(it, _cruising_z(it, land_m))
    if it.plan == LAND and speed_m_s == 0 and abs(it.speed_m_s) < 1:
        _climb_to(it, max(_highest_ahead_m(pool, it, 0.0) - 0.5, it.z - _SINKING_M))
        it.is_done = it.is_grounded
    elif it.plan == STOP:
        it.climb = 0.0


@shared
def fly_plane(pool: Pool, it: Any, x: float, y: float, speed_m_s: float) -> None:
    slowest_m_s = 1.15 * it.stall_m_s
    land_m = _highest_ahead_m(pool, it, 20 + 6 * min(abs(it.speed_m_s), 60.0))
    above_m = it.z - _highest_ahead_m(pool, it, 0.0)
    z, far_m = _cruising_z(it, land_m), length_of(it.goal_x - it.x, it.goal_y - it.y)
    is_rolling = above_m < 0.5 and (it.plan == STOP or (it.plan == LAND and far_m < _TAXI_M))
    if it.plan == LAND and not is_rolling:
        cos, sin = math.cos(it.goal_heading), math.sin(it.goal_heading)
        short_m = (it.goal_x - it.x) * cos + (it.goal_y - it.y) * sin
        wide_m = abs((it.goal_x - it.x) * sin - (it.goal_y - it.y) * cos)
        if short_m > _APPROACH_M and wide_m < 3 * it.turn_m:
            it.is_on_final = True
        elif short_m < _ROLL_M / 2 or (short_m < 1.5 * _ROLL_M and wide_m > 12):
            it.is_on_final = False  # it goes round again
        before_m = short_m - it.turn_m if it.is_on_final else _APPROACH_M + it.turn_m
        x, y = it.goal_x - cos * before_m, it.goal_y - sin * before_m
        speed_m_s = slowest_m_s if far_m < 1.5 * _APPROACH_M else it.pace_m_s
        if it.is_on_final:
            runway_m = height_at(pool, it.goal_x, it.goal_y)
            z = min(z, runway_m + _GLIDE * (short_m - _ROLL_M - slowest_m_s))
    error = wrapped(math.atan2(y - it.y, x - it.x) - it.heading)
    bend = tightest_bend(it, it.speed_m_s)
    it.steer = limited(error / max(0.6 * it.speed_m_s, 3.0) / bend, 1.0)
    if is_rolling:
        it.want_m_s = min(stopping_speed(far_m - it.within_m / 2, 3.0), speed_m_s)
        it.want_m_s = min(it.want_m_s, _TAXI_M_S) if abs(error) > 0.3 else it.want_m_s
        it.climb = -0.1
        it.is_done = it.plan == LAND and far_m <= it.within_m and abs(it.speed_m_s) < 0.5
        return
    is_too_tight = length_of(x - it.x, y - it.y) < 2 / bend * abs(math.sin(error)) - it.within_m
    if not it.is_on_final and (above_m < _LEAST_CLEARANCE_M / 2 or is_too_tight):
        it.steer = 0.0
    elif it.plan == STOP:
        it.steer = 0.7
    it.want_m_s = max(speed_m_s if abs(error) < 1 else 0.0, slowest_m_s)
    _climb_to(it, z)
