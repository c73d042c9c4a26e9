"""Keeping a trip in step with its walker's move."""

import math
from typing import Any

from gameplay.navigation.footing_kernels import (
    SURFACE,
    Land,
    floor_at,
    floor_nearest,
    is_on_floor,
    trace,
)
from gameplay.navigation.trip import AWAY, IDLE, WAITING, WALKING
from gameplay.terrain.layers import OPEN, PAVED
from replication.jit import Array, inner, shared

# Places in `walker`, the array that holds one walker while it is moved
X, Y, Z, HEADING, RADIUS, IS_ON, IS_DUE = range(7)
MODE, GOAL_X, GOAL_Y, GOAL_Z, HAS_TARGET, SPEED, RANGE, TIME = range(7, 15)

CLOSE_M = 1e-6
_SHORT_M, _STRAIGHT_M = 12.0, 64.0  # the longest lines, over grass and over paving, with no search
_EARLY_M = 10.0  # how far from the end of a partial way the next is asked for


@inner
def short_m(trip: Any, goal_x: float, goal_y: float) -> float:
    """How much of the move is left."""
    far_m: float = (
        math.sqrt((goal_x - trip["x"]) ** 2 + (goal_y - trip["y"]) ** 2) - trip["range_m"]
    )
    if trip["mode"] == AWAY:
        return -far_m
    return max(far_m, 1.0) if trip["is_apart"] else far_m


@shared
def _set_out(land: Land, is_level: bool, trip: Any, heading: float, tick: int) -> None:
    """Take the straight line if no way could be much better, or else join the queue."""
    x, y, to_x, to_y = trip["x"], trip["y"], trip["goal_x"], trip["goal_y"]
    far_m = math.hypot(to_x - x, to_y - y)
    most = OPEN * far_m if far_m <= _SHORT_M else PAVED * far_m
    if trip["mode"] == AWAY:
        angle = math.atan2(y - to_y, x - to_x) if far_m > 0 else heading
        far_m, most = trip["range_m"] - far_m + 0.01, 1e9
        to_x, to_y = x + far_m * math.cos(angle), y + far_m * math.sin(angle)
    is_clear = is_level
    if far_m <= _STRAIGHT_M and not is_level:
        cost, floor = trace(land, x, y, trip["floor"], to_x, to_y)
        is_clear = cost <= most + 1e-3 and (
            trip["mode"] == AWAY or is_on_floor(land, to_x, to_y, floor, trip["goal_floor"])
        )
    if is_clear:
        trip["way"][0, 0], trip["way"][0, 1], trip["count"], trip["next"] = to_x, to_y, 1, 0
        trip["state"], trip["is_partial"], trip["is_far"] = WALKING, False, False
        trip["is_exact"] = trip["mode"] != AWAY
    elif trip["state"] != WAITING:
        trip["state"], trip["asked_tick"], trip["ticket"] = WAITING, tick, tick


@shared
def review_trip(land: Land, is_level: bool, trip: Any, walker: Array, tick: int) -> None:
    """Bring the trip up to date with the walker and its move, and plan again if need be."""
    x, y, goal_x, goal_y = walker[X], walker[Y], walker[GOAL_X], walker[GOAL_Y]
    drift_m = abs(goal_x - trip["goal_x"]) + abs(goal_y - trip["goal_y"])
    slack_m = 0.0
    if walker[HAS_TARGET] and not (is_level and walker[MODE] == AWAY):
        slack_m = max(1.0, 0.2 * math.hypot(goal_x - x, goal_y - y))
    is_placed = abs(x - trip["x"]) + abs(y - trip["y"]) > 2
    is_same = trip["mode"] == walker[MODE] and trip["range_m"] == walker[RANGE]
    is_new = (
        trip["state"] == IDLE
        or is_placed
        or not is_same
        or (drift_m > 0 and not walker[HAS_TARGET])
    )
    if not is_level and (is_new or abs(walker[Z] - trip["floor"]) > 1 or trip["floor"] < 0):
        trip["floor"] = floor_at(land, x, y, walker[Z])
    trip["x"], trip["y"] = x, y
    if is_new:
        trip["state"], trip["count"], trip["next"], trip["is_far"] = IDLE, 0, 0, False
        trip["mode"], trip["range_m"], trip["swerve_s"] = (
            int(walker[MODE]),
            walker[RANGE],
            0,
        )
        trip["mark_x"], trip["mark_y"], trip["mark_s"], trip["stalls"] = x, y, 0, 0
    is_spent = trip["state"] == WALKING and trip["next"] >= trip["count"]
    if trip["state"] == WALKING and trip["is_partial"] and trip["next"] == trip["count"] - 1:
        last = trip["next"]
        is_spent = math.hypot(trip["way"][last, 0] - x, trip["way"][last, 1] - y) < _EARLY_M
    has_drifted = drift_m > slack_m and (is_level or walker[IS_DUE] > 0)
    # An entity is sought where it is. A point is in the open, but to one who sets out in a cave.
    if walker[HAS_TARGET] and not is_level:
        trip["goal_floor"] = floor_at(land, goal_x, goal_y, walker[GOAL_Z])
    elif is_new:
        is_inside = not is_level and trip["floor"] >= 0
        trip["goal_floor"] = (
            floor_nearest(land, goal_x, goal_y, trip["floor"]) if is_inside else SURFACE
        )
    trip["is_apart"] = not (is_level or is_on_floor(land, x, y, trip["floor"], trip["goal_floor"]))
    if is_new or is_spent or has_drifted:
        trip["goal_x"], trip["goal_y"] = goal_x, goal_y
        _set_out(land, is_level, trip, walker[HEADING], tick)
