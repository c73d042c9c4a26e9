"""The built-in tasks that wait and move. All are portable."""

import math
from typing import Any

from gameplay.engine.tasks.goals import BESIDE, COORDINATE, RANGE, SPEED
from gameplay.engine.tasks.sleep import MAX_SLEEP_S, Sleep
from gameplay.engine.tasks.task import Task
from replication.netobjects.entity import Entity, ground_point
from replication.synctree.fields import Bool, Float, Ref


def _aim(target: Any, what: str) -> dict[str, object]:
    x, y = ground_point(target, what)
    return (
        {"target": target, "has_target": True} if isinstance(target, Entity) else {"x": x, "y": y}
    )


class Wait(Task, portable=True):
    """Does nothing for some game time."""

    seconds = Float(0, MAX_SLEEP_S)
    has_begun = Bool()

    def __init__(self, seconds: float) -> None:
        super().__init__(seconds=seconds)

    def update_authority(self, entity: Any, world: Any) -> Sleep | None:
        """Sleep once."""
        if self.has_begun:
            return None
        self.has_begun = True
        return Sleep(self.seconds)


class _Aimed(Task, portable=True, channel="movement"):
    x = COORDINATE
    y = COORDINATE
    target = Ref()
    has_target = Bool()
    speed_m_s = SPEED

    def _place(self) -> Any:
        """Where it aims, or None if that is an entity which is gone."""
        return self.target if self.has_target else (self.x, self.y)


class GoTo(_Aimed, priority=10):
    """Goes to a point or an entity. It fails if the entity goes, or if there is no way."""

    within_m = RANGE

    def __init__(self, target: Any, *, speed_m_s: float = 1.5, within_m: float = 0) -> None:
        super().__init__(**_aim(target, "GoTo"), speed_m_s=speed_m_s, within_m=within_m)

    def update_authority(self, entity: Any, world: Any) -> Sleep | None:
        """Set out, or end."""
        if self.woken_by == "lost" or (place := self._place()) is None:
            self.fail()
        elif self.woken_by != "arrival":
            self.move_to(place, speed_m_s=self.speed_m_s, within_m=self.within_m)
            return Sleep(arrival=True)
        return None


class Flee(_Aimed, priority=20):
    """Goes away from a point or an entity, until `beyond_m` from it or it is gone."""

    beyond_m = RANGE

    def __init__(self, target: Any, *, speed_m_s: float = 1.5, beyond_m: float = 10) -> None:
        super().__init__(**_aim(target, "Flee"), speed_m_s=speed_m_s, beyond_m=beyond_m)

    def update_authority(self, entity: Any, world: Any) -> Sleep | None:
        """Set out, or end."""
        if self.woken_by is not None or (place := self._place()) is None:
            return None
        self.move_from(place, speed_m_s=self.speed_m_s, beyond_m=self.beyond_m)
        return Sleep(arrival=True)


class Follow(Task, portable=True, channel="movement", priority=10):
    """Keeps within `within_m` of an entity. It fails when the entity goes."""

    target = Ref()
    speed_m_s = SPEED
    within_m = RANGE

    def __init__(self, target: Entity, *, speed_m_s: float = 1.5, within_m: float = 2) -> None:
        super().__init__(target=target, speed_m_s=speed_m_s, within_m=within_m)

    def update_authority(self, entity: Any, world: Any) -> Sleep | None:
        """Set out, or end."""
        if self.woken_by == "lost" or self.target is None:
            self.fail()
            return None
        self._steer(BESIDE, self.target, self.speed_m_s, self.within_m)
        return Sleep(arrival=True)


class Wander(Task, portable=True, channel="movement"):
    """Strolls for ever within `radius_m` of where it starts, resting about `pause_s` each time."""

    x = COORDINATE
    y = COORDINATE
    radius_m = RANGE
    speed_m_s = SPEED
    pause_s = Float(0, MAX_SLEEP_S)

    def __init__(self, *, radius_m: float = 10, speed_m_s: float = 1.5, pause_s: float = 2) -> None:
        super().__init__(radius_m=radius_m, speed_m_s=speed_m_s, pause_s=pause_s)

    def on_start(self, entity: Any, world: Any) -> None:
        """Take this spot as the centre."""
        self.x, self.y = ground_point(entity, "Wander")

    def update_authority(self, entity: Any, world: Any) -> Sleep:
        """Rest, or pick the next spot."""
        if self.woken_by in ("arrival", "lost"):
            return Sleep(self.pause_s * (0.5 + world.rng.random()))
        angle, far_m = math.tau * world.rng.random(), self.radius_m * math.sqrt(world.rng.random())
        spot = self.x + far_m * math.cos(angle), self.y + far_m * math.sin(angle)
        self.move_to(spot, speed_m_s=self.speed_m_s)
        return Sleep(arrival=True)
