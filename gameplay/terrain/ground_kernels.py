"""Questions about the land, for other kernels and for whole columns.

Any x and y may be given, since each index is clamped or masked.
"""

import math

from gameplay.terrain.layers import CAVE_LEVELS, HEIGHT_STEP_M, TILE_M, TILE_SHIFT, TOP_STEP_M
from gameplay.terrain.pool import MISSING, Pool
from replication.jit import Array, inner, kernel, shared

_IN_TILE = TILE_M - 1
_FAR_M = 1e8
_LONGEST_RAY = 8192  # in cells
HEIGHT, FLOOR = range(2)


@inner
def cell_of(metres: float) -> int:
    return int(min(metres, _FAR_M)) if metres > 0 else 0


@inner
def slot_at(pool: Pool, column: int, row: int) -> int:
    """The slot of the tile that has this cell, whose column and row are not negative."""
    rows, columns = pool.slots.shape
    slot: int = pool.slots[min(row >> TILE_SHIFT, rows - 1), min(column >> TILE_SHIFT, columns - 1)]
    return slot


@inner
def is_ready_at(pool: Pool, x: float, y: float) -> bool:
    return slot_at(pool, cell_of(x), cell_of(y)) != MISSING


@inner
def walk_cost_in(pool: Pool, column: int, row: int) -> int:
    cost: int = pool.walk[slot_at(pool, column, row), row & _IN_TILE, column & _IN_TILE]
    return cost


@inner
def top_in(pool: Pool, column: int, row: int) -> float:
    top: int = pool.top[slot_at(pool, column, row), row & _IN_TILE, column & _IN_TILE]
    return top * TOP_STEP_M


@inner
def water_at(pool: Pool, x: float, y: float) -> float:
    column, row = cell_of(x), cell_of(y)
    slot = slot_at(pool, column, row)
    level: int = pool.water[slot, (row & _IN_TILE) >> 2, (column & _IN_TILE) >> 2]
    return level * HEIGHT_STEP_M


@shared
def height_at(pool: Pool, x: float, y: float) -> float:
    column, row = cell_of(x), cell_of(y)
    slot, i, j = slot_at(pool, column, row), column & _IN_TILE, row & _IN_TILE
    across, up = min(max(x - column, 0.0), 1.0), min(max(y - row, 0.0), 1.0)
    low = pool.height[slot, j, i] * (1 - across) + pool.height[slot, j, i + 1] * across
    high = pool.height[slot, j + 1, i] * (1 - across) + pool.height[slot, j + 1, i + 1] * across
    return float((low * (1 - up) + high * up) * HEIGHT_STEP_M)


@shared
def span_at(pool: Pool, x: float, y: float, z: float) -> tuple[float, float]:
    """The floor and the roof of the cave that z is in, or else of the open air, whose floor is the
    top of any obstacle. The floor is above z if that is inside something solid.
    """
    column, row = cell_of(x), cell_of(y)
    slot, i, j = slot_at(pool, column, row), (column & _IN_TILE) >> 1, (row & _IN_TILE) >> 1
    surface = height_at(pool, x, y) + top_in(pool, column, row)
    for level in range(CAVE_LEVELS):
        floor = pool.cave_floor[slot, level, j, i] * HEIGHT_STEP_M
        roof = pool.cave_roof[slot, level, j, i] * HEIGHT_STEP_M
        is_open = roof >= surface  # at a cave's mouth
        if floor < roof and floor <= z and (z < roof or is_open):
            return floor, math.inf if is_open else roof
    return surface, math.inf


@inner
def _is_in(pool: Pool, x: float, y: float, z: float, span: tuple[float, float]) -> bool:
    """Whether a point is clear, and in the same cave or open air as another of its cell."""
    floor, roof = span_at(pool, x, y, z)
    return floor <= z and (floor == span[0] or min(roof, span[1]) == math.inf)


@shared
def cast(pool: Pool, x: float, y: float, z: float, dx: float, dy: float, dz: float) -> float:
    """The share of a line that is clear from its start: 1 if it meets nothing solid.

    It looks at both ends of its way through each cell, so it misses no wall or roof.
    """
    next_x = (math.floor(x) + (dx > 0) - x) / dx if dx != 0 else math.inf
    next_y = (math.floor(y) + (dy > 0) - y) / dy if dy != 0 else math.inf
    enter = 0.0
    for _ in range(_LONGEST_RAY):
        leave = min(next_x, next_y, 1.0)
        clear, solid = enter + (leave - enter) * 1e-6, leave - (leave - enter) * 1e-6
        span = span_at(pool, x + dx * clear, y + dy * clear, z + dz * clear)
        if leave > enter and span[0] > z + dz * clear:
            return enter
        if leave > enter and not _is_in(pool, x + dx * solid, y + dy * solid, z + dz * solid, span):
            for _ in range(16):
                mid = (clear + solid) / 2
                if _is_in(pool, x + dx * mid, y + dy * mid, z + dz * mid, span):
                    clear = mid
                else:
                    solid = mid
            return clear
        if not leave < 1:
            return 1.0
        if next_x <= next_y:
            next_x += 1 / abs(dx)
        else:
            next_y += 1 / abs(dy)
        enter = leave
    return enter


@kernel
def sample_heights(pool: Pool, what: int, x: Array, y: Array, z: Array, out: Array) -> None:
    for n in range(len(out)):
        out[n] = (
            height_at(pool, x[n], y[n]) if what == HEIGHT else span_at(pool, x[n], y[n], z[n])[0]
        )


@kernel
def cast_rays(pool: Pool, starts: Array, ends: Array, out: Array) -> None:
    for n in range(len(out)):
        x, y, z = starts[n, 0], starts[n, 1], starts[n, 2]
        out[n] = cast(pool, x, y, z, ends[n, 0] - x, ends[n, 1] - y, ends[n, 2] - z)
