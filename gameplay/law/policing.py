"""The roles of police units and gangs."""

import functools
import math
from typing import Any

import numpy as np

from gameplay.combat.attacking import Attack
from gameplay.combat.kit import Combat
from gameplay.dispatch.incidents import Incident, Unit
from gameplay.dispatch.roles import RUN_M_S, Role, far_m, is_stuck, near_enough, vehicle_under_way
from gameplay.engine import api as ow
from gameplay.physics.nodes import Body
from gameplay.vehicles.boarding import GetIn, GetOut
from gameplay.vehicles.kit import Vehicles
from gameplay.vehicles.tasks import Drive

_SEEN_FOR_S = 3.0  # they go on after where a suspect is for this long, before they only search
_GETS_OUT_M = 22
_GETS_IN_M = 50
_STOPPED_M_S = 4
_SEARCH_M = (15, 70)
_HOLDS_M = 35  # how far from its cars a roadblock's crew acts
_DRIVE_BY_M = 45


def speed_m_s(world: ow.World, person: Any) -> float:
    mover = Vehicles.of(world).vehicle_of(person) or person
    return math.hypot(mover.node(Body).vx, mover.node(Body).vy) if mover.has_node(Body) else 0.0


def _suspect(world: ow.World, incident: Incident) -> Any:
    is_seen = world.time_s - incident.notes.get("seen_s", -math.inf) <= _SEEN_FOR_S
    return incident.subject if is_seen else None


def _search_point(
    world: ow.World, unit: Unit, incident: Incident, leader: Any
) -> tuple[float, float]:
    """First the last known position, and then one spot after another round it."""
    origin, spot = near_enough(incident.x, incident.y), unit.notes.get("spot")
    if spot is None or unit.notes["origin"] != origin:
        spot = incident.x, incident.y
    elif far_m(leader, *spot) < _SEARCH_M[0] or world.time_s > unit.notes["until_s"]:
        angle, out_m = world.rng.uniform((0, _SEARCH_M[0]), (math.tau, _SEARCH_M[1]))
        at = incident.x + out_m * math.cos(angle), incident.y + out_m * math.sin(angle)
        spot = tuple(np.clip(at, 0, world.size_m).tolist())
    if spot != unit.notes.get("spot"):
        until_s = world.time_s + 8 + far_m(leader, *spot) / 4
        unit.notes |= {"spot": spot, "origin": origin, "until_s": until_s}
    return spot


def _drive(world: ow.World, unit: Unit, incident: Incident, driver: Any, intent: str) -> None:
    fleet, suspect = Vehicles.of(world), _suspect(world, incident)
    if suspect is None:
        spot = _search_point(world, unit, incident, driver)
        unit.order(driver, spot, lambda: Drive("go_to", spot, hurry=True, siren=True))
        return
    vehicle = fleet.vehicle_of(suspect)
    target, intent = (suspect, "police") if vehicle is None else (vehicle, intent)
    unit.order(driver, (intent, target.id), lambda: Drive(intent, target, siren=True))
    combat = world.kit(Combat)
    if combat is not None and incident.notes.get("may_shoot"):
        for member in unit.crew:
            is_near = far_m(member, suspect.transform.x, suspect.transform.y) < _DRIVE_BY_M
            if member != driver and is_near and world.rng.random() < 0.5:
                combat.fire(world, member, target, error_deg=3)


def _engage(world: ow.World, unit: Unit, incident: Incident, member: Any) -> None:
    """The first of a crew goes to make the arrest, and the rest cover them."""
    suspect = incident.subject
    is_covering = member != unit.crew[0] or len(unit.crew) == 1
    if incident.notes.get("may_shoot") and is_covering and member.arms.weapon:
        target = Vehicles.of(world).vehicle_of(suspect) or suspect
        unit.order(member, ("attack", target.id), lambda: Attack(target, pause_s=1.2))
    else:
        within_m = 1 if Vehicles.of(world).vehicle_of(suspect) is None else 2.8
        follow = functools.partial(ow.Follow, suspect, speed_m_s=RUN_M_S, within_m=within_m)
        unit.order(member, ("arrest", within_m), follow)


def _pursue(intent: str, world: ow.World, unit: Unit, incident: Incident) -> None:
    fleet, suspect = Vehicles.of(world), _suspect(world, incident)
    car, driver = vehicle_under_way(world, unit)
    away_m = far_m(driver or unit.crew[0], incident.x, incident.y)
    is_driving = suspect is not None and fleet.vehicle_of(suspect) is not None
    is_cornered = suspect is not None and away_m < _GETS_OUT_M
    is_cornered &= not is_driving or speed_m_s(world, suspect) < _STOPPED_M_S
    is_all_in = all(fleet.vehicle_of(member) is not None for member in unit.crew)
    is_left_behind = bool(unit.vehicles) and is_driving and away_m > _GETS_IN_M
    if car is not None and is_all_in and not (is_cornered or (is_stuck(car) and not is_driving)):
        _drive(world, unit, incident, driver, intent)
        return
    for seat, member in enumerate(unit.crew):
        is_in = fleet.vehicle_of(member) is not None
        if is_left_behind and (not is_in or car is None):
            board = functools.partial(GetIn, unit.vehicles[0], seat, speed_m_s=RUN_M_S)
            unit.order(member, "get in", board)
        elif is_in and not is_left_behind:
            unit.order(member, "get out", GetOut)
        elif not is_in:
            _on_foot(world, unit, incident, member)


def _on_foot(world: ow.World, unit: Unit, incident: Incident, member: Any) -> None:
    if _suspect(world, incident) is not None:
        _engage(world, unit, incident, member)
    else:
        spot = _search_point(world, unit, incident, unit.crew[0])
        unit.order(member, spot, lambda: ow.GoTo(spot, speed_m_s=RUN_M_S * 0.7, within_m=5))


def _overfly(world: ow.World, unit: Unit, incident: Incident) -> None:
    if (driver := vehicle_under_way(world, unit)[1]) is not None:
        _drive(world, unit, incident, driver, "police")


def _block(world: ow.World, unit: Unit, incident: Incident) -> None:
    post = (unit.vehicles or unit.crew)[0]
    is_near = _suspect(world, incident) and far_m(post, incident.x, incident.y) < _HOLDS_M
    for member in unit.crew:
        if is_near:
            _engage(world, unit, incident, member)
        else:
            unit.order(member, "hold", lambda: None)


def _ambush(world: ow.World, unit: Unit, incident: Incident) -> None:
    for member in unit.crew:
        unit.order(member, "attack", lambda: Attack(incident.subject, give_up_m=1000, pause_s=1.2))


ROLES: dict[str, Role] = {
    "pursue": functools.partial(_pursue, "police"),
    "ram": functools.partial(_pursue, "chase"),
    "overfly": _overfly,
    "block": _block,
    "ambush": _ambush,
}
