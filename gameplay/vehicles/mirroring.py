"""Copying vehicles' fields into records, and what the kernels changed back."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from gameplay.engine import api as ow
from gameplay.engine.sheets import Sheet, living_rows, rows_of
from gameplay.physics.nodes import Body
from gameplay.vehicles.mirror_kernels import list_obstacles, read_records, write_records
from gameplay.vehicles.nodes import Chassis, Course, Helm, Rider
from gameplay.vehicles.records import MOVING, OBSTACLE, STEERING, VEHICLE
from replication.jit import Array

_PERSON_M = 0.6
_NODES = {
    "transform": ow.Transform,
    "body": Body,
    "chassis": Chassis,
    "course": Course,
    "helm": Helm,
}
_READ_ONLY = {
    "wet", "length_m", "width_m", "is_grounded",
    "intent", "has_target", "may_slide", "drives_itself", "hurries", "ahead_m", "left_m",
    *(name for name, _ in MOVING["chassis"]),
}  # fmt: skip
_BODIES = Sheet((ow.Transform, "x y z"), (Body, "width_m length_m height_m mode"))


class Mirror:
    """Some of the fields that a record has."""

    def __init__(self, fields: Mapping[str, Sequence[Any]]) -> None:
        named = [(_NODES[node], name) for node, listed in fields.items() for name, _ in listed]
        self._sheet = Sheet(*named)
        self._plan = np.array([(0, VEHICLE.fields[n][1], VEHICLE[n].itemsize) for _, n in named])
        self._is_written = np.array([name not in _READ_ONLY for _, name in named])

    def read(self, vehicles: ow.Selection[Any]) -> Array:
        fleet = np.zeros(len(vehicles), VEHICLE)
        fleet["id"], fleet["braking"] = vehicles.ids, 1
        read_records(vehicles._table.cells, self._plan_for(vehicles), *_views(vehicles, fleet))
        return fleet

    def write(self, fleet: Array, vehicles: ow.Selection[Any]) -> None:
        """The vehicles must be owned. Any that has been despawned since is still there."""
        plan = self._plan_for(vehicles)[self._is_written]
        write_records(vehicles._table.cells, plan, *_views(vehicles, fleet))

    def _plan_for(self, vehicles: ow.Selection[Any]) -> Array:
        plan = self._plan.copy()
        plan[:, 0] = self._sheet.lines(vehicles._table)
        return plan


def _views(vehicles: ow.Selection[Any], fleet: Array) -> tuple[Array, Array, Array]:
    octets = fleet.view(np.uint8).reshape(len(fleet), VEHICLE.itemsize)
    return rows_of(vehicles), octets.view(np.int64), octets


ALL, MOTION, BODY = Mirror(MOVING | STEERING), Mirror(MOVING), Mirror({"body": MOVING["body"]})


def obstacles(world: ow.World, vehicles: ow.Selection[Any]) -> Array:
    """Blank records for the vehicles, and then every other body and every person on foot."""
    store, count = world._store, len(vehicles)
    solid = [it for it in _BODIES.tables(world) if it[0] is not vehicles._table]
    bodies = np.empty(count + sum(table.count for table, _ in solid), OBSTACLE)
    for table, lines in solid:
        rows = living_rows(store, table)
        count = list_obstacles(table.cells, table.reals, lines, rows, bodies, count)
    bodiless = [
        _on_foot(world.all(table.layout.name))
        for table in store.tables_with((Rider, ow.Transform))
        if table.count and not table.layout.has_node(Body)
    ]
    return (
        np.concatenate([bodies[:count], *bodiless], dtype=OBSTACLE) if bodiless else bodies[:count]
    )


def _on_foot(people: ow.Selection[Any]) -> Array:
    bodies, at = np.zeros(len(people), OBSTACLE), people.transform
    bodies["x"], bodies["y"], bodies["z"] = at.x, at.y, at.z
    bodies["width_m"], bodies["is_solid"] = _PERSON_M, people.node(Rider).seat < 0
    return bodies


def compile_kernels() -> None:
    cells, rows, octets = (
        np.zeros((0, 0), np.int64),
        np.zeros(0, np.int64),
        np.zeros((0, 0), np.uint8),
    )
    read_records(cells, cells, rows, cells, octets)
    write_records(cells, cells, rows, cells, octets)
    list_obstacles(cells, np.zeros((0, 0)), np.zeros(7, np.int64), rows, np.zeros(0, OBSTACLE), 0)
