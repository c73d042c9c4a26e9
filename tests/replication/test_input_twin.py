"""Decoding inputs and dealing them out, against a slow twin of one session's queue."""

import math
import random
import struct
from collections import Counter

import numpy as np
import pytest
from twins import reference
from twins.raw_client import masked_frame
from twins.zoo import Pad

import overworld as ow
from netcore.framing import FrameBatch
from replication.netobjects.input_columns import WHOLE_TICK
from replication.netobjects.input_kernels import BAD_ACK, CLAMPED, MALFORMED, OUT_OF_ORDER
from replication.netobjects.inputs import Inputs
from replication.netobjects.seats import Seats

FIELDS = Pad._describe()["fields"]
STEP_RANGES = {
    "aim": (-128, 127),
    "fire": (0, 1),
    "gear": (-1, 5),
    "stance": (0, 1),
    "x": (-100, 100),
}
DEPTH = 8
NEAR_THE_WRAP = 2**16 - 20


class Queue:
    def __init__(self):
        self.sent = self.acknowledged = self.received = NEAR_THE_WRAP
        self.waiting, self.applied = [], []
        self.latest = {field["name"]: field["default"] for field in FIELDS}
        self.credit = self.dropped = self.surplus = 0
        self.left_over = []

    def receive(self, message):
        """Returns the fault, or 0."""
        if len(message) != 3 and len(message) < 5:
            return MALFORMED
        unacknowledged = {n % 2**16: n for n in range(self.acknowledged, self.sent + 1)}
        if (number := int.from_bytes(message[1:3], "little")) not in unacknowledged:
            return BAD_ACK
        self.acknowledged = unacknowledged[number]
        if len(message) == 3:
            return 0
        if int.from_bytes(message[3:5], "little") != (self.received + 1) % 2**16:
            return OUT_OF_ORDER
        reader = reference.Reader(message[5:])
        try:
            steps = {name: reference.unzigzag(reader.varint()) for name in STEP_RANGES}
            reference.require(len(reader.data) - reader.at in (0, 2), "bytes are left over")
        except reference.Fault:
            return MALFORMED
        kept = {name: min(max(steps[name], low), high) for name, (low, high) in STEP_RANGES.items()}
        self.received += 1
        self.waiting.append({f["name"]: reference.to_value(f, kept[f["name"]]) for f in FIELDS})
        self._keep_newest(DEPTH)
        return CLAMPED if kept != steps else 0

    def take(self):
        self.credit = min(self.credit + 1, DEPTH)
        self._keep_newest(self.credit + 3)
        if len(self.waiting) > 3:
            self.surplus = len(self.waiting) - 1
        count = min(len(self.waiting), self.credit, 3, 1 + self.surplus)
        self.applied, self.waiting = self.waiting[:count], self.waiting[count:]
        self.credit -= count
        self.surplus = min(self.surplus - max(count - 1, 0), len(self.waiting))
        self.left_over.append(len(self.waiting))
        if len(self.left_over) == 20:
            self.surplus, self.left_over = max(self.surplus, min(self.left_over)), []
        self.latest = self.applied[-1] if self.applied else self.latest

    def _keep_newest(self, count):
        self.dropped += len(self.waiting[:-count])
        self.waiting = self.waiting[-count:]


def some_message(chance, queue):
    acknowledged, number = chance.randint(queue.acknowledged, queue.sent), queue.received + 1
    steps = [chance.randint(*ends) for ends in STEP_RANGES.values()]
    flaw = chance.randrange(30)
    acknowledged = {0: queue.sent + 1, 1: queue.acknowledged - 1}.get(flaw, acknowledged)
    number += {2: 1, 3: -1}.get(flaw, 0)
    if flaw in (4, 5):
        steps[chance.randrange(len(steps))] = chance.choice([-129, 128, 2**54, -(2**60)])
    message = struct.pack("<BHH", 2, acknowledged % 2**16, number % 2**16)
    message += b"".join(reference.varint(reference.zigzag(n)) for n in steps)
    return {
        6: message[:3],
        7: message[: chance.randrange(1, len(message))],
        8: message + b"\0",
        10: message + chance.randbytes(2),
        9: message[:5] + chance.randbytes(chance.randrange(20)),
    }.get(flaw, message)


def seated(count):
    seats = Seats(ow.Limits(), 20)
    inputs = Inputs(Pad, seats, DEPTH, 20)
    queues = {seats.take(): Queue() for _ in range(count)}
    for seat in queues:
        inputs.reset(seat)
    for name in ("acked_snapshots", "inputs_received", "inputs_taken"):
        seats.records[name][1:] = NEAR_THE_WRAP
    seats.records["linked"][1:] = True
    return seats, inputs, queues


@pytest.mark.parametrize("seed", range(4))
def test_inputs_are_decoded_and_dealt_out_as_by_their_twin(seed):
    chance, seen = random.Random(seed), Counter()
    seats, inputs, queues = seated(6)
    for pulse in range(150):
        batch, faults = FrameBatch(), []
        for seat, queue in queues.items():
            seats.records["sent_snapshots"][seat] = queue.sent = queue.sent + 1
            for _ in range(chance.choice([0] * 3 * seat + [1, 1, 2, 12])):
                message = some_message(chance, queue)
                batch.frames.append(masked_frame(message))
                batch.senders.append(seat)
                if fault := queue.receive(message):
                    faults.append((seat, fault))
            queue.take()

        assert inputs.receive(batch, pulse) == faults
        assert inputs.take() == max(len(queue.applied) for queue in queues.values())
        assert inputs.dropped == sum(queue.dropped for queue in queues.values())
        for seat, queue in queues.items():
            assert inputs.taken[seat] == len(queue.applied)
            assert seats.records["acked_snapshots"][seat] == queue.acknowledged
            for inputs.current, values in enumerate(reversed(queue.applied)):
                assert inputs.record(seat) == Pad(**values)
            inputs.current = WHOLE_TICK
            was_pressed = any(values["fire"] for values in [queue.latest, *queue.applied])
            assert inputs.record(seat) == Pad(**queue.latest | {"fire": was_pressed})
        seen.update(fault for _, fault in faults)
    assert set(seen) == {CLAMPED, MALFORMED, BAD_ACK, OUT_OF_ORDER}
    assert inputs.dropped


def test_input_columns_have_their_fields_types_and_cannot_be_written():
    _, inputs, queues = seated(2)
    seats = np.array(list(queues))
    assert inputs.column("fire", seats).dtype == np.bool_
    assert (inputs.column("stance", seats) == "stand").all()
    for name in STEP_RANGES:
        with pytest.raises(ValueError, match="read-only"):
            inputs.column(name, seats)[0] = math.e
