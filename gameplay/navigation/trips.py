"""The trips of one world's walkers. They are the authority's own: the next one plans afresh."""

from typing import Any

import numpy as np

from gameplay.engine import api as ow
from gameplay.navigation.trip import COAST, TRIP
from replication.jit import Array

_FORMAT = 2  # the walkers of a save with another plan afresh
_NONE = np.zeros(0, np.int64)


class WalkerTrips(ow.SavedResource):
    def __init__(self) -> None:
        self.records = np.zeros(16, TRIP)
        self.states = np.zeros(16, np.int8)  # a copy of theirs that is quick to search
        self.coasts = np.zeros(16, COAST)
        self.debt = 0  # steps that searches took beyond the budget, which later ticks pay for
        self.plans = self.lost = 0
        self._slot_by_id: dict[int, int] = {}
        self._free = list(range(len(self.records)))
        self._aligned: dict[str, tuple[Array, Array]] = {}  # by type, ids and their slots
        self._versions: dict[str, int] = {}  # of the tables, when those were last aligned

    def slots_of(self, walkers: ow.Selection[Any]) -> Array:
        """The place of each one's record. It costs Python only for the rows that have changed."""
        table, ids = walkers._table, walkers.ids
        name = table.layout.name
        old_ids, old_slots = self._aligned.get(name, (_NONE, _NONE))
        if len(ids) == len(old_ids) and self._versions.get(name) == table.version:
            return old_slots
        self._versions[name] = table.version
        both = min(len(ids), len(old_ids))
        changed = (ids[:both] != old_ids[:both]).nonzero()[0].tolist()
        if not changed and len(ids) == len(old_ids):
            return old_slots
        rows = [*changed, *range(both, len(ids))]
        came = ids[rows].tolist()
        went = old_ids[[*changed, *range(both, len(old_ids))]].tolist()
        for entity_id in set(went).difference(came):
            self._free.append(slot := self._slot_by_id.pop(entity_id))
            self.records[slot] = self.states[slot] = self.coasts[slot] = 0
        slots = np.empty(len(ids), np.int64)
        slots[:both] = old_slots[:both]
        slots[rows] = [self._slot_for(entity_id) for entity_id in came]
        self._aligned[name] = ids, slots
        return slots

    def _slot_for(self, entity_id: int) -> int:
        if entity_id not in self._slot_by_id:
            if not self._free:
                self._free = list(range(len(self.records), 2 * len(self.records)))
                self.records = np.resize(self.records, 2 * len(self.records))
                self.coasts = np.resize(self.coasts, len(self.records))
                self.records[self._free] = self.coasts[self._free] = 0
                self.states = self.records["state"].astype(np.int8)
            slot = self._slot_by_id[entity_id] = self._free.pop()
            self.records["id"][slot] = entity_id
        return self._slot_by_id[entity_id]

    def find(self, entity_id: int) -> Any:
        slot = self._slot_by_id.get(entity_id)
        return None if slot is None else self.records[slot]

    def merge(self, other: "WalkerTrips") -> None:
        self.plans, self.lost = self.plans + other.plans, self.lost + other.lost

    def to_save(self) -> Any:
        trips = {
            name: (self.records[slots].tobytes(), self.coasts[slots].tobytes())
            for name, (_, slots) in self._aligned.items()
        }
        return {"format": _FORMAT, "trips": trips, "counts": (self.debt, self.plans, self.lost)}

    def from_save(self, saved: Any, world: Any) -> None:
        self.debt, self.plans, self.lost = saved["counts"]
        for name, (packed, coasts) in saved["trips"].items() if saved["format"] == _FORMAT else ():
            trips = np.frombuffer(packed, TRIP)
            slots = np.array([self._slot_for(it) for it in trips["id"].tolist()], np.int64)
            self.records[slots], self.states[slots] = trips, trips["state"]
            self.coasts[slots] = np.frombuffer(coasts, COAST)
            self._aligned[name] = trips["id"].copy(), slots
