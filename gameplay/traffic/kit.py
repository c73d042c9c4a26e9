"""The kit that fills the roads round the players."""

import math
from collections.abc import Callable, Mapping
from types import MappingProxyType
from typing import Any

import numpy as np

from gameplay.engine import api as ow
from gameplay.engine.declaring import positive
from gameplay.parts.arguments import number, whole_number
from gameplay.parts.systems import named_system
from gameplay.senses.watchers import Watchers
from gameplay.sky.kit import Sky
from gameplay.traffic.flow import Flow, is_traffic
from gameplay.traffic.ledger import TrafficLedger
from gameplay.traffic.lights import TrafficLight, put_up_lights, show_traffic_lights
from gameplay.traffic.parking import park_cars
from gameplay.vehicles.kit import Vehicles
from gameplay.vehicles.nodes import Boarded
from gameplay.vehicles.records import CAR
from gameplay.vehicles.seating import door_of
from replication.naming import unknown

_REVIEW_S = 0.25
_MOST_CARS = 10_000
_PARKS_UP_TO_M = 5.5


class Traffic(ow.Kit):
    """Keeps cars on the roads, from the edge of each player's sight to `margin_m` beyond.

    `cars` is the default of the tunable `traffic_cars`. `models` has each model's share, and
    `hours` the share of the full count at some hours of the day.
    `driver(world, at)`, if given, makes the person who gets out of a car that is taken.
    """

    is_sole = True

    def __init__(
        self,
        *,
        cars: int = 500,
        models: Mapping[str, float] = MappingProxyType({"sedan": 15, "van": 4, "truck": 1}),
        hours: Mapping[float, float] = MappingProxyType({3: 0.25, 5: 0.3, 7: 1, 19: 1, 23: 0.5}),
        margin_m: float = 100,
        parked_share: float = 0.5,
        driver: Callable[[ow.World, tuple[float, float]], Any] | None = None,
    ) -> None:
        if not (isinstance(models, Mapping) and models and isinstance(hours, Mapping) and hours):
            raise ow.DeclarationError("models takes shares by name, and hours shares by hour")
        self._cars = whole_number(cars, "cars", 0, _MOST_CARS)
        self._models = {
            name: positive(share, f"the share of {name}") for name, share in models.items()
        }
        self._hours = [number(hour, "an hour", 0, 24) for hour in hours]
        self._busyness = [number(share, "an hour's share", 0, 1) for share in hours.values()]
        self._margin_m = positive(margin_m, "margin_m", 100_000)
        self._parked_share = number(parked_share, "parked_share", 0, 1)
        self._parked_models: dict[str, float] = {}
        if not (driver is None or callable(driver)):
            raise ow.DeclarationError(f"driver takes a function of (world, at), not {driver!r}")
        self._driver = driver

    def install(self, game: ow.Game) -> None:
        """Declare its tunables, its lights and its systems."""
        vehicles = game.need(Vehicles)
        table = vehicles._table
        cars = {
            name: model
            for name, model in vehicles.models.items()
            if table.likes[table.kinds.index(model.kind)] == CAR
        }
        for name, share in self._models.items():
            if name not in cars:
                raise ow.DeclarationError(unknown("the game", "model of car", name, cars))
            if cars[name].length_m <= _PARKS_UP_TO_M:
                self._parked_models[name] = share

        class TrafficTunables(ow.Tunables):
            traffic_cars = ow.Int(0, _MOST_CARS, default=self._cars)
            traffic_per_player = ow.Int(0, _MOST_CARS, default=24)
            traffic_physics_m = ow.Float(0, 100_000, default=50)
            parked_cars = ow.Int(0, _MOST_CARS, default=400)

        game.declare(entities=[TrafficLight], tunables=TrafficTunables, resources=[TrafficLedger])
        game.on_start(put_up_lights)
        game.on_load(put_up_lights)
        game.on_event(Boarded)(self._put_the_driver_out)
        # Late, since columns are slower to reach for the rest of a tick in which one is despawned.
        game.system(ow.Phase.LATE)(self._review_traffic)
        game.system(ow.Phase.LATE, every_s=_REVIEW_S)(show_traffic_lights)

        @game.metric
        def traffic(world: ow.World) -> int:
            return int(is_traffic(world.all(vehicles.entity)).sum())

        @game.metric
        def traffic_jams_cleared(world: ow.World) -> int:
            return world.resource(TrafficLedger).jams_cleared

    @named_system
    def _review_traffic(self, world: ow.World, dt_s: float) -> None:
        """The system that brings and takes cars. Moving and parked ones have different ticks."""
        period, newcomers = math.ceil(_REVIEW_S * world.tick_hz), Watchers.of(world)._newcomers()
        is_due = (world.tick + 1) % period == 0  # a tick before the round numbers, which are busy
        if is_due or newcomers is not None:
            busyness = np.interp(Sky.of(world).hour, self._hours, self._busyness, period=24)
            flow = Flow(world, self._margin_m, float(busyness))
            if is_due:
                flow.choose_dummies()
                flow.take_away()
            flow.bring(self._models, newcomers)
        is_due = world.tick % (2 * period) == period // 2
        if self._parked_models and (is_due or newcomers is not None):
            park_cars(world, self._parked_models, self._parked_share)

    def _put_the_driver_out(self, world: ow.World, event: Boarded) -> None:
        vehicle: Any = event.vehicle
        if self._driver and event.took_over and vehicle and vehicle.presence.origin == "ambient":
            self._driver(world, door_of(world, vehicle)[:2])
