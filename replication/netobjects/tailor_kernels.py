"""What differs from one session to the next: the nodes that it is shown, and its containers' edits.

Both are tables whose rows start with a pair's key, in rising order.
"""

from typing import Any

from replication.authority.roles import GRANTED_LANE
from replication.jit import Array, inner, kernel
from replication.netobjects.scope_kernels import Scopes
from replication.netobjects.showings import SEAT_SHIFT
from replication.netobjects.structs import LEAVING, NEW, TAILORED, UNUSED
from replication.synctree.plan import Plan

CHANGED, REFERRING = 0, 1  # for each slot, the nodes with a container that changed, or has Refs
LEFT = 0  # in place of the nodes that a pair may see


@inner
def key_of(seat_index: int, pair: Any) -> int:
    return int(seat_index << SEAT_SHIFT | pair.slot)


@inner
def first_from(table: Array, key: int) -> int:
    """The first row whose key is this one or more."""
    low, high = 0, len(table)
    while low < high:
        middle = (low + high) // 2
        if table[middle, 0] < key:
            low = middle + 1
        else:
            high = middle
    return low


@inner
def granted_to(plan: Plan, shown: Array, slot: Any, pair: Any, seat_index: int) -> int:
    granted: int = plan.types[slot.type].controller_mask if slot.seat == seat_index else 0
    if slot.is_shown:
        at = first_from(shown, key_of(seat_index, pair))
        if at < len(shown) and shown[at, 0] == key_of(seat_index, pair):
            granted |= shown[at, 1]
    return granted


@kernel
def find_tailored(plan: Plan, scopes: Scopes, shown: Array, notes: Array, found: Array) -> int:
    """Flag the pairs whose grant or whose containers may have changed.

    Of those with containers, list (seat, handle, slot, the nodes that it may see), except for a
    seat that is paced. Returns how many there are, even if not all fit.
    """
    count = 0
    for seat_index in range(len(scopes.seats)):
        seat = scopes.seats[seat_index]
        for handle in range(seat.handles):
            pair = scopes.pairs[seat.first_pair + handle]
            if pair.state == UNUSED:
                continue
            slot = scopes.slots[pair.slot]
            kind, nodes = plan.types[slot.type], LEFT
            if pair.state != LEAVING:
                granted = granted_to(plan, shown, slot, pair, seat_index)
                held = scopes.pool[pair.baseline + GRANTED_LANE] if pair.baseline else 0
                nodes = kind.public_mask | granted
                due = kind.items_mask if pair.state == NEW else notes[pair.slot, CHANGED]
                due |= notes[pair.slot, REFERRING] if seat.rescoped else 0
                if due & nodes or granted != held:
                    pair.flags |= TAILORED
                if seat.paced or not pair.flags & TAILORED:
                    continue
            if kind.items_mask:
                if count < len(found):
                    found[count, 0], found[count, 1] = seat_index, handle
                    found[count, 2], found[count, 3] = pair.slot, nodes
                count += 1
    return count
