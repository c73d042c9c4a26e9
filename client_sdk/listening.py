"""The half of a client that tells its user what happened: callbacks, and the queue of events."""

from collections import Counter, deque
from collections.abc import Callable, Iterator
from typing import Any

from client_sdk.callbacks import Callback, Callbacks
from client_sdk.item_reports import ItemReports, Report
from client_sdk.replica import Replica
from gameplay.engine.guard import Guard
from replication.naming import unknown
from replication.netobjects.decoder import Applied
from replication.netobjects.entity import Entity
from replication.netobjects.schema import STATE_TYPE
from replication.synctree.records import Event

MAX_QUEUED_EVENTS = 4096


class Listening:
    def __init__(self, guard: Guard, counters: Counter[str]) -> None:
        self._guard = guard
        self._counters = counters
        self._replica: Replica | None = None
        self._events: deque[Event] = deque(maxlen=MAX_QUEUED_EVENTS)
        self._entering, self._changing, self._leaving, self._hearing, self._itemising = (
            Callbacks(guard) for _ in range(5)
        )
        self._broadcasting = Callbacks(guard)
        self._item_reports: ItemReports | None = None  # once somebody listens

    def take_events(self) -> list[Any]:
        """The events that have come since the last call, up to the latest 4,096."""
        events = list(self._events)
        self._events.clear()
        return events

    def on_enter(self, target: Any) -> Any:
        """Call `function(entity)` for each entity that is in scope now or comes into it.

        Like the others, it is used as `@client.on_enter` or, for one type, with that type.
        """

        def catch_up(type_name: str | None, callback: Callback) -> None:
            self._check_type(type_name, callback)
            for entity in self._everything():
                if type_name in (None, entity.type_name):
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

    def on_broadcast(self, function: Callable[[str], object]) -> Any:
        """Call `function(text)` for each text that the server's operator broadcasts."""
        return self._broadcasting.register(function, lambda *_: None)

    def on_item(self, target: Any) -> Any:
        """Call `function(change)` for each item that is added to, changed in or removed from a
        List or a Map, starting with those that are here now. The type is an entity's or an item's.

        `change` has `entity`, `path`, `kind` ("add", "change" or "remove"), `key`, `item` and
        `old`. Applied in order to a plain list or dict, the changes reproduce the container.
        """

        def catch_up(name: str | None, callback: Callback) -> None:
            self._check_item(name, callback)
            if self._item_reports is None and self._replica is not None:
                self._report_items(self._replica)
            reports = self._item_reports.so_far() if self._item_reports else []
            self._tell_items(reports, [(name, callback)])

        return self._itemising.register(target, catch_up)

    def _check_item(self, name: str | None, _callback: Callback) -> None:
        if name is not None and self._replica is not None:
            known = self._replica.store.schema.names_with_items - {STATE_TYPE}
            if name not in known:
                raise LookupError(unknown("This game", "item, or type with items,", name, known))

    def _report_items(self, replica: Replica) -> None:
        former, reports = self._item_reports, []
        if former is None or former.store is not replica.store:
            reports = former.ending() if former else []
            former = self._item_reports = ItemReports(replica.store)
        self._tell_items(reports + former.news(), list(self._itemising.listed))

    def _tell_items(self, reports: list[Report], to: list[tuple[str | None, Callback]]) -> None:
        for change, names in reports:
            for name, callback in to:
                if name in names:
                    self._guard.call(callback, change)

    def _check_type(self, name: str | None, _callback: Callback) -> None:
        if name is not None and self._replica is not None:
            self._replica.store.schema.index_of(name)

    def _check_event(self, name: str | None, _callback: Callback) -> None:
        if self._replica is not None and name not in (None, *self._replica.store.schema.events):
            raise LookupError(
                unknown("This game", "event", name, self._replica.store.schema.events)
            )

    def _check_callbacks(self) -> None:
        """Check the names in callbacks that were registered before there was a schema."""
        for callbacks in (self._entering, self._changing, self._leaving):
            for listed in callbacks.listed:
                self._check_type(*listed)
        for listed in self._hearing.listed:
            self._check_event(*listed)
        for listed in self._itemising.listed:
            self._check_item(*listed)

    def _everything(self) -> Iterator[Entity]:
        if (replica := self._replica) is not None:
            for name in replica.store.schema.entities:
                yield from () if name == STATE_TYPE else replica.mirror.all(name)

    def _announce(self, replica: Replica, applied: Applied, events: list[Event]) -> None:
        store = replica.store
        for slot in applied.entered if self._entering.listed else ():
            if (entity := store.handle_of(slot)).type_name != STATE_TYPE:
                self._entering.call(entity.type_name, entity)
        for slot, mask in replica.decoder.changed_nodes(applied) if self._changing.listed else ():
            if (entity := store.handle_of(slot)).type_name != STATE_TYPE:
                nodes = entity._table.layout.nodes[1:]
                paths = frozenset(node.path for node in nodes if mask >> node.index & 1)
                self._changing.call(entity.type_name, entity, paths)
        if self._itemising.listed:
            self._report_items(replica)
        while replica.broadcasts:
            self._broadcasting.call("", replica.broadcasts.pop(0))
        for event in events:
            self._counters["events_dropped"] += len(self._events) == MAX_QUEUED_EVENTS
            self._events.append(event)
            self._hearing.call(event.type_name, event)
        for slot in applied.left if self._leaving.listed else ():
            entity = store.handle_of(slot)
            self._leaving.call(entity.type_name, entity)
