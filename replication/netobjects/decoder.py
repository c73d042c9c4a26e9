"""The receiving side: snapshots applied to a store of clones."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from netcore.closing import PeerFault
from netcore.messages import unpack
from replication.jit import Array
from replication.netobjects.decode_kernels import (
    ENTITY_ID,
    HANDLE,
    NODES,
    OP,
    TYPE_INDEX,
    UNBOUND,
    apply_changes,
    parse_records,
)
from replication.netobjects.snapshot import Snapshot
from replication.netobjects.store import Store
from replication.netobjects.wire import ENTER, LEAVE, RESET, SYNCED, UPDATE
from replication.synctree.containers import Container
from replication.synctree.delta_kernels import SIZE
from replication.synctree.layout import Lane
from replication.synctree.table import Table
from replication.synctree.varint import BAD


@dataclass
class Applied:
    """What one snapshot did, by slot. Those that left stay readable until `Decoder.finish`."""

    records: Array
    entered: list[int] = field(default_factory=list)
    left: list[int] = field(default_factory=list)


class Decoder:
    def __init__(self, store: Store) -> None:
        self._store = store
        # For each entity that this client owns, its packed values as the snapshots have them
        self.set_aside: dict[int, dict[int, Any]] = {}
        self._handle_slots = np.full(64, UNBOUND, np.int64)
        self._unbound: dict[int, None] = {}  # slots that leave unless they enter again in time
        self._is_resyncing = False
        self._tally = np.zeros((len(store.tables), 4), np.int64)

    def apply(self, snapshot: Snapshot) -> Applied:
        store = self._store
        if snapshot.flags & RESET:
            self._is_resyncing = True
            self._unbind(np.flatnonzero(self._handle_slots != UNBOUND))
        room = len(snapshot.data) - snapshot.records_at
        records, changes = np.empty((room, 5), np.int64), np.empty((room, 4), np.int64)
        applied = Applied(records)
        if room:
            self._tally[:] = 0
            count, changed, packed = parse_records(
                store.schema.plan,
                np.frombuffer(snapshot.data, np.uint8),
                snapshot.records_at,
                self._handle_slots,
                store.slots,
                records,
                changes,
                self._tally,
            )
            if count == BAD:
                raise PeerFault(f"snapshot {snapshot.number} has a malformed record")
            applied.records = records[:count]
            self._apply_records(applied, changes[:changed])
            if packed:
                self._apply_packed(snapshot.data, applied.records, changes[:changed])
        if snapshot.flags & SYNCED:
            self._is_resyncing = False
        if self._unbound and not self._is_resyncing:
            applied.left = list(self._unbound)
            self._unbound.clear()
            for slot in applied.left:
                store.kill(store.tables[store.type_of.item(slot)], [slot])
        return applied

    def finish(self) -> None:
        if self._store.dying:
            self._store.flush()
            self._store.release()

    def changed_nodes(self, applied: Applied) -> list[tuple[int, int]]:
        """(slot, mask of nodes) for each entity that was here already and has changed."""
        records = applied.records[applied.records[:, OP] != LEAVE]
        # One that entered again in place may have had any of its nodes put back to the default.
        masks = np.where(records[:, OP] == ENTER, -1, records[:, NODES]).tolist()
        slots, entered = self._handle_slots[records[:, HANDLE]].tolist(), set(applied.entered)
        return [pair for pair in zip(slots, masks, strict=True) if pair[0] not in entered]

    def _unbind(self, handles: Array) -> None:
        self._unbound.update(dict.fromkeys(self._handle_slots[handles].tolist()))
        self._handle_slots[handles] = UNBOUND

    def _apply_records(self, applied: Applied, changes: Array) -> None:
        store, records, tally = self._store, applied.records, self._tally.tolist()
        if any(counts[LEAVE] for counts in tally):
            self._unbind(records[records[:, OP] == LEAVE, HANDLE])
        for table, counts in zip(store.tables, tally, strict=True):
            index = table.layout.index
            if counts[ENTER]:
                is_entering = (records[:, OP] == ENTER) & (records[:, TYPE_INDEX] == index)
                applied.entered += self._enter(table, records[is_entering])
            if counts[ENTER] or counts[UPDATE]:
                apply_changes(
                    store.schema.plan,
                    index,
                    table.cells,
                    table.reals,
                    table.owned,
                    self._handle_slots,
                    store.slots,
                    records,
                    changes,
                )

    def _enter(self, table: Table, records: Array) -> list[int]:
        """Bind handles to rows of defaults. Returns the slots of those that were not here."""
        store = self._store
        if (short := int(records[-1, HANDLE]) + 1 - len(self._handle_slots)) > 0:
            more = np.full(max(short, len(self._handle_slots)), UNBOUND, np.int64)
            self._handle_slots = np.concatenate([self._handle_slots, more])
        fresh: dict[int, int] = {}
        for handle, entity_id in records[:, [HANDLE, ENTITY_ID]].tolist():
            slot = store.slot_by_id.get(entity_id)
            if slot is None and entity_id not in fresh:
                fresh[entity_id] = handle
            elif slot in self._unbound and store.type_of.item(slot) == table.layout.index:
                del self._unbound[slot]
                row = store.row_of.item(slot)
                table.reset(slice(row, row + 1))
                if entity_id in self.set_aside:
                    self.set_aside[entity_id] = table.objects_of(row)
                self._handle_slots[handle] = slot
            else:
                raise PeerFault(f"entity {entity_id} entered twice")
        rows = store.add(table, list(fresh), owned=False)
        slots: list[int] = table.slots[rows].tolist()
        self._handle_slots[list(fresh.values())] = slots
        return slots

    def _apply_packed(self, data: bytes, records: Array, changes: Array) -> None:
        store = self._store
        for record, index, start, size in changes[changes[:, SIZE] >= 0].tolist():
            table = store.tables[records.item(record, TYPE_INDEX)]
            lane = table.layout.lanes[index]
            row = store.row_of.item(self._handle_slots.item(records.item(record, HANDLE)))
            column = table.objects[index]
            if row >= table.owned:
                column[row] = _read_packed(lane, column[row], data[start : start + size])
                continue
            aside = self.set_aside[table.ids.item(row)]
            aside[index] = _read_packed(lane, aside[index], data[start : start + size])
            if table.layout.grantable_mask >> lane.node & 1:
                column[row] = aside[index]


def _read_packed(lane: Lane, old: Any, packed: bytes) -> Any:
    if not packed:
        return lane.field.default
    try:
        if isinstance(lane.field, Container):
            return lane.field.patched(old, unpack(packed, lane.label), lane.label)
        return lane.field.check(unpack(packed, lane.label), lane.label)
    except (TypeError, ValueError) as error:
        raise PeerFault(str(error)) from None
