"""The node that gives an entity tasks."""

from collections.abc import Iterable, Iterator
from typing import Any, TypeVar, overload

from gameplay.engine.tasks.forest import Forest
from gameplay.engine.tasks.lanes import CHILD_NODES, KIND, TREE_FIELDS
from gameplay.engine.tasks.task import DONE, Task
from replication.synctree.fields import DeclarationError, Field
from replication.synctree.nodes import Audience, Node

T = TypeVar("T", bound=Task)

CHANNELS = ("primary", "secondary", "movement", "physical")
MAX_CHANNELS = 16


class Tasks(Node):
    """An entity's tasks. Each of its `channels` runs its task of highest priority.

    Iterating gives the task at the root of each tree, by channel and then by falling priority.
    """

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        cls._children = dict(sorted((cls._children | CHILD_NODES).items()))

    def __init__(
        self,
        *,
        channels: Iterable[str] = CHANNELS,
        audience: Audience | None = None,
        rate_hz: float | None = None,
    ) -> None:
        super().__init__(audience=audience, rate_hz=rate_hz)
        names = [channels] if isinstance(channels, str) else list(channels)
        are_names = all(isinstance(name, str) for name in names)
        if not are_names or not 0 < len(set(names)) == len(names) <= MAX_CHANNELS:
            raise DeclarationError(f"channels takes 1 to {MAX_CHANNELS} different names")
        vars(self)["_traits"] = {"kind": KIND, "channels": names}

    def _fields_in(self, size_m: tuple[float, float]) -> dict[str, Field[Any]]:
        # Not descriptors: a game reaches these only through tasks.
        return dict(sorted((self._fields | TREE_FIELDS).items()))

    @property
    def channels(self) -> tuple[str, ...]:
        """The names of its channels."""
        return tuple(self._forest().lanes.channels)

    def start(self, task: T, *, channel: str | None = None, priority: int | None = None) -> T:
        """Add a task, and return it. It replaces one of the same channel and priority."""
        self._entity._store.tasks.start(self._entity, task, channel, priority)
        return task

    @overload
    def find(self, task_type: type[T]) -> T | None: ...
    @overload
    def find(self, task_type: str) -> Any: ...
    def find(self, task_type: type[Task] | str) -> Any:
        """A task of this class or name, at any depth: running, else suspended, else pending."""
        forest = self._forest()
        if not isinstance(task_type, str):
            if not (isinstance(task_type, type) and issubclass(task_type, Task)):
                raise TypeError(f"find takes a subclass of ow.Task or its name, not {task_type!r}")
            if not forest.runner.has_code:
                task_type = task_type.__name__
        classes = () if isinstance(task_type, str) else task_type
        found = [
            task
            for task in forest.walk()
            if (task.type_name == task_type or isinstance(task, classes)) and task._status < DONE
        ]
        return min(found, key=lambda task: task._status or DONE, default=None)

    def current(self, channel: str = "primary") -> Any:
        """The task that has a channel, or None."""
        forest = self._forest()
        forest.check_channel(channel)
        return next((task for task in forest.tops if task._channel == channel), None)

    def _forest(self) -> Forest:
        forest: Forest = self._entity._store.tasks.forest_of(self._entity)
        return forest

    def __iter__(self) -> Iterator[Task]:
        return iter(self._forest().roots)

    def __repr__(self) -> str:
        return f"Tasks({', '.join(map(repr, self)) if '_entity' in vars(self) else ''})"


Tasks._children = CHILD_NODES
