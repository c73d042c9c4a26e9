"""Snapshots: for each session, gather what its client lacks, choose, and write one frame."""

from typing import Any, NamedTuple

from netcore.framing import MAX_SMALL_PAYLOAD, WHOLE_BINARY
from netcore.messages import Kind
from replication.jit import Array, inner, kernel
from replication.netobjects.budget_kernels import (
    FORCED,
    HELD,
    MAX_PRIORITY,
    allowance_of,
    distance_to,
    hold_the_rest,
    is_due,
    weight_of,
)
from replication.netobjects.record_kernels import (
    NO_MARK,
    NOTHING,
    SHARED_BODY,
    SHARED_OP,
    SHARED_SIZE,
    TOO_BIG_TO_SHARE,
    Coder,
    code_body,
    keep_new_state,
    keep_old_state,
    prepare,
    share,
)
from replication.netobjects.scope_kernels import drop_baseline, is_own
from replication.netobjects.structs import (
    BEHIND,
    IN_STEP,
    INITIAL,
    KNOWN,
    LEAVING,
    MUST_RESET,
    NEW,
    OVERDUE,
    PULLED,
    RESYNCING,
    UNACKED_RING,
    UNUSED,
)
from replication.netobjects.wire import (
    HAS_MAIL,
    LEAVE,
    MOVE,
    RESET,
    SNAPSHOT_HEAD,
    STEP_LIMIT,
    SYNCED,
)
from replication.synctree.delta_kernels import coded_move
from replication.synctree.pool import has_room
from replication.synctree.varint import byte_at, put_varint

DONE, NEEDS_POOL, NEEDS_OUT = range(3)

_SNAPSHOT = int(Kind.SNAPSHOT)
_HEAD_BYTES = SNAPSHOT_HEAD.size
_MAX_FRAME_HEADER = 10
_MAX_RECORD_HEAD = 4
_STEP_BYTES = 2
_USUAL_OVERHEAD = 4 + _HEAD_BYTES


class Batch(NamedTuple):
    """The sessions of one snapshot, and where their frames go."""

    seats: Array
    pairs: Array
    sent_bytes: Array  # per seat, a ring of the running total after each snapshot
    tiers: Array
    mail: Array
    candidates: Array
    marks: Array
    out: Array
    tick: int


@inner
def _granted(coder: Coder, slot: Any, seat_index: int) -> int:
    return int(coder.plan.types[slot.type].controller_mask if slot.seat == seat_index else 0)


@inner
def _is_step(data: Array, move_at: int) -> bool:
    return byte_at(data, move_at) | byte_at(data, move_at + 1) < STEP_LIMIT


@inner
def _mark_scope(coder: Coder, batch: Batch, seat: Any) -> int:
    batch.marks[0] += 1
    for at in range(seat.first_pair, seat.first_pair + seat.handles):
        if batch.pairs[at].state == NEW or batch.pairs[at].state == KNOWN:
            coder.slots[batch.pairs[at].slot].mark = batch.marks[0]
    return int(batch.marks[0])


