"""From frames to pictures. A frame comes from outside, so every part of it is checked."""

import itertools
from typing import Any

import numpy as np

from overworld.replays.column_kernels import add_within
from overworld.replays.encoding import Trends
from overworld.replays.pictures import (
    RecordedEvent,
    Sheet,
    among,
    empty_picture,
    merged,
    unpack_numbers,
    unpack_rising,
)
from replication.jit import Array
from replication.netobjects.schema import Schema
from replication.synctree.containers import Container
from replication.synctree.fields import MAX_ID, Ref
from replication.synctree.layout import Lane, TypeLayout
from replication.synctree.quantising import steps_range

MAX_COPIED_ITEMS = 1 << 24  # from one keyframe to the next

_stamps = itertools.count(1)  # shared, so that no two decoders give different values one stamp


class Decoder:
    """Its methods raise ValueError or TypeError for a malformed frame."""

    def __init__(self, schema: Schema) -> None:
        self._schema = schema
        self._ranges = {
            lane: steps_range(lane.field)
            for layout in schema.layouts
            for lane in layout.lanes
            if not lane.field.is_variable
        }
        self.reset()

    def reset(self) -> None:
        self.picture, self._copied_items = empty_picture(self._schema), 0
        self._trends: list[Trends] = [{} for _ in self.picture]

    def apply(self, entries: list[Any]) -> None:
        picture, arrivals = list(self.picture), []
        for index, left, updates, entered, columns in entries:
            layout = _at(self._schema.layouts, index, "type")
            sheet, trends = picture[index], self._trends[index]
            if len(rows := unpack_rising(left, 0, len(sheet.ids) - 1)):
                sheet, trends = _without(sheet, trends, rows)
            sheet, trends = self._updated(layout, sheet, trends, updates)
            if len(ids := unpack_rising(entered, 1, MAX_ID)):
                sheet, trends = self._with(layout, sheet, trends, ids, columns)
                arrivals.append(ids)
            picture[index], self._trends[index] = sheet, trends
        for ids in arrivals:
            if sum(among(ids, sheet.ids).sum() for sheet in picture if len(sheet.ids)) > len(ids):
                raise ValueError("two entities have one id")
        self.picture = picture

    def _updated(
        self, layout: TypeLayout, sheet: Sheet, before: Trends, updates: list[Any]
    ) -> tuple[Sheet, Trends]:
        steps, objects, trends = list(sheet.steps), dict(sheet.objects), {}
        count = len(sheet.ids)
        for index, listed, values, *flags in updates:
            lane = _at(layout.lanes, index, "field")
            rows = None if listed is None else unpack_rising(listed, 0, count - 1)
            if lane.field.is_variable:
                steps[index], objects[index] = steps[index].copy(), objects[index].copy()
                if rows is None:
                    raise ValueError(f"a change to {lane.label} lists no rows")
                steps[index][rows] = next(_stamps)
                objects[index][rows] = self._objects(lane, objects[index][rows], values)
                continue
            if rows is None:
                change = unpack_numbers(values, count)
            else:
                change = np.zeros(count, np.int64)
                change[rows] = unpack_numbers(values, len(rows))
            if flags == [True]:
                if index not in before:
                    raise ValueError(f"{lane.label} follows a trend that it does not have")
                change += before[index]
            steps[index], trends[index] = self._added(lane, steps[index], change), change
        return Sheet(sheet.ids, steps, objects), trends

    def _with(
        self, layout: TypeLayout, sheet: Sheet, trends: Trends, ids: Array, columns: list[Any]
    ) -> tuple[Sheet, Trends]:
        if among(ids, sheet.ids).any():
            raise ValueError("an entity enters twice")
        if len(columns) != len(layout.lanes):
            raise ValueError(f"a {layout.name} enters with the wrong number of fields")
        is_new = np.zeros(len(sheet.ids) + len(ids), np.bool_)
        is_new[sheet.ids.searchsorted(ids) + np.arange(len(ids))] = True
        steps, objects = [], {}
        for lane, old, column in zip(layout.lanes, sheet.steps, columns, strict=True):
            if lane.field.is_variable:
                values = self._objects(lane, [lane.field.default] * len(ids), column)
                objects[lane.index] = merged(is_new, sheet.objects[lane.index], values)
                steps.append(merged(is_new, old, next(_stamps)))
            else:
                new = self._added(lane, np.zeros_like(ids), unpack_numbers(column, len(ids)))
                steps.append(merged(is_new, old, new))
        trends = {index: merged(is_new, trend, 0) for index, trend in trends.items()}
        return Sheet(merged(is_new, sheet.ids, ids), steps, objects), trends

    def _objects(self, lane: Lane, olds: Any, sent: object) -> Array:
        field, label = lane.field, lane.label
        if type(sent) is not list or len(sent) != len(olds):
            raise ValueError(f"{label} has the wrong number of values")
        if not isinstance(field, Container):
            return np.fromiter((field.check(value, label) for value in sent), object, len(sent))
        pairs = list(zip(olds, sent, strict=True))
        # A few bytes of edits give an entity its own copy of a default, however long that is.
        copies = sum(old is field.default and edits != [] for old, edits in pairs)
        self._copied_items += copies * len(field.default.rows)
        if self._copied_items > MAX_COPIED_ITEMS:
            raise ValueError(f"over {MAX_COPIED_ITEMS} items would be copied from defaults")
        values = (old if edits == [] else field.patched(old, edits, label) for old, edits in pairs)
        return np.fromiter(values, object, len(sent))

    def _added(self, lane: Lane, old: Array, change: Array) -> Array:
        steps = np.empty(len(old), np.int64)
        if not add_within(old, change, *self._ranges[lane], steps):
            raise ValueError(f"{lane.label} is out of range")
        return steps

    def event(self, tick: int, recorded: Any) -> RecordedEvent:
        name, fields, near = recorded
        if (cls := self._schema.events.get(name)) is None or type(fields) is not dict:
            raise ValueError("an event is not one that the game declares")
        checked = cls._from_plain(fields, lambda _: None)._to_plain()
        for key, field in cls._fields.items():
            if isinstance(field, Ref) and type(fields.get(key)) is int:
                checked[key] = fields[key] if 0 < fields[key] <= MAX_ID else None
        if near is None:
            return RecordedEvent(tick, name, checked, None)
        x, y = map(float, near)
        return RecordedEvent(tick, name, checked, (x, y))


def _at(items: list[Any], index: object, noun: str) -> Any:
    if type(index) is not int or not 0 <= index < len(items):
        raise ValueError(f"a frame names a {noun} that the game does not have")
    return items[index]


def _without(sheet: Sheet, trends: Trends, rows: Array) -> tuple[Sheet, Trends]:
    stays = np.ones(len(sheet.ids), np.bool_)
    stays[rows] = False
    objects = {index: values[stays] for index, values in sheet.objects.items()}
    left = Sheet(sheet.ids[stays], [steps[stays] for steps in sheet.steps], objects)
    return left, {index: trend[stays] for index, trend in trends.items()}
