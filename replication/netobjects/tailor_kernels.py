"""What differs from one session to the next: the nodes that it is shown, and its containers' edits.

Both are tables whose rows start with a pair's key, in rising order.
"""

from typing import Any

from replication.authority.roles import GRANTED_LANE
from replication.jit import Array, inner, kernel
from replication.netobjects.scope_kernels import Scopes
from replication.netobjects.showings import SEAT_SHIFT
from replication.netobjects.structs import KNOWN, LEAVING, NEW, TAILORED, UNUSED
from replication.synctree.plan import Plan

CHANGED, REFERRING = 0, 1  # for each slot, the nodes with a container that changed, or has Refs
LEFT = 0  # in place of the nodes that a pair may see
_ANY_SEAT = -1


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


@inner
def _note_concerns(scopes: Scopes, notes: Array, concerns: Array) -> None:
    """For each slot, the seat whose pair needs a look even if it is up to date and holds only what
    is public. This is small enough to stay in the processor's cache for all seats.
    """
    for index in range(len(concerns)):
        slot = scopes.slots[index]
        is_for_any = slot.is_shown or notes[index, CHANGED] | notes[index, REFERRING] != 0
        concerns[index] = _ANY_SEAT if is_for_any else slot.seat


@kernel
def find_tailored(
    plan: Plan, scopes: Scopes, shown: Array, notes: Array, concerns: Array, found: Array
) -> int:
    """Flag the pairs whose grant or whose containers may have changed.

    Of those with containers, list (seat, handle, slot, the nodes that it may see), except for a
    seat that is paced. Returns how many there are, even if not all fit.
    """
    _note_concerns(scopes, notes, concerns)
    count = 0
    for seat_index in range(len(scopes.seats)):
        seat = scopes.seats[seat_index]
        pairs = scopes.pairs[seat.first_pair : seat.first_pair + seat.handles]
        for handle in range(len(pairs)):
            pair = pairs[handle]
            concern = concerns[pair.slot]
            is_unusual = (pair.state ^ KNOWN) | pair.flags | pair.baseline != 0
            is_concerned = (concern == _ANY_SEAT) | (concern == seat_index)
            if not (pair.state != UNUSED) & (is_unusual | is_concerned):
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
