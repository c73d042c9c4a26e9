"""Delta coding: the difference between two quantised states of one entity, as bytes.

A state is an offset into the pool, where the type's lanes lie side by side.
"""

from typing import Any

from replication.jit import Array, inner
from replication.synctree.plan import Plan
from replication.synctree.quantising import ITEMS, PACKED, REF
from replication.synctree.varint import BAD, get_varint, put_varint, unzigzag, zigzag

SPAN_BITS = 20  # a packed value's place in the heap is offset << SPAN_BITS | size
EDITS_SPAN_BITS = 32  # the same for the edits to a container, whose lane holds their span

# The columns of a decoded change.
RECORD, LANE_INDEX, VALUE, SIZE = range(4)


@inner
def count_changes(kind: Any, pool: Array, old: int, new: int) -> tuple[int, int]:
    """How many lanes differ in all, and how many of those are x or y."""
    before, after = pool[old : old + kind.lanes], pool[new : new + kind.lanes]
    changes = moves = 0
    for index in range(len(before)):
        changes += before[index] != after[index]
    if kind.x_lane >= 0:
        moves += before[kind.x_lane] != after[kind.x_lane]
        moves += before[kind.y_lane] != after[kind.y_lane]
    return changes, moves


@inner
def coded_move(kind: Any, pool: Array, old: int, new: int) -> tuple[int, int]:
    dx = pool[new + kind.x_lane] - pool[old + kind.x_lane]
    return zigzag(dx), zigzag(pool[new + kind.y_lane] - pool[old + kind.y_lane])


@inner
def put_move(kind: Any, pool: Array, old: int, new: int, out: Array, at: int, really: bool) -> int:
    dx, dy = coded_move(kind, pool, old, new)
    return put_varint(out, put_varint(out, at, dx, really), dy, really)


@inner
def _put_span(source: Array, span: int, bits: int, out: Array, at: int, really: bool) -> int:
    start, size = span >> bits, span & ((1 << bits) - 1)
    at = put_varint(out, at, size, really)
    if really:
        for byte in range(size):
            out[at + byte] = source[start + byte]
    return at + size


@inner
def put_changes(
    plan: Plan,
    kind: Any,
    pool: Array,
    old: int,
    new: int,
    extra: int,
    heap: Array,
    edits: Array,
    out: Array,
    at: int,
    really: bool,
) -> int:
    """A mask of the nodes that differ, then for each a mask of its fields and their values."""
    before, after = pool[old : old + kind.lanes], pool[new : new + kind.lanes]
    node_mask = 0
    for index in range(len(before)):
        if before[index] != after[index]:
            node_mask |= 1 << plan.lanes[kind.first_lane + index].node
    at = put_varint(out, at, node_mask, really)
    for node_index in range(kind.nodes):
        if not node_mask >> node_index & 1:
            continue
        node = plan.nodes[kind.first_node + node_index]
        field_mask = 0
        for field in range(node.lanes):
            if pool[old + node.first_lane + field] != pool[new + node.first_lane + field]:
                field_mask |= 1 << field
        at = put_varint(out, at, field_mask, really)
        for field in range(node.lanes):
            if not field_mask >> field & 1:
                continue
            index = node.first_lane + field
            lane_kind, value = plan.lanes[kind.first_lane + index].kind, pool[new + index]
            if lane_kind == PACKED:
                span = pool[extra + index] if value else 0  # no bytes stand for the default
                at = _put_span(heap, span, SPAN_BITS, out, at, really)
            elif lane_kind == ITEMS:
                at = _put_span(edits, value, EDITS_SPAN_BITS, out, at, really)
            else:
                coded = value if lane_kind == REF else zigzag(value - pool[old + index])
                at = put_varint(out, at, coded, really)
    return at


@inner
def get_value(
    lane_kind: int, record: int, index: int, data: Array, at: int, changes: Array, count: int
) -> int:
    """Read one field into `changes[count]`, and return the position after it."""
    value, at = get_varint(data, at, len(data))
    if at == BAD:
        return BAD
    change = changes[count]  # every change takes a byte, so there is room for it
    change[RECORD], change[LANE_INDEX], change[SIZE] = record, index, -1
    if lane_kind < PACKED:
        change[VALUE] = value if lane_kind == REF else unzigzag(value)
        return at
    if value > len(data) - at:
        return BAD
    change[VALUE], change[SIZE] = at, value
    return at + value


@inner
def get_changes(
    plan: Plan, kind: Any, record: int, data: Array, at: int, changes: Array, count: int
) -> tuple[int, int, int]:
    """Read what `put_changes` wrote. Returns the position, the count of changes and the nodes."""
    node_mask, at = get_varint(data, at, len(data))
    if node_mask >> kind.nodes or node_mask & kind.server_mask:
        return BAD, count, 0
    for node_index in range(kind.nodes):
        if not node_mask >> node_index & 1:
            continue
        node = plan.nodes[kind.first_node + node_index]
        field_mask, at = get_varint(data, at, len(data))
        if field_mask >> node.lanes:
            return BAD, count, 0
        for field in range(node.lanes):
            if field_mask >> field & 1:
                index = node.first_lane + field
                lane_kind = plan.lanes[kind.first_lane + index].kind
                at = get_value(lane_kind, record, index, data, at, changes, count)
                count += at != BAD
    return at, count, node_mask