@inner
def _gather(coder: Coder, batch: Batch, seat_index: int) -> tuple[int, int]:
    """List a session's records, with their sizes. Returns how many, and its scope's mark."""
    seat, pulse = batch.seats[seat_index], coder.pulse
    count, mark = 0, NO_MARK
    for handle in range(seat.handles):
        # Half of a scope changes in a tick, at random, so this loop avoids branching on it.
        pair = batch.pairs[seat.first_pair + handle]
        slot = coder.slots[pair.slot]
        batch.candidates[count].handle = handle
        count += (pair.state != UNUSED) & (
            (slot.stamp == pulse)
            | (pair.state != KNOWN)
            | (pair.flags != 0)
            | (slot.has_refs & seat.rescoped)
        )
    for n in range(count):
        record = batch.candidates[n]
        pair = batch.pairs[seat.first_pair + record.handle]
        record.is_shared = False
        if pair.state == LEAVING:
            record.op, record.size, record.rank = LEAVE, 1, FORCED
            continue
        slot = coder.slots[pair.slot]
        is_forced = is_own(slot, pair.slot, seat, seat_index) or pair.flags & PULLED
        record.rank = FORCED if is_forced else 1
        if pair.state == KNOWN and not (pair.baseline or slot.has_refs or slot.seat == seat_index):
            if slot.shared_stamp != pulse:
                share(coder, slot, pair)
            shared = coder.shared[pair.slot]
            record.is_shared = shared[SHARED_SIZE] != TOO_BIG_TO_SHARE
            record.op, record.size = (
                byte_at(shared, SHARED_OP) + NOTHING,
                1 + byte_at(shared, SHARED_SIZE),
            )
            if record.op == MOVE and _is_step(shared, SHARED_BODY):
                record.size = _STEP_BYTES
        if not record.is_shared:
            if slot.has_refs and mark == NO_MARK:
                mark = _mark_scope(coder, batch, seat)
            old = prepare(coder, slot, pair, _granted(coder, slot, seat_index), mark)
            record.op, record.size = code_body(
                coder, slot, pair.state == NEW, old, batch.out, 1, False
            )
            if record.op == MOVE:
                dx, dy = coded_move(coder.plan.types[slot.type], coder.pool, old, coder.scratch)
                record.size = _STEP_BYTES if dx | dy < STEP_LIMIT else record.size
        if record.op == NOTHING:
            record.size, record.rank = 0, FORCED
    return count, mark


@inner
def _choose(coder: Coder, batch: Batch, seat: Any, count: int) -> int:
    """Hold back what is not due or does not fit. Returns the allowance."""
    forced, waiting = _USUAL_OVERHEAD + seat.mail_size, 0
    for n in range(count):
        record = batch.candidates[n]
        if seat.paced:
            record.rank = record.rank if record.op == NOTHING else HELD
        elif record.rank == FORCED:
            forced += record.size
        else:
            if len(batch.tiers):
                pair = batch.pairs[seat.first_pair + record.handle]
                slot = coder.slots[pair.slot]
                distance_m = distance_to(slot, seat, coder.plan.types[slot.type].x_lane >= 0)
                if pair.state == KNOWN and not is_due(pair, distance_m, batch.tiers, coder.pulse):
                    record.rank = HELD
                    continue
            waiting += record.size
    allowance = allowance_of(seat, forced)
    if waiting > max(allowance, 0):
        for n in range(count):
            record = batch.candidates[n]
            if record.rank > 0:
                pair = batch.pairs[seat.first_pair + record.handle]
                slot = coder.slots[pair.slot]
                kind = coder.plan.types[slot.type]
                distance_m = distance_to(slot, seat, kind.x_lane >= 0)
                weight = weight_of(kind.priority, distance_m, seat.view_m)
                record.rank = pair.priority = min(pair.priority + weight, MAX_PRIORITY)
                pair.flags |= OVERDUE
        hold_the_rest(batch.candidates, count, allowance)
    return allowance


@inner
def _write_records(
    coder: Coder, batch: Batch, seat_index: int, count: int, mark: int, at: int
) -> tuple[int, int, bool]:
    """Returns the end, the bytes spent of the allowance, and whether a resync is unfinished."""
    seat, out = batch.seats[seat_index], batch.out
    previous, spent, is_partial = -1, 0, False
    for n in range(count):
        record = batch.candidates[n]
        pair = batch.pairs[seat.first_pair + record.handle]
        slot = coder.slots[pair.slot]
        if record.rank == HELD:
            if pair.state != LEAVING:
                keep_old_state(coder, slot, pair)
                pair.flags |= BEHIND
                is_partial |= pair.flags & INITIAL != 0
            continue
        head, gap = at, record.handle - previous - 1
        if record.op != NOTHING:
            previous = record.handle
            at = put_varint(out, at, gap << 3 | record.op << 1, True)
        body = at
        if record.is_shared:
            shared = coder.shared[pair.slot]
            for byte in range(byte_at(shared, SHARED_SIZE)):
                out[at + byte] = shared[SHARED_BODY + byte]
            at += byte_at(shared, SHARED_SIZE)
        elif record.op != LEAVE:
            granted = _granted(coder, slot, seat_index)
            old = prepare(coder, slot, pair, granted, mark)
            at = code_body(coder, slot, pair.state == NEW, old, out, at, True)[1]
            if granted or slot.has_refs:
                keep_new_state(coder, slot, pair)
            else:
                drop_baseline(coder.pool, pair, slot.type)
        if record.op == MOVE and gap < STEP_LIMIT and _is_step(out, body):
            step = 1 | gap << 1 | byte_at(out, body) << 6 | byte_at(out, body + 1) << 11
            out[head], out[head + 1], at = step & 0xFF, step >> 8, head + _STEP_BYTES
        spent += 0 if record.rank == FORCED else at - head
        pair.state = UNUSED if record.op == LEAVE else KNOWN
        pair.flags = pair.priority = 0
    return at, spent, is_partial


