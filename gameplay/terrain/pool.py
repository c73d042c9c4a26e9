"""The tiles that are in memory, laid out for kernels."""

import math
import mmap
from typing import Any, NamedTuple

import numpy as np

from gameplay.terrain.layers import LAYERS
from replication.jit import Array

MISSING = 0  # the slot of every tile that is not in memory; nothing can be walked there


class Pool(NamedTuple):
    """Each layer is indexed by slot, then as in a tile."""

    slots: Array  # by a tile's row and column
    height: Array
    top: Array
    ground: Array
    walk: Array
    water: Array
    cave_floor: Array
    cave_roof: Array


def empty_layers(tiles: int) -> dict[str, Array]:
    return {name: _zeros((tiles + 1, *it.shape), np.dtype(it.dtype)) for name, it in LAYERS.items()}


def _zeros(shape: tuple[int, ...], dtype: np.dtype[Any]) -> Array:
    """The system gives it pages only as they are written. numpy would ask for huge ones, and
    clearing those holds up the tick in which a tile arrives.
    """
    pages = mmap.mmap(-1, math.prod(shape) * dtype.itemsize, access=mmap.ACCESS_COPY)
    return np.frombuffer(pages, dtype).reshape(shape)
