"""Which numbers describe an entity of one type in an observation, and the range of each."""

import math
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from overworld.agents.sight_kernels import IS_MINE, IS_SHOWN, NO_AXIS, ROW_NUMBER, VALUE
from replication.netobjects.schema import STATE_TYPE
from replication.synctree.fields import Angle, Bool, Enum, Field, Float, Int, Ref
from replication.synctree.layout import NodeLayout, TypeLayout
from replication.synctree.nodes import Audience

_AXES = ("transform.x", "transform.y", "transform.z")
_NEVER_SENT = (Audience.NEXT_AUTHORITY, Audience.SERVER)


class Column(NamedTuple):
    name: str
    low: float
    high: float
    source: int
    node: int = 0
    lane: int = 0
    axis: int = NO_AXIS  # of the agent's position, which is taken off the value


def range_of(field: Field[Any]) -> tuple[float, float] | None:
    """The least and the most of a field that is one number. None for any other kind."""
    match field:
        case Int() | Float():
            return field.low, field.high
        case Angle():
            return -math.pi, math.pi
        case Bool():
            return 0, 1
        case Enum():
            return 0, len(field.choices) - 1
    return None


def _sent(nodes: Iterable[NodeLayout]) -> Iterator[NodeLayout]:
    for node in nodes:
        # A node with a kind, such as Tasks, keeps its own bookkeeping in its fields.
        if node.audience not in _NEVER_SENT and "kind" not in node.traits:
            yield node
            yield from _sent(node.children.values())


def columns_of(layout: TypeLayout, rows: int, *, is_relative: bool) -> list[Column]:
    """Every range takes in 0, which is what padding and a node that is not shown hold."""
    columns = []
    for node in _sent(layout.roots.values()):
        if node.audience is not Audience.EVERYONE:
            columns.append(Column(f"{node.path}:shown", 0, 1, IS_SHOWN, node.index))
        for lane in node.lanes.values():
            if isinstance(lane.field, Ref):
                columns.append(Column(lane.path, -1, rows, ROW_NUMBER, node.index, lane.index))
            elif (reach := range_of(lane.field)) is not None:
                low, high, axis = min(reach[0], 0), max(reach[1], 0), NO_AXIS
                if is_relative and layout.is_placed and lane.path in _AXES:
                    low, high, axis = low - high, high - low, _AXES.index(lane.path)
                columns.append(Column(lane.path, low, high, VALUE, node.index, lane.index, axis))
    if layout.name == STATE_TYPE:
        return [column._replace(name=column.name.removeprefix("state.")) for column in columns]
    return [*columns, Column(":mine", 0, 1, IS_MINE)]
