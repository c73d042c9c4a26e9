"""Long trips, over a chart of which parts of each square of 32 m are joined.

A *region* is the cells of one square that are joined within it. A chart has, for each cell on a
square's sides, the number of its region (0 if it is blocked) times four, plus its grade.
"""

import math
from typing import Any

import numpy as np

from gameplay.navigation.footing_kernels import SURFACE, Land, footing
from gameplay.navigation.heap_kernels import pop, push
from gameplay.terrain.layers import OPEN, TILE_M
from replication.jit import Array, kernel, shared

SQUARE = 32
SQUARES = TILE_M // SQUARE  # along a tile's side
UNCHARTED = -1
MOST_REGIONS = 6000  # that one search goes through
TABLE_SIZE = 1 << 15
REGION = np.dtype(
    [("search", "i8"), ("key", "i8"), ("cost", "f8"),
     ("x", "i4"), ("y", "i4"), ("before", "i4"), ("done", "?")],
    align=True,
)  # fmt: skip
_GUESS = 3.2
_UNKNOWN = 1 << 2 | 1  # what is not charted is taken for grass


@kernel
def find_regions(land: Land, left: int, bottom: int, marks: Array, stack: Array) -> None:
    """Fill a square of `marks` as a chart's sides are. What reaches no side is in region 0."""
    for j in range(SQUARE):
        for i in range(SQUARE):
            cost = footing(land, left + i, bottom + j, SURFACE)[0]
            marks[j, i] = 3 if cost == 0 else int(cost >= OPEN) + int(cost > OPEN)
    region = 0
    for seed in range(SQUARE * SQUARE):
        i, j = seed % SQUARE, seed // SQUARE
        if marks[j, i] < 3 and not (0 < i < SQUARE - 1 and 0 < j < SQUARE - 1):
            region += 4
            marks[j, i] += region
            stack[0], size = seed, 1
            while size:
                size -= 1
                at = stack[size]
                for n in range(4):
                    i, j = at % SQUARE + (n == 0) - (n == 2), at // SQUARE + (n == 1) - (n == 3)
                    if 0 <= i < SQUARE and 0 <= j < SQUARE and marks[j, i] < 3:
                        marks[j, i] += region
                        stack[size], size = j * SQUARE + i, size + 1


