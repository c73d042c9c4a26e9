"""A client with a mirror and no I/O of its own. The async and simulated clients are built on it."""

import logging
from collections import Counter, deque
from collections.abc import Callable, Mapping
from typing import Any

from client_sdk.callbacks import Callback, Callbacks
from client_sdk.errors import Disconnected
from client_sdk.holding.holder import Holder
from client_sdk.mirror import Mirror
from client_sdk.replies import Replies, Reply
from client_sdk.uplink import Uplink, Welcome
from gameplay.engine.errors import CommandError
from gameplay.engine.game import Game
from gameplay.engine.guard import Guard
from gameplay.engine.tasks.runner import TaskRunner
from netcore.closing import CloseCode, Closure, PeerFault
from netcore.handshake import Hello
from netcore.messages import unpack
from replication.naming import unknown
from replication.netobjects.audit import digest_difference, held_view
from replication.netobjects.decoder import Applied, Decoder
from replication.netobjects.entity import Entity
from replication.netobjects.schema import STATE_TYPE, first_difference
from replication.netobjects.snapshot import read_snapshot
from replication.netobjects.store import Store
from replication.synctree.records import Command, Event

log = logging.getLogger("overworld.client")

MAX_QUEUED_EVENTS = 4096
MAX_UNSENT_COMMANDS = 1024


