"""A world's copy as a run of msgpack values. docs/saves.md describes them.

Each is small, so that the thread that packs them never keeps the interpreter for long.
"""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from gameplay.engine.saving.capturing import TableCopy, WorldCopy
from gameplay.engine.saving.plain import pack_loosely, pack_plain
from gameplay.engine.tasks.lanes import tasks_node
from netcore.messages import pack
from replication.jit import Array
from replication.synctree.records import Record

CELLS = np.dtype("<i8")

_CELLS_PER_PIECE = 1 << 16
_OBJECTS_PER_PIECE = 1024
_RECORDS_PER_PIECE = 128


def encode(copy: WorldCopy) -> Iterator[bytes]:
    header = copy.facts | {
        "tasks": copy.schema.tasks,
        "types": [_describe(copy, table) for table in copy.tables],
        "timers": len(copy.due),
        "queued": len(copy.queued),
    }
    yield pack(pack_loosely(header))
    for table in copy.tables:
        for column in table.own.values():
            yield from _cells(column)
        for by_slot in copy.visibility.values():
            yield from _cells(by_slot, table.slots)
        for lane, column in table.columns.items():
            if lane.field.is_container:
                yield from _containers(column)
            elif lane.field.is_variable:
                yield from (pack(part.tolist()) for part in _parts(column, _OBJECTS_PER_PIECE))
            else:
                yield from _cells(column)
    for due in _parts(copy.due, _RECORDS_PER_PIECE):
        yield pack([_timer(copy, *entry) for entry in due])
    for queued in _parts(copy.queued, _RECORDS_PER_PIECE):
        yield pack([[entity, _record(copy, record)] for record, entity in _with_ids(queued)])


def _describe(copy: WorldCopy, table: TableCopy) -> dict[str, Any]:
    tasks = tasks_node(table.layout)
    return {
        "name": table.layout.name,
        "count": len(table.slots),
        "owned": table.owned,
        "dying": table.dying,
        "visibility": asdict(copy.schema.classes[table.layout.index]._visibility),
        "tasks": tasks and {"path": tasks.path, "channels": tasks.traits["channels"]},
        "own": [*table.own, *copy.visibility],
        "fields": {lane.path: lane.field.describe() for lane in table.columns},
    }


def _parts(values: Sequence[Any] | Array, size: int) -> Iterator[Any]:
    return (values[start : start + size] for start in range(0, len(values), size))


def _cells(column: Array, picked: Array | None = None) -> Iterator[bytes]:
    for part in _parts(column if picked is None else picked, _CELLS_PER_PIECE):
        cells = part if picked is None else column[part]
        yield pack(np.ascontiguousarray(cells, CELLS).data.cast("B"))


def _containers(column: Array) -> Iterator[bytes]:
    piece, size = [], 0
    for contents in column:
        piece.append(contents.rows)
        size += 1 + len(contents.rows)
        if size >= _OBJECTS_PER_PIECE:
            yield pack(piece)
            piece, size = [], 0
    if piece:
        yield pack(piece)


def _timer(copy: WorldCopy, tick: int, timer_id: int) -> list[Any] | None:
    if timer_id not in copy.timers:  # it was cancelled
        return None
    event, period = copy.timers[timer_id]
    return [timer_id, tick, period, _record(copy, event)]


def _with_ids(queued: list[tuple[Record, Any]]) -> Iterator[tuple[Record, int | None]]:
    return ((record, None if entity is None else entity.id) for record, entity in queued)


def _record(copy: WorldCopy, record: Record) -> bytes:
    values = record._to_plain() | {name: record._values[name] for name in record._refs}
    return pack_plain([record.type_name, type(record) in copy.handled, values])
