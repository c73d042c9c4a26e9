"""The solid dummies of all tiles in one array, where a change costs only its own tile."""

import numpy as np

from gameplay.props.solid_index import SolidIndex
from gameplay.terrain.tiles import TileKey
from replication.jit import Array


class SolidArena:
    def __init__(self, rows: int, columns: int, widest_m: float) -> None:
        spans = np.zeros((rows, columns, 2), np.int64)
        self.index = SolidIndex(np.zeros((0, 4)), spans, widest_m)
        self._used = 0

    def put(self, key: TileKey, solids: Array) -> None:
        self.index.spans[key[::-1]] = 0
        if self._used + len(solids) > len(self.index.rows):
            self._compact(len(solids))
        start, self._used = self._used, self._used + len(solids)
        self.index.rows[start : self._used] = solids
        self.index.spans[key[::-1]] = start, self._used

    def _compact(self, room: int) -> None:
        spans = self.index.spans.reshape(-1, 2)
        sizes = spans[:, 1] - spans[:, 0]
        rows, self._used = np.empty((2 * (int(sizes.sum()) + room), 4)), 0
        for tile in np.flatnonzero(sizes).tolist():
            start, self._used = self._used, self._used + sizes.item(tile)
            rows[start : self._used] = self.index.rows[slice(*spans[tile])]
            spans[tile] = start, self._used
        self.index = self.index._replace(rows=rows)
