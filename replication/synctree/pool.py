"""One flat array of 64-bit cells, from which kernels take blocks and give them back.

Cell 0 is the top of what was ever taken. The next cells head a free list for each size class, and
a free block's first cell points to the next. Offset 0 therefore means "no block".
"""

import numpy as np

from replication.jit import Array, inner


def make_pool(size_classes: int, reserved: int) -> Array:
    """A pool whose `reserved` cells, right after the free lists, are never handed out."""
    top = 1 + size_classes + reserved
    pool = np.zeros(top + 256, np.int64)
    pool[0] = top
    return pool


def doubled(array: Array, at_least: int = 0) -> Array:
    """A longer copy of `array`, with zeros at the end."""
    longer = np.zeros((max(2 * len(array), at_least), *array.shape[1:]), array.dtype)
    longer[: len(array)] = array
    return longer


@inner
def has_room(pool: Array, cells: int) -> bool:
    return bool(pool[0] + cells <= len(pool))


@inner
def take_block(pool: Array, size_class: int, cells: int) -> int:
    """The caller has checked `has_room`."""
    block: int = pool[1 + size_class]
    if block:
        pool[1 + size_class] = pool[block]
    else:
        block = pool[0]
        pool[0] += cells
    return block


@inner
def give_block(pool: Array, size_class: int, block: int) -> None:
    pool[block] = pool[1 + size_class]
    pool[1 + size_class] = block


@inner
def copy_cells(pool: Array, source: int, target: int, count: int) -> None:
    for index in range(count):
        pool[target + index] = pool[source + index]
