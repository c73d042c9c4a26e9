"""What a client has written to the entities that it holds, as an upload carries it."""

from collections import defaultdict
from typing import Any

import numpy as np

from gameplay.engine.guard import Guard
from replication.authority.roles import NotAuthority
from replication.jit import Array
from replication.netobjects.handover import uploaded_lines, writable_lanes
from replication.synctree.layout import Lane
from replication.synctree.quantising import lane_record, quantise_column
from replication.synctree.table import Table


class Changes:
    """Finds them for one table, by comparing its owned rows with what was last sent up."""

    def __init__(self, table: Table, set_aside: dict[int, dict[int, Any]], guard: Guard) -> None:
        self._table = table
        self._set_aside = set_aside
        self._guard = guard
        self._lanes = table.layout.game_lanes
        self._values = slice(self._lanes[0].index if self._lanes else 0, len(table.layout.lanes))
        self._ranges = {lane: lane_record(lane.field)[2:4] for lane in writable_lanes(table.layout)}
        # By id, the values of variable size as they were granted, or a container as last sent up
        self._known: dict[int, dict[int, Any]] = {}

    def note_granted(self, row: int) -> None:
        table = self._table
        self._note_as_sent(row)
        self._known[table.ids.item(row)] = table.objects_of(row)

    def forget(self, entity_id: int) -> None:
        del self._known[entity_id]

    def _note_as_sent(self, rows: int | slice) -> None:
        cells = self._table.cells
        cells[uploaded_lines(self._table), rows] = cells[self._values, rows][: len(self._lanes)]

    def take(self) -> dict[int, dict[int, Any]]:
        """By entity's id, the new value of each lane that changed."""
        table, found = self._table, defaultdict[int, dict[int, Any]](dict)
        sent = table.cells[uploaded_lines(table), : table.owned]
        is_changed = table.cells[self._values, : table.owned][: len(self._lanes)] != sent
        for line in np.flatnonzero(is_changed.any(axis=1)).tolist():
            lane, rows = self._lanes[line], np.flatnonzero(is_changed[line])
            if lane not in self._ranges:
                self._undo(lane, rows, sent[line])
                continue
            if lane.field.is_container:
                values = [self._take_edits(lane, row) for row in rows.tolist()]
            elif lane.field.is_variable:
                values = table.objects[lane.index][rows].tolist()
            else:
                values = quantise_column(lane.field, self._mend(lane, rows, sent[line])).tolist()
            for entity_id, value in zip(table.ids[rows].tolist(), values, strict=True):
                found[entity_id][lane.index] = value
        if found:
            self._note_as_sent(slice(0, table.owned))
        return found

    def _take_edits(self, lane: Lane, row: int) -> Any:
        field: Any = lane.field
        known = self._known[self._table.ids.item(row)]
        old, known[lane.index] = known[lane.index], self._table.objects[lane.index][row]
        return field.edits(old.as_sent(), known[lane.index].as_sent())

    def _undo(self, lane: Lane, rows: Array, sent: Array) -> None:
        table = self._table
        table.cells[lane.index, rows] = sent[rows]
        source = self._set_aside if table.layout.grantable_mask >> lane.node & 1 else self._known
        for row in rows.tolist() if lane.field.is_variable else ():
            table.objects[lane.index][row] = source[table.ids.item(row)][lane.index]
        problem = f"{lane.label} is written only by the server, and this is a client"
        self._guard.report("a portable system or task", NotAuthority(problem))

    def _mend(self, lane: Lane, rows: Array, sent: Array) -> Array:
        """Treat bad values as the server would its own, or it would take them for cheating."""
        column, (low, high) = self._table.columns[lane.index], self._ranges[lane]
        values: Array = column[rows]
        if np.isfinite(values).all() and low <= values.min() and values.max() <= high:
            return values
        if len(lost := rows[~np.isfinite(values)]):
            self._table.cells[lane.index, lost] = sent[lost]
        if len(lost) or not lane.field.clamp:
            self._guard.warn("bad_values", lane.label, "out of range or NaN, and mended")
        column[rows] = np.clip(column[rows], low, high)
        return np.asarray(column[rows])
