"""Dirty tracking. Nobody marks anything: these kernels find what changed.

Each entity has a shadow, a block of the pool with four parts:

    now      each lane, quantised, as last published
    before   `now` as it was at the previous snapshot, if more than x and y has changed since
    extra    for a Ref, the slot that it points to; for a packed value, where its bytes are
    stamps   for each node with a rate, the snapshot at which it last changed
"""

import math
from typing import Any

from replication.jit import Array, inner, kernel
from replication.prefetching import prefetch
from replication.synctree.plan import Plan
from replication.synctree.pool import copy_cells, give_block, has_room, take_block
from replication.synctree.quantising import REF, is_real, quantise
from replication.synctree.table import DIRTY_LINE, SLOT_LINE

BEFORE, EXTRA, STAMPS = 1, 2, 3  # where each part starts, in multiples of the type's lanes
OUT_OF_RANGE, NOT_FINITE = 0, 1  # the columns of `faults`
LONG_AGO = -(2**40)
_ROWS_AHEAD = 24


@inner
def shadow_class(type_index: int) -> int:
    return 2 * type_index


@inner
def baseline_class(type_index: int) -> int:
    return 2 * type_index + 1


@inner
def _mend(lane: Any, cells: Array, reals: Array, index: int, row: int, seen_line: int) -> int:
    """Bring one changed cell into range. Returns the fault, or -1."""
    if not is_real(lane):
        if lane.low <= cells[index, row] <= lane.high:
            return -1
        cells[index, row] = int(lane.low if cells[index, row] < lane.low else lane.high)
    elif not math.isfinite(reals[index, row]):
        cells[index, row] = cells[seen_line, row]
        return NOT_FINITE
    elif lane.low <= reals[index, row] <= lane.high:
        return -1
    else:
        reals[index, row] = lane.low if reals[index, row] < lane.low else lane.high
    return -1 if lane.clamps_quietly else OUT_OF_RANGE


@kernel
def mark_dirty(
    plan: Plan, type_index: int, cells: Array, reals: Array, count: int, faults: Array
) -> int:
    """Clamp the cells that changed, and mark their nodes. Returns how many faults it counted."""
    kind = plan.types[type_index]
    dirty = cells[DIRTY_LINE]
    found = 0
    for index in range(kind.lanes):
        lane = plan.lanes[kind.first_lane + index]
        if not plan.nodes[kind.first_node + lane.node].is_watched:
            continue
        values, seen = cells[index], cells[kind.lanes + index]
        difference = 0
        for row in range(count):  # most columns are untouched, and this loop vectorises
            difference |= values[row] ^ seen[row]
        if difference == 0:
            continue
        for row in range(count):
            if values[row] != seen[row]:
                fault = _mend(lane, cells, reals, index, row, kind.lanes + index)
                if fault >= 0:
                    faults[index, fault] += 1
                    found += 1
                seen[row] = values[row]
                dirty[row] |= 1 << lane.node
    return found


@inner
def _new_shadow(plan: Plan, type_index: int, pool: Array) -> int:
    kind = plan.types[type_index]
    shadow = take_block(pool, shadow_class(type_index), STAMPS * kind.lanes + kind.nodes)
    for index in range(kind.lanes):
        pool[shadow + index] = plan.defaults[kind.first_lane + index]
        pool[shadow + EXTRA * kind.lanes + index] = 0
    for node in range(kind.nodes):
        pool[shadow + STAMPS * kind.lanes + node] = LONG_AGO
    return shadow


@inner
def copy_previous(kind: Any, pool: Array, slot: Any, target: int) -> None:
    """The state at the previous snapshot, of an entity that has done nothing but move since."""
    copy_cells(pool, slot.shadow, target, kind.lanes)
    if kind.x_lane >= 0:
        pool[target + kind.x_lane] -= slot.dx
        pool[target + kind.y_lane] -= slot.dy


