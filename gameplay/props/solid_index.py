"""The solid dummies, as kernels read them."""

from typing import NamedTuple

from replication.jit import Array


class SolidIndex(NamedTuple):
    rows: Array  # (x, y, radius_m, height_m); those of one tile lie together, sorted by x
    spans: Array  # by a tile's row and column, where its rows start and stop
    widest_m: float  # the largest radius
