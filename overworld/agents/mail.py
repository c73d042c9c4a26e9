"""Commands in, and replies and events out, for sessions that have no link."""

from collections import defaultdict
from typing import Any

import msgpack
import numpy as np

from gameplay.engine.engine import Engine
from gameplay.engine.post import _Notice
from gameplay.engine.session import Session
from netcore.messages import pack
from replication.netobjects.structs import KNOWN, LEAVING, NEW, UNUSED

_ONCE_SENT = np.arange(4)  # what a snapshot does to the state of a pair
_ONCE_SENT[[NEW, LEAVING]] = KNOWN, UNUSED


class Mail:
    def __init__(self, engine: Engine, *, hears_events: bool) -> None:
        self._engine = engine
        self._hears_events = hears_events
        self._asked: dict[tuple[Session, int], str] = {}
        self._arrived: defaultdict[str, dict[str, list[Any]]] = defaultdict(dict)

    def send(self, session: Session, name: str, fields: dict[str, Any]) -> None:
        number = session._commands_received + 1
        self._asked[session, number] = name
        self._engine.commands.receive(session, pack([number, name, fields]))

    def deliver(self) -> None:
        """Empty the post. Call it after scopes are updated."""
        post = self._engine.post
        if not self._hears_events:  # sorting an event costs time for each of its witnesses
            post._pending[:] = [item for item in post._pending if isinstance(item, _Notice)]
        post.sort()
        for session in post._with_mail:
            for packed in session._outbox:
                self._open(session, msgpack.unpackb(packed, strict_map_key=False))
            session._outbox.clear()
            session._outbox_bytes = 0
        post._with_mail.clear()
        if self._hears_events:  # who hears of an entity's end depends on who was sent the entity
            states = self._engine.seats.pairs["state"]
            states[:] = _ONCE_SENT[states]

    def _open(self, session: Session, item: list[Any]) -> None:
        match item:
            case ["event", name, fields]:
                key, entry = "events", {"event": name, "fields": fields}
            case ["reply", number, result]:
                command = self._asked.pop((session, number))
                key, entry = "replies", {"command": command, "result": result}
            case ["error", number, code, message]:
                command = self._asked.pop((session, number))
                key, entry = "replies", {"command": command, "error": code, "message": message}
            case _:
                return
        self._arrived[session.name].setdefault(key, []).append(entry)

    def take(self) -> dict[str, dict[str, list[Any]]]:
        """By agent, the `replies` and `events` that came since the last call."""
        arrived, self._arrived = self._arrived, defaultdict(dict)
        return arrived
