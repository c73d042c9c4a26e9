"""One tick of walking. Every step is traced over the cells, so nothing leads into a wall."""

import math
from typing import Any

from gameplay.navigation.crowd_kernels import swerve
from gameplay.navigation.footing_kernels import (
    INSET_M,
    SURFACE,
    Land,
    footing,
    nearest_footing,
    trace,
)
from gameplay.navigation.trip import AWAY, BESIDE, IDLE, LOST, WALKING
from gameplay.navigation.trip_kernels import (
    CLOSE_M,
    GOAL_X,
    GOAL_Y,
    HAS_TARGET,
    HEADING,
    IS_DUE,
    IS_ON,
    RADIUS,
    SPEED,
    TIME,
    X,
    Y,
    Z,
    review_trip,
    short_m,
)  # fmt: skip
from gameplay.terrain.layers import TILE_SHIFT
from gameplay.terrain.pool import MISSING
from replication.jit import Array, inner, shared

STAYED, MOVED, ARRIVED, FAILED = range(4)

ESCAPE_M = 32.0  # how far one that is where it cannot stand goes to get out
_WATCH_S, _MOST_STALLS = 1.5, 5
_SWERVE_S = 0.3
_TURN_PER_S = 12.0


@shared
def _step(
    land: Land, x: float, y: float, floor: float, to_x: float, to_y: float, is_pushed: bool
) -> tuple[float, float, float]:
    """Go to the point, or else as near as sliding along a wall allows."""
    for attempt in range(3):
        end_x, end_y = (x if attempt == 2 else to_x), (y if attempt == 1 else to_y)
        if is_pushed or attempt:
            column, row = math.floor(end_x), math.floor(end_y)
            for n in range(4):
                di, dj = (n == 0) - (n == 2), (n == 1) - (n == 3)
                over_m = (end_x - column - 0.5) * di + (end_y - row - 0.5) * dj - 0.5 + INSET_M
                if over_m > 0 and footing(land, column + di, row + dj, floor)[0] == 0:
                    end_x, end_y = end_x - over_m * di, end_y - over_m * dj
        cost, below = trace(land, x, y, floor, end_x, end_y)
        if cost < math.inf and abs(end_x - x) + abs(end_y - y) > 1e-9:
            return end_x, end_y, below
    return x, y, floor


@shared
def follow(
    land: Land, is_level: bool, trip: Any, goal_x: float, goal_y: float, left_m: float, leaps: bool
) -> None:
    """Walk `left_m` along the way. Unless it leaps, the whole is one clear line, as it is drawn."""
    from_x, from_y, from_floor = trip["x"], trip["y"], trip["floor"]
    is_pushed = trip["swerve_s"] > 0
    while left_m > CLOSE_M and trip["next"] < trip["count"]:
        x, y, n = trip["x"], trip["y"], trip["next"]
        dx, dy = trip["way"][n, 0] - x, trip["way"][n, 1] - y
        far_m = math.sqrt(dx * dx + dy * dy)
        step_m = min(
            left_m, far_m, short_m(trip, goal_x, goal_y) + (0 if n + 1 == trip["count"] else 0.1)
        )
        if step_m <= 0 < far_m:
            return
        to_x, to_y, is_there = trip["way"][n, 0], trip["way"][n, 1], step_m == far_m
        if is_there:
            is_pushed = False
        else:
            dx, dy = dx / far_m, dy / far_m
            if is_pushed:
                dx, dy, step_m = dx + trip["swerve_x"], dy + trip["swerve_y"], min(step_m, 0.5)
            share = step_m / max(math.sqrt(dx * dx + dy * dy), 1.0)
            to_x, to_y = x + dx * share, y + dy * share
        if is_level:
            trip["x"], trip["y"] = to_x, to_y
        else:
            if leaps:
                from_x, from_y, from_floor = x, y, trip["floor"]
            if x == from_x and y == from_y:
                trip["x"], trip["y"], trip["floor"] = _step(
                    land, x, y, from_floor, to_x, to_y, is_pushed
                )
            else:
                cost, floor = trace(land, from_x, from_y, from_floor, to_x, to_y)
                if cost < math.inf:
                    trip["x"], trip["y"], trip["floor"] = to_x, to_y, floor
            if abs(trip["x"] - to_x) + abs(trip["y"] - to_y) > CLOSE_M:
                return
        left_m -= step_m
        if is_there or (
            far_m < 0.4 and n + 1 < trip["count"] and (is_pushed or trip["stalls"] > 0)
        ):
            trip["next"] += 1
        elif not is_pushed and step_m < 1e-3:
            return
        is_pushed = False


