"""Episodic memory: what was emotional, with repeats merged, fading and forgotten."""

import math
from array import array
from typing import Any, NamedTuple

import numpy as np

from gameplay.minds.memory.words import Words, WordStore
from gameplay.minds.state.people import code_of
from gameplay.sky.calendar import HOUR_S
from replication.jit import Array

FORGOTTEN_BELOW = 0.02
_HALF_LIFE_S = 24 * HOUR_S  # of the dullest; the most moving last eight times as long
_MOST_RETENTION = 3.0
_COLD_AFTER_S = 6 * HOUR_S
_CACHE_S, _MOST_CACHED = 60, 16
_KEYS = ("who", "place", "topic")
_EPISODE = np.dtype(
    [(name, "<i8") for name in (*_KEYS, "tone", "serial", "count")]
    + [(name, "<f8") for name in ("feeling", "retention", "decay", "time_s")]
)


class Memory(NamedTuple):
    """Something remembered. `who` is a person's number, or 0. It has happened `times` times, the
    last at `time_s` on the society's clock. `strength` is what is left of it.
    """

    topic: str
    text: str
    who: int
    name: str
    place: str
    feeling: float
    time_s: float
    is_hearsay: bool = False
    times: int = 1
    strength: float = 1.0


class Episodes:
    def __init__(self, capacity: int) -> None:
        self._capacity = capacity
        self._rows = np.zeros(0, _EPISODE)
        self._count = self._serial = 0
        self.words = WordStore()
        self._reindex()

    def __len__(self) -> int:
        return self._count

    def _reindex(self) -> None:
        self._index: tuple[dict[int, array[int]], ...] = ({}, {}, {})  # rows, by each of _KEYS
        self._same: dict[tuple[int, ...], int] = {}
        self._cache: dict[tuple[Any, ...], tuple[float, list[Memory]]] = {}
        for row, key in enumerate(self._rows[[*_KEYS, "tone"]][: self._count].tolist()):
            self._file(row, key)

    def _file(self, row: int, key: tuple[int, ...]) -> None:
        self._same[key] = row
        for index, value in zip(self._index, key, strict=False):
            index.setdefault(value, array("q")).append(row)

    def add(self, memory: Memory, *, is_lasting: bool = False) -> None:
        now_s, feeling = memory.time_s, memory.feeling
        tone = 2 * (feeling < 0) + memory.is_hearsay
        key = (memory.who, code_of(memory.place.casefold()), code_of(memory.topic.casefold()), tone)
        count, retention = 1, abs(feeling)
        decay = 0 if is_lasting else math.log(2) / (_HALF_LIFE_S * (1 + 7 * abs(feeling)))
        if (row := self._same.get(key)) is not None:
            serial, times, felt, kept, fading, then_s = self._rows[row].item()[4:]
            count, decay = times + 1, min(decay, fading)
            feeling = (felt * times + feeling) / count
            retention += kept * math.exp(-fading * (now_s - then_s))
        else:
            row = self._make_room(now_s)
            serial = self._serial = self._serial + 1
            self._file(row, key)
        retention = min(retention, _MOST_RETENTION)
        self._rows[row] = (*key, serial, count, feeling, retention, decay, now_s)
        self.words.put(serial, (memory.topic, memory.name, memory.place, memory.text))
        self._cache.clear()

    def _make_room(self, now_s: float) -> int:
        if self._count >= self._capacity:
            rows = self._rows[: self._count]
            worth = _strengths(rows, now_s) * np.abs(rows["feeling"]) + 10 * (rows["decay"] == 0)
            # An eighth go at once, so that the index is seldom built again.
            excess = self._count - self._capacity + max(self._capacity // 8, 1)
            self._forget(worth.argsort(kind="stable")[:excess])
        if self._count == len(self._rows):
            self._rows = np.concatenate([self._rows, np.zeros(max(self._count // 2, 8), _EPISODE)])
        self._count += 1
        return self._count - 1

    def _forget(self, rows: Array) -> None:
        for serial in self._rows["serial"][rows].tolist():
            self.words.drop(serial)
        self._rows = np.delete(self._rows[: self._count], rows)
        self._count = len(self._rows)
        self._reindex()

    def tidy(self, now_s: float) -> None:
        """Forget what has faded, and compress what has gone cold."""
        rows = self._rows[: self._count]
        cold = rows["serial"][rows["time_s"] < now_s - _COLD_AFTER_S]
        if len(faded := (_strengths(rows, now_s) < FORGOTTEN_BELOW).nonzero()[0]):
            self._forget(faded)
        self.words.freeze(cold.tolist())

    def recall(
        self, now_s: float, who: int | None, place: str | None, topic: str | None, limit: int
    ) -> list[Memory]:
        """The strongest that match all that is given."""
        key = (
            who,
            *(text if text is None else code_of(text.casefold()) for text in (place, topic)),
        )
        if (hit := self._cache.get((*key, limit))) and now_s - hit[0] < _CACHE_S:
            return list(hit[1])
        rows = self._matching(key)
        strengths = _strengths(self._rows, now_s, rows)
        order = np.arange(len(rows)) if len(rows) <= limit else (-strengths).argpartition(limit)
        best = sorted(order[:limit].tolist(), key=strengths.item, reverse=True)
        found = [
            self._memory(rows[each], strength)
            for each in best
            if (strength := strengths.item(each)) >= FORGOTTEN_BELOW
        ]
        if len(self._cache) >= _MOST_CACHED:
            del self._cache[next(iter(self._cache))]
        self._cache[(*key, limit)] = now_s, found
        return list(found)

    def _matching(self, key: tuple[int | None, ...]) -> Array:
        asked = [(n, value) for n, value in enumerate(key) if value is not None]
        if not asked:
            return np.arange(self._count)
        rows = np.array(min((self._index[n].get(v, array("q")) for n, v in asked), key=len))
        for n, value in asked if len(asked) > 1 else ():
            rows = rows[self._rows[_KEYS[n]][rows] == value]
        return rows

    def _memory(self, row: int, strength: float) -> Memory:
        who, _, _, tone, serial, times, feeling, _, _, time_s = self._rows[row].item()
        words: Words = self.words.get(serial)
        topic, name, place, text = words
        is_hearsay = bool(tone & 1)
        return Memory(topic, text, who, name, place, feeling, time_s, is_hearsay, times, strength)

    def to_save(self) -> list[Any]:
        return [self._rows[: self._count].tobytes(), self._serial, self.words.to_save()]

    def from_save(self, saved: list[Any]) -> None:
        self._rows, self._serial = np.frombuffer(saved[0], _EPISODE).copy(), saved[1]
        self._count = len(self._rows)
        self.words.from_save(saved[2])
        self._reindex()


def _strengths(episodes: Array, now_s: float, rows: Any = slice(None)) -> Array:
    age_s = now_s - episodes["time_s"][rows]
    strengths: Array = episodes["retention"][rows] * np.exp(-episodes["decay"][rows] * age_s)
    return strengths
