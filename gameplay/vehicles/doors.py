"""Players getting in and out, and seats that have lost their rider."""

import math
from typing import Any

import numpy as np

from gameplay.engine import api as ow
from gameplay.vehicles.fleet import Fleet
from gameplay.vehicles.nodes import Rider
from gameplay.vehicles.seating import SeatBook, follow_the_book, free_seat

REACH_M = 2.5  # from a vehicle's side
_LONGEST_M = 6.0
_FASTEST_M_S = 8.0


def answer_use(world: ow.World, fleet: Fleet) -> None:
    book, pressing = world.resource(SeatBook), []
    for people in world.having(Rider, ow.Transform):
        if people.controller_id.any():
            pressing += people.ids[people.input.use != 0].tolist()
    before, book._pressing = book._pressing, set(pressing)
    for person in [world.get(it) for it in pressing if it not in before]:
        if not fleet.leave(person):
            for vehicle in _within_reach(world, fleet, person):
                if fleet.enter(person, vehicle, force=True) or fleet.enter(person, vehicle, None):
                    break


def _within_reach(world: ow.World, fleet: Fleet, person: Any) -> list[Any]:
    near = world.within(fleet.entity, of=person, radius_m=REACH_M + _LONGEST_M)
    at, body, me = near.transform, near.body, person.transform
    to_me = (me.x - at.x + 1j * (me.y - at.y)) * np.exp(-1j * at.heading)
    beyond_m = np.maximum(abs(to_me.real) - (body.length_m - body.width_m) / 2, 0)
    gap_m = np.hypot(beyond_m, to_me.imag) - body.width_m / 2
    gap_m[(abs(at.z - me.z) > 3) | (np.hypot(body.vx, body.vy) > _FASTEST_M_S)] = math.inf
    return [near[n] for n in np.argsort(gap_m, kind="stable") if gap_m[n] <= REACH_M]


def check_seats(world: ow.World, share: slice) -> None:
    """Riders and vehicles can be despawned, and a driver handed to another player, unannounced."""
    for person_id, (vehicle_id, seat) in list(world.resource(SeatBook).seats.items())[share]:
        person, vehicle = world.get(person_id), world.get(vehicle_id)
        if person is None or vehicle is None:
            free_seat(world, person_id)
        elif seat == 0 and vehicle.is_authority and vehicle.controller_id != person.controller_id:
            follow_the_book(world, vehicle)
