"""A session's candidates: the records that its client lacks, and which of them to send now."""

from typing import Any, NamedTuple

from replication.jit import Array, inner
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
    NO_NEWS,
    NOTHING,
    OTHER_NEWS,
    SHARED_BODY,
    SHARED_OP,
    SHARED_SIZE,
    TOO_BIG_TO_SHARE,
    Coder,
    code_body,
    prepare,
    set_edits,
    share,
)
from replication.netobjects.scope_kernels import is_own
from replication.netobjects.structs import (
    KNOWN,
    LEAVING,
    NEW,
    OVERDUE,
    PULLED,
    TAILORED,
    UNUSED,
)
from replication.netobjects.tailor_kernels import granted_to
from replication.netobjects.wire import (
    LEAVE,
    MOVE,
    SNAPSHOT_HEAD,
    STEP_LIMIT,
)
from replication.prefetching import prefetch
from replication.synctree.delta_kernels import coded_move
from replication.synctree.varint import byte_at

STEP_BYTES = 2
_RECORDS_AHEAD = 8
_BASELINE_BYTES = 128  # of a small type's
USUAL_OVERHEAD = 4 + SNAPSHOT_HEAD.size


class Batch(NamedTuple):
    """The sessions of one snapshot, and where their frames go."""

    seats: Array
    pairs: Array
    sent_bytes: Array  # per seat, a ring of the running total after each snapshot
    tiers: Array
    mail: Array
    exact: Array
    news: Array  # per slot
    candidates: Array
    marks: Array
    out: Array
    tick: int


@inner
def overhead_of(seat: Any) -> int:
    return int(USUAL_OVERHEAD + seat.mail_size + seat.exact_size)


@inner
def is_step(data: Array, move_at: int) -> bool:
    return byte_at(data, move_at) | byte_at(data, move_at + 1) < STEP_LIMIT


@inner
def _mark_scope(coder: Coder, batch: Batch, seat: Any) -> int:
    batch.marks[0] += 1
    for at in range(seat.first_pair, seat.first_pair + seat.handles):
        if batch.pairs[at].state == NEW or batch.pairs[at].state == KNOWN:
            coder.slots[batch.pairs[at].slot].mark = batch.marks[0]
    return int(batch.marks[0])


@inner
def gather(coder: Coder, batch: Batch, seat_index: int) -> tuple[int, int]:
    """List a session's records, with their sizes. Returns how many, and its scope's mark."""
    seat, pulse, candidates = batch.seats[seat_index], coder.pulse, batch.candidates
    pairs = batch.pairs[seat.first_pair : seat.first_pair + seat.handles]
    count, mark = 0, NO_MARK
    for handle in range(len(pairs)):
        pair = pairs[handle]
        news = batch.news[pair.slot] if pair.state != UNUSED else NO_NEWS
        if (pair.state != UNUSED) & ((pair.state ^ KNOWN) | pair.flags | pair.baseline != 0):
            is_stale = pair.state != KNOWN or pair.flags or news
            has_new_refs = seat.rescoped and coder.slots[pair.slot].has_refs
            news = OTHER_NEWS if is_stale or has_new_refs else NO_NEWS
        # Half of a scope changes in a tick, at random, so a branch on that would cost dearly.
        candidates[count].handle, candidates[count].news = handle, news
        count += news != NO_NEWS
    for n in range(count):
        record = candidates[n]
        if record.news != OTHER_NEWS:
            record.op, record.size, record.rank = MOVE, STEP_BYTES, 1
            continue
        if n + _RECORDS_AHEAD < count:
            later = pairs[candidates[n + _RECORDS_AHEAD].handle]
            prefetch(coder.pool, later.baseline, _BASELINE_BYTES)
        pair = batch.pairs[seat.first_pair + record.handle]
        record.is_shared = False
        if pair.state == LEAVING:
            record.op, record.size, record.rank = LEAVE, 1, FORCED
            continue
        slot = coder.slots[pair.slot]
        record.rank = FORCED if pair.flags & PULLED else 1
        is_special = pair.baseline | pair.flags & TAILORED != 0 or slot.has_refs
        if pair.state == KNOWN and not (is_special or slot.seat == seat_index):
            if slot.shared_stamp != pulse:
                share(coder, slot, pair)
            shared = coder.shared[pair.slot]
            record.is_shared = shared[SHARED_SIZE] != TOO_BIG_TO_SHARE
            record.op, record.size = (
                byte_at(shared, SHARED_OP) + NOTHING,
                1 + byte_at(shared, SHARED_SIZE),
            )
            if record.op == MOVE and is_step(shared, SHARED_BODY):
                record.size = STEP_BYTES
        if not record.is_shared:
            if slot.has_refs and mark == NO_MARK:
                mark = _mark_scope(coder, batch, seat)
            granted = granted_to(coder.plan, coder.shown, slot, pair, seat_index)
            old = prepare(coder, slot, pair, granted, mark)
            set_edits(coder, pair, seat_index, True)
            record.op, record.size = code_body(
                coder, slot, pair.state == NEW, old, batch.out, 1, False
            )
            if record.op == MOVE:
                dx, dy = coded_move(coder.plan.types[slot.type], coder.pool, old, coder.scratch)
                record.size = STEP_BYTES if dx | dy < STEP_LIMIT else record.size
        if record.op == NOTHING:
            record.size, record.rank = 0, FORCED
    return count, mark


@inner
def choose(coder: Coder, batch: Batch, seat_index: int, count: int) -> int:
    """Hold back what is not due or does not fit. Returns the allowance."""
    seat = batch.seats[seat_index]
    forced, waiting = overhead_of(seat), 0
    for n in range(count):
        record = batch.candidates[n]
        if record.rank > 0:
            index = batch.pairs[seat.first_pair + record.handle].slot
            if is_own(coder.slots[index], index, seat, seat_index):
                record.rank = FORCED
        if seat.paced:  # whose edits are not worked out until it catches up
            is_tailored = batch.pairs[seat.first_pair + record.handle].flags & TAILORED
            record.rank = record.rank if record.op == NOTHING and not is_tailored else HELD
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
