"""Observations: the nearest entities in each scope, read from the published state.

That is the state that snapshots are made from, so it is rounded and paced as a mirror's is.
"""

from typing import Any, NamedTuple

import numpy as np

from replication.jit import Array, inner, kernel
from replication.netobjects.structs import ALIVE, KNOWN, NEW, NO_SLOT
from replication.netobjects.tailor_kernels import granted_to
from replication.synctree.dirty_kernels import EXTRA
from replication.synctree.plan import Plan
from replication.synctree.quantising import is_real

VALUE, ROW_NUMBER, IS_SHOWN, IS_MINE = range(4)  # where a column's number comes from
NO_AXIS = NO_BLOCK = NO_MASK = -1
NOT_LISTED = -1  # the row number of an entity that is in scope, but not among the nearest
_SLACK = 1.3

COLUMN = np.dtype([(name, "i8") for name in ("source", "node", "lane", "axis")])
# A block is the rows of one type: `rows` of `columns` numbers from `at`, and a mask at `mask_at`.
BLOCK = np.dtype(
    [(name, "i8") for name in ("first_row", "rows", "first_column", "columns", "at", "mask_at")]
)
# Scratch for each slot. It is much smaller than a slot, so it stays in the cache.
SPOT = np.dtype(
    [("x", "f8"), ("y", "f8"), ("block", "i2"), ("placed", "?"), ("number", "i4"), ("seat", "i4")],
    align=True,
)


class Sheet(NamedTuple):
    """How an observation is laid out."""

    blocks: Array
    columns: Array
    block_of: Array  # by type
    avatar_block_of: Array
    poses: Array  # by type, its lanes for x, y and z, or -1
    size_m: Array


class Published(NamedTuple):
    plan: Plan
    slots: Array
    seats: Array
    pairs: Array
    pool: Array
    shown: Array  # what `show_to` has granted


class Picks(NamedTuple):
    """Scratch for one agent at a time."""

    spots: Array  # per slot; `number` is its row number for the agent at `seat`
    pairs: Array  # per row
    ranks: Array
    counts: Array  # per block
    origin: Array  # x, y and z
    bounds: Array  # per seat and block, a rank that its rows are likely to be within


@inner
def _shown_nodes(world: Published, pair: Any, seat_index: int) -> int:
    """The audience rule: a mask of the nodes of one entity that one seat is sent."""
    slot = world.slots[pair.slot]
    granted = granted_to(world.plan, world.shown, slot, pair, seat_index)
    return int(world.plan.types[slot.type].public_mask | granted)


@inner
def _value(world: Published, slot: Any, index: int) -> float:
    lane = world.plan.lanes[world.plan.types[slot.type].first_lane + index]
    steps = world.pool[slot.shadow + index]
    return float(min(max(steps / lane.scale, lane.low), lane.high) if is_real(lane) else steps)


@inner
def _offer(world: Published, picks: Picks, block: Any, count: int, pair: Any, rank: float) -> int:
    """Keep a block's rows sorted by rank and then id. Returns how many it now has."""
    row = block.first_row + count
    while row > block.first_row and rank <= picks.ranks[row - 1]:
        is_tied = rank == picks.ranks[row - 1]
        if is_tied and world.slots[pair.slot].id > world.slots[picks.pairs[row - 1].slot].id:
            break
        if row < block.first_row + block.rows:
            picks.pairs[row].slot, picks.ranks[row] = (
                picks.pairs[row - 1].slot,
                picks.ranks[row - 1],
            )
        row -= 1
    if row < block.first_row + block.rows:
        picks.pairs[row].slot, picks.ranks[row] = pair.slot, rank
    return int(min(count + 1, block.rows))


