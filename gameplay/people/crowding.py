"""Where there are too few people, and where too many."""

import math
from typing import NamedTuple

import numpy as np

from gameplay.senses.watchers import Watchers
from replication.jit import Array

CELL_M = 64
CELL_HECTARES = CELL_M**2 / 10_000
_ROW = 1 << 24  # more cells than the widest world has
_AROUND = np.array([dx + dy * _ROW for dx in (-1, 0, 1) for dy in (-1, 0, 1)])
_MOST_REACH = 16  # in cells


def cell_keys(x: Array, y: Array) -> Array:
    keys: Array = (x // CELL_M + y // CELL_M * _ROW).astype(np.int64)
    return keys


class Cells(NamedTuple):
    """The squares of the map that are near a player, by rising key."""

    keys: Array
    x: Array  # of their centres
    y: Array

    @classmethod
    def around(cls, watchers: Watchers, margin_m: float, size_m: tuple[float, float]) -> "Cells":
        reach = min(math.ceil((watchers.view_m.max() + margin_m) / CELL_M), _MOST_REACH)
        steps = np.arange(-reach, reach + 1)
        homes = np.unique(cell_keys(watchers.x, watchers.y))
        keys = np.unique(homes[:, None] + (steps + steps[:, None] * _ROW).ravel())
        x, y = (keys % _ROW + 0.5) * CELL_M, (keys // _ROW + 0.5) * CELL_M
        is_kept = (y > 0) & (x - CELL_M / 2 < size_m[0]) & (y - CELL_M / 2 < size_m[1])
        is_kept &= watchers.beyond_view_m(x, y) < margin_m
        return cls(keys[is_kept], x[is_kept], y[is_kept])

    def index_of(self, keys: Array) -> Array:
        """For each key, its cell's position; one past the last for a cell that is not here."""
        at = np.searchsorted(self.keys, keys)
        return np.where(self.keys.take(at, mode="clip") == keys, at, len(self.keys))

    def tally(self, x: Array, y: Array) -> Array:
        return np.bincount(self.index_of(cell_keys(x, y)), minlength=len(self.keys) + 1)[:-1]

    def fullness(self, counts: Array, wanted: Array) -> Array:
        """The share of its people that each cell has, taken together with its neighbours.

        People wander, so a cell that was judged alone would be refilled each time that it ran low,
        and the whole would only grow.
        """
        around = self.index_of(self.keys[:, None] + _AROUND)
        have, want = (np.append(values, 0)[around].sum(1) for values in (counts, wanted))
        share: Array = have / np.maximum(want, 1e-9)
        return share
