"""The charts of the tiles that long trips have crossed. They outlast the tiles themselves."""

from typing import Any

import numpy as np

from gameplay.engine import api as ow
from gameplay.navigation.footing_kernels import Land
from gameplay.navigation.route_kernels import SQUARE, SQUARES, UNCHARTED, find_regions
from gameplay.terrain.layers import TILE_M
from gameplay.terrain.tiles import TileKey
from replication.jit import Array

MAX_CHARTS = 1024  # 2 KiB each; the oldest makes room


def regions_of(land: Land, column: int, row: int) -> Array:
    """The marks of the square that has this cell."""
    marks, stack = np.empty((SQUARE, SQUARE), np.uint8), np.empty(SQUARE * SQUARE, np.int64)
    find_regions(land, column - column % SQUARE, row - row % SQUARE, marks, stack)
    return marks


class WalkingCharts(ow.SavedResource):
    """They are saved since a trip that must wait for one sets out later."""

    def __init__(self) -> None:
        self.land_name = ""
        self.slots = np.zeros((0, 0), np.int64)  # by a tile's row and column
        self.sides = np.zeros((0, SQUARES, SQUARES, 4, SQUARE), np.uint8)
        self.made = 0

    def fit(self, land_name: str, land: Land) -> None:
        if land_name != self.land_name:
            self.land_name, self.made = land_name, 0
            self.slots = np.full((-(-land.high // TILE_M), -(-land.wide // TILE_M)), UNCHARTED)

    def merge(self, other: "WalkingCharts") -> None:
        """Each shard charts what its own walkers need."""

    def uncharted(self, cells: Array) -> list[TileKey]:
        tiles: Any = cells // TILE_M
        missing = tiles[self.slots[tiles[:, 1], tiles[:, 0]] == UNCHARTED]
        return list(dict.fromkeys(map(tuple, missing.tolist())))

    def chart(self, land: Land, key: TileKey) -> None:
        slot, self.made = self.made % MAX_CHARTS, self.made + 1
        if slot >= len(self.sides):
            self.sides = np.resize(self.sides, (max(16, 2 * slot), *self.sides.shape[1:]))
        self.slots[self.slots == slot] = UNCHARTED
        self.slots[key[::-1]] = slot
        marks = np.array(
            [
                regions_of(land, key[0] * TILE_M + i * SQUARE, key[1] * TILE_M + j * SQUARE)
                for j, i in np.ndindex(SQUARES, SQUARES)
            ]
        ).reshape(SQUARES, SQUARES, SQUARE, SQUARE)
        edges = marks[..., -1], marks[:, :, -1], marks[..., 0], marks[:, :, 0]
        self.sides[slot] = np.stack(edges, axis=2)
