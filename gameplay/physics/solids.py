"""Solid things that are no entities, such as trees, sorted by where they stand."""

from collections.abc import Mapping
from typing import Protocol

import numpy as np

from gameplay.physics.wall_kernels import MOST_SOLID_M, PATCH_SHIFT, PATCHES
from gameplay.terrain.ground import Ground
from gameplay.terrain.layers import TILE_M
from gameplay.terrain.tiles import TileKey
from replication.jit import Array


class SolidSource(Protocol):
    """`versions` has a number for each tile, and `changes` rises whenever one of those does."""

    @property
    def changes(self) -> int: ...

    @property
    def versions(self) -> Mapping[TileKey, int]: ...

    def solids(self, key: TileKey) -> Array:
        """Rows of x, y, radius and height."""


class Solids:
    """Each tile's rows lie together. A tile that changes is appended, until the array is full."""

    def __init__(self, ground: Ground) -> None:
        self._ground = ground
        self.starts = np.zeros((len(ground.pool.height), PATCHES * PATCHES + 1), np.int32)
        self._rows = np.zeros((0, 5))
        self._used = 0
        self._known: dict[TileKey, tuple[int, int]] = {}  # each tile's version and slot
        self._changes = -1, -1

    @property
    def rows(self) -> Array:
        return self._rows[: self._used]

    def follow(self, source: SolidSource) -> None:
        if self._changes == (changes := (source.changes, self._ground.changes)):
            return
        slots, ready, known = self._ground.pool.slots, self._ground.things, self._known
        now = {k: (v, slots.item(k[1], k[0])) for k, v in source.versions.items() if k in ready}
        for key, (version, slot) in known.items():
            if now.get(key) != (version, slot):
                self.starts[slot] = 0
        for key, (version, slot) in now.items():
            if known.get(key) != (version, slot):
                self._put(key, slot, source.solids(key))
        self._known, self._changes = now, changes

    def _put(self, key: TileKey, slot: int, solids: Array) -> None:
        if not len(solids):
            return
        within = np.clip(solids[:, :2] - np.multiply(key, TILE_M), 0, TILE_M - 1).astype(np.int64)
        patches = (within[:, 1] >> PATCH_SHIFT) * PATCHES + (within[:, 0] >> PATCH_SHIFT)
        order = np.argsort(patches, kind="stable")
        if self._used + len(solids) > len(self._rows):
            self._pack(len(solids))
        x, y, radius_m, height_m = solids[order].T
        rows = self._rows[self._used : self._used + len(solids)]
        rows.T[:] = x, y, self._ground.height(x, y), np.minimum(radius_m, MOST_SOLID_M), height_m
        starts = np.searchsorted(patches[order], np.arange(self.starts.shape[1]))
        self.starts[slot] = self._used + starts
        self._used += len(solids)

    def _pack(self, more: int) -> None:
        counts = self.starts[:, -1] - self.starts[:, 0]
        moves = np.cumsum(counts) - counts - self.starts[:, 0]
        self._used = int(counts.sum())
        rows = np.empty((2 * (self._used + more), 5))
        rows[: self._used] = self._rows[np.arange(self._used) - np.repeat(moves, counts)]
        self.starts += moves[:, None].astype(np.int32)
        self._rows = rows
