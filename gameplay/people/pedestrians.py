"""The kit that fills the streets round the players."""

import math
import os
from pathlib import Path
from typing import Any

import numpy as np

from gameplay.engine import api as ow
from gameplay.engine.declaring import positive, subclass
from gameplay.navigation.kit import Navigation
from gameplay.navigation.walker import Walker
from gameplay.people.crowding import CELL_HECTARES, CELL_M, Cells, cell_keys
from gameplay.people.headcount import Headcount
from gameplay.people.scenarios import Scenarios
from gameplay.people.strolling import GoIndoors, Stroll, appeal
from gameplay.people.visits import Visitor
from gameplay.population.presence import Presence
from gameplay.reactions.kit import Reactions
from gameplay.reactions.percepts import Senses
from gameplay.senses.watchers import Watchers
from gameplay.sky.kit import Sky
from gameplay.terrain.kit import Terrain
from replication.jit import Array

TABLE = Path(__file__).with_name("data") / "pedestrians.toml"
COUNT_EVERY_S = 1.0
BIRTHS_PER_TICK = 8
_MOST_PLANNED = 160
_TRIES = 8
_NEWCOMER_S = 4.0  # for so long after joining or a jump, a player may see people appear
_JUMP_M = 80
_UNSEEN_RATIO = 1.02
_DOOR_BEYOND_M = 35  # nobody comes out of a door, or goes in, nearer than this to a player
_DOORS_TRIED = 8
_TOO_FULL = 1.25
_OFFER_CHANCE = 0.3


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


class PedestrianSettings(ow.Tunables):
    pedestrians = ow.Int(0, 100_000, default=4000)
    pedestrian_density = ow.Float(0, 100, default=1)


class Streets(ow.SavedResource):
    def __init__(self) -> None:
        self.planned: list[tuple[float, float, bool]] = []  # where, and whether that is a door
        self.arrivals: dict[int, tuple[float, float, float]] = {}  # by session: x, y and since when


