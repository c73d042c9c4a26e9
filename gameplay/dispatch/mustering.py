"""Making a unit, where no player sees that."""

import math
from typing import Any, TypeAlias

import numpy as np

from gameplay.combat.kit import Combat
from gameplay.dispatch.incidents import Incident, Responder, Unit
from gameplay.dispatch.roster import UnitKind
from gameplay.engine import api as ow
from gameplay.senses.watchers import Watchers
from gameplay.terrain.kit import Terrain
from gameplay.terrain.layers import BLOCKED
from gameplay.vehicles.fleet import UNSEEN_RATIO
from gameplay.vehicles.kit import Vehicles

Spot: TypeAlias = tuple[float, float, float, float]  # x, y, z and heading

_NEAREST_M = 60
_AIR_M = 40
_LOOKS = 24
_BLOCK_FROM_M_S = 4  # a slower subject has no route to block
_BLOCK_GAP_M = 4.8
_AMMO = 10_000


def _ring_m(world: ow.World, kind: UnitKind) -> tuple[float, float]:
    from_m = max(float(Watchers.of(world).view_m.max(initial=0)) * UNSEEN_RATIO, _NEAREST_M)
    return from_m, max(min(3 * from_m, kind.leash_m * 0.9), from_m)


def _on_a_road(world: ow.World, kind: UnitKind, incident: Incident) -> Spot | None:
    at = incident.x, incident.y
    spots = Vehicles.of(world).hidden_lane_points(at, *_ring_m(world, kind), count=3).tolist()
    # One that faces the incident has no need to turn round.
    return min(map(tuple, spots), key=lambda it: _way_m(it, at), default=None)


def _way_m(spot: Spot, at: tuple[float, float]) -> float:
    x, y, _, heading = spot
    return math.dist((x + 60 * math.cos(heading), y + 60 * math.sin(heading)), at)


def _in_the_open(world: ow.World, kind: UnitKind, incident: Incident) -> Spot | None:
    ground, far_m = Terrain.of(world), np.geomspace(*_ring_m(world, kind), _LOOKS) + 3
    angle = world.rng.uniform(0, math.tau, _LOOKS)
    x, y = incident.x - far_m * np.cos(angle), incident.y - far_m * np.sin(angle)
    is_fine = (x > 0) & (y > 0) & (x < world.size_m[0]) & (y < world.size_m[1])
    is_fine &= ground.is_ready(x, y) & (Watchers.of(world).beyond_view_m(x, y, UNSEEN_RATIO) > 0)
    if kind.comes == "foot":
        is_fine &= ground.read("walk", x, y) != BLOCKED
    if not is_fine.any():
        return None
    n = is_fine.argmax()
    z = ground.floor(x[n], y[n], 1e4) + (_AIR_M if kind.comes == "air" else 0)
    return x[n], y[n], z, angle[n]


def _ahead(world: ow.World, kind: UnitKind, incident: Incident) -> Spot | None:
    fleet, subject = Vehicles.of(world), incident.subject
    vehicle = subject and fleet.vehicle_of(subject)
    if not vehicle or math.hypot(vehicle.body.vx, vehicle.body.vy) < _BLOCK_FROM_M_S:
        return None
    from_m, to_m = _ring_m(world, kind)
    for far_m in np.linspace(from_m + 25, to_m, 4):
        spot = fleet.road_ahead(subject, far_m)
        if spot is None:
            return None
        is_free = not world.within(fleet.entity, of=spot[:2], radius_m=12)
        is_free &= math.dist(spot[:2], (incident.x, incident.y)) < kind.leash_m * 0.9
        if is_free and Watchers.of(world).beyond_view_m(*spot[:2], UNSEEN_RATIO)[0] > 10:
            return spot
    return None


_FINDERS = {"road": _on_a_road, "foot": _in_the_open, "air": _in_the_open, "ahead": _ahead}


def muster(
    world: ow.World,
    entity: type[Responder],
    service: str,
    name: str,
    kind: UnitKind,
    incident: Incident,
) -> Unit | None:
    """None if there is no place for it just now."""
    if (spot := _FINDERS[kind.comes](world, kind, incident)) is None:
        return None
    (x, y, z, heading), fleet = spot, Vehicles.of(world)
    cos, sin = math.cos(heading), math.sin(heading)
    ahead, left = np.array([[cos, sin], [-sin, cos]])
    is_block, unit = kind.comes == "ahead", Unit(name, [], [])
    Terrain.of(world).keep(x, y, now=True)
    for n in range(kind.vehicles if kind.vehicle else 0):
        # Across the subject's lane, then across the next on either side.
        at = (x, y) + left * _BLOCK_GAP_M * ((n + 1) // 2) * (1 if n % 2 else -1)
        facing = heading + (math.pi / 2 if is_block else 0)
        unit.vehicles.append(fleet.spawn(kind.vehicle, (*at, z), facing))
    for seat in range(kind.crew):
        at = (x, y) + (ahead * 5 + left * 1.5 * seat if is_block else left * 0.01 * seat)
        member: Any = world.spawn(
            entity,
            at=(*at, z),
            transform={"heading": heading + math.pi * is_block},
            uniform={"service": service, "unit": name, "color": kind.color},
            health={"points": kind.health, "full": kind.health, "armour": kind.armour},
        )
        unit.crew.append(member)
        if kind.weapon and (combat := world.kit(Combat)) is not None:
            combat.give(world, member, kind.weapon, _AMMO)
        if unit.vehicles and not is_block:
            fleet.enter(member, unit.vehicles[0], seat)
    return unit
