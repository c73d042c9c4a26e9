"""The last stage: the task for each response."""

import math
from collections.abc import Callable
from typing import Any, TypeAlias

from gameplay.engine import api as ow
from gameplay.reactions.percepts import Percept

Factory: TypeAlias = Callable[[ow.World, Any, Percept], ow.Task | None]

_TURN_EVERY_S = 0.4


class LookAt(ow.Task, portable=True, channel="movement"):
    """Stands and faces a point, or a `target` while that is there, for `left_s`."""

    x = ow.Float(-1e7, 1e7)
    y = ow.Float(-1e7, 1e7)
    target = ow.Ref()
    left_s = ow.Float(0, 3600, default=3, clamp=True)

    def update_authority(self, entity: Any, world: Any) -> ow.Sleep | None:
        """Turn, and wait."""
        if not self.left_s:
            return None
        x, y, wait_s = self.x, self.y, self.left_s
        if (target := self.target) is not None:
            x, y, wait_s = target.transform.x, target.transform.y, min(wait_s, _TURN_EVERY_S)
        transform = entity.transform
        transform.heading = math.atan2(y - transform.y, x - transform.x)
        self.left_s -= wait_s
        return ow.Sleep(wait_s)


class Cower(LookAt):
    """Stays down where it is, facing the danger."""


def _look(world: ow.World, entity: Any, percept: Percept) -> ow.Task:
    source = percept.source
    is_in_view = percept.sense == "sight" and source and source.has_node(ow.Transform)
    target = source if is_in_view and source.alive else None
    return LookAt(x=percept.x, y=percept.y, target=target, left_s=world.rng.uniform(2, 5))


def _cower(world: ow.World, entity: Any, percept: Percept) -> ow.Task:
    return Cower(x=percept.x, y=percept.y, left_s=world.rng.uniform(5, 10))


def _flee(world: ow.World, entity: Any, percept: Percept) -> ow.Task:
    transform = entity.transform
    far_m = math.hypot(transform.x - percept.x, transform.y - percept.y)
    speed_m_s, further_m = 3.8 + 1.4 * world.rng.random(), 25 + 20 * world.rng.random()
    return ow.Flee((percept.x, percept.y), speed_m_s=speed_m_s, beyond_m=far_m + further_m)


def _approach(world: ow.World, entity: Any, percept: Percept) -> ow.Task:
    nearer = ow.GoTo((percept.x, percept.y), speed_m_s=1.8, within_m=world.rng.uniform(4, 8))
    return ow.Sequence(nearer, _look(world, entity, percept))


RESPONSES: dict[str, Factory] = {
    "look": _look,
    "cower": _cower,
    "flee": _flee,
    "approach": _approach,
}