class Pedestrians(ow.Kit):
    """Keeps as many people near the players as the file `table` asks, by district and hour.

    They appear up to `margin_m` outside everyone's view, or come out of doors.
    """

    def __init__(
        self,
        table: str | os.PathLike[str] = TABLE,
        *,
        entity: type[Pedestrian] = Pedestrian,
        margin_m: float = 25,
    ) -> None:
        self._headcount = Headcount(table)
        self._entity = subclass(entity, Pedestrian, "entity")
        self._margin_m = positive(margin_m, "margin_m", 1000)

    def install(self, game: ow.Game) -> None:
        """Declare its type, and the systems `count_pedestrians` and `bring_pedestrians`."""
        game.need(Navigation)
        self._headcount.check_characters(game.need(Reactions).characters)
        game.declare(
            entities=[self._entity],
            tasks=[GoIndoors, Stroll],
            tunables=PedestrianSettings,
            resources=[Streets],
        )
        for hook in (game.on_start, game.on_load):
            hook(
                lambda world: self._headcount.check_districts(Terrain.of(world).manifest.districts)
            )
        game.system(ow.Phase.LATE, every_s=COUNT_EVERY_S)(self.count_pedestrians)
        game.system(ow.Phase.SENSE)(self.bring_pedestrians)

        @game.metric
        def pedestrians(world: ow.World) -> int:
            return len(world.all(self._entity))

    def spawn(self, world: ow.World, at: Any, *, origin: str = "ambient") -> Any:
        """A pedestrian who suits the district at this point (x, y), and who strolls from there."""
        ground, rng, (x, y, *_) = Terrain.of(world), world.rng, at
        index = int(ground.read("district", x, y))
        mix = self._headcount.district(ground.manifest.districts, index).characters
        senses = {}
        if mix:
            ends = np.cumsum(list(mix.values()))
            senses["character"] = list(mix)[ends.searchsorted(rng.random() * ends[-1])]
        person = world.spawn(
            self._entity,
            at=(x, y, ground.height(x, y)),
            transform={"heading": rng.uniform(-math.pi, math.pi)},
            presence={"origin": origin},
            senses=senses,
        )
        person.tasks.start(Stroll(speed_m_s=rng.uniform(1.1, 1.7)))
        return person

    def bring_pedestrians(self, world: ow.World, dt_s: float) -> None:
        """The system that spawns those who are planned, a few in each tick."""
        streets = world.resource(Streets)
        if not streets.planned:
            return
        due = np.array(streets.planned[:BIRTHS_PER_TICK])
        del streets.planned[:BIRTHS_PER_TICK]
        is_fine = (due[:, 2] != 0) | _is_unseen(world, streets, due[:, 0], due[:, 1])
        room = max(world.tunables.pedestrians - len(world.all(self._entity)), 0)
        scenarios = world.kit(Scenarios)
        for x, y, _ in due[is_fine][:room].tolist():
            person = self.spawn(world, (x, y))
            if scenarios is not None and world.rng.random() < _OFFER_CHANCE:
                scenarios.offer(world, person)

    def count_pedestrians(self, world: ow.World, dt_s: float) -> None:
        """The system that plans who comes, and sends home those who are too many."""
        streets, watchers, ground = world.resource(Streets), Watchers.of(world), Terrain.of(world)
        _note_arrivals(world, streets, watchers)
        streets.planned = []
        if not watchers:
            return
        cells = Cells.around(watchers, self._margin_m, world.size_m)
        density = self._headcount.per_hectare(ground.manifest.districts, Sky.of(world))
        wanted = density[ground.read("district", cells.x, cells.y)] * CELL_HECTARES
        wanted *= ground.is_ready(cells.x, cells.y) * world.tunables.pedestrian_density
        wanted *= min(world.tunables.pedestrians / max(wanted.sum(), 1), 1)
        people = world.all(self._entity)
        x, y = people.transform.x, people.transform.y
        fullness = cells.fullness(cells.tally(x, y), wanted)
        lacking = wanted * np.maximum(1 - fullness, 0)
        births = (lacking + world.rng.random(len(lacking))).astype(np.int64)
        chosen = world.rng.permutation(np.repeat(np.arange(len(births)), births))[:_MOST_PLANNED]
        self._plan(world, streets, cells.x[chosen], cells.y[chosen])
        is_spare = np.append(fullness, 0)[cells.index_of(cell_keys(x, y))] > _TOO_FULL
        spare = np.flatnonzero(is_spare & (people.presence.origin == "ambient"))
        for person in people[np.sort(world.rng.permutation(spare)[:_DOORS_TRIED])]:
            _send_home(world, person)

    def _plan(self, world: ow.World, streets: Streets, cell_x: Array, cell_y: Array) -> None:
        offsets = world.rng.uniform(-CELL_M / 2, CELL_M / 2, (2, len(cell_x), _TRIES))
        x, y = cell_x[:, None] + offsets[0], cell_y[:, None] + offsets[1]
        scores = appeal(Terrain.of(world).read("walk", x, y))
        scores *= (x < world.size_m[0]) & (y < world.size_m[1])
        scores *= _is_unseen(world, streets, x.ravel(), y.ravel()).reshape(x.shape)
        is_placed = scores.any(1)
        best = np.flatnonzero(is_placed), scores.argmax(1)[is_placed]
        streets.planned = [(*at, False) for at in zip(x[best], y[best], strict=True)]
        for n in np.flatnonzero(~is_placed)[:_DOORS_TRIED]:
            if (door := _door_near(world, x.item(n, 0), y.item(n, 0))) is not None:
                streets.planned.append((*door, True))


def _note_arrivals(world: ow.World, streets: Streets, watchers: Watchers) -> None:
    before, streets.arrivals = streets.arrivals, {}
    for session, x, y in zip(watchers.sessions, watchers.x, watchers.y, strict=True):
        old_x, old_y, since_s = before.get(session.id, (math.inf, math.inf, 0))
        has_jumped = math.hypot(x - old_x, y - old_y) > _JUMP_M
        streets.arrivals[session.id] = x, y, world.time_s if has_jumped else since_s


def _is_unseen(world: ow.World, streets: Streets, x: Array, y: Array) -> Array:
    """Whether these points are out of the view of all who have been where they are for a while."""
    watchers, settled_by_s = Watchers.of(world), world.time_s - _NEWCOMER_S
    since_s = [streets.arrivals.get(it.id, (0, 0, math.inf))[2] for it in watchers.sessions]
    is_unseen: Array = (
        watchers.beyond_view_m(x, y, np.less(since_s, settled_by_s) * _UNSEEN_RATIO) >= 0
    )
    return is_unseen


def _door_near(world: ow.World, x: float, y: float) -> tuple[float, float] | None:
    if doors := Terrain.of(world).points(x, y, CELL_M / 2, "door"):
        door = doors[0].x, doors[0].y
        return door if Watchers.of(world).nearest(*door)[1][0] > _DOOR_BEYOND_M else None
    return None


def _send_home(world: ow.World, person: Pedestrian) -> None:
    x, y = person.transform.x, person.transform.y
    if not isinstance(person.tasks.current("movement"), Stroll):
        return
    if Watchers.of(world).beyond_view_m(x, y, _UNSEEN_RATIO)[0] > 0:
        world.despawn(person)
    elif (door := _door_near(world, x, y)) is not None:
        person.tasks.start(GoIndoors(x=door[0], y=door[1]))
