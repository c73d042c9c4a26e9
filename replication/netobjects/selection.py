"""Selections: some entities of one type, read and written as whole columns."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Generic, Self, TypeVar, cast, overload

import numpy as np

from replication.authority.roles import AUTHORITY_LANE, CONTROLLER_LANE
from replication.jit import Array
from replication.naming import unknown
from replication.netobjects.entity import Entity
from replication.netobjects.store import Store
from replication.synctree.bulk import checked_cells, code_value, is_plain
from replication.synctree.column import Column
from replication.synctree.fields import Ref
from replication.synctree.layout import Lane, NodeLayout
from replication.synctree.nodes import Node
from replication.synctree.table import StaleColumn, Table

E = TypeVar("E", bound=Entity)


def _is_many(lane: Lane, values: Any) -> bool:
    return isinstance(values, np.ndarray) if lane.field.is_container else np.ndim(values) > 0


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

    def __init__(
        self, store: Store, table: Table, rows: slice | Array, *, may_repeat: bool = False
    ) -> None:
        vars(self).update(_store=store, _table=table, _may_repeat=may_repeat)
        self._point_at(rows)

    def _point_at(self, rows: slice | Array) -> None:
        ids = self._table.ids[rows].copy()
        ids.flags.writeable = False
        vars(self).update(_rows=rows, _ids=ids, _version=self._table.version)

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
        return _InputColumns(self._store, self._store.slots["seat"][self._slots()])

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
        return _VisibilityColumns(self._store, self._slots())

    @visibility.setter
    def visibility(self, rule: Any) -> None:
        self._store.set_visibility(self._table, self._slots(), rule)

    def node(self, node_class: type[Node]) -> Any:
        """The columns of the node of this class, whatever name the type gave it."""
        return _NodeColumns(self, self._table.layout.node_of(node_class))

    def has_node(self, node_class: type[Node]) -> bool:
        """Whether their type has a node of this class."""
        return self._table.layout.has_node(node_class)

    def _slots(self) -> Array:
        slots: Array = self._table.slots[self._find_rows()]
        return slots

    def __len__(self) -> int:
        return len(self.ids)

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
        if isinstance(index, int | np.integer):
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
        if name not in layout.roots:
            raise AttributeError(
                unknown(f"A selection of {layout.name}", "node", name, layout.roots)
            )
        return _NodeColumns(self, layout.roots[name])

    def __setattr__(self, name: str, value: Any) -> None:
        if name != "visibility":
            raise AttributeError(
                f"cannot set {name!r} on a selection; assign to a column, as in "
                "selection.transform.x = ..., or to selection.visibility"
            )
        object.__setattr__(self, name, value)

    def __repr__(self) -> str:
        return f"<Selection of {len(self)} {self._table.layout.name}>"

    def _column(self, lane: Lane) -> Array:
        rows = self._find_rows()
        writable = -1 if self._store.is_sealed else self._table.owned
        if isinstance(rows, slice) and rows.stop <= writable and is_plain(lane.field):
            return self._table.lend_column(lane, rows)
        return Column.of(_Cells(self, lane, len(self)))

    def _write(self, lane: Lane, index: Any, values: Any) -> None:
        table, rows = self._table, self._row_array()[index]
        if np.ndim(rows) == 0:
            entity = self._store.handle(table, int(rows))
            if is_plain(lane.field) or not isinstance(values, int | np.integer):
                entity._write_lane(lane, values)
                return
            rows = rows.reshape(1)
        if len(rows) and (rows.max() >= table.owned or self._store.is_sealed):
            self._store.handle(table, int(rows.max()))._writable_row()  # raises, naming the clone
        if self._may_repeat and _is_many(lane, values) and len(np.unique(rows)) != len(rows):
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


@dataclass(frozen=True)
class _Cells:
    selection: Selection[Any]
    lane: Lane
    count: int

    def _require_same_entities(self) -> None:
        if len(self.selection) != self.count:
            raise StaleColumn(
                f"{self.lane.label} was read before some of its entities went, so its positions "
                "are out of date. Read the column again."
            )

    def read(self) -> Array:
        self._require_same_entities()
        table, index = self.selection._table, self.lane.index
        if self.lane.field.is_container:
            views = (entity._container(self.lane) for entity in self.selection)
            return np.fromiter(views, object, self.count)
        column = table.objects[index] if self.lane.field.is_variable else table.columns[index]
        rows = self.selection._find_rows()
        values: Array = column[rows].copy() if isinstance(rows, slice) else column[rows]
        if isinstance(self.lane.field, Ref):
            values[~self.selection._store.are_alive(values)] = 0
        return values

    def write(self, index: Any, values: Any) -> None:
        self._require_same_entities()
        self.selection._write(self.lane, index, values)

    def code(self, value: Any) -> Any:
        return code_value(self.lane.field, value, self.lane.label)


class _NodeColumns:
    _selection: Selection[Any]
    _layout: NodeLayout

    def __init__(self, selection: Selection[Any], layout: NodeLayout) -> None:
        vars(self).update(_selection=selection, _layout=layout)

    def show_to(self, session: Any) -> None:
        self._show(session, is_shown=True)

    def hide_from(self, session: Any) -> None:
        self._show(session, is_shown=False)

    def _show(self, session: Any, *, is_shown: bool) -> None:
        slots = self._selection._slots().tolist()
        self._selection._store.show(slots, self._layout, session, is_shown=is_shown)

    def _lane(self, name: str) -> Lane:
        layout = self._layout
        if name not in layout.lanes:
            known = [*layout.lanes, *layout.children]
            raise AttributeError(unknown(layout.label, "field", name, known))
        return layout.lanes[name]

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if name in self._layout.children:
            return _NodeColumns(self._selection, self._layout.children[name])
        return self._selection._column(self._lane(name))

    def __setattr__(self, name: str, values: Any) -> None:
        selection, lane = self._selection, self._lane(name)
        # `column += x` ends by assigning the column to itself, which for a view is no work.
        if not selection._table.is_lent(lane, selection._find_rows(), values):
            selection._write(lane, slice(None), values)


@dataclass(frozen=True)
class _VisibilityColumns:
    _store: Store
    _slots: Array

    always = property(lambda self: self._store.slots["always"][self._slots])
    hidden = property(lambda self: self._store.slots["hidden"][self._slots])


@dataclass(frozen=True)
class _InputColumns:
    _store: Store
    _seats: Array

    def __getattr__(self, name: str) -> Array:
        if name.startswith("_"):
            raise AttributeError(name)
        return self._store.keeper.input_column(name, self._seats)
