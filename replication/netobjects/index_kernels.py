"""The one walk over all slots that a snapshot takes. What it leaves is small enough to stay in
the processor's cache for every session.
"""

from typing import NamedTuple

import numpy as np

from replication.jit import Array, kernel
from replication.netobjects.grid_kernels import Grid, fill_grid
from replication.netobjects.record_kernels import news_of
from replication.netobjects.scope_kernels import Scopes
from replication.netobjects.structs import ALIVE, NO_SEAT, NO_SLOT
from replication.prefetching import prefetch

_SLOTS_AHEAD = 32


class SlotIndex(NamedTuple):
    """Each has an item for every slot."""

    xs: Array
    ys: Array
    teams: Array
    news: Array
    listed: Array  # placed slots from the start, and those visible at any distance from the end


def make_index(slots: int) -> SlotIndex:
    kinds = np.float64, np.float64, np.int32, np.uint16, np.int64
    return SlotIndex(*(np.zeros(slots, kind) for kind in kinds))


@kernel
def index_slots(scopes: Scopes, used: int, pulse: int, grid: Grid, found: SlotIndex) -> int:
    """Note each slot's news, put placed entities in the grid, and chain each controller's.
    Returns where in `listed` those start that are visible at any distance.
    """
    slots, seats, listed = scopes.slots, scopes.seats, found.listed
    for seat_index in range(len(seats)):
        seats[seat_index].first_own = seats[seat_index].first_held = NO_SLOT
    placed, everywhere = 0, len(listed)
    for index in range(used):
        prefetch(slots, index + _SLOTS_AHEAD, slots.itemsize)
        slot = slots[index]
        found.news[index] = news_of(slot, pulse)
        if slot.state != ALIVE:
            continue
        if slot.seat != NO_SEAT:
            slot.next_own, seats[slot.seat].first_own = seats[slot.seat].first_own, index
        if slot.holder != NO_SEAT:
            slot.next_held, seats[slot.holder].first_held = seats[slot.holder].first_held, index
        if slot.hidden:
            continue
        if slot.everywhere:
            everywhere -= 1
            listed[everywhere] = index
        else:
            listed[placed] = index
            found.xs[index], found.ys[index], found.teams[index] = slot.x, slot.y, slot.team
            placed += 1
    fill_grid(grid, found.xs, found.ys, listed, placed)
    for n in range(placed):
        grid.points[n].team = found.teams[grid.points[n].index]
    return everywhere
