"""For each entity that goes to the nearest willing client: which client that is."""

from replication.jit import Array, kernel
from replication.netobjects.budget_kernels import distance_to
from replication.netobjects.scope_kernels import Scopes, is_allowed
from replication.netobjects.structs import ALIVE, KNOWN, NO_SEAT


@kernel
def find_takers(
    scopes: Scopes,
    seats: Array,
    migrates: Array,
    placed: Array,
    takers: Array,
    distances_m: Array,
) -> None:
    """Fill in, by slot, the nearest of `seats` that holds a clone of it in view, or NO_SEAT."""
    for index in range(len(takers)):
        takers[index] = NO_SEAT
    for seat_index in seats:
        seat = scopes.seats[seat_index]
        for at in range(seat.first_pair, seat.first_pair + seat.handles):
            pair = scopes.pairs[at]
            if pair.state != KNOWN:
                continue
            slot = scopes.slots[pair.slot]
            if slot.state != ALIVE or not migrates[slot.type] or not is_allowed(slot, seat):
                continue
            distance_m = distance_to(slot, seat, placed[slot.type])
            is_nearest = takers[pair.slot] == NO_SEAT or distance_m < distances_m[pair.slot]
            if is_nearest and distance_m <= seat.view_m:
                takers[pair.slot], distances_m[pair.slot] = seat_index, distance_m
