"""What a tile holds. The stored format, the pool and the baker all follow this table."""

from typing import NamedTuple

import numpy as np

TILE_SHIFT = 7
TILE_M = 1 << TILE_SHIFT
HEIGHT_STEP_M = 1 / 64
TOP_STEP_M = 0.25
CAVE_LEVELS = 2

GROUNDS = (
    "grass", "dirt", "sand", "rock", "snow", "ice", "leaves",
    "cave_stone", "cave_mossy_stone", "cave_rock", "cave_sand",
    "road", "pavement", "floor",
)  # fmt: skip

# What a metre costs to walk.
BLOCKED, PAVED, OPEN, AVOIDED = 0, 2, 3, 12


class Layer(NamedTuple):
    dtype: str
    step_m: int  # the width of one sample
    unit: float = 1  # what a stored 1 stands for
    levels: int = 0  # how many lie on top of one another, if more than one
    at_corners: bool = False  # then it has one more row and column, so a tile needs no neighbour

    @property
    def shape(self) -> tuple[int, ...]:
        """Rows run along y, and columns along x."""
        side = TILE_M // self.step_m + self.at_corners
        return (self.levels, side, side) if self.levels else (side, side)


LAYERS = {
    "height": Layer("<u2", 1, HEIGHT_STEP_M, at_corners=True),
    "top": Layer("u1", 1, TOP_STEP_M),  # how far an obstacle rises above the ground
    "ground": Layer("u1", 1),  # an index into GROUNDS
    "walk": Layer("u1", 1),
    "water": Layer("<u2", 4, HEIGHT_STEP_M),  # its surface; there is water where that is over land
    "temperature": Layer("u1", 4),  # 0 to 15
    "humidity": Layer("u1", 4),
    "shore": Layer("<i2", 4),  # metres to the ocean's coast, negative at sea
    "district": Layer("u1", 4),  # an index into the manifest's districts
    "light": Layer("u1", 2),  # from lamps, 0 to 15
    "cave_floor": Layer("<u2", 2, HEIGHT_STEP_M, CAVE_LEVELS),
    "cave_roof": Layer("<u2", 2, HEIGHT_STEP_M, CAVE_LEVELS),  # 0 where there is no cave
    "cave_ground": Layer("u1", 2, levels=CAVE_LEVELS),
}

# A kind is an index into the manifest's list. Points of one tile that share a cluster other than 0
# are used together.
_POSE = [("x", "<f4"), ("y", "<f4"), ("heading", "<f4")]
THINGS = {
    "props": np.dtype([*_POSE, ("kind", "<u2")]),
    "points": np.dtype([*_POSE, ("kind", "<u2"), ("cluster", "<u2")]),
    "lamps": np.dtype([("x", "<f4"), ("y", "<f4"), ("level", "u1")]),
}
MAX_THINGS = 1 << 14  # of each sort in one tile

TILE_BYTES = sum(np.dtype(it.dtype).itemsize * int(np.prod(it.shape)) for it in LAYERS.values())
