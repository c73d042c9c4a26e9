"""Tasks that are made of other tasks."""

from typing import Any

from gameplay.engine.tasks.sleep import Sleep
from gameplay.engine.tasks.task import AT_ONCE, DONE, NEVER, PENDING, Task
from replication.synctree.fields import MAX_STEPS, Bool, Int


def _adopt(parent: Task, tasks: tuple[Task, ...]) -> None:
    for task in tasks:
        if not isinstance(task, Task):
            raise TypeError(f"{parent.type_name} takes instances of ow.Task, not {task!r}")
        is_used = task._parent is not None or task._forest is not None or task._status != PENDING
        if is_used or sum(other is task for other in tasks) > 1:
            raise ValueError(f"this {task.type_name} has been used already; make a new one")
    for task in tasks:
        task._parent = parent
    parent._children = tasks


def _launch(task: Task, tick: int = AT_ONCE) -> None:
    if task._status == PENDING and task._wake == NEVER:
        task._wake = tick


def _pass_on(parent: Task, child: Task) -> None:
    (parent.finish if child._status == DONE else parent.fail)(child._result)


class Sequence(Task, portable=True):
    """Runs tasks in turn. It fails with the first that does not finish, or has the last result."""

    _is_composite = True

    def __init__(self, *tasks: Task) -> None:
        _adopt(self, tasks)

    def update_authority(self, entity: Any, world: Any) -> Sleep | None:
        """Start the next task."""
        for child in self._children:
            if child._status < DONE:
                _launch(child)
                return Sleep()
            if child._status != DONE or len(self._children) == 1:
                _pass_on(self, child)
                break
            self._changing().remove(child)
        return None


class Parallel(Task, portable=True):
    """Runs tasks together, and has the list of their results. It fails if one does not finish.

    With `race`, the first to end decides, and the others are aborted.
    """

    _is_composite = True
    race = Bool()

    def __init__(self, *tasks: Task, race: bool = False) -> None:
        super().__init__(race=race)
        _adopt(self, tasks)

    def update_authority(self, entity: Any, world: Any) -> Sleep | None:
        """Start the tasks, or look at those that have ended."""
        for child in self._children:
            if child._status > DONE or (child._status == DONE and self.race):
                _pass_on(self, child)
                return None
            _launch(child)
        if any(child._status < DONE for child in self._children):
            return Sleep()
        self.finish([child._result for child in self._children])
        return None


class Repeat(Task, portable=True):
    """Runs copies of a task, `times` times or for ever, until one does not finish.

    At most one round starts in a tick. `rounds` counts those that have finished.
    """

    _is_composite = True
    _launched_tick = 0
    times = Int(0, MAX_STEPS)  # 0 is for ever
    rounds = Int(0, MAX_STEPS, clamp=True)

    def __init__(self, task: Task, *, times: int | None = None) -> None:
        if times == 0:
            raise ValueError("times must be 1 or more, or None for ever")
        super().__init__(times=times or 0)
        _adopt(self, (task,))

    def on_promote(self, entity: Any, world: Any) -> None:
        """Note the tick for which a round is waiting, so that the next does not share it."""
        for child in self._children[1:]:
            if child._status == PENDING:
                self._launched_tick = child._wake

    def update_authority(self, entity: Any, world: Any) -> Sleep | None:
        """Start the next round. The first child is the pattern, and never runs."""
        forest = self._changing()
        if not self._children or self._children[0]._status != PENDING:
            self.fail()
            return None
        pattern, *copies = self._children
        for child in copies:
            if child._status < DONE:
                return Sleep()
            self.rounds += child._status == DONE
            if child._status != DONE or 0 < self.times <= self.rounds:
                _pass_on(self, child)
                return None
            forest.remove(child)
        self._launched_tick = max(forest.runner.now_tick, self._launched_tick + 1)
        _launch(forest.add_copy(pattern, self), self._launched_tick)
        return Sleep()
