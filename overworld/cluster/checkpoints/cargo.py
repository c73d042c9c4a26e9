"""Entities, records and tasks as they travel between shards: exact, and with every node."""

import functools
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from gameplay.engine.engine import Engine
from gameplay.engine.saving.plain import Handle, pack_plain, unpack_plain
from gameplay.engine.saving.restoring import handle_for, record_class
from gameplay.engine.tasks.task import Task
from replication.authority.roles import AUTHORITY_LANE, EPOCH_LANE, SERVER
from replication.jit import Array
from replication.netobjects.entity import Entity
from replication.netobjects.store import Store
from replication.netobjects.visibility import Visibility
from replication.synctree.layout import TypeLayout
from replication.synctree.records import Record
from replication.synctree.table import ID_LINE, Table

Rows = Sequence[Any]  # a type's index, its cells, its values of variable size, and who sees each
_CELLS = np.dtype("<i8")


@functools.lru_cache(maxsize=1024)
def _lines(layout: TypeLayout) -> Array:
    """The id, and then each lane of fixed size. The roles are first among those."""
    fixed = [lane.index for lane in layout.lanes if not lane.field.is_variable]
    return np.array([ID_LINE, *fixed])[:, None]


def pack_rows(store: Store, table: Table, rows: Array) -> Rows:
    lanes, slots = table.layout.lanes, store.slots[table.slots[rows]]
    objects = [
        list(map(lanes[index].field.to_plain, column[rows]))
        for index, column in table.objects.items()
    ]
    teams = [store._teams[team] for team in slots["team"].tolist()]
    rules = list(zip(slots["always"].tolist(), slots["hidden"].tolist(), teams, strict=True))
    cells = table.cells[_lines(table.layout), rows].astype(_CELLS, copy=False)
    return table.layout.index, cells.tobytes(), objects, rules


def pack_slots(store: Store, slots: Array) -> list[Rows]:
    types, rows = store.type_of[slots], store.row_of[slots]
    present = sorted(set(types.tolist()))
    return [pack_rows(store, store.tables[index], rows[types == index]) for index in present]


def unpack_rows(
    engine: Engine, packed: Rows, is_wanted: Callable[[int, int], bool], *, owned: bool
) -> tuple[list[int], list[int]]:
    """Write the rows whose id and epoch are wanted, over any that are here already, so that no
    handle and no watcher sees a gap. Returns their positions in `packed`, and their slots.
    """
    index, raw, objects, rules = packed
    store = engine.store
    table, lines = store.tables[index], _lines(store.tables[index].layout)
    cells = np.frombuffer(raw, _CELLS).reshape(len(lines), -1)
    ids, epochs = cells[0].tolist(), cells[1 + EPOCH_LANE].tolist()
    chosen = [at for at, pair in enumerate(zip(ids, epochs, strict=True)) if is_wanted(*pair)]
    fresh = []
    for at in chosen:
        if (entity := store.get(ids[at])) is None:
            fresh.append(ids[at])
            engine.shadows.note_returned(ids[at])
        elif owned:
            store.set_owned(entity, True)
    if fresh:
        store.add(table, fresh, owned=owned)
    slots = [store.slot_by_id[ids[at]] for at in chosen]
    rows = store.row_of[slots]
    table.cells[lines[1:], rows] = cells[1:, chosen]
    if owned:
        table.cells[AUTHORITY_LANE, rows] = SERVER
    for lane_index, values in zip(table.objects, objects, strict=True):
        lane = table.layout.lanes[lane_index]
        for at, row in zip(chosen, rows.tolist(), strict=True):
            table.set_object(lane, row, lane.field.from_plain(values[at], lane.label))
    by_rule: dict[tuple[Any, ...], list[int]] = {}
    for at, slot in zip(chosen, slots, strict=True):
        by_rule.setdefault(tuple(rules[at]), []).append(slot)
    for (always, hidden, team), alike in by_rule.items():
        rule = Visibility(always=always, hidden=hidden, team=team)
        store.set_visibility(table, np.array(alike), rule)
    return chosen, slots


def links_of(engine: Engine, ids: Iterable[int]) -> list[tuple[int, int]]:
    """(child, parent) for those of these entities that are attached."""
    parents = engine.lender.attachments._parents
    return [(each, parents[each].id) for each in ids if each in parents] if parents else []


def relink(engine: Engine, links: Iterable[Sequence[int]]) -> None:
    store = engine.store
    for child, parent in (map(store.get, link) for link in links):
        if child is not None and parent is not None and child.id not in store.foreign:
            engine.guard.call(engine.lender.attach, child, parent)


def unpack_with_entities(store: Store, packed: bytes) -> Any:
    """An entity that is not here gets a handle all the same, since it may yet come."""
    return unpack_plain(packed, functools.partial(handle_for, store))


def pack_record(record: Record) -> bytes:
    values = record._to_plain() | {name: record._values[name] for name in record._refs}
    return pack_plain([record.type_name, values])


def unpack_record(engine: Engine, packed: bytes) -> Any:
    name, values = unpack_with_entities(engine.store, packed)
    if (cls := record_class(engine.game, name, is_declared=False)) is None:
        raise LookupError(f"this shard's copy of the game has no {name}")
    return cls(**values)


def pack_task(engine: Engine, task: Task) -> bytes:
    """One that has not started."""

    def plain(each: Task) -> list[Any]:
        return [engine.tasks.type_numbers[type(each)], each._values, [*map(plain, each._children)]]

    return pack_plain(plain(task))


def unpack_task(engine: Engine, packed: bytes) -> Task:
    def find(handle: Handle) -> Entity | None:
        return engine.store.get(handle.id)

    def build(number: int, values: list[Any], children: list[Any]) -> Task:
        cls = engine.tasks.types[number]
        task = cls.__new__(cls)
        task._values, task._children = values, tuple(build(*child) for child in children)
        for child in task._children:
            child._parent = task
        return task

    return build(*unpack_plain(packed, find))
