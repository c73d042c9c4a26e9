"""The kit that gives a game vehicles."""

from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np

from gameplay.damage.health import Died
from gameplay.damage.kit import Damage
from gameplay.datafiles import DataFile
from gameplay.engine import api as ow
from gameplay.engine.declaring import several
from gameplay.parts.arguments import subclass
from gameplay.parts.systems import named_system
from gameplay.physics.kit import Physics
from gameplay.senses.disturbances import Disturbance, disturb
from gameplay.senses.watchers import warm_up_watchers
from gameplay.terrain.ground import warm_up_ground
from gameplay.terrain.kit import Terrain
from gameplay.vehicles.boarding import GetIn, GetOut, TakeSeat
from gameplay.vehicles.carrying import carry_riders
from gameplay.vehicles.doors import answer_use, check_seats
from gameplay.vehicles.driving import Driving, street_of
from gameplay.vehicles.executors import Executor, ExecutorTable, VehicleKind
from gameplay.vehicles.fleet import Fleet
from gameplay.vehicles.mirroring import compile_kernels
from gameplay.vehicles.models import Model, read_models
from gameplay.vehicles.motion_kernels import move_vehicles
from gameplay.vehicles.nodes import Alighted, Boarded, Vehicle
from gameplay.vehicles.pilot_kernels import pilot_vehicles
from gameplay.vehicles.records import OBSTACLE, VEHICLE
from gameplay.vehicles.seating import Reseat, SeatBook, Seated, Steered, follow_the_book
from gameplay.vehicles.tasks import Drive
from gameplay.vehicles.wrecks import Wrecks, blame_the_driver, see_to_the_dead, sparing_vehicles

_SEAT_CHECK_TICKS = 5
_SIREN_EVERY_S = 2


class _Held:
    fleet: Fleet | None = None


