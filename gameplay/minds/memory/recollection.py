"""One mind's three memories, and the news that it could pass on."""

from collections import deque
from typing import Any

import msgpack

from gameplay.minds.memory.episodes import Episodes, Memory
from gameplay.minds.messages import Percept

WORKING = 7
SHORT_TERM_S = 300
EMOTIONAL = 0.2
_MOST_SHORT_TERM = 64


class Recollection:
    def __init__(self, capacity: int) -> None:
        self.working: deque[Memory] = deque(maxlen=WORKING)
        self._short_term: deque[Memory] = deque(maxlen=_MOST_SHORT_TERM)
        self.episodes = Episodes(capacity)
        self.news: deque[tuple[float, Percept]] = deque(maxlen=4)  # each with when it was learned
        self.stories: deque[int] = deque(maxlen=64)  # that it has heard already

    def add(self, memory: Memory, *, is_lasting: bool = False) -> None:
        self.working.append(memory)
        self._expire(memory.time_s)
        self._short_term.append(memory)
        if abs(memory.feeling) >= EMOTIONAL:
            self.episodes.add(memory, is_lasting=is_lasting)

    def short_term(self, now_s: float) -> list[Memory]:
        self._expire(now_s)
        return list(self._short_term)

    def _expire(self, now_s: float) -> None:
        while self._short_term and self._short_term[0].time_s < now_s - SHORT_TERM_S:
            self._short_term.popleft()

    def to_save(self) -> bytes:
        rings = [list(self.working), list(self._short_term), list(self.news), list(self.stories)]
        return msgpack.packb([*rings, self.episodes.to_save()])

    def from_save(self, saved: bytes) -> None:
        parts: Any = msgpack.unpackb(saved)
        working, short_term, news, stories, episodes = parts
        self.working.extend(map(Memory._make, working))
        self._short_term.extend(map(Memory._make, short_term))
        self.news.extend((time_s, Percept._make(percept)) for time_s, percept in news)
        self.stories.extend(stories)
        self.episodes.from_save(episodes)
