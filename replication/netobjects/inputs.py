"""Every session's queue of inputs."""

import math
from typing import Any

import numpy as np

from netcore.framing import FrameBatch
from replication.jit import Array
from replication.netobjects.input_columns import InputColumns
from replication.netobjects.input_kernels import (
    DRAWN,
    MAX_PASSES,
    MIRRORED,
    VIEW_CELLS,
    WAS_DRAWN,
    decode_inputs,
    take_inputs,
)
from replication.netobjects.seats import Seats
from replication.netobjects.wire import VIEW_PARTS
from replication.synctree.fields import Bool, Enum
from replication.synctree.pool import doubled
from replication.synctree.quantising import LANE, lane_record, value_of_steps
from replication.synctree.records import Input

MOST_BUFFERED_S = 0.1
REVIEW_EVERY_S = 1.0


class Inputs(InputColumns):
    def __init__(
        self, input_class: type[Input], seats: Seats, queue_depth: int, tick_hz: float
    ) -> None:
        super().__init__(input_class)
        self._seats = seats
        self._lanes = np.array([lane_record(field) for field in self._fields], LANE)
        self._is_button = np.array([isinstance(f, Bool) for f in self._fields], np.bool_)
        self._queues = np.zeros((1, queue_depth + 1, len(self._fields) + VIEW_CELLS), np.int64)
        self._pacing = math.ceil(MOST_BUFFERED_S * tick_hz), math.ceil(REVIEW_EVERY_S * tick_hz)
        self.taken = np.zeros(1, np.int64)  # per seat, how many inputs this tick applies
        self.dropped = 0

    def reset(self, seat: int) -> None:
        super().reset(seat)
        if seat >= len(self._queues):
            self._queues = doubled(self._queues, seat + 1)
            self.taken = doubled(self.taken, seat + 1)
        self.taken[seat] = 0

    def receive(self, batch: FrameBatch, pulse: int) -> list[tuple[int, int]]:
        """Empty a batch of frames into the queues. Returns (seat, fault) for the faulty ones."""
        if not (count := len(batch.frames)):
            return []
        data = np.frombuffer(bytearray().join(batch.frames), np.uint8)
        sizes = np.fromiter(map(len, batch.frames), np.int64, count)
        senders = np.array(batch.senders, np.int64)
        batch.clear()
        return self.decode(data, sizes, senders, pulse)

    def decode(
        self, data: Array, sizes: Array, senders: Array, pulse: int
    ) -> list[tuple[int, int]]:
        """As `receive`, for frames that lie end to end in `data`. It unmasks them in place."""
        faults = np.empty(len(sizes), np.int64)
        self.dropped += decode_inputs(
            data,
            sizes,
            senders,
            self._lanes,
            self._seats.records,
            self._seats.sent_bytes,
            self._queues,
            pulse,
            faults,
        )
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
            *self._pacing,
        )
        self.dropped += dropped
        return passes

    def has_news(self) -> bool:
        """Whether any input that waits differs from the one that its seat last applied."""
        records, ring, width = self._seats.records, self._queues.shape[1], len(self._fields)
        received, taken = records["inputs_received"], records["inputs_taken"]
        for seat in np.flatnonzero(received != taken).tolist():
            places = np.arange(taken[seat] - 1, received[seat]) % ring
            steps = self._queues[seat, places, :width]
            if not taken[seat] or len(places) == ring or (steps != steps[0]).any():
                return True
        return False

    def recent(self, seat: int) -> list[dict[str, Any]]:
        """The inputs that a seat's queue still holds, the oldest first."""
        records, ring = self._seats.records, self._queues.shape[1]
        received, taken = records["inputs_received"].item(seat), records["inputs_taken"].item(seat)
        found = []
        for index in range(max(0, received - ring + 1), received):
            fields = {}
            for field, steps in zip(
                self._fields, self._queues[seat, index % ring].tolist(), strict=False
            ):
                fields[field.name] = (
                    field.names[steps] if isinstance(field, Enum) else value_of_steps(field, steps)
                )
            found.append({"number": index + 1, "applied": index < taken, "fields": fields})
        return found

    def drop_waiting(self) -> None:
        self._seats.records["inputs_taken"] = self._seats.records["inputs_received"]
        self._cells[:, -VIEW_CELLS:] = 0  # a client that goes quiet sees more than its last input

    def pass_over(self, ticks: int) -> None:
        credit = self._seats.records["input_credit"]
        credit[:] = np.minimum(credit + ticks, self._queues.shape[1] - 1)

    def allow_one_each(self) -> None:
        """Have the next `take` catch up on nothing."""
        self._seats.records["input_credit"] = 0

    def view_of(self, seat: int) -> tuple[int, float | None]:
        """When a seat's current input was given: the tick of its mirror, or 0 if it had none, and
        the tick that it was drawing, if any.
        """
        cells = self._cells[self.current % MAX_PASSES, :, seat]
        if not (mirrored := cells.item(MIRRORED)):
            record = self._seats.records[seat]
            unacked = record["sent_snapshots"] - record["acked_snapshots"]
            mirrored = max(int(record["sent_tick"] - unacked), 0)
        return mirrored, cells.item(DRAWN) / VIEW_PARTS if cells[WAS_DRAWN] else None