@inner
def _pick(world: Published, sheet: Sheet, picks: Picks, seat_index: int) -> bool:
    """Sorting only what is about as near as last time halves the work. False if that fell short."""
    seat, counts, bounds = world.seats[seat_index], picks.counts, picks.bounds[seat_index]
    x, y = picks.origin[0], picks.origin[1]
    for which in range(len(counts)):
        counts[which] = 0
    for at in range(seat.first_pair, seat.first_pair + seat.handles):
        pair = world.pairs[at]
        if pair.state != NEW and pair.state != KNOWN:
            continue
        spot = picks.spots[pair.slot]
        spot.seat, spot.number = seat_index, NOT_LISTED
        which = int(spot.block)
        if pair.slot == seat.avatar:
            own = sheet.avatar_block_of[world.slots[pair.slot].type]
            which = which if own == NO_BLOCK else own
        if which == NO_BLOCK:
            continue
        if spot.placed:
            rank = (spot.x - x) * (spot.x - x) + (spot.y - y) * (spot.y - y)
        else:  # its own come first, and then those of which it is shown more than everyone is
            slot = world.slots[pair.slot]
            is_public = _shown_nodes(world, pair, seat_index) == (
                world.plan.types[slot.type].public_mask
            )
            rank = 0.0 if slot.seat == seat_index else 2.0 if is_public else 1.0
        if rank <= bounds[which]:
            counts[which] = _offer(world, picks, sheet.blocks[which], counts[which], pair, rank)
    is_whole = True
    for which in range(len(counts)):
        block = sheet.blocks[which]
        is_full = counts[which] == block.rows
        is_whole &= is_full or bounds[which] == np.inf
        worst = picks.ranks[block.first_row + block.rows - 1]
        bounds[which] = _SLACK * worst + 1 if is_full else np.inf
    return is_whole


@inner
def _row_number(world: Published, picks: Picks, slot: Any, lane: int, seat_index: int) -> int:
    target = world.pool[slot.shadow + lane]
    at = world.pool[slot.shadow + EXTRA * world.plan.types[slot.type].lanes + lane]
    if not target or at < 0 or world.slots[at].id != target or picks.spots[at].seat != seat_index:
        return 0
    return int(picks.spots[at].number)


@inner
def _describe(
    world: Published, columns: Array, picks: Picks, pair: Any, seat_index: int, out: Array
) -> None:
    slot, shown = world.slots[pair.slot], _shown_nodes(world, pair, seat_index)
    for n in range(len(columns)):
        column = columns[n]
        if not shown >> column.node & 1:
            continue
        if column.source == VALUE:
            offset = 0.0 if column.axis == NO_AXIS else picks.origin[column.axis]
            out[n] = _value(world, slot, column.lane) - offset
        elif column.source == ROW_NUMBER:
            out[n] = _row_number(world, picks, slot, column.lane, seat_index)
        elif column.source == IS_SHOWN or slot.seat == seat_index:
            out[n] = 1


@kernel
def observe(
    world: Published, sheet: Sheet, picks: Picks, seats: Array, out: Array, ids: Array
) -> None:
    """Fill a line of `out`, and one of `ids` by row number, for each seat. Both start zeroed."""
    poses = sheet.poses
    for index in range(len(picks.spots)):
        slot, spot = world.slots[index], picks.spots[index]
        if slot.state == ALIVE:
            spot.block, spot.placed = sheet.block_of[slot.type], poses[slot.type, 0] >= 0
            if spot.placed:
                spot.x = _value(world, slot, poses[slot.type, 0])
                spot.y = _value(world, slot, poses[slot.type, 1])
    for agent in range(len(seats)):
        seat_index = seats[agent]
        seat = world.seats[seat_index]
        picks.origin[0] = min(max(seat.x, 0.0), sheet.size_m[0])
        picks.origin[1] = min(max(seat.y, 0.0), sheet.size_m[1])
        picks.origin[2] = 0.0
        if seat.avatar != NO_SLOT and picks.spots[seat.avatar].placed:
            slot = world.slots[seat.avatar]
            for axis in range(3):
                picks.origin[axis] = _value(world, slot, poses[slot.type, axis])
        while not _pick(world, sheet, picks, seat_index):
            pass  # it has lifted the bounds that were too tight
        for which in range(len(sheet.blocks)):
            first_row = sheet.blocks[which].first_row
            for row in range(first_row, first_row + picks.counts[which]):
                picks.spots[picks.pairs[row].slot].number = row + 1
        for which in range(len(sheet.blocks)):
            block = sheet.blocks[which]
            columns = sheet.columns[block.first_column : block.first_column + block.columns]
            for n in range(picks.counts[which]):
                pair = picks.pairs[block.first_row + n]
                ids[agent, block.first_row + n + 1] = world.slots[pair.slot].id
                line = out[agent, block.at + n * block.columns :]
                _describe(world, columns, picks, pair, seat_index, line)
                if block.mask_at != NO_MASK:
                    out[agent, block.mask_at + n] = 1
