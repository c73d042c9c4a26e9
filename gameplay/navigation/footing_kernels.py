"""Where a walker can stand, and which straight lines it can walk.

A walker is either in the open or in a cave. `floor` says which: it is the height of the cave's
floor that it is on, or negative. That is `SURFACE` less the height of the land, so that a step from
there into a cave's mouth can be told from one over its roof, or just `SURFACE` far from any cave.
"""

import math
from typing import NamedTuple

from gameplay.terrain.layers import CAVE_LEVELS, HEIGHT_STEP_M, OPEN, TILE_M, TILE_SHIFT
from replication.jit import Array, inner, kernel, shared

SURFACE = -1.0
STEP_M = 0.6
HEADROOM_M = 1.0
APART_M = 2.5  # in height, past which two are on different floors
INSET_M = 0.05  # more than a position loses on the wire
_IN_TILE = TILE_M - 1
_CORNER = 1e-9


class Land(NamedTuple):
    """The layers of the terrain's pool that walking needs, and the world's size in cells."""

    slots: Array
    walk: Array
    height: Array
    cave_floor: Array
    cave_roof: Array
    has_caves: Array  # by slot. Most tiles have none, and a look at their layers misses the cache.
    wide: int
    high: int


@inner
def _cell(land: Land, column: int, row: int) -> tuple[int, int, int]:
    """The slot of the nearest cell in the world, and its column and row there."""
    column, row = min(max(column, 0), land.wide - 1), min(max(row, 0), land.high - 1)
    return land.slots[row >> TILE_SHIFT, column >> TILE_SHIFT], column & _IN_TILE, row & _IN_TILE


@shared
def _footing_by_caves(land: Land, slot: int, i: int, j: int, floor: float) -> tuple[int, float]:
    surface = land.height[slot, j, i] * HEIGHT_STEP_M
    feet = floor if floor >= 0 else (surface if floor == SURFACE else SURFACE - floor)
    is_open = floor < 0 or abs(surface - floor) <= STEP_M
    for level in range(CAVE_LEVELS):
        roof = land.cave_roof[slot, level, j >> 1, i >> 1] * HEIGHT_STEP_M
        if roof > 0:
            below = land.cave_floor[slot, level, j >> 1, i >> 1] * HEIGHT_STEP_M
            if abs(below - feet) <= STEP_M and roof - below >= HEADROOM_M:
                return OPEN, below
            if below + STEP_M < surface <= roof:  # a pit
                is_open = False
    return (land.walk[slot, j, i], SURFACE - surface) if is_open else (0, floor)


@inner
def footing(land: Land, column: int, row: int, floor: float) -> tuple[int, float]:
    """What a metre costs in this cell for one who comes from `floor`, or 0; and its own floor."""
    if not (0 <= column < land.wide and 0 <= row < land.high):
        return 0, floor
    slot, i, j = _cell(land, column, row)
    if floor >= 0 or land.has_caves[slot]:
        return _footing_by_caves(land, slot, i, j, floor)
    return land.walk[slot, j, i], SURFACE


@inner
def storey_of(land: Land, column: int, row: int, floor: float) -> int:
    """0 in the open, and otherwise 1 more than the level of the cave that has this floor."""
    if floor >= 0:
        slot, i, j = _cell(land, column, row)
        for level in range(CAVE_LEVELS):
            if land.cave_floor[slot, level, j >> 1, i >> 1] * HEIGHT_STEP_M == floor:
                return level + 1
    return 0


@shared
def is_on_floor(land: Land, x: float, y: float, floor: float, wanted: float) -> bool:
    """Whether one who is here is on the floor that it wants. A shallow mouth is in the open."""
    if floor < 0 and wanted < 0:
        return True
    slot, i, j = _cell(land, int(x), int(y))
    surface: float = land.height[slot, j, i] * HEIGHT_STEP_M
    if wanted < 0:
        return floor + STEP_M >= surface
    return abs((surface if floor < 0 else floor) - wanted) <= APART_M


