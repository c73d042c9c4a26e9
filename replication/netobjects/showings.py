"""Which private nodes of which entities the game has shown to which sessions."""

from collections.abc import Iterable

import numpy as np

from replication.jit import Array

MAX_SHOWINGS = 100_000  # pairs of an entity and a session, in one world
SEAT_SHIFT = 32  # a pair's key is seat << SEAT_SHIFT | slot


class Showings:
    def __init__(self) -> None:
        self.by_slot: dict[int, dict[int, int]] = {}  # then by seat, a mask of nodes
        self.published: Array = np.zeros((0, 2), np.int64)  # rows of (key, mask), by rising key
        self.version = 0  # of `published`
        self._masks: dict[int, int] = {}  # by key
        self._newly_shown: dict[int, int] = {}  # by slot
        self._has_changed = False

    def __len__(self) -> int:
        return len(self._masks)

    def mask_of(self, slot: int, seat: int) -> int:
        return self._masks.get(seat << SEAT_SHIFT | slot, 0)

    def set_mask(self, slot: int, seat: int, mask: int) -> None:
        if mask == (before := self.mask_of(slot, seat)):
            return
        key, seats = seat << SEAT_SHIFT | slot, self.by_slot.setdefault(slot, {})
        self._has_changed = True
        if mask:
            self._masks[key] = seats[seat] = mask
            self._newly_shown[slot] = self._newly_shown.get(slot, 0) | mask & ~before
            return
        del self._masks[key], seats[seat]
        if not seats:
            del self.by_slot[slot]
            self._newly_shown.pop(slot, None)

    def forget_slots(self, slots: Iterable[int]) -> None:
        for slot in slots if self.by_slot else ():
            for seat in list(self.by_slot.get(slot, ())):
                self.set_mask(slot, seat, 0)

    def forget_seat(self, seat: int) -> None:
        """It takes effect at once, since the seat may be taken again before the next snapshot."""
        for slot in [slot for slot, seats in self.by_slot.items() if seat in seats]:
            self.set_mask(slot, seat, 0)
        self.published = self.published[self.published[:, 0] >> SEAT_SHIFT != seat]

    def publish(self, slots: Array) -> dict[int, int]:
        """Let the kernels see the changes. Returns by slot the nodes that have a new viewer."""
        if not self._has_changed:
            return {}
        keys = np.fromiter(self._masks, np.int64, len(self))
        masks = np.fromiter(self._masks.values(), np.int64, len(self))
        self.published = np.column_stack([keys, masks])[np.argsort(keys)]
        slots["is_shown"] = False
        slots["is_shown"][keys & (1 << SEAT_SHIFT) - 1] = True
        newly_shown, self._newly_shown, self._has_changed = self._newly_shown, {}, False
        self.version += 1
        return newly_shown
