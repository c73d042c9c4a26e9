"""Making entities, and taking them out as plain data. A call that fails changes nothing."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict
from typing import Any

import numpy as np

from gameplay.engine.errors import LimitExceeded
from gameplay.engine.roster import Roster
from gameplay.engine.session import Session
from replication.authority.roles import EPOCH_LANE
from replication.jit import Array
from replication.naming import unknown
from replication.netobjects.entity import Entity
from replication.netobjects.schema import STATE_TYPE
from replication.netobjects.selection import Selection
from replication.netobjects.store import Store
from replication.netobjects.visibility import Visibility
from replication.synctree.bulk import checked_cells
from replication.synctree.fields import MAX_ID, Ref
from replication.synctree.layout import Lane, NodeLayout, TypeLayout
from replication.synctree.quantising import to_cell
from replication.synctree.table import Table

RECORD_VERSION = 1


class Ids:
    """Hands out entity ids, each once. All the worlds of a server share one."""

    def __init__(self) -> None:
        self._next = 1

    def take(self, count: int) -> list[int]:
        first, self._next = self._next, self._next + count
        return list(range(first, self._next))

    def reserve(self, entity_id: int) -> None:
        self._next = max(self._next, entity_id + 1)


def _given(
    nodes: Mapping[str, NodeLayout], values: Mapping[str, object], owner: str
) -> Iterator[tuple[Lane, object]]:
    for name, fields in values.items():
        if name not in nodes:
            raise TypeError(unknown(owner, "node", name, nodes))
        node = nodes[name]
        if not isinstance(fields, (dict, Mapping)):
            raise TypeError(f"{node.label} takes a dict of its fields' values, not {fields!r}")
        for key, value in fields.items():
            if key in node.lanes:
                yield node.lanes[key], value
            elif key in node.children:
                yield from _given(node.children, {key: value}, node.label)
            else:
                raise TypeError(unknown(node.label, "field", key, [*node.lanes, *node.children]))


def _placed(layout: TypeLayout, at: Any, *, many: bool) -> Iterator[tuple[Lane, object]]:
    if at is None:
        return
    layout.require_placed()
    if isinstance(at, Entity):
        at = at.transform.x, at.transform.y, at.transform.z
    try:
        points = np.asarray(at, np.float64)
    except (TypeError, ValueError):
        points = np.zeros(0)
    if many and isinstance(at, list | tuple) and not at:
        points = np.zeros((0, 2))
    if not 1 <= points.ndim <= 1 + many or points.shape[-1] not in (2, 3):
        wanted = "a point, or a row for each entity," if many else "an entity or a point,"
        raise TypeError(f"at takes {wanted} as (x, y) or (x, y, z), not {at!r}")
    lanes = layout.roots["transform"].lanes
    for axis, values in zip("xyz", points.T if many else points.tolist(), strict=False):
        yield lanes[axis], values


class Spawner:
    def __init__(self, store: Store, roster: Roster, ids: Ids, most_entities: int) -> None:
        self._store = store
        self._roster = roster
        self._ids = ids
        self._most_entities = most_entities

    def one(
        self,
        table: Table,
        at: object,
        controller: Session | None,
        visibility: Visibility | None,
        nodes: Mapping[str, object],
    ) -> Entity:
        layout = table.layout
        given = [*_placed(layout, at, many=False), *_given(layout.roots, nodes, layout.name)]
        values = {lane: self._store.checked(lane, value) for lane, value in given}
        row = self._add(table, 1, controller, visibility).start
        for lane, value in values.items():
            self._set(table, lane, row, value)
        return self._store.handle(table, row)

    def many(
        self,
        table: Table,
        count: int | None,
        at: Any,
        controller: Session | None,
        visibility: Visibility | None,
        nodes: Mapping[str, object],
    ) -> Selection[Any]:
        layout = table.layout
        given = [*_placed(layout, at, many=True), *_given(layout.roots, nodes, layout.name)]
        if count is None and at is not None and (np.ndim(at) == 2 or np.size(at) == 0):
            count = len(at)
        if not isinstance(count, int | np.integer) or count < 0:
            raise TypeError(f"spawn_many needs a count, or a row in `at` for each, not {count!r}")
        self._check_room(count)
        columns: dict[Lane, Array] = {
            lane: checked_cells(lane.field, values, count, lane.label) for lane, values in given
        }
        rows = self._add(table, int(count), controller, visibility)
        spawned: Selection[Any] = Selection(self._store, table, rows)
        for lane, cells in columns.items():
            spawned._set_cells(lane, spawned._row_array(), cells)
        return spawned

    def _check_room(self, count: int) -> None:
        """Those that were despawned in this tick still have their rows, and so they count."""
        held = len(self._store.slot_by_id) - (STATE_TYPE in self._store.schema.entities)
        if held + count > self._most_entities:
            raise LimitExceeded._of("entities", self._most_entities)

    def _add(
        self,
        table: Table,
        count: int,
        controller: Session | None,
        visibility: Visibility | None,
        ids: list[int] | None = None,
    ) -> slice:
        store = self._store
        self._check_room(count)
        self._roster.check_controller(controller)
        if visibility is not None and not isinstance(visibility, Visibility):
            raise TypeError(f"visibility takes an ow.Visibility, not {visibility!r}")
        rows = store.add(table, ids or self._ids.take(count), owned=True)
        rule = visibility or store.schema.classes[table.layout.index]._visibility
        store.set_visibility(table, table.slots[rows.start if count == 1 else rows], rule)
        if controller is not None:
            self._roster.control(table, rows, controller)
        return rows

    @staticmethod
    def _set(table: Table, lane: Lane, row: int, value: Any) -> None:
        if lane.field.is_plain:
            table.columns[lane.index][row] = value
        elif lane.field.is_variable:
            table.set_object(lane, row, value)
        else:
            is_id = isinstance(lane.field, Ref) and isinstance(value, int)
            table.columns[lane.index][row] = value if is_id else to_cell(lane.field, value)

    def record_of(self, entity: Entity) -> dict[str, Any]:
        table, row = entity._table, entity._find_row()
        fields = {}
        for lane in table.layout.game_lanes:
            if isinstance(lane.field, Ref):
                fields[lane.path] = table.cells.item(lane.index, row) or None
            elif lane.field.is_container:
                fields[lane.path] = lane.field.to_plain(table.objects[lane.index][row])
            else:
                fields[lane.path] = lane.field.to_plain(entity._read_lane(lane))
        return {
            "version": RECORD_VERSION,
            "type": entity.type_name,
            "id": entity.id,
            "epoch": entity.epoch,
            "visibility": asdict(entity.visibility),
            "fields": fields,
        }

    def restore(self, record: Mapping[str, Any]) -> Entity:
        """A field that the record lacks gets its default; one that the type lacks is an error."""
        if not isinstance(record, Mapping) or record.get("version") != RECORD_VERSION:
            raise ValueError(f"restore takes a record of version {RECORD_VERSION} from world.store")
        try:
            table, entity_id = self._store.table_of(record["type"]), record["id"]
            epoch = table.layout.lanes[EPOCH_LANE].field.check(record["epoch"], "a record's epoch")
            visibility, fields = Visibility(**record["visibility"]), dict(record["fields"])
        except KeyError as error:
            raise ValueError(f"this record has no {error}") from None
        if not _is_id(entity_id):
            raise ValueError(f"{entity_id!r} is not an entity's id")
        if self._store.get(entity_id) is not None:
            raise ValueError(f"{table.layout.name} {entity_id} is in this world already")
        lanes = {lane.path: lane for lane in table.layout.game_lanes}
        values = {}
        for path, value in fields.items():
            if path not in lanes:
                raise ValueError(unknown(table.layout.name, "field", path, lanes))
            lane = lanes[path]
            is_id = isinstance(lane.field, Ref) and _is_id(value)
            values[lane] = value if is_id else lane.field.from_plain(value, lane.label)
        row = self._add(table, 1, None, visibility, [entity_id]).start
        self._ids.reserve(entity_id)
        table.cells[EPOCH_LANE, row] = epoch
        for lane, value in values.items():
            self._set(table, lane, row, value)
        entity = self._store.handle(table, row)
        self._roster.note_returned(entity)
        return entity


def _is_id(value: object) -> bool:
    return type(value) is int and 0 < value <= MAX_ID
