"""Starting an engine from a saved world, in place of the game's `on_start`."""

import heapq
from collections.abc import Iterator
from typing import Any

import numpy as np

from gameplay.engine.engine import Engine
from gameplay.engine.errors import SaveError
from gameplay.engine.saving.document import OPTIONS, SavedRecord, SavedWorld
from gameplay.engine.saving.filling import Filler
from gameplay.engine.saving.fitting import Fitter, check_written, refuse_missing
from gameplay.engine.saving.migrating import migrate
from gameplay.engine.saving.plain import Handle, pack_plain, unpack_plain
from gameplay.engine.saving.task_trees import TreeWriter
from gameplay.engine.stages import Stage
from replication.authority.roles import CONTROLLER_LANE
from replication.netobjects.entity import Entity
from replication.netobjects.schema import STATE_TYPE
from replication.synctree.records import Event, Message, Record


def restore(engine: Engine, saved: SavedWorld) -> None:
    """Raises SaveError if the save does not fit the game. `saved` is used up."""
    _Restoring(engine, saved).run()


class _Restoring:
    def __init__(self, engine: Engine, saved: SavedWorld) -> None:
        self._engine, self._store, self._game = engine, engine.store, engine.game
        self._saved, self._facts = saved, saved.facts
        self._fitter = Fitter()
        self._ratio = self._game.tick_hz / self._facts["tick_hz"]
        self._old = migrate(self._facts["migrations"], self._game._save_migrations, saved.kinds)

    def run(self) -> None:
        engine, world, facts = self._engine, self._engine.world, self._facts
        engine.running_ticks = engine.tasks.now_tick = self._ticks(facts["running_ticks"])
        engine.tick = self._ticks(facts["tick"])
        world.seed, world.rng = facts["seed"], unpack_plain(facts["rng"])
        self._restore_room()
        self._restore_entities()
        self._restore_timers_and_messages()
        self._fitter.report(f"in the save of world {world.name!r}")
        had_dying = bool(self._store.dying)
        self._restore_resources()
        engine.stage = engine.last_live_stage = (
            Stage.PAUSED if facts["is_paused"] else Stage.RUNNING
        )
        sessions = self._seat_sessions()
        # First, since the hooks below may need what it rebuilds
        for hook in self._game._hooks["load"]:
            hook(world)
            engine.dispatch.deliver(world)
        for lanes in engine.tasks.lanes.values():
            for entity_id in lanes.table.ids[: lanes.table.count].tolist():
                if (entity := self._store.get(entity_id)) is not None:
                    engine.tasks.promote(entity)
        for session in sessions:
            engine.leave(session)
        if had_dying:  # their rows go at the end of the next tick, as they would have
            engine.shadows.publish()
        else:
            engine.settle()

    def _ticks(self, saved: int) -> int:
        """Game time is kept across a change of `tick_hz`."""
        ticks: int = round(saved * self._ratio)
        return ticks

    def _restore_room(self) -> None:
        room, rules, saved = self._engine.room, self._game.rooms, self._saved.options
        vars(room).update(self._facts["room"])
        if room.seats == self._facts["usual_seats"]:
            room.seats = rules.seats
        check_written(saved, rules.options._fields)
        values = {} if saved.is_dropped else saved.rows[0]
        room.options = rules.options(**self._fitter.fields(rules.options._fields, values, OPTIONS))
        room.plain_options = room.options._to_plain()

    def _restore_entities(self) -> None:
        engine, store, saved = self._engine, self._store, self._saved
        most, types = engine.around.limits.entities, engine.tasks.types
        keeps_trees = (
            saved.tasks.described == store.schema.tasks
            and self._ratio == 1
            and all(field.saved for cls in types for field in cls._fields.values())
            and not any(each.is_in_rows for each in saved.types)
        )
        trees = TreeWriter(saved.tasks, types, self._fitter, self._old._name_now, self._ticks)
        filler = Filler(engine, self._fitter, trees, keeps_trees=keeps_trees)
        for each in saved.types:
            filler.fill(each, self._facts["teams"])
        if STATE_TYPE in store.schema.entities and not store.table_of(STATE_TYPE).count:
            engine.world.spawn(STATE_TYPE)
        if (count := engine.world.entity_count) > most:
            raise SaveError(f"it has {count:,} entities, and the limit `entities` is {most:,}")
        attached = list(map(store.get, self._facts["attachments"]))
        for parent, child in zip(attached[::2], attached[1::2], strict=True):
            if parent is not None and child is not None:
                engine.lender.attachments.attach(child, parent)

    def _restore_timers_and_messages(self) -> None:
        timers = self._engine.timers
        timers._last_id = self._facts["last_timer"]
        for timer_id, tick, period, saved in self._saved.timers:
            if isinstance(event := self._record(saved), Event):
                timers._set[timer_id] = event, period and max(1, self._ticks(period))
                heapq.heappush(timers._due, (self._ticks(tick), timer_id))
        for entity_id, saved in self._saved.queued:
            entity = None if entity_id is None else self._store.get(entity_id)
            record = self._record(saved)
            if record is not None and (entity is None) == (entity_id is None):
                self._engine.dispatch._queue.append((record, entity))

    def _record(self, saved: SavedRecord) -> Any:
        kind = saved.kind
        if kind.is_dropped:
            return None
        classes: list[type[Record]] = [*self._game._listeners, *self._store.schema.events.values()]
        if not saved.was_declared:
            classes += [*_subclasses(Event), *_subclasses(Message)]
        if (cls := next((cls for cls in classes if cls.__name__ == kind.name), None)) is None:
            refuse_missing("event or message", kind.name)
        check_written(kind, cls._fields)
        values = self._fitter.fields(cls._fields, saved.values, kind.name)
        for name in cls._refs:
            if (ref := values.get(name)) is not None:
                values[name] = self._entity(ref if isinstance(ref, Handle) else Handle("", ref))
        return cls(**values)

    def _entity(self, handle: Handle) -> Entity | None:
        """One that is gone still gets a handle, since `world.restore` may bring it back."""
        store, name = self._store, self._old._name_now(handle.type_name)
        if (entity := store.find(handle.id)) is None and name in store.schema.entities:
            entity = store.handle(store.table_of(name), 0)
            vars(entity).update(id=handle.id, _version=-1)
        return entity

    def _restore_resources(self) -> None:
        for kind in self._saved.resources:
            if kind.is_dropped:
                continue
            if (cls := self._game._resources.get(kind.name)) is None:
                refuse_missing("resource", kind.name)
            world = self._engine.world
            try:
                value = unpack_plain(pack_plain(kind.rows[0]), self._entity)
                world.resource(cls).from_save(value, world)
            except Exception as error:
                raise SaveError(f"{kind.name}.from_save failed: {error!r}") from error

    def _seat_sessions(self) -> list[Any]:
        """Those who were here come back for long enough to leave as any player does."""
        engine, store, roster = self._engine, self._store, self._engine.roster
        for saved in self._facts["sessions"]:
            roster.last_id = saved["id"] - 1
            session = engine.seat(saved["name"], is_spectator=saved["is_spectator"])
            session.account, session.team = saved["account"], saved["team"]
            session.avatar = saved["avatar"] and store.get(saved["avatar"])
            session.data.update(unpack_plain(pair, self._entity) for pair in saved["data"])
        roster.last_id = self._facts["last_session"]
        for table in store.tables:
            controllers = table.cells[CONTROLLER_LANE, : table.count]
            for row in np.flatnonzero(controllers).tolist():
                roster.control(table, slice(row, row + 1), roster.session(controllers.item(row)))
        return list(roster.by_id.values())


def _subclasses(base: type[Record]) -> Iterator[type[Record]]:
    """The newest first. A game need not declare an event that only its tasks sleep on."""
    for cls in reversed(base.__subclasses__()):
        if cls.__module__ != base.__module__:  # as those are that clients make from a schema
            yield cls
        yield from _subclasses(cls)
