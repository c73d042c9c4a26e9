"""The published state of every entity, from which snapshots are made."""

from collections.abc import Callable

import numpy as np

from netcore.messages import packer
from replication.jit import Array
from replication.netobjects.published_items import PublishedItems
from replication.netobjects.store import Store
from replication.netobjects.structs import NO_SLOT
from replication.synctree.delta_kernels import SPAN_BITS
from replication.synctree.dirty_kernels import (
    EXTRA,
    LONG_AGO,
    NOT_FINITE,
    OUT_OF_RANGE,
    STAMPS,
    free_shadows,
    mark_dirty,
    publish_dirty,
)
from replication.synctree.fields import Ref
from replication.synctree.layout import Lane
from replication.synctree.pool import doubled, make_pool
from replication.synctree.table import Table

_NOTES = 4096
_FEW_NOTES = 24  # one at a time, these cost less than numpy's calls would


class Shadows:
    """Finds what changed in a store, mends what is out of range, and publishes the rest."""

    def __init__(self, store: Store, warn: Callable[[Lane, str], None]) -> None:
        self._store = store
        self._warn = warn
        self._plan = store.schema.plan
        widest = self.widest = max((len(t.layout.lanes) for t in store.tables), default=0)
        self.pulse = 1  # the number of the snapshot that is being prepared
        self.scratch = 1 + 2 * len(store.tables)  # two states' worth of cells, for the encoder
        self.pool = make_pool(2 * len(store.tables), 2 * widest)
        self.heap = np.zeros(256, np.uint8)  # the bytes of packed values
        self.items = PublishedItems(store)
        self._heap_used = 0
        self._pack = packer()
        self._faults = np.zeros((widest, 2), np.int64)
        self._returned: list[int] = []

    def grow_pool(self) -> None:
        self.pool = doubled(self.pool)

    def publish(self) -> None:
        for slot, nodes in self._store.showings.publish(self._store.slots).items():
            self._hurry(slot, nodes)
        for table in self._store.tables:
            if table.count:
                self.mend(table)
                self._publish(table)
        if self._returned:
            self._relink()

    def _hurry(self, slot: int, nodes: int) -> None:
        """Waive these nodes' rates once, or a new viewer would get a value that is no longer so."""
        if shadow := self._store.slots["shadow"].item(slot):
            layout = self._store.tables[self._store.type_of.item(slot)].layout
            for node in layout.nodes:
                if nodes >> node.index & 1:
                    self.pool[shadow + STAMPS * len(layout.lanes) + node.index] = LONG_AGO

    def mend(self, table: Table) -> None:
        index, faults = table.layout.index, self._faults
        if not mark_dirty(self._plan, index, table.cells, table.reals, table.count, faults):
            return
        counts = faults.tolist()
        faults[:] = 0
        for lane, count in zip(table.layout.lanes, counts, strict=False):
            if count[OUT_OF_RANGE]:
                self._warn(lane, f"{count[OUT_OF_RANGE]} out of range, and clamped")
            if count[NOT_FINITE]:
                self._warn(lane, f"{count[NOT_FINITE]} NaN or infinite, and put back")

    def _publish(self, table: Table) -> None:
        # Not kept, since it would be half of a small world's memory.
        notes, finished = np.empty((max(_NOTES, self.widest), 2), np.int64), False
        while not finished:
            finished, noted = publish_dirty(
                self._plan,
                table.layout.index,
                table.cells,
                table.reals,
                table.count,
                self._store.slots,
                self.pool,
                self.pulse,
                notes,
            )
            if noted <= _FEW_NOTES:
                for row, index in sorted(notes[:noted].tolist(), key=lambda note: note[1]):
                    self._note_one(table, row, table.layout.lanes[index])
            else:
                rows, indices = notes[:noted].T
                for index in sorted(set(indices.tolist())):
                    self._note(table, rows[indices == index], table.layout.lanes[index])
            if not finished and noted + len(table.layout.lanes) <= len(notes):
                self.grow_pool()

    def _extras(self, table: Table, rows: int | slice | Array, lane: Lane) -> Array:
        shadows: Array = self._store.slots["shadow"][table.slots[rows]]
        return shadows + (EXTRA * len(table.layout.lanes) + lane.index)

    def _note_one(self, table: Table, row: int, lane: Lane) -> None:
        slot = table.slots.item(row)
        if lane.field.is_container:
            self.items.publish(slot, lane, table.objects[lane.index][row])
            return
        if isinstance(lane.field, Ref):
            extra = self._store.slot_by_id.get(table.cells.item(lane.index, row), NO_SLOT)
        else:
            packed = self._pack(table.objects[lane.index][row])
            extra = self._append(packed) << SPAN_BITS | len(packed)
        shadow = self._store.slots["shadow"].item(slot)
        self.pool[shadow + EXTRA * len(table.layout.lanes) + lane.index] = extra

    def _note(self, table: Table, rows: Array, lane: Lane) -> None:
        extras: list[int] | Array
        if lane.field.is_container:
            for row in rows.tolist():
                self._note_one(table, row, lane)
            return
        if isinstance(lane.field, Ref):
            ids = table.cells[lane.index, rows].tolist()
            extras = [self._store.slot_by_id.get(entity_id, NO_SLOT) for entity_id in ids]
        else:
            packed = list(map(self._pack, table.objects[lane.index][rows]))
            sizes = np.fromiter(map(len, packed), np.int64, len(packed))
            starts = self._append(b"".join(packed)) + np.cumsum(sizes) - sizes
            extras = starts << SPAN_BITS | sizes
        self.pool[self._extras(table, rows, lane)] = extras

    def _append(self, packed: bytes) -> int:
        if self._heap_used + len(packed) > len(self.heap):
            self._compact(len(packed))
        start, self._heap_used = self._heap_used, self._heap_used + len(packed)
        self.heap[start : self._heap_used] = np.frombuffer(packed, np.uint8)
        return start

    def _compact(self, needed: int) -> None:
        """Copy the values that are still in use to a heap with as much room again."""
        places = []
        for table in self._store.tables:
            rows = np.flatnonzero(self._store.slots["shadow"][table.slots[: table.count]])
            places += [self._extras(table, rows, table.layout.lanes[i]) for i in table.objects]
        extras = np.concatenate(places)
        spans = self.pool[extras]
        sizes = spans & ((1 << SPAN_BITS) - 1)
        starts = np.cumsum(sizes) - sizes
        used = self._heap_used = int(sizes.sum())
        heap = np.zeros(2 * (used + needed) + 8 * len(extras) + 4096, np.uint8)
        heap[:used] = self.heap[np.repeat((spans >> SPAN_BITS) - starts, sizes) + np.arange(used)]
        self.heap = heap
        self.pool[extras] = starts << SPAN_BITS | sizes

    def note_returned(self, entity_id: int) -> None:
        """An entity is back under its id in another slot, so Refs to it must be pointed there."""
        self._returned.append(entity_id)

    def _relink(self) -> None:
        records, returned = self._store.slots, np.sort(self._returned)
        for table in self._store.tables:
            if not (table.count and len(lanes := table.layout.ref_lanes)):
                continue
            slots = table.slots[: table.count]
            cells = (records["shadow"][slots[records["has_refs"][slots]]][:, None] + lanes).ravel()
            targets = self.pool[cells]
            is_back = returned.take(returned.searchsorted(targets), mode="clip") == targets
            if ids := targets[is_back].tolist():
                found = [self._store.slot_by_id.get(entity_id, NO_SLOT) for entity_id in ids]
                self.pool[cells[is_back] + EXTRA * len(table.layout.lanes)] = found
        self._returned.clear()

    def end_snapshot(self) -> None:
        """No scope holds the entities that went any more, so their slots can be used again."""
        self.items.end_snapshot(self._store.gone)
        if gone := self._store.gone:
            free_shadows(self._store.slots, np.array(gone), self.pool)
            self._store.release()
        self.pulse += 1
