"""Where a task wants its entity to go."""

from typing import TYPE_CHECKING, Any, NamedTuple

from replication.netobjects.entity import Entity, ground_point
from replication.synctree.fields import Float

if TYPE_CHECKING:
    from gameplay.engine.tasks.forest import Forest

STILL, TOWARD, AWAY, BESIDE = range(4)  # BESIDE is TOWARD with no arrival
NO_TARGET = -1

COORDINATE = Float(-1e7, 1e7, clamp=True)
SPEED = Float(0, 1e4)
RANGE = Float(0, 1e7)


class Goal(NamedTuple):
    mode: int
    x: float
    y: float
    speed_m_s: float
    range_m: float
    target: int  # the number of the Ref lane that holds an entity to use in place of x and y


NO_GOAL = Goal(STILL, 0.0, 0.0, 0.0, 0.0, NO_TARGET)


def goal_for(forest: "Forest", mode: int, target: Any, speed_m_s: float, range_m: float) -> Goal:
    forest.lanes.table.layout.require_placed()
    speed_m_s, range_m = SPEED.check(speed_m_s, "speed_m_s"), RANGE.check(range_m, "a distance")
    x, y = ground_point(target, "a move")
    if isinstance(target, Entity):
        return Goal(mode, 0.0, 0.0, speed_m_s, range_m, forest.hold(target, 1))
    if mode == AWAY:
        x, y = COORDINATE.check(x, "x"), COORDINATE.check(y, "y")
    else:  # a point outside the world would never be reached
        width_m, height_m = forest.runner.store.schema.size_m
        x, y = min(max(x, 0.0), width_m), min(max(y, 0.0), height_m)
    return Goal(mode, x, y, speed_m_s, range_m, NO_TARGET)
