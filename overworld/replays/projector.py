"""Making a store hold what a picture shows: a reader's mirror, or a world that is served."""

import numpy as np

from overworld.replays.pictures import Picture, Sheet, among, empty_picture, values_of
from replication.authority.roles import GRANTED_LANE
from replication.jit import Array
from replication.netobjects.store import Store
from replication.netobjects.visibility import Visibility
from replication.synctree.layout import Lane
from replication.synctree.table import Table


class Projector:
    """The store starts empty, and nothing else writes to it."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._shown = empty_picture(store.schema)

    def show(self, picture: Picture) -> None:
        store = self._store
        changed = [
            (table, old, new)
            for table, old, new in zip(store.tables, self._shown, picture, strict=True)
            if old is not new
        ]
        for table, old, new in changed:
            table.recall_columns()
            if old.ids is not new.ids:
                is_gone = ~among(table.ids[: table.count], new.ids)
                store.kill(table, table.slots[: table.count][is_gone].tolist())
        store.tasks.forget_dying()
        store.flush()
        if store.is_mirror:
            store.release()
        for table, old, new in changed:
            self._fill(table, old, new)
        self._shown = picture

    def _fill(self, table: Table, old: Sheet, new: Sheet) -> None:
        store, is_same = self._store, old.ids is new.ids
        if not is_same and len(ids := new.ids[~among(new.ids, old.ids)]):
            added = store.add(table, ids.tolist(), owned=not store.is_mirror)
            if not store.is_mirror:
                store.set_visibility(table, table.slots[added], Visibility())
        rows = np.argsort(table.ids[: table.count], kind="stable")
        for lane in table.layout.lanes:
            steps = new.steps[lane.index]
            if lane.index == GRANTED_LANE or (is_same and steps is old.steps[lane.index]):
                continue
            if lane.field.is_variable:
                _set_objects(table, lane, rows, old, new)
            else:
                table.columns[lane.index][rows] = values_of(lane.field, steps)


def _set_objects(table: Table, lane: Lane, rows: Array, old: Sheet, new: Sheet) -> None:
    was_here, values = among(new.ids, old.ids), new.objects[lane.index]
    for row, value in zip(rows[~was_here].tolist(), values[~was_here], strict=True):
        table.replace_object(lane, row, value)
    old_stamps = old.steps[lane.index][among(old.ids, new.ids)]
    changed = np.flatnonzero(was_here)[new.steps[lane.index][was_here] != old_stamps]
    for row, value in zip(rows[changed].tolist(), values[changed], strict=True):
        table.set_object(lane, row, value)
