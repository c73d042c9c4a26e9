"""Finding what each neighbour must be told, and writing what a neighbour tells."""

from typing import NamedTuple

from replication.jit import Array, inner, kernel
from replication.netobjects.structs import NO_SEAT
from replication.prefetching import prefetch
from replication.synctree.table import SLOT_LINE

LANE_BITS = 16  # a change's key is its slot, and then its lane
SLOT_BITS = 32  # a clone's source is a shard, and then the slot there
RULE = -1  # the last cell of what was told of a slot stands for its visibility
_ROWS_AHEAD = 16
ROW, ENTERS, LEAVES = range(3)  # the columns of `notes`


class Ground(NamedTuple):
    near: Array  # by tile, the bits of the neighbours that need what is there
    wide: Array  # and of those that may soon
    is_mine: Array  # by cell
    tiles: int
    side: int
    width_m: float
    height_m: float
    hysteresis_m: float
    everyone: int


class Told(NamedTuple):
    """By slot."""

    whom: Array
    cells: Array


@inner
def _index(ground: Ground, x: float, y: float, side: int) -> int:
    column = min(max(int(x * side / ground.width_m), 0), side - 1)
    return min(max(int(y * side / ground.height_m), 0), side - 1) * side + column


@inner
def _is_astray(ground: Ground, x: float, y: float) -> bool:
    for corner in range(4):
        dx, dy = (2 * (corner & 1) - 1), (corner & 2) - 1
        at = _index(ground, x + dx * ground.hysteresis_m, y + dy * ground.hysteresis_m, ground.side)
        if ground.is_mine[at]:
            return False
    return True


@kernel
def sift(
    cells: Array,
    reals: Array,
    count: int,
    owned: int,
    x_lane: int,
    y_lane: int,
    goes_whole: Array,
    slots: Array,
    ground: Ground,
    told: Told,
    is_review: bool,
    changes: Array,
    notes: Array,
    strays: Array,
) -> tuple[int, int, int]:
    """Go through this shard's rows of one table. Returns how many it listed in each of:

    changes  (neighbours, key, value) for a cell of a row that they have
    notes    (row, neighbours to be sent all of it, neighbours that no longer need it)
    strays   the slot of a row that is outside its cells; between reviews, only if it is controlled
    """
    changed = noted = astray = 0
    for row in range(count):
        later = cells[SLOT_LINE, min(row + _ROWS_AHEAD, count - 1)]
        prefetch(told.cells, later * (told.whom[later] != 0), told.cells.strides[0])
        index = cells[SLOT_LINE, row]
        slot = slots[index]
        if row >= owned and slot.holder == NO_SEAT:
            continue
        had, wanted = told.whom[index], ground.everyone
        if x_lane >= 0:
            x, y = reals[x_lane, row], reals[y_lane, row]
            if (is_review or slot.seat != NO_SEAT) and _is_astray(ground, x, y):
                strays[astray] = index
                astray += 1
            if not slot.everywhere:
                tile = _index(ground, x, y, ground.tiles)
                wanted = ground.wide[tile] if is_review else had | ground.near[tile]
        if not had | wanted:
            continue
        last, first = told.cells[index], changed
        rule = slot.always | slot.hidden << 1 | slot.team << 2
        is_whole = last[RULE] != rule
        last[RULE] = rule
        for lane in range(len(goes_whole)):
            if cells[lane, row] != last[lane]:
                last[lane] = cells[lane, row]
                is_whole |= goes_whole[lane]
                changes[changed, 0], changes[changed, 1] = had & wanted, index << LANE_BITS | lane
                changes[changed, 2] = last[lane]
                changed += 1
        if is_whole:
            changed = first
        enters = wanted if is_whole else wanted & ~had
        if enters or had & ~wanted:
            notes[noted, ROW], notes[noted, ENTERS] = row, enters
            notes[noted, LEAVES] = had & ~wanted
            noted += 1
        told.whom[index] = wanted
    return changed, noted, astray


@kernel
def pick(changes: Array, count: int, bit: int, out: Array) -> int:
    """List one neighbour's keys and values. Returns how many cells that took."""
    used = 0
    for at in range(count):
        if changes[at, 0] & bit:
            out[used], out[used + 1] = changes[at, 1], changes[at, 2]
            used += 2
    return used


@kernel
def write_clones(
    changes: Array, shard: int, local: Array, sources: Array, slots: Array, kind: int, cells: Array
) -> None:
    """Skip each change to a row that is no longer that shard's to write."""
    for at in range(0, len(changes) - 1, 2):
        theirs, lane = changes[at] >> LANE_BITS, changes[at] & (1 << LANE_BITS) - 1
        if 0 <= theirs < len(local) and lane < len(cells):
            index = local[theirs]
            if sources[index] == shard << SLOT_BITS | theirs and slots[index].type == kind:
                cells[lane, slots[index].row] = changes[at + 1]
