"""The pair query: which entities of one selection are near which of another."""

from collections.abc import Iterator
from typing import Generic, TypeVar, cast

import numpy as np

from replication.jit import Array
from replication.netobjects.entity import Entity
from replication.netobjects.grid_kernels import find_pairs, make_grid
from replication.netobjects.selection import Selection
from replication.synctree.table import Table

A = TypeVar("A", bound=Entity)
B = TypeVar("B", bound=Entity)

MAX_PAIRS = 1 << 22


def ground_columns(table: Table) -> tuple[Array, Array]:
    table.layout.require_placed()
    return table.reals[table.layout.x_lane], table.reals[table.layout.y_lane]


class Pairs(Generic[A, B]):
    """Pairs of entities, the closest first. Iterate for pairs of handles, or use the columns:
    pair n is `first[n]` and `second[n]`, which are `distance_m[n]` apart.
    """

    def __init__(self, first: Selection[A], second: Selection[B], within_m: float) -> None:
        store = first._store
        (ax, ay), (bx, by) = ground_columns(first._table), ground_columns(second._table)
        a_rows, b_rows = first._row_array(), second._row_array()
        grid = make_grid(store.schema.size_m, within_m, len(b_rows))
        room, count = 1024 + len(a_rows), -1
        while count < 0:
            found = np.empty((min(room, MAX_PAIRS), 2), np.int64)
            count = find_pairs(grid, ax, ay, a_rows, bx, by, b_rows, within_m, found)
            if count < 0 and room >= MAX_PAIRS:
                raise ValueError(f"more than {MAX_PAIRS} pairs are within {within_m:g} m")
            room *= 8
        a, b = found[:count, 0], found[:count, 1]
        if count and first._table is second._table:
            is_first, is_second = np.zeros((2, first._table.count), np.bool_)
            is_first[a_rows] = is_second[b_rows] = True
            is_mirrored = is_second[a] & is_first[b]
            keep = np.where(is_mirrored, a < b, a != b)
            a, b = a[keep], b[keep]
        distance_m = np.hypot(ax[a] - bx[b], ay[a] - by[b])
        order = np.argsort(distance_m, kind="stable")
        self.distance_m: Array = distance_m[order]
        self.first: Selection[A] = Selection(store, first._table, a[order], may_repeat=True)
        self.second: Selection[B] = Selection(store, second._table, b[order], may_repeat=True)

    def __len__(self) -> int:
        return len(self.distance_m)

    def __iter__(self) -> Iterator[tuple[A, B]]:
        if not len(self.first) == len(self.second) == len(self):
            raise ValueError("these pairs are from an earlier tick; ask for them again")
        find = self.first._store.find
        # By id, so that the two sides stay in step if entities go while the loop runs.
        for a, b in zip(self.first.ids.tolist(), self.second.ids.tolist(), strict=True):
            if (first := find(a)) and (second := find(b)):
                yield cast(A, first), cast(B, second)