@shared
def floor_nearest(land: Land, x: float, y: float, floor: float) -> float:
    """Of the caves under a point, the floor that is nearest in height to this one, if any."""
    (slot, i, j), best = _cell(land, int(x), int(y)), SURFACE
    for level in range(CAVE_LEVELS):
        below = land.cave_floor[slot, level, j >> 1, i >> 1] * HEIGHT_STEP_M
        is_cave = land.cave_roof[slot, level, j >> 1, i >> 1] * HEIGHT_STEP_M >= below + HEADROOM_M
        if is_cave and (best < 0 or abs(below - floor) < abs(best - floor)):
            best = below
    return best


@shared
def floor_at(land: Land, x: float, y: float, z: float) -> float:
    """The floor of one who is at this point."""
    slot, i, j = _cell(land, int(x), int(y))
    for level in range(CAVE_LEVELS if land.has_caves[slot] else 0):
        surface = land.height[slot, j, i] * HEIGHT_STEP_M
        below: float = land.cave_floor[slot, level, j >> 1, i >> 1] * HEIGHT_STEP_M
        roof = land.cave_roof[slot, level, j >> 1, i >> 1] * HEIGHT_STEP_M
        if below - STEP_M <= z < min(roof, surface - STEP_M) and below < roof:
            return below
    return SURFACE


@shared
def trace(
    land: Land, x: float, y: float, floor: float, to_x: float, to_y: float
) -> tuple[float, float]:
    """What a straight line costs, or inf if it touches a blocked cell; and the floor at its end."""
    column, row = math.floor(x), math.floor(y)
    dx, dy = to_x - x, to_y - y
    across, up = (1 if dx > 0 else -1), (1 if dy > 0 else -1)
    columns, rows = abs(math.floor(to_x) - column), abs(math.floor(to_y) - row)
    total = share = 0.0
    while True:
        cost, floor = footing(land, column, row, floor)
        if cost == 0:
            return math.inf, floor
        next_x = (column + (dx > 0) - x) / dx if columns else math.inf
        next_y = (row + (dy > 0) - y) / dy if rows else math.inf
        leave = min(next_x, next_y, 1.0)
        total, share = total + cost * (leave - share), leave
        if columns + rows == 0:
            return total * math.sqrt(dx * dx + dy * dy), floor
        if next_x < next_y - _CORNER:
            column, columns = column + across, columns - 1
        else:
            # Through a corner, the cells on both sides of it count.
            if next_x <= next_y + _CORNER and footing(land, column + across, row, floor)[0] == 0:
                return math.inf, floor
            row, rows = row + up, rows - 1


@shared
def nearest_footing(
    land: Land, x: float, y: float, floor: float, within_m: float
) -> tuple[float, float]:
    """The nearest point on which one can stand, or NaN. It looks outwards, ring by ring."""
    column, row = math.floor(x), math.floor(y)
    best_x, best_y, best_m = math.nan, math.nan, within_m
    ring = column - column
    while ring - 1 <= best_m:
        for j in range(row - ring, row + ring + 1):
            stride = 1 if abs(j - row) == ring else 2 * ring
            for i in range(column - ring, column + ring + 1, stride):
                if footing(land, i, j, floor)[0]:
                    if ring == 0:
                        return x, y
                    near_x, near_y = min(max(x, i + 0.3), i + 0.7), min(max(y, j + 0.3), j + 0.7)
                    far_m = math.hypot(near_x - x, near_y - y)
                    if far_m <= best_m:
                        best_x, best_y, best_m = near_x, near_y, far_m
        ring += 1
    return best_x, best_y


@kernel
def find_footings(land: Land, points: Array, within_m: float) -> None:
    """Move each row (x, y, z) to the nearest footing. A z is inf for a point in the open."""
    for n in range(len(points)):
        x, y = points[n, 0], points[n, 1]
        floor = floor_at(land, x, y, points[n, 2])
        points[n, 0], points[n, 1] = nearest_footing(land, x, y, floor, within_m)
        points[n, 2] = floor
