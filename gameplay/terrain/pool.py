"""The tiles that are in memory, laid out for kernels."""

from typing import NamedTuple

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
    """The system gives these their pages only as they are written."""
    return {name: np.zeros((tiles + 1, *it.shape), it.dtype) for name, it in LAYERS.items()}
