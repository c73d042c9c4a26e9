"""Where fields lie in a type's table, so that a kernel can read and write them in place.

It is for systems that run in every tick, where fetching columns would cost more than the work.
Nothing checks what a kernel writes, and a table still has the rows that were despawned in this
tick. Owned rows come first.
"""

from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from replication.jit import Array
from replication.netobjects.selection import Selection
from replication.netobjects.store import Store
from replication.netobjects.structs import ALIVE, NO_SLOT
from replication.synctree.nodes import Node
from replication.synctree.table import Table


class Sheet:
    """A list of fields, each given as a class of node and then paths below it."""

    def __init__(self, *groups: tuple[type[Node], str]) -> None:
        self._fields = [(node, path) for node, paths in groups for path in paths.split()]
        self._lines: WeakKeyDictionary[Table, Array] = WeakKeyDictionary()
        self._fitting: WeakKeyDictionary[Store, list[tuple[int, Array]]] = WeakKeyDictionary()

    def __len__(self) -> int:
        return len(self._fields)

    def lines(self, table: Table) -> Array:
        """Each field's line in the table's `cells` and `reals`."""
        if (lines := self._lines.get(table)) is None:
            found = [_line(table, node, path) for node, path in self._fields]
            lines = self._lines[table] = np.array(found, np.int64)
        return lines

    def tables(self, world: Any) -> list[tuple[Table, Array]]:
        """Each table that has these fields and some rows, with its lines."""
        store = world._store
        if (fitting := self._fitting.get(store)) is None:
            fitting = self._fitting[store] = [
                (index, self.lines(table))
                for index, table in enumerate(store.tables)
                if all(table.layout.has_node(node) for node, _ in self._fields)
            ]
        tables = store.tables
        return [(tables[index], lines) for index, lines in fitting if tables[index].count]


def _line(table: Table, node_class: type[Node], path: str) -> int:
    node, (*children, name) = table.layout.node_of(node_class), path.split(".")
    for child in children:
        node = node.children[child]
    return node.lanes[name].index


def positions(store: Store, slots: Array, axes: str = "xy") -> Array:
    """Where these entities are, with a row for each axis. NaN for one that is gone or nowhere."""
    is_there = (slots != NO_SLOT) & (store.state_of[slots] == ALIVE)
    types, rows = np.where(is_there, store.type_of[slots], -1), store.row_of[slots]
    found = np.full((len(axes), len(slots)), np.nan)
    for index in set(types.tolist()) - {-1}:
        table, here = store.tables[index], (types == index).nonzero()[0]
        if table.layout.is_placed:
            lanes, picked = table.layout.roots["transform"].lanes, rows[here]
            for line, axis in zip(found, axes, strict=True):
                line[here] = table.reals[lanes[axis].index][picked]
    return found


def living_rows(store: Store, table: Table) -> Array:
    """The rows that `world.all` would give, outside a rewind."""
    rows = store.living_rows(table, table.count)
    return np.arange(table.count) if isinstance(rows, slice) else rows


def rows_of(selection: Selection[Any]) -> Array:
    rows = selection._row_array()
    is_plain = rows.dtype == np.int64 and rows.flags.carray
    return rows if is_plain else rows.astype(np.int64)
