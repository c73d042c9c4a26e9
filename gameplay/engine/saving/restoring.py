"""Starting an engine from a saved world, in place of the game's `on_start`."""

import heapq
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from gameplay.engine.engine import Engine
from gameplay.engine.errors import SaveError
from gameplay.engine.game import Game
from gameplay.engine.saving.document import OPTIONS, SavedRecord, SavedWorld
from gameplay.engine.saving.filling import Filler
from gameplay.engine.saving.fitting import Fitter, check_written, refuse_missing
from gameplay.engine.saving.migrating import migrate
from gameplay.engine.saving.plain import Handle, pack_plain, unpack_plain
from gameplay.engine.saving.shapes import COUNT, check_shape, reading
from gameplay.engine.saving.stowed import Stowed
from gameplay.engine.saving.task_trees import TreeWriter
from gameplay.engine.stages import Stage
from replication.authority.roles import CONTROLLER_LANE
from replication.netobjects.entity import Entity
from replication.netobjects.schema import STATE_TYPE
from replication.netobjects.store import Store
from replication.synctree.records import Event, Message, Record


def restore(engine: Engine, saved: SavedWorld) -> None:
    """Raises SaveError if the save does not fit the game. `saved` is used up."""
    with reading("a part of it"):
        restoring = _Restoring(engine, saved)
        had_dying = restoring.run(is_whole=True)
        sessions = _seat_sessions(engine, saved.facts, restoring._entity)
    awaken(engine)
    for session in sessions:
        engine.leave(session)
    if had_dying:  # their rows go at the end of the next tick, as they would have
        engine.shadows.publish()
    else:
        engine.settle()


def fill(engine: Engine, saved: SavedWorld, *, is_whole: bool) -> None:
    """Put in all but the sessions, and run no hook. A shard's part may lack `world.state`."""
    _Restoring(engine, saved).run(is_whole)


def awaken(engine: Engine) -> None:
    # First, since the hooks below may need what it rebuilds
    for hook in engine.game._hooks["load"]:
        hook(engine.world)
        engine.dispatch.deliver(engine.world)
    for lanes in engine.tasks.lanes.values():
        for entity_id in lanes.table.ids[: lanes.table.count].tolist():
            if (entity := engine.store.get(entity_id)) is not None:
                engine.tasks.promote(entity)


def handle_for(store: Store, handle: Handle) -> Entity | None:
    """One that is gone still gets a handle, since `world.restore` may bring it back."""
    if (entity := store.find(handle.id)) is None and handle.type_name in store.schema.entities:
        entity = store.handle(store.table_of(handle.type_name), 0)
        vars(entity).update(id=handle.id, _version=-1)
    return entity


def record_class(
    game: Game, name: str, *, is_declared: bool, base: type[Record] = Record
) -> type[Record] | None:
    classes: list[Iterable[type[Record]]] = [
        game._listeners,
        game._blueprint().schema.events.values(),
        *(() if is_declared else map(_subclasses, (Event, Message))),
    ]
    named = (cls for group in classes for cls in group if cls.__name__ == name)
    return next((cls for cls in named if issubclass(cls, base)), None)


class _Restoring:
    def __init__(self, engine: Engine, saved: SavedWorld) -> None:
        self._engine, self._store, self._game = engine, engine.store, engine.game
        self._saved, self._facts = saved, saved.facts
        self._fitter = Fitter()
        self._ratio = self._game.tick_hz / self._facts["tick_hz"]
        stowed, declared = Stowed(saved, self._game._resources), self._game._save_migrations
        self._old = migrate(
            self._facts["migrations"], declared, lambda: [*saved.kinds(), *stowed.kinds()]
        )
        stowed.write_back(self._store, self._fitter)

    def run(self, is_whole: bool) -> bool:
        """Returns whether any entity was dying."""
        engine, world, facts = self._engine, self._engine.world, self._facts
        engine.running_ticks = engine.tasks.now_tick = self._ticks(facts["running_ticks"])
        engine.tick = self._ticks(facts["tick"])
        world.seed, world.rng = facts["seed"], unpack_plain(facts["rng"])
        check_shape(world.rng, np.random.Generator, "its generator")
        self._restore_room()
        self._restore_entities(is_whole)
        self._restore_timers_and_messages()
        self._fitter.report(f"in the save of world {world.name!r}")
        had_dying = bool(self._store.dying)
        self._restore_resources()
        engine.stage = engine.last_live_stage = (
            Stage.PAUSED if facts["is_paused"] else Stage.RUNNING
        )
        return had_dying

    def _ticks(self, saved: int) -> int:
        """Game time is kept across a change of `tick_hz`."""
        ticks: int = round(saved * self._ratio)
        check_shape(ticks, COUNT, "a tick")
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

    def _restore_entities(self, is_whole: bool) -> None:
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
        has_state = is_whole and STATE_TYPE in store.schema.entities
        if has_state and not store.table_of(STATE_TYPE).count:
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
            if (event := self._record(saved, Event)) is not None:
                timers._set[timer_id] = event, period and max(1, self._ticks(period))
                # One that repeats would fire for every period that it is overdue by.
                due = max(self._ticks(tick), self._engine.running_ticks)
                heapq.heappush(timers._due, (due, timer_id))
        for entity_id, saved in self._saved.queued:
            entity = None if entity_id is None else self._store.get(entity_id)
            record = self._record(saved, Event if entity_id is None else Message)
            if record is not None and (entity is None) == (entity_id is None):
                self._engine.dispatch._queue.append((record, entity))

    def _record(self, saved: SavedRecord, base: type[Record]) -> Any:
        kind = saved.kind
        if kind.is_dropped:
            return None
        cls = record_class(self._game, kind.name, is_declared=saved.was_declared, base=base)
        if cls is None:
            refuse_missing(base.__name__.lower(), kind.name)
        check_written(kind, cls._fields)
        values = self._fitter.fields(cls._fields, saved.values, kind.name)
        for name in cls._refs:
            if (ref := values.get(name)) is not None:
                values[name] = self._entity(ref if isinstance(ref, Handle) else Handle("", ref))
        return cls(**values)

    def _entity(self, handle: Handle) -> Entity | None:
        return handle_for(self._store, Handle(self._old._name_now(handle.type_name), handle.id))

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


def _seat_sessions(
    engine: Engine, facts: dict[str, Any], find: Callable[[Handle], Entity | None]
) -> list[Any]:
    """Those who were here come back for long enough to leave as any player does."""
    store, roster = engine.store, engine.roster
    for saved in facts["sessions"]:
        session = engine.seat(
            saved["name"], is_spectator=saved["is_spectator"], session_id=saved["id"]
        )
        session.account, session.team = saved["account"], saved["team"]
        session.avatar = saved["avatar"] and store.get(saved["avatar"])
        session.data.update(unpack_plain(pair, find) for pair in saved["data"])
    roster.last_id = facts["last_session"]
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
