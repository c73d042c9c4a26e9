"""The layouts of all types as arrays, which is the form that kernels can read."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from replication.jit import Array
from replication.synctree.layout import TypeLayout
from replication.synctree.nodes import Audience
from replication.synctree.quantising import LANE, lane_record, quantise_value

TYPE = np.dtype(
    [
        ("first_node", "i8"),
        ("nodes", "i8"),
        ("first_lane", "i8"),
        ("lanes", "i8"),
        ("x_lane", "i8"),
        ("y_lane", "i8"),
        ("public_mask", "i8"),
        ("controller_mask", "i8"),
        ("server_mask", "i8"),
        ("grantable_mask", "i8"),
        ("items_mask", "i8"),  # the nodes with a container
        ("priority", "f8"),
    ]
)
NODE = np.dtype([("first_lane", "i8"), ("lanes", "i8"), ("period", "i8"), ("is_watched", "i8")])


class Plan(NamedTuple):
    types: Array
    nodes: Array  # of all types in turn; a node's first_lane counts from its type's
    lanes: Array
    defaults: Array  # each lane's default, quantised


def period_of(rate_hz: float | None, tick_hz: float) -> int:
    """Every how many ticks something with this rate is sent."""
    return max(1, round(tick_hz / rate_hz)) if rate_hz else 1


def make_plan(layouts: Sequence[TypeLayout], priorities: Sequence[float], tick_hz: float) -> Plan:
    types: list[tuple[float, ...]] = []
    nodes: list[tuple[int, ...]] = []
    lanes: list[tuple[float, ...]] = []
    defaults: list[int] = []
    for layout, priority in zip(layouts, priorities, strict=True):
        types.append(
            (
                len(nodes),
                len(layout.nodes),
                len(lanes),
                len(layout.lanes),
                layout.x_lane,
                layout.y_lane,
                layout.public_mask,
                layout.mask_of(Audience.CONTROLLER),
                layout.mask_of(Audience.SERVER),
                layout.grantable_mask,
                sum({1 << lane.node for lane in layout.container_lanes}),
                priority,
            )
        )
        first_lane = 0
        for node in layout.nodes:
            period = period_of(node.rate_hz, tick_hz)
            nodes.append((first_lane, len(node.lanes), period, node.node_class._is_watched))
            first_lane += len(node.lanes)
        lanes += [lane_record(lane.field, lane.node) for lane in layout.lanes]
        defaults += [quantise_value(lane.field, lane.field.default) for lane in layout.lanes]
    return Plan(
        np.array(types, TYPE),
        np.array(nodes, NODE),
        np.array(lanes, LANE),
        np.array(defaults, np.int64),
    )
