"""One place to ask where anything is drawn: clones in the past, a player's own in the present."""

import math
from typing import Any, NamedTuple

import numpy as np

from client_sdk.drawing.tracks import Tracks
from client_sdk.drawing.view_clock import SteppedClock, ViewClock
from client_sdk.prediction.predictor import Predictor
from replication.jit import Array
from replication.netobjects.store import Store
from replication.synctree.table import Table

_FRAME_S = 0.004  # calls closer than this are for one frame, and see one moment


class Pose(NamedTuple):
    """Where to draw: numbers for one entity, or columns for a selection."""

    x: Any
    y: Any
    z: Any
    heading: Any


class Drawing:
    def __init__(self, store: Store, predictor: Predictor | None, is_lockstep: bool) -> None:
        self.frame_s = -math.inf  # when the latest frame was drawn
        self.frame_tick = 0.0
        self._predictor = predictor
        self._clock = (SteppedClock if is_lockstep else ViewClock)(store.schema.tick_hz)
        self._tracks = Tracks(store)

    def note_snapshot(
        self, tick: int, entered: list[int], now_s: float, *, was_held_back: bool
    ) -> None:
        self._clock.note_snapshot(tick, now_s)
        self._tracks.forget(entered)
        self._tracks.note_snapshot(tick, self._clock.tick, was_held_back=was_held_back)

    def note_rest(self, until_tick: int) -> None:
        """Nothing moved from the last snapshot up to this tick, since the world was asleep."""
        self._clock.skip_to(until_tick)
        self._tracks.note_rest(until_tick)

    def poses(self, table: Table, rows: Array, now_s: float) -> Array:
        if now_s - self.frame_s >= _FRAME_S:
            self._clock.advance(now_s)
            self.frame_s, self.frame_tick = now_s, self._clock.tick
        poses = self._tracks.poses_at(table, table.slots[rows], self._clock.tick)
        if (is_held := rows < table.owned).any():
            poses[is_held] = table.reals[np.ix_(table.layout.pose_lanes, rows[is_held])].T
        if self._predictor is not None:
            for entity_id, pose in self._predictor.poses(table, self.frame_s):
                poses[table.ids[rows] == entity_id] = pose
        return poses
