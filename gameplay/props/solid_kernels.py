"""Finding solid dummies from a kernel."""

import math
from typing import NamedTuple

from gameplay.terrain.layers import TILE_M
from replication.jit import Array, shared


class SolidIndex(NamedTuple):
    rows: Array  # (x, y, radius_m, height_m); those of one tile lie together, sorted by x
    spans: Array  # by a tile's row and column, where its rows start and stop
    widest_m: float  # the largest radius


@shared
def nearest_solid(index: SolidIndex, x: float, y: float, within_m: float) -> int:
    """The row whose edge is nearest to the point and no further than `within_m`, or -1."""
    best, best_m, reach_m = -1, within_m, within_m + index.widest_m
    rows, (high, wide, _) = index.rows, index.spans.shape
    left, right = int(max(x - reach_m, 0) // TILE_M), int(min((x + reach_m) // TILE_M, wide - 1))
    low, top = int(max(y - reach_m, 0) // TILE_M), int(min((y + reach_m) // TILE_M, high - 1))
    for row in range(low, top + 1):
        for column in range(left, right + 1):
            first, stop = index.spans[row, column, 0], index.spans[row, column, 1]
            end = stop
            while first < end:
                middle = (first + end) >> 1
                if rows[middle, 0] < x - reach_m:
                    first = middle + 1
                else:
                    end = middle
            while first < stop and rows[first, 0] <= x + reach_m:
                dx, dy = rows[first, 0] - x, rows[first, 1] - y
                far_m = math.sqrt(dx * dx + dy * dy) - rows[first, 2]
                if far_m <= best_m:
                    best, best_m = first, far_m
                first += 1
    return best
