"""Scope: which entities each session is told about."""

from typing import Any, NamedTuple

from replication.jit import Array, inner, kernel
from replication.netobjects.grid_kernels import Grid, rows_of, run_of
from replication.netobjects.structs import (
    ALIVE,
    GONE,
    INITIAL,
    KNOWN,
    LEAVING,
    MUST_RESET,
    NEW,
    NO_SEAT,
    NO_SLOT,
    UNUSED,
)
from replication.prefetching import prefetch
from replication.synctree.dirty_kernels import baseline_class
from replication.synctree.pool import give_block

_FULL = -1


class Scopes(NamedTuple):
    slots: Array
    seats: Array
    pairs: Array
    pool: Array


class Sightings(NamedTuple):
    """Scratch for one session's scope at a time. It is small, so it stays in the cache."""

    tags: Array  # per slot: the session's mark if it may stay, and one more once it is in scope
    in_view: Array  # slots
    marks: Array  # the last mark that was used


@inner
def is_own(slot: Any, slot_index: int, seat: Any, seat_index: int) -> bool:
    return bool(slot.seat == seat_index or slot.holder == seat_index or seat.avatar == slot_index)


@inner
def is_allowed(slot: Any, seat: Any) -> bool:
    return not slot.hidden and (slot.team == 0 or slot.team == seat.team)


@inner
def drop_baseline(pool: Array, pair: Any, type_index: int) -> None:
    if pair.baseline:
        give_block(pool, baseline_class(type_index), pair.baseline)
        pair.baseline = 0


@inner
def _look_around(grid: Grid, seat: Any, leave_ratio: float, seen: Sightings, mark: int) -> int:
    """Tag the slots that are near enough to stay, and list those near enough to enter."""
    x, y, team, leave_m = seat.x, seat.y, seat.team, seat.view_m * leave_ratio
    view_m2, leave_m2 = seat.view_m * seat.view_m, leave_m * leave_m
    count = 0
    low, high = rows_of(grid, y, leave_m)
    for row in range(low, high):
        start, stop = run_of(grid, row, x, leave_m)
        points = grid.points[start:stop]
        for n in range(len(points)):  # with no branch, since each would be a coin toss
            index, point = points[n].index, points[n]
            m2 = (point.x - x) * (point.x - x) + (point.y - y) * (point.y - y)
            is_shown = (point.team == 0) | (point.team == team)
            seen.tags[index] = mark * (is_shown & (m2 <= leave_m2))
            seen.in_view[count] = index
            count += is_shown & (m2 <= view_m2)
    return count


@inner
def _keep_or_drop(scopes: Scopes, seat_index: int, tags: Array, mark: int) -> None:
    seat = scopes.seats[seat_index]
    pairs = scopes.pairs[seat.first_pair : seat.first_pair + seat.handles]
    for handle in range(len(pairs)):
        pair = pairs[handle]
        if pair.state == UNUSED or pair.state == LEAVING:
            continue
        if tags[pair.slot] != mark:
            slot = scopes.slots[pair.slot]
            is_shown = slot.everywhere and is_allowed(slot, seat)
            if slot.state != ALIVE or not (is_shown or is_own(slot, pair.slot, seat, seat_index)):
                drop_baseline(scopes.pool, pair, slot.type)
                pair.state = LEAVING if pair.state == KNOWN else UNUSED
                pair.flags = 0
                seat.rescoped = True
                continue
        tags[pair.slot] = mark + 1
    # Or a scope that was once huge would be walked at that length in every tick.
    while seat.handles and pairs[seat.handles - 1].state == UNUSED:
        seat.handles -= 1