class Vehicles(ow.Kit):
    """Vehicles of the models in the file or files `models`, where a later row replaces one.

    `kinds` adds rows to the executor table. `executors` sets its cells, by (kind, intent); a new
    intent adds a column, and None empties a cell.
    """

    is_sole = True
    MODELS = Path(__file__).with_name("data") / "vehicles.csv"

    def __init__(
        self,
        models: DataFile | Iterable[DataFile] = MODELS,
        *,
        entity: type[Vehicle] = Vehicle,
        kinds: Mapping[str, VehicleKind] | None = None,
        executors: Mapping[tuple[str, str], Executor | None] | None = None,
    ) -> None:
        self.entity = subclass(entity, Vehicle, "entity")
        self._table = ExecutorTable(kinds or {}, executors or {})
        self.models: dict[str, Model] = {}
        for path in several(models):
            self.models |= read_models(path, self._table)

    @classmethod
    def of(cls, world: ow.World) -> Fleet:
        """A world's vehicles."""
        held = world.resource(_Held)
        if held.fleet is None:
            if (kit := world.kit(cls)) is None:
                raise ow.DeclarationError("this game has no vehicles; add game.use(Vehicles())")
            held.fleet = Fleet(world, kit.entity, kit.models, kit._table)
        return held.fleet

    def install(self, game: ow.Game) -> None:
        """Declare its type, its tasks, its systems and its steps in the damage chain."""
        game.need(Physics)
        damage = game.need(Damage)
        damage.add_step("driver", blame_the_driver, after="attacker")
        damage.steps["crime"] = sparing_vehicles(damage.steps["crime"])
        game.declare(
            entities=[self.entity],
            events=[Alighted, Boarded, Disturbance],
            tasks=[Drive, GetIn, GetOut, Seated, Steered, TakeSeat],
            resources=[SeatBook, Wrecks],
        )
        game.on_message(Reseat)(follow_the_book)
        game.on_event(Died)(lambda world, event: see_to_the_dead(world, self.of(world), event))
        game.on_start(_prepare_roads)
        game.on_load(_prepare_roads)
        game.on_load(self._renumber_kinds)
        inputs = set(game._input._fields)
        driving = Driving(self.entity, self._table, inputs)
        if "use" in inputs:
            game.system(ow.Phase.DECIDE)(self._open_vehicle_doors)
        game.system(ow.Phase.INPUT)(self._check_vehicle_seats)
        game.system(ow.Phase.PRE_PHYSICS, portable=True)(driving.pilot_vehicles)
        if inputs:
            game.system(ow.Phase.PRE_PHYSICS, predicted=True)(driving.drive_by_input)
            game.system(ow.Phase.POST_PHYSICS, predicted=True)(self._carry_own_rider)
        game.system(ow.Phase.POST_PHYSICS, portable=True)(self._carry_riders)
        game.system(ow.Phase.LATE, every_s=_SIREN_EVERY_S / 4)(self._sound_sirens)
        self._measure(game)

    def _measure(self, game: ow.Game) -> None:
        @game.metric
        def vehicles(world: ow.World) -> int:
            return len(world.all(self.entity))

        @game.metric
        def vehicles_moving(world: ow.World) -> int:
            body = world.all(self.entity).body
            return int((np.hypot(body.vx, body.vy) > 0.5).sum())

        @game.metric
        def vehicles_stolen(world: ow.World) -> int:
            return world.resource(SeatBook).thefts

        @game.metric
        def vehicles_wrecked(world: ow.World) -> int:
            return world.resource(Wrecks).count

    def warm_up(self) -> None:
        """Compile the kernels."""
        ground, fleet = warm_up_ground(), np.zeros(0, VEHICLE)
        street = street_of(np.zeros(0, OBSTACLE), 0, (1, 1))
        pilot_vehicles(ground._pool, ground.atlas.roads._links, street, fleet, 0, 0.0, 0.0, 0)
        move_vehicles(fleet, 0.0)
        compile_kernels()
        warm_up_watchers()

    @named_system
    def _open_vehicle_doors(self, world: ow.World, dt_s: float) -> None:
        """The system that answers the input field `use`."""
        answer_use(world, self.of(world))

    @named_system
    def _check_vehicle_seats(self, world: ow.World, dt_s: float) -> None:
        """The system that frees the seats of those who have gone."""
        check_seats(world, slice(world.tick % _SEAT_CHECK_TICKS, None, _SEAT_CHECK_TICKS))

    @named_system
    def _carry_riders(self, world: ow.World, dt_s: float) -> None:
        """The system that keeps riders in their seats."""
        carry_riders(world, self.entity)

    @named_system
    def _carry_own_rider(self, world: ow.World, dt_s: float) -> None:
        """The same, for a client that predicts."""
        if not world.is_server:
            carry_riders(world, self.entity)

    @named_system
    def _sound_sirens(self, world: ow.World, dt_s: float) -> None:
        """The system that lets people hear sirens."""
        vehicles, turn = world.all(self.entity), round(world.time_s / dt_s)
        is_driven = vehicles.chassis.has_driver | vehicles.helm.drives_itself
        is_on = vehicles.course.has_siren & is_driven & (vehicles.controller_id == 0)
        for vehicle in vehicles[is_on & ((vehicles.ids + turn) % 4 == 0)]:
            disturb(world, "siren", vehicle, heard_m=50, by=vehicle)

    def _renumber_kinds(self, world: ow.World) -> None:
        """The game may have changed its table since the save."""
        for vehicle in world.owned(self.entity):
            chassis, model = vehicle.chassis, self.models.get(vehicle.chassis.model)
            chassis.kind = chassis.motion if model is None else self._table.kinds.index(model.kind)


def _prepare_roads(world: ow.World) -> None:
    """Their indexes take too long to build in a tick."""
    roads = Terrain.of(world).atlas.roads
    if roads.lanes and roads.is_connected.any():
        roads.route((0, 0), world.size_m)
