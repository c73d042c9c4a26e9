"""Putting saved entities in a new world's tables, with their ids and in their order."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from gameplay.engine.engine import Engine
from gameplay.engine.errors import SaveError
from gameplay.engine.saving.document import WORLD, SavedType, rows_of
from gameplay.engine.saving.fitting import Fitter, check_written, refuse_missing
from gameplay.engine.saving.task_trees import Tree, TreeWriter
from gameplay.engine.tasks.reading import Malformed, Reading
from replication.authority.roles import CONTROLLER_LANE, EPOCH_LANE
from replication.netobjects.schema import STATE_TYPE
from replication.netobjects.visibility import Visibility
from replication.synctree.containers import Container
from replication.synctree.contents import Contents
from replication.synctree.fields import Data, Enum, Field, Ref
from replication.synctree.frozen import freeze
from replication.synctree.layout import Lane
from replication.synctree.table import Table


def _is_as_saved(field: Field[Any], saved: dict[str, Any]) -> bool:
    if isinstance(field, Container) and not all(f.saved for f in field.shape.fields.values()):
        return False
    return field.describe() | {"default": None} == saved | {"default": None}


class Filler:
    """A column whose field has not changed is copied whole. Any other goes value by value."""

    def __init__(
        self, engine: Engine, fitter: Fitter, trees: TreeWriter, *, keeps_trees: bool
    ) -> None:
        self._engine, self._store = engine, engine.store
        self._fitter = fitter
        self._trees = trees
        self._keeps_trees = keeps_trees

    def fill(self, saved: SavedType, teams: list[Any]) -> None:
        store, kind = self._store, saved.kind
        is_state = kind.name == WORLD and saved.about["name"] == STATE_TYPE
        name = STATE_TYPE if is_state else kind.name
        if kind.is_dropped:
            return
        if name not in store.schema.entities:
            refuse_missing("state of" if is_state else "entity type", kind.name)
        if not store.schema.entities[name]._is_saved:
            return
        table = store.table_of(name)
        rows = store.add(table, saved.own["id"].tolist(), owned=True)
        table.cells[CONTROLLER_LANE, rows] = saved.own["controller"]
        # Those that were lent are the server's again, which is a change of authority.
        was_lent = np.arange(saved.count) >= saved.about["owned"]
        table.cells[EPOCH_LANE, rows] = saved.own["epoch"] + was_lent
        self._set_visibility(table, rows, saved, teams)
        self._fill_fields(table, rows, saved)
        self._check_tasks(table, rows)
        dying = rows.start + np.array(saved.about["dying"], np.int64)
        store.kill(table, table.slots[dying].tolist())

    def _set_visibility(
        self, table: Table, rows: slice, saved: SavedType, teams: list[Any]
    ) -> None:
        own, usual = saved.own, Visibility(**saved.about["visibility"])
        codes = own["always"] | own["hidden"] << 1 | own.get("team", 0) << 2
        for code in np.unique(codes).tolist():
            rule = Visibility(always=bool(code & 1), hidden=bool(code & 2), team=teams[code >> 2])
            if rule == usual:  # so it follows a change to its type's
                rule = self._store.schema.classes[table.layout.index]._visibility
            self._store.set_visibility(table, table.slots[rows][codes == code], rule)

    def _fill_fields(self, table: Table, rows: slice, saved: SavedType) -> None:
        lanes = {lane.path: lane for lane in table.layout.game_lanes}
        check_written(saved.kind, {path: lane.field for path, lane in lanes.items()})
        in_rows = saved.kind.rows
        for path in [key for key in in_rows[0] if key != "id"] if in_rows else saved.columns:
            if (lane := lanes.get(path)) is None:
                self._fitter.note_removed(f"{saved.kind.name}.{path}", saved.count)
            elif not lane.field.saved:
                continue
            elif saved.is_in_rows:
                self._fit(table, rows, lane, [row[path] for row in in_rows])
            elif self._can_copy(table, lane, saved):
                self._copy(table, rows, lane, saved.columns[path])
            elif (saved.about["fields"][path]["kind"] == Ref.kind) != isinstance(lane.field, Ref):
                raise SaveError(
                    f"{lane.label} has changed to or from a Ref. Declare a save_migration with "
                    f"old.convert({lane.label!r}, ...)"
                )
            else:
                self._fit(table, rows, lane, saved.plain(path))

    def _can_copy(self, table: Table, lane: Lane, saved: SavedType) -> bool:
        if lane.path in saved.tree_paths:
            tasks = self._engine.tasks.lanes.get(table.layout.index)
            channels = saved.about["tasks"]["channels"]
            return self._keeps_trees and tasks is not None and tasks.channels == channels
        return _is_as_saved(lane.field, saved.about["fields"][lane.path])

    def _copy(self, table: Table, rows: slice, lane: Lane, column: Any) -> None:
        field = lane.field
        if isinstance(field, Container):
            column = (Contents(field.shape, rows_of(each)) for each in column)
        elif isinstance(field, Data):
            column = (freeze(each, lane.label) for each in column)
        if field.is_variable:
            self._set_objects(table, rows, lane, column)
        else:
            table.cells[lane.index, rows] = column

    def _fit(self, table: Table, rows: slice, lane: Lane, column: list[Any]) -> None:
        field, tasks = lane.field, self._engine.tasks.lanes.get(table.layout.index)
        if tasks is not None and lane in (tasks.shown, tasks.hidden):
            if not all(isinstance(tree, Tree | None) for tree in column):
                raise SaveError(f"{lane.label} holds tasks, and was saved as something else")
            trees = (self._trees.write(tree, tasks.channels) for tree in column)
            self._set_objects(table, rows, lane, trees)
            return
        values = [self._fitter.value(field, value, lane.label) for value in column]
        if field.is_variable:
            self._set_objects(table, rows, lane, values)
        elif isinstance(field, Enum):
            table.columns[lane.index][rows] = [field.index(name, lane.label) for name in values]
        else:
            table.columns[lane.index][rows] = [0 if value is None else value for value in values]

    @staticmethod
    def _set_objects(table: Table, rows: slice, lane: Lane, values: Iterable[Any]) -> None:
        for row, value in enumerate(values, rows.start):
            table.replace_object(lane, row, value)

    def _check_tasks(self, table: Table, rows: slice) -> None:
        """The runner would only warn of such trees, and drop them."""
        runner = self._engine.tasks
        if not self._keeps_trees and (lanes := runner.lanes.get(table.layout.index)) is not None:
            for row in range(rows.start, rows.stop):
                try:
                    Reading(runner.types, lanes.channels, *lanes.trees(row))
                except Malformed as error:
                    raise SaveError(
                        f"the tasks of {table.layout.name} {table.ids[row]} no longer fit together "
                        f"({error}). Undo the change to their priority, channel or `hidden`"
                    ) from None
