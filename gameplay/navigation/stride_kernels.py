"""One tick of walking. Every step is traced over the cells, so nothing leads into a wall."""

import math
from typing import Any

from gameplay.navigation.crowd_kernels import swerve
from gameplay.navigation.footing_kernels import (
    INSET_M,
    SURFACE,
    Land,
    floor_at,
    footing,
    nearest_footing,
    trace,
)
from gameplay.navigation.trip import AWAY, BESIDE, IDLE, LOST, STILL, WAITING, WALKING
from gameplay.terrain.layers import OPEN, PAVED, TILE_SHIFT
from gameplay.terrain.pool import MISSING
from replication.jit import Array, inner, kernel, shared

# The lines of the array that `stride` takes, which has a column for each walker
X, Y, Z, HEADING, RADIUS, IS_ON, IS_DUE = range(7)
MODE, GOAL_X, GOAL_Y, HAS_TARGET, SPEED, RANGE, TIME, END = range(7, 15)
STAYED, MOVED, ARRIVED, FAILED = range(4)  # in the line END

ESCAPE_M = 32.0  # how far one that is where it cannot stand goes to get out
_CLOSE_M = 1e-6
_SHORT_M, _STRAIGHT_M = 12.0, 64.0  # the longest lines, over grass and over paving, with no search
_EARLY_M = 10.0  # how far from the end of a partial way the next is asked for
_WATCH_S, _MOST_STALLS = 1.5, 5
_SWERVE_S = 0.3
_TURN_PER_S = 12.0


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
    if is_level or (
        far_m <= _STRAIGHT_M and trace(land, x, y, trip["floor"], to_x, to_y)[0] <= most + 1e-3
    ):
        trip["way"][0, 0], trip["way"][0, 1], trip["count"], trip["next"] = to_x, to_y, 1, 0
        trip["state"], trip["is_partial"], trip["is_far"] = WALKING, False, False
        trip["is_exact"] = trip["mode"] != AWAY
    elif trip["state"] != WAITING:
        trip["state"], trip["asked_tick"], trip["ticket"] = WAITING, tick, tick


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


@inner
def _short_m(trip: Any, goal_x: float, goal_y: float) -> float:
    """How much of the move is left."""
    far_m: float = (
        math.sqrt((goal_x - trip["x"]) ** 2 + (goal_y - trip["y"]) ** 2) - trip["range_m"]
    )
    return -far_m if trip["mode"] == AWAY else far_m