@inner
def _has_refs(plan: Plan, kind: Any, pool: Array, shadow: int) -> bool:
    found = False
    for index in range(kind.lanes):
        found |= plan.lanes[kind.first_lane + index].kind == REF and pool[shadow + index] != 0
    return found


@inner
def _look_ahead(kind: Any, cells: Array, row: int, count: int, slots: Array, pool: Array) -> None:
    """Fetch a later row's slot, and the shadow of one whose slot has come."""
    if row + 2 * _ROWS_AHEAD < count:
        near, far = row + _ROWS_AHEAD, row + 2 * _ROWS_AHEAD
        # A row that is clean stands for slot 0, since a branch would be a coin toss.
        prefetch(slots, cells[SLOT_LINE, far] * (cells[DIRTY_LINE, far] != 0), slots.itemsize)
        slot = slots[cells[SLOT_LINE, near] * (cells[DIRTY_LINE, near] != 0)]
        prefetch(pool, slot.shadow + kind.x_lane, 2 * pool.itemsize)


@kernel
def publish_dirty(
    plan: Plan,
    type_index: int,
    cells: Array,
    reals: Array,
    count: int,
    slots: Array,
    pool: Array,
    pulse: int,
    notes: Array,
) -> tuple[bool, int]:
    """Bring the shadows of dirty nodes up to date, and stamp those that differ with `pulse`.

    A Ref or a packed value that changed is listed in `notes` as (row, lane). Returns whether it
    finished, and the number of notes; if it did not, make room and call it again.
    """
    kind = plan.types[type_index]
    dirty = cells[DIRTY_LINE]
    noted = 0
    for row in range(count):
        _look_ahead(kind, cells, row, count, slots, pool)
        if dirty[row] == 0:
            continue
        if noted + kind.lanes > len(notes) or not has_room(pool, STAMPS * kind.lanes + kind.nodes):
            return False, noted
        slot = slots[cells[SLOT_LINE, row]]
        if slot.shadow == 0:
            slot.shadow = _new_shadow(plan, type_index, pool)
        if kind.x_lane >= 0:
            slot.x, slot.y = reals[kind.x_lane, row], reals[kind.y_lane, row]
        shadow, changed = slot.shadow, dirty[row] & ~kind.server_mask
        dirty[row] = 0
        if slot.seat and changed & (kind.public_mask | kind.controller_mask):
            slot.touched = pulse
        for node_index in range(kind.nodes):
            if not changed >> node_index:
                break
            if not changed >> node_index & 1:
                continue
            node = plan.nodes[kind.first_node + node_index]
            stamp = shadow + STAMPS * kind.lanes + node_index
            if node.period > 1 and 0 < pulse - pool[stamp] < node.period and not slot.cited:
                dirty[row] |= 1 << node_index
                continue
            for index in range(node.first_lane, node.first_lane + node.lanes):
                lane = plan.lanes[kind.first_lane + index]
                value = quantise(lane, reals[index, row]) if is_real(lane) else cells[index, row]
                if value == pool[shadow + index]:
                    continue
                if slot.stamp != pulse:
                    slot.stamp, slot.only_moved, slot.dx, slot.dy = pulse, True, 0, 0
                if index == kind.x_lane:
                    slot.dx += value - pool[shadow + index]
                elif index == kind.y_lane:
                    slot.dy += value - pool[shadow + index]
                elif slot.only_moved:
                    copy_previous(kind, pool, slot, shadow + BEFORE * kind.lanes)
                    slot.only_moved = False
                pool[shadow + index] = value
                if node.period > 1:
                    pool[stamp] = pulse
                if lane.kind >= REF:
                    notes[noted, 0], notes[noted, 1] = row, index
                    noted += 1
                if lane.kind == REF:
                    slot.has_refs = _has_refs(plan, kind, pool, shadow)
    return True, noted


@kernel
def free_shadows(slots: Array, gone: Array, pool: Array) -> None:
    for index in gone:
        if slots[index].shadow:
            give_block(pool, shadow_class(slots[index].type), slots[index].shadow)
