"""What stands in a body's way: cells of the land, and solid things."""

import math
from typing import Any

from gameplay.physics.records import MOST_NEAR, Surroundings
from gameplay.physics.shape_kernels import between_spines, held, length
from gameplay.terrain.ground_kernels import (
    cell_of,
    height_at,
    slot_at,
    span_at,
    top_in,
    walk_cost_in,
)
from gameplay.terrain.layers import BLOCKED, CAVE_LEVELS, HEIGHT_STEP_M, TILE_M, TILE_SHIFT
from gameplay.terrain.pool import MISSING, Pool
from gameplay.terrain.walkable import MAX_SLOPE
from replication.jit import Array, inner

_INSIDE_M = 0.01


@inner
def first_past(rows: Array, low: int, high: int, x: float) -> int:
    """Of rows that are sorted by their first column, the first that has x or more there."""
    while low < high:
        middle = (low + high) >> 1
        if rows[middle, 0] < x:
            low = middle + 1
        else:
            high = middle
    return low


@inner
def find_solids(pool: Pool, around: Surroundings, x: float, y: float, reach_m: float) -> None:
    """Add the solid props that come within reach of a point to `around.near`."""
    state, rows, spans = around.state[0], around.solids.rows, around.solids.spans
    far_m = reach_m + around.solids.widest_m
    right = min(cell_of(x + far_m) >> TILE_SHIFT, spans.shape[1] - 1)
    top = min(cell_of(y + far_m) >> TILE_SHIFT, spans.shape[0] - 1)
    for j in range(cell_of(y - far_m) >> TILE_SHIFT, top + 1):
        for i in range(cell_of(x - far_m) >> TILE_SHIFT, right + 1):
            for n in range(
                first_past(rows, spans[j, i, 0], spans[j, i, 1], x - far_m), spans[j, i, 1]
            ):
                at_x, at_y, radius_m = rows[n, 0], rows[n, 1], rows[n, 2]
                if at_x > x + far_m or state.near == MOST_NEAR:
                    break
                if abs(at_y - y) < far_m and length(at_x - x, at_y - y) < reach_m + radius_m:
                    it = around.near[state.near]
                    it.id, it.x, it.y, it.z = 0, at_x, at_y, height_at(pool, at_x, at_y)
                    it.radius_m, it.height_m = radius_m, rows[n, 3]
                    it.along_x, it.along_y, it.half_m = 1.0, 0.0, 0.0
                    state.near += 1


@inner
def _is_wall(pool: Pool, body: Any, x: float, y: float, land_m: float) -> bool:
    knee_m = body.z + body.step_m
    floor, roof = span_at(pool, x, y, knee_m)
    if floor <= knee_m:
        return bool(roof < max(floor, body.z) + body.height_m)
    if knee_m < land_m:
        return True
    # A long body lies along a slope, so its nose may be over land that is higher than its knee.
    rise_m = min(height_at(pool, x, y) - land_m, length(x - body.x, y - body.y) * MAX_SLOPE)
    return bool(floor > knee_m + rise_m)


@inner
def deepest_wall(
    pool: Pool, around: Surroundings, body: Any
) -> tuple[float, float, float, float, int]:
    """How deep it is in what it is deepest in, the way out, where on its spine that touches, and
    an index into `around.near`, or -1 for the land.
    """
    depth_m, normal_x, normal_y, along_m, which = 0.0, 0.0, 0.0, 0.0, -1
    x, y, radius_m, half_m = body.x, body.y, body.radius_m, body.half_m
    wide_m, tall_m = abs(body.along_x) * half_m + radius_m, abs(body.along_y) * half_m + radius_m
    for j in range(cell_of(y - tall_m), cell_of(y + tall_m) + 1):
        for i in range(cell_of(x - wide_m), cell_of(x + wide_m) + 1):
            if i == cell_of(x) and j == cell_of(y):
                continue
            if not (body.is_buried or top_in(pool, i, j) or walk_cost_in(pool, i, j) == BLOCKED):
                continue
            near_x, near_y, s = i + 0.5, j + 0.5, 0.0
            for _ in range(3):
                s = held((near_x - x) * body.along_x + (near_y - y) * body.along_y, -half_m, half_m)
                near_x = held(x + s * body.along_x, float(i), i + 1.0)
                near_y = held(y + s * body.along_y, float(j), j + 1.0)
            out_x, out_y = x + s * body.along_x - near_x, y + s * body.along_y - near_y
            away_m = length(out_x, out_y)
            if radius_m - away_m <= depth_m:
                continue
            near_x = held(near_x, i + _INSIDE_M, i + 1 - _INSIDE_M)
            near_y = held(near_y, j + _INSIDE_M, j + 1 - _INSIDE_M)
            if slot_at(pool, i, j) == MISSING or _is_wall(
                pool, body, near_x, near_y, height_at(pool, x, y)
            ):
                depth_m, along_m = radius_m - away_m, s
                if away_m < 1e-9:
                    out_x, out_y = x - (i + 0.5), y - (j + 0.5)
                    away_m = length(out_x, out_y)
                normal_x, normal_y = out_x / away_m, out_y / away_m
    for n in range(around.state[0].near):
        it = around.near[n]
        if body.z + body.step_m >= it.z + it.height_m or body.z + body.height_m <= it.z:
            continue
        out_x, out_y, s, _ = between_spines(body, it, x - it.x, y - it.y)
        away_m = length(out_x, out_y)
        if radius_m + it.radius_m - away_m > depth_m:
            depth_m, along_m, which = radius_m + it.radius_m - away_m, s, n
            normal_x = out_x / away_m if away_m > 1e-9 else -it.along_y
            normal_y = out_y / away_m if away_m > 1e-9 else it.along_x
    return depth_m, normal_x, normal_y, along_m, which


@inner
def footing_at(pool: Pool, x: float, y: float, z: float) -> tuple[float, float, float, float, bool]:
    """The floor and the roof, how much the floor rises along x and along y, and whether it lies
    below the land. The floors of caves and the tops of obstacles count as level.
    """
    column, row = cell_of(x), cell_of(y)
    slot, i, j = slot_at(pool, column, row), column & TILE_M - 1, row & TILE_M - 1
    a, b = float(pool.height[slot, j, i]), float(pool.height[slot, j, i + 1])
    c, d = float(pool.height[slot, j + 1, i]), float(pool.height[slot, j + 1, i + 1])
    across, up = held(x - column, 0.0, 1.0), held(y - row, 0.0, 1.0)
    # This is `height_at`, from the corners that the slope needs anyway.
    low, high = a * (1 - across) + b * across, c * (1 - across) + d * across
    land_m = (low * (1 - up) + high * up) * HEIGHT_STEP_M
    floor, roof = land_m + top_in(pool, column, row), math.inf
    for level in range(CAVE_LEVELS):
        if pool.cave_roof[slot, level, j >> 1, i >> 1]:
            floor, roof = span_at(pool, x, y, z)
    if floor != land_m:
        return floor, roof, 0.0, 0.0, floor < land_m
    rise_x = ((b - a) * (1 - up) + (d - c) * up) * HEIGHT_STEP_M
    rise_y = ((c - a) * (1 - across) + (d - b) * across) * HEIGHT_STEP_M
    return floor, roof, rise_x, rise_y, False


@inner
def is_steep(rise_x: float, rise_y: float) -> bool:
    return rise_x * rise_x + rise_y * rise_y > MAX_SLOPE * MAX_SLOPE
