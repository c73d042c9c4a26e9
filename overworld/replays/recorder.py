"""One world's recorder: a mirror that owns nothing and is no session."""

import logging
from typing import Any

from gameplay.engine.engine import Engine
from gameplay.engine.post import Emitted
from overworld.replays.camera import Camera
from overworld.replays.destination import Destination
from overworld.replays.header import Header
from overworld.replays.pictures import Marker
from replication.netobjects.structs import NO_SLOT

log = logging.getLogger("overworld.replays")

MAX_MARKS_PER_TICK = 256


class Recorder:
    """What happens between two ticks is filed under the later one."""

    def __init__(self, engine: Engine, header: Header, destination: Destination) -> None:
        self.destination = destination
        self.is_closed = False
        self._engine = engine
        self._is_private = header.is_private
        self._camera = Camera(engine.store, header)
        self._tick = self._tick_at_look = -1
        self._marks: list[str] = []
        self._emitted: list[tuple[Emitted, dict[str, Any], int]] = []
        self._players: dict[int, str] = {}
        self._roster_was = (0, 0)
        engine.post.overhear = self._overhear

    def mark(self, text: str) -> None:
        if len(self._marks) < MAX_MARKS_PER_TICK:
            self._marks.append(text)
        else:
            self._engine.counters["replay_marks_dropped"] += 1

    def _overhear(self, emitted: Emitted) -> None:
        if self._is_private or emitted.to is None:
            near_id = self._engine.store.slots["id"].item(emitted.near_slot)
            self._emitted.append((emitted, emitted.event._to_plain(), near_id))

    def capture(self) -> None:
        """Record the world as it is, once a tick. A fault here ends the recording and no more."""
        tick = self._engine.tick
        if tick == self._tick or self.is_closed:
            return
        try:
            self.destination.reel.add(tick, self._camera.take(), self._events(), self._notes(tick))
            self._tick = tick
        except Exception:
            log.exception("The recording to %s has ended early", self.destination.path)
            self.close()

    def look_in(self) -> None:
        """A world that sleeps or waits for its players must not sit on its latest ticks."""
        if self._tick == self._tick_at_look:
            self.destination.reel.flush()
        self._tick_at_look = self._tick

    def close(self) -> None:
        if not self.is_closed:
            self.is_closed, self._engine.post.overhear = True, None
            self.destination.close(self._notes(max(self._tick, 0)))

    def _is_shown(self, slot: int, entity_id: int | None) -> bool:
        is_there = self._engine.store.slots["id"].item(slot) == entity_id
        return self._is_private or (is_there and not self._camera.is_secret(slot))

    def _events(self) -> list[Any]:
        events = []
        for emitted, fields, near_id in self._emitted:
            if emitted.near_slot == NO_SLOT or self._is_shown(emitted.near_slot, near_id):
                slots = emitted.slots
                unseen = [name for name in slots if not self._is_shown(slots[name], fields[name])]
                shown = fields | dict.fromkeys(unseen)
                events.append([emitted.event.type_name, shown, emitted.near_point])
        self._emitted.clear()
        return events

    def _notes(self, tick: int) -> list[Marker]:
        roster, before = self._engine.roster, self._players
        markers = []
        if (roster_is := (roster.last_id, len(roster.by_id))) != self._roster_was:
            now = {key: each.name for key, each in roster.by_id.items() if not each.is_spectator}
            markers += [Marker(tick, "leave", before[key]) for key in before if key not in now]
            markers += [Marker(tick, "join", now[key]) for key in now if key not in before]
            self._players, self._roster_was = now, roster_is
        markers += [Marker(tick, "mark", text) for text in self._marks]
        self._marks.clear()
        return markers
