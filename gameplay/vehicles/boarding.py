"""The tasks that get a person in and out."""

import math
from typing import Any

from gameplay.engine import api as ow
from gameplay.vehicles.nodes import MAX_SEATS, Rider
from gameplay.vehicles.tasks import fleet_of

_ANY_SEAT = -1
_REACH_M = 1.2


class GetIn(ow.Task, portable=True, priority=10):
    """Walks to a vehicle and takes a seat, as `enter` does. It fails if it cannot have that."""

    vehicle = ow.Ref()
    seat = ow.Int(_ANY_SEAT, MAX_SEATS)
    speed_m_s = ow.Float(0, 40)
    force = ow.Bool()

    def __init__(
        self, vehicle: Any, seat: int | None = 0, *, speed_m_s: float = 3, force: bool = False
    ) -> None:
        seat = _ANY_SEAT if seat is None else seat
        super().__init__(vehicle=vehicle, seat=seat, speed_m_s=speed_m_s, force=force)

    def update_authority(self, entity: Any, world: Any) -> ow.Sleep | ow.Task | None:
        """Set out, get in, or end."""
        if isinstance(self.woken_by, TakeSeat) and self.woken_by.status == "done":
            return None
        if isinstance(self.woken_by, TakeSeat) or self.woken_by == "lost" or self.vehicle is None:
            self.fail("lost" if self.woken_by == "lost" or self.vehicle is None else "taken")
            return None
        if self.woken_by == "arrival" or entity.node(Rider).vehicle == self.vehicle:
            return TakeSeat(vehicle=self.vehicle, seat=self.seat, force=self.force)
        within_m = self.vehicle.body.length_m / 2 + _REACH_M
        self.move_to(self.vehicle, speed_m_s=self.speed_m_s, within_m=within_m)
        return ow.Sleep(arrival=True)


class TakeSeat(ow.Task):
    """It is not portable, so it brings a lent person home to where seats are given out."""

    vehicle = ow.Ref()
    seat = ow.Int(_ANY_SEAT, MAX_SEATS)
    force = ow.Bool()

    def update_authority(self, entity: Any, world: Any) -> None:
        seat = None if self.seat == _ANY_SEAT else self.seat
        fleet = fleet_of(world)
        if not (self.vehicle and fleet.enter(entity, self.vehicle, seat, force=self.force)):
            self.fail()


class GetOut(ow.Task, priority=10):
    """Gets out, once the vehicle has all but stopped."""

    def update_authority(self, entity: Any, world: Any) -> ow.Sleep | None:
        """Wait, or get out."""
        vehicle = fleet_of(world).vehicle_of(entity)
        if vehicle is not None and math.hypot(vehicle.body.vx, vehicle.body.vy) > 2:
            return ow.Sleep(0.25)
        fleet_of(world).leave(entity)
        return None
