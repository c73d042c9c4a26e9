"""From pictures to frames. A keyframe is the difference from an empty world."""

from typing import Any

import numpy as np

from overworld.replays.column_kernels import list_changes, subtract
from overworld.replays.pictures import (
    NO_ROWS,
    Picture,
    Sheet,
    among,
    empty_picture,
    merged,
    pack_numbers,
    pack_rising,
)
from replication.jit import Array
from replication.netobjects.schema import Schema
from replication.synctree.containers import Container
from replication.synctree.layout import Lane, TypeLayout

SPARSE_SHARE = 16  # a lane lists the rows that changed if they are under one in this many

Trends = dict[int, Array]  # by lane, how each row changed in its type's latest entry


class Encoder:
    def __init__(self, schema: Schema) -> None:
        self._layouts = schema.layouts
        self._picture = empty_picture(schema)
        self._trends: list[Trends] = [{} for _ in schema.layouts]

    def entries(self, picture: Picture) -> list[list[Any]]:
        """One for each type that differs from the last picture."""
        found = [
            self._entry(layout, old, new)
            for layout, old, new in zip(self._layouts, self._picture, picture, strict=True)
            if old is not new
        ]
        self._picture = picture
        return [entry for entry in found if entry is not None]

    def _entry(self, layout: TypeLayout, old: Sheet, new: Sheet) -> list[Any] | None:
        is_same = old.ids is new.ids or np.array_equal(old.ids, new.ids)
        stayed: slice | Array = slice(None)  # of the old rows
        kept: slice | Array = slice(None)  # the same entities, among the new rows
        left = entered = NO_ROWS
        if not is_same:
            stayed, kept = among(old.ids, new.ids), among(new.ids, old.ids)
            left, entered = np.flatnonzero(~stayed), np.flatnonzero(~kept)
        before, trends, updates = self._trends[layout.index], {}, []
        for lane in layout.lanes:
            if is_same and old.steps[lane.index] is new.steps[lane.index]:
                continue
            change = np.empty(len(new.ids) - len(entered), np.int64)
            count = subtract(new.steps[lane.index][kept], old.steps[lane.index][stayed], change)
            if not count:
                continue
            if lane.field.is_variable:
                rows = np.flatnonzero(change)
                olds, news = old.objects[lane.index][stayed], new.objects[lane.index][kept]
                updates.append([lane.index, pack_rising(rows), _sent(lane, olds[rows], news[rows])])
                continue
            trend = before[lane.index][stayed] if lane.index in before else None
            updates.append(_update(lane, change, count, trend))
            trends[lane.index] = change if isinstance(kept, slice) else merged(~kept, change, 0)
        if is_same and not updates:
            return None
        self._trends[layout.index] = trends
        columns = [_whole(lane, new, entered) for lane in layout.lanes] if len(entered) else []
        return [layout.index, pack_rising(left), updates, pack_rising(new.ids[entered]), columns]


def _update(lane: Lane, change: Array, count: int, trend: Array | None) -> list[Any]:
    """What moves steadily changes as it did a tick ago, so only the surprise need be kept."""
    follows_trend = False
    if trend is not None and count * SPARSE_SHARE >= len(change):
        surprise = np.empty(len(change), np.int64)
        if (fewer := subtract(change, trend, surprise)) < count:
            change, count, follows_trend = surprise, fewer, True
    if count * SPARSE_SHARE >= len(change):
        return [lane.index, None, pack_numbers(change), follows_trend]
    gaps, values = np.empty(count, np.int64), np.empty(count, np.int64)
    list_changes(change, gaps, values)
    return [lane.index, pack_numbers(gaps), pack_numbers(values), follows_trend]


def _whole(lane: Lane, sheet: Sheet, rows: Array) -> bytes | list[Any]:
    if not lane.field.is_variable:
        return pack_numbers(sheet.steps[lane.index][rows])
    return _sent(lane, [lane.field.default] * len(rows), sheet.objects[lane.index][rows])


def _sent(lane: Lane, olds: Any, news: Array) -> list[Any]:
    if not isinstance(field := lane.field, Container):
        return list(news)
    return [field.edits(old.as_sent(), new.as_sent()) for old, new in zip(olds, news, strict=True)]
