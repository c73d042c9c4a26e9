"""Lists and maps of items: fields that are sent as edits, and not whole."""

import itertools
import reprlib
from collections.abc import Callable, Iterable, Mapping
from typing import Any, ClassVar, TypeVar

from replication.synctree.cells import cell_of, checked_cell, most_bytes, read_cell
from replication.synctree.container_views import ListView, MapView, View
from replication.synctree.contents import Contents, Rows
from replication.synctree.differences import keys_between, runs_between
from replication.synctree.fields import DeclarationError, Enum, Field, Int, Text, field_from
from replication.synctree.items import Item, Row, Shape

__all__ = ["Container", "Item", "List", "Map", "container_from"]

T = TypeVar("T")
V = TypeVar("V")

MAX_ITEMS = 10_000
MAX_CONTAINER_BYTES = 4 << 20
_KEY_CHARS = 64
_ITEM_HEAD_BYTES = 3


class Container(Field[V]):
    """Its lane holds a Contents, and a game reads a view of that."""

    is_variable = is_container = True
    view_class: ClassVar[type[View]]
    default: Any

    def __init__(self, item: object, max_items: int, default: object, key_bytes: int = 0) -> None:
        kind = type(self).__name__
        if type(max_items) is not int or not 1 <= max_items <= MAX_ITEMS:
            raise DeclarationError(
                f"a {kind}'s max_items is from 1 to {MAX_ITEMS}, not {max_items!r}"
            )
        self.shape, self.max_items = Shape(item), max_items
        item_bytes = _ITEM_HEAD_BYTES + key_bytes + sum(map(most_bytes, self.shape.fields.values()))
        self.most_bytes = max_items * item_bytes
        if self.most_bytes > MAX_CONTAINER_BYTES:
            raise DeclarationError(
                f"this {kind} could reach {self.most_bytes} bytes, and the limit is "
                f"{MAX_CONTAINER_BYTES}; lower max_items, or its fields' max_chars or max_bytes"
            )
        self._empty = Contents(self.shape, self.rows_of((), kind, tuple))
        self._set_default(default)

    def __set__(self, holder: Any, value: Any) -> None:
        holder._write(self.name, value)

    def _set_default(self, default: object, owner: str | None = None) -> None:
        super()._set_default(default, owner)
        self.default = self.patched(self._empty, self._from_empty(self.default), "the default")

    def _from_empty(self, contents: Contents) -> list[list[Any]]:
        return self.edits(self._empty.rows, contents.as_sent())

    def check(self, value: object, label: str, store: Any = None) -> Any:
        """With a store, the entities in the items must be that store's."""
        is_alike = isinstance(value, View) and value._field.shape is self.shape
        if isinstance(value, View) and is_alike and store in (None, value._entity._store):
            return value._contents.sealed()
        rows = self.rows_of(value, label, lambda item: self.shape.row_of(item, label, store))
        return Contents(self.shape, rows)

    def check_length(self, length: int, label: str) -> None:
        if length > self.max_items:
            raise ValueError(f"{label} takes at most {self.max_items} items")

    def _at_most(self, values: Any, label: str, wanted: str) -> list[Any]:
        if isinstance(values, str | bytes | Mapping) or not isinstance(values, Iterable):
            raise TypeError(f"{label} takes {wanted}, not {reprlib.repr(values)}")
        listed = list(itertools.islice(values, self.max_items + 1))
        self.check_length(len(listed), label)
        return listed

    def from_plain(self, plain: object, label: str) -> Contents:
        """The reverse of `to_plain`, in which Refs are ids."""
        rows = self.rows_of(plain, label, lambda item: self.shape.from_plain(item, label))
        return Contents(self.shape, rows)

    def patched(self, old: Contents, edits: object, label: str) -> Contents:
        """`old` after a peer's edits, or a ValueError or TypeError."""
        if type(edits) is not list or not all(type(edit) is list for edit in edits):
            raise ValueError(f"the edits to {label} are not a list of lists")
        rows = self._applied(old.rows, edits, label)
        self.check_length(len(rows), label)
        return Contents(self.shape, rows)

    def describe(self) -> dict[str, Any]:
        return super().describe() | {"default": self._from_empty(self.default)}

    def _options(self) -> dict[str, Any]:
        return {"max_items": self.max_items, "item": self.shape.describe()}

    def rows_of(self, values: Any, label: str, row_of: Callable[[Any], Row]) -> Rows:
        raise NotImplementedError

    def edits(self, old: Rows, new: Rows) -> list[list[Any]]:
        """What takes a peer from some rows, as they are sent, to others."""
        raise NotImplementedError

    def _applied(self, old: Rows, edits: list[list[Any]], label: str) -> Rows:
        raise NotImplementedError


