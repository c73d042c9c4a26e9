"""Lag compensation: recent positions, and putting a player's scope back to what they saw."""

import contextlib
import math
from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from gameplay.engine.session import Session
from replication.jit import Array
from replication.netobjects.inputs import Inputs
from replication.netobjects.poses import blend, period_of_poses
from replication.netobjects.replicator import ScopeRules
from replication.netobjects.seats import Seats
from replication.netobjects.store import Store
from replication.netobjects.structs import ALIVE
from replication.synctree.table import Table


class _Order:
    """The ids of a table's rows. Ticks in which no row came, went or moved share one."""

    def __init__(self, table: Table) -> None:
        self.version = table.version, table.count
        self.ids = table.ids[: table.count].copy()
        self._sorter: Array | None = None

    def find(self, ids: Array, rows_now: Array) -> tuple[Array, Array]:
        """Each id's row at that time, and whether it had one."""
        rows = np.minimum(rows_now, len(self.ids) - 1)
        if (has_moved := self.ids[rows] != ids).any():
            if self._sorter is None:
                self._sorter = np.argsort(self.ids, kind="stable")
            at = np.searchsorted(self.ids, ids[has_moved], sorter=self._sorter)
            rows[has_moved] = self._sorter[np.minimum(at, len(self.ids) - 1)]
        return rows, self.ids[rows] == ids


_Frame = dict[int, tuple[_Order, Array]]  # by type, with a line for each part of a pose


@dataclass(frozen=True)
class _Moved:
    table: Table
    slots: Array
    present: Array
    past: Array


