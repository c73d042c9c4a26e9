"""Lag compensation: recent positions, and putting a player's scope back to what they saw."""

import contextlib
import math
from collections import Counter
from collections.abc import Iterator

import numpy as np

from gameplay.engine.rewind_kernels import POSE, VIEW, find_poses_seen, keep_poses, put_poses
from gameplay.engine.session import Session
from replication.jit import Array
from replication.netobjects.inputs import Inputs
from replication.netobjects.poses import period_of_poses
from replication.netobjects.replicator import ScopeRules
from replication.netobjects.seats import Seats
from replication.netobjects.store import Store


class History:
    """A ring of frames, by tick. Each has a pose and an id for every slot."""

    def __init__(
        self,
        store: Store,
        seats: Seats,
        inputs: Inputs,
        rules: ScopeRules,
        rewind_s: float,
        counters: Counter[str],
    ) -> None:
        tick_hz = store.schema.tick_hz
        self._counters = counters
        self._store = store
        self._seats = seats
        self._inputs = inputs
        self._tiers = rules.periods(tick_hz)
        self._most_ticks = rewind_s * tick_hz
        self._placed = [table for table in store.tables if table.layout.is_placed]
        self._traits = np.ones((len(store.tables), 2))
        for layout in (table.layout for table in self._placed):
            period = period_of_poses(layout, tick_hz)
            self._traits[layout.index] = period, layout.teleport_m_s / tick_hz
        self._ids = np.zeros((math.ceil(self._most_ticks) + 1, 0), np.int64)
        self._poses = np.zeros((*self._ids.shape, POSE))
        self._frames = self._newest_tick = 0
        self.seen: Array | None = None  # in a rewind, a mask of slots, with a last that is False

    def record(self, tick: int) -> None:
        """Call this at the end of every tick."""
        if not self._most_ticks:
            return
        if (more := self._store.slots_used - self._ids.shape[1]) > 0:
            more += self._ids.shape[1] // 4
            self._ids = np.pad(self._ids, ((0, 0), (0, more)))
            self._poses = np.pad(self._poses, ((0, 0), (0, more), (0, 0)))
        poses, ids = self._poses[tick % len(self._ids)], self._ids[tick % len(self._ids)]
        ids.fill(0)
        for table in self._placed:
            if count := table.count:
                lanes = table.layout.pose_lanes
                keep_poses(table.reals, lanes, table.slots[:count], table.ids[:count], poses, ids)
        self._frames, self._newest_tick = min(self._frames + 1, len(self._ids)), tick

    def repeat(self, ticks: int) -> None:
        """Nothing moved in this many ticks."""
        if self._frames:
            ring, newest = len(self._ids), self._newest_tick
            later = np.arange(newest + 1, newest + min(ticks, ring) + 1) % ring
            self._poses[later], self._ids[later] = (
                self._poses[newest % ring],
                self._ids[newest % ring],
            )
            self._frames, self._newest_tick = min(self._frames + ticks, ring), newest + ticks

    @contextlib.contextmanager
    def rewind(self, session: Session, tick: int) -> Iterator[None]:
        if not self._most_ticks:
            raise RuntimeError("this game has rewind_s=0, so it keeps no past to rewind to")
        if self.seen is not None:
            raise RuntimeError("the world is rewound already; leave that block first")
        store = self._store
        scope = self._seats.slots_in_scope(session._seat) if session.active else ()
        slots, past = np.array(scope, np.int64), np.empty((len(scope), POSE))
        is_seen, counts = np.zeros(len(store.slots) + 1, np.bool_), np.zeros(len(store.tables), int)
        count = find_poses_seen(
            *(self._view_of(session, tick), store.slots, slots, self._traits, self._tiers),
            *(self._poses, self._ids, is_seen, past, counts),
        )
        slots, past = slots[:count], past[:count]
        tables = [table for table in self._placed if counts[table.layout.index]]

        def put(new: Array) -> Array:
            old = np.empty_like(new)
            for table in tables:
                layout = table.layout
                put_poses(
                    table.reals, layout.pose_lanes, layout.index, store.slots, slots, new, old
                )
            return old

        present, self.seen = put(past), is_seen
        try:
            yield
        finally:
            self.seen = None
            is_written = put(present) != past
        if is_written.any():
            layout = store.tables[store.type_of[slots[is_written.any(axis=1)][0]]].layout
            raise RuntimeError(
                f"{layout.name}.transform was written while it was rewound, and that is undone. "
                "Note who was hit, and move them after the `with` block."
            )

    def _view_of(self, session: Session, tick: int) -> Array:
        mirrored, drawn = self._inputs.view_of(session._seat)
        self._counters["rewinds_cut_short"] += 0 < (drawn or mirrored) < tick - self._most_ticks
        newest, oldest = self._newest_tick, self._newest_tick + 1 - self._frames
        seen = (mirrored or tick) if drawn is None else drawn
        earliest = min(max(tick - self._most_ticks, oldest), newest)
        x, y = (len(self._tiers) and session.viewpoint) or (math.nan, math.nan)
        ticks = oldest, newest, mirrored, drawn is not None, seen, earliest
        return np.array([(session._seat, *ticks, x, y)], VIEW)
