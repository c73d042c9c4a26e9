"""One tick of all the walkers of a type, in place in its table."""

from typing import Any

from gameplay.navigation.footing_kernels import Land
from gameplay.navigation.stride_kernels import ARRIVED, FAILED, STAYED, take_stride
from gameplay.navigation.trip import IDLE, STILL, WAITING, WALKING
from gameplay.navigation.trip_kernels import (
    GOAL_X,
    GOAL_Y,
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
)  # fmt: skip
from gameplay.terrain.ground_kernels import height_at
from gameplay.terrain.pool import Pool
from replication.jit import Array, kernel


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
        trip = trips[slot]
        if moves.mode[n] == STILL and states[slot] != IDLE:
            states[slot] = trip["state"] = IDLE
        if moves.mode[n] == STILL or moves.dt_s[n] <= 0:
            continue
        for place in range(RADIUS + 1):
            walker[place] = reals[lines[place], n]
        walker[IS_ON], walker[IS_DUE] = cells[lines[IS_ON], n], moves.is_due[n]
        walker[MODE], walker[GOAL_X], walker[GOAL_Y] = moves.mode[n], moves.x[n], moves.y[n]
        walker[HAS_TARGET], walker[SPEED] = moves.has_target[n], moves.speed_m_s[n]
        walker[RANGE], walker[TIME] = moves.range_m[n], moves.dt_s[n]
        is_level = has_no_land or not walker[IS_ON]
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
        states[slot] = trip["state"]
