"""Inputs as systems read them: a column for each field, with an item for each seat."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from replication.jit import Array
from replication.naming import unknown
from replication.netobjects.input_kernels import MAX_PASSES, VIEW_CELLS
from replication.netobjects.structs import NO_SEAT
from replication.synctree.bulk import code_value
from replication.synctree.column import Column
from replication.synctree.fields import Angle, Bool, Enum, Field, Float
from replication.synctree.quantising import clone_cell, to_cell
from replication.synctree.records import Input

WHOLE_TICK = MAX_PASSES  # the `current` input outside a predicted system


class InputColumns:
    def __init__(self, input_class: type[Input]) -> None:
        self._class = input_class
        self._fields = list(input_class._fields.values())
        self._index = {name: index for index, name in enumerate(input_class._fields)}
        self._cells = np.zeros((MAX_PASSES + 1, len(self._fields) + VIEW_CELLS, 1), np.int64)
        for index, field in enumerate(self._fields):
            self._typed(field)[:, index, NO_SEAT] = to_cell(field, field.default)
        self.current = WHOLE_TICK  # which pass is running, counted from the last

    def _typed(self, field: Field[Any]) -> Array:
        return self._cells.view(np.float64) if isinstance(field, (Float, Angle)) else self._cells

    def reset(self, seat: int) -> None:
        """Put a seat's input back to the defaults."""
        if seat >= (seats := self._cells.shape[2]):
            self._cells = np.pad(self._cells, ((0, 0), (0, 0), (0, max(seats, seat + 1 - seats))))
        self._cells[:, :, seat] = self._cells[:, :, NO_SEAT]

    def put(self, seat: int, values: Mapping[str, object]) -> None:
        """Make checked values a seat's current input, rounded as the wire would."""
        for index, field in enumerate(self._fields):
            self._typed(field)[self.current, index, seat] = clone_cell(field, values[field.name])

    def column(self, name: str, seats: Array) -> Array:
        if name not in self._index:
            raise AttributeError(unknown(self._class.__name__, "field", name, self._index))
        index = self._index[name]
        field = self._fields[index]
        values: Array = self._typed(field)[self.current, index][seats]
        if isinstance(field, Enum):
            return Column.of(_Choices(field, values))
        values = values.astype(np.bool_) if isinstance(field, Bool) else values
        values.setflags(write=False)
        return values

    def record(self, seat: int) -> Input:
        values = {}
        for index, field in enumerate(self._fields):
            cell = self._typed(field).item(self.current, index, seat)
            values[field.name] = field.choices[cell] if isinstance(field, Enum) else cell
        return self._class(**values)


@dataclass(frozen=True)
class _Choices:
    field: Enum
    indexes: Array

    def read(self) -> Array:
        return self.indexes.copy()

    def write(self, index: Any, values: Any) -> None:
        raise ValueError(f"the input {self.field.name} is read-only")

    def code(self, value: Any) -> Any:
        return code_value(self.field, value, f"the input {self.field.name}")
