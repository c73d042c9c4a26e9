"""Reading a snapshot's records. These bytes come from a peer, so every length is checked."""

from replication.jit import Array, kernel
from replication.netobjects.wire import ENTER, LEAVE, MAX_HANDLES, MOVE, STEP_LIMIT, UPDATE
from replication.synctree.delta_kernels import (
    LANE_INDEX,
    RECORD,
    SIZE,
    VALUE,
    get_changes,
    get_value,
)
from replication.synctree.fields import MAX_ID
from replication.synctree.plan import Plan
from replication.synctree.quantising import PACKED, REAL, REF, store_steps
from replication.synctree.varint import BAD, get_varint, u16_at, unzigzag

# The columns of a decoded record.
HANDLE, OP, TYPE_INDEX, ENTITY_ID, NODES = range(5)
UNBOUND = -1


@kernel
def parse_records(
    plan: Plan,
    data: Array,
    at: int,
    handle_slots: Array,
    slots: Array,
    records: Array,
    changes: Array,
    tally: Array,
) -> tuple[int, int, int]:
    """Read `data[at:]` into `records` and `changes`, which have a row for every byte of it.

    Returns how many records, changes and packed values there are, or BAD for the first.
    `tally` counts the records of each type and op.
    """
    count = changed = packed = 0
    handle = -1
    while at < len(data):
        step = -1
        if data[at] & 1:
            if at + 2 > len(data):
                return BAD, 0, 0
            step = u16_at(data, at)
            gap, op, at = step >> 1 & (STEP_LIMIT - 1), MOVE, at + 2
        else:
            head, at = get_varint(data, at, len(data))
            gap, op = head >> 3, head >> 1 & 3
        handle += gap + 1
        slot = handle_slots[handle] if handle < len(handle_slots) else UNBOUND
        if at == BAD or handle >= MAX_HANDLES or (slot == UNBOUND) != (op == ENTER):
            return BAD, 0, 0
        if op == ENTER:
            entity_id, at = get_varint(data, at, len(data))
            type_index, at = get_varint(data, at, len(data))
            if at == BAD or type_index >= len(plan.types) or not 0 < entity_id <= MAX_ID:
                return BAD, 0, 0
        else:
            entity_id, type_index = slots[slot].id, slots[slot].type
        kind, nodes = plan.types[type_index], 0
        if op == MOVE:
            if kind.x_lane < 0:
                return BAD, 0, 0
            nodes = 1 << plan.lanes[kind.first_lane + kind.x_lane].node
            for axis in range(2):
                index = kind.y_lane if axis else kind.x_lane
                if step < 0:
                    at = get_value(REAL, count, index, data, at, changes, changed)
                else:
                    change = changes[changed]
                    change[RECORD], change[LANE_INDEX], change[SIZE] = count, index, -1
                    change[VALUE] = unzigzag(step >> 6 + 5 * axis & (STEP_LIMIT - 1))
                changed += at != BAD
        elif op != LEAVE:
            first = changed
            at, changed, nodes = get_changes(plan, kind, count, data, at, changes, changed)
            for n in range(first, changed):
                packed += changes[n, SIZE] >= 0
        if at == BAD:
            return BAD, 0, 0
        record = records[count]
        record[HANDLE], record[OP], record[TYPE_INDEX] = handle, op, type_index
        record[ENTITY_ID], record[NODES] = entity_id, nodes
        tally[type_index, UPDATE if op == MOVE else op] += 1
        count += 1
    return count, changed, packed


@kernel
def apply_changes(
    plan: Plan,
    type_index: int,
    cells: Array,
    reals: Array,
    owned: int,
    handle_slots: Array,
    slots: Array,
    records: Array,
    changes: Array,
) -> None:
    """Apply the changes of one type to its table, packed values aside.

    In the rows that this client owns, only the roles and the granted nodes show them, which stay
    the server's to write. The rest is kept for later.
    """
    kind = plan.types[type_index]
    for n in range(len(changes)):
        record, index = records[changes[n, RECORD]], changes[n, LANE_INDEX]
        if record[TYPE_INDEX] != type_index:
            continue
        lane = plan.lanes[kind.first_lane + index]
        if lane.kind < PACKED:
            row, steps = slots[handle_slots[record[HANDLE]]].row, changes[n, VALUE]
            if lane.kind != REF:
                steps += cells[kind.lanes + index, row]
            cells[kind.lanes + index, row] = steps
            if row >= owned or (1 | kind.grantable_mask) >> lane.node & 1:
                store_steps(lane, steps, cells, reals, index, row)
                if row < owned:  # or it would be taken for this client's own write
                    cells[2 * kind.lanes + index, row] = cells[index, row]