class History:
    def __init__(
        self,
        store: Store,
        seats: Seats,
        inputs: Inputs,
        rules: ScopeRules,
        rewind_s: float,
        counters: Counter[str],
    ) -> None:
        self._counters = counters
        self._store = store
        self._seats = seats
        self._inputs = inputs
        self._tiers = rules.periods(store.schema.tick_hz)
        self._most_ticks = rewind_s * store.schema.tick_hz
        self._placed = [table for table in store.tables if table.layout.is_placed]
        self._frames: deque[_Frame] = deque(maxlen=math.ceil(self._most_ticks) + 1)
        self._newest_tick = 0
        self.seen: dict[int, Array] | None = None  # in a rewind, the ids of each placed type

    def record(self, tick: int) -> None:
        """Call this at the end of every tick."""
        if not self._most_ticks:
            return
        before, frame = self._frames[-1] if self._frames else {}, {}
        for table in self._placed:
            if table.count:
                order, _ = before.get(table.layout.index, (None, None))
                if order is None or order.version != (table.version, table.count):
                    order = _Order(table)
                poses = table.reals[table.layout.pose_lanes, : table.count]
                frame[table.layout.index] = order, poses
        self._frames.append(frame)
        self._newest_tick = tick

    def repeat(self, ticks: int) -> None:
        """Nothing moved in this many ticks."""
        if self._frames:
            self._frames.extend([self._frames[-1]] * min(ticks, math.ceil(self._most_ticks)))
            self._newest_tick += ticks

    @contextlib.contextmanager
    def rewind(self, session: Session, tick: int) -> Iterator[None]:
        if not self._most_ticks:
            raise RuntimeError("this game has rewind_s=0, so it keeps no past to rewind to")
        if self.seen is not None:
            raise RuntimeError("the world is rewound already; leave that block first")
        mirrored, drawn = self._inputs.view_of(session._seat)
        self._counters["rewinds_cut_short"] += 0 < (drawn or mirrored) < tick - self._most_ticks
        store, moved, seen = self._store, [], {}
        slots = self._seats.slots_in_scope(session._seat) if session.active else np.zeros(0, int)
        records = store.slots[slots]
        is_own = (records["seat"] == session._seat) | (records["holder"] == session._seat)
        own_ids, slots = records["id"][is_own], slots[~is_own & (records["state"] == ALIVE)]
        for table in self._placed:
            of_type = slots[store.type_of[slots] == table.layout.index]
            past, was_there = self._poses_seen(table, of_type, session, tick)
            rows = store.row_of[of_type[was_there]]
            cells = np.ix_(table.layout.pose_lanes, rows)
            moved.append(_Moved(table, of_type[was_there], table.reals[cells], past[was_there].T))
            seen[table.layout.index] = np.concatenate([table.ids[rows], own_ids])
        for each in moved:
            each.table.reals[self._cells_of(each)] = each.past
        self.seen = seen
        try:
            yield
        finally:
            self.seen = None
            written = [m for m in moved if (m.table.reals[self._cells_of(m)] != m.past).any()]
            for each in moved:
                each.table.reals[self._cells_of(each)] = each.present
        for each in written:
            raise RuntimeError(
                f"{each.table.layout.name}.transform was written while it was rewound, and that "
                "is undone. Note who was hit, and move them after the `with` block."
            )

    def _cells_of(self, moved: _Moved) -> tuple[Array, ...]:
        return np.ix_(moved.table.layout.pose_lanes, self._store.row_of[moved.slots])

    def _poses_seen(
        self, table: Table, slots: Array, session: Session, tick: int
    ) -> tuple[Array, Array]:
        """A pose for each slot, and whether the entity was there to be seen."""
        store, layout = self._store, table.layout
        poses, was_there = np.zeros((len(slots), 4)), np.zeros(len(slots), np.bool_)
        if not len(slots) or not self._frames:
            return poses, was_there
        mirrored, drawn = self._inputs.view_of(session._seat)
        seen_tick = (mirrored or tick) if drawn is None else drawn
        lags = np.zeros(len(slots)) if drawn is None else self._lags(table, slots, session)
        oldest_tick = self._newest_tick + 1 - len(self._frames)
        earliest = min(max(tick - self._most_ticks, oldest_tick), self._newest_tick)
        rows, ids = store.row_of[slots], store.slots["id"][slots]
        for lag in np.unique(lags).tolist():
            at = min(max(seen_tick - lag, earliest), self._newest_tick) - oldest_tick
            some = lags == lag
            start, had_start = self._poses_in(math.floor(at), table, ids[some], rows[some])
            end, had_end = self._poses_in(math.ceil(at), table, ids[some], rows[some])
            # A client draws a newcomer where it first appeared, until its view gets that far.
            for later in range(math.ceil(at) + 1, mirrored + 1 - oldest_tick):
                if had_end.all():
                    break
                first, had_first = self._poses_in(later, table, ids[some], rows[some])
                end[~had_end], had_end = first[~had_end], had_end | had_first
            start[~had_start] = end[~had_start]
            teleport_m = layout.teleport_m_s / store.schema.tick_hz
            poses[some], was_there[some] = blend(start, end, at % 1, teleport_m), had_end
        return poses, was_there

    def _lags(self, table: Table, slots: Array, session: Session) -> Array:
        """A client draws what is sent every n ticks n - 1 ticks further back."""
        periods = np.full(len(slots), period_of_poses(table.layout, self._store.schema.tick_hz))
        if len(self._tiers) and (viewpoint := session.viewpoint) is not None:
            records = self._store.slots[slots]
            distance_m = np.hypot(records["x"] - viewpoint[0], records["y"] - viewpoint[1])
            tiers = np.searchsorted(self._tiers[:, 0], distance_m)
            periods = np.maximum(periods, np.append(1, self._tiers[:, 1])[tiers])
        return np.asarray(periods - 1)

    def _poses_in(self, frame: int, table: Table, ids: Array, rows: Array) -> tuple[Array, Array]:
        if (kept := self._frames[frame].get(table.layout.index)) is None:
            return np.zeros((len(ids), 4)), np.zeros(len(ids), np.bool_)
        order, poses = kept
        rows_then, was_there = order.find(ids, rows)
        return poses[:, rows_then].T, was_there
