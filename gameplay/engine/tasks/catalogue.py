"""What tasks add to a game's blueprint: their types, and the two systems that run them."""

from collections.abc import Iterable
from typing import Any

from gameplay.engine.stages import Phase, Stage
from gameplay.engine.systems import System
from gameplay.engine.tasks.composites import Parallel, Repeat, Sequence
from gameplay.engine.tasks.node import Tasks
from gameplay.engine.tasks.stock import Flee, Follow, GoTo, Wait, Wander
from gameplay.engine.tasks.task import Task
from replication.netobjects.entity import Entity
from replication.netobjects.schema import by_name
from replication.synctree.nodes import Node

BUILT_IN = (Flee, Follow, GoTo, Parallel, Repeat, Sequence, Wait, Wander)


def _holds_tasks(nodes: Iterable[Node]) -> bool:
    return any(isinstance(n, Tasks) or _holds_tasks(n._children.values()) for n in nodes)


def task_types(entities: Iterable[type[Entity]], own: Iterable[type[Task]]) -> list[type[Task]]:
    """In the order that numbers them. There are none if no entity could run one."""
    named = by_name((cls for cls in own if cls not in BUILT_IN), "task")
    is_used = any(_holds_tasks(cls._roots.values()) for cls in entities)
    return [*BUILT_IN, *named.values()] if is_used else []


def wake_tasks(world: Any, dt_s: float) -> None:
    world._store.tasks.step(world._store.tasks.now_tick)


def move_tasks(world: Any, dt_s: float) -> None:
    world._store.tasks.move(dt_s)


TASK_SYSTEMS = [
    System(function, function.__name__, phase, 1, frozenset({Stage.RUNNING}), False, True, (), ())
    for function, phase in ((wake_tasks, Phase.DECIDE), (move_tasks, Phase.PRE_PHYSICS))
]