@inner
def _add(scopes: Scopes, seat: Any, slot_index: int, tags: Array, mark: int, handle: int) -> int:
    """Add a slot at the lowest unused handle from `handle` up, unless it is in scope already."""
    if tags[slot_index] == mark + 1 or handle == _FULL:
        return handle
    while handle < seat.handles and scopes.pairs[seat.first_pair + handle].state != UNUSED:
        handle += 1
    if handle == seat.capacity:
        return _FULL
    pair = scopes.pairs[seat.first_pair + handle]
    pair.slot, pair.state, pair.priority, pair.baseline = slot_index, NEW, 0, 0
    pair.flags = INITIAL if seat.resync == MUST_RESET else 0
    tags[slot_index] = mark + 1
    seat.handles = max(seat.handles, handle + 1)
    seat.rescoped = True
    return handle + 1


@kernel
def update_scopes(
    scopes: Scopes, grid: Grid, everywhere: Array, leave_ratio: float, seen: Sightings, first: int
) -> int:
    """Update the scopes of the seats from `first` on. Returns a seat that needs room for more
    pairs, to go on from once it has it, or NO_SEAT when all are done.
    """
    slots, tags = scopes.slots, seen.tags
    for seat_index in range(first, len(scopes.seats)):
        seat = scopes.seats[seat_index]
        if not seat.linked:
            continue
        seen.marks[0] += 2
        mark = seen.marks[0]
        prefetch(scopes.pairs, seat.first_pair, seat.handles * scopes.pairs.itemsize)
        in_view = _look_around(grid, seat, leave_ratio, seen, mark) if seat.has_viewpoint else 0
        _keep_or_drop(scopes, seat_index, tags, mark)

        handle, own = 0, seat.first_own
        if seat.avatar != NO_SLOT:
            handle = _add(scopes, seat, seat.avatar, tags, mark, handle)
        while own != NO_SLOT:
            handle = _add(scopes, seat, own, tags, mark, handle)
            own = slots[own].next_own
        held = seat.first_held
        while held != NO_SLOT:
            handle = _add(scopes, seat, held, tags, mark, handle)
            held = slots[held].next_held
        for index in everywhere:
            if is_allowed(slots[index], seat):
                handle = _add(scopes, seat, index, tags, mark, handle)
        for n in range(in_view):
            handle = _add(scopes, seat, seen.in_view[n], tags, mark, handle)
        if handle == _FULL:
            return seat_index
    return NO_SEAT


@kernel
def follow_avatars(scopes: Scopes, placed_types: Array) -> None:
    """Move each viewpoint to its avatar. It stays where it was when the avatar goes."""
    for seat_index in range(len(scopes.seats)):
        seat = scopes.seats[seat_index]
        seat.rescoped = False
        if seat.avatar != NO_SLOT:
            slot = scopes.slots[seat.avatar]
            if slot.state != ALIVE:
                seat.avatar = NO_SLOT
            elif placed_types[slot.type]:
                seat.x, seat.y, seat.has_viewpoint = slot.x, slot.y, True


@kernel
def find_witnesses(scopes: Scopes, of_the_gone: bool, found: Array) -> int:
    """List (slot, seat, handle) for each pair whose entity is cited, and living or else gone.
    Returns how many there are, even if not all fit.
    """
    count = 0
    for seat_index in range(len(scopes.seats)):
        seat = scopes.seats[seat_index]
        for handle in range(seat.handles):
            pair = scopes.pairs[seat.first_pair + handle]
            if pair.state == KNOWN or (pair.state == NEW and not of_the_gone):
                slot = scopes.slots[pair.slot]
                if not slot.cited or (slot.state == GONE) != of_the_gone:
                    continue
                if is_allowed(slot, seat) or is_own(slot, pair.slot, seat, seat_index):
                    if count < len(found):
                        found[count, 0], found[count, 1] = pair.slot, seat_index
                        found[count, 2] = handle
                    count += 1
    return count


@kernel
def clear_scope(scopes: Scopes, seat_index: int) -> None:
    seat = scopes.seats[seat_index]
    for at in range(seat.first_pair, seat.first_pair + seat.handles):
        pair = scopes.pairs[at]
        drop_baseline(scopes.pool, pair, scopes.slots[pair.slot].type)
        pair.state = UNUSED
    seat.handles = 0
