"""One pair's record: what the session may see of the entity, against what its client holds."""

from typing import Any, NamedTuple

import numpy as np

from replication.authority.roles import GRANTED_LANE
from replication.jit import Array, inner
from replication.netobjects.structs import NEW, TAILORED
from replication.netobjects.tailor_kernels import first_from, key_of
from replication.netobjects.wire import ENTER, MOVE, STEP_LIMIT, UPDATE
from replication.synctree.delta_kernels import count_changes, put_changes, put_move
from replication.synctree.dirty_kernels import BEFORE, EXTRA, baseline_class
from replication.synctree.plan import Plan
from replication.synctree.pool import copy_cells, take_block
from replication.synctree.quantising import ITEMS, REF
from replication.synctree.varint import put_varint, zigzag

NOTHING = -1  # in place of an op: the client lacks nothing that it may see
NO_MARK = -1

# The delta from the previous snapshot is the same for every session that is up to date and sees
# only what is public. It is coded once, into the slot's row of the shared cache.
SHARED_OP, SHARED_SIZE, SHARED_BODY = 0, 1, 2
SHARED_BYTES = 24
TOO_BIG_TO_SHARE = 255

# Most changes are a short move, so each slot's news is first boiled down to 16 bits, which stay in
# the processor's cache for all sessions: one of these, or a step, which is odd, less its gap.
NO_NEWS, OTHER_NEWS = 0, 2

CANDIDATE = np.dtype(
    [
        ("handle", "i4"),
        ("size", "i4"),
        ("rank", "i4"),
        ("op", "i1"),
        ("is_shared", "?"),
        ("news", "u2"),
    ]
)


class Coder(NamedTuple):
    """What coding a record reads. `scratch` is the offset of two spare states in the pool."""

    plan: Plan
    node_bits: Array  # these two are from `describe_lanes`
    ref_lanes: Array
    slots: Array
    pool: Array
    heap: Array
    shared: Array
    shown: Array  # rows of (a pair's key, the nodes that it is shown)
    edit_spans: Array  # rows of (a pair's key, a container's lane, its span of `edits`)
    edits: Array
    scratch: int
    widest: int  # the most lanes that any type has
    pulse: int


def describe_lanes(plan: Plan) -> tuple[Array, Array]:
    """For each lane its node's bit, or 0 for a container. And in each type's stretch of lanes, the
    indexes of its Refs, followed by -1.
    """
    kinds = plan.lanes["kind"]
    ref_lanes = np.full(len(kinds), -1, np.int64)
    for first, count in plan.types[["first_lane", "lanes"]].tolist():
        refs = np.flatnonzero(kinds[first : first + count] == REF)
        ref_lanes[first : first + len(refs)] = refs
    return np.where(kinds == ITEMS, 0, 1 << plan.lanes["node"]), ref_lanes


@inner
def news_of(slot: Any, pulse: int) -> int:
    """With no branch, since whether a slot has changed is a coin toss."""
    dx, dy = zigzag(slot.dx), zigzag(slot.dy)
    is_step = slot.only_moved & (dx | dy > 0) & (dx | dy < STEP_LIMIT)
    news = OTHER_NEWS + is_step * ((1 | dx << 6 | dy << 11) - OTHER_NEWS)
    return int(news * (slot.stamp == pulse))


@inner
def _project(coder: Coder, slot: Any, source: int, target: int, granted: int, mark: int) -> None:
    """Copy a state as one session may see it: other nodes at their defaults, and a Ref empty
    unless its target carries `mark`, which is to say that it is in that session's scope. A
    container is left at 0, since the Tailor knows what each client holds of it.
    """
    plan, pool = coder.plan, coder.pool
    kind = plan.types[slot.type]
    shown, first, last = kind.public_mask | granted, kind.first_lane, kind.first_lane + kind.lanes
    # Over slices, whose indexes cannot be negative, the loop is vectorised.
    values, projected = pool[source : source + kind.lanes], pool[target : target + kind.lanes]
    node_bits, defaults = coder.node_bits[first:last], plan.defaults[first:last]
    for index in range(len(values)):
        value, default = values[index], defaults[index]
        projected[index] = value if node_bits[index] & shown else default
    while coder.ref_lanes[first] >= 0:
        ref = coder.ref_lanes[first]
        first += 1
        if projected[ref]:
            at = pool[slot.shadow + EXTRA * kind.lanes + ref]
            if at < 0 or coder.slots[at].mark != mark or coder.slots[at].id != projected[ref]:
                projected[ref] = 0
    pool[target + GRANTED_LANE] = granted


