"""Values for many rows of one field at once: checking them, and reading them back."""

from typing import Any

import numpy as np

from replication.jit import Array
from replication.synctree.fields import Angle, Bool, Enum, Field, Float, Ref, Text
from replication.synctree.quantising import to_cell


def code_value(field: Field[Any], value: Any, label: str) -> Any:
    """An Enum's choice as its index and an entity as its id. Numbers are taken to be those."""
    if field.is_plain or field.is_variable or type(value) is int or isinstance(value, np.integer):
        return value
    if type(value) is str and isinstance(field, Enum):
        return field.index(value, label)
    if isinstance(value, np.ndarray) and value.dtype.kind in "iu":
        return value
    if isinstance(value, list | tuple | np.ndarray):
        return np.array([code_value(field, item, label) for item in value], np.int64)
    if isinstance(field, Ref) and isinstance(getattr(value, "ids", None), np.ndarray):
        return value.ids  # a selection
    return to_cell(field, field.check(value, label))


def checked_cells(field: Field[Any], values: Any, count: int, label: str) -> Array:
    """One value or `count` of them, ready for a column. Their range is checked after the tick."""
    if field.is_variable:
        # A list is one value for a Data field or a List, so there only an array of objects is many.
        many = isinstance(values, list | tuple | np.ndarray) and (
            isinstance(field, Text) or getattr(values, "dtype", None) == np.dtype(object)
        )
        items = values if many else [values]
        cells = np.fromiter((field.check(item, label) for item in items), object, len(items))
        cells = cells if many else cells.reshape(())
    else:
        cells = np.asarray(code_value(field, values, label))
        _check_numbers(field, cells, label)
    if cells.shape not in ((), (count,)):
        given = " × ".join(map(str, cells.shape))
        raise ValueError(f"{label} takes one value or {count} here, not {given}")
    return np.broadcast_to(cells, count) if field.is_variable else cells


def _check_numbers(field: Field[Any], cells: Array, label: str) -> None:
    if cells.dtype.kind not in "biuf":
        raise TypeError(f"{label} takes numbers, not {cells.dtype} values")
    if isinstance(field, Bool):
        if cells.dtype.kind != "b" and not np.isin(cells, (0, 1)).all():
            raise TypeError(f"{label} takes True and False")
    elif not isinstance(field, (Float, Angle)):
        check_whole(cells, label)


def check_whole(cells: Array, label: str) -> None:
    if cells.dtype.kind == "f":
        is_whole = (cells == np.floor(cells)) & (np.abs(cells) < 2**63)
        if not is_whole.all():
            raise TypeError(f"{label} takes whole numbers; round these first")
