"""Each clone's recent poses, and its pose at any tick between them."""

import math

import numpy as np

from replication.jit import Array
from replication.netobjects.poses import blend, period_of_poses
from replication.netobjects.store import Store
from replication.synctree.pool import doubled
from replication.synctree.table import Table

_KEPT_S = 0.6
_LONGEST_GAP_S = 2.0
_LAG_CHANGE = 0.25  # ticks per tick


class Tracks:
    """A snapshot says nothing of an entity that is still, and nothing of one that it holds back.
    The entity's own rate, its last gap and the HELD_BACK flag tell the two apart.
    """

    def __init__(self, store: Store) -> None:
        self._store = store
        self._tick_hz = store.schema.tick_hz
        kept = math.ceil(_KEPT_S * self._tick_hz) + 2
        self._tracks = np.zeros(
            0,
            [
                ("id", "i8"),
                ("ticks", "f8", kept),  # the newest last
                ("poses", "f8", (kept, 4)),
                ("gap", "f8"),  # ticks between its last two changes
                ("span", "f8"),  # how many of them it is taken to have moved in
                ("lag", "f8"),  # how much further back it was drawn at `lag_at`
                ("lag_at", "f8"),
            ],
        )
        self._tick = 0
        self._held_back_tick = -math.inf

    def note_snapshot(self, tick: int, view_tick: float, *, was_held_back: bool) -> None:
        if len(self._tracks) < len(self._store.slots):
            self._tracks = doubled(self._tracks, len(self._store.slots))
        for table in self._store.tables:
            if table.layout.is_placed and table.count:
                self._note(table, tick, view_tick)
        self._tick = tick
        if was_held_back:
            self._held_back_tick = tick

    def note_rest(self, until_tick: int) -> None:
        self._tick = max(self._tick, until_tick)

    def _note(self, table: Table, tick: int, view_tick: float) -> None:
        tracks, period = self._tracks, period_of_poses(table.layout, self._tick_hz)
        slots, ids = table.slots[: table.count], table.ids[: table.count]
        poses = table.reals[table.layout.pose_lanes, : table.count].T
        if (is_new := tracks["id"][slots] != ids).any():
            new = slots[is_new]
            tracks["id"][new], tracks["ticks"][new] = ids[is_new], tick
            tracks["poses"][new] = poses[is_new, None]
            tracks["gap"][new] = tracks["span"][new] = period
            tracks["lag"][new], tracks["lag_at"][new] = period - 1, view_tick
        has_moved = (tracks["poses"][slots, -1] != poses).any(axis=1)
        slots, poses = slots[has_moved], poses[has_moved]
        last, last_gap = tracks["ticks"][slots, -1], tracks["gap"][slots]
        longest = np.where(self._held_back_tick > last, _LONGEST_GAP_S * self._tick_hz, 1)
        gap = np.clip(self._tick - last + 1, 1, np.maximum(longest, period))
        span = np.minimum(gap, np.maximum(period, np.where(last_gap > 1, 2 * last_gap, 1)))
        tracks["lag"][slots], tracks["lag_at"][slots] = self._lags(slots, view_tick), view_tick
        tracks["gap"][slots], tracks["span"][slots] = gap, span
        start = self._tick + 1 - span
        if (had_rested := start > last).any():
            rested = slots[had_rested]
            self._push(rested, start[had_rested], tracks["poses"][rested, -1])
        self._push(slots, np.full(len(slots), tick), poses)

    def forget(self, slots: list[int]) -> None:
        """These have just come into scope, so what is kept of them is from another visit."""
        self._tracks["id"][[slot for slot in slots if slot < len(self._tracks)]] = 0

    def _push(self, slots: Array, ticks: Array, poses: Array) -> None:
        for kept, newest in (self._tracks["ticks"], ticks), (self._tracks["poses"], poses):
            kept[slots, :-1] = kept[slots, 1:]
            kept[slots, -1] = newest

    def _lags(self, slots: Array, view_tick: float) -> Array:
        tracks = self._tracks
        lag, most = tracks["lag"][slots], _LAG_CHANGE * (view_tick - tracks["lag_at"][slots])
        return np.asarray(lag + np.clip(tracks["span"][slots] - 1 - lag, -most, most))

    def poses_at(self, table: Table, slots: Array, view_tick: float) -> Array:
        ticks, poses = self._tracks["ticks"][slots], self._tracks["poses"]
        at = view_tick - self._lags(slots, view_tick)
        # Past its newest pose it goes on only while no snapshot could have shown that it stopped.
        has_stopped = ticks[:, -1] + self._tracks["span"][slots] <= self._tick
        at = np.where(has_stopped | (view_tick <= self._tick), np.minimum(at, ticks[:, -1]), at)
        end = np.clip((ticks <= at[:, None]).sum(axis=1), 1, ticks.shape[1] - 1)
        each = np.arange(len(slots))
        start_tick, length = ticks[each, end - 1], ticks[each, end] - ticks[each, end - 1]
        share = np.where(length > 0, np.maximum(at - start_tick, 0) / np.maximum(length, 1), 1)
        teleport_m = table.layout.teleport_m_s * length / self._tick_hz
        return blend(poses[slots, end - 1], poses[slots, end], share, teleport_m)
