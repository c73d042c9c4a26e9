"""Where a person can walk, and at what cost."""

import numpy as np

from gameplay.terrain.layers import AVOIDED, BLOCKED, GROUNDS, OPEN, PAVED
from replication.jit import Array

MAX_SLOPE = 1.0  # rise over run
MAX_WADE_M = 0.8

_COSTS = np.array(
    [{"road": AVOIDED, "pavement": PAVED, "floor": PAVED}.get(name, OPEN) for name in GROUNDS],
    np.uint8,
)


def walk_costs(corners_m: Array, water_m: Array, top: Array, ground: Array) -> Array:
    """The heights are at the corners of the cells, and the rest have one value for each cell."""
    four = corners_m[:-1, :-1], corners_m[:-1, 1:], corners_m[1:, :-1], corners_m[1:, 1:]
    rise_x, rise_y = four[1] - four[0] + four[3] - four[2], four[2] - four[0] + four[3] - four[1]
    is_steep = np.hypot(rise_x, rise_y) > 2 * MAX_SLOPE
    is_deep = water_m - sum(four) / 4 > MAX_WADE_M
    return np.where(is_steep | is_deep | (top > 0), BLOCKED, _COSTS[ground]).astype(np.uint8)
