"""What each intent asks of any kind of vehicle: a point to head for, and a speed."""

import math
from typing import Any

from gameplay.vehicles.records import (
    CRUISE,
    FLEE,
    FORMATION,
    GO_TO,
    HELICOPTER,
    LAND,
    PLANE,
    POLICE,
    STOP,
    length_of,
    stopping_speed,
)
from replication.jit import Array, inner, shared

_FAR_M = 80.0
_ORBIT_M_S = 8.0
_IN_TOUCH_M = 12.0  # from its place in a formation


@inner
def _in_formation(it: Any, brake_m_s2: float) -> tuple[float, float, float]:
    cos, sin = math.cos(it.goal_heading), math.sin(it.goal_heading)
    x = it.goal_x + cos * it.ahead_m - sin * it.left_m
    y = it.goal_y + sin * it.ahead_m + cos * it.left_m
    lead_m_s, far_m = length_of(it.goal_vx, it.goal_vy), length_of(x - it.x, y - it.y)
    if lead_m_s < 1 or far_m > _IN_TOUCH_M + 2 * it.turn_m:
        closing_m_s = stopping_speed(far_m - it.within_m / 2, brake_m_s2) * (far_m > it.within_m)
        return x, y, lead_m_s + closing_m_s
    behind_m = (x - it.x) * cos + (y - it.y) * sin
    lead_m = 0.6 * (it.turn_m + lead_m_s) + max(-behind_m, 0.0)
    closing_m_s = stopping_speed(behind_m / 2, brake_m_s2) + min(behind_m, 0.0) / 2
    return x + cos * lead_m, y + sin * lead_m, max(lead_m_s + closing_m_s, 0.0)


@shared
def aim(it: Any, size_m: Array, time_s: float) -> tuple[float, float, float]:
    """It also says when the vehicle `is_done`."""
    dx, dy, brake_m_s2 = it.goal_x - it.x, it.goal_y - it.y, it.brake_m_s2 / 2
    far_m = max(length_of(dx, dy), 1e-6)
    x, y, speed_m_s = it.goal_x, it.goal_y, it.pace_m_s
    if it.plan == STOP or it.plan == CRUISE:
        bearing = it.heading + 0.1 * math.sin(time_s / 7 + it.id % 1000)
        x, y = it.x + _FAR_M * math.cos(bearing), it.y + _FAR_M * math.sin(bearing)
        ahead = 1 + 2.5 * it.turn_m / _FAR_M
        end_x, end_y = it.x + (x - it.x) * ahead, it.y + (y - it.y) * ahead
        if not (0 < end_x < size_m[0] and 0 < end_y < size_m[1]):
            x, y = size_m[0] / 2, size_m[1] / 2
        speed_m_s *= it.plan == CRUISE
    elif it.plan == FLEE:
        x, y = it.x - dx / far_m * _FAR_M, it.y - dy / far_m * _FAR_M
        it.is_done = it.is_done or far_m >= it.within_m
    elif it.plan == FORMATION:
        x, y, speed_m_s = _in_formation(it, brake_m_s2)
    elif it.plan == GO_TO or it.plan == LAND or not it.has_target:
        is_there = far_m <= it.within_m
        speed_m_s = 0.0 if is_there else stopping_speed(far_m - it.within_m * 0.7, brake_m_s2) + 0.5
        if is_there and it.plan != LAND and (abs(it.speed_m_s) < 0.5 or it.motion == PLANE):
            it.is_done = True
    else:
        quarry_m_s = length_of(it.goal_vx, it.goal_vy)
        lead_s = min(far_m / max(it.speed_m_s, 5.0), 1.5)
        x, y = x + it.goal_vx * lead_s, y + it.goal_vy * lead_s
        speed_m_s = stopping_speed(far_m - it.within_m, brake_m_s2)
        speed_m_s += quarry_m_s * min(far_m / max(it.within_m, 0.1), 1.0)
        if it.plan == POLICE and it.motion == HELICOPTER and far_m < 2 * it.within_m:
            round_to = math.atan2(-dy, -dx) + 0.7
            x, y = x + it.within_m * math.cos(round_to), y + it.within_m * math.sin(round_to)
            speed_m_s = quarry_m_s + _ORBIT_M_S
    return x, y, min(speed_m_s, it.pace_m_s)
