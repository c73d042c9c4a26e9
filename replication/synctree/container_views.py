"""A container as a game sees it: a list or a dict whose edits are checked, and then sent."""

import operator
import reprlib
from collections.abc import Callable, Iterable, Iterator, Mapping, MutableMapping, MutableSequence
from typing import TYPE_CHECKING, Any, SupportsIndex, TypeVar

from replication.synctree.cells import cell_of, read_cell
from replication.synctree.contents import Contents, Rows
from replication.synctree.items import Row

if TYPE_CHECKING:
    from replication.synctree.layout import Lane

T = TypeVar("T")


class View:
    """It follows its entity's container until another value is assigned there. From then on it
    keeps what it had, as a list would, so that `a.cards, b.cards = b.cards, a.cards` works.
    """

    __slots__ = ("__weakref__", "_entity", "_field", "_lane", "_replaced")

    def __init__(self, entity: Any, lane: "Lane", contents: Contents | None = None) -> None:
        self._entity = entity
        self._lane = lane
        self._field: Any = lane.field
        self._replaced = contents

    @property
    def _contents(self) -> Contents:
        entity = self._entity
        return self._replaced or entity._table.objects[self._lane.index][entity._find_row()]

    def _edit(self, *, adding: int = 0) -> Rows:
        """The rows, to be changed in place. Check everything else first."""
        entity, lane = self._entity, self._lane
        row = entity._writable_row()
        if self._replaced is not None:
            raise TypeError(f"this is what {lane.label} held at another time; read it again")
        self._field.check_length(len(self) + adding, lane.label)
        contents = self._contents.editable()
        entity._table.replace_object(lane, row, contents)
        return contents.rows

    def _row_of(self, item: object) -> Row:
        self._entity._writable_row()  # on a clone, that is the fault to name
        row: Row = self._field.shape.row_of(item, self._lane.label, self._entity._store)
        return row

    def _item_of(self, row: Row) -> Any:
        return self._field.shape.item_of(row, self._entity._store)

    def __len__(self) -> int:
        return len(self._contents.rows)

    def clear(self) -> None:
        self._edit().clear()


class ListView(View, MutableSequence[T]):
    """The items of a List. A slice or a copy of it is a plain list."""

    __slots__ = ()

    def _position(self, index: SupportsIndex) -> int:
        if not -len(self) <= (position := operator.index(index)) < len(self):
            raise IndexError(f"{self._lane.label} has {len(self)} items, and none at {position}")
        return position

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return list(map(self._item_of, self._contents.rows[index]))
        return self._item_of(self._contents.rows[self._position(index)])

    def __setitem__(self, index: Any, value: Any) -> None:
        if isinstance(index, slice):
            rows = self._field.rows_of(value, self._lane.label, self._row_of)
            self._edit(adding=len(rows) - len(range(len(self))[index]))[index] = rows
        else:
            row = self._row_of(value)
            self._edit()[self._position(index)] = row

    def __delitem__(self, index: Any) -> None:
        del self._edit()[index if isinstance(index, slice) else self._position(index)]

    def __iter__(self) -> Iterator[T]:
        return map(self._item_of, self._contents.rows.copy())

    def insert(self, index: SupportsIndex, value: T) -> None:
        row = self._row_of(value)
        self._edit(adding=1).insert(index, row)

    def extend(self, values: Iterable[T]) -> None:
        self[self._field.max_items :] = values

    def remove(self, value: T) -> None:
        del self[self.index(value)]

    def index(self, value: Any, start: int = 0, stop: int | None = None) -> int:
        try:
            return super().index(value, start, len(self) if stop is None else stop)
        except ValueError:
            raise ValueError(f"{reprlib.repr(value)} is not in {self._lane.label}") from None

    def reverse(self) -> None:
        self._edit().reverse()

    def sort(self, *, key: Callable[[T], Any] | None = None, reverse: bool = False) -> None:
        rows = self._contents.rows.copy()
        keys: list[Any] = list(self) if key is None else list(map(key, self))
        order = sorted(range(len(rows)), key=keys.__getitem__, reverse=reverse)
        self._edit()[:] = map(rows.__getitem__, order)

    def copy(self) -> list[T]:
        return list(self)

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (list(self),)  # so that a copy is an ordinary list

    def __add__(self, other: Iterable[T]) -> list[T]:
        return [*self, *other]

    def __radd__(self, other: Iterable[T]) -> list[T]:
        return [*other, *self]

    def __eq__(self, other: object) -> bool:
        return list(self) == list(other) if isinstance(other, list | ListView) else NotImplemented

    def __repr__(self) -> str:
        return repr(list(self))


class MapView(View, MutableMapping[Any, T]):
    """The items of a Map, in rising order of key. A copy of it is a plain dict."""

    __slots__ = ()

    def _held_key(self, key: object) -> Any:
        try:
            cell = cell_of(self._field.key, self._field.key.check(key, "a key"))
        except (TypeError, ValueError):
            raise KeyError(key) from None
        if cell not in self._contents.rows:
            raise KeyError(key)
        return cell

    def __getitem__(self, key: Any) -> T:
        item: T = self._item_of(self._contents.rows[self._held_key(key)])
        return item

    def __setitem__(self, key: Any, value: T) -> None:
        self.update([(key, value)])

    def __delitem__(self, key: Any) -> None:
        del self._edit()[self._held_key(key)]

    def __iter__(self) -> Iterator[Any]:
        return iter([read_cell(self._field.key, cell) for cell in sorted(self._contents.rows)])

    def update(self, other: Any = (), /, **more: T) -> None:
        self._entity._writable_row()
        rows = self._field.rows_of(other, self._lane.label, self._row_of)
        rows |= self._field.rows_of(more, self._lane.label, self._row_of)
        held = self._contents.rows
        self._edit(adding=sum(cell not in held for cell in rows)).update(rows)

    def popitem(self) -> tuple[Any, T]:
        if not self:
            raise KeyError(f"{self._lane.label} is empty")
        key = read_cell(self._field.key, max(self._contents.rows))
        return key, self.pop(key)

    def copy(self) -> dict[Any, T]:
        return dict(self)

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)

    def __or__(self, other: Mapping[Any, T]) -> dict[Any, T]:
        return {**self, **other}

    def __ior__(self, other: Any) -> "MapView[T]":  # type: ignore[misc]
        self.update(other)
        return self

    def __repr__(self) -> str:
        return repr(dict(self))
