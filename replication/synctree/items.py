"""The items of containers, and the rows that they are kept as."""

import reprlib
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Self

from replication.naming import unknown
from replication.synctree.cells import Link, cell_of, checked_cell, read_cell
from replication.synctree.fields import (
    Angle,
    Data,
    DeclarationError,
    Field,
    Float,
    Ref,
    field_from,
)
from replication.synctree.layout import MAX_FIELDS
from replication.synctree.quantising import steps_range, value_of_steps
from replication.synctree.records import Record

# A cell for each field, as it is sent, and then the exact value of each Float and Angle
Row = tuple[Any, ...]

BARE = "value"  # the name of the one field of an item that is no more than a field


class Item(Record):
    """A record that a List or a Map holds. It cannot be changed; `replace` gives another."""

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if "replace" in cls._fields:
            raise DeclarationError(f"{cls.__name__}.replace: a field cannot have this name")

    def replace(self, /, **changes: object) -> Self:
        """A copy with other values in some fields, as in `cards[0] = cards[0].replace(rank=2)`."""
        return type(self)(**self._values | changes)

    def _read(self, name: str) -> Any:
        value = self._values[name]
        return value._store.get(value.id) if name in self._refs and value is not None else value

    def _to_plain(self) -> dict[str, Any]:
        return {name: field.to_plain(self._read(name)) for name, field in self._fields.items()}

    def __deepcopy__(self, memo: object) -> Self:
        return self  # or a Ref would take a copy of its whole world along

    def __hash__(self) -> int:
        # A Ref is left out because it comes to read as None, and a Data value may be a list.
        kept = (item for item in self._fields.items() if not isinstance(item[1], Ref | Data))
        return hash(tuple(field.to_plain(self._values[name]) for name, field in kept))

    def __repr__(self) -> str:
        shown = ", ".join(f"{name}={self._read(name)!r}" for name in self._fields)
        return f"{self.type_name}({shown})"

    if not TYPE_CHECKING:

        def __setattr__(self, name, value):
            raise AttributeError(
                f"a {self.type_name} cannot be changed in place. Put another in its place, "
                f"as in `items[key] = items[key].replace({name}=...)`."
            )


class Shape:
    """The fields of one container's items, and the ways between an item, a row and the wire."""

    def __init__(self, declared: object) -> None:
        self.item_class: type[Item] | None = None
        if isinstance(declared, type) and issubclass(declared, Item):
            self.item_class, self.fields = declared, declared._fields
        elif isinstance(declared, Field) and not declared.is_container:
            self.fields = {BARE: declared}
        else:
            raise DeclarationError(
                "a container holds a subclass of ow.Item, or a field such as ow.Int(0, 9) that is "
                f"not itself a container; not {declared!r}"
            )
        if not 1 <= len(self.fields) <= MAX_FIELDS:
            raise DeclarationError(f"the item {self.name} needs from 1 to {MAX_FIELDS} fields")
        self._listed = listed = list(self.fields.values())
        self.refs = [at for at, field in enumerate(listed) if isinstance(field, Ref)]
        self.reals = [at for at, field in enumerate(listed) if isinstance(field, Float | Angle)]
        self._ranges = [None if field.is_variable else steps_range(field) for field in listed]

    @property
    def name(self) -> str | None:
        return self.item_class.__name__ if self.item_class else None

    def describe(self) -> dict[str, Any]:
        fields = [{"name": name, **field.describe()} for name, field in self.fields.items()]
        return {"name": self.name, "fields": fields}

    @staticmethod
    def declared_by(description: Mapping[str, Any]) -> Any:
        if description["name"] is None:
            return field_from(description["fields"][0])
        return Item._subclass_from(description)

    def row_of(self, item: Any, label: str, store: Any) -> Row:
        """Check an item. With a store, the entities in it must be that store's."""
        if self.item_class is None:
            values = [self._listed[0].check(item, f"an item of {label}")]
        elif type(item) is self.item_class:
            values = list(item._values.values())
        elif isinstance(item, Mapping):
            values = list(self.item_class(**item)._values.values())
        else:
            raise TypeError(f"{label} holds {self.name} items, not {reprlib.repr(item)}")
        for at in self.refs if store is not None else ():
            if values[at] is not None and values[at]._store is not store:
                raise ValueError(
                    f"{label} cannot refer to entity {values[at].id} of another world or of a "
                    f"client's mirror; use world.get({values[at].id})"
                )
        return (*map(cell_of, self._listed, values), *(values[at] for at in self.reals))

    def _values_of(self, row: Row, store: Any) -> dict[str, Any]:
        values = [read_cell(f, cell, store) for f, cell in zip(self._listed, row, strict=False)]
        for at, exact in zip(self.reals, row[len(values) :], strict=True):
            values[at] = exact
        return dict(zip(self.fields, values, strict=True))

    def item_of(self, row: Row, store: Any) -> Any:
        if self.item_class is None:
            return store.get(row[0]) if self.refs else self._values_of(row, store)[BARE]
        item = object.__new__(self.item_class)
        vars(item)["_values"] = self._values_of(row, store)
        return item

    def to_plain(self, row: Row) -> Any:
        values = self._values_of(row, None)
        plain = {name: field.to_plain(values[name]) for name, field in self.fields.items()}
        return plain if self.item_class else plain[BARE]

    def from_plain(self, plain: Any, label: str) -> Row:
        given = plain if self.item_class else {BARE: plain}
        if not isinstance(given, Mapping):
            raise TypeError(f"{label} holds {self.name} items, not {reprlib.repr(plain)}")
        values = dict(given)
        for name, value in given.items():
            if name not in self.fields:
                raise ValueError(unknown(f"An item of {label}", "field", name, self.fields))
            if isinstance(self.fields[name], Ref) and type(value) is int:
                values[name] = Link(None, checked_cell(self.fields[name], value, label))
        return self.row_of(values if self.item_class else values[BARE], label, None)

    def from_sent(self, sent: object, label: str) -> Row:
        """The row that a peer sent, or a ValueError or TypeError."""
        if type(sent) is not list or len(sent) != len(self._listed):
            raise ValueError(f"an item of {label} is not a list of {len(self._listed)} values")
        for field, cell, ends in zip(self._listed, sent, self._ranges, strict=True):
            if not (ends and type(cell) is int and ends[0] <= cell <= ends[1]):
                checked_cell(field, cell, label)
        return (*sent, *(value_of_steps(self._listed[at], sent[at]) for at in self.reals))

    def without(self, row: Row, ids: frozenset[int]) -> Row:
        """A row with these ids taken out of its Refs."""
        cells: Sequence[Any] = row
        for at in self.refs:
            if row[at] in ids:
                cells = (*cells[:at], 0, *cells[at + 1 :])
        return tuple(cells)
