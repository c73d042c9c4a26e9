"""Selections: some entities of one type, read and written as whole columns."""

import functools
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Generic, Self, TypeGuard, TypeVar, cast, overload

import numpy as np

from replication.authority.roles import AUTHORITY_LANE, CONTROLLER_LANE
from replication.jit import Array
from replication.naming import unknown
from replication.netobjects.columns import Cells, SeatInputs, VisibilityColumns, columns_of
from replication.netobjects.entity import Entity
from replication.netobjects.store import Store
from replication.synctree.bulk import checked_cells
from replication.synctree.column import Column
from replication.synctree.layout import Lane
from replication.synctree.nodes import Node
from replication.synctree.table import Table

E = TypeVar("E", bound=Entity)


def _is_many(lane: Lane, values: Any) -> bool:
    return isinstance(values, np.ndarray) if lane.field.is_container else np.ndim(values) > 0


def _has_repeats(rows: Array) -> bool:
    distinct = set(rows.ravel().tolist()) if rows.size < 200 else np.unique(rows)
    return len(distinct) != len(rows)


class Selection(Generic[E]):
    """Entities of one type. `selection.node.field` is a numpy column, with one item for each.

    Iterate for handles. Index with a number for one handle, or with a mask, a slice or an array
    of positions for a smaller selection. One kept past its tick loses those that have gone.
    """

    _store: Store
    _table: Table
    _rows: slice | Array
    _ids: Array
    _version: int
    _may_repeat: bool

    if not TYPE_CHECKING:

        def __new__(cls, store, table, rows, *, may_repeat=False):
            if (own_class := table.layout.made.get(Selection)) is None:
                own_class = table.layout.made[Selection] = _class_with(tuple(table.layout.roots))
            return object.__new__(own_class)

        def __getnewargs__(self):
            return self._store, self._table, self._rows

    def __init__(
        self, store: Store, table: Table, rows: slice | Array, *, may_repeat: bool = False
    ) -> None:
        own = self.__dict__
        own["_store"], own["_table"], own["_may_repeat"] = store, table, may_repeat
        self._point_at(rows)

    def _point_at(self, rows: slice | Array) -> None:
        table, own = self._table, self.__dict__
        ids = table.ids[rows].copy() if isinstance(rows, slice) else table.ids[rows]
        ids.setflags(write=False)
        own["_rows"], own["_ids"], own["_version"] = rows, ids, table.version

    def _find_rows(self) -> slice | Array:
        if self._version != self._table.version:
            slots = map(self._store.slot_by_id.get, self._ids.tolist())
            kept = [slot for slot in slots if slot is not None]
            self._point_at(self._store.row_of[kept].astype(np.int64))
        return self._rows

    def _row_array(self) -> Array:
        rows = self._find_rows()
        return np.arange(rows.start, rows.stop) if isinstance(rows, slice) else rows

    @property
    def ids(self) -> Array:
        """The entities' ids."""
        self._find_rows()
        return self._ids

    @property
    def input(self) -> Any:
        """A read-only column for each input field: what each entity's controller says this tick."""
        return SeatInputs(self._store, self._store.seat_of[self._slots()])

    @property
    def controller_id(self) -> Array:
        """For each, the id of the session that drives it, or 0."""
        return np.array(self._table.cells[CONTROLLER_LANE, self._find_rows()])

    @property
    def authority_id(self) -> Array:
        """For each, the id of the session that is its authority, or 0 for the server."""
        return np.array(self._table.cells[AUTHORITY_LANE, self._find_rows()])

    @property
    def visibility(self) -> Any:
        """The read-only columns `always` and `hidden`. Server only; it can be assigned a rule."""
        if self._store.is_mirror:
            raise AttributeError("an entity's visibility is known only to the server")
        return VisibilityColumns(self._store, self._slots())

    @visibility.setter
    def visibility(self, rule: Any) -> None:
        self._store.set_visibility(self._table, self._slots(), rule)

    def node(self, node_class: type[Node]) -> Any:
        """The columns of the node of this class, whatever name the type gave it."""
        return columns_of(self, self._table.layout.node_of(node_class))

    def has_node(self, node_class: type[Node]) -> bool:
        """Whether their type has a node of this class."""
        return self._table.layout.has_node(node_class)

    def _slots(self) -> Array:
        slots: Array = self._table.slots[self._find_rows()]
        return slots

    def __len__(self) -> int:
        return len(self._ids if self._version == self._table.version else self.ids)

    def __iter__(self) -> Iterator[E]:
        store, table = self._store, self._table
        rows, version = self._row_array().tolist(), table.version
        for row, entity_id in zip(rows, self._ids.tolist(), strict=True):
            if table.version == version:
                yield cast(E, store.handle(table, row))
            elif entity := store.find(entity_id):
                yield cast(E, entity)

    def __contains__(self, entity: object) -> bool:
        return isinstance(entity, Entity) and entity._store is self._store and entity.id in self.ids

    @overload
    def __getitem__(self, index: int | np.integer[Any]) -> E: ...
    @overload
    def __getitem__(self, index: slice | Array | list[int] | list[bool]) -> Self: ...
    def __getitem__(self, index: Any) -> Any:
        rows = self._find_rows()
        if isinstance(index, np.ndarray):
            index = np.asarray(index)
            if index.dtype.kind == "b" and index.shape == self._ids.shape:
                is_from_first = isinstance(rows, slice) and not rows.start
                picked = index.nonzero()[0] if is_from_first else self._row_array()[index]
                return type(self)(self._store, self._table, picked, may_repeat=self._may_repeat)
        elif isinstance(index, (int, np.integer)):
            listed = range(rows.start, rows.stop) if isinstance(rows, slice) else rows
            if not -len(listed) <= index < len(listed):
                raise IndexError(f"{self!r} has no entity at position {index}")
            return self._store.handle(self._table, int(listed[index]))
        picked = self._row_array()[index]
        if picked.ndim != 1:
            raise IndexError("index a selection with a number, a slice, a mask or positions")
        by_position = not isinstance(index, slice) and np.asarray(index).dtype != np.bool_
        may_repeat = self._may_repeat or by_position
        picked = np.ascontiguousarray(picked)  # or a stride would make a query compile again
        return type(self)(self._store, self._table, picked, may_repeat=may_repeat)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or hasattr(type(self), name):
            return object.__getattribute__(self, name)  # raises the error as it really is
        layout = self._table.layout
        raise AttributeError(unknown(f"A selection of {layout.name}", "node", name, layout.roots))

    def __setattr__(self, name: str, value: Any) -> None:
        if name != "visibility":
            raise AttributeError(
                f"cannot set {name!r} on a selection; assign to a column, as in "
                "selection.transform.x = ..., or to selection.visibility"
            )
        object.__setattr__(self, name, value)

    def __repr__(self) -> str:
        return f"<Selection of {len(self)} {self._table.layout.name}>"

    def _is_viewable(self, rows: slice | Array, lane: Lane) -> TypeGuard[slice]:
        is_owned = isinstance(rows, slice) and rows.stop <= self._table.owned
        return is_owned and lane.field.is_plain and not self._store.is_sealed

    def _column(self, lane: Lane) -> Array:
        if self._is_viewable(rows := self._find_rows(), lane):
            return self._table.lend_column(lane, rows)
        return Column.of(Cells(self, lane, len(self._ids)))

    def _write_all(self, lane: Lane, values: Any) -> None:
        table, rows = self._table, self._find_rows()
        # `column += x` ends by assigning the column to itself, which for a view is no work.
        if table.is_lent(lane, rows, values):
            return
        if self._is_viewable(rows, lane):
            cells = checked_cells(lane.field, values, len(self._ids), lane.label)
            table.columns[lane.index][rows] = cells
        else:
            self._write(lane, slice(None), values)

    def _write(self, lane: Lane, index: Any, values: Any) -> None:
        table, rows = self._table, self._row_array()[index]
        if not rows.ndim:
            entity = self._store.handle(table, int(rows))
            if lane.field.is_plain or not isinstance(values, int | np.integer):
                entity._write_lane(lane, values)
                return
            rows = rows.reshape(1)
        has_clones = table.owned < table.count
        if len(rows) and (self._store.is_sealed or (has_clones and rows.max() >= table.owned)):
            self._store.handle(table, int(rows.max()))._writable_row()  # raises, naming the clone
        if self._may_repeat and _is_many(lane, values) and _has_repeats(rows):
            raise ValueError(
                f"this selection holds an entity more than once, so a write to {lane.label} "
                "would lose all but one of its values. Loop over the entities instead."
            )
        self._set_cells(lane, rows, checked_cells(lane.field, values, len(rows), lane.label))

    def _set_cells(self, lane: Lane, rows: Array, cells: Array) -> None:
        if lane.field.is_variable:
            for row, value in zip(rows.tolist(), cells, strict=True):
                self._table.assign_object(lane, row, value)
        else:
            self._table.columns[lane.index][rows] = cells


@functools.lru_cache(maxsize=1024)
def _class_with(nodes: tuple[str, ...]) -> type[Selection[Any]]:
    """A property for each node, since to reach `__getattr__` a lookup has first to fail."""

    def reader(name: str) -> property:
        return property(lambda self: columns_of(self, self._table.layout.roots[name]))

    return type(Selection.__name__, (Selection,), {name: reader(name) for name in nodes})
