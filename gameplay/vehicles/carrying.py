"""Keeping riders in their seats."""

import itertools

import numpy as np

from gameplay.engine import api as ow
from gameplay.engine.sheets import Sheet, rows_of
from gameplay.physics.nodes import Body
from gameplay.vehicles.nodes import NO_SEAT, Chassis, Rider
from replication.netobjects.structs import ALIVE, NO_SLOT

_SEAT_HEIGHT_M = 0.3
_POSE = ow.Transform, "x y z heading"
_RIDERS, _SPEEDS = Sheet(_POSE, (Rider, "vehicle seat")), Sheet((Body, "vx vy"))
_VEHICLES = Sheet(_POSE, (Body, "vx vy length_m width_m"), (Chassis, "seats"))


def carry_riders(world: ow.World, vehicle_type: type[ow.Entity]) -> None:
    store = world._store
    vehicles = store.table_of(vehicle_type)
    for people in world.having(Rider, ow.Transform):
        table, rows = people._table, rows_of(people)
        lines = _RIDERS.lines(table)
        if not len(rows := rows[table.cells[lines[5]][rows] != NO_SEAT]):
            continue
        ids = table.cells[lines[4]][rows].tolist()
        slots = np.fromiter(map(store.slot_by_id.get, ids, itertools.repeat(NO_SLOT)), np.int64)
        is_there = (slots != NO_SLOT) & (store.state_of[slots] == ALIVE)
        is_there &= store.type_of[slots] == vehicles.layout.index
        rows, found = rows[is_there], store.row_of[slots[is_there]]
        fields = vehicles.cells[_VEHICLES.lines(vehicles)[:, None], found]
        x, y, z, heading, vx, vy, length_m, width_m = fields[:8].view(np.float64)
        seat, cos, sin = table.cells[lines[5]][rows], np.cos(heading), np.sin(heading)
        ahead_m = length_m * (0.1 - seat // 2 / (fields[8] + 1))
        left_m = width_m * (0.2 - 0.4 * (seat % 2))
        x, y = x + cos * ahead_m - sin * left_m, y + sin * ahead_m + cos * left_m
        table.reals[lines[:4, None], rows] = x, y, z + _SEAT_HEIGHT_M, heading
        if people.has_node(Body):
            table.reals[_SPEEDS.lines(table)[:, None], rows] = vx, vy
