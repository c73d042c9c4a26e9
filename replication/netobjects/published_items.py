"""The published contents of every container: the part of the shadows that kernels cannot hold."""

from collections.abc import Mapping

import numpy as np

from replication.jit import Array
from replication.netobjects.store import Store
from replication.netobjects.tailor_kernels import CHANGED, REFERRING
from replication.synctree.contents import Contents
from replication.synctree.layout import Lane
from replication.synctree.pool import doubled


class PublishedItems:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._by_slot: dict[int, dict[Lane, Contents]] = {}
        self._notes = np.zeros((0, 2), np.int64)
        self._changed: list[int] = []

    def of(self, slot: int) -> Mapping[Lane, Contents]:
        """A container that was never written is left out."""
        return self._by_slot.get(slot, {})

    def notes(self) -> Array:
        """For each slot, the masks CHANGED and REFERRING."""
        if len(self._notes) < len(self._store.slots):
            self._notes = doubled(self._notes, len(self._store.slots))
        return self._notes

    def publish(self, slot: int, lane: Lane, contents: Contents) -> None:
        published, notes = self._by_slot.setdefault(slot, {}), self.notes()
        published[lane] = contents.sealed()
        notes[slot, CHANGED] |= 1 << lane.node
        if contents.shape.refs:
            notes[slot, REFERRING] = sum({1 << at.node for at, c in published.items() if c.ids})
        self._changed.append(slot)

    def end_snapshot(self, gone: list[int]) -> None:
        if self._changed:
            self._notes[self._changed, CHANGED] = 0
            self._changed.clear()
        for slot in gone if self._by_slot else ():
            if self._by_slot.pop(slot, None) is not None:
                self._notes[slot] = 0
