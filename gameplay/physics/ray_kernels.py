"""Lines against upright capsules."""

import math
from typing import Any

from gameplay.physics.records import DOWN, LYING_M, Surroundings
from gameplay.physics.shape_kernels import length
from gameplay.physics.wall_kernels import find_solids
from gameplay.terrain.pool import Pool
from replication.jit import Array, inner, kernel, shared

_PIECE_M = 4.0  # solids are looked for along so much of a line at a time


@inner
def _between(start: float, way: float, low: float, high: float) -> tuple[float, float]:
    """The shares of a way at which it enters and leaves a range."""
    if way == 0:
        return (-math.inf, math.inf) if low <= start <= high else (math.inf, -math.inf)
    one, other = (low - start) / way, (high - start) / way
    return min(one, other), max(one, other)


@shared
def _entry(it: Any, half_m: float, tall_m: float, line: Any, skin_m: float) -> float:
    """The share of a line (x, y, z, dx, dy, dz) at which it enters a capsule, or infinity."""
    x, y, radius_m = line[0] - it.x, line[1] - it.y, it.radius_m + skin_m
    u, v = x * it.along_x + y * it.along_y, y * it.along_x - x * it.along_y
    du = line[3] * it.along_x + line[4] * it.along_y
    dv = line[4] * it.along_x - line[3] * it.along_y
    along, across = _between(u, du, -half_m, half_m), _between(v, dv, -radius_m, radius_m)
    enter, leave = max(along[0], across[0]), min(along[1], across[1])
    if enter > leave:
        enter, leave = math.inf, -math.inf
    square = du * du + dv * dv
    for end_m in (-half_m, half_m):
        outside = (u - end_m) ** 2 + v * v - radius_m * radius_m
        towards = -((u - end_m) * du + v * dv)
        if square == 0 and outside <= 0:
            enter, leave = -math.inf, math.inf
        elif square > 0 and towards * towards >= square * outside:
            root = math.sqrt(towards * towards - square * outside)
            enter, leave = (
                min(enter, (towards - root) / square),
                max(leave, (towards + root) / square),
            )
    upwards = _between(line[2], line[5], it.z - skin_m, it.z + tall_m + skin_m)
    enter, leave = max(enter, upwards[0], 0.0), min(leave, upwards[1])
    return enter if enter <= leave else math.inf


@kernel
def cast_at_bodies(
    pool: Pool,
    around: Surroundings,
    bodies: Array,
    lines: Array,
    skin_m: float,
    ignored: Array,
    shares: Array,
    which: Array,
) -> None:
    """Lower each line's share to where it first meets a solid or a body, and note that body."""
    state = around.state[0]
    for n in range(len(lines)):
        line = lines[n, 0], lines[n, 1], lines[n, 2], lines[n, 3], lines[n, 4], lines[n, 5]
        way_m = length(line[3], line[4])
        pieces = int(way_m / _PIECE_M) + 1
        for piece in range(pieces if len(around.solids.rows) else 0):
            if piece / pieces > shares[n]:
                break
            x, y = (
                line[0] + line[3] * (piece + 0.5) / pieces,
                line[1] + line[4] * (piece + 0.5) / pieces,
            )
            find_solids(pool, around, x, y, _PIECE_M / 2 + skin_m)
            for k in range(state.near):
                it = around.near[k]
                shares[n] = min(shares[n], _entry(it, 0.0, it.height_m, line, skin_m))
            state.near = 0
        for m in range(len(bodies)):
            body = bodies[m]
            half_m, tall_m = body.half_m, body.height_m
            if body.stance == DOWN:  # it lies along its heading
                half_m, tall_m = max(half_m, tall_m / 2 - body.radius_m), min(tall_m, LYING_M)
            aside = (body.x - line[0]) * line[4] - (body.y - line[1]) * line[3]
            if abs(aside) > (half_m + body.radius_m + skin_m) * way_m:
                continue
            share = _entry(body, half_m, tall_m, line, skin_m)
            for k in range(ignored.shape[1]):
                share = math.inf if ignored[n, k] == body.id else share
            if share < shares[n]:
                shares[n], which[n] = share, m