@inner
def _put_little(out: Array, at: int, value: int, size: int) -> None:
    for byte in range(size):
        out[at + byte] = value >> 8 * byte & 0xFF


@inner
def _put_frame_header(out: Array, start: int, size: int) -> int:
    """Write a WebSocket header that ends at `start`, and return where it begins."""
    extra = 0 if size <= MAX_SMALL_PAYLOAD else 2 if size < 1 << 16 else 8
    for byte in range(extra):
        out[start - 1 - byte] = size >> 8 * byte & 0xFF
    out[start - extra - 2] = WHOLE_BINARY
    out[start - extra - 1] = size if extra == 0 else 126 if extra == 2 else 127
    return start - extra - 2


@inner
def _finish(batch: Batch, seat_index: int, start: int, end: int, is_partial: bool) -> None:
    seat, out = batch.seats[seat_index], batch.out
    flags = HAS_MAIL if seat.mail_size else 0
    if seat.resync != IN_STEP:
        flags |= (RESET if seat.resync == MUST_RESET else 0) | (0 if is_partial else SYNCED)
        seat.resync = RESYNCING if is_partial else IN_STEP
    seat.sent_snapshots += 1
    out[start], out[start + 1] = _SNAPSHOT, flags
    _put_little(out, start + 2, seat.sent_snapshots, 2)
    _put_little(out, start + 4, batch.tick, 4)
    _put_little(out, start + 8, seat.inputs_taken, 2)
    seat.frame_start, seat.frame_end = _put_frame_header(out, start, end - start), end
    seat.sent_bytes += end - seat.frame_start
    batch.sent_bytes[seat_index, seat.sent_snapshots % UNACKED_RING] = seat.sent_bytes


@kernel
def write_snapshots(coder: Coder, batch: Batch, first: int, at: int) -> tuple[int, int, int]:
    """Write a frame at `out[at:]` for each seat from `first` on.

    Returns DONE or what it needs more of, then the seat and the position to go on from.
    """
    for seat_index in range(first, len(batch.seats)):
        seat = batch.seats[seat_index]
        seat.frame_start = seat.frame_end = 0
        if not seat.linked:
            continue
        count, mark = _gather(coder, batch, seat_index)
        start = at + _MAX_FRAME_HEADER
        most = start + _HEAD_BYTES + _MAX_RECORD_HEAD + seat.mail_size
        for n in range(count):
            most += batch.candidates[n].size + _MAX_RECORD_HEAD
        if most > len(batch.out):
            return NEEDS_OUT, seat_index, at
        if not has_room(coder.pool, count * coder.widest):
            return NEEDS_POOL, seat_index, at

        allowance = _choose(coder, batch, seat, count)
        end = start + _HEAD_BYTES
        if seat.mail_size:
            end = put_varint(batch.out, end, seat.mail_size, True)
            for byte in range(seat.mail_size):
                batch.out[end + byte] = batch.mail[seat.mail_at + byte]
            end += seat.mail_size
        end, spent, is_partial = _write_records(coder, batch, seat_index, count, mark, end)
        if not seat.paced:
            _finish(batch, seat_index, start, end, is_partial)
            seat.debt = max(0, spent - allowance)
            seat.mail_size, at = 0, end
    return DONE, 0, at
