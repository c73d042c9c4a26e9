"""Exact values: what a predicting client needs of its own entities, beyond their records."""

from replication.authority.roles import CONTROLLER_LANE, GRANTED_LANE
from replication.jit import Array, kernel
from replication.synctree.plan import Plan
from replication.synctree.quantising import REF, is_real
from replication.synctree.table import SLOT_LINE
from replication.synctree.varint import put_little, put_varint, zigzag


@kernel
def code_exact(
    plan: Plan,
    type_index: int,
    cells: Array,
    reals: Array,
    count: int,
    slots: Array,
    pool: Array,
    seats: Array,
    out: Array,
    really: bool,
) -> None:
    """Add to each predicting seat's section, or only measure it.

    A field is listed where the shadow, which is rounded and may wait for its node's rate, would
    give the client any other value than the authority has.
    """
    kind = plan.types[type_index]
    shown = kind.public_mask | kind.controller_mask
    for row in range(count):
        if cells[CONTROLLER_LANE, row] == 0:
            continue
        slot = slots[cells[SLOT_LINE, row]]
        seat = seats[slot.seat]
        if not seat.predicts or seat.paced or slot.touched <= seat.sent_pulse:
            continue
        at = put_varint(out, seat.exact_at + seat.exact_size, slot.id, really)
        for index in range(GRANTED_LANE + 1, kind.lanes):
            lane, steps = plan.lanes[kind.first_lane + index], pool[slot.shadow + index]
            if lane.kind >= REF or not shown >> lane.node & 1:
                continue
            if is_real(lane):
                if reals[index, row] == min(max(steps / lane.scale, lane.low), lane.high):
                    continue
            elif cells[index, row] == steps:
                continue
            field = index - plan.nodes[kind.first_node + lane.node].first_lane
            at = put_varint(out, put_varint(out, at, lane.node, really), field, really)
            if is_real(lane):
                if really:
                    put_little(out, at, cells[index, row], 8)
                at += 8
            else:
                at = put_varint(out, at, zigzag(cells[index, row]), really)
        seat.exact_size = put_varint(out, at, 0, really) - seat.exact_at
