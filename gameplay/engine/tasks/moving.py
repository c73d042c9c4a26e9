"""Carrying out intents, a column at a time."""

import itertools
from typing import Any, NamedTuple

import numpy as np

from gameplay.engine.sheets import positions
from gameplay.engine.tasks.goals import AWAY, BESIDE, NO_TARGET
from gameplay.engine.tasks.lanes import TaskLanes
from replication.jit import Array
from replication.netobjects.store import Store
from replication.netobjects.structs import NO_SLOT

_CLOSE_M = 1e-6


class Moves(NamedTuple):
    """What a mover is asked for, as a column for each, and the two masks that it answers in."""

    mode: Array  # STILL, TOWARD, AWAY or BESIDE
    x: Array
    y: Array
    z: Array  # of a target; 0 for a point
    has_target: Array  # x and y are an entity's, so they may change at any tick
    speed_m_s: Array
    range_m: Array
    dt_s: Array  # 0 for one that has no time in this tick
    is_due: Array  # as the pacer said
    arrived: Array
    lost: Array


def moves_of(store: Store, lanes: TaskLanes, dt_s: Array, is_due: Array) -> Moves:
    """The intents of the owned rows. One whose target is gone is lost already, and still."""
    table, count = lanes.table, lanes.table.owned
    cells = table.cells[lanes.intent_lines, :count]
    reals, masks = cells.view(np.float64), np.zeros((2, count), np.bool_)
    moves = Moves(
        cells[0], reals[1], reals[2], np.zeros(count), cells[5] != NO_TARGET, reals[3], reals[4],
        dt_s, is_due, masks[0], masks[1],
    )  # fmt: skip
    if len(rows := moves.has_target.nonzero()[0]) and len(rows := rows[dt_s[rows] > 0]):
        ids: Any = table.cells[lanes.ref_lines.take(cells[5, rows], mode="clip"), rows].tolist()
        slots = map(store.slot_by_id.get, ids, itertools.repeat(NO_SLOT))
        found = positions(store, np.fromiter(slots, np.int64, len(ids)), "xyz")
        moves.x[rows], moves.y[rows], moves.z[rows] = found
        if len(gone := rows[np.isnan(found[0])]):
            moves.lost[gone], moves.mode[gone] = True, 0
    if (most_m_s := getattr(table.layout, "max_speed_m_s", None)) is not None:
        np.minimum(moves.speed_m_s, most_m_s, out=moves.speed_m_s)
    return moves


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
