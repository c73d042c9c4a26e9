"""Who knows whom. A mind has room for so many, and the one who matters least gives way."""

from typing import NamedTuple

import numpy as np

from gameplay.minds.state.columns import LONG_AGO_S
from gameplay.sky.calendar import HOUR_S
from replication.jit import Array

ACQUAINTANCES = 64
CLOSE = 0.8
FRIEND = 0.3
LIKING, TRUST, HOPE, DEBT, CREDIT, MET_S, MEETINGS, HELPED_S, SEEN_S, IS_NOTABLE = range(10)
_STRANGER = (0, 0, 0.5, 0, 0, LONG_AGO_S, 0, LONG_AGO_S, LONG_AGO_S, 0)


class Relationship(NamedTuple):
    """What a mind makes of a person. `liking` and `trust` are from -1 to 1.

    `hope` is how likely it thinks that asking them will pay, and `debt` is what it owes them. They
    have met `meetings` times, the last at `met_s` on the society's clock.
    """

    who: int
    name: str
    liking: float = 0.0
    trust: float = 0.0
    hope: float = 0.5
    debt: float = 0.0
    meetings: int = 0
    met_s: float | None = None

    @property
    def is_close(self) -> bool:
        """Whether its liking is above 0.8, where credit and secrets begin."""
        return self.liking > CLOSE


class Bonds:
    def __init__(self) -> None:
        self.who = np.zeros((0, ACQUAINTANCES), np.int64)
        self.table = np.zeros((0, ACQUAINTANCES, len(_STRANGER)))
        self.slots: list[dict[int, int]] = []

    def grow(self, count: int) -> None:
        self.who = np.concatenate([self.who, np.zeros((count, ACQUAINTANCES), np.int64)])
        self.table = np.concatenate([self.table, np.zeros((count, *self.table.shape[1:]))])
        self.slots += [{} for _ in range(count)]

    def find(self, mind: int, who: int) -> Array | None:
        slot = self.slots[mind].get(who)
        return None if slot is None else self.table[mind, slot]

    def bond(self, mind: int, who: int, now_s: float) -> Array:
        """Its row of the table, to read and write. A stranger gets one."""
        slots = self.slots[mind]
        if (slot := slots.get(who)) is None:
            if (slot := len(slots)) == ACQUAINTANCES:
                del slots[self.who.item(mind, slot := self._least(mind, now_s))]
            slots[who], self.who[mind, slot], self.table[mind, slot] = slot, who, _STRANGER
        bond: Array = self.table[mind, slot]
        bond[SEEN_S] = now_s
        return bond

    def _least(self, mind: int, now_s: float) -> int:
        bonds = self.table[mind]
        worth = np.abs(bonds[:, [LIKING, TRUST, DEBT]]).sum(1) + 10 * bonds[:, IS_NOTABLE]
        worth += np.abs(bonds[:, HOPE] - _STRANGER[HOPE])  # or a miser would be asked afresh
        return int((worth + 0.05 / (1 + (now_s - bonds[:, SEEN_S]) / HOUR_S)).argmin())

    def liking(self, mind: int, who: int) -> float:
        slot = self.slots[mind].get(who)
        return 0.0 if slot is None else float(self.table.item(mind, slot, LIKING))

    def describe(self, mind: int, who: int, name: str) -> Relationship:
        if (bond := self.find(mind, who)) is None:
            return Relationship(who, name)
        liking, trust, hope, debt, _, met_s, meetings = bond[:HELPED_S].tolist()
        met_s = met_s if meetings else None
        return Relationship(who, name, liking, trust, hope, debt, int(meetings), met_s)

    def restore(self, who: Array, table: Array) -> None:
        self.who, self.table = who, table
        self.slots = [{it: n for n, it in enumerate(row) if it} for row in who.tolist()]
