"""Mail for clients: events, replies and notices, in order, each sent with a snapshot."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from gameplay.engine.errors import LimitExceeded
from gameplay.engine.roster import Roster
from gameplay.engine.session import Session
from netcore.closing import CloseCode
from netcore.limits import Limits
from netcore.messages import array_header, pack, unpack
from replication.netobjects.entity import Entity, ground_point
from replication.netobjects.replicator import Replicator
from replication.netobjects.scene import Place
from replication.netobjects.structs import ALIVE, IN_STEP, NO_SEAT, NO_SLOT
from replication.synctree.records import Event


@dataclass(frozen=True, slots=True)
class _Notice:
    session: Session
    packed: bytes


@dataclass(slots=True)
class Emitted:
    event: Event
    slots: dict[str, int]  # of the entities in its Refs
    to: Sequence[Session] | None
    near_slot: int
    near_point: tuple[float, float] | None
    newest_session: int  # those who join later were not there when it happened


class Post:
    """Who gets an event depends on scope, so mail is sorted after scopes are updated."""

    def __init__(self, roster: Roster, replicator: Replicator, limits: Limits) -> None:
        self.overhear: Callable[[Emitted], None] | None = None  # a recorder
        self._roster = roster
        self._store = roster.store
        self._replicator = replicator
        self._limits = limits
        self._pending: list[_Notice | Emitted] = []
        self._events_pending = 0
        self._with_mail: dict[Session, None] = {}

    @property
    def is_busy(self) -> bool:
        """Whether anything waits for a session that has a link."""
        is_unsorted = self._pending or self._roster.new_avatars or self._roster.new_views
        return bool(is_unsorted) or any(not session.suspended for session in self._with_mail)

    def answers_owed(self, session: Session) -> list[object]:
        """The replies and errors that its client may not have."""
        self._forget_acknowledged(session)
        sent = [item for _, items in session._unacked_mail for item in items]
        items = [unpack(item, "mail") for item in sent + session._outbox]
        return [item for item in items if item[0] in ("reply", "error")]

    def notify(self, session: Session, *item: object) -> None:
        self._pending.append(_Notice(session, pack(item)))

    def emit(
        self, event: Event, to: Session | Iterable[Session] | None, near: Place | None
    ) -> None:
        if self._events_pending >= self._limits.events_per_tick:
            raise LimitExceeded._of("events_per_tick", self._limits.events_per_tick)
        sessions = None
        if to is not None:
            given = to if isinstance(to, Iterable) and not isinstance(to, str) else [to]
            sessions = list(dict.fromkeys(self._roster.check_member(s, "to") for s in given))
        near_slot, near_point = NO_SLOT, None
        if isinstance(near, Entity):
            near_slot = self._cite(near)
            near_point = ground_point(near, "near") if near._table.layout.is_placed else None
        elif near is not None:
            near_point = ground_point(near, "near")
        entities = {name: getattr(event, name) for name in event._refs}
        slots = {name: NO_SLOT if e is None else self._cite(e) for name, e in entities.items()}
        newest = self._roster.arrivals
        emitted = Emitted(event, slots, sessions, near_slot, near_point, newest)
        self._pending.append(emitted)
        self._events_pending += 1
        if self.overhear is not None:
            self.overhear(emitted)

    def _cite(self, entity: Entity) -> int:
        self._store.check_member(entity)
        self._replicator.cite(slot := entity._slot)
        return slot

    def sort(self) -> None:
        """Move what is pending into the sessions' outboxes."""
        roster = self._roster
        for session in roster.new_avatars:
            self._put(session, pack(("avatar", session.avatar and session.avatar.id)))
        for session in roster.new_views:
            self._put(session, pack(("view", session.view_m)))
        roster.new_avatars.clear()
        roster.new_views.clear()
        for item in self._pending:
            if isinstance(item, _Notice):
                self._put(item.session, item.packed)
            else:
                self._sort_event(item)
        self._pending.clear()
        self._events_pending = 0

    def sort_notices(self, session: Session) -> None:
        """Between snapshots, put in its outbox what waits for it alone."""
        pending, self._pending = self._pending, []
        for item in pending:
            if isinstance(item, _Notice) and item.session is session:
                self._put(session, item.packed)
            else:
                self._pending.append(item)

    def _sort_event(self, item: Emitted) -> None:
        fields, pull = item.event._to_plain(), self._replicator.pull
        packed: dict[tuple[str, ...], bytes] = {}
        for session in self._audience(item):
            if session._arrival > item.newest_session:
                continue
            if item.near_slot != NO_SLOT:
                pull(item.near_slot, session._seat)
            # A Ref to what this session cannot see goes out empty, or it would leak the id.
            unseen = tuple(n for n, slot in item.slots.items() if not pull(slot, session._seat))
            if unseen not in packed:
                shown = fields | dict.fromkeys(unseen)
                packed[unseen] = pack(("event", item.event.type_name, shown))
            self._put(session, packed[unseen])

    def _audience(self, item: Emitted) -> Iterable[Session]:
        by_seat = self._roster.by_seat
        if item.near_slot == NO_SLOT and item.near_point is None:
            return by_seat.values() if item.to is None else [s for s in item.to if s.active]
        seats = set(self._replicator.witnesses(item.near_slot))
        if item.near_slot == NO_SLOT or self._store.state_of[item.near_slot] != ALIVE:
            seats.update(self._would_have_seen(item))
        near = [by_seat[seat] for seat in sorted(seats) if seat in by_seat]
        return near if item.to is None else list(filter(set(item.to).__contains__, near))

    def _would_have_seen(self, item: Emitted) -> list[int]:
        """The seats near a point, or near an entity that may have come and gone in one tick."""
        records = self._roster.seats.records
        is_near = np.ones(len(records), np.bool_)
        slot = None if item.near_slot == NO_SLOT else self._store.slots[item.near_slot]
        if item.near_point is not None and not (slot is not None and slot["always"]):
            is_near = self._replicator.seats_near(*item.near_point)
        if slot is not None:
            is_near &= ~slot["hidden"] & ((slot["team"] == 0) | (slot["team"] == records["team"]))
            is_near[slot["seat"]] = slot["seat"] != NO_SEAT
        seats: list[int] = np.flatnonzero(is_near).tolist()
        return seats

    def _put(self, session: Session, packed: bytes) -> None:
        if not session.active or session._outbox_bytes > self._limits.outbox_bytes:
            return
        session._outbox.append(packed)
        session._outbox_bytes += len(packed)
        self._with_mail[session] = None
        if session._outbox_bytes > self._limits.outbox_bytes:
            self._overflow(session)

    def _overflow(self, session: Session) -> None:
        reason = f"over {self._limits.outbox_bytes} bytes of events wait for this client"
        self._roster.drop(session, CloseCode.NOT_READING, reason)

    def take_back(self, session: Session) -> None:
        """Put what its link has not acknowledged back in the outbox, under the same numbers."""
        self._forget_acknowledged(session)
        items = [item for _, sent in session._unacked_mail for item in sent]
        session._unacked_mail.clear()
        session._outbox[:0] = items
        session._outbox_bytes += sum(map(len, items))
        session._mail_sent -= len(items)
        self._with_mail[session] = None
        if session._outbox_bytes > self._limits.outbox_bytes:
            self._overflow(session)

    def _forget_acknowledged(self, session: Session) -> None:
        acked = self._roster.seats.records["acked_snapshots"].item(session._seat)
        while session._unacked_mail and session._unacked_mail[0][0] <= acked:
            session._unacked_mail.popleft()

    def collect(self) -> dict[int, bytes]:
        """Empty the outbox of each session that is in this snapshot. By seat."""
        mail = {}
        records = self._roster.seats.records
        is_served = records["linked"] & ~records["paced"] if self._with_mail else ()
        for session in list(self._with_mail):
            if session.active and not is_served[session._seat]:
                continue
            if session._is_resyncing and session.active:
                # Mail from the gap refers to entities that only the whole resync is sure to bring.
                if records["resync"][session._seat] != IN_STEP:
                    continue
                session._is_resyncing = False
            del self._with_mail[session]
            if outbox := session._outbox:
                head = array_header(1 + len(outbox))
                mail[session._seat] = b"".join([head, pack(session._mail_sent + 1), *outbox])
                session._mail_sent += len(outbox)
                session._outbox_bytes = 0
                session._outbox = []
                self._forget_acknowledged(session)
                number = records["sent_snapshots"].item(session._seat) + 1
                session._unacked_mail.append((number, outbox))
        return mail
