"""Runs the tasks of one store: as their authority on the rows that it owns, else as a clone."""

import functools
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from gameplay.engine.errors import LimitExceeded
from gameplay.engine.guard import Guard
from gameplay.engine.tasks.delegates import Delegates
from gameplay.engine.tasks.forest import Forest, active
from gameplay.engine.tasks.lanes import TaskLanes, event_bit, tasks_node
from gameplay.engine.tasks.lifecycle import Lifecycle
from gameplay.engine.tasks.onlooker import Onlooker
from gameplay.engine.tasks.reading import Malformed, Reading
from gameplay.engine.tasks.task import DONE, ENDED, PENDING, PRIORITY, Task
from gameplay.engine.tasks.writing import Writer
from replication.jit import Array
from replication.netobjects.entity import Entity
from replication.netobjects.store import Store
from replication.synctree.layout import Lane
from replication.synctree.records import Record
from replication.synctree.table import Table


class TaskRunner:
    """Without `types`, the game's code is not here, and tasks can only be read."""

    def __init__(
        self, store: Store, world: Any, guard: Guard, types: Sequence[type[Task]] | None = None
    ) -> None:
        self.store, self.world, self.guard = store, world, guard
        self.has_code = types is not None
        self.types = types or [Task._subclass_from(each) for each in store.schema.tasks]
        self.type_numbers = {cls: number for number, cls in enumerate(self.types)}
        self.lanes = {  # by entity type, for those with tasks
            table.layout.index: TaskLanes(table, node)
            for table in store.tables
            if (node := tasks_node(table.layout))
        }
        self.now_tick = 0
        self.on_start_elsewhere: Callable[[Entity, Callable[[], None]], None] | None = None
        self.on_start_abroad: Callable[[Entity, Task, str, int], None] | None = None
        self.dirty: dict[Forest, None] = {}
        self.lifecycle = Lifecycle(self)
        self._writer = Writer(self.type_numbers)
        self._forests: dict[int, Forest] = {}
        store.tasks = self

    @functools.cached_property
    def _delegates(self) -> dict[TaskLanes, Delegates]:
        return {lanes: Delegates(self.world, lanes) for lanes in self.lanes.values()}

    def forest_of(self, entity: Entity) -> Forest:
        """An entity's tasks, read from its lanes if those have been overwritten."""
        row, forest = entity._find_row(), self._forests.get(entity.id)
        if forest is None or forest.slot != entity._table.slots.item(row):
            self.forget(entity.id)
            lanes = self.lanes[entity._table.layout.index]
            forest = self._forests[entity.id] = Forest(self, entity, lanes)
        if (trees := forest.lanes.trees(row)) != forest.trees:
            try:
                reading = Reading(self.types, forest.lanes.channels, *trees)
            except Malformed as error:
                self.guard.warn("bad_tasks", f"The tasks of a {entity.type_name}", str(error))
                reading = Reading(self.types, forest.lanes.channels, None, None)
            reading.apply(forest)
            forest.trees, forest.summary, forest.may_hold_refs = trees, None, True
        return forest

    def start(self, entity: Entity, task: Task, channel: str | None, priority: int | None) -> None:
        forest = self.forest_of(entity)
        elsewhere = None if entity.is_authority or self.store.is_sealed else self.on_start_elsewhere
        if elsewhere is None:
            entity._writable_row()
        forest.check_new(task, None)
        name = task._channel if channel is None else channel
        forest.check_channel(name)
        rank = task._priority if priority is None else PRIORITY.check(priority, "priority")

        def start() -> None:
            self.lifecycle.start(self.forest_of(entity), task, name, rank)

        if elsewhere is None:
            start()
        elif entity.id in self.store.foreign and self.on_start_abroad is not None:
            self.on_start_abroad(entity, task, name, rank)
        else:
            elsewhere(entity, start)

    def step(self, now_tick: int) -> None:
        """Wake the tasks that are due. One that is overdue wakes once."""
        self.now_tick = now_tick
        self.flush()
        advance = self.lifecycle.advance
        for delegates in self._delegates.values():
            for entity_id in delegates.waking(now_tick):
                if (forest := self._to_run(entity_id)) is not None:
                    advance(forest)
                    self.flush()  # while the forest is still in the processor's cache

    def move(self, dt_s: float) -> None:
        """Carry out intents, and wake the tasks whose moves have ended."""
        self.flush()
        for delegates in self._delegates.values():
            for entity_id, is_lost in delegates.move(dt_s):
                if (forest := self._to_run(entity_id)) and (task := forest.mover()):
                    assert task._goal is not None
                    if forest.summary is not None and forest.summary[2] != task._goal:
                        continue  # a task that woke just now gave it another goal
                    task._goal = None
                    if task._awaits_arrival:
                        self.lifecycle.wake(forest, task, "lost" if is_lost else "arrival")

    def hear(self, record: Record, entity: Entity | None) -> None:
        """Wake the tasks that sleep on this kind of record: one entity's, or everyone's."""
        name, ids = record.type_name, []
        if entity is None:
            self.flush()
            for lanes in self.lanes.values():
                masks = lanes.table.cells[lanes.events, : lanes.table.owned]
                ids += lanes.table.ids[np.flatnonzero(masks & event_bit(name))].tolist()
        elif entity._table.layout.index in self.lanes and entity.alive:
            ids.append(entity.id)
        for entity_id in ids:
            if (forest := self._to_run(entity_id)) is not None:
                sleepers = [task for task in active(forest.tops) if name in task._events]
                if sleepers and self._delegates[forest.lanes].is_active(forest.entity._find_row()):
                    for task in sleepers:
                        self.lifecycle.wake(forest, task, record)

    def _to_run(self, entity_id: int) -> Forest | None:
        forest = self._forests.get(entity_id)
        if forest is None or self.store.dying:
            if (entity := self.store.get(entity_id)) is None:
                return None
            forest = self.forest_of(entity)
        if forest.entity._find_row() >= forest.lanes.table.owned:
            return None
        self.dirty[forest] = None
        return forest

    def flush(self) -> None:
        """Write what has changed to the lanes."""
        while self.dirty:
            forest, _ = self.dirty.popitem()
            if self.store.slot_by_id.get(forest.entity.id) != forest.slot:
                continue
            row = forest.entity._find_row()
            if row < forest.lanes.table.owned and not self._writer.write(forest, row):
                self.dirty[forest] = None
                largest = max(forest.roots, key=self._writer.size_of)
                error = LimitExceeded("an entity's tasks are too large to send")
                self.lifecycle.crash(largest, "fields", error)

    def promote(self, entity: Entity) -> None:
        """The entity has become this instance's, and its lanes are in place."""
        if entity._table.layout.index in self.lanes:
            forest = self.forest_of(entity)
            # The agenda and the intent are worked out again, whatever the last holder said.
            forest.summary, forest.may_hold_refs = None, True
            self.dirty[forest] = None
            for task in list(forest.walk()):
                if PENDING < task._status < DONE:
                    self.lifecycle.hook(task, "on_promote")
            self.lifecycle.arbitrate(forest)
            self.flush()

    def demote(self, entity: Entity) -> None:
        """The entity has become a clone. What was not flushed is lost."""
        if entity._table.layout.index in self.lanes:
            if (forest := self._forests.get(entity.id)) is not None:
                for task in list(forest.walk()):
                    if PENDING < task._status < DONE:
                        self._as_clone(forest, task, "on_demote")
                self.dirty.pop(forest, None)
                forest.trees = (NotImplemented, NotImplemented)  # equal to no lane
            forest = self.forest_of(entity)
            for task in forest.walk():
                task._shown = self._appearance(forest, task)

    def refresh(self, entity: Entity) -> None:
        """A clone's lanes were overwritten: run `update_clone` on the tasks that changed."""
        if self.has_code and entity._table.layout.index in self.lanes and not entity.is_authority:
            forest = self.forest_of(entity)
            for task in list(forest.walk()):
                if PENDING < task._status < DONE and not task._serial & 1:
                    was, task._shown = task._shown, self._appearance(forest, task)
                    if task._shown != was:
                        self._as_clone(forest, task, "update_clone")

    @staticmethod
    def _appearance(forest: Forest, task: Task) -> object:
        values = task._values.copy()
        for index in task._refs:
            values[index] = 0 if values[index] is None else forest.referent_id(values[index])
        return task._status, task._wake, task._events, task._awaits_arrival, values

    def _as_clone(self, forest: Forest, task: Task, name: str) -> None:
        """A clone cannot end a task, so one that raises here is only reported."""
        try:
            self.store.is_sealed = True
            getattr(task, name)(forest.entity, Onlooker(self.world))
        except Exception as error:
            self.guard.report(f"the task {task.type_name}.{name}", error)
        finally:
            self.store.is_sealed = False

    def refresh_slots(self, changes: Iterable[tuple[int, int]]) -> None:
        """`refresh` each (slot, mask of nodes) that touches tasks."""
        for slot, mask in changes:
            lanes = self.lanes.get(self.store.type_of.item(slot))
            if lanes is not None and mask & lanes.mask:
                self.refresh(self.store.handle_of(slot))

    def forget(self, entity_id: int) -> None:
        """Drop the objects of an entity that is going. No hook runs."""
        if (forest := self._forests.pop(entity_id, None)) is not None:
            self.dirty.pop(forest, None)
            for task in forest.walk():
                forest.release(task)
                if task._status < DONE:
                    task._status = ENDED

    def forget_dying(self) -> None:
        for type_index, slots in self.store.dying.items():
            if type_index in self.lanes:
                for slot, key in zip(slots, self.store.slots["id"][slots].tolist(), strict=True):
                    if key in self._forests and self._forests[key].slot == slot:
                        self.forget(key)

    def accepts(self, entity: Entity, changes: Mapping[Lane, Any]) -> bool:
        """Whether the entity's task lanes would be well formed with a holder's changes."""
        if (lanes := self.lanes.get(entity._table.layout.index)) is None:
            return True
        flag = lanes.table.layout.lanes[lanes.needs_server]
        if not any(lane in changes for lane in (lanes.shown, lanes.hidden, flag)):
            return True
        shown, hidden, needs_server = (
            changes[lane] if lane in changes else entity._read_lane(lane)
            for lane in (lanes.shown, lanes.hidden, flag)
        )
        try:
            reading = Reading(self.types, lanes.channels, shown, hidden)
        except Malformed:
            return False
        return reading.needs_server == bool(needs_server)

    def concerns(self, table: Table, changes: Iterable[Lane]) -> bool:
        lanes = self.lanes.get(table.layout.index)
        return lanes is not None and any(lanes.mask >> lane.node & 1 for lane in changes)

    def sleepers_elsewhere(self, event: Record) -> list[Entity]:
        """The clones with a task that may be sleeping on this kind of event."""
        found = []
        for lanes in self.lanes.values():
            table = lanes.table
            masks = table.cells[lanes.events, table.owned : table.count]
            rows = table.owned + np.flatnonzero(masks & event_bit(event.type_name))
            found += [self.store.handle(table, row) for row in rows.tolist()]
        return found

    def keeps_home(self, entity: Entity) -> bool:
        """Whether any of this entity's tasks is not portable."""
        lanes = self.lanes.get(entity._table.layout.index)
        self.flush()
        return lanes is not None and bool(lanes.table.cells[lanes.needs_server, entity._find_row()])

    def needs_server(self, table: Table) -> Array:
        """For each row, whether any of its tasks is not portable."""
        if (lanes := self.lanes.get(table.layout.index)) is None:
            return np.zeros(table.count, np.bool_)
        self.flush()
        return np.asarray(table.cells[lanes.needs_server, : table.count] != 0)
