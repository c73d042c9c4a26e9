"""The kit that fills the streets round the players."""

import math
from pathlib import Path
from typing import Any

import numpy as np

from gameplay.datafiles import DataFile
from gameplay.engine import api as ow
from gameplay.engine.declaring import positive
from gameplay.navigation.kit import Navigation
from gameplay.navigation.walker import Walker
from gameplay.parts.arguments import subclass, whole_number
from gameplay.parts.lots import drawn_from
from gameplay.parts.systems import named_system
from gameplay.people.crowding import CELL_HECTARES, CELL_M, Cells, cell_keys
from gameplay.people.headcount import Headcount
from gameplay.people.scenarios import Scenarios
from gameplay.people.streets import UNSEEN_RATIO, Streets, is_out_of_the_way, is_unseen, places_in
from gameplay.people.strolling import GoIndoors, Stroll
from gameplay.people.visits import Visitor
from gameplay.population.presence import Presence
from gameplay.reactions.kit import Reactions
from gameplay.reactions.percepts import Senses
from gameplay.senses.watchers import Watchers
from gameplay.sky.kit import Sky
from gameplay.terrain.kit import Terrain
from replication.jit import Array

COUNT_EVERY_S = 1.0
BIRTHS_PER_TICK = 12
BIRTHS_ON_ARRIVAL, MOST_ON_ARRIVAL = 32, 160  # in a tick: round each newcomer, and round all
MAX_PEDESTRIANS = 100_000
_MOST_PLANNED = 400
_OFFERED_ONE_IN = 6
_SENT_HOME = 8
_TOO_FULL = 1.25


class Pedestrian(
    ow.Entity,
    migration=ow.Migration.NEAREST,
    look=ow.Look(shape="arrow", color="#f0d9b5", size_m=0.9, label="visitor.doing"),
):
    """A passer-by. Subclass it to add nodes."""

    transform = ow.Transform(max_speed_m_s=12)
    presence = Presence()
    walker = Walker()
    senses = Senses()
    visitor = Visitor()
    tasks = ow.Tasks()


