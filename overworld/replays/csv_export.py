"""A recording as one table of text, written a tick at a time."""

import csv
import itertools
import json
import unicodedata
from collections.abc import Iterable, Iterator
from typing import Any, TextIO

from overworld.replays.pictures import Marker, Picture, RecordedEvent, Sheet, values_of
from overworld.replays.replay import Replay, exported_lanes
from replication.synctree.fields import Bool, Enum, Ref, Text
from replication.synctree.layout import Lane, TypeLayout

Rows = Iterator[Iterable[Any]]  # the first names the columns


def write_csv(rows: Rows, out: TextIO) -> int:
    """Returns the number of rows below the heading."""
    # Text is always quoted, so a spreadsheet that splits at semicolons finds no new cell in it.
    writer, count = csv.writer(out, quoting=csv.QUOTE_NONNUMERIC), -1
    while some := list(itertools.islice(rows, 1024)):
        writer.writerows(some)
        count += len(some)
    return count


def entity_rows(
    replay: Replay, layouts: list[TypeLayout], samples: Iterable[tuple[int, Picture]]
) -> Rows:
    lanes = [exported_lanes(layout, is_private=replay.is_private) for layout in layouts]
    names = list(dict.fromkeys(name for of_type in lanes for name in of_type))
    yield ["tick", "type", "id", *map(_inert, names)]
    for tick, picture in samples:
        for layout, of_type in zip(layouts, lanes, strict=True):
            sheet, same = picture[layout.index], itertools.repeat
            if len(sheet.ids):
                cells = [_cells(of_type[n], sheet) if n in of_type else same("") for n in names]
                ids = sheet.ids.tolist()
                yield from zip(same(tick), same(_inert(layout.name)), ids, *cells, strict=False)


def event_rows(replay: Replay, events: Iterable[RecordedEvent]) -> Rows:
    classes = replay._archive.header.schema.events.values()
    names = list(dict.fromkeys(name for cls in classes for name in cls._fields))
    yield ["tick", "event", "near.x", "near.y", *(f"fields.{name}" for name in names)]
    for tick, name, fields, near in events:
        yield [tick, _inert(name), *(near or ("", "")), *(_cell(fields.get(n)) for n in names)]


def marker_rows(markers: Iterable[Marker]) -> Rows:
    yield ["tick", "kind", "text"]
    yield from ([tick, kind, _inert(text)] for tick, kind, text in markers)


def _inert(text: str) -> str:
    """A spreadsheet takes text that starts with a sign for a formula, unless ' comes first."""
    first = unicodedata.normalize("NFKC", text.lstrip()[:1])
    return f"'{text}" if first in ("=", "+", "-", "@") or text[:1] in ("\t", "\r", "\n") else text


def _cells(lane: Lane, sheet: Sheet) -> list[Any]:
    field, steps = lane.field, sheet.steps[lane.index]
    if isinstance(field, Text):
        return list(map(_inert, sheet.objects[lane.index]))
    if field.is_variable:
        return [_json(field.to_plain(value)) for value in sheet.objects[lane.index]]
    if isinstance(field, Enum):
        return list(map([_inert(name) for name in field.names].__getitem__, steps.tolist()))
    if isinstance(field, Ref):
        return [entity_id or "" for entity_id in steps.tolist()]
    return list((steps if isinstance(field, Bool) else values_of(field, steps)).tolist())


def _cell(value: Any) -> Any:
    if isinstance(value, str):
        return _inert(value)
    if isinstance(value, int | float):
        return value + 0  # True becomes 1
    return "" if value is None else _json(value)


def _json(value: Any) -> str:
    return json.dumps(_without_bytes(value), ensure_ascii=False, separators=(",", ":"))


def _without_bytes(value: Any) -> Any:
    if isinstance(value, dict):
        return {_without_bytes(key): _without_bytes(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_without_bytes, value))
    return value.hex() if isinstance(value, bytes) else value