@inner
def take_stride(
    land: Land,
    is_level: bool,
    heads: Array,
    bodies: Array,
    trip: Any,
    walker: Array,
    tick: int,
    tick_s: float,
) -> int:
    """Move one walker, and say how it has fared. Its Z becomes its floor."""
    time_s, end = walker[TIME], STAYED
    x, y, goal_x, goal_y = walker[X], walker[Y], walker[GOAL_X], walker[GOAL_Y]
    if not is_level:
        x, y = min(max(0.0, x), land.wide - 1e-3), min(max(0.0, y), land.high - 1e-3)
        if land.slots[int(y) >> TILE_SHIFT, int(x) >> TILE_SHIFT] == MISSING:
            return STAYED
    walker[X], walker[Y] = x, y
    review_trip(land, is_level, trip, walker, tick)
    reach_m, leaps, is_beside = walker[SPEED] * time_s, time_s > 1.5 * tick_s, False
    if short_m(trip, goal_x, goal_y) <= CLOSE_M:
        pass
    elif not is_level and footing(land, int(x), int(y), trip["floor"])[0] == 0:
        to_x, to_y = nearest_footing(land, x, y, trip["floor"], ESCAPE_M)
        trip["state"] = LOST if math.isnan(to_x) else IDLE
        if trip["state"] == IDLE:
            share = min(reach_m / math.hypot(to_x - x, to_y - y), 1.0)
            trip["x"], trip["y"] = x + (to_x - x) * share, y + (to_y - y) * share
    elif trip["state"] != LOST and trip["next"] < trip["count"]:
        last, at = trip["count"] - 1, trip["next"]
        if trip["is_exact"]:
            trip["way"][last, 0], trip["way"][last, 1] = goal_x, goal_y
        trip["swerve_s"] -= time_s
        # One that has stalled squeezes past, or two could block a door for good.
        if walker[IS_DUE] and walker[IS_ON] and not leaps and trip["stalls"] == 0:
            trip["swerve_x"], trip["swerve_y"], is_beside = swerve(
                heads, bodies, trip["id"], x, y, walker[Z], walker[RADIUS],
                trip["way"][at, 0], trip["way"][at, 1],
                goal_x if trip["mode"] != AWAY else -1e9, goal_y,
            )  # fmt: skip
            trip["swerve_s"] = _SWERVE_S if trip["swerve_x"] or trip["swerve_y"] else 0.0
        is_beside = is_beside and not walker[HAS_TARGET]
        if not is_beside:
            follow(land, is_level, trip, goal_x, goal_y, reach_m, leaps)
        # A way to a goal where nobody can stand ends beside it.
        is_over = trip["state"] == WALKING and trip["next"] > last and not trip["is_partial"]
        is_beside = is_beside or (is_over and not trip["is_exact"] and trip["mode"] != AWAY)

        trip["mark_s"] += time_s
        if trip["mark_s"] >= _WATCH_S:
            gone_m = math.hypot(x - trip["mark_x"], y - trip["mark_y"])
            is_stalled = gone_m < min(0.15 * walker[SPEED] * _WATCH_S, 0.4)
            if is_stalled and not (leaps and (trip["x"] != x or trip["y"] != y)):
                trip["stalls"] += 1
                is_beside = is_beside or short_m(trip, goal_x, goal_y) < 1
                if trip["stalls"] > _MOST_STALLS:
                    trip["state"] = LOST
                elif trip["state"] == WALKING:
                    trip["count"] = 0
            else:
                trip["stalls"] = 0
            trip["mark_x"], trip["mark_y"], trip["mark_s"] = x, y, 0

    dx, dy = trip["x"] - x, trip["y"] - y
    if abs(dx) + abs(dy) > CLOSE_M:
        turn = (math.atan2(dy, dx) - walker[HEADING] + math.pi) % math.tau - math.pi
        turn = min(max(turn, -_TURN_PER_S * time_s), _TURN_PER_S * time_s)
        walker[HEADING] = (walker[HEADING] + turn + math.pi) % math.tau - math.pi
        walker[X], walker[Y], end = trip["x"], trip["y"], MOVED
    walker[Z] = SURFACE if is_level else trip["floor"]
    if is_beside or short_m(trip, goal_x, goal_y) <= CLOSE_M:
        trip["state"] = IDLE
        if trip["mode"] != BESIDE:
            end = ARRIVED
    elif trip["state"] == LOST:
        trip["state"], end = IDLE, FAILED
    return end
