"""The class that a game's tasks derive from."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, ClassVar, Self

from gameplay.engine.tasks.goals import AWAY, TOWARD, Goal, goal_for
from gameplay.engine.tasks.sleep import Sleep
from replication.naming import unknown
from replication.synctree.declaring import collect, refuse_options_in_body
from replication.synctree.fields import DeclarationError, Enum, Field, Int, Ref, field_from
from replication.synctree.frozen import freeze

if TYPE_CHECKING:
    from gameplay.engine.tasks.forest import Forest

STATUSES = ("pending", "running", "suspended", "done", "failed", "aborted", "ended")
PENDING, RUNNING, SUSPENDED, DONE, FAILED, ABORTED, ENDED = range(len(STATUSES))
NEVER, AT_ONCE = 0, 1  # as wake ticks
PRIORITY = Int(-1_000_000, 1_000_000)


class Task:
    """Subclass this to declare behaviour. Declared fields replicate; other attributes are local.

    Class keywords: `priority` (0) and `channel` ("primary") place it; `portable` lets a client
    that holds authority run it; `hidden` keeps it from clones; with `resumes=False` it is aborted
    where it would be suspended. Clones are made without calling `__init__`.
    """

    _fields: ClassVar[dict[str, Field[Any]]] = {}
    _places: ClassVar[dict[str, tuple[int, Field[Any], str]]] = {}  # index, field and label
    _refs: ClassVar[tuple[int, ...]] = ()
    _defaults: ClassVar[list[Any]] = []
    _portable: ClassVar[bool] = False
    _hidden: ClassVar[bool] = False
    _resumes: ClassVar[bool] = True
    _is_composite: ClassVar[bool] = False  # looks after its own children
    _priority: int = 0
    _channel: str = "primary"

    # As msgpack carries them. While the task is in a forest, a Ref is the number of a Ref lane.
    _values: list[Any]
    _forest: "Forest | None" = None
    _parent: "Task | None" = None
    _children: tuple["Task", ...] = ()
    _serial = 0  # odd for a task that is hidden, or is under one that is
    _status = PENDING
    _wake = NEVER
    _events: tuple[str, ...] = ()
    _awaits_arrival = False
    _goal: Goal | None = None
    _result: Any = None
    _woken_by: Any = None
    _shown: Any = None  # the state that update_clone last ran for

    def __init_subclass__(
        cls,
        *,
        priority: int | None = None,
        channel: str | None = None,
        portable: bool | None = None,
        hidden: bool | None = None,
        resumes: bool | None = None,
    ) -> None:
        options = {"priority": priority, "channel": channel, "portable": portable}
        for name, value in (options | {"hidden": hidden, "resumes": resumes}).items():
            kind = {"priority": int, "channel": str}.get(name, bool)
            if not isinstance(vars(cls).get(name), Field):
                refuse_options_in_body(cls, name)
            if value is not None:
                if type(value) is not kind:
                    raise DeclarationError(f"{cls.__name__}: {name} cannot be {value!r}")
                setattr(cls, f"_{name}", value)
        if not PRIORITY.low <= cls._priority <= PRIORITY.high:
            raise DeclarationError(f"{cls.__name__}: priority is within {PRIORITY.high:,} of 0")
        reserved = frozenset(name for name in vars(Task) if not name.startswith("_"))
        fields = cls._fields = collect(cls, Field, "field", reserved)
        cls._places = {
            name: (index, field, f"{cls.__name__}.{name}")
            for index, (name, field) in enumerate(fields.items())
        }
        cls._refs = tuple(n for n, field in enumerate(fields.values()) if isinstance(field, Ref))
        cls._defaults = [field.to_plain(field.default) for field in fields.values()]

    def __new__(cls, *_arguments: Any, **_values: Any) -> Self:
        task = super().__new__(cls)
        task._values = cls._defaults.copy()
        return task

    def __init__(self, /, **values: object) -> None:
        for name, value in values.items():
            if name not in self._fields:
                raise TypeError(unknown(self.type_name, "field", name, self._fields))
            self._write(name, value)

    def update_authority(self, entity: Any, world: Any) -> "Sleep | Task | None":
        """Decide. Return a Sleep, or a subtask to wait for. Returning nothing ends the task."""
        return None

    def update_clone(self, entity: Any, world: Any) -> None:
        """Runs on a clone when the task appears or changes. It can change nothing shared."""

    def on_start(self, entity: Any, world: Any) -> None:
        """Runs on the authority, once, before the first `update_authority`."""

    def on_suspend(self, entity: Any, world: Any) -> None:
        """Runs on the authority when a task of higher priority takes the channel."""

    def on_resume(self, entity: Any, world: Any) -> None:
        """Runs on the authority when the task has its channel back."""

    def on_end(self, entity: Any, world: Any) -> None:
        """Runs on the authority when a task that has started ends. `status` says how."""

    def on_promote(self, entity: Any, world: Any) -> None:
        """Runs on an instance that has just become the authority."""

    def on_demote(self, entity: Any, world: Any) -> None:
        """Runs on an instance that has just become a clone."""

    @property
    def type_name(self) -> str:
        """The name of this task's class."""
        return type(self).__name__

    @property
    def fields(self) -> dict[str, Any]:
        """Its declared fields, by name."""
        return {name: self._read(name) for name in self._fields}

    @property
    def is_authority(self) -> bool:
        """Whether it is on an entity that this instance may write."""
        forest = self._forest
        return forest is not None and forest.entity.alive and forest.entity.is_authority

    @property
    def status(self) -> str:
        """pending, running or suspended; then done, failed or aborted (on a clone, ended)."""
        return STATUSES[self._status]

    @property
    def result(self) -> Any:
        """What was given to `finish` or `fail`."""
        return self._result

    @property
    def woken_by(self) -> Any:
        """The event, the subtask that ended, "arrival" or "lost"; None at first or on a timer."""
        return self._woken_by

    @property
    def priority(self) -> int:
        """The priority of the tree that it is in."""
        return self._priority if self._parent is None else self._parent.priority

    @property
    def channel(self) -> str:
        """The channel of the tree that it is in."""
        return self._channel if self._parent is None else self._parent.channel

    @property
    def parent(self) -> "Task | None":
        """The task that it is a subtask of."""
        return self._parent

    @property
    def children(self) -> tuple["Task", ...]:
        """Its subtasks."""
        return self._children

    def finish(self, result: object = None) -> None:
        """End it as done. `result` is what a Data field could hold."""
        self._end(DONE, result)

    def fail(self, result: object = None) -> None:
        """End it as failed."""
        self._end(FAILED, result)

    def abort(self) -> None:
        """End it, and its subtasks, as aborted."""
        self._end(ABORTED, None)

    def move_to(self, target: Any, *, speed_m_s: float = 1.5, within_m: float = 0) -> None:
        """Head for a point or an entity until `within_m` of it. None stops."""
        self._steer(TOWARD, target, speed_m_s, within_m)

    def move_from(self, target: Any, *, speed_m_s: float = 1.5, beyond_m: float = 10) -> None:
        """Head away from a point or an entity until `beyond_m` from it."""
        self._steer(AWAY, target, speed_m_s, beyond_m)

    def _steer(self, mode: int, target: Any, speed_m_s: float, range_m: float) -> None:
        forest = self._changing()
        self._goal = None if target is None else goal_for(forest, mode, target, speed_m_s, range_m)

    def _end(self, status: int, result: object) -> None:
        if self._status < DONE:
            forest = self._changing()
            frozen = freeze(result, f"the result of {self.type_name}")
            forest.runner.lifecycle.end(self, status, frozen)

    def _changing(self) -> "Forest":
        if self._forest is None:
            raise RuntimeError(f"this {self.type_name} is not on an entity; it is {self.status}")
        self._forest.touch()
        return self._forest

    def _read(self, name: str) -> Any:
        index, field, label = self._places[name]
        value = self._values[index]
        if isinstance(field, Ref) and value is not None:
            if self._forest is not None:
                return self._forest.referent(value)
            return value if value.alive else None
        return field.check(value, label) if isinstance(field, Enum) else value

    def _write(self, name: str, value: object) -> None:
        index, field, label = self._places[name]
        forest = self._forest
        if forest is not None:
            forest.touch()
        checked = field.check(value, label)
        if not isinstance(field, Ref):
            checked = field.to_plain(checked)
        elif forest is not None and checked is not None:
            checked = forest.hold(checked, self._serial & 1)
        self._values[index] = checked

    @classmethod
    def _describe(cls) -> dict[str, Any]:
        fields = [{"name": name, **field.describe()} for name, field in cls._fields.items()]
        return {"name": cls.__name__, "fields": fields} | {
            option: getattr(cls, f"_{option}")
            for option in ("priority", "channel", "portable", "hidden", "resumes")
        }

    @classmethod
    def _subclass_from(cls, description: Mapping[str, Any]) -> type["Task"]:
        fields = {field["name"]: field_from(field) for field in description["fields"]}
        options = {k: v for k, v in description.items() if k not in ("name", "fields")}
        return type(description["name"], (cls,), fields, **options)

    def __repr__(self) -> str:
        shown = ", ".join(f"{name}={value!r}" for name, value in self.fields.items())
        return f"<{self.type_name}({shown}), {self.status}>"
