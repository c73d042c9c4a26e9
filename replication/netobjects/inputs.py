"""Every session's queue of inputs, and the columns that systems read them from."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from netcore.framing import FrameBatch
from replication.jit import Array
from replication.naming import unknown
from replication.netobjects.input_kernels import MAX_PASSES, decode_inputs, take_inputs
from replication.netobjects.seats import Seats
from replication.netobjects.structs import NO_SEAT
from replication.synctree.bulk import code_value
from replication.synctree.column import Column
from replication.synctree.fields import Angle, Bool, Enum, Field, Float
from replication.synctree.pool import doubled
from replication.synctree.quantising import LANE, lane_record, to_cell
from replication.synctree.records import Input

WHOLE_TICK = MAX_PASSES  # the `current` input outside a predicted system


class Inputs:
    def __init__(self, input_class: type[Input], seats: Seats, queue_depth: int) -> None:
        self._class = input_class
        self._seats = seats
        self._fields = list(input_class._fields.values())
        self._index = {name: index for index, name in enumerate(input_class._fields)}
        self._lanes = np.array([lane_record(field) for field in self._fields], LANE)
        self._is_button = np.array([isinstance(f, Bool) for f in self._fields], np.bool_)
        self._queues = np.zeros((1, queue_depth + 1, len(self._fields)), np.int64)
        self._cells = np.zeros((MAX_PASSES + 1, len(self._fields), 1), np.int64)
        for index, field in enumerate(self._fields):
            self._typed(field)[:, index, NO_SEAT] = to_cell(field, field.default)
        self.taken = np.zeros(1, np.int64)  # per seat, how many inputs this tick applies
        self.current = WHOLE_TICK  # which pass is running, counted from the last
        self.dropped = 0

    def _typed(self, field: Field[Any]) -> Array:
        return self._cells.view(np.float64) if isinstance(field, Float | Angle) else self._cells

    def reset(self, seat: int) -> None:
        """Put a seat's input back to the defaults."""
        if seat >= len(self._queues):
            self._queues = doubled(self._queues, seat + 1)
            self.taken = doubled(self.taken, seat + 1)
            more = len(self._queues) - self._cells.shape[2]
            self._cells = np.pad(self._cells, ((0, 0), (0, 0), (0, more)))
        self._cells[:, :, seat] = self._cells[:, :, NO_SEAT]
        self.taken[seat] = 0

    def receive(self, batch: FrameBatch, pulse: int) -> list[tuple[int, int]]:
        """Empty a batch of frames into the queues. Returns (seat, fault) for the faulty ones."""
        if not (count := len(batch.frames)):
            return []
        senders, faults = np.array(batch.senders, np.int64), np.empty(count, np.int64)
        self.dropped += decode_inputs(
            np.frombuffer(bytearray().join(batch.frames), np.uint8),
            np.fromiter(map(len, batch.frames), np.int64, count),
            senders,
            self._lanes,
            self._seats.records,
            self._seats.sent_bytes,
            self._queues,
            pulse,
            faults,
        )
        batch.clear()
        return [(senders.item(n), faults.item(n)) for n in faults.nonzero()[0].tolist()]

    def take(self) -> int:
        """Deal out this tick's inputs. Returns how many passes the predicted systems need."""
        cells = self._cells
        passes, dropped = take_inputs(
            self._lanes,
            self._is_button,
            self._seats.records,
            self._queues,
            cells,
            cells.view(np.float64),
            self.taken,
        )
        self.dropped += dropped
        return passes

    def column(self, name: str, seats: Array) -> Array:
        if name not in self._index:
            raise AttributeError(unknown(self._class.__name__, "field", name, self._index))
        index = self._index[name]
        field = self._fields[index]
        values: Array = self._typed(field)[self.current, index][seats]
        if isinstance(field, Enum):
            return Column.of(_Choices(field, values))
        values = values.astype(np.bool_) if isinstance(field, Bool) else values
        values.flags.writeable = False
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
