"""One watcher's place in a recording, and the world that shows it to them."""

import math
from typing import Any

from gameplay.engine.session import Session
from gameplay.engine.world import World
from overworld.replays.archive import Archive
from overworld.replays.cursor import Cursor
from overworld.replays.pictures import RecordedEvent
from overworld.replays.projector import Projector

PLAYHEAD_EVENT = "$playhead"  # a name that no class statement can give a game's own event
MAX_EVENT_BYTES = 262_144  # in one tick, which at a high speed spans many that were recorded


class Playhead:
    """Commands only set its fields, so a client causes at most one seek a tick."""

    def __init__(self, archive: Archive, world: World, session: Session) -> None:
        self.position = float(archive.first_tick)
        self.speed = 1.0
        self.is_paused = False
        self.following = 0
        self._archive = archive
        self._world = world
        self._session = session
        self._cursor = Cursor(archive)
        self._projector = Projector(world._store)
        self._has_jumped = True
        self._avatar_id: int | None = None
        self._told: dict[str, Any] = {}

    def state(self) -> dict[str, Any]:
        return {
            "tick": int(self.position),
            "first_tick": self._archive.first_tick,
            "last_tick": self._archive.last_tick,
            "speed": self.speed,
            "paused": self.is_paused,
            "following": self.following,
        }

    def jump(self, tick: int) -> None:
        self.position = float(min(max(tick, self._archive.first_tick), self._archive.last_tick))
        self._has_jumped = True

    def step(self) -> None:
        cursor, last_tick = self._cursor, self._archive.last_tick
        events: list[RecordedEvent] = []
        if self._has_jumped:
            self._has_jumped = False
            cursor.seek(int(self.position))
            events += [] if self.is_paused else cursor.events_at(int(self.position))
        elif not self.is_paused:
            self.position = min(self.position + self.speed, last_tick)
            for _ in cursor.advance(int(self.position)):
                events += cursor.events
        self.is_paused |= self.position == last_tick
        self._projector.show(cursor.picture)
        self._aim()
        self._tell(events)

    def _aim(self) -> None:
        """It sees what a player would from the entity that it follows, or else everything."""
        entity, session = self._world.get(self.following), self._session
        if entity is not None and not entity._table.layout.is_placed:
            entity = None
        if (avatar_id := entity.id if entity is not None else 0) != self._avatar_id:
            self._avatar_id, session.avatar = avatar_id, entity
            session.view_m = self._archive.header.view_m if avatar_id else math.inf
            if not avatar_id:
                session.viewpoint = 0, 0

    def _tell(self, events: list[RecordedEvent]) -> None:
        post, session, room_bytes = self._world._engine.post, self._session, MAX_EVENT_BYTES
        centre = session.viewpoint or (0, 0)
        for event in events:
            if event.near is None or math.dist(event.near, centre) <= session.view_m:
                if (room_bytes := room_bytes - len(repr(event))) < 0:
                    break
                post.notify(session, "event", event.name, event.fields)
        if (state := self.state()) != self._told:
            self._told = state
            post.notify(session, "event", PLAYHEAD_EVENT, state)
