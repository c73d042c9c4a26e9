"""How tasks start, wake, give way to each other and end, on the authority."""

from typing import TYPE_CHECKING, Any

from gameplay.engine.tasks.forest import Forest, walk
from gameplay.engine.tasks.sleep import Sleep
from gameplay.engine.tasks.task import (
    ABORTED,
    AT_ONCE,
    DONE,
    FAILED,
    NEVER,
    PENDING,
    RUNNING,
    SUSPENDED,
    Task,
)

if TYPE_CHECKING:
    from gameplay.engine.tasks.runner import TaskRunner

MAX_UPDATES = 64  # for one tree at one time; what is left goes on in the next tick


class Lifecycle:
    """Any of a game's hooks may start or end tasks, so each step looks again at what is left."""

    def __init__(self, runner: "TaskRunner") -> None:
        self._runner = runner
        self._is_client = runner.store.is_mirror
        self._tick_hz = runner.store.schema.tick_hz
        self._updates_left = 0

    def start(self, forest: Forest, task: Task, channel: str, priority: int) -> None:
        forest.touch()
        forest.add(task, None)
        task._channel, task._priority, task._wake = channel, priority, AT_ONCE
        rivals = [r for r in forest.roots if (r._channel, r._priority) == (channel, priority)]
        forest.set_roots([*forest.roots, task])
        for rival in rivals:
            self.end(rival, ABORTED)
        self.arbitrate(forest)

    def arbitrate(self, forest: Forest) -> None:
        """Give each channel to its first tree."""
        for root in forest.roots:
            for task in list(walk([root])) if root not in forest.tops else ():
                if task._status == RUNNING and root not in forest.tops:
                    if task._resumes:
                        task._status = SUSPENDED
                        self.hook(task, "on_suspend")
                    else:
                        self.end(task, ABORTED)
        for root in forest.tops:
            for task in list(walk([root])):
                if task._status == SUSPENDED and root in forest.tops:
                    task._status = RUNNING
                    self.hook(task, "on_resume")

    def end(self, task: Task, status: int, result: Any = None) -> None:
        """A subtask stays in the tree, with its result, until its parent has seen it."""
        forest = task._forest
        if forest is None or task._status >= DONE:
            return
        had_started = task._status != PENDING
        task._status, task._result = status, result
        task._wake, task._events, task._awaits_arrival = NEVER, (), False
        try:
            for child in task._children:
                self.end(child, ABORTED)
                forest.remove(child)
            if had_started:
                self.hook(task, "on_end")
        finally:
            task._goal = None
            self._runner.dirty[forest] = None
            if task._parent is None:
                forest.remove(task)
                self.arbitrate(forest)
            elif PENDING < task._parent._status < DONE:
                task._parent._wake = AT_ONCE

    def hook(self, task: Task, name: str) -> None:
        forest = task._forest
        if forest is not None and (task._portable or not self._is_client):
            try:
                getattr(task, name)(forest.entity, self._runner.world)
            except Exception as error:
                self.crash(task, name, error)

    def crash(self, task: Task, where: str, error: Exception) -> None:
        self.end(task, FAILED)
        self._runner.guard.report(f"the task {task.type_name}.{where}", error)

    def advance(self, forest: Forest) -> None:
        """Run all that is due."""
        for root in forest.tops:
            if root in forest.tops and (not self._is_client or self._may_run(root)):
                self._updates_left = MAX_UPDATES
                self._visit(forest, root)

    def wake(self, forest: Forest, task: Task, cause: object) -> None:
        """Run a sleeping task now, and then whatever follows from that."""
        root = task
        while root._parent is not None:
            root = root._parent
        if task._status == RUNNING and root in forest.tops and self._may_run(root):
            self._updates_left = MAX_UPDATES
            self._update(forest, task, cause)
            self._visit(forest, root)

    def _may_run(self, root: Task) -> bool:
        return not self._is_client or all(task._portable for task in walk([root]))

    def _visit(self, forest: Forest, task: Task) -> None:
        while True:
            for child in task._children:
                if task._status == RUNNING:
                    self._visit(forest, child)
            if task._status > RUNNING or not NEVER < task._wake <= self._runner.now_tick:
                return
            if self._updates_left <= 0 or (self._is_client and not task._portable):
                return
            self._update(forest, task, None)
            if not task._children:
                return

    def _update(self, forest: Forest, task: Task, cause: object) -> None:
        runner, entity = self._runner, forest.entity
        if runner.store.dying and not entity.alive:
            self._updates_left = 0
            return
        self._updates_left -= 1
        if task._status == PENDING:
            task._status = RUNNING
            self.hook(task, "on_start")
            if task._status != RUNNING:
                return
        if task._children and not task._is_composite:
            for child in task._children:
                self.end(child, ABORTED)
                forest.remove(child)
                cause = child
        task._woken_by, task._wake, task._events, task._awaits_arrival = cause, AT_ONCE, (), False
        try:
            outcome = task.update_authority(entity, runner.world)
            if task._status >= DONE or task._forest is None:
                return
            # It stayed due until now, in case its own update stored the entity.
            task._wake = NEVER
            runner.dirty[forest] = None
            if isinstance(outcome, Sleep):
                if (seconds := outcome._seconds) is not None:
                    task._wake = runner.now_tick + (round(seconds * self._tick_hz) or 1)
                task._events = outcome._events
                if outcome._arrival:
                    if task._goal is None:
                        raise ValueError("Sleep(arrival=True) needs a move_to or move_from first")
                    task._awaits_arrival = True
            elif outcome is None:
                self.end(task, DONE)
            elif isinstance(outcome, Task):
                forest.add(outcome, task)
                outcome._wake = AT_ONCE
            else:
                raise TypeError(
                    f"update_authority returns an ow.Sleep, a subtask or None, not {outcome!r}. "
                    "Give a result to self.finish."
                )
        except Exception as error:
            self.crash(task, "update_authority", error)
