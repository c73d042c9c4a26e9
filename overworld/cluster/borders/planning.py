"""Which shard should have which cells: compact regions of about equal load."""

import itertools
from collections import Counter
from collections.abc import Sequence

_WORTHWHILE_SHARE = 0.2  # of the busiest shard's load, that a new plan must take off it
_WORTHWHILE_LOAD = 100


def _divide(cells: list[int], loads: Sequence[int], side: int, count: int) -> list[list[int]]:
    """Cut across the longer side, again and again."""
    if count == 1 or len(cells) < 2:
        return [cells] + [[] for _ in range(count - 1)]
    rows, columns = zip(*(divmod(cell, side) for cell in cells), strict=True)
    is_wide = max(columns) - min(columns) >= max(rows) - min(rows)
    cells = sorted(cells, key=lambda cell: (cell % side, cell) if is_wide else (cell, 0))
    first = count // 2
    sums = [0, *itertools.accumulate(loads[cell] + 1 for cell in cells)]
    cuts = range(first, len(cells) - (count - first) + 1) or range(1, len(cells))
    cut = min(cuts, key=lambda at: abs(sums[at] - sums[-1] * first / count))
    return [
        *_divide(cells[:cut], loads, side, first),
        *_divide(cells[cut:], loads, side, count - first),
    ]


def plan_for(
    shards: Sequence[int], owners: Sequence[int], loads: Sequence[int], side: int
) -> tuple[int, ...]:
    """By cell, a shard. Each region goes to the one that has most of it already."""
    regions = _divide(list(range(side**2)), loads, side, len(shards))
    kept: Counter[tuple[int, int]] = Counter()
    for index, region in enumerate(regions):
        for cell in region:
            kept[index, owners[cell]] += loads[cell] + 1
    pairs = sorted(itertools.product(range(len(regions)), shards), key=lambda pair: -kept[pair])
    given: dict[int, int] = {}
    for index, shard in pairs:
        if index not in given and shard not in given.values():
            given[index] = shard
    by_cell = {cell: given[index] for index, region in enumerate(regions) for cell in region}
    return tuple(by_cell[cell] for cell in range(side**2))


def is_better(plan: Sequence[int], than: Sequence[int], loads: Sequence[int]) -> bool:
    """By enough to be worth the moves."""

    def busiest(owners: Sequence[int]) -> int:
        totals: Counter[int] = Counter()
        for owner, load in zip(owners, loads, strict=True):
            totals[owner] += load
        return max(totals.values())

    before = busiest(than)
    return before - busiest(plan) > max(_WORTHWHILE_SHARE * before, _WORTHWHILE_LOAD)
