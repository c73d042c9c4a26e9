"""From a forest to its lanes. docs/protocol.md describes the encoding."""

from typing import Any

from gameplay.engine.tasks.forest import Forest
from gameplay.engine.tasks.goals import NO_GOAL
from gameplay.engine.tasks.lanes import MAX_TREE_BYTES, event_bit
from gameplay.engine.tasks.task import DONE, NEVER, RUNNING, Task
from netcore.messages import packer

CHANNEL, PRIORITY, EVENTS, ARRIVAL, RESULT, CHILDREN, UNDER = range(7)  # keys of a task's extras


class Writer:
    """Packs a forest and works out its agenda in one pass, since this is most of a wake's cost."""

    def __init__(self, type_numbers: dict[type[Task], int]) -> None:
        self._numbers = type_numbers
        self._pack = packer()
        self._hidden: list[Any] = []
        self._goals: list[Any] = []
        self._wake = NEVER
        self._events = 0
        self._needs_server = False

    def write(self, forest: Forest, row: int) -> bool:
        """False, with nothing written, if the trees are too large."""
        self._wake, self._events, self._needs_server = NEVER, 0, False
        hidden, goals = self._hidden, self._goals
        hidden.clear()
        goals.clear()
        counts, tops = forest.counts, forest.tops
        shown: list[Any] = [counts[0]]
        for root in forest.roots:
            if root._status < DONE:
                (hidden if root._serial & 1 else shown).append(self._entry(root, root in tops))
        first = self._pack(shown) if counts[0] or len(shown) > 1 else None
        second = self._pack([counts[1], goals, *hidden]) if counts[1] or goals or hidden else None
        if len(first or b"") > MAX_TREE_BYTES or len(second or b"") > MAX_TREE_BYTES:
            return False

        lanes = forest.lanes
        table = lanes.table
        was_first, was_second = forest.trees
        if first == was_first:
            first = was_first
        else:
            table.replace_object(lanes.shown, row, first)
        if second == was_second:
            second = was_second
        else:
            table.replace_object(lanes.hidden, row, second)
        forest.trees = first, second
        columns = table.columns
        columns[lanes.wake_tick][row] = self._wake
        mover = forest.mover() if goals else None
        summary = (self._events, self._needs_server, (mover and mover._goal) or NO_GOAL)
        if summary != forest.summary:
            forest.summary = summary
            indices = (lanes.events, lanes.needs_server, *lanes.intent)
            for index, value in zip(indices, (*summary[:2], *summary[2]), strict=True):
                columns[index][row] = value
        if forest.may_hold_refs:
            used = forest.refs_in_use()
            forest.may_hold_refs = bool(used)
            for number, index in enumerate(lanes.refs):
                if number not in used:
                    columns[index][row] = 0
        return True

    def size_of(self, root: Task) -> int:
        self._hidden.clear()
        return len(self._pack([self._entry(root, False), self._hidden]))

    def _entry(self, task: Task, is_active: bool, under: list[int] | None = None) -> list[Any]:
        cls, wake, status = type(task), task._wake, task._status
        is_active = is_active and status <= RUNNING
        if is_active and wake and (wake < self._wake or not self._wake):
            self._wake = wake
        if not cls._portable:
            self._needs_server = True
        extras: dict[int, Any] = {}
        if under is not None:
            extras[UNDER] = under
        if task._channel != cls._channel and task._forest is not None:
            extras[CHANNEL] = task._forest.lanes.channels.index(task._channel)
        if task._priority != cls._priority:
            extras[PRIORITY] = task._priority
        if task._events:
            extras[EVENTS] = task._events
            for name in task._events if is_active else ():
                self._events |= event_bit(name)
        if task._awaits_arrival:
            extras[ARRIVAL] = True
        if task._result is not None:
            extras[RESULT] = task._result
        if task._goal is not None:
            self._goals.append([task._serial, *task._goal])
        if task._children:
            for place, child in enumerate(task._children):
                if child._serial & 1 == task._serial & 1:
                    extras.setdefault(CHILDREN, []).append(self._entry(child, is_active))
                else:
                    self._hidden.append(self._entry(child, is_active, [task._serial, place]))
        entry = [self._numbers[cls], task._serial, status, wake, task._values]
        if extras:
            entry.append(extras)
        return entry
