"""Who stands near whom, and how a walker swerves to pass them."""

import math

import numpy as np

from gameplay.navigation.trip_kernels import RADIUS, X, Y, Z
from replication.jit import Array, inner, kernel, shared

BUCKETS = 1 << 13
BODY = np.dtype(
    [("id", "i8"), ("x", "f8"), ("y", "f8"), ("z", "f8"), ("radius_m", "f8"), ("next", "i8")]
)
NOBODY = -1
_CELL_M = 4.0
_LOOK_M = 2.0
_MOST_MET = 48  # so that a heap of walkers costs no more than a crowd


@inner
def _bucket(column: int, row: int) -> int:
    return (column * 7919 + row * 104_729) & (BUCKETS - 1)


@kernel
def enlist(
    heads: Array, bodies: Array, first: int, ids: Array, reals: Array, lines: Array, count: int
) -> None:
    for n in range(count):
        x, y = reals[lines[X], n], reals[lines[Y], n]
        body, bucket = bodies[first + n], _bucket(int(x / _CELL_M), int(y / _CELL_M))
        body["id"], body["x"], body["y"], body["z"] = ids[n], x, y, reals[lines[Z], n]
        body["radius_m"], body["next"] = reals[lines[RADIUS], n], heads[bucket]
        heads[bucket] = first + n


@shared
def swerve(
    heads: Array,
    bodies: Array,
    me: int,
    x: float,
    y: float,
    z: float,
    radius_m: float,
    to_x: float,
    to_y: float,
    goal_x: float,
    goal_y: float,
) -> tuple[float, float, bool]:
    """What to add to the unit direction towards (to_x, to_y), and whether the walker has come up
    against one who stands on its goal.
    """
    way_m = max(math.hypot(to_x - x, to_y - y), 1e-9)
    ahead_x, ahead_y = (to_x - x) / way_m, (to_y - y) / way_m
    goal_m = math.hypot(goal_x - x, goal_y - y)
    push_x = push_y = 0.0
    met, is_taken = 0, False
    for n in range(9):
        at = heads[_bucket(int(x / _CELL_M) + n % 3 - 1, int(y / _CELL_M) + n // 3 - 1)]
        while at != NOBODY and met < _MOST_MET:
            other = bodies[at]
            at, met = other["next"], met + 1
            dx, dy, room_m = other["x"] - x, other["y"] - y, radius_m + other["radius_m"]
            far_m = math.sqrt(dx * dx + dy * dy)
            if other["id"] == me or far_m > room_m + _LOOK_M or abs(other["z"] - z) > 2.5:
                continue
            if math.hypot(other["x"] - goal_x, other["y"] - goal_y) < 0.7 * room_m:
                is_taken = is_taken or far_m < room_m
                continue
            front_m, left_m = dx * ahead_x + dy * ahead_y, dy * ahead_x - dx * ahead_y
            if 0 < front_m < goal_m and abs(left_m) < room_m + 0.15:
                # Two who meet head on both keep right.
                veer = (1.3 - front_m / (room_m + _LOOK_M)) * (-1 if left_m > -0.01 else 1)
                push_x, push_y = push_x - ahead_y * veer, push_y + ahead_x * veer
            if far_m < room_m:
                if far_m < 1e-6:
                    side = 1e-6 if other["id"] > me else -1e-6
                    dx, dy, far_m = -ahead_y * side, ahead_x * side, 1e-6
                press = 2 * (room_m - far_m) / room_m / far_m
                push_x, push_y = push_x - dx * press, push_y - dy * press
    fade = min(goal_m, 1.0)  # or it would circle its goal
    return push_x * fade, push_y * fade, is_taken
