"""The map's cells: which shard has each, and which ground lies near which shard."""

import functools
import math
from collections.abc import Iterable, Mapping

import numpy as np

from gameplay.engine.game import Game
from replication.jit import Array

_MASKS_KEPT = 32
_MOST_TILES = 512  # along a side of the grid that says who is near


class Cells:
    """A cell's number is its row times `side`, plus its column."""

    def __init__(self, game: Game, side: int) -> None:
        self.side = side
        self.size_m = game.size_m
        self.cell_m = game.size_m[0] / side, game.size_m[1] / side
        self.owners = [0] * side**2
        self.is_mine = np.zeros(side**2, np.bool_)
        # How far past a border an entity goes before it is handed over, so that it does not flap
        self.hysteresis_m = min(*(metres / 4 for metres in self.cell_m), game.view_m / 20)
        self.margin_m = game.view_m * game._scope_rules.leave_ratio + 2 * self.hysteresis_m
        # What is this near is sent ahead of need, many at a time, which costs less.
        self.wide_margin_m = self.margin_m + game.view_m / 10
        per_cell = math.ceil(10 * max(self.cell_m) / game.view_m)
        self.tiles = side * max(1, min(per_cell, _MOST_TILES // side))
        self._handovers = [0] * side**2
        # A shard's wants change whenever one of its players nears a border.
        self._tiles_near = functools.lru_cache(_MASKS_KEPT)(self._find_tiles_near)

    def note(self, shard: int, cells: Mapping[int, int]) -> None:
        for cell, handovers in cells.items():
            if handovers >= self._handovers[cell]:
                self.owners[cell], self._handovers[cell] = shard, handovers

    def set_mine(self, cells: Iterable[int]) -> None:
        self.is_mine[:] = False
        self.is_mine[list(cells)] = True

    def _index(self, x: float, y: float, side: int) -> int:
        column = min(max(int(x * side / self.size_m[0]), 0), side - 1)
        return min(max(int(y * side / self.size_m[1]), 0), side - 1) * side + column

    def at(self, x: float, y: float) -> int:
        return self._index(x, y, self.side)

    def tile_at(self, x: float, y: float) -> int:
        return self._index(x, y, self.tiles)

    def all_at(self, x: Array, y: Array) -> Array:
        columns, rows = (
            np.clip((metres / cell_m).astype(np.int64), 0, self.side - 1)
            for metres, cell_m in zip((x, y), self.cell_m, strict=True)
        )
        return np.asarray(rows * self.side + columns)

    def is_astray(self, x: float, y: float) -> bool:
        """Whether a point is well outside this shard's cells."""
        reach = -self.hysteresis_m, self.hysteresis_m
        return not any(self.is_mine[self.at(x + dx, y + dy)] for dx in reach for dy in reach)

    def nearness(self, wants: Mapping[int, frozenset[int]], margin_m: float) -> Array:
        """For each tile, the bits of those who want a cell within `margin_m` of it."""
        near = np.zeros(self.tiles**2, np.int64)
        for bit, cells in wants.items():
            near |= self._tiles_near(cells, margin_m) * bit
        return near

    def _find_tiles_near(self, cells: frozenset[int], margin_m: float) -> Array:
        is_near, per_cell = np.zeros((self.tiles, self.tiles), np.bool_), self.tiles // self.side
        across, down = (math.ceil(margin_m * per_cell / metres) for metres in self.cell_m)
        for cell in cells:
            top, left = (per_cell * index for index in divmod(cell, self.side))
            rows = slice(max(top - down, 0), top + per_cell + down)
            is_near[rows, max(left - across, 0) : left + per_cell + across] = True
        return is_near.reshape(-1)
