"""Memory for the copies of large tables, which one save after another uses."""

from collections.abc import Iterable

import numpy as np

from replication.jit import Array
from replication.synctree.table import Table

_LARGE_ROWS = 2048
_HEADROOM = 1.25


class Scratch:
    """The first write to new memory can take several times as long as the copy itself. So it is
    written once beforehand, by `prepare`, which any thread may call.
    """

    def __init__(self) -> None:
        self._cells: Array = np.zeros(0, np.int64)
        self._used = 0

    def shortfall(self, tables: Iterable[Table]) -> int:
        """The size to `prepare` for these, or 0."""
        large = (table for table in tables if table.count >= _LARGE_ROWS)
        needed = sum(table.count * len(table.layout.lanes) for table in large)
        return int(needed * _HEADROOM) if needed > len(self._cells) else 0

    def prepare(self, size: int) -> None:
        """The copies that were made before are no longer in use."""
        self._used = 0
        if size:
            self._cells = np.ones(size, np.int64)

    def copy(self, table: Table, lines: list[int]) -> Array:
        count, start = table.count, self._used
        if count < _LARGE_ROWS or start + count * len(lines) > len(self._cells):
            return table.cells[lines, :count]
        self._used += count * len(lines)
        block = self._cells[start : self._used].reshape(len(lines), count)
        for target, line in zip(block, lines, strict=True):
            target[:] = table.cells[line, :count]
        return block
