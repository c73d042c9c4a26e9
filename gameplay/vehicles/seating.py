"""Who sits where. The server's book decides at once; entities follow it when they are home."""

import math
from typing import Any

import numpy as np

from gameplay.engine import api as ow
from gameplay.physics.kit import Physics
from gameplay.physics.nodes import Body, Character
from gameplay.senses.disturbances import disturb
from gameplay.terrain.kit import Terrain
from gameplay.vehicles.nodes import NO_SEAT, Alighted, Boarded, Rider

_CHANNEL = "movement"
_TUMBLES_M_S = 6.0
_BESIDE_M = 0.7


class Reseat(ow.Message):
    """Brings a lent person or vehicle home, to be set as the book says."""


class Seated(ow.Task, portable=True, channel=_CHANNEL, priority=100_000):
    """Keeps a rider from walking."""

    def update_authority(self, entity: Any, world: Any) -> ow.Sleep:
        return ow.Sleep()


class Steered(ow.Task, channel="secondary", priority=100_000):
    """Keeps a vehicle on the server, where its player's input goes."""

    def update_authority(self, entity: Any, world: Any) -> ow.Sleep:
        return ow.Sleep()


class SeatBook(ow.SavedResource):
    def __init__(self) -> None:
        self.seats: dict[int, tuple[int, int]] = {}  # by person, a vehicle and a seat
        self.riders: dict[int, dict[int, int]] = {}  # by vehicle and seat, a person
        self.owners: dict[int, int] = {}  # by vehicle, a thief who is yet to be written to it
        self.thefts = 0
        self._pressing: set[int] = set()


def take_seat(world: ow.World, person: Any, vehicle: Any, seat: int, *, has_ousted: bool) -> None:
    book, chassis = world.resource(SeatBook), vehicle.chassis
    took_over = seat == 0 and vehicle.helm.drives_itself
    is_foreign = chassis.is_private and chassis.owner != person
    is_theft = seat == 0 and (has_ousted or took_over or is_foreign)
    book.seats[person.id] = vehicle.id, seat
    book.riders.setdefault(vehicle.id, {})[seat] = person.id
    if is_theft:
        book.thefts += 1
        book.owners[vehicle.id] = person.id
        disturb(world, "theft", vehicle, heard_m=12, seen_m=40, by=person, to=vehicle)
    world.attach(person, vehicle)
    _settle(world, person, vehicle)
    boarded = Boarded(
        person=person, vehicle=vehicle, seat=seat, is_theft=is_theft, took_over=took_over
    )
    world.emit(boarded, near=vehicle)


def free_seat(world: ow.World, person_id: int) -> None:
    book = world.resource(SeatBook)
    vehicle_id, seat = book.seats.pop(person_id)
    del book.riders[vehicle_id][seat]
    if not book.riders[vehicle_id]:
        del book.riders[vehicle_id]
    person, vehicle = world.get(person_id), world.get(vehicle_id)
    if person is not None:
        world.detach(person)
    _settle(world, person, vehicle)
    if (near := vehicle or person) is not None:
        world.emit(Alighted(person=person, vehicle=vehicle, seat=seat), near=near)


def _settle(world: ow.World, *entities: Any) -> None:
    for entity in entities:
        if entity is not None and entity.is_authority:
            follow_the_book(world, entity)
        elif entity is not None:
            world.send(entity, Reseat())


def follow_the_book(world: ow.World, entity: Any, message: Reseat | None = None) -> None:
    book = world.resource(SeatBook)
    if entity.has_node(Rider):
        vehicle_id, seat = book.seats.get(entity.id, (0, NO_SEAT))
        _seat_person(world, entity, world.get(vehicle_id), seat)
        return
    driver, chassis = world.get(book.riders.get(entity.id, {}).get(0, 0)), entity.chassis
    if driver is not None:
        entity.helm.drives_itself = entity.helm.may_slide = False
    if driver is not None or chassis.has_driver:
        entity.controller = driver and driver.controller
        _hold(entity, Steered, entity.controller_id is not None)
    chassis.driver, chassis.has_driver = driver, driver is not None
    if entity.id in book.owners:
        chassis.owner, chassis.is_private = world.get(book.owners.pop(entity.id)), True


def _hold(entity: Any, task_type: type[ow.Task], is_held: bool) -> None:
    if (
        entity.has_node(ow.Tasks)
        and task_type._channel in (tasks := entity.node(ow.Tasks)).channels
    ):
        if (task := tasks.find(task_type)) is None and is_held:
            tasks.start(task_type())
        elif task is not None and not is_held:
            task.abort()


def _seat_person(world: ow.World, person: Any, vehicle: Any, seat: int) -> None:
    rider, is_seated = person.node(Rider), vehicle is not None
    was_seated, left = rider.seat != NO_SEAT, rider.vehicle
    rider.vehicle, rider.seat = vehicle, seat if is_seated else NO_SEAT
    if is_seated == was_seated:
        return
    _hold(person, Seated, is_seated)
    if person.has_node(Body):
        person.node(Body).mode = "off" if is_seated else "dynamic"
    if is_seated or left is None:
        return
    at = person.transform
    at.x, at.y, at.z = door_of(world, left)
    if person.has_node(Character) and math.hypot(left.body.vx, left.body.vy) > _TUMBLES_M_S:
        Physics.of(world).knock_down(person, cause="fall")
    elif not person.has_node(Body):
        at.z = float(Terrain.of(world).height(at.x, at.y))


def door_of(world: ow.World, vehicle: Any) -> tuple[float, float, float]:
    """A place to stand beside a vehicle, on the driver's side unless a wall is there."""
    at, body, ground = vehicle.transform, vehicle.body, Terrain.of(world)
    angles = at.heading + np.array([0.5, -0.5, 1, 0]) * math.pi
    reach_m = np.repeat([body.width_m / 2, body.length_m / 2], 2) + _BESIDE_M
    x, y = at.x + reach_m * np.cos(angles), at.y + reach_m * np.sin(angles)
    ends = np.c_[x, y, np.full(4, at.z + 1)]
    n = int(np.argmax(ground.ray((at.x, at.y, at.z + 1), ends)))
    return x.item(n), y.item(n), max(at.z, float(ground.height(x[n], y[n])))