@shared
def _follow(
    land: Land, is_level: bool, trip: Any, goal_x: float, goal_y: float, left_m: float, leaps: bool
) -> None:
    """Walk `left_m` along the way. Unless it leaps, the whole is one clear line, as it is drawn."""
    from_x, from_y, from_floor = trip["x"], trip["y"], trip["floor"]
    is_pushed = trip["swerve_s"] > 0
    while left_m > _CLOSE_M and trip["next"] < trip["count"]:
        x, y, n = trip["x"], trip["y"], trip["next"]
        dx, dy = trip["way"][n, 0] - x, trip["way"][n, 1] - y
        far_m = math.sqrt(dx * dx + dy * dy)
        step_m = min(
            left_m, far_m, _short_m(trip, goal_x, goal_y) + (0 if n + 1 == trip["count"] else 0.1)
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
            if abs(trip["x"] - to_x) + abs(trip["y"] - to_y) > _CLOSE_M:
                return
        left_m -= step_m
        if is_there or (
            far_m < 0.4 and n + 1 < trip["count"] and (is_pushed or trip["stalls"] > 0)
        ):
            trip["next"] += 1
        elif not is_pushed and step_m < 1e-3:
            return
        is_pushed = False


@shared
def _review(land: Land, is_level: bool, trip: Any, walkers: Array, n: int, tick: int) -> None:
    """Bring the trip up to date with the walker and its move, and plan again if need be."""
    x, y, goal_x, goal_y = walkers[X, n], walkers[Y, n], walkers[GOAL_X, n], walkers[GOAL_Y, n]
    drift_m = abs(goal_x - trip["goal_x"]) + abs(goal_y - trip["goal_y"])
    slack_m = 0.0
    if walkers[HAS_TARGET, n] and not (is_level and walkers[MODE, n] == AWAY):
        slack_m = max(1.0, 0.2 * math.hypot(goal_x - x, goal_y - y))
    is_placed = abs(x - trip["x"]) + abs(y - trip["y"]) > 2
    is_same = trip["mode"] == walkers[MODE, n] and trip["range_m"] == walkers[RANGE, n]
    is_new = (
        trip["state"] == IDLE
        or is_placed
        or not is_same
        or (drift_m > 0 and not walkers[HAS_TARGET, n])
    )
    if not is_level and (is_new or abs(walkers[Z, n] - trip["floor"]) > 1 or trip["floor"] < 0):
        trip["floor"] = floor_at(land, x, y, walkers[Z, n])
    trip["x"], trip["y"] = x, y
    if is_new:
        trip["state"], trip["count"], trip["next"], trip["is_far"] = IDLE, 0, 0, False
        trip["mode"], trip["range_m"], trip["swerve_s"] = (
            int(walkers[MODE, n]),
            walkers[RANGE, n],
            0,
        )
        trip["mark_x"], trip["mark_y"], trip["mark_s"], trip["stalls"] = x, y, 0, 0
    is_spent = trip["state"] == WALKING and trip["next"] >= trip["count"]
    if trip["state"] == WALKING and trip["is_partial"] and trip["next"] == trip["count"] - 1:
        last = trip["next"]
        is_spent = math.hypot(trip["way"][last, 0] - x, trip["way"][last, 1] - y) < _EARLY_M
    has_drifted = drift_m > slack_m and (is_level or walkers[IS_DUE, n] > 0)
    if is_new or is_spent or has_drifted:
        trip["goal_x"], trip["goal_y"] = goal_x, goal_y
        _set_out(land, is_level, trip, walkers[HEADING, n], tick)


@kernel
def stride(
    land: Land,
    has_no_land: bool,
    heads: Array,
    bodies: Array,
    trips: Array,
    slots: Array,
    walkers: Array,
    tick: int,
    tick_s: float,
) -> None:
    """Move the walkers, and say in END how each has fared. Z becomes a floor where one moved."""
    for n in range(len(slots)):
        trip, time_s = trips[slots[n]], walkers[TIME, n]
        walkers[END, n], is_level = STAYED, has_no_land or not walkers[IS_ON, n]
        if walkers[MODE, n] == STILL:
            trip["state"] = IDLE
        if walkers[MODE, n] == STILL or time_s <= 0:
            continue
        x, y, goal_x, goal_y = walkers[X, n], walkers[Y, n], walkers[GOAL_X, n], walkers[GOAL_Y, n]
        if not is_level:
            x, y = min(max(0.0, x), land.wide - 1e-3), min(max(0.0, y), land.high - 1e-3)
            if land.slots[int(y) >> TILE_SHIFT, int(x) >> TILE_SHIFT] == MISSING:
                continue
        walkers[X, n], walkers[Y, n] = x, y
        _review(land, is_level, trip, walkers, n, tick)
        reach_m, leaps, is_beside = walkers[SPEED, n] * time_s, time_s > 1.5 * tick_s, False
        if _short_m(trip, goal_x, goal_y) <= _CLOSE_M:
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
            if walkers[IS_DUE, n] and walkers[IS_ON, n] and not leaps and trip["stalls"] == 0:
                trip["swerve_x"], trip["swerve_y"], is_beside = swerve(
                    heads, bodies, trip["id"], x, y, walkers[Z, n], walkers[RADIUS, n],
                    trip["way"][at, 0], trip["way"][at, 1],
                    goal_x if trip["mode"] != AWAY else -1e9, goal_y,
                )  # fmt: skip
                trip["swerve_s"] = _SWERVE_S if trip["swerve_x"] or trip["swerve_y"] else 0.0
            is_beside = is_beside and not walkers[HAS_TARGET, n]
            if not is_beside:
                _follow(land, is_level, trip, goal_x, goal_y, reach_m, leaps)
            # A way to a goal where nobody can stand ends beside it.
            is_over = trip["state"] == WALKING and trip["next"] > last and not trip["is_partial"]
            is_beside = is_beside or (is_over and not trip["is_exact"] and trip["mode"] != AWAY)

            trip["mark_s"] += time_s
            if trip["mark_s"] >= _WATCH_S:
                gone_m = math.hypot(x - trip["mark_x"], y - trip["mark_y"])
                is_stalled = gone_m < min(0.15 * walkers[SPEED, n] * _WATCH_S, 0.4)
                if is_stalled and not (leaps and (trip["x"] != x or trip["y"] != y)):
                    trip["stalls"] += 1
                    is_beside = is_beside or _short_m(trip, goal_x, goal_y) < 1
                    if trip["stalls"] > _MOST_STALLS:
                        trip["state"] = LOST
                    elif trip["state"] == WALKING:
                        trip["count"] = 0
                else:
                    trip["stalls"] = 0
                trip["mark_x"], trip["mark_y"], trip["mark_s"] = x, y, 0

        dx, dy = trip["x"] - x, trip["y"] - y
        if abs(dx) + abs(dy) > _CLOSE_M:
            turn = (math.atan2(dy, dx) - walkers[HEADING, n] + math.pi) % math.tau - math.pi
            turn = min(max(turn, -_TURN_PER_S * time_s), _TURN_PER_S * time_s)
            walkers[HEADING, n] = (walkers[HEADING, n] + turn + math.pi) % math.tau - math.pi
            walkers[X, n], walkers[Y, n], walkers[END, n] = trip["x"], trip["y"], MOVED
        walkers[Z, n] = SURFACE if is_level else trip["floor"]
        if is_beside or _short_m(trip, goal_x, goal_y) <= _CLOSE_M:
            trip["state"] = IDLE
            if trip["mode"] != BESIDE:
                walkers[END, n] = ARRIVED
        elif trip["state"] == LOST:
            trip["state"], walkers[END, n] = IDLE, FAILED