class ClientCore:
    def __init__(
        self, url: str, hello: Hello, game: Game | None, now_s: Callable[[], float], *, raises: bool
    ) -> None:
        if hello.takes_authority and game is None:
            raise ValueError(
                "a client runs the game's code for what it holds, so it needs the game"
            )
        self.name = hello.name
        self._takes_authority = hello.takes_authority
        self._holder: Holder | None = None
        self._game = game
        self._counters: Counter[str] = Counter()
        self._guard = Guard(f"on the client {hello.name!r}", now_s, self._counters, raises=raises)
        self._mirror: Mirror | None = None
        self._avatar_id: int | None = None
        self._mail_received = 0
        self._events: deque[Event] = deque(maxlen=MAX_QUEUED_EVENTS)
        self._replies = Replies()
        self._entering, self._changing, self._leaving, self._hearing = (
            Callbacks(self._guard) for _ in range(4)
        )
        uplink = self._uplink = Uplink(url, hello, now_s)
        uplink.on_welcome, uplink.on_snapshot = self._on_welcome, self._on_snapshot
        uplink.on_audit, uplink.on_closed = self._on_audit, self._on_closed
        uplink.on_resumed = self._on_resumed

    @property
    def world(self) -> Mirror:
        """The entities in scope."""
        if self._mirror is None:
            self._require_link()
            raise RuntimeError(f"the client {self.name!r} has not joined a world yet")
        return self._mirror

    @property
    def me(self) -> Any:
        """The session's avatar, or None if it has none."""
        return None if self._avatar_id is None else self.world.get(self._avatar_id)

    @property
    def session_id(self) -> int | None:
        """The `controller_id` of the entities that this client controls."""
        return self._uplink.welcome.session_id if self._uplink.welcome else None

    @property
    def tick(self) -> int:
        """The server's tick in the latest snapshot."""
        return self._uplink.server_tick

    @property
    def connected(self) -> bool:
        """Whether it has joined, and its link is up. It is false while it reconnects."""
        return self._uplink.is_up

    @property
    def resumes(self) -> int:
        """How many times it has got its session back after losing a link."""
        return self._uplink.resumes

    @property
    def close_reason(self) -> str | None:
        """Why the session ended, once it has. A lost link that may be resumed is no end."""
        closure = self._uplink.closure
        return None if closure is None else Disconnected.of(closure).reason

    @property
    def bytes_received(self) -> int:
        """All that the server has sent, WebSocket framing included."""
        return self._uplink.bytes_received

    @property
    def round_trip_s(self) -> float | None:
        """The smoothed round-trip time, once it has been measured."""
        return self._uplink.clock.round_trip.seconds

    @property
    def clock_offset_s(self) -> float | None:
        """What to add to `time.perf_counter()` here to get the server's clock, once measured."""
        return self._uplink.clock.offset_s

    def set_input(self, **fields: object) -> None:
        """Change some of the input's fields. They are sent every tick until they change again."""
        self.world  # noqa: B018 (raises if there is no world yet)
        self._uplink.controls.set(fields)

    def request_authority(self, entity: Entity) -> None:
        """Ask to hold an ON_REQUEST entity. If the server agrees, `is_authority` turns true."""
        self._holder_for(entity).requests[entity.id] = None

    def release_authority(self, entity: Entity) -> None:
        """Give an entity back to the server, with all that has been written to it."""
        self._holder_for(entity).releases[entity.id] = None

    def _holder_for(self, entity: Entity) -> Holder:
        self.world._store.check_member(entity)
        if self._holder is None or not self._takes_authority:
            raise RuntimeError(f"the client {self.name!r} did not join with takes_authority=True")
        return self._holder

    def take_events(self) -> list[Any]:
        """The events that have come since the last call, up to the latest 4,096."""
        events = list(self._events)
        self._events.clear()
        return events

    def on_enter(self, target: Any) -> Any:
        """Call `function(entity)` for each entity that is in scope now or comes into it.

        Like the other three, it is used as `@client.on_enter` or, for one type, with that type.
        """

        def catch_up(type_name: str | None, callback: Callback) -> None:
            self._check_type(type_name, callback)
            for table in self._mirror._store.tables if self._mirror else ():
                if table.layout.name != STATE_TYPE and type_name in (None, table.layout.name):
                    for entity in self.world.all(table.layout.name):
                        self._guard.call(callback, entity)

        return self._entering.register(target, catch_up)

    def on_change(self, target: Any) -> Any:
        """Call `function(entity, nodes)` when an entity changes, with the set of nodes' names."""
        return self._changing.register(target, self._check_type)

    def on_leave(self, target: Any) -> Any:
        """Call `function(entity)` when an entity leaves scope. It is readable for that call."""
        return self._leaving.register(target, self._check_type)

    def on_event(self, target: Any) -> Any:
        """Call `function(event)` for each event, once the state that it refers to has arrived."""
        return self._hearing.register(target, self._check_event)

    def _check_type(self, name: str | None, _callback: Callback) -> None:
        if name is not None and self._mirror is not None:
            self._mirror._store.schema.index_of(name)

    def _check_event(self, name: str | None, _callback: Callback) -> None:
        if self._mirror is not None and name not in (None, *self._mirror._store.schema.events):
            raise LookupError(
                unknown("This game", "event", name, self._mirror._store.schema.events)
            )

    def _check_callbacks(self) -> None:
        """Check the names in callbacks that were registered before there was a schema."""
        for callbacks in (self._entering, self._changing, self._leaving):
            for listed in callbacks.listed:
                self._check_type(*listed)
        for listed in self._hearing.listed:
            self._check_event(*listed)

    def _require_link(self) -> None:
        if (closure := self._uplink.closure) is not None:
            raise Disconnected.of(closure)

    def _send_command(self, command: Command | str, fields: Mapping[str, object] | None) -> Reply:
        self._require_link()
        if len(self._uplink.backlog) >= MAX_UNSENT_COMMANDS:
            raise CommandError(f"{MAX_UNSENT_COMMANDS} commands wait for a link", code="busy")
        store = self.world._store
        message, reply = self._replies.pack(store.schema, store, command, fields or {})
        self._uplink.send_command(message)
        return reply

    def _on_welcome(self, welcome: Welcome) -> None:
        schema = welcome.schema
        if self._game is not None:
            ours = self._game._blueprint().schema
            if ours.hash != schema.hash:
                difference = first_difference(ours.description, schema.description)
                reason = f"this game differs from the server's: {difference}"
                raise PeerFault(reason, CloseCode.SCHEMA_MISMATCH)
            schema = ours
        store = Store(schema, is_mirror=True)
        self._decoder = Decoder(store)
        self._mirror = Mirror(store, welcome.world)
        if self._game is None:
            self._tasks = TaskRunner(store, self._mirror, self._guard)
            return
        self._holder = Holder(
            self._game, store, self._decoder, welcome.world, self._guard, self._send
        )
        self._tasks = self._holder.tasks
        if self._takes_authority:
            self._uplink.on_tick = self._holder.step
            self._uplink.on_link_lost = self._holder.give_up

    def _send(self, message: bytes) -> None:
        self._uplink.link.send(message)

    def _on_resumed(self, welcome: Welcome) -> None:
        self._uplink.backlog = deque(self._replies.after(welcome.commands_received))

    def _on_snapshot(self, message: bytes) -> None:
        snapshot = read_snapshot(message)
        applied = self._decoder.apply(snapshot)
        if self._holder is not None:
            self._holder.note_tick(self.tick)
        try:
            events = self._open_mail(snapshot.mail) if snapshot.mail else []
            if self._tasks.lanes and self._tasks.has_code:
                self._tasks.refresh_slots((slot, -1) for slot in applied.entered)
                self._tasks.refresh_slots(self._decoder.changed_nodes(applied))
            self._announce(applied, events)
        finally:
            self._tasks.forget_dying()
            self._decoder.finish()

    def _open_mail(self, mail: list[Any]) -> list[Event]:
        if type(mail[0]) is not int or not 1 <= mail[0] <= self._mail_received + 1:
            raise PeerFault(f"mail {mail[0]!r} is out of order")
        # After a resume, what was not acknowledged comes again, whether or not it had arrived.
        fresh = mail[2 + self._mail_received - mail[0] :]
        self._mail_received += len(fresh)
        store, events = self.world._store, []
        for item in fresh:
            match item:
                case ["event", str(name), fields] if name in store.schema.events:
                    try:
                        events.append(store.schema.events[name]._from_plain(fields, store.find))
                    except (TypeError, ValueError) as error:
                        raise PeerFault(str(error)) from None
                case ["reply", int(number), value]:
                    self._replies.answer(number, value, None)
                case ["error", int(number), str(code), str(text)]:
                    self._replies.answer(number, None, CommandError(text, code=code))
                case ["avatar", int() | None as avatar_id]:
                    self._avatar_id = avatar_id
                case ["notice", str(text)]:
                    log.warning("The server says: %r", text)
                case list() if self._holder is not None and self._holder.open_mail(item):
                    pass
                case _:
                    raise PeerFault("the server sent mail that this client cannot read")
        return events

    def _announce(self, applied: Applied, events: list[Event]) -> None:
        store = self.world._store
        for slot in applied.entered if self._entering.listed else ():
            if (entity := store.handle_of(slot)).type_name != STATE_TYPE:
                self._entering.call(entity.type_name, entity)
        for slot, mask in self._decoder.changed_nodes(applied) if self._changing.listed else ():
            if (entity := store.handle_of(slot)).type_name != STATE_TYPE:
                nodes = entity._table.layout.nodes[1:]
                paths = frozenset(node.path for node in nodes if mask >> node.index & 1)
                self._changing.call(entity.type_name, entity, paths)
        for event in events:
            self._counters["events_dropped"] += len(self._events) == MAX_QUEUED_EVENTS
            self._events.append(event)
            self._hearing.call(event.type_name, event)
        for slot in applied.left if self._leaving.listed else ():
            entity = store.handle_of(slot)
            self._leaving.call(entity.type_name, entity)

    def _on_audit(self, body: bytes) -> None:
        audit = unpack(body, "an audit")
        try:
            held = held_view(self.world._store, audit["waiting"])
            difference = digest_difference(audit["digest"], held)
        except (LookupError, TypeError, ValueError) as error:
            raise PeerFault(f"an audit is malformed: {error!r}") from None
        self._counters["audits"] += 1
        self._counters["entities_checked"] += sum(len(lanes["ids"]) for lanes in held.values())
        self._counters["entities_waiting"] += len(audit["waiting"])
        if difference is not None:
            self._guard.warn("mismatches", "A mismatch", f"{difference}, at tick {self.tick}")

    def _on_closed(self, closure: Closure) -> None:
        self._replies.fail_all(Disconnected.of(closure))