class List(Container[ListView[T]]):
    """Up to `max_items` items in order: records of an `Item` class, or the values of a field.

    Its authority edits it like a list, and only the items that changed are sent.
    """

    kind = "list"
    view_class = ListView

    def __init__(
        self,
        item: type[T] | Field[T],
        *,
        max_items: int,
        default: Iterable[T] = (),
        saved: bool = True,
    ) -> None:
        self.saved = saved
        super().__init__(item, max_items, default)

    def rows_of(self, values: Any, label: str, row_of: Callable[[Any], Row]) -> Rows:
        return list(map(row_of, self._at_most(values, label, "a list of items")))

    def to_plain(self, value: Any) -> list[Any]:
        return list(map(self.shape.to_plain, value.rows))

    def edits(self, old: Rows, new: Rows) -> list[list[Any]]:
        return [
            [start, old_stop - old_start, *map(list, new[start:stop])]
            for old_start, old_stop, start, stop in runs_between(old, new)
        ]

    def _applied(self, old: Rows, edits: list[list[Any]], label: str) -> Rows:
        rows: list[Row] = []
        taken = 0
        for edit in edits:
            if list(map(type, edit[:2])) != [int, int]:
                raise ValueError(f"an edit to {label} lacks its position or its count")
            kept, removed = edit[0] - len(rows), edit[1]
            if min(kept, removed) < 0 or taken + kept + removed > len(old):
                raise ValueError(f"an edit to {label} is out of order or past its end")
            rows += old[taken : taken + kept]
            rows += (self.shape.from_sent(sent, label) for sent in edit[2:])
            taken += kept + removed
        return rows + old[taken:]


class Map(Container[MapView[T]]):
    """Up to `max_items` items by key. `key` is a Text, an Int or an Enum; by default, Text(64).

    Its authority edits it like a dict, and only the items that changed are sent. It is kept in
    rising order of key.
    """

    kind = "map"
    view_class = MapView

    def __init__(
        self,
        item: type[T] | Field[T],
        *,
        max_items: int,
        key: Text | Int | Enum | None = None,
        default: Mapping[Any, T] | None = None,
        saved: bool = True,
    ) -> None:
        self.saved = saved
        self.key: Field[Any] = Text(_KEY_CHARS) if key is None else key
        if not isinstance(self.key, Text | Int | Enum) or self.key.clamp:
            raise DeclarationError(
                "a Map's key is an ow.Text(...), an ow.Enum(...), or an ow.Int(...) that does not "
                f"clamp; not {key!r}"
            )
        super().__init__(item, max_items, default or {}, most_bytes(self.key))

    def rows_of(self, values: Any, label: str, row_of: Callable[[Any], Row]) -> Rows:
        pairs = values.items() if isinstance(values, Mapping) else values
        rows = {}
        for pair in self._at_most(pairs, label, "a dict of items"):
            if not isinstance(pair, tuple | list) or len(pair) != 2:
                raise TypeError(f"{label} takes a dict of items, not {reprlib.repr(values)}")
            rows[cell_of(self.key, self.key.check(pair[0], f"a key of {label}"))] = row_of(pair[1])
        return rows

    def to_plain(self, value: Any) -> list[Any]:
        """Pairs, since a number as a key would not survive JSON."""
        return [
            [self.key.to_plain(read_cell(self.key, cell)), self.shape.to_plain(row)]
            for cell, row in sorted(value.rows.items())
        ]

    def edits(self, old: Rows, new: Rows) -> list[list[Any]]:
        return [[key, list(new[key])] if key in new else [key] for key in keys_between(old, new)]

    def _applied(self, old: Rows, edits: list[list[Any]], label: str) -> Rows:
        rows = old.copy()
        for edit in edits:
            if len(edit) not in (1, 2):
                raise ValueError(f"an edit to {label} is not a key, or a key and an item")
            key = checked_cell(self.key, edit[0], label)
            if len(edit) == 2:
                rows[key] = self.shape.from_sent(edit[1], label)
            elif rows.pop(key, None) is None:
                raise ValueError(f"an edit to {label} removes a key that is not there")
        return rows

    def _options(self) -> dict[str, Any]:
        return super()._options() | {"key": self.key.describe()}


def container_from(description: Mapping[str, Any]) -> Container[Any]:
    """The container that `describe` gave this description of."""
    item, max_items = Shape.declared_by(description["item"]), description["max_items"]
    key: Any = field_from(description["key"]) if description["kind"] == Map.kind else None
    made: Container[Any] = (
        Map(item, max_items=max_items, key=key) if key else List(item, max_items=max_items)
    )
    made.default = made.patched(made.default, description["default"], "the default")
    return made
