"""One field of one item, as a row keeps it and the wire carries it."""

import reprlib
from typing import Any

from netcore.closing import PeerFault
from netcore.messages import pack, unpack
from replication.synctree.fields import Angle, Bool, Data, Enum, Field, Float, Ref, Referent, Text
from replication.synctree.frozen import freeze
from replication.synctree.quantising import quantise_value, steps_range


class Link(Referent):
    """An id in an item, which may name an entity that is not here yet, or not any more."""

    def __init__(self, store: Any, entity_id: int) -> None:
        self._store, self.id = store, entity_id


def cell_of(field: Field[Any], value: Any) -> Any:
    """A checked value as it is sent."""
    if isinstance(field, Float | Angle):
        return quantise_value(field, value)
    if isinstance(field, Enum):
        return field.index(value, field.name)
    if isinstance(field, Ref):
        return 0 if value is None else value.id
    if isinstance(field, Data):
        return pack(value)  # which can be hashed, and tells 1 from 1.0 and True
    return int(value) if isinstance(field, Bool) else value


def read_cell(field: Field[Any], cell: Any, store: Any = None) -> Any:
    if isinstance(field, Enum):
        return field.choices[cell]
    if isinstance(field, Ref):
        return Link(store, cell) if cell else None
    if isinstance(field, Data):
        return freeze(unpack(cell, field.name), field.name)
    return bool(cell) if isinstance(field, Bool) else cell


def most_bytes(field: Field[Any]) -> int:
    """The most that a cell of this field takes when packed."""
    if isinstance(field, Text):
        return 4 * field.max_chars + 5
    if isinstance(field, Data):
        return field.max_bytes + 5
    return max(len(pack(end)) for end in steps_range(field))


def checked_cell(field: Field[Any], cell: Any, label: str) -> Any:
    """A cell that came from outside, or a ValueError or TypeError."""
    label = f"an item of {label}"
    if isinstance(field, Text):
        return field.check(cell, label)
    if isinstance(field, Data):
        try:
            if type(cell) is not bytes or pack(field.check(unpack(cell, label), label)) != cell:
                raise ValueError(f"{label} has a value that is not packed in the shortest form")
        except PeerFault as fault:
            raise ValueError(str(fault)) from None
        return cell
    low, high = steps_range(field)
    if type(cell) is not int or not low <= cell <= high:
        raise ValueError(f"{label} has {reprlib.repr(cell)}, which is out of its field's range")
    return cell
