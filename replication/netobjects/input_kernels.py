"""Inputs: decoding a tick's frames in one call, and dealing them out at the pace of real time."""

from typing import Any

from netcore.framing import SMALL_MASKED_HEADER
from replication.jit import Array, inner, kernel
from replication.netobjects.structs import UNACKED_RING
from replication.netobjects.wire import ACK, INPUT_HEAD, VIEW, VIEW_PARTS
from replication.synctree.quantising import TURN, is_real, quantise, store_steps
from replication.synctree.varint import get_varint, u16_at, unzigzag

MAX_PASSES = 3

# What was wrong with a frame. All but the first end the link.
CLAMPED, MALFORMED, BAD_ACK, OUT_OF_ORDER = 1, 2, 3, 4

_ACK_BYTES = ACK.size
_HEAD_BYTES = INPUT_HEAD.size
_VIEW_BYTES = VIEW.size

# After its fields, a queued input has the tick that its client's mirror was at, whether it was
# drawing, and if so at which tick, in VIEW_PARTS.
VIEW_CELLS = 3
MIRRORED, WAS_DRAWN, DRAWN = range(-VIEW_CELLS, 0)


@inner
def _acknowledge(seat: Any, sent_bytes: Array, number: int, pulse: int) -> bool:
    ahead = (number - seat.acked_snapshots) & 0xFFFF
    if ahead > seat.sent_snapshots - seat.acked_snapshots:
        return False
    if ahead:
        seat.acked_snapshots += ahead
        seat.acked_bytes = sent_bytes[seat.acked_snapshots % UNACKED_RING]
        seat.acked_pulse = pulse
    return True


@inner
def _read_input(seat: Any, lanes: Array, data: Array, at: int, end: int, steps: Array) -> int:
    fault = 0
    for index in range(len(lanes)):
        coded, at = get_varint(data, at, end)
        lane, value = lanes[index], unzigzag(coded)
        if lane.kind == TURN:
            low, high = -lane.half_turn, lane.half_turn - 1
        elif is_real(lane):
            low, high = quantise(lane, lane.low), quantise(lane, lane.high)
        else:
            low, high = int(lane.low), int(lane.high)
        steps[index] = min(max(value, low), high)
        if steps[index] != value:
            fault = CLAMPED
    steps[WAS_DRAWN] = at >= 0 and at == end - _VIEW_BYTES
    steps[MIRRORED] = seat.sent_tick - (seat.sent_snapshots - seat.acked_snapshots)
    if steps[WAS_DRAWN]:
        sent = seat.sent_tick * VIEW_PARTS
        steps[DRAWN] = sent + (u16_at(data, at) - sent + 0x8000 & 0xFFFF) - 0x8000
        return fault
    return fault if at == end else MALFORMED


@kernel
def decode_inputs(
    data: Array,
    sizes: Array,
    senders: Array,
    lanes: Array,
    seats: Array,
    sent_bytes: Array,
    queues: Array,
    pulse: int,
    faults: Array,
) -> int:
    """Unmask and check each frame, and queue its input. Returns how many a full queue dropped."""
    dropped = end = 0
    depth = queues.shape[1] - 1  # the spare place lets a bad frame be read without harm
    for frame in range(len(sizes)):
        start, end = end + SMALL_MASKED_HEADER, end + sizes[frame]
        for byte in range(end - start):
            data[start + byte] ^= data[start - 4 + (byte & 3)]
        seat_index = senders[frame]
        seat = seats[seat_index]
        faults[frame] = 0
        if not seat.linked:
            continue
        if end - start != _ACK_BYTES and end - start < _HEAD_BYTES:
            faults[frame] = MALFORMED
        elif not _acknowledge(seat, sent_bytes[seat_index], u16_at(data, start + 1), pulse):
            faults[frame] = BAD_ACK
        elif end - start == _ACK_BYTES:
            continue
        elif u16_at(data, start + 3) != (seat.inputs_received + 1) & 0xFFFF:
            faults[frame] = OUT_OF_ORDER
        else:
            steps = queues[seat_index, seat.inputs_received % (depth + 1)]
            faults[frame] = _read_input(seat, lanes, data, start + _HEAD_BYTES, end, steps)
            if faults[frame] != MALFORMED:
                seat.inputs_received += 1
                if seat.inputs_received - seat.inputs_taken > depth:
                    seat.inputs_taken += 1
                    dropped += 1
    return dropped


@inner
def _count_due(seat: Any, most_buffered: int, review_ticks: int) -> int:
    """One a tick, so that what came late leaves a buffer behind that absorbs the next delay.

    What that buffer does not need, and any burst too long to be jitter, is caught up.
    """
    waiting = seat.inputs_received - seat.inputs_taken
    if waiting - 1 > most_buffered:
        seat.input_surplus = waiting - 1
    count: int = min(waiting, seat.input_credit, MAX_PASSES, 1 + seat.input_surplus)
    seat.input_credit -= count
    left = waiting - count
    seat.input_surplus = min(seat.input_surplus - max(count - 1, 0), left)
    seat.input_slack = min(seat.input_slack, left) if seat.input_review else left
    seat.input_review += 1
    if seat.input_review >= review_ticks:
        seat.input_review, seat.input_surplus = 0, max(seat.input_surplus, seat.input_slack)
        seat.is_ahead = seat.input_slack > seat.input_credit
    return count


@kernel
def take_inputs(
    lanes: Array,
    is_button: Array,
    seats: Array,
    queues: Array,
    cells: Array,
    reals: Array,
    taken: Array,
    most_buffered: int,
    review_ticks: int,
) -> tuple[int, int]:
    """Take each seat's inputs for one tick. Returns the most that any took, and how many were
    dropped because real time will never allow them.

    `cells[n]` is the input of the nth pass from the end, so `cells[0]` is always the latest.
    `cells[MAX_PASSES]` is the latest too, but with a button down if it was in any of them.
    """
    most = dropped = 0
    ring = queues.shape[1]
    for seat_index in range(1, len(seats)):
        seat = seats[seat_index]
        seat.input_credit = min(seat.input_credit + 1, ring - 1)
        excess = max(0, seat.inputs_received - seat.inputs_taken - seat.input_credit - MAX_PASSES)
        seat.inputs_taken += excess
        dropped += excess
        count = _count_due(seat, most_buffered, review_ticks)
        for at in range(count - 1, -1, -1):
            steps = queues[seat_index, seat.inputs_taken % ring]
            for index in range(len(lanes)):
                store_steps(lanes[index], steps[index], cells[at], reals[at], index, seat_index)
            for index in range(-VIEW_CELLS, 0):
                cells[at, index, seat_index] = steps[index]
            seat.inputs_taken += 1
        for index in range(len(lanes)):
            merged = cells[0, index, seat_index]
            for n in range(1, count if is_button[index] else 0):
                merged |= cells[n, index, seat_index]
            cells[MAX_PASSES, index, seat_index] = merged
        taken[seat_index] = count
        most = max(most, count)
    return most, dropped
