"""What a script can do, by subject. A subject's kit is imported only when it is used."""

import functools
import math
from collections.abc import Callable
from typing import Any, TypeVar

from gameplay.engine import api as ow
from gameplay.scripts.commands import Commands
from gameplay.terrain.kit import Terrain
from gameplay.terrain.places import point_of

T = TypeVar("T", bound=ow.Task)


class Land(Commands):
    def place(self, place: Any) -> tuple[float, float]:
        return point_of(self.world, place)

    def distance_m(self, first: Any, second: Any) -> float:
        return math.dist(self.place(first), self.place(second))


class Entities(Commands):
    def spawn(self, entity_type: Any, at: Any, **nodes: Any) -> Any:
        def spawn(point: tuple[float, float]) -> Any:
            z = Terrain.of(self.world).height(*point)
            return self.world.spawn(entity_type, at=(*point, z), **nodes)

        return self.make(spawn, at)

    def remove(self, entity: ow.Entity) -> None:
        self._handler.disown(entity)
        self.world.despawn(entity)

    def keep(self, entity: ow.Entity) -> None:
        self._handler.disown(entity)

    def start(self, entity: ow.Entity, task: T) -> T:
        def stop() -> None:
            if entity.alive:
                self.world.send(entity, stop_message)

        stop_message = StopTask(name=task.type_name, channel=task.channel, priority=task.priority)
        self.on_release((entity.id, task.channel, task.priority), stop)
        return entity.node(ow.Tasks).start(task)

    def send(self, entity: ow.Entity, message: ow.Message) -> None:
        self.world.send(entity, message)


class StopTask(ow.Message):
    name = ow.Text()
    channel = ow.Text()
    priority = ow.Int(-1_000_000, 1_000_000)


def stop_task(world: ow.World, entity: ow.Entity, message: StopTask) -> None:
    wanted = message.name, message.channel, message.priority
    for task in list(entity.node(ow.Tasks)):
        if (task.type_name, task.channel, task.priority) == wanted:
            task.abort()


class Hud(Commands):
    @functools.cached_property
    def _standing(self) -> dict[str | None, Callable[..., None]]:
        """How to show again what all are being shown: each blip by its key, and the line."""
        return {}

    def welcome(self, player: Any) -> None:
        for show in list(self._standing.values()):
            show(to=player)

    def _each(self, to: Any) -> list[Any]:
        return self.mission.players if to is None else [to]

    @functools.cached_property
    def _markers(self) -> Any:
        from gameplay.markers.kit import Markers

        return self._kit(Markers)

    def _while_alive(self, call: Callable[..., None], player: Any, *arguments: Any) -> None:
        if player.alive:
            call(self.world, player, *arguments)

    def say(self, text: str, seconds: float | None = None, *, to: Any = None) -> None:
        if to is None:
            self._standing[None] = functools.partial(self.say, text if seconds is None else "")
        for player in self._each(to):
            self._markers.say(self.world, player, text, seconds)
            clear = functools.partial(self._while_alive, self._markers.say, player, "")
            self.on_release(player.id, clear if seconds is None else lambda: None)

    def mark(self, key: str, at: Any, *, to: Any = None, **look: Any) -> None:
        place = at if isinstance(at, ow.Entity) else point_of(self.world, at)
        if to is None:
            self._standing.pop(key, None)  # the latest has the route
            self._standing[key] = functools.partial(self._mark_again, key, place, **look)
        for player in self._each(to):
            self._markers.mark(self.world, player, key, place, **look)
            undo = functools.partial(self._while_alive, self._markers.unmark, player, key)
            self.on_release((player.id, key), undo)

    def _mark_again(self, key: str, place: Any, **how: Any) -> None:
        if not isinstance(place, ow.Entity) or place.alive:
            self.mark(key, place, **how)

    def unmark(self, key: str, *, to: Any = None) -> None:
        if to is None:
            self._standing.pop(key, None)
        for player in self._each(to):
            self._markers.unmark(self.world, player, key)


class People(Commands):
    def spawn(self, at: Any) -> Any:
        from gameplay.people.pedestrians import Pedestrians

        return self.make(functools.partial(self._kit(Pedestrians).spawn, self.world), at)


class Weapons(Commands):
    def give(self, entity: ow.Entity, weapon: str, ammo: int = 0) -> None:
        from gameplay.combat.kit import Combat

        self._kit(Combat).give(self.world, entity, weapon, ammo)

    def spawn_pickup(self, name: str, at: Any, amount: int = 0) -> Any:
        from gameplay.combat.kit import Combat

        combat = self._kit(Combat)
        return self.make(lambda point: combat.spawn_pickup(self.world, name, point, amount), at)


class Garage(Commands):
    @functools.cached_property
    def _fleet(self) -> Any:
        from gameplay.vehicles.kit import Vehicles

        return self._kit(Vehicles).of(self.world)

    def spawn(self, model: str, at: Any, heading: float = 0) -> Any:
        return self.make(lambda point: self._fleet.spawn(model, point, heading), at)

    def vehicle_of(self, person: ow.Entity) -> Any:
        return self._fleet.vehicle_of(person)


class Police(Commands):
    def level(self, player: ow.Entity) -> int:
        from gameplay.law.wanted import Wanted

        return player.node(Wanted).level

    def set_level(self, player: ow.Entity, level: int) -> None:
        from gameplay.law.kit import Law

        self._kit(Law).set_level(self.world, player, level)


class Weather(Commands):
    def set_weather(self, name: str) -> None:
        from gameplay.sky.kit import Sky

        self._kit(Sky).of(self.world).set_weather(name)

    @property
    def hour(self) -> float:
        from gameplay.sky.kit import Sky

        return float(Sky.of(self.world).hour)


SUBJECTS: dict[str, type[Commands]] = {
    "land": Land,
    "entities": Entities,
    "hud": Hud,
    "people": People,
    "weapons": Weapons,
    "vehicles": Garage,
    "law": Police,
    "sky": Weather,
}