@inner
def _project_previous(coder: Coder, slot: Any, target: int) -> None:
    kind, source = coder.plan.types[slot.type], slot.shadow
    has_changed = slot.stamp == coder.pulse
    if has_changed and not slot.only_moved:
        source += BEFORE * kind.lanes
    _project(coder, slot, source, target, 0, NO_MARK)
    if has_changed and slot.only_moved and kind.x_lane >= 0:
        is_public = coder.node_bits[kind.first_lane + kind.x_lane] & kind.public_mask != 0
        coder.pool[target + kind.x_lane] -= slot.dx * is_public
        coder.pool[target + kind.y_lane] -= slot.dy * is_public


@inner
def code_body(
    coder: Coder, slot: Any, is_new: bool, old: int, out: Array, at: int, really: bool
) -> tuple[int, int]:
    """Code the step from `old` to the first scratch state. Returns the op and the end."""
    plan, pool, new = coder.plan, coder.pool, coder.scratch
    kind = plan.types[slot.type]
    op = UPDATE
    if is_new:
        op = ENTER
        at = put_varint(out, put_varint(out, at, slot.id, really), slot.type, really)
    else:
        changes, moves = count_changes(kind, pool, old, new)
        if changes == 0:
            return NOTHING, at
        if changes == moves:
            return MOVE, put_move(kind, pool, old, new, out, at, really)
    extra = slot.shadow + EXTRA * kind.lanes
    heap, edits = coder.heap, coder.edits
    return op, put_changes(plan, kind, pool, old, new, extra, heap, edits, out, at, really)


@inner
def set_edits(coder: Coder, pair: Any, seat_index: int, is_on: bool) -> None:
    """Put a pair's edits in the first scratch state, or take them out so that it can be kept."""
    if pair.flags & TAILORED:
        spans, key = coder.edit_spans, key_of(seat_index, pair)
        at = first_from(spans, key)
        while at < len(spans) and spans[at, 0] == key:
            coder.pool[coder.scratch + spans[at, 1]] = spans[at, 2] if is_on else 0
            at += 1


@inner
def prepare(coder: Coder, slot: Any, pair: Any, granted: int, mark: int) -> int:
    """Put the pair's new state in the first scratch state. Returns where its old state is."""
    kind = coder.plan.types[slot.type]
    _project(coder, slot, slot.shadow, coder.scratch, granted, mark)
    if pair.baseline:
        return int(pair.baseline)
    old: int = coder.scratch + kind.lanes
    if pair.state == NEW:
        for index in range(kind.lanes):
            coder.pool[old + index] = coder.plan.defaults[kind.first_lane + index]
    else:
        _project_previous(coder, slot, old)
    return old


@inner
def share(coder: Coder, slot: Any, pair: Any) -> None:
    """Fill the shared cache for a slot, from a pair that is up to date."""
    row = coder.shared[pair.slot]
    old = prepare(coder, slot, pair, 0, NO_MARK)
    op, end = code_body(coder, slot, False, old, row, SHARED_BODY, False)
    row[SHARED_OP], row[SHARED_SIZE] = op - NOTHING, TOO_BIG_TO_SHARE
    if end <= SHARED_BYTES:
        code_body(coder, slot, False, old, row, SHARED_BODY, True)
        row[SHARED_SIZE] = end - SHARED_BODY
    slot.shared_stamp = coder.pulse


@inner
def keep_new_state(coder: Coder, slot: Any, pair: Any) -> None:
    """The client now holds the first scratch state, which is not the public one."""
    lanes = coder.plan.types[slot.type].lanes
    if not pair.baseline:
        pair.baseline = take_block(coder.pool, baseline_class(slot.type), lanes)
    copy_cells(coder.pool, coder.scratch, pair.baseline, lanes)


@inner
def keep_old_state(coder: Coder, slot: Any, pair: Any) -> None:
    """The client misses this snapshot, so what it holds can no longer be left unsaid."""
    if not pair.baseline and pair.state != NEW:
        lanes = coder.plan.types[slot.type].lanes
        pair.baseline = take_block(coder.pool, baseline_class(slot.type), lanes)
        _project_previous(coder, slot, pair.baseline)
