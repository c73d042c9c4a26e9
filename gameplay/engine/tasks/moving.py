"""Carrying out intents, a column at a time."""

import itertools

import numpy as np

from gameplay.engine.tasks.goals import AWAY, BESIDE, NO_TARGET
from gameplay.engine.tasks.lanes import TaskLanes
from replication.jit import Array
from replication.netobjects.store import Store
from replication.netobjects.structs import ALIVE, NO_SLOT

_CLOSE_M = 1e-6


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


def carry_out(store: Store, lanes: TaskLanes, dt_s: float) -> list[tuple[int, bool]]:
    """Move the owned rows. Returns (id, whether its target is lost) for each move that ended."""
    table = lanes.table
    layout, columns = table.layout, table.columns
    modes = columns[lanes.intent[0]][: table.owned]
    if not layout.is_placed or not modes.any():
        return []
    rows = np.flatnonzero(modes != 0)
    mode, to_x, to_y, speed_m_s, range_m, target = (columns[n][rows] for n in lanes.intent)
    if len(chasing := np.flatnonzero(target != NO_TARGET)):
        ids = table.cells[np.take(lanes.refs, target[chasing], mode="clip"), rows[chasing]]
        to_x[chasing], to_y[chasing] = _positions(store, ids)
    if (most_m_s := getattr(layout, "max_speed_m_s", None)) is not None:
        speed_m_s = np.minimum(speed_m_s, most_m_s)

    xs, ys = columns[layout.x_lane], columns[layout.y_lane]
    headings = columns[layout.roots["transform"].lanes["heading"].index]
    x, y = xs[rows], ys[rows]
    is_lost = np.isnan(to_x)
    sign = np.where(mode == AWAY, -1.0, 1.0)
    dx, dy = np.where(is_lost, 0, to_x - x) * sign, np.where(is_lost, 0, to_y - y) * sign
    distance_m = np.sqrt(dx * dx + dy * dy)
    left_m = np.where(is_lost, 0, np.maximum((distance_m - range_m) * sign, 0))
    step_m = np.minimum(speed_m_s * dt_s, left_m)
    if len(on_top := np.flatnonzero(distance_m == 0)):  # with no line to flee along, go ahead
        facing = headings[rows[on_top]]
        dx[on_top], dy[on_top], distance_m[on_top] = np.cos(facing), np.sin(facing), 1
    width_m, height_m = store.schema.size_m
    xs[rows] = np.clip(x + dx / distance_m * step_m, 0, width_m)
    ys[rows] = np.clip(y + dy / distance_m * step_m, 0, height_m)
    has_moved = step_m > _CLOSE_M
    headings[rows[has_moved]] = np.arctan2(dy[has_moved], dx[has_moved])
    has_ended = is_lost | ((left_m - step_m <= _CLOSE_M) & (mode != BESIDE))
    return list(zip(table.ids[rows[has_ended]].tolist(), is_lost[has_ended].tolist(), strict=True))