@shared
def _cut_across(
    slots: Array, sides: Array, first: Any, last: Any, is_hopeful: bool, route: Array, count: int
) -> int:
    """Add a gate for each side that the line between two gates crosses, and return the new count;
    or 0 if a side is shut there, or it costs more than the way that the search found.
    """
    x, y, dx, dy = (
        first["x"] + 0.5,
        first["y"] + 0.5,
        last["x"] - first["x"],
        last["y"] - first["y"],
    )
    i, j, region = first["x"] // SQUARE, first["y"] // SQUARE, first["key"] & 63
    columns, rows = abs(last["x"] // SQUARE - i), abs(last["y"] // SQUARE - j)
    if not 0 < columns + rows <= len(route) - count:
        return 0
    cost = share = 0.0
    while columns + rows:
        next_x = ((i + (dx > 0)) * SQUARE - x) / dx if columns else math.inf
        next_y = ((j + (dy > 0)) * SQUARE - y) / dy if rows else math.inf
        is_level, leave = next_y < next_x, min(next_x, next_y)
        side = (1 if dy > 0 else 3) if is_level else (0 if dx > 0 else 2)
        along = x + dx * leave - i * SQUARE if is_level else y + dy * leave - j * SQUARE
        n = min(max(int(along), 0), SQUARE - 1)
        slot, mine, theirs = slots[j // SQUARES, i // SQUARES], _UNKNOWN, _UNKNOWN
        if slot != UNCHARTED:
            mine = sides[slot, j % SQUARES, i % SQUARES, side, n]
        i, j = i + (side == 0) - (side == 2), j + (side == 1) - (side == 3)
        columns, rows = columns - (not is_level), rows - is_level
        slot = slots[j // SQUARES, i // SQUARES]
        if slot != UNCHARTED:
            theirs = sides[slot, j % SQUARES, i % SQUARES, side ^ 2, n]
        if mine >> 2 != region or theirs & 3 > 1 or (slot == UNCHARTED and not is_hopeful):
            return 0
        edge = (SQUARE - 1) * (side >> 1)
        route[count, 0] = i * SQUARE + (n if is_level else edge)
        route[count, 1] = j * SQUARE + (edge if is_level else n)
        cost += ((leave if columns + rows else 1.0) - share) * (2.5 + 0.5 * (theirs & 3))
        region, share, count = theirs >> 2, leave, count + 1
    is_better = cost * math.sqrt(dx * dx + dy * dy) < first["cost"] - last["cost"]
    return count if is_better and region == last["key"] & 63 else 0


@shared
def _pull_taut(
    slots: Array,
    sides: Array,
    table: Array,
    trail: Array,
    length: int,
    is_hopeful: bool,
    is_taut: bool,
    route: Array,
) -> int:
    """The search puts each gate on the straight line to its aim, so it learns of an obstacle only
    on meeting it, and then follows its edge. This takes the short cuts.
    """
    at, count = 0, 1
    while True:
        node = table[trail[at]]
        route[count - 1, 0], route[count - 1, 1] = node["x"], node["y"]
        if at == length - 1 or count == len(route):
            return count
        span, cut = length - 1 - at if is_taut else 1, 0
        while span > 2 and not cut:
            cut = _cut_across(slots, sides, node, table[trail[at + span]], is_hopeful, route, count)
            span = span if cut else span * 7 // 8
        at, count = (at + span, cut) if cut else (at + 1, count + 1)


@kernel
def search_regions(
    slots: Array,
    sides: Array,
    table: Array,
    heap: Array,
    search: int,
    ends: Array,
    is_hopeful: bool,
    is_taut: bool,
    route: Array,
) -> tuple[int, int]:
    """A* between the two `ends`, which are rows of (column, row, region), from the last to the
    first. `route` gets a cell in each region on the way, first to last. Returns how many, or 0 if
    there is no way, and how many regions it went through.
    """
    to_x, to_y = ends[0, 0], ends[0, 1]
    across, up = slots.shape[1] * SQUARES, slots.shape[0] * SQUARES
    wanted = (to_y // SQUARE * across + to_x // SQUARE) * 64 + ends[0, 2]
    key = (ends[1, 1] // SQUARE * across + ends[1, 0] // SQUARE) * 64 + ends[1, 2]
    at = key * 40503 % TABLE_SIZE
    node = table[at]
    node["search"], node["key"], node["cost"], node["done"] = search, key, 0, False
    node["x"], node["y"], node["before"] = ends[1, 0], ends[1, 1], -1
    heap[0], heap[1] = 1, at
    steps = pushed = 0
    while heap[0] and steps < MOST_REGIONS and pushed < TABLE_SIZE * 3 // 4:
        at = pop(heap) % TABLE_SIZE
        node = table[at]
        if node["done"]:
            continue
        node["done"], steps = True, steps + 1
        if node["key"] == wanted:
            count = 0
            while at >= 0 and count < len(route):
                heap[count], at, count = at, table[at]["before"], count + 1
            return _pull_taut(slots, sides, table, heap, count, is_hopeful, is_taut, route), steps
        region, x, y = node["key"] & 63, node["x"], node["y"]
        i, j = x // SQUARE, y // SQUARE
        slot = slots[j // SQUARES, i // SQUARES]
        for side in range(4):  # east, north, west and south
            next_i, next_j = i + (side == 0) - (side == 2), j + (side == 1) - (side == 3)
            if not (0 <= next_i < across and 0 <= next_j < up):
                continue
            next_slot = slots[next_j // SQUARES, next_i // SQUARES]
            if next_slot == UNCHARTED and not is_hopeful:
                continue
            # `edge` is the first line of cells past this side, and `corner` where that begins.
            is_level = side & 1
            edge = (next_j if is_level else next_i) * SQUARE + (SQUARE - 1) * (side >> 1)
            corner = (i if is_level else j) * SQUARE
            out, along = (y, x) if is_level else (x, y)
            to_out, to_along = (to_y, to_x) if is_level else (to_x, to_y)
            ideal = (
                along + (to_along - along) * abs(edge - out) / max(abs(to_out - out), 1) - corner
            )
            run = gate = grade = 0
            least = math.inf
            for n in range(SQUARE + 1):
                mine = theirs = _UNKNOWN if n < SQUARE else 0
                if mine and slot != UNCHARTED:
                    mine = sides[slot, j % SQUARES, i % SQUARES, side, n]
                if theirs and next_slot != UNCHARTED:
                    theirs = sides[next_slot, next_j % SQUARES, next_i % SQUARES, side ^ 2, n]
                beyond = theirs >> 2 if mine >> 2 == region else 0
                if run and beyond != run:
                    gate_x, gate_y = (corner + gate, edge) if is_level else (edge, corner + gate)
                    far_m = math.sqrt((gate_x - x) ** 2 + (gate_y - y) ** 2)
                    total = node["cost"] + far_m * (2.5 + 0.5 * grade)
                    key = (next_j * across + next_i) * 64 + run
                    to = key * 40503 % TABLE_SIZE
                    while table[to]["search"] == search and table[to]["key"] != key:
                        to = (to + 1) % TABLE_SIZE
                    other = table[to]
                    is_new = other["search"] != search
                    guess = _GUESS * math.sqrt((gate_x - to_x) ** 2 + (gate_y - to_y) ** 2)
                    was = _GUESS * math.sqrt((other["x"] - to_x) ** 2 + (other["y"] - to_y) ** 2)
                    if is_new or (not other["done"] and total + guess < other["cost"] + was):
                        other["search"], other["key"], other["cost"] = search, key, total
                        other["x"], other["y"] = gate_x, gate_y
                        other["before"], other["done"] = at, False
                        push(heap, int((total + guess) * 16) * TABLE_SIZE + to)
                        pushed += 1
                    least = math.inf
                run = beyond
                price = (theirs & 3) * 20 + abs(n - ideal)
                if run and price < least:
                    gate, grade, least = n, theirs & 3, price
    return 0, steps
