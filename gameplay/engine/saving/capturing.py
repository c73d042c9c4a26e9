"""Copying a world between ticks. This is all of a save that the tick waits for.

It changes nothing, and does no work for each entity in Python. What cannot change, such as a packed
tree of tasks or a timer's event, is shared with the world and is not copied.
"""

import contextlib
from dataclasses import dataclass
from typing import Any

import numpy as np

from gameplay.engine.engine import Engine
from gameplay.engine.errors import SaveError
from gameplay.engine.saving.plain import pack_plain
from gameplay.engine.saving.scratch import Scratch
from gameplay.engine.session import Session
from gameplay.engine.stages import Stage
from replication.authority.roles import CONTROLLER_LANE, EPOCH_LANE
from replication.jit import Array
from replication.netobjects.entity import Entity
from replication.netobjects.schema import Schema
from replication.synctree.layout import Lane, TypeLayout
from replication.synctree.records import Event, Record
from replication.synctree.table import ID_LINE, SLOT_LINE, Table

_UNPACKABLE = (TypeError, ValueError, RecursionError)
_ROOM_KEYS = ("code", "label", "seats", "listed", "locked", "empty_s")


@dataclass(frozen=True)
class TableCopy:
    layout: TypeLayout
    owned: int
    dying: list[int]  # rows
    slots: Array
    own: dict[str, Array]  # the columns that every type has
    columns: dict[Lane, Array]


@dataclass(frozen=True)
class WorldCopy:
    """Any thread may read it."""

    schema: Schema
    facts: dict[str, Any]
    tables: list[TableCopy]
    visibility: dict[str, Array]  # by slot
    timers: dict[int, tuple[Event, int]]
    due: list[tuple[int, int]]
    queued: list[tuple[Record, Entity | None]]
    handled: frozenset[type[Record]]


def capture(engine: Engine, scratch: Scratch, *, has_stopped: bool = False) -> WorldCopy:
    """Raises SaveError if one of the game's resources cannot be saved."""
    if engine.is_asleep:
        engine.venue.catch_up()
    engine.tasks.flush()
    store, game, room = engine.store, engine.game, engine.room
    facts = {
        "migrations": list(game._save_migrations),
        "tick_hz": float(game.tick_hz),
        # The tick in which it stopped was no part of the game.
        "tick": engine.tick - has_stopped,
        "running_ticks": engine.running_ticks,
        "is_paused": engine.last_live_stage is Stage.PAUSED or bool(engine.pause_at),
        "seed": engine.world.seed,
        "rng": pack_plain(engine.world.rng),
        "room": {key: getattr(room, key) for key in _ROOM_KEYS},
        "usual_seats": game.rooms.seats,
        "options": dict(room.plain_options),
        "teams": list(store._teams),
        "last_session": engine.roster.last_id,
        "sessions": list(map(_session, engine.roster.by_id.values())),
        "last_timer": engine.timers._last_id,
        # Parent and child in turn. A list for each would bring on a garbage collection.
        "attachments": [
            entity_id
            for parent, children in engine.lender.attachments._children.items()
            for child in children
            for entity_id in (parent, child)
        ],
        "resources": _resources(engine),
    }
    slots = store.slots[: store.slots_used]
    rules = ("always", "hidden", "team")[: 3 if len(store._teams) > 1 else 2]
    unconfirmed = [
        (message, lent.entity)
        for lent in engine.lender.ledger.lent.values()
        for message in lent.messages
    ]
    return WorldCopy(
        store.schema,
        facts,
        [
            _table(engine, table, scratch)
            for table, cls in zip(store.tables, store.schema.classes, strict=True)
            if table.count and cls._is_saved
        ],
        {rule: slots[rule].copy() for rule in rules},
        engine.timers._set.copy(),
        engine.timers._due.copy(),
        [*unconfirmed, *engine.dispatch._queue],
        frozenset([*game._listeners, *store.schema.events.values()]),
    )


def _table(engine: Engine, table: Table, scratch: Scratch) -> TableCopy:
    count, layout = table.count, table.layout
    lanes = [lane for lane in layout.game_lanes if lane.field.saved]
    fixed = [lane for lane in lanes if not lane.field.is_variable]
    lines = [SLOT_LINE, ID_LINE, CONTROLLER_LANE, EPOCH_LANE, *(lane.index for lane in fixed)]
    slots, ids, controllers, epochs, *cells = scratch.copy(table, lines)
    columns = dict(zip(fixed, cells, strict=True))
    for lane in lanes:
        if lane.field.is_variable:
            objects = columns[lane] = table.objects[lane.index][:count].copy()
            if lane.field.is_container:  # whose next edit is then made to a copy
                for contents in objects[np.flatnonzero(table.cells[lane.index, :count])].tolist():
                    contents.is_sealed = True
    dying = engine.store.row_of[engine.store.dying.get(layout.index, [])].tolist()
    own = {"id": ids, "controller": controllers, "epoch": epochs}
    return TableCopy(layout, table.owned, dying, slots, own, columns)


def _session(session: Session) -> dict[str, Any]:
    data = []
    for pair in session.data.items():
        with contextlib.suppress(*_UNPACKABLE):  # it may hold anything, and need not be saved
            data.append(pack_plain(list(pair)))
    avatar = session._avatar
    return {
        "id": session.id,
        "name": session.name,
        "account": session.account,
        "is_spectator": session._is_spectator,
        "team": session._team,
        "avatar": None if avatar is None else avatar.id,
        "data": data,
    }


def _resources(engine: Engine) -> dict[str, bytes]:
    packed = {}
    for name, cls in engine.game._resources.items():
        if (resource := engine.world._resources.get(cls)) is not None:
            try:
                packed[name] = pack_plain(resource.to_save())
            except Exception as error:
                raise SaveError(f"the resource {name} cannot be saved: {error!r}") from error
    return packed
