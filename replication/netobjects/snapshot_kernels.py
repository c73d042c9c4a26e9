"""Snapshots: one whole WebSocket frame for each session."""

from netcore.framing import MAX_SMALL_PAYLOAD, WHOLE_BINARY
from netcore.messages import Kind
from replication.jit import Array, inner, kernel
from replication.netobjects.budget_kernels import (
    FORCED,
    HELD,
    allowance_of,
)
from replication.netobjects.candidate_kernels import (
    STEP_BYTES,
    Batch,
    choose,
    gather,
    is_step,
    overhead_of,
)
from replication.netobjects.record_kernels import (
    NOTHING,
    OTHER_NEWS,
    SHARED_BODY,
    SHARED_SIZE,
    Coder,
    code_body,
    keep_new_state,
    keep_old_state,
    prepare,
    set_edits,
)
from replication.netobjects.scope_kernels import drop_baseline
from replication.netobjects.structs import (
    BEHIND,
    IN_STEP,
    INITIAL,
    KNOWN,
    LEAVING,
    MUST_RESET,
    NEW,
    RESYNCING,
    UNACKED_RING,
    UNUSED,
)
from replication.netobjects.tailor_kernels import granted_to
from replication.netobjects.wire import (
    AHEAD,
    ASLEEP,
    HAS_EXACT,
    HAS_MAIL,
    HELD_BACK,
    LEAVE,
    MOVE,
    RESET,
    SNAPSHOT_HEAD,
    STEP_LIMIT,
    SYNCED,
)
from replication.prefetching import prefetch
from replication.synctree.pool import has_room
from replication.synctree.varint import byte_at, put_little, put_varint

DONE, NEEDS_POOL, NEEDS_OUT = range(3)

_SNAPSHOT = int(Kind.SNAPSHOT)
_HEAD_BYTES = SNAPSHOT_HEAD.size
_MAX_FRAME_HEADER = 10
_MAX_RECORD_HEAD = 4


@inner
def _put_step(out: Array, at: int, gap: int, step: int) -> int:
    if gap < STEP_LIMIT:
        out[at], out[at + 1] = step & 0xFF | gap << 1, step >> 8
    else:
        at = put_varint(out, at, gap << 3 | MOVE << 1, True)
        out[at], out[at + 1] = step >> 6 & STEP_LIMIT - 1, step >> 11
    return at + STEP_BYTES


@inner
def _write_records(
    coder: Coder, batch: Batch, seat_index: int, count: int, mark: int, at: int, is_chosen: bool
) -> tuple[int, int, bool, bool]:
    """Returns the end, the bytes spent of the allowance, whether any record was held, and whether
    a resync is unfinished.
    """
    seat, out = batch.seats[seat_index], batch.out
    previous, spent, is_held, is_partial = -1, 0, False, False
    for n in range(count):
        record = batch.candidates[n]
        if record.news != OTHER_NEWS and record.rank != HELD:
            head, at = at, _put_step(out, at, record.handle - previous - 1, record.news)
            spent += 0 if record.rank == FORCED else at - head
            previous = record.handle
            if is_chosen:
                pair = batch.pairs[seat.first_pair + record.handle]
                pair.flags = pair.priority = 0
            continue
        pair = batch.pairs[seat.first_pair + record.handle]
        slot = coder.slots[pair.slot]
        if record.rank == HELD:
            if pair.state != LEAVING:
                keep_old_state(coder, slot, pair)
                pair.flags |= BEHIND
                is_held = True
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
            granted = granted_to(coder.plan, coder.shown, slot, pair, seat_index)
            old = prepare(coder, slot, pair, granted, mark)
            set_edits(coder, pair, seat_index, True)
            at = code_body(coder, slot, pair.state == NEW, old, out, at, True)[1]
            set_edits(coder, pair, seat_index, False)
            if granted or slot.has_refs:
                keep_new_state(coder, slot, pair)
            else:
                drop_baseline(coder.pool, pair, slot.type)
        if record.op == MOVE and is_step(out, body):
            at = _put_step(
                out, head, gap, 1 | byte_at(out, body) << 6 | byte_at(out, body + 1) << 11
            )
        spent += 0 if record.rank == FORCED else at - head
        pair.state = UNUSED if record.op == LEAVE else KNOWN
        pair.flags = pair.priority = 0
    return at, spent, is_held, is_partial


