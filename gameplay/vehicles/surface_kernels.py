"""Steering across open land and water, and backing out when stuck."""

import math
from typing import Any

from gameplay.terrain.ground_kernels import height_at, water_at
from gameplay.terrain.pool import Pool
from gameplay.vehicles.lane_kernels import PATH_POINTS, STEP_M
from gameplay.vehicles.motion_kernels import tightest_bend
from gameplay.vehicles.obstacle_kernels import Street, clear_speed, open_m
from gameplay.vehicles.records import (
    CHASE,
    FORMATION,
    length_of,
    limited,
    stopping_speed,
    wrapped,
)
from replication.jit import inner, shared

_FAN, _FAN_STEP = 17, 0.35
_STUCK_S, _BACK_S, _BACK_M_S = 1.2, 1.6, 3.0
_NOWHERE = -1e9


@inner
def quarry_of(it: Any) -> tuple[float, float]:
    """The place of the one body that it does not brake for."""
    is_close = it.has_target and (it.plan == CHASE or it.plan == FORMATION)
    return (it.goal_x, it.goal_y) if is_close else (_NOWHERE, _NOWHERE)


@inner
def start_backing(it: Any) -> None:
    it.back_s, it.stuck_s, it.tries = _BACK_S * (1 + it.tries % 3 / 2), 0.0, it.tries + 1


@shared
def head_for(
    pool: Pool, street: Street, me: int, it: Any, x: float, y: float, speed_m_s: float
) -> None:
    """Take the open bearing that is nearest to the point's, and to the one that it is on."""
    far_m, direct = length_of(x - it.x, y - it.y), math.atan2(y - it.y, x - it.x)
    it.want_m_s = 0.0
    if speed_m_s <= 0:
        return
    stop_m = it.speed_m_s**2 / it.brake_m_s2
    look_m = min(max(far_m - it.within_m, 3.0), 3 * it.turn_m + it.length_m + stop_m, 120.0)
    count = min(int(look_m / STEP_M) + 3, PATH_POINTS)
    best, least, free_m_s = direct, math.inf, 0.0
    for n in range(_FAN):
        turned = (n + 1) // 2 * _FAN_STEP * (1 if n % 2 else -1)
        bearing = direct + turned
        cost = abs(turned) + 0.8 * abs(wrapped(bearing - it.heading))
        if cost >= least:
            continue
        room_m, safe_m_s = open_m(pool, street.size_m, it, bearing, look_m), math.inf
        if room_m < look_m:
            safe_m_s = stopping_speed(room_m - it.length_m / 2, it.brake_m_s2 / 2) + 1
        cos, sin = math.cos(bearing) * STEP_M, math.sin(bearing) * STEP_M
        for k in range(count):
            street.path[k, 0], street.path[k, 1] = it.x + cos * (k - 1), it.y + sin * (k - 1)
        safe_m_s = min(safe_m_s, clear_speed(street, me, it, count, 0.0, quarry_of(it))[0])
        cost += 8 * (1 - room_m / look_m) + 3 * (room_m < look_m)
        cost += 2 * max(1 - safe_m_s / min(speed_m_s, 12.0), 0.0)
        if cost < least:
            best, least, free_m_s = bearing, cost, safe_m_s
    error = wrapped(best - it.heading)
    it.steer = limited(
        2 * error / (2.5 + 0.5 * abs(it.speed_m_s)) / tightest_bend(it, it.speed_m_s), 1.0
    )
    bend_m_s = math.sqrt(it.grip_m_s2 * it.turn_m) / min(max(abs(error), 0.01), 1.2)
    it.want_m_s = min(speed_m_s, free_m_s, bend_m_s)
    if abs(error) > 0.3:  # what is dead ahead matters too, until it has come round
        room_m = open_m(pool, street.size_m, it, it.heading, stop_m + it.length_m + 2)
        it.want_m_s = min(
            it.want_m_s, stopping_speed(room_m - it.length_m / 2, it.brake_m_s2) + 1.5
        )
    is_too_tight = best == direct and far_m < 2 * it.turn_m * abs(math.sin(error)) - it.within_m
    if it.back_s <= 0 and (
        (is_too_tight and it.speed_m_s < 6) or (free_m_s < 0.3 and it.waited_s > 3)
    ):
        it.waited_s = 0.0
        start_backing(it)


@inner
def back_out_if_stuck(it: Any, dt_s: float) -> None:
    is_stuck = it.want_m_s > 0.5 and abs(it.speed_m_s) < 0.3 and it.back_s <= 0
    it.stuck_s = it.stuck_s + dt_s if is_stuck else 0.0
    if it.stuck_s > _STUCK_S:
        start_backing(it)
    if it.back_s > 0:
        it.back_s -= dt_s
        it.want_m_s, it.steer = -_BACK_M_S, -limited(4 * it.steer, 1.0) * (it.speed_m_s < 0)
    elif it.speed_m_s > min(9.0, 0.8 * it.pace_m_s):
        it.tries = 0


@inner
def hold_depth(pool: Pool, it: Any) -> None:
    surface_m, bed_m = water_at(pool, it.x, it.y), -math.inf
    for ahead_s in range(0, 8, 2):
        bed_m = max(bed_m, height_at(pool, it.x + it.vx * ahead_s, it.y + it.vy * ahead_s))
    follows = it.has_target and (it.plan == CHASE or it.plan == FORMATION)
    z = max(it.goal_z if follows else surface_m + it.altitude_m, bed_m + 1.5)
    it.climb = limited((z - it.z) / max(it.climb_m_s, 0.1), 1.0)
