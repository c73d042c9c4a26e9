"""The game's say in when a type's tasks run, and in how their moves are carried out."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from gameplay.engine.tasks.lanes import TaskLanes
from gameplay.engine.tasks.moving import go_straight, moves_of
from gameplay.engine.tasks.task import AT_ONCE
from replication.jit import Array
from replication.netobjects.selection import Selection
from replication.synctree.nodes import Node


class Delegates:
    """For one type with tasks, its `task_pacer` and its `task_mover`, if it has them."""

    def __init__(self, world: Any, lanes: TaskLanes) -> None:
        self._world, self._lanes, self._table = world, lanes, lanes.table
        self._pacer = self._pick(world._game._task_pacers)
        self._mover = self._pick(world._game._task_movers)

    def _pick(self, hooks: Mapping[type[Node], Callable[..., Any]]) -> Callable[..., Any] | None:
        fitting = (hook for node, hook in hooks.items() if self._table.layout.has_node(node))
        return next(fitting, None)

    def _rows(self, rows: slice | Array) -> Selection[Any]:
        return Selection(self._world._store, self._table, rows)

    def waking(self, now_tick: int) -> list[int]:
        """The ids of those whose tasks wake now. One that was just started waits for no turn."""
        table = self._table
        if not table.owned:
            return []
        wakes = table.cells[self._lanes.wake_tick, : table.owned]
        rows = ((wakes > 0) & (wakes <= now_tick)).nonzero()[0]
        if self._pacer is not None and len(rows):
            is_active, is_due, _ = self._pacer(self._world, self._rows(rows))
            rows = rows[is_active & (is_due | (wakes[rows] == AT_ONCE))]
        ids: list[int] = table.ids[rows].tolist()
        return ids

    def is_active(self, row: int) -> bool:
        if self._pacer is None:
            return True
        return bool(self._pacer(self._world, self._rows(slice(row, row + 1)))[0][0])

    def move(self, dt_s: float) -> list[tuple[int, bool]]:
        """Move the owned rows. Returns (id, whether it is lost) for each move that ended."""
        world, lanes, table = self._world, self._lanes, self._table
        count = table.owned
        if not (table.layout.is_placed and np.count_nonzero(table.cells[lanes.intent[0], :count])):
            return []
        owned = self._rows(slice(0, count))
        if self._pacer is None:
            times_s, is_due = np.full(count, dt_s), np.ones(count, np.bool_)
        else:
            is_active, is_due, ticks = self._pacer(world, owned)
            times_s, is_due = np.where(is_active, ticks * dt_s, 0.0), is_active & is_due
        ids, moves = owned.ids, moves_of(world._store, lanes, times_s, is_due)
        if self._mover is None:
            go_straight(world._store, lanes, moves)
        else:
            self._mover(world, owned, moves)
        ended = (moves.arrived | moves.lost).nonzero()[0].tolist()
        return [(ids.item(row), moves.lost.item(row)) for row in ended]