class Pedestrians(ow.Kit):
    """Keeps as many people near the players as the file `table` asks, by district and hour.

    They appear up to `margin_m` outside everyone's view, or come out of doors. `pedestrians` is the
    most in a world, and the default of that tunable.
    """

    is_sole = True
    TABLE = Path(__file__).with_name("data") / "pedestrians.toml"

    def __init__(
        self,
        table: DataFile = TABLE,
        *,
        entity: type[Pedestrian] = Pedestrian,
        margin_m: float = 25,
        pedestrians: int = 4000,
    ) -> None:
        self._most = whole_number(pedestrians, "pedestrians", 0, MAX_PEDESTRIANS)
        self._headcount = Headcount(table)
        self._entity = subclass(entity, Pedestrian, "entity")
        self._margin_m = positive(margin_m, "margin_m", 1000)

    def install(self, game: ow.Game) -> None:
        """Declare its type, and the systems `count_pedestrians` and `bring_pedestrians`."""

        class PedestrianTunables(ow.Tunables):
            pedestrians = ow.Int(0, MAX_PEDESTRIANS, default=self._most)
            pedestrian_density = ow.Float(0, 100, default=1)

        game.need(Navigation)
        self._headcount.check_characters(game.need(Reactions).characters)
        game.declare(
            entities=[self._entity],
            tasks=[GoIndoors, Stroll],
            tunables=PedestrianTunables,
            resources=[Streets],
        )
        for hook in (game.on_start, game.on_load):
            hook(
                lambda world: self._headcount.check_districts(Terrain.of(world).manifest.districts)
            )
        game.system(ow.Phase.LATE, every_s=COUNT_EVERY_S)(self._count_pedestrians)
        game.system(ow.Phase.SENSE)(self._bring_pedestrians)

        @game.metric
        def pedestrians(world: ow.World) -> int:
            return len(world.all(self._entity))

    def spawn(self, world: ow.World, at: Any, *, origin: str = "ambient") -> Any:
        """A pedestrian who suits the district at this point (x, y), and who strolls from there."""
        x, y = np.array([at], float).T[:2]
        return self._spawn_many(world, x, y, origin)[0]

    def _spawn_many(
        self, world: ow.World, x: Array, y: Array, origin: str = "ambient"
    ) -> list[Any]:
        ground, (lots, paces, turns) = Terrain.of(world), world.rng.random((3, len(x)))
        names, districts = ground.manifest.districts, ground.read("district", x, y).tolist()
        mixes = [self._headcount.district(names, index).characters for index in districts]
        people = list(
            world.spawn_many(
                self._entity,
                at=np.array([x, y, ground.height(x, y)]).T,
                transform={"heading": (turns - 0.5) * math.tau},
                presence={"origin": origin},
            )
        )
        for person, mix, lot, pace in zip(people, mixes, lots, paces.tolist(), strict=True):
            if mix:
                person.senses.character = drawn_from(mix, lot)
            person.tasks.start(Stroll(speed_m_s=1.1 + 0.6 * pace))
        return people

    @named_system
    def _bring_pedestrians(self, world: ow.World, dt_s: float) -> None:
        """The system that brings and sends home as planned, a few in each tick."""
        streets = world.resource(Streets)
        if (newcomers := Watchers.of(world)._newcomers()) is not None:
            self._welcome(world, newcomers)
        if streets.in_view:
            streets.find_doors(world)
        if streets.leaving and (person := world.get(streets.leaving.pop())) is not None:
            _send_home(world, person)
        if not streets.planned:
            return
        due = np.array(streets.planned[:BIRTHS_PER_TICK])
        del streets.planned[:BIRTHS_PER_TICK]
        x, y, is_door = due.T
        is_fine = np.where(is_door, is_out_of_the_way(world, x, y), is_unseen(world, x, y))
        self._bring(world, x[is_fine], y[is_fine])

    def _bring(self, world: ow.World, x: Array, y: Array) -> None:
        room = max(world.tunables.pedestrians - len(world.all(self._entity)), 0)
        people = self._spawn_many(world, x[:room], y[:room]) if room and len(x) else []
        if (scenarios := world.kit(Scenarios)) is not None:
            for person in people[::_OFFERED_ONE_IN]:
                scenarios.offer(world, person)

    def _welcome(self, world: ow.World, newcomers: Watchers) -> None:
        """Fill the streets round them before they can see it done, the nearest first."""
        cells, people = Cells.around(newcomers, 0, world.size_m), world.all(self._entity)
        # Each cell rounds its own way and always the same, or asking again would overfill it.
        wanted = (self._wanted(world, cells) + cells.keys * 0.618 % 1).astype(np.int64)
        lacking = np.maximum(wanted - cells.tally(people.transform.x, people.transform.y), 0)
        order = newcomers.nearest(cells.x, cells.y)[1].argsort(kind="stable")
        if len(chosen := np.repeat(order, lacking[order])[:_MOST_PLANNED]):
            _, x, y = places_in(world, cells.x[chosen], cells.y[chosen])
            most = min(BIRTHS_ON_ARRIVAL * len(newcomers), MOST_ON_ARRIVAL)
            first = newcomers.nearest(x, y)[1].argsort(kind="stable")[:most]
            self._bring(world, x[first], y[first])

    def _wanted(self, world: ow.World, cells: Cells) -> Array:
        ground = Terrain.of(world)
        density = self._headcount.per_hectare(ground.manifest.districts, Sky.of(world))
        wanted: Array = density[ground.read("district", cells.x, cells.y)] * CELL_HECTARES
        wanted *= ground.is_ready(cells.x, cells.y) * world.tunables.pedestrian_density
        wanted *= min(world.tunables.pedestrians / max(wanted.sum(), 1), 1)
        return wanted

    @named_system
    def _count_pedestrians(self, world: ow.World, dt_s: float) -> None:
        """The system that plans who comes, and who goes home where there are too many."""
        streets, watchers = world.resource(Streets), Watchers.of(world)
        streets.planned, streets.in_view = [], []
        if not watchers:
            return
        cells = Cells.around(watchers, self._margin_m, world.size_m)
        wanted = self._wanted(world, cells)
        people = world.all(self._entity)
        x, y = people.transform.x, people.transform.y
        fullness = cells.fullness(cells.tally(x, y), wanted)
        lacking = wanted * np.maximum(1 - fullness, 0)
        births = (lacking + world.rng.random(len(lacking))).astype(np.int64)
        chosen = world.rng.permutation(np.repeat(np.arange(len(births)), births))[:_MOST_PLANNED]
        streets.plan(world, cells.x[chosen], cells.y[chosen])
        is_spare = np.append(fullness, 0)[cells.index_of(cell_keys(x, y))] > _TOO_FULL
        spare = np.flatnonzero(is_spare & (people.presence.origin == "ambient"))
        streets.leaving = people.ids[world.rng.permutation(spare)[:_SENT_HOME]].tolist()


def _send_home(world: ow.World, person: Any) -> None:
    x, y = person.transform.x, person.transform.y
    is_ambient = person.presence.origin == "ambient"
    if not (is_ambient and isinstance(person.tasks.current("movement"), Stroll)):
        return
    if Watchers.of(world).beyond_view_m(x, y, UNSEEN_RATIO)[0] > 0:
        world.despawn(person)
        return
    doors = Terrain.of(world).points(x, y, CELL_M / 2, "door")
    if doors and is_out_of_the_way(world, doors[0].x, doors[0].y)[0]:
        person.tasks.start(GoIndoors(x=doors[0].x, y=doors[0].y))
