"""Death, and coming back from it."""

from typing import Any

from gameplay.damage.health import ComeBack, Health, Revived
from gameplay.engine import api as ow
from gameplay.terrain.kit import Terrain

_BODY_CHANNEL = "physical"  # left free, so that a body can still fall


class Dead(ow.Task, priority=1_000_000):
    """Holds a channel of a dead entity, so that no other task runs there."""

    def update_authority(self, entity: Any, world: Any) -> ow.Sleep:
        """Wait to be revived."""
        return ow.Sleep()


def die(world: ow.World, entity: ow.Entity) -> None:
    health = entity.node(Health)
    health.points, health.is_dead, health.wounds.died_s = 0, True, world.time_s
    if entity.has_node(ow.Tasks):
        tasks = entity.node(ow.Tasks)
        for task in reversed(list(tasks)):  # the lowest first, so that none resumes in between
            if task.channel != _BODY_CHANNEL:
                task.abort()
        for channel in tasks.channels:
            if channel != _BODY_CHANNEL:
                tasks.start(Dead(), channel=channel)


def come_back(world: ow.World, entity: Any, message: ComeBack) -> None:
    health = entity.node(Health)
    if not health.is_dead:
        return
    health.points, health.is_dead, health.wounds.attacker = health.full, False, None
    if entity.has_node(ow.Tasks):
        for task in list(entity.node(ow.Tasks)):
            if isinstance(task, Dead):
                task.abort()
    is_placed = entity.has_node(ow.Transform)
    if is_placed and message.has_place:
        transform = entity.transform
        transform.x, transform.y = message.x, message.y
        transform.z = float(Terrain.of(world).height(message.x, message.y))
    world.emit(Revived(entity=entity), near=entity if is_placed else None)
