"""What one run of a mission owns, and gives back however it ends."""

from collections.abc import Callable, Collection, Iterator
from typing import Any

from gameplay.engine import api as ow
from gameplay.population.presence import Presence, set_origin

MAX_OWNED = 1024


def entities_in(value: Any) -> Iterator[ow.Entity]:
    if isinstance(value, ow.Entity):
        yield value
    elif isinstance(value, dict | list | tuple | set):
        for part in value.values() if isinstance(value, dict) else value:
            yield from entities_in(part)


class Handler:
    def __init__(self, world: ow.World, owned: list[Any]) -> None:
        self._world = world
        self._owned = owned  # part of the saved record
        self._undo: dict[object, Callable[[], object]] = {}

    def check_room(self) -> None:
        self._owned[:] = [it for it in self._owned if it is not None and it.alive]
        if len(self._owned) >= MAX_OWNED:
            raise ow.LimitExceeded(f"a mission can own at most {MAX_OWNED:,} entities")

    def own(self, entity: Any) -> Any:
        if entity.has_node(Presence):
            set_origin(self._world, entity, "script")
        self._owned.append(entity)
        return entity

    def disown(self, entity: ow.Entity) -> None:
        if entity in self._owned:
            self._owned.remove(entity)

    def on_release(self, key: object, undo: Callable[[], object]) -> None:
        self._undo[key] = undo

    def release(self, *, keep: Collection[ow.Entity] = (), at_once: bool = False) -> None:
        """An entity that can become ambient does, so that it does not vanish in front of anyone.

        One that fails to be undone does not stop the rest.
        """
        errors = []
        while self._undo:
            try:
                self._undo.popitem()[1]()
            except Exception as error:
                errors.append(error)
        for entity in self._owned:
            if entity is None or not entity.alive or entity in keep:
                continue
            group = [entity, *self._world.attached(entity)]
            is_in_use = any(member.controller_id is not None for member in group)
            if entity.has_node(Presence) and (is_in_use or not at_once):
                set_origin(self._world, entity, "ambient")
            elif entity.controller_id is None:
                self._world.despawn(entity)
        self._owned[:] = [entity for entity in self._owned if entity in keep]
        if errors:
            raise errors[0]
