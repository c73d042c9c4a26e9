"""Messages and events for entities that are lent. Each takes effect exactly once."""

import functools
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from gameplay.engine.game import Game
from gameplay.engine.lending.ledger import Ledger
from replication.netobjects.entity import Entity
from replication.synctree.records import Event, Message

if TYPE_CHECKING:
    from gameplay.engine.engine import Engine

MAX_UNCONFIRMED_MESSAGES = 256


def handled_messages(game: Game) -> dict[str, type[Message]]:
    """By name, those that have a handler. Only these can be rebuilt from plain data."""
    return {cls.__name__: cls for cls in game._listeners if issubclass(cls, Message)}


class Forwarding:
    def __init__(self, engine: "Engine", ledger: Ledger) -> None:
        self._engine = engine
        self._ledger = ledger
        self._handled = handled_messages(engine.game)

    def _is_handled(self, message: Message) -> bool:
        return self._handled.get(message.type_name) is type(message)

    def forward(self, entity: Entity, message: Message) -> None:
        """Keep a message for a lent entity until its effect has come back, or the entity has."""
        if entity.id in self._engine.store.foreign:
            self._engine.abroad.send(entity, message)
            return
        ledger = self._ledger
        lent = ledger.lent[entity.id]
        lent.messages.append(message)
        is_portable = self._is_handled(message) and self._engine.game._is_portable(type(message))
        if not is_portable or len(lent.messages) > MAX_UNCONFIRMED_MESSAGES:
            why = "too many messages waited for its holder"
            if not is_portable:
                why = f"it was sent {message.type_name}, which has no portable handler"
            ledger.recall(entity, why)
        if lent.loan in ledger.recalls or (holder := lent.loan.holder) is None:
            return
        fields = message._to_plain()
        unseen = [name for name in message._refs if not ledger.may_know(holder, fields[name] or 0)]
        lent.forwarded += 1
        item = "message", entity.id, lent.epoch, message.type_name, fields | dict.fromkeys(unseen)
        self._engine.post.notify(holder.session, *item)

    def wake_sleepers(self, record: Event | Message, entity: Entity | None) -> None:
        """Events are the server's, so a lent entity that sleeps on one comes home to hear it."""
        tasks = self._engine.tasks
        tasks.hear(record, entity)
        if entity is None and self._ledger.lent:
            for sleeper in tasks.sleepers_elsewhere(record):
                why = f"a task of its was waiting for the event {record.type_name}"
                self._ledger.recall(sleeper, why, functools.partial(tasks.hear, record, sleeper))

    def add_to_record(self, entity: Entity, record: dict[str, Any]) -> None:
        """A lent entity that is stored takes along the messages whose effect has not come back."""
        if (lent := self._ledger.lent.get(entity.id)) is not None:
            record["epoch"] += 1  # it will be restored as the server's
            if kept := [[m.type_name, m._to_plain()] for m in lent.messages if self._is_handled(m)]:
                record["messages"] = kept
            lent.messages.clear()

    def messages_in(self, record: object) -> list[Message]:
        listed = record.get("messages", ()) if isinstance(record, Mapping) else ()
        try:
            find = self._engine.store.get
            return [self._handled[name]._from_plain(fields, find) for name, fields in listed]
        except (KeyError, TypeError) as error:
            raise ValueError(f"this record has a message that the game lacks: {error}") from None
