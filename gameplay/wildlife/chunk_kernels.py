"""The chunks around players, a share in each tick, and the animals stored near a point."""

import math
from typing import NamedTuple

from gameplay.terrain.ground_kernels import is_ready_at
from gameplay.terrain.pool import Pool
from replication.jit import Array, kernel

ENTRY_FIELDS = X, Y, POPULATION, ID, READY_S = range(5)


class Shelves(NamedTuple):
    """The stored animals, as a linked list for each chunk. Entry 0 is the end of a list."""

    first: Array  # by chunk
    after: Array  # by entry
    entries: Array
    columns: int
    rows: int
    chunk_m: float


@kernel
def chunks_in_turn(
    pool: Pool,
    shelves: Shelves,
    players: Array,
    radius_m: float,
    by_touch: bool,
    turns: Array,
    period: int,
    out: Array,
) -> int:
    """List the chunks of some turns that the radius touches, or else the ready ones whose centres
    it covers. Each chunk has one turn in `period`, and is listed once for each player.
    """
    count, chunk_m = 0, shelves.chunk_m
    half_m = chunk_m / 2 if by_touch else 0.0
    for n in range(players.shape[1]):
        x, y = players[0, n], players[1, n]
        left = max(math.floor((x - radius_m) / chunk_m), 0)
        right = min(math.floor((x + radius_m) / chunk_m) + 1, shelves.columns)
        bottom = max(math.floor((y - radius_m) / chunk_m), 0)
        for row in range(bottom, min(math.floor((y + radius_m) / chunk_m) + 1, shelves.rows)):
            first = ((row * 2654435761 >> 9) - left) % period
            for turn in turns:
                offset = first + turn
                for column in range(left + offset - period * (offset >= period), right, period):
                    cx, cy = (column + 0.5) * chunk_m, (row + 0.5) * chunk_m
                    dx, dy = max(abs(cx - x) - half_m, 0.0), max(abs(cy - y) - half_m, 0.0)
                    is_near = dx * dx + dy * dy <= radius_m * radius_m
                    if is_near and (by_touch or is_ready_at(pool, cx, cy)):
                        out[count] = row * shelves.columns + column
                        count += 1
    return count


@kernel
def count_stored(shelves: Shelves, population: int, x: float, y: float, radius_m: float) -> int:
    count, chunk_m, entries = 0, shelves.chunk_m, shelves.entries
    left = max(math.floor((x - radius_m) / chunk_m), 0)
    right = min(math.floor((x + radius_m) / chunk_m) + 1, shelves.columns)
    bottom = max(math.floor((y - radius_m) / chunk_m), 0)
    for row in range(bottom, min(math.floor((y + radius_m) / chunk_m) + 1, shelves.rows)):
        for column in range(left, right):
            entry = shelves.first[row * shelves.columns + column]
            while entry:
                dx, dy = entries[entry, X] - x, entries[entry, Y] - y
                if entries[entry, POPULATION] == population:
                    count += dx * dx + dy * dy <= radius_m * radius_m
                entry = shelves.after[entry]
    return count
