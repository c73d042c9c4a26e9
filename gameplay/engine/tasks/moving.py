"""Carrying out intents, a column at a time."""

import itertools
from dataclasses import dataclass
from typing import Any

import numpy as np

from gameplay.engine.tasks.goals import AWAY, BESIDE, NO_TARGET
from gameplay.engine.tasks.lanes import TaskLanes
from replication.jit import Array
from replication.netobjects.store import Store
from replication.netobjects.structs import ALIVE, NO_SLOT

_CLOSE_M = 1e-6


@dataclass(frozen=True)
class Moves:
    """What a mover is asked for, as a column for each, and the two masks that it answers in."""

    mode: Array  # STILL, TOWARD, AWAY or BESIDE
    x: Array
    y: Array
    has_target: Array  # x and y are an entity's, so they may change at any tick
    speed_m_s: Array
    range_m: Array
    dt_s: Array  # 0 for one that has no time in this tick
    arrived: Array
    lost: Array


def _positions(store: Store, ids: Array) -> tuple[Array, Array]:
    """Where these entities are. NaN for those that are gone, out of scope or have no position."""
    found = map(store.slot_by_id.get, ids.tolist(), itertools.repeat(NO_SLOT))
    slots = np.fromiter(found, np.int64, len(ids))
    types = np.where(
        (slots != NO_SLOT) & (store.state_of[slots] == ALIVE), store.type_of[slots], -1
    )
    x, y = np.full((2, len(ids)), np.nan)
    for index in np.unique(types[types >= 0]).tolist():
        table, is_here = store.tables[index], types == index
        if table.layout.is_placed:
            rows = store.row_of[slots[is_here]]
            x[is_here] = table.reals[table.layout.x_lane, rows]
            y[is_here] = table.reals[table.layout.y_lane, rows]
    return x, y


def moves_of(store: Store, lanes: TaskLanes, dt_s: Any) -> Moves:
    """The intents of the owned rows. One whose target is gone is lost already, and still."""
    table, count = lanes.table, lanes.table.owned
    mode, x, y, speed_m_s, range_m, target = (table.columns[n][:count].copy() for n in lanes.intent)
    times_s, (arrived, lost) = np.full(count, dt_s), np.zeros((2, count), np.bool_)
    has_target = target != NO_TARGET
    if len(rows := np.flatnonzero(has_target & (times_s > 0))):
        ids = table.cells[np.take(lanes.refs, target[rows], mode="clip"), rows]
        x[rows], y[rows] = _positions(store, ids)
        gone = rows[np.isnan(x[rows])]
        lost[gone], mode[gone] = True, 0
    if (most_m_s := getattr(table.layout, "max_speed_m_s", None)) is not None:
        np.minimum(speed_m_s, most_m_s, out=speed_m_s)
    return Moves(mode, x, y, has_target, speed_m_s, range_m, times_s, arrived, lost)


def go_straight(store: Store, lanes: TaskLanes, moves: Moves) -> None:
    layout, columns = lanes.table.layout, lanes.table.columns
    rows = np.flatnonzero((moves.mode != 0) & (moves.dt_s > 0))
    xs, ys = columns[layout.x_lane], columns[layout.y_lane]
    headings = columns[layout.roots["transform"].lanes["heading"].index]
    mode, x, y = moves.mode[rows], xs[rows], ys[rows]
    sign = np.where(mode == AWAY, -1.0, 1.0)
    dx, dy = (moves.x[rows] - x) * sign, (moves.y[rows] - y) * sign
    distance_m = np.sqrt(dx * dx + dy * dy)
    left_m = np.maximum((distance_m - moves.range_m[rows]) * sign, 0)
    step_m = np.minimum((moves.speed_m_s * moves.dt_s)[rows], left_m)
    if len(on_top := np.flatnonzero(distance_m == 0)):  # with no line to flee along, go ahead
        facing = headings[rows[on_top]]
        dx[on_top], dy[on_top], distance_m[on_top] = np.cos(facing), np.sin(facing), 1
    width_m, height_m = store.schema.size_m
    xs[rows] = np.clip(x + dx / distance_m * step_m, 0, width_m)
    ys[rows] = np.clip(y + dy / distance_m * step_m, 0, height_m)
    has_moved = step_m > _CLOSE_M
    headings[rows[has_moved]] = np.arctan2(dy[has_moved], dx[has_moved])
    moves.arrived[rows] = (left_m - step_m <= _CLOSE_M) & (mode != BESIDE)
