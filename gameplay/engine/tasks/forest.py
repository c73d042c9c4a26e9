"""One entity's trees of tasks: the cache of its lanes."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from gameplay.engine.errors import LimitExceeded
from gameplay.engine.tasks.goals import NO_GOAL
from gameplay.engine.tasks.lanes import REFS, TaskLanes
from gameplay.engine.tasks.task import PENDING, RUNNING, Task
from replication.naming import unknown
from replication.netobjects.entity import Entity
from replication.synctree.fields import DeclarationError

if TYPE_CHECKING:
    from gameplay.engine.tasks.runner import TaskRunner

MAX_TASKS = 64
MAX_DEPTH = 12
MAX_SERIAL = 2**31


def walk(tasks: Iterable[Task]) -> Iterator[Task]:
    """These and all below them, each parent before its children."""
    for task in tasks:
        yield task
        if task._children:
            yield from walk(task._children)


def active(tasks: Iterable[Task]) -> Iterator[Task]:
    """Like `walk`, without what is suspended or has ended."""
    for task in tasks:
        if task._status <= RUNNING:
            yield task
            if task._children:
                yield from active(task._children)


def _height(task: Task) -> int:
    return 1 + max(map(_height, task._children), default=0)


class Forest:
    def __init__(self, runner: "TaskRunner", entity: Entity, lanes: TaskLanes) -> None:
        self.runner = runner
        self.entity = entity
        self.slot = entity._slot
        self.lanes = lanes
        self.roots: tuple[Task, ...] = ()  # by channel, then by falling priority
        self.tops: tuple[Task, ...] = ()  # the first root of each channel
        self.counts = [0, 0]  # of the shown and the hidden tasks that were ever started
        # What the lanes hold. None stands for not known.
        self.trees: tuple[Any, Any] = (None, None)
        self.summary: tuple[Any, ...] | None = None
        self.may_hold_refs = True

    def walk(self) -> Iterator[Task]:
        return walk(self.roots)

    def touch(self) -> None:
        """Something is about to change. Raises NotAuthority on a clone."""
        self.entity._writable_row()
        self.runner.dirty[self] = None

    def set_roots(self, roots: Iterable[Task]) -> None:
        order = self.lanes.channels.index
        self.roots = tuple(sorted(roots, key=lambda task: (order(task._channel), -task._priority)))
        tops: dict[str, Task] = {}
        for task in self.roots:
            tops.setdefault(task._channel, task)
        self.tops = tuple(tops.values())

    def check_channel(self, channel: str) -> None:
        if channel not in self.lanes.channels:
            owner, known = self.entity.type_name, self.lanes.channels
            raise ValueError(unknown(owner, "channel", str(channel), known))

    def check_new(self, task: Task, parent: Task | None) -> None:
        """Raise unless `task` and those below it could be added."""
        if not isinstance(task, Task):
            raise TypeError(f"expected an instance of an ow.Task, not {task!r}")
        fresh = list(walk([task]))
        for each in fresh:
            if type(each) not in self.runner.type_numbers:
                raise DeclarationError(
                    f"the task {each.type_name} is not declared; add it to Game(tasks=[...])"
                )
            if each._forest is not None or each._status != PENDING or task._parent is not None:
                raise ValueError(f"this {each.type_name} has been used already; make a new one")
        depth = _height(task)
        while parent is not None:
            depth, parent = depth + 1, parent._parent
        if depth > MAX_DEPTH or len(fresh) + sum(1 for _ in self.walk()) > MAX_TASKS:
            raise LimitExceeded(f"an entity can have {MAX_TASKS} tasks, nested {MAX_DEPTH} deep")

    def add(self, task: Task, parent: Task | None) -> None:
        """Make `task` a child of `parent`, or ready to be a root. A failure changes nothing."""
        self.check_new(task, parent)
        plans: list[tuple[Task, int, list[Any]]] = []
        taken: list[int] = []
        waiting = [(task, 0 if parent is None else parent._serial & 1)]
        while waiting:
            each, hidden = waiting.pop()
            hidden |= each._hidden
            values = each._values.copy()
            for index in each._refs:
                if values[index] is not None:
                    values[index] = self.hold(values[index], hidden, taken)
                    taken.append(values[index])
            plans.append((each, hidden, values))
            waiting += [(child, hidden) for child in reversed(each._children)]
        for each, hidden, values in plans:
            each._values = values
            self._enrol(each, hidden)
        if parent is not None:
            task._parent = parent
            parent._children += (task,)

    def add_copy(self, task: Task, parent: Task) -> Task:
        """Give `parent` a new child that is like `task`, which is here and has not started."""
        if sum(1 for _ in walk([*self.roots, task])) > MAX_TASKS:
            raise LimitExceeded(f"an entity can have {MAX_TASKS} tasks")
        twin = type(task).__new__(type(task))
        local = {name: value for name, value in vars(task).items() if name not in vars(Task)}
        vars(twin).update(local, _values=task._values.copy(), _parent=parent)
        self._enrol(twin, task._serial & 1)
        parent._children += (twin,)
        for child in task._children:
            self.add_copy(child, twin)
        return twin

    def _enrol(self, task: Task, hidden: int) -> None:
        # Once the count has wrapped, it can come to a task that has run all along.
        taken = [each._serial for each in self.walk()]
        count = (self.counts[hidden] + 1) % (MAX_SERIAL // 2)
        while 2 * count + hidden in taken:
            count = (count + 1) % (MAX_SERIAL // 2)
        self.counts[hidden] = count
        task._forest, task._serial = self, 2 * count + hidden

    def remove(self, task: Task) -> None:
        if task._parent is None:
            self.set_roots(root for root in self.roots if root is not task)
        else:
            task._parent._children = tuple(c for c in task._parent._children if c is not task)
        for each in walk([task]):
            self.release(each)

    def release(self, task: Task) -> None:
        """Leave a task readable without the lanes."""
        if task._forest is self:
            for index in task._refs:
                if task._values[index] is not None:
                    task._values[index] = self.referent(task._values[index])
            task._forest = None

    def referent_id(self, number: int) -> int:
        if not self.entity._is_readable():
            return 0
        entity_id: int = self.lanes.table.cells.item(
            self.lanes.refs[number], self.entity._find_row()
        )
        return entity_id

    def referent(self, number: int) -> Entity | None:
        return self.runner.store.get(self.referent_id(number))

    def hold(self, target: Any, hidden: int, taken: Iterable[int] = ()) -> int:
        """The number of a Ref lane that points at `target`.

        A lane in use is never rewritten: on a client it may hide an id that is out of scope.
        """
        self.runner.store.check_member(target)
        numbers = range(hidden * REFS, hidden * REFS + REFS)
        used = self.refs_in_use().union(taken)
        for number in numbers:
            if number in used and self.referent_id(number) == target.id:
                return number
        for number in numbers:
            if number not in used:
                self.lanes.table.cells[self.lanes.refs[number], self.entity._find_row()] = target.id
                self.may_hold_refs = True
                return number
        raise LimitExceeded(f"an entity's tasks can refer to {REFS} entities at a time")

    def refs_in_use(self) -> set[int]:
        used = {task._values[index] for task in self.walk() for index in task._refs}
        used.update(task._goal.target for task in self.walk() if task._goal is not None)
        return used - {None, NO_GOAL.target}

    def mover(self) -> Task | None:
        """The running task whose goal counts: in the tree of highest priority, the last."""
        best = None
        for top in self.tops:
            if best is None or top._priority > best[0]:
                for task in active((top,)):
                    if task._goal is not None:
                        best = top._priority, task
        return best and best[1]
