"""A type's values as they are sent, all lanes at once and with none of the kernels' code."""

import math
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from netcore.messages import pack, packer
from replication.jit import Array
from replication.synctree.contents import Contents
from replication.synctree.fields import Angle, Float, Ref
from replication.synctree.items import Row
from replication.synctree.layout import Lane, TypeLayout
from replication.synctree.nodes import Audience
from replication.synctree.quantising import quantise_value
from replication.synctree.table import Table


def _packed(value: Any, in_scope: set[int] | None = None) -> bytes:
    if not isinstance(value, Contents):
        return pack(value)
    shape = value.shape

    def as_sent(row: Row) -> list[Any]:
        cells = list(row[: len(shape.fields)])
        for at in shape.refs if in_scope is not None else ():
            cells[at] *= cells[at] in (in_scope or ())
        return cells

    if isinstance(value.rows, dict):
        return pack([[key, as_sent(value.rows[key])] for key in sorted(value.rows)])
    return pack(list(map(as_sent, value.rows)))


def packed_values(
    table: Table, lane: Lane, rows: Array, in_scope: set[int] | None = None
) -> list[bytes]:
    """Of a lane of variable size. With `in_scope`, a container's other Refs are empty."""
    values = table.objects[lane.index][rows]
    if lane.field.is_container:
        return [_packed(value, in_scope) for value in values]
    return list(map(packer(), values))


def _column(values: list[Any], dtype: type = np.int64) -> Array:
    return np.array(values, dtype).reshape(-1, 1)


class SentLanes:
    """The lanes that are not the server's alone. A line is a lane's place among them."""

    def __init__(self, layout: TypeLayout) -> None:
        nodes = layout.nodes
        lanes = [lane for lane in layout.lanes if nodes[lane.node].audience != Audience.SERVER]
        fields: list[Any] = [lane.field for lane in lanes]
        self.labels = [lane.label for lane in lanes]
        self.nodes = _column([lane.node for lane in lanes])
        self.defaults = _column([quantise_value(field, field.default) for field in fields])
        # Each with its line and its default
        self.variable = [
            (line, lane, _packed(lane.field.default))
            for line, lane in enumerate(lanes)
            if lane.field.is_variable
        ]
        self.refs, self._floats, self._angles = (
            np.flatnonzero([isinstance(field, kind) for field in fields])
            for kind in (Ref, Float, Angle)
        )
        self._indexes = _column([lane.index for lane in lanes])
        self._float_scales = _column([fields[line].scale for line in self._floats], float)
        self._angle_scales = _column([fields[line].scale for line in self._angles], float)
        self._half_turns = _column([1 << fields[line].bits - 1 for line in self._angles])

    def steps(self, table: Table, rows: Array) -> Array:
        """What `quantise_column` gives, by line and row. Lines of variable size mean nothing."""
        steps: Array = table.cells[self._indexes, rows]
        reals, half = steps.view(np.float64), self._half_turns
        steps[self._floats] = np.floor(reals[self._floats] * self._float_scales + 0.5)
        turned = np.floor(np.mod(reals[self._angles], math.tau) * self._angle_scales + 0.5)
        steps[self._angles] = (turned.astype(np.int64) + half) % (2 * half) - half
        return steps


_KNOWN: WeakKeyDictionary[TypeLayout, SentLanes] = WeakKeyDictionary()


def sent_lanes(layout: TypeLayout) -> SentLanes:
    if (found := _KNOWN.get(layout)) is None:
        found = _KNOWN[layout] = SentLanes(layout)
    return found
