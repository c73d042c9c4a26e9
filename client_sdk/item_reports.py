"""Telling a client's user which items were added, changed and removed.

Each container is compared with what was last told of it. So the reports add up to the mirror,
whether a change came from a snapshot, a resync, a prediction or the arrival of a Ref's target.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from replication.netobjects.entity import Entity
from replication.netobjects.schema import STATE_TYPE
from replication.netobjects.store import Store
from replication.netobjects.structs import ALIVE
from replication.synctree.cells import read_cell
from replication.synctree.containers import Map
from replication.synctree.contents import Contents, Rows
from replication.synctree.differences import keys_between, runs_between
from replication.synctree.items import Row
from replication.synctree.layout import Lane
from replication.synctree.table import Table


@dataclass(frozen=True)
class ItemChange:
    """One edit to a List or a Map. `key` is a position in a List, after the earlier edits.

    `entity` is None for the world's state, `item` for a removal and `old` for an addition.
    """

    entity: Any
    path: str
    kind: Literal["add", "change", "remove"]
    key: Any
    item: Any
    old: Any


class Report(NamedTuple):
    change: ItemChange
    names: tuple[str | None, ...]  # those that a callback may have asked for


class _Told(NamedTuple):
    entity: Entity
    contents: Contents
    absent: frozenset[int]  # the ids in it that read as None
    rows: Rows


def _steps(old: Rows, new: Rows) -> Iterator[tuple[Any, Row | None, Row | None]]:
    """(key, old row, new row) for each edit."""
    if isinstance(old, dict):
        yield from ((key, old.get(key), new.get(key)) for key in keys_between(old, new))
        return
    for old_start, old_stop, start, stop in runs_between(old, new):
        went, came = old[old_start:old_stop], new[start:stop]
        for n in reversed(range(len(came), len(went))):
            yield start + n, went[n], None
        for n, row in enumerate(came):
            yield start + n, went[n] if n < len(went) else None, row


class ItemReports:
    def __init__(self, store: Store) -> None:
        self.store = store
        self._told: dict[tuple[int, Lane], _Told] = {}

    def news(self) -> list[Report]:
        before, self._told = self._told, {}
        reports: list[Report] = []
        for table in self.store.tables:
            for lane in table.layout.container_lanes:
                for entity_id, row, contents in self._present(table, lane):
                    told = before.pop((entity_id, lane), None)
                    absent = frozenset(i for i in contents.ids if self.store.get(i) is None)
                    if told is None or told.contents is not contents or told.absent != absent:
                        rows, entity = contents.without(absent).rows, self.store.handle(table, row)
                        reports += self._between(entity, lane, told and told.rows, rows)
                        told = _Told(entity, contents, absent, rows)
                    self._told[entity_id, lane] = told
        return self._emptied(before) + reports

    def so_far(self) -> list[Report]:
        """Additions that lead to where the news has got to."""
        listed = (self._between(t.entity, at[1], None, t.rows) for at, t in self._told.items())
        return [report for reports in listed for report in reports]

    def ending(self) -> list[Report]:
        """The removal of everything, for a mirror that is given up."""
        return self._emptied(self._told)

    def _emptied(self, gone: dict[tuple[int, Lane], _Told]) -> list[Report]:
        listed = (self._between(t.entity, at[1], t.rows, None) for at, t in gone.items())
        return [report for reports in listed for report in reports]

    def _present(self, table: Table, lane: Lane) -> Iterator[tuple[int, int, Contents]]:
        is_here = self.store.state_of[table.slots[: table.count]] == ALIVE
        for row in (is_here & table.rows_with(lane.node)).nonzero()[0].tolist():
            yield table.ids.item(row), row, table.objects[lane.index][row]

    def _between(self, entity: Entity, lane: Lane, old: Rows, new: Rows) -> Iterator[Report]:
        field: Any = lane.field
        empty: Rows = {} if isinstance(field, Map) else []
        owner = None if entity.type_name == STATE_TYPE else entity
        for at, went, came in _steps(old or empty, new or empty):
            key = read_cell(field.key, at) if isinstance(field, Map) else at
            items = (row and field.shape.item_of(row, self.store) for row in (came, went))
            kind: Any = "add" if went is None else "remove" if came is None else "change"
            change = ItemChange(owner, lane.path, kind, key, *items)
            yield Report(change, (None, entity.type_name, field.shape.name))
