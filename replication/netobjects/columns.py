"""The columns of a selection: its nodes' fields, its input and its visibility."""

import functools
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from replication.jit import Array
from replication.naming import unknown
from replication.netobjects.store import Store
from replication.synctree.bulk import code_value
from replication.synctree.fields import Ref
from replication.synctree.layout import Lane, NodeLayout
from replication.synctree.table import StaleColumn

if TYPE_CHECKING:
    from replication.netobjects.selection import Selection


@dataclass(slots=True)
class Cells:
    selection: "Selection[Any]"
    lane: Lane
    count: int

    def _require_same_entities(self) -> None:
        if len(self.selection) != self.count:
            raise StaleColumn(
                f"{self.lane.label} was read before some of its entities went, so its positions "
                "are out of date. Read the column again."
            )

    def read(self) -> Array:
        selection, field = self.selection, self.lane.field
        table, index, rows = selection._table, self.lane.index, selection._find_rows()
        if len(selection._ids) != self.count:
            self._require_same_entities()
        if field.is_container:
            views = (entity._container(self.lane) for entity in selection)
            return np.fromiter(views, object, self.count)
        column = table.objects[index] if field.is_variable else table.columns[index]
        values: Array = column[rows].copy() if isinstance(rows, slice) else column[rows]
        if isinstance(field, Ref):
            values *= selection._store.are_alive(values)
        return values

    def write(self, index: Any, values: Any) -> None:
        self._require_same_entities()
        self.selection._write(self.lane, index, values)

    def code(self, value: Any) -> Any:
        return code_value(self.lane.field, value, self.lane.label)


class NodeColumns:
    _selection: "Selection[Any]"
    _layout: NodeLayout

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
        return self._selection._column(self._lane(name))

    def __setattr__(self, name: str, values: Any) -> None:
        self._selection._write_all(self._lane(name), values)


def columns_of(selection: "Selection[Any]", layout: NodeLayout) -> Any:
    if (own_class := layout.made.get(NodeColumns)) is None:
        own_class = _class_with(tuple(layout.lanes), tuple(layout.children))
        layout.made[NodeColumns] = own_class
    columns: Any = object.__new__(own_class)
    own = columns.__dict__
    own["_selection"], own["_layout"] = selection, layout
    return columns


@functools.lru_cache(maxsize=1024)
def _class_with(fields: tuple[str, ...], children: tuple[str, ...]) -> type:
    """A property for each member, since to reach `__getattr__` a lookup has first to fail."""

    def column(name: str) -> property:
        return property(lambda self: self._selection._column(self._layout.lanes[name]))

    def child(name: str) -> property:
        return property(lambda self: columns_of(self._selection, self._layout.children[name]))

    members = {name: column(name) for name in fields} | {name: child(name) for name in children}
    return type(NodeColumns.__name__, (NodeColumns,), members)


@dataclass(frozen=True)
class VisibilityColumns:
    _store: Store
    _slots: Array

    always = property(lambda self: self._store.slots["always"][self._slots])
    hidden = property(lambda self: self._store.slots["hidden"][self._slots])


@dataclass(frozen=True)
class SeatInputs:
    _store: Store
    _seats: Array

    def __getattr__(self, name: str) -> Array:
        if name.startswith("_"):
            raise AttributeError(name)
        return self._store.keeper.input_column(name, self._seats)
