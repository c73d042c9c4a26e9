"""From lanes to a forest. The lanes may come from a dishonest client, so all is checked."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from gameplay.engine.tasks import goals, writing
from gameplay.engine.tasks.forest import MAX_DEPTH, MAX_SERIAL, MAX_TASKS, Forest
from gameplay.engine.tasks.goals import Goal
from gameplay.engine.tasks.lanes import MAX_TREE_BYTES, REFS
from gameplay.engine.tasks.sleep import MAX_EVENTS
from gameplay.engine.tasks.task import ABORTED, DONE, ENDED, PRIORITY, Task
from netcore.closing import PeerFault
from netcore.messages import unpack
from replication.synctree.fields import MAX_STEPS, Ref
from replication.synctree.frozen import freeze


class Malformed(ValueError):
    """Lanes that no honest authority would have written."""


@dataclass(eq=False)
class Entry:
    cls: type[Task]
    state: dict[str, Any]  # the task's attributes
    children: list["Entry"] = field(default_factory=list)


def _require(condition: object, what: str) -> None:
    if not condition:
        raise Malformed(f"bad {what}")


def _whole(value: object, low: int, high: int, what: str) -> int:
    if type(value) is not int or not low <= value <= high:
        raise Malformed(f"bad {what}")
    return value


def _list(value: object, what: str) -> list[Any]:
    if not isinstance(value, list):
        raise Malformed(f"bad {what}")
    return value


class Reading:
    """The checked content of an entity's two trees. Raises Malformed."""

    def __init__(
        self, types: Sequence[type[Task]], channels: list[str], shown: Any, hidden: Any
    ) -> None:
        self._types, self._channels = types, channels
        self.entries: dict[int, Entry] = {}
        self.roots: list[Entry] = []
        self.counts = [0, 0]
        try:
            self._read(shown, hidden)
        except (TypeError, ValueError, OverflowError, PeerFault) as error:
            raise Malformed(str(error)) from None

    @property
    def needs_server(self) -> bool:
        return not all(entry.cls._portable for entry in self.entries.values())

    def _open(self, packed: object, hidden: int) -> list[Any]:
        if not isinstance(packed, bytes) or len(packed) > MAX_TREE_BYTES:
            raise Malformed("bad tree")
        count, *rest = _list(unpack(packed, "a tree"), "tree")
        self.counts[hidden] = _whole(count, 0, MAX_SERIAL // 2 - 1, "count")
        return rest

    def _read(self, shown: Any, hidden: Any) -> None:
        if shown is not None:
            self.roots = [self._entry(plain, 0, 1) for plain in self._open(shown, 0)]
        if hidden is not None:
            listed, *trees = self._open(hidden, 1)
            for plain in trees:
                self._graft(self._entry(plain, 1, 1), plain)
            for plain in _list(listed, "goals"):
                self._goal(*_list(plain, "goal"))
            _require(max(map(_height, self.roots), default=0) <= MAX_DEPTH, "depth")
        places = {(root.state["_channel"], root.state["_priority"]) for root in self.roots}
        _require(len(places) == len(self.roots), "priority")
        for root in self.roots:
            _require(root.state["_channel"] in self._channels, "channel")
            _require(root.state["_status"] < DONE, "status")

    def _graft(self, entry: Entry, plain: list[Any]) -> None:
        if len(plain) == 5 or writing.UNDER not in plain[5]:
            self.roots.append(entry)
            return
        serial, place = _list(plain[5][writing.UNDER], "parent")
        _require(_whole(serial, 0, MAX_SERIAL, "parent") in self.entries, "parent")
        _require(not serial & 1, "parent")
        self.entries[serial].children.insert(_whole(place, 0, MAX_TASKS, "place"), entry)

    def _goal(self, serial: Any, mode: Any, x: Any, y: Any, speed: Any, far: Any, ref: Any) -> None:
        _require(_whole(serial, 0, MAX_SERIAL, "goal") in self.entries, "goal")
        self.entries[serial].state["_goal"] = Goal(
            _whole(mode, goals.TOWARD, goals.BESIDE, "goal"),
            goals.COORDINATE.check(x, "x"),
            goals.COORDINATE.check(y, "y"),
            goals.SPEED.check(speed, "a speed"),
            goals.RANGE.check(far, "a distance"),
            goals.NO_TARGET if ref == goals.NO_TARGET else _whole(ref, REFS, 2 * REFS - 1, "ref"),
        )

    def _entry(self, plain: object, hidden: int, depth: int) -> Entry:
        _require(depth <= MAX_DEPTH and len(self.entries) < MAX_TASKS, "number of tasks")
        number, serial, status, wake, values, *rest = _list(plain, "task")
        (extras,) = rest or [{}]
        _require(isinstance(extras, dict), "task")
        cls = self._types[_whole(number, 0, len(self._types) - 1, "type")]
        _require(_whole(serial, 0, MAX_SERIAL, "serial") & 1 == hidden, "serial")
        _require(serial not in self.entries and (hidden or not cls._hidden), "serial")
        checked = []
        for (_, kind, label), value in zip(cls._places.values(), _list(values, "f"), strict=True):
            if not isinstance(kind, Ref):
                value = kind.to_plain(kind.check(value, label))
            elif value is not None:
                _whole(value, hidden * REFS, hidden * REFS + REFS - 1, label)
            checked.append(value)
        events = _list(extras.get(writing.EVENTS, []), "events")
        _require(len(events) <= MAX_EVENTS and all(type(name) is str for name in events), "events")
        channel = cls._channel
        if writing.CHANNEL in extras:
            last = len(self._channels) - 1
            channel = self._channels[_whole(extras[writing.CHANNEL], 0, last, "channel")]
        state = {
            "_serial": serial,
            "_status": _whole(status, 0, ABORTED, "status"),
            "_wake": _whole(wake, 0, MAX_STEPS, "wake tick"),
            "_values": checked,
            "_channel": channel,
            "_priority": PRIORITY.check(extras.get(writing.PRIORITY, cls._priority), "priority"),
            "_events": tuple(events),
            "_awaits_arrival": writing.ARRIVAL in extras,
            "_result": freeze(extras.get(writing.RESULT), "a result"),
            "_goal": None,
        }
        entry = self.entries[serial] = Entry(cls, state)
        for child in _list(extras.get(writing.CHILDREN, []), "children"):
            entry.children.append(self._entry(child, hidden, depth + 1))
        return entry

    def apply(self, forest: Forest) -> None:
        """Make `forest` match. A task that is still there stays the same object."""
        old = {task._serial: task for task in forest.walk()}
        forest.set_roots([_build(entry, None, forest, old) for entry in self.roots])
        forest.counts = self.counts
        for task in old.values():
            forest.release(task)
            if task._status < DONE:
                task._status = ENDED


def _build(entry: Entry, parent: Task | None, forest: Forest, old: dict[int, Task]) -> Task:
    """Takes from `old` the tasks that it uses again."""
    serial = entry.state["_serial"]
    is_kept = type(old.get(serial)) is entry.cls
    task = old.pop(serial) if is_kept else entry.cls.__new__(entry.cls)
    for name, value in entry.state.items():
        setattr(task, name, value)
    task._forest, task._parent = forest, parent
    task._children = tuple(_build(child, task, forest, old) for child in entry.children)
    return task


def _height(entry: Entry) -> int:
    return 1 + max(map(_height, entry.children), default=0)
