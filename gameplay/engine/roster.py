"""Who is in a world, and which entities they control."""

from collections.abc import Container
from typing import Any

import numpy as np

from gameplay.engine.errors import LimitExceeded
from gameplay.engine.session import Session
from netcore.closing import Closure
from replication.authority.roles import CONTROLLER_LANE, NOBODY
from replication.jit import Array
from replication.netobjects.entity import Entity
from replication.netobjects.inputs import Inputs
from replication.netobjects.seats import Seats
from replication.netobjects.showings import MAX_SHOWINGS
from replication.netobjects.store import Keeper, Store
from replication.netobjects.structs import NO_SEAT, UNACKED_RING
from replication.synctree.layout import NodeLayout
from replication.synctree.table import Table


class Roster(Keeper):
    def __init__(self, store: Store, seats: Seats, inputs: Inputs) -> None:
        self.store = store
        self.seats = seats
        self.inputs = inputs
        self.by_id: dict[int, Session] = {}
        self.by_seat: dict[int, Session] = {}
        self.new_avatars: dict[Session, None] = {}
        self.new_views: dict[Session, None] = {}
        self.dropped: dict[Session, Closure] = {}  # whose links the host is to close, and why
        self.willing: Container[Session] = ()
        self.last_id = self.arrivals = 0

    def add(self, name: str, session_id: int | None = None) -> Session:
        """A session that comes from a save or from another shard has its id already."""
        self.arrivals += 1
        self.last_id += session_id is None
        session = Session(self, session_id or self.last_id, self.seats.take(), name)
        self.inputs.reset(session._seat)
        self.by_id[session.id] = self.by_seat[session._seat] = session
        return session

    def remove(self, session: Session) -> None:
        """Despawn its avatar, if it controls that, and free whatever else it controls."""
        store = self.store
        controlled = np.flatnonzero(store.slots["seat"][: store.slots_used] == session._seat)
        avatar = session.avatar
        for slot in controlled.tolist():
            if entity := store.get(store.slots["id"].item(slot)):
                self.set_controller(entity, None)
                if entity == avatar:
                    store.kill(entity._table, [entity._slot])
        store.slots["seat"][controlled] = NO_SEAT
        store.showings.forget_seat(session._seat)
        session._active = False
        session._commands.clear()
        session._outbox.clear()
        session._unacked_mail.clear()
        del self.by_id[session.id], self.by_seat[session._seat]
        self.new_avatars.pop(session, None)
        self.dropped.pop(session, None)
        self.seats.give_back(session._seat)

    def suspend(self, session: Session) -> None:
        """Make its input neutral, and send it nothing. Its scope goes on, for the events in it."""
        session._suspended = True
        record = self.seats.records[session._seat]
        record["inputs_taken"] = record["inputs_received"]
        record["sent_snapshots"] += UNACKED_RING  # so far behind that every snapshot skips it
        self.inputs.reset(session._seat)

    def drop(self, session: Session, code: int, reason: str) -> None:
        if session.active:
            self.dropped.setdefault(session, Closure(code, reason))

    def check_member(self, session: object, what: str) -> Session:
        if not isinstance(session, Session):
            raise TypeError(f"{what} takes a Session, not {session!r}")
        if session._roster is not self:
            raise ValueError(f"{session!r} is in another world")
        return session

    def check_controller(self, session: object) -> None:
        if session is not None and not self.check_member(session, "controller").active:
            raise ValueError(f"{session!r} has left, so it cannot control anything")

    def control(self, table: Table, rows: slice, session: Session | None) -> None:
        table.cells[CONTROLLER_LANE, rows] = session.id if session else NOBODY
        self.store.slots["seat"][table.slots[rows]] = session._seat if session else NO_SEAT
        if session and session._wants_avatar and not session.avatar and rows.stop > rows.start:
            session.avatar = self.store.handle(table, rows.start)

    def note_returned(self, entity: Entity) -> None:
        """An entity is back under its id in another slot, so those who saw from it follow."""
        for session in self.by_id.values():
            if session._avatar is not None and session._avatar.id == entity.id:
                session.avatar = entity

    def set_controller(self, entity: Entity, session: Any) -> None:
        self.check_controller(session)
        row = entity._find_row()
        self.control(entity._table, slice(row, row + 1), session)

    def show(self, slots: list[int], nodes: int, session: Any, *, is_shown: bool) -> None:
        if not self.check_member(session, "show_to" if is_shown else "hide_from").active:
            return  # it has left, and its seat may be someone else's by now
        showings, seat = self.store.showings, session._seat
        masks = {slot: showings.mask_of(slot, seat) for slot in slots}
        if is_shown and len(showings) + list(masks.values()).count(0) > MAX_SHOWINGS:
            raise LimitExceeded(
                f"a world shows nodes to at most {MAX_SHOWINGS} pairs of an entity and a session"
            )
        for slot, mask in masks.items():
            showings.set_mask(slot, seat, mask | nodes if is_shown else mask & ~nodes)

    def shown_to(self, slot: int, node: NodeLayout) -> list[Session]:
        masks = self.store.showings.by_slot.get(slot, {})
        shown = (self.by_seat[seat] for seat, mask in masks.items() if mask >> node.index & 1)
        return sorted(shown, key=lambda session: session.id)

    def session(self, session_id: int) -> Session | None:
        return self.by_id.get(session_id)

    def input_of(self, seat: int) -> Any:
        return self.inputs.record(seat)

    def input_column(self, name: str, seats: Array) -> Array:
        return self.inputs.column(name, seats)
