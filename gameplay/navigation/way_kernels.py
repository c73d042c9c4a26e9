"""Finding a way over the cells near a walker, and pulling it straight."""

import math

import numpy as np

from gameplay.navigation.footing_kernels import Land, footing, is_on_floor, storey_of, trace
from gameplay.navigation.heap_kernels import pop, push
from gameplay.terrain.layers import CAVE_LEVELS
from replication.jit import Array, kernel

WINDOW = 256  # the side of the square that one search stays in
STOREY = WINDOW * WINDOW  # the open air has so many cells, and so has each level of caves
CELLS = STOREY * (1 + CAVE_LEVELS)
MOST_STEPS = 16_000
HEAP_SIZE = 8 * MOST_STEPS + 2
# A cell's `search` is negative once the best way to it is known.
CELL = np.dtype([("search", "i4"), ("cost", "f4"), ("floor", "f4"), ("before", "i4")])
FOUND, SHUT_IN, GAVE_UP = range(3)

# Between the costs of pavement and of grass: ways keep to pavements, and searches stay narrow.
_GUESS = 2.4
_DREAD_M, _DREAD = 6.0, 3.0  # how near to a threat a metre costs more, and by how much for each
PORCH_M = 16  # a way to a place in a cave leaves the open air within this of its start
_CELL_BITS = CELLS.bit_length()
_CLEARANCE_M = 0.35
_LONGEST_PULL = 48  # in cells of the way


@kernel
def search_cells(
    land: Land,
    cells: Array,
    heap: Array,
    search: int,
    left: int,
    bottom: int,
    start: int,
    floor: float,
    aim_x: float,
    aim_y: float,
    aim_floor: float,
    range_m: float,
    is_away: bool,
    most_steps: int,
) -> tuple[int, int, int]:
    """A* from the cell `start` of a window, to within or beyond `range_m` of the aim.

    Returns how it ended, the best cell that it came to, and its steps.
    """
    start_i, start_j = start % WINDOW, start // WINDOW
    floor = footing(land, left + start_i, bottom + start_j, floor)[1]
    start += STOREY * storey_of(land, left + start_i, bottom + start_j, floor)
    first = cells[start]
    first["search"], first["cost"], first["floor"], first["before"] = search, 0, floor, start
    heap[0], heap[1] = 1, start
    aim_x, aim_y = aim_x - left, aim_y - bottom
    best, best_m, steps, outcome = start, math.inf, 0, SHUT_IN
    while heap[0]:
        at = pop(heap) & (1 << _CELL_BITS) - 1
        cell = cells[at]
        if cell["search"] < 0:
            continue
        cell["search"], steps = -search, steps + 1
        i, j, floor = at % WINDOW, at % STOREY // WINDOW, float(cell["floor"])
        far_m = math.sqrt((i + 0.5 - aim_x) ** 2 + (j + 0.5 - aim_y) ** 2)
        short_m = range_m - far_m if is_away else far_m - range_m
        is_there = short_m <= 0 or (not is_away and i <= aim_x < i + 1 and j <= aim_y < j + 1)
        if is_there and (
            is_away or is_on_floor(land, left + i + 0.5, bottom + j + 0.5, floor, aim_floor)
        ):
            return FOUND, at, steps
        if floor < 0 <= aim_floor and max(abs(i - start_i), abs(j - start_j)) > PORCH_M:
            continue
        if short_m < best_m:
            best, best_m = at, short_m
        if steps >= most_steps:
            return GAVE_UP, best, steps
        if not (0 < i < WINDOW - 1 and 0 < j < WINDOW - 1):
            outcome = GAVE_UP
            continue
        open_sides = 0
        for n in range(8):  # east, north, west and south; then the corners that follow each
            if n >= 4 and not (open_sides >> (n & 3) & open_sides >> (n + 1 & 3) & 1):
                continue
            di, dj = (0x2002_1012 >> 4 * n & 3) - 1, (0x0022_0121 >> 4 * n & 3) - 1
            cost, below = footing(land, left + i + di, bottom + j + dj, floor)
            if cost == 0:
                continue
            open_sides |= 1 << n
            storey = storey_of(land, left + i + di, bottom + j + dj, below)
            to = i + di + (j + dj) * WINDOW + storey * STOREY
            other = cells[to]
            if other["search"] == -search:
                continue
            dx, dy = abs(i + di + 0.5 - aim_x), abs(j + dj + 0.5 - aim_y)
            if is_away:
                far_m = math.sqrt(dx * dx + dy * dy)
                price, guess = (
                    min(cost, 4) + _DREAD * max(_DREAD_M - far_m, 0.0),
                    3.2 * (range_m - far_m),
                )
            else:
                price, guess = cost, _GUESS * (max(dx, dy) + 0.414 * min(dx, dy) - range_m)
            total = cell["cost"] + price * (1.414 if n >= 4 else 1.0)
            if other["search"] != search or total < other["cost"] - 1e-3:
                other["search"], other["cost"], other["floor"] = search, total, below
                other["before"] = at
                push(heap, int((total + max(guess, 0.0)) * 64) << _CELL_BITS | to)
    return outcome, best, steps


@kernel
def pull_straight(
    land: Land,
    cells: Array,
    trail: Array,
    left: int,
    bottom: int,
    end: int,
    x: float,
    y: float,
    way: Array,
) -> tuple[int, bool, int]:
    """Fill `way` with the corners of the way from (x, y) to the cell `end`. A short cut is taken
    where it costs no more, and has room on both sides.

    Returns how many there are, whether that is all of them, and the steps that it took.
    """
    anchor, trail[0] = 0, end
    while cells[trail[anchor]]["before"] != trail[anchor]:
        trail[anchor + 1] = cells[trail[anchor]]["before"]
        anchor += 1
    count = steps = 0
    while count < len(way) and (anchor or not count):
        start, reached = cells[trail[anchor]], max(anchor - 1, 0)
        floor, to_x, to_y = float(start["floor"]), x, y
        for n in range(anchor - 2, max(anchor - _LONGEST_PULL, 0) - 1, -1):
            is_run = n > 0 and trail[n + 1] - trail[n] == trail[n] - trail[n - 1]
            if is_run and n & 3:
                continue
            to_x, to_y = left + trail[n] % WINDOW + 0.5, bottom + trail[n] % STOREY // WINDOW + 0.5
            share = _CLEARANCE_M / max(math.hypot(to_x - x, to_y - y), 1e-6)
            side_x, side_y = (y - to_y) * share, (to_x - x) * share
            most, is_clear = cells[trail[n]]["cost"] - start["cost"] + 2.5, True
            steps += 1 + (anchor - n) // 4
            for side in range(-1, 2):
                dx, dy = side * side_x, side * side_y
                cost, below = trace(land, x + dx, y + dy, floor, to_x + dx, to_y + dy)
                is_clear = cost < math.inf if side else cost <= most
                if not (side or max(below, -1.0) == max(cells[trail[n]]["floor"], -1.0)):
                    is_clear = False  # it leads over or under that cell
                if not is_clear:
                    break
            if is_clear:
                reached = n
            elif reached - n > 6:
                break
        anchor = reached
        x, y = left + trail[anchor] % WINDOW + 0.5, bottom + trail[anchor] % STOREY // WINDOW + 0.5
        way[count, 0], way[count, 1] = x, y
        count += 1
    return count, anchor == 0, steps
