"""What any unit can do: get to its incident, and go away again."""

import math
from collections.abc import Callable
from typing import Any, TypeAlias

from gameplay.dispatch.incidents import Incident, Unit
from gameplay.engine import api as ow
from gameplay.population.presence import set_origin
from gameplay.vehicles.boarding import GetOut
from gameplay.vehicles.kit import Vehicles
from gameplay.vehicles.tasks import Drive

Role: TypeAlias = Callable[[ow.World, Unit, Incident], None]

RUN_M_S = 5.0
_PARKS_M = 25
_STANDS_M = 4
_SAME_PLACE_M = 20


def far_m(entity: Any, x: float, y: float) -> float:
    return math.hypot(entity.transform.x - x, entity.transform.y - y)


def near_enough(x: float, y: float) -> tuple[int, int]:
    """A key for an order, so that it is not given again for each step that its goal moves."""
    return round(x / _SAME_PLACE_M), round(y / _SAME_PLACE_M)


def vehicle_under_way(world: ow.World, unit: Unit) -> tuple[Any, Any]:
    """Its vehicle and the member who drives that, or None and None."""
    for vehicle in unit.vehicles:
        if (driver := Vehicles.of(world).driver_of(vehicle)) in unit.crew:
            return vehicle, driver
    return None, None


def attend(world: ow.World, unit: Unit, incident: Incident) -> None:
    """The role that drives to the incident, gets out and walks up to it."""
    fleet, at = Vehicles.of(world), (incident.x, incident.y)
    vehicle, driver = vehicle_under_way(world, unit)
    if vehicle is not None and far_m(vehicle, *at) > _PARKS_M and not is_stuck(vehicle):
        key = "drive", *near_enough(*at)
        unit.order(driver, key, lambda: Drive("go_to", at, hurry=True, siren=True))
        return
    for member in unit.crew:
        if fleet.vehicle_of(member) is not None:
            unit.order(member, "get out", GetOut)
        elif far_m(member, *at) > _STANDS_M + 1:
            key = "walk", *near_enough(*at)
            unit.order(member, key, lambda: ow.GoTo(at, speed_m_s=RUN_M_S, within_m=_STANDS_M))


def is_stuck(vehicle: Any) -> bool:
    return bool(vehicle.helm.tries >= 3)


def release(world: ow.World, unit: Unit) -> None:
    """They go about their business, and are cleaned up once nobody sees them."""
    _, driver = vehicle_under_way(world, unit)
    for member in unit.crew:
        if member == driver:
            unit.order(member, "leave", lambda: Drive("cruise", siren=False))
        elif Vehicles.of(world).vehicle_of(member) is None:
            unit.order(member, "leave", lambda: ow.Wander(radius_m=40))
    for entity in (*unit.crew, *unit.vehicles):
        set_origin(world, entity, "ambient")
