"""The columns of one entity type."""

from typing import Any
from weakref import WeakValueDictionary

import numpy as np

from netcore.messages import pack
from replication.authority.roles import GRANTED_LANE
from replication.jit import Array
from replication.synctree.fields import Angle, Bool, Float, Int
from replication.synctree.layout import Lane, TypeLayout
from replication.synctree.nodes import Audience
from replication.synctree.quantising import clone_cell, quantise_value, to_cell
from replication.synctree.whole_view import WholeView

# `cells` has one line per lane, then one more per lane for what was last seen in it (on a clone,
# the quantised value that deltas add to), in a mirror one more per lane for what was last
# sent up, and then these, counted from the end.
DIRTY_LINE = -3  # a mask of the nodes whose changes have not been published yet
SLOT_LINE = -2
ID_LINE = -1

_FIRST_CAPACITY = 16
_CELLS_A_LINE = 8  # of the processor's cache


class StaleColumn(ValueError):
    """A column was written after its rows had moved."""


class Table:
    """Rows of 64-bit cells, stored by column. Rows that this instance owns come first."""

    def __init__(self, layout: TypeLayout, *, mirrored: bool) -> None:
        self.layout = layout
        self.count = 0
        self.owned = 0
        self.version = 0  # rises whenever a row moves or goes
        self.objects: dict[int, Array] = {}
        # By id and lane, the views of containers that a game still has in hand
        self.views: WeakValueDictionary[tuple[int, int], Any] = WeakValueDictionary()
        self._last_object_version = 0
        self._lent: dict[tuple[int, int, int], Array] = {}
        self._has_lent = False
        self._retired: list[tuple[Array, Array]] = []

        lines = (3 if mirrored else 2) * len(layout.lanes) + 3
        self._allocate(np.zeros((lines, _FIRST_CAPACITY), np.int64))
        for lane in layout.lanes:
            if lane.field.is_variable:
                self.objects[lane.index] = np.empty(_FIRST_CAPACITY, object)
        if mirrored not in layout.new_rows:
            layout.new_rows[mirrored] = self._row_of_defaults(mirrored)
        self._new_row = layout.new_rows[mirrored]

    def _row_of_defaults(self, mirrored: bool) -> Array:
        layout, cell_of = self.layout, clone_cell if mirrored else to_cell
        for lane in layout.lanes:
            field = lane.field
            if not field.is_variable:
                self.columns[lane.index][0] = cell_of(field, field.default)
            self.cells[len(layout.lanes) + lane.index, 0] = (
                quantise_value(field, field.default) if mirrored else self.cells[lane.index, 0]
            )
        self.cells[DIRTY_LINE, 0] = (1 << len(layout.nodes)) - 1
        return self.cells[:SLOT_LINE, :1].copy()

    def _allocate(self, cells: Array) -> None:
        self.cells = cells
        self.reals = cells.view(np.float64)
        self.slots = cells[SLOT_LINE]
        self.ids = cells[ID_LINE]
        self.columns = [self._typed(lane) for lane in self.layout.lanes]

    def _typed(self, lane: Lane) -> Array:
        line: Array = self.cells[lane.index]
        if isinstance(lane.field, Float | Angle):
            return line.view(np.float64)
        if isinstance(lane.field, Bool):
            return line.view(np.bool_)[0 if np.little_endian else 7 :: 8]
        return line

    def add(self, count: int, *, owned: bool) -> slice:
        """Add rows of defaults. Clones that were in the way move to the end."""
        self.recall_columns()
        if self.count + count > self.cells.shape[1]:
            self._grow(max(self.count + count, 2 * self.cells.shape[1]))
        start = self.owned if owned else self.count
        if in_the_way := min(count, self.count - start):
            moved = np.arange(in_the_way)
            self._move(start + moved, self.count + count - in_the_way + moved)
        rows = slice(start, start + count)
        self.reset(rows)
        self.count += count
        self.owned += count if owned else 0
        return rows

    def reset(self, rows: slice) -> None:
        """Put every field of these rows back to its default."""
        self.cells[:SLOT_LINE, rows] = self._new_row
        for index, objects in self.objects.items():
            objects[rows].fill(self.layout.lanes[index].field.default)

    def remove(self, rows: Array) -> Array:
        """Remove rows, and fill the holes from the end. Returns the rows that were filled."""
        self.recall_columns()
        of_owned = rows[rows < self.owned] if self.owned < self.count else rows
        filled = self._fill(of_owned, self.owned)
        if self.owned < self.count:
            vacated = np.arange(self.owned - len(of_owned), self.owned)
            holes = np.concatenate([vacated, rows[rows >= self.owned]])
            filled = np.concatenate([filled, self._fill(holes, self.count)])
        for objects in self.objects.values():
            objects[self.count - len(rows) : self.count] = None
        self.owned -= len(of_owned)
        self.count -= len(rows)
        self.version += 1
        return filled

    def set_owned(self, row: int, owned: bool) -> Array:
        """Move a row across the line between owned rows and clones. Returns the rows that moved."""
        if (row < self.owned) == owned:
            return np.zeros(0, np.int64)
        self.recall_columns()
        rows = np.array([row, self.owned if owned else self.owned - 1])
        self._move(rows, rows[::-1])
        self.owned += 1 if owned else -1
        return rows

    def _fill(self, holes: Array, end: int) -> Array:
        new_end = end - len(holes)
        stays = np.ones(len(holes), np.bool_)
        stays[holes[holes >= new_end] - new_end] = False
        inner_holes: Array = np.sort(holes[holes < new_end])
        self._move(new_end + np.flatnonzero(stays), inner_holes)
        return inner_holes

    def _move(self, source: Array, target: Array) -> None:
        self.cells[:, target] = self.cells[:, source]
        for objects in self.objects.values():
            objects[target] = objects[source]
        self.version += 1

    def _grow(self, capacity: int) -> None:
        # An odd number of cache lines, or all the cells of one row would compete for one of them.
        capacity = (capacity + _CELLS_A_LINE - 1) & -_CELLS_A_LINE | _CELLS_A_LINE
        old = self.cells
        cells = np.zeros((len(old), capacity), np.int64)
        cells[:, : self.count] = old[:, : self.count]
        if self._has_lent:
            values = old[: len(self.layout.lanes), : self.count]
            self._retired.append((values, values.copy()))
        self._allocate(cells)
        for index, objects in self.objects.items():
            self.objects[index] = np.concatenate(
                [objects, np.empty(capacity - len(objects), object)]
            )

    def set_object(self, lane: Lane, row: int, value: Any) -> None:
        """Store a checked value of variable size. Only a real change gets a new version."""
        # Compared as bytes, because 1, 1.0 and True are equal in Python and differ on the wire.
        if lane.field.is_container or pack(self.objects[lane.index][row]) != pack(value):
            self.replace_object(lane, row, value)

    def assign_object(self, lane: Lane, row: int, value: Any) -> None:
        """Like `set_object`, for a game's assignment: a view of the old value keeps that."""
        view = self.views.pop((self.ids.item(row), lane.index), None) if self.views else None
        if view is not None:
            view._replaced = self.objects[lane.index][row].sealed()
        self.set_object(lane, row, value)

    def objects_of(self, row: int) -> dict[int, Any]:
        """By lane, a row's values of variable size. Later writes leave these as they are."""
        for lane in self.layout.container_lanes:
            self.objects[lane.index][row].sealed()
        return {index: column[row] for index, column in self.objects.items()}

    def rows_with(self, node: int) -> Array:
        """In a mirror, a mask of the rows on which a node is present."""
        if self.layout.nodes[node].audience is Audience.NEXT_AUTHORITY:
            return np.arange(self.count) < self.owned
        present = self.cells[GRANTED_LANE, : self.count] | self.layout.public_mask
        return np.asarray(present >> node & 1 != 0)

    def replace_object(self, lane: Lane, row: int, value: Any) -> None:
        """Like `set_object`, for a value that is known to differ."""
        self.objects[lane.index][row] = value
        self._last_object_version += 1
        self.cells[lane.index, row] = self._last_object_version

    def lend_column(self, lane: Lane, rows: slice) -> Array:
        """A writable view, good until `recall_columns`."""
        key = (lane.index, rows.start, rows.stop)
        if (view := self._lent.get(key)) is None:
            view = self.columns[lane.index][rows]
            view = WholeView.of(view, lane.label) if isinstance(lane.field, Int) else view
            self._lent[key] = view
            self._has_lent = True
        return view

    def is_lent(self, lane: Lane, rows: slice | Array, view: object) -> bool:
        if not isinstance(rows, slice) or view is None:
            return False
        return self._lent.get((lane.index, rows.start, rows.stop)) is view

    def recall_columns(self) -> None:
        """Make the lent views read-only, because their rows may be about to move."""
        if self._lent:
            for view in self._lent.values():
                view.setflags(write=False)
            self._lent.clear()

    def end_tick(self) -> None:
        """Recall the views. A slice of one escapes that, so look for writes to outgrown memory."""
        self.recall_columns()
        self._has_lent = False
        while self._retired:
            old, as_it_was = self._retired.pop()
            if len(written := np.flatnonzero((old != as_it_was).any(axis=1))):
                raise StaleColumn(
                    f"{self.layout.lanes[written[0]].label} was written through an array taken "
                    f"before a {self.layout.name} was spawned. Read the column again after a spawn."
                )
