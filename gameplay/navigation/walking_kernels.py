"""One tick of all the walkers of a type, in place in its table."""

import math
from typing import Any

from gameplay.navigation.crowd_kernels import swerve
from gameplay.navigation.footing_kernels import Land, trace
from gameplay.navigation.stride_kernels import ARRIVED, FAILED, MOVED, STAYED, take_stride
from gameplay.navigation.trip import AWAY, IDLE, STILL, WAITING, WALKING
from gameplay.navigation.trip_kernels import (
    GOAL_X,
    GOAL_Y,
    GOAL_Z,
    HAS_TARGET,
    HEADING,
    IS_DUE,
    IS_ON,
    MODE,
    RADIUS,
    RANGE,
    SPEED,
    TIME,
    X,
    Y,
    Z,
    short_m,
)  # fmt: skip
from gameplay.terrain.ground_kernels import height_at
from gameplay.terrain.pool import Pool
from replication.jit import Array, kernel, shared
from replication.synctree.table import ID_LINE

_COAST_TICKS, _COAST_M = 24, 1.35  # short enough that the land is as good as flat under it


@shared
def _plot_coast(
    land: Land, pool: Pool, is_level: bool, trip: Any, walker: Array, coast: Any
) -> None:
    """Let one who has just taken a plain stride take more of the same, if the line is clear."""
    at, step_m = trip["next"], walker[SPEED] * walker[TIME]
    if trip["state"] != WALKING or at >= trip["count"] or trip["swerve_s"] > 0 or trip["stalls"]:
        return
    x, y = coast["x"], coast["y"]
    dx, dy = trip["way"][at, 0] - x, trip["way"][at, 1] - y
    far_m = math.sqrt(dx * dx + dy * dy)
    room_m = min(far_m - 0.01, short_m(trip, walker[GOAL_X], walker[GOAL_Y]) - 0.01, _COAST_M)
    if not room_m >= step_m > 0:
        return
    dx, dy, ticks = dx / far_m, dy / far_m, math.floor(min(room_m / step_m, _COAST_TICKS))
    if dx * math.cos(walker[HEADING]) + dy * math.sin(walker[HEADING]) < 0.9999:
        return
    coast["dx"], coast["dy"], coast["dz"] = dx * step_m, dy * step_m, 0.0
    if not is_level:
        to_x, to_y = x + coast["dx"] * ticks, y + coast["dy"] * ticks
        cost, floor = trace(land, x, y, trip["floor"], to_x, to_y)
        if cost == math.inf or floor >= 0 or trip["floor"] >= 0:
            return
        coast["dz"] = (height_at(pool, to_x, to_y) - coast["z"]) / ticks
    coast["ticks"] = ticks


@kernel
def stride(
    land: Land,
    pool: Pool,
    has_no_land: bool,
    width_m: float,
    depth_m: float,
    heads: Array,
    bodies: Array,
    trips: Array,
    states: Array,
    coasts: Array,
    slots: Array,
    cells: Array,
    reals: Array,
    lines: Array,
    moves: Any,
    walker: Array,
    tick: int,
    tick_s: float,
) -> None:
    """`lines` has the fields from X to IS_ON, and `walker` is scratch space."""
    for n in range(len(slots)):
        slot = slots[n]
        trip, coast = trips[slot], coasts[slot]
        if moves.mode[n] == STILL and states[slot] != IDLE:
            states[slot] = trip["state"] = IDLE
            coast["ticks"] = 0
        if moves.mode[n] == STILL or moves.dt_s[n] <= 0:
            continue
        is_level = has_no_land or not cells[lines[IS_ON], n]
        may_coast = not moves.has_target[n] and moves.dt_s[n] == tick_s
        # Any change of the move changes this sum.
        move = moves.x[n] + math.pi * moves.y[n] + math.e * moves.speed_m_s[n]
        move += math.sqrt(2.0) * moves.range_m[n] + math.sqrt(3.0) * (2 * moves.mode[n] + is_level)
        if coast["ticks"] > 0:
            is_as_left = reals[lines[X], n] == coast["x"] and reals[lines[Y], n] == coast["y"]
            goes_on = may_coast and is_as_left and move == coast["move"]
            if goes_on and moves.is_due[n] and cells[lines[IS_ON], n]:
                push_x, push_y, is_beside = swerve(
                    heads, bodies, cells[ID_LINE, n], coast["x"], coast["y"], coast["z"],
                    reals[lines[RADIUS], n], coast["x"] + coast["dx"], coast["y"] + coast["dy"],
                    moves.x[n] if moves.mode[n] != AWAY else -1e9, moves.y[n],
                )  # fmt: skip
                goes_on = not (push_x or push_y or is_beside)
            if goes_on:
                coast["ticks"] -= 1
                reals[lines[X], n] = coast["x"] = coast["x"] + coast["dx"]
                reals[lines[Y], n] = coast["y"] = coast["y"] + coast["dy"]
                if not is_level:
                    reals[lines[Z], n] = coast["z"] = coast["z"] + coast["dz"]
                continue
            coast["ticks"] = 0
        for place in range(RADIUS + 1):
            walker[place] = reals[lines[place], n]
        walker[IS_ON], walker[IS_DUE] = cells[lines[IS_ON], n], moves.is_due[n]
        walker[MODE], walker[GOAL_X], walker[GOAL_Y] = moves.mode[n], moves.x[n], moves.y[n]
        walker[HAS_TARGET], walker[SPEED] = moves.has_target[n], moves.speed_m_s[n]
        walker[RANGE], walker[TIME], walker[GOAL_Z] = moves.range_m[n], moves.dt_s[n], moves.z[n]
        end = take_stride(land, is_level, heads, bodies, trip, walker, tick, tick_s)
        if end != STAYED:
            x, y = min(max(walker[X], 0.0), width_m), min(max(walker[Y], 0.0), depth_m)
            reals[lines[X], n], reals[lines[Y], n], reals[lines[HEADING], n] = x, y, walker[HEADING]
            if not is_level:
                reals[lines[Z], n] = height_at(pool, x, y) if walker[Z] < 0 else walker[Z]
            moves.arrived[n], moves.lost[n] = end == ARRIVED, end == FAILED
            # Now, or one who is unseen would spend its next turn on asking.
            if trip["is_partial"] and trip["next"] >= trip["count"] and trip["state"] == WALKING:
                trip["state"], trip["asked_tick"], trip["ticket"] = WAITING, tick, tick
            if may_coast and end == MOVED and not moves.is_due[n]:
                coast["move"], coast["x"], coast["y"], coast["z"] = move, x, y, reals[lines[Z], n]
                _plot_coast(land, pool, is_level, trip, walker, coast)
        states[slot] = trip["state"]
