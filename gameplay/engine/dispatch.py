"""Messages and events on their way to the server's own handlers."""

from collections import deque
from collections.abc import Callable, Mapping, Reversible
from typing import Any

from gameplay.engine.errors import LimitExceeded
from gameplay.engine.guard import FAILED, Guard
from gameplay.engine.hooks import Handler
from replication.netobjects.entity import Entity
from replication.synctree.fields import DeclarationError
from replication.synctree.records import Event, Message


class Dispatch:
    """They wait until the system or handler that sent them returns, so no handler is re-entered."""

    def __init__(
        self, listeners: Mapping[type[Event | Message], list[Handler]], guard: Guard, most: int
    ) -> None:
        self.listeners = listeners
        # Tasks, which may sleep on any event or message
        self.overhear: Callable[[Event | Message, Entity | None], None] | None = None
        self._guard = guard
        self._most = most
        self._queue: deque[tuple[Event | Message, Entity | None]] = deque()
        self._left_this_tick = most
        self.forward: Callable[[Entity, Message], None] | None = None  # for a clone's messages

    @property
    def is_busy(self) -> bool:
        return bool(self._queue)

    def is_heard(self, record: Event | Message) -> bool:
        return bool(self._handlers(record)) or self.overhear is not None

    def _handlers(self, record: Event | Message) -> list[Handler]:
        own = self.listeners.get(type(record), [])
        of_all = self.listeners.get(Event) if isinstance(record, Event) else None
        return own + of_all if of_all else own

    def require_listener(self, record: Event | Message, decorator: str) -> None:
        if not self.is_heard(record):
            name = record.type_name
            raise DeclarationError(f"nothing handles {name}; add @game.{decorator}({name})")

    def require_room(self) -> None:
        if len(self._queue) >= self._most:
            raise LimitExceeded._of("queued_messages", self._most)

    def add(self, record: Event | Message, entity: Entity | None = None) -> None:
        self.require_room()
        self._queue.append((record, entity))

    def put_back(self, entity: Entity, messages: Reversible[Message]) -> None:
        """These came back unhandled from an entity's last authority, so they go first."""
        self._queue.extendleft((message, entity) for message in reversed(messages))

    def discard(self, entity: Entity) -> None:
        if self._queue:
            self._queue = deque(item for item in self._queue if item[1] != entity)

    def start_tick(self) -> None:
        if self._queue and not self._left_this_tick:
            problem = f"over {self._most:,} in one tick (the limit `queued_messages`), so some wait"
            self._guard.warn("messages_postponed", "Messages", problem)
        self._left_this_tick = self._most

    def run(self, function: Handler, world: Any, *arguments: object) -> bool:
        """Call a function of the game, and deliver what it sent. False if it raised."""
        result = self._guard.call(function, world, *arguments)
        self.deliver(world)
        return result is not FAILED

    def deliver(self, world: Any) -> None:
        """Handlers that send without end are cut off, and go on in the next tick."""
        while self._queue and self._left_this_tick:
            self._left_this_tick -= 1
            self.call(world, *self._queue.popleft())

    def call(self, world: Any, record: Event | Message, entity: Entity | None = None) -> None:
        is_elsewhere = entity is not None and entity.alive and not entity.is_authority
        if is_elsewhere and entity and self.forward and isinstance(record, Message):
            self.forward(entity, record)
            return
        for handler in self._handlers(record):
            if entity is None:
                self._guard.call(handler, world, record)
            elif entity.alive:
                self._guard.call(handler, world, entity, record)
        if self.overhear is not None:
            self.overhear(record, entity)
