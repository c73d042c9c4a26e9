"""What a game does with one world's vehicles."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from gameplay.damage.health import is_dead
from gameplay.engine import api as ow
from gameplay.engine.required_nodes import required_node
from gameplay.senses.watchers import Watchers
from gameplay.terrain.kit import Terrain
from gameplay.vehicles.executors import ExecutorTable
from gameplay.vehicles.models import Model
from gameplay.vehicles.nodes import Rider, Vehicle
from gameplay.vehicles.records import BOAT, SUBMARINE
from gameplay.vehicles.roadside import free_lane_points, lane_ahead
from gameplay.vehicles.seating import SeatBook, free_seat, take_seat
from replication.jit import Array
from replication.naming import unknown
from replication.netobjects.entity import ground_point

_DRAUGHT = {BOAT: 1 / 3, SUBMARINE: 0.95}  # of its height
_DRAWS = 6  # points for each lane that is tried
UNSEEN_RATIO = 1.15  # of a player's view, which is past where an entity leaves their scope


class Fleet:
    """One world's vehicles. All but the questions work only on the server."""

    def __init__(
        self,
        world: ow.World,
        entity: type[Vehicle],
        models: Mapping[str, Model],
        table: ExecutorTable,
    ) -> None:
        self._world, self.entity, self.models, self._table = world, entity, models, table

    def spawn(
        self,
        model: str,
        at: Any,
        heading: float = 0,
        *,
        speed_m_s: float = 0,
        owner: ow.Entity | None = None,
        origin: str = "script",
        **nodes: Mapping[str, object],
    ) -> Any:
        """A vehicle at (x, y), on the ground or afloat, or at (x, y, z).

        It is theft for any but its `owner` to drive it. Other keywords fill its nodes.
        """
        if model not in self.models:
            raise ValueError(unknown("the game", "vehicle model", model, self.models))
        world, about, (x, y) = self._world, self.models[model], ground_point(at, "spawn")
        filled, ground = about.nodes(self._table), Terrain.of(world)
        if isinstance(at, ow.Entity) or len(at) < 3:
            if origin != "ambient":
                ground.keep(x, y, now=True)
            z = float(ground.height(x, y))
            if (draught := _DRAUGHT.get(filled["chassis"]["motion"])) is not None:
                z = max(z, ground.read("water", x, y) - draught * about.height_m)
            at = x, y, z
        filled["chassis"]["paint"] = about.paints[world.rng.integers(len(about.paints))]
        filled["chassis"] |= {"owner": owner, "is_private": owner is not None}
        filled["body"] |= {"vx": speed_m_s * math.cos(heading), "vy": speed_m_s * math.sin(heading)}
        filled |= {"transform": {"heading": heading}, "presence": {"origin": origin}}
        filled |= {name: filled.get(name, {}) | dict(values) for name, values in nodes.items()}
        return world.spawn(self.entity, at=at, **filled)  # type: ignore[arg-type]

    def enter(
        self, person: ow.Entity, vehicle: Any, seat: int | None = 0, *, force: bool = False
    ) -> bool:
        """Seat a person, wherever they are, and say whether they got the seat.

        Seat 0 is the driver's, and None is any other that is free. With `force`, whoever has the
        seat is pulled out, unless that is a player.
        """
        required_node(person, Rider, "enter")
        required_node(person, ow.Transform, "enter")
        if not isinstance(vehicle, Vehicle):
            raise TypeError(f"enter takes a person and then a vehicle, not {vehicle!r}")
        if not (person.alive and vehicle.alive) or is_dead(person) or is_dead(vehicle):
            return False
        seats, riders = range(vehicle.chassis.seats), self.riders_of(vehicle)
        if seat is None:
            seat = next((n for n in seats[1:] if riders.get(n, person) == person), None)
        elif seat not in seats:
            raise ValueError(f"a {vehicle.chassis.model} has seats 0 to {seats[-1]}, not {seat!r}")
        if seat is None or (holder := riders.get(seat)) == person:
            return seat is not None
        is_taken = holder is not None or (seat == 0 and vehicle.helm.drives_itself)
        if is_taken and (not force or (holder is not None and holder.controller_id is not None)):
            return False
        if (holder_id := self._book.riders.get(vehicle.id, {}).get(seat)) is not None:
            free_seat(self._world, holder_id)
        self.leave(person)
        take_seat(self._world, person, vehicle, seat, has_ousted=holder is not None)
        return True

    def leave(self, person: ow.Entity) -> bool:
        """Put a person down beside their vehicle, and say whether they were in one."""
        if was_in := person.id in self._book.seats:
            free_seat(self._world, person.id)
        return was_in

    def drive(self, who: Any, intent: str, target: Any = None, **options: Any) -> Any:
        """Start a `Drive` on a driver or a vehicle, and return it. What cannot work raises now."""
        from gameplay.vehicles.tasks import Drive

        task = Drive(intent, target, **options)
        if (vehicle := who if isinstance(who, Vehicle) else self.vehicle_of(who)) is None:
            raise ValueError(f"{who!r} is in no vehicle")
        if (refusal := self._table.refusal(vehicle.chassis.kind, intent)) is not None:
            raise ValueError(refusal)
        return who.node(ow.Tasks).start(task)

    def riders_of(self, vehicle: Any) -> dict[int, Any]:
        """Those in a vehicle, by seat."""
        riders = sorted(self._book.riders.get(vehicle.id, {}).items())
        return {seat: person for seat, n in riders if (person := self._world.get(n)) is not None}

    def driver_of(self, vehicle: Any) -> Any:
        """Whoever is in seat 0, or None."""
        if not self._world.is_server:
            return vehicle.chassis.driver
        return self._world.get(self._book.riders.get(vehicle.id, {}).get(0, 0))

    def vehicle_of(self, person: ow.Entity) -> Any:
        """The vehicle that a person is in, or None."""
        if not self._world.is_server:
            return person.node(Rider).vehicle if person.has_node(Rider) else None
        return self._world.get(self._book.seats.get(person.id, (0, 0))[0])

    def road_ahead(
        self, entity: Any, distance_m: float
    ) -> tuple[float, float, float, float] | None:
        """x, y, z and heading on a lane, at least this far along the way that an entity is going.

        It follows a known turn, or else goes straight on. None if the entity is not by a road.
        """
        return lane_ahead(
            Terrain.of(self._world).atlas.roads, self.vehicle_of(entity) or entity, distance_m
        )

    def hidden_lane_points(self, near: Any, from_m: float, to_m: float, count: int = 1) -> Array:
        """Up to `count` rows of x, y, z and heading: free places on lanes, out of every player's
        sight, from `from_m` to `to_m` away from a place.
        """
        world, (x, y) = self._world, ground_point(near, "hidden_lane_points")
        watchers, tries = Watchers.of(world), 16 + 8 * count
        angle, far_m = world.rng.uniform((0, from_m), (math.tau, to_m), (_DRAWS * tries, 2)).T
        xs, ys = x + far_m * np.cos(angle), y + far_m * np.sin(angle)
        # Among many players few points are unseen, and that is far cheaper to learn than a lane.
        if not len(unseen := np.flatnonzero(watchers.beyond_view_m(xs, ys, UNSEEN_RATIO) > 0)):
            return np.zeros((0, 4))
        _, _, points = free_lane_points(world, self.entity, xs[unseen[:tries]], ys[unseen[:tries]])
        far_m = np.hypot(points[:, 0] - x, points[:, 1] - y)
        is_unseen = watchers.beyond_view_m(points[:, 0], points[:, 1], UNSEEN_RATIO) > 0
        return points[is_unseen & (from_m <= far_m) & (far_m <= to_m)][:count]

    @property
    def _book(self) -> SeatBook:
        return self._world.resource(SeatBook)
