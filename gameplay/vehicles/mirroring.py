"""Copying vehicles' columns into records, and what the kernels changed back."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from gameplay.engine import api as ow
from gameplay.physics.nodes import Body
from gameplay.vehicles.nodes import Rider
from gameplay.vehicles.records import OBSTACLE, VEHICLE
from replication.jit import Array

_PERSON_M = 0.6
_DRIVEN_OVER_M = 0.4
_READ_ONLY = {
    "wet", "length_m", "width_m", "is_grounded",
    "intent", "has_target", "may_slide", "drives_itself", "hurries", "ahead_m", "left_m",
}  # fmt: skip


def gathered(vehicles: ow.Selection[Any], fields: Mapping[str, Sequence[Any]]) -> Array:
    fleet = np.zeros(len(vehicles), VEHICLE)
    fleet["id"], fleet["braking"] = vehicles.ids, 1
    for name, listed in fields.items():
        node = getattr(vehicles, name)
        for field, _ in listed:
            fleet[field] = getattr(node, field)
    return fleet


def scatter(fleet: Array, vehicles: ow.Selection[Any], fields: Mapping[str, Sequence[Any]]) -> None:
    for name in (name for name in fields if name != "chassis"):
        node = getattr(vehicles, name)
        for field, _ in fields[name]:
            if field not in _READ_ONLY:
                getattr(node, field)[:] = fleet[field]


def obstacles(world: ow.World, vehicle_type: type[ow.Entity], vehicles: int) -> Array:
    """Blank records for the vehicles, and then every other body and every person on foot."""
    solid = [it for it in world.having(Body, ow.Transform, clones=True) if len(it)]
    on_foot = world.having(Rider, ow.Transform, clones=True)
    others = [it for it in solid if not isinstance(it[0], vehicle_type)]
    others += [it for it in on_foot if len(it) and not it.has_node(Body)]
    bodies, start = np.zeros(vehicles + sum(map(len, others)), OBSTACLE), vehicles
    for selection in others:
        part, transform = bodies[start : start + len(selection)], selection.transform
        start += len(selection)
        part["x"], part["y"], part["z"] = transform.x, transform.y, transform.z
        if selection.has_node(Body):
            body = selection.node(Body)
            part["width_m"] = np.maximum(body.width_m, body.length_m)
            part["is_solid"] = (body.mode != "off") & (body.height_m > _DRIVEN_OVER_M)
        else:
            part["width_m"], part["is_solid"] = _PERSON_M, selection.node(Rider).seat < 0
    return bodies