@inner
def _put_section(out: Array, at: int, source: Array, start: int, size: int) -> int:
    if size:
        at = put_varint(out, at, size, True)
        for byte in range(size):
            out[at + byte] = source[start + byte]
    return at + size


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
def _finish(
    batch: Batch, seat_index: int, start: int, end: int, is_held: bool, is_partial: bool
) -> None:
    seat, out = batch.seats[seat_index], batch.out
    flags = (HAS_MAIL if seat.mail_size else 0) | (HAS_EXACT if seat.exact_size else 0)
    flags |= (HELD_BACK if is_held else 0) | (AHEAD if seat.is_ahead else 0)
    flags |= ASLEEP if seat.is_asleep else 0
    seat.is_ahead, seat.sent_tick = False, batch.tick
    if seat.resync != IN_STEP:
        flags |= (RESET if seat.resync == MUST_RESET else 0) | (0 if is_partial else SYNCED)
        seat.resync = RESYNCING if is_partial else IN_STEP
    seat.sent_snapshots += 1
    out[start], out[start + 1] = _SNAPSHOT, flags
    put_little(out, start + 2, seat.sent_snapshots, 2)
    put_little(out, start + 4, batch.tick, 4)
    put_little(out, start + 8, seat.inputs_taken, 2)
    seat.frame_start, seat.frame_end = _put_frame_header(out, start, end - start), end
    seat.sent_bytes += end - seat.frame_start
    batch.sent_bytes[seat_index, seat.sent_snapshots % UNACKED_RING] = seat.sent_bytes


@inner
def _look_ahead(batch: Batch, seat_index: int) -> None:
    seat = batch.seats[seat_index]
    ring_at = seat_index * UNACKED_RING + (seat.sent_snapshots + 1) % UNACKED_RING
    prefetch(batch.sent_bytes[0], ring_at, 1)
    if seat_index + 1 < len(batch.seats):
        later = batch.seats[seat_index + 1]
        prefetch(batch.pairs, later.first_pair, later.handles * batch.pairs.itemsize)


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
        _look_ahead(batch, seat_index)
        count, mark = gather(coder, batch, seat_index)
        start = at + _MAX_FRAME_HEADER
        size = 0
        for n in range(count):
            size += batch.candidates[n].size
        if start + overhead_of(seat) + size + (count + 2) * _MAX_RECORD_HEAD > len(batch.out):
            return NEEDS_OUT, seat_index, at
        if not has_room(coder.pool, count * coder.widest):
            return NEEDS_POOL, seat_index, at

        # Usually everything fits, even with the longer heads that wide gaps between handles need.
        allowance = allowance_of(seat, overhead_of(seat))
        is_chosen = seat.paced or len(batch.tiers) > 0 or size + seat.handles // 8 > allowance
        if is_chosen:
            allowance = choose(coder, batch, seat_index, count)
        end = _put_section(batch.out, start + _HEAD_BYTES, batch.mail, seat.mail_at, seat.mail_size)
        end = _put_section(batch.out, end, batch.exact, seat.exact_at, seat.exact_size)
        end, spent, is_held, is_partial = _write_records(
            coder, batch, seat_index, count, mark, end, is_chosen
        )
        if not seat.paced:
            _finish(batch, seat_index, start, end, is_held, is_partial)
            seat.debt = max(0, spent - allowance)
            seat.mail_size, seat.sent_pulse, at = 0, coder.pulse, end
    return DONE, 0, at
