"""Each session's place in a world's arrays: its seat, its pairs and what it has acknowledged."""

import heapq

import numpy as np

from netcore.limits import Limits
from replication.jit import Array
from replication.netobjects.budget_kernels import pace_seats
from replication.netobjects.structs import KNOWN, NEW, NO_SLOT, PAIR, SEAT, UNACKED_RING
from replication.synctree.pool import doubled

_FIRST_PAIRS = 64
_MAX_WINDOW_BYTES = 1 << 20
_MAX_UNACKED_S = 2.0


class Seats:
    def __init__(self, limits: Limits, tick_hz: float) -> None:
        self._limits = limits
        self._tick_hz = tick_hz
        self._most_unacked = min(UNACKED_RING - 1, max(8, int(_MAX_UNACKED_S * tick_hz)))
        self._patience_ticks = float(limits.unacked_s * tick_hz)
        self._all = np.zeros(4, SEAT)
        self._all["avatar"] = NO_SLOT
        self.records = self._all[:1]  # up to the last seat that was ever taken
        self.sent_bytes = np.zeros((4, UNACKED_RING), np.int64)
        self.pairs = np.zeros(_FIRST_PAIRS, PAIR)
        self._pairs_used = 0
        self._free: list[int] = []

    def take(self) -> int:
        if self._free:
            return heapq.heappop(self._free)
        seat = len(self.records)
        if seat == len(self._all):
            self._all, self.sent_bytes = doubled(self._all), doubled(self.sent_bytes)
        self.records = self._all[: seat + 1]
        self.records["avatar"][seat] = NO_SLOT
        return seat

    def give_back(self, seat: int) -> None:
        self.records[seat] = np.zeros(1, SEAT)[0]
        self.records["avatar"][seat] = NO_SLOT
        heapq.heappush(self._free, seat)

    def set_budget(self, seat: int, bytes_per_s: float) -> None:
        record = self.records[seat]
        record["budget"] = max(1, int(min(bytes_per_s / self._tick_hz, 1 << 30)))
        record["window"] = max(self._limits.unacked_bytes, min(bytes_per_s, _MAX_WINDOW_BYTES))

    def pairs_of(self, seat: int) -> Array:
        first = self.records["first_pair"].item(seat)
        return self.pairs[first : first + self.records["handles"].item(seat)]

    def slots_in_scope(self, seat: int) -> Array:
        pairs = self.pairs_of(seat)
        slots: Array = pairs["slot"][(pairs["state"] == NEW) | (pairs["state"] == KNOWN)]
        return slots

    def widen(self, seat: int) -> int:
        """Double the room for one seat's pairs, and return it."""
        capacity = max(_FIRST_PAIRS, 2 * int(self.records["capacity"][seat]))
        self.records["capacity"][seat] = capacity
        if self._pairs_used + capacity <= len(self.pairs):
            self._move(seat, self.pairs)
            return capacity
        # Start afresh, which also wins back the room of those that left or moved.
        pairs = np.zeros(2 * int(self.records["capacity"].sum()), PAIR)
        self._pairs_used = 0
        for other in np.flatnonzero(self.records["capacity"]).tolist():
            self._move(other, pairs)
        self.pairs = pairs
        return capacity

    def _move(self, seat: int, pairs: Array) -> None:
        held = self.pairs_of(seat)
        pairs[self._pairs_used : self._pairs_used + len(held)] = held
        self.records["first_pair"][seat] = self._pairs_used
        self._pairs_used += int(self.records["capacity"][seat])

    def pace(self, pulse: int) -> list[int]:
        """Decide who is skipped in this snapshot. Returns those who have stopped acknowledging."""
        stuck, patience = np.empty(len(self.records), np.int64), self._patience_ticks
        count = pace_seats(self.records, pulse, self._most_unacked, patience, stuck)
        return stuck[:count].tolist() if count else []
