"""The record of each chunk: whether it is populated, its last visit, and its stored animals."""

import functools
import math
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

import msgpack
import numpy as np

from gameplay.engine import api as ow
from gameplay.engine.errors import SaveError
from gameplay.senses.watchers import Watchers
from gameplay.terrain.kit import Terrain
from gameplay.wildlife.chunk_kernels import ENTRY_FIELDS, ID, Shelves, X, Y, chunks_in_turn
from gameplay.wildlife.setup import setup_of
from netcore.messages import pack
from replication.jit import Array

MAX_CHUNKS = 1 << 24
RECORDED, POPULATED, OWED = 1, 2, 4  # OWED: its last turn came in a tick that had no time for it
_VERSION = 1


def chunks_across(size_m: tuple[float, float], chunk_m: float) -> tuple[int, int]:
    return math.ceil(size_m[0] / chunk_m), math.ceil(size_m[1] / chunk_m)


@functools.cache
def _stride(period: int) -> int:
    """A step that visits every turn, and keeps neighbours' turns far apart."""
    return next(n for n in range(max(period * 3 // 8, 1), period + 1) if math.gcd(n, period) == 1)


class SpawnChunks(ow.SavedResource):
    """A chunk is known by its place in `flags` and `visited_s`, row by row."""

    flags: Array
    visited_s: Array
    shelves: Shelves

    def __init__(self) -> None:
        self.tally: Counter[str] = Counter()
        self.round_tick = 0  # of the last round of spawning
        self.busy_tick = 0  # until which there is a round in every tick
        self._blobs = [b""]  # by entry
        self._free: list[int] = []
        self._shapes: dict[tuple[str, ...], int] = {}  # lists of fields, which many records share
        self._is_laid_out = False

    @classmethod
    def of(cls, world: ow.World) -> "SpawnChunks":
        chunks = world.resource(cls)
        if not chunks._is_laid_out:
            chunks._lay_out(world)
        return chunks

    def _lay_out(self, world: ow.World) -> None:
        chunk_m = float(setup_of(world)._settings.chunk_m)
        columns, rows = chunks_across(world.size_m, chunk_m)
        self.flags, self.visited_s = np.zeros(columns * rows, np.uint8), np.zeros(columns * rows)
        first, after = np.zeros(columns * rows, np.int32), np.zeros(64, np.int32)
        entries = np.zeros((64, len(ENTRY_FIELDS)))
        self.shelves = Shelves(first, after, entries, columns, rows, chunk_m)
        self._is_laid_out = True

    def at(self, x: float, y: float) -> int:
        _, _, _, columns, rows, chunk_m = self.shelves
        row, column = int(max(y, 0) // chunk_m), int(max(x, 0) // chunk_m)
        return min(row, rows - 1) * columns + min(column, columns - 1)

    def centres(self, chunks: Array) -> tuple[Array, Array]:
        rows, columns = np.divmod(chunks, self.shelves.columns)
        return (columns + 0.5) * self.shelves.chunk_m, (rows + 0.5) * self.shelves.chunk_m

    def in_turn(
        self, world: ow.World, ticks: range, radius_m: float, period: int, by_touch: bool = False
    ) -> Array:
        """These ticks' share of the chunks around the players, once for each that it is near."""
        across, players = int(2 * radius_m / self.shelves.chunk_m) + 3, Watchers.of(world)._sorted
        out = np.empty(players.shape[1] * across * (across // period + 1) * len(ticks), np.int64)
        turns = np.array([tick * _stride(period) % period for tick in ticks], np.int64)
        pool, radius_m = Terrain.of(world)._pool, float(radius_m)
        count = chunks_in_turn(pool, self.shelves, players, radius_m, by_touch, turns, period, out)
        return out[:count]

    def record(self, chunks: Array, now_s: float) -> None:
        new = chunks[self.flags[chunks] == 0]
        self.flags[new], self.visited_s[new] = RECORDED, now_s

    def erase(self, chunk: int) -> None:
        for entry in self.entries_in(chunk):
            self.take_out(entry)
        self.flags[chunk] = 0

    def shelve(self, entry: tuple[float, ...], record: dict[str, Any], now_s: float) -> None:
        fields = record["fields"]
        shape = self._shapes.setdefault(tuple(fields), len(self._shapes))
        chunk = self._link(entry, pack([shape, record | {"fields": list(fields.values())}]))
        if not self.flags[chunk]:
            self.flags[chunk], self.visited_s[chunk] = RECORDED, now_s

    def _link(self, entry: Any, blob: bytes) -> int:
        if not self._free:
            self._free.append(len(self._blobs))
            self._blobs.append(b"")
            if len(self._blobs) > len(self.shelves.after):
                after, entries = (np.concatenate([it, it * 0]) for it in self.shelves[1:3])
                self.shelves = self.shelves._replace(after=after, entries=entries)
        number, chunk, shelves = self._free.pop(), self.at(entry[X], entry[Y]), self.shelves
        self._blobs[number], shelves.entries[number] = blob, entry
        shelves.after[number], shelves.first[chunk] = shelves.first[chunk], number
        return chunk

    def _chain(self, chunk: int) -> Iterator[int]:
        entry = self.shelves.first.item(chunk)
        while entry:
            yield entry
            entry = self.shelves.after.item(entry)

    def entries_in(self, chunk: int) -> list[int]:
        return sorted(self._chain(chunk), key=lambda entry: self.shelves.entries.item(entry, ID))

    def record_of(self, entry: int) -> dict[str, Any]:
        shape, record = msgpack.unpackb(self._blobs[entry], strict_map_key=False)
        return _opened(record, list(self._shapes)[shape])

    def take_out(self, entry: int) -> None:
        first, after, entries, *_ = self.shelves
        chunk = self.at(entries.item(entry, X), entries.item(entry, Y))
        if first[chunk] == entry:
            first[chunk] = after[entry]
        else:
            after[next(each for each in self._chain(chunk) if after[each] == entry)] = after[entry]
        entries[entry], self._blobs[entry] = 0, b""
        self._free.append(entry)

    def stored(self) -> Array:
        """A row of `ENTRY_FIELDS` for each stored animal."""
        return np.asarray(self.shelves.entries[self.shelves.entries[:, ID] > 0])

    def to_save(self) -> Any:
        """Chunks are kept by where they are, so that the world's size may change."""
        chunks = np.flatnonzero(self.flags)
        return {
            "version": _VERSION,
            "centres": np.column_stack(self.centres(chunks)),
            "flags": self.flags[chunks],
            "visited_s": self.visited_s[chunks],
            "entries": self.stored(),
            "records": b"".join(self._blobs),
            "shapes": [list(shape) for shape in self._shapes],
            "tally": dict(self.tally),
            "ticks": (self.round_tick, self.busy_tick),
        }

    def from_save(self, saved: Any, world: Any) -> None:
        if saved["version"] != _VERSION:
            raise SaveError(f"its wildlife is of version {saved['version']}, not {_VERSION}")
        self._lay_out(world)
        self.round_tick, self.busy_tick = saved.get("ticks", (0, 0))
        self.tally.update(saved["tally"])
        self._shapes = {tuple(shape): number for number, shape in enumerate(saved["shapes"])}
        chunks = [self.at(x, y) for x, y in saved["centres"].tolist()]
        self.flags[chunks], self.visited_s[chunks] = saved["flags"], saved["visited_s"]
        entries = saved["entries"].tolist()
        if "migrated" in saved:
            for entry, record in zip(entries, saved["migrated"], strict=True):
                if record["type"]:
                    self.shelve(entry, record, world.time_s)
            return
        stream, start = _stream_of(saved), 0
        for entry in entries:
            stream.skip()
            chunk = self._link(entry, saved["records"][start : stream.tell()])
            self.record(np.array([chunk]), world.time_s)
            start = stream.tell()

    @classmethod
    def _records_in(cls, saved: Any) -> list[dict[str, Any]]:
        """They lose the mark of their tasks, which a migration cannot reach here."""
        records = [
            _opened(record, saved["shapes"][shape]) | {"tasks": None}
            for shape, record in _stream_of(saved)
        ]
        saved["migrated"] = records
        return records


def _stream_of(saved: Any) -> Any:
    stream = msgpack.Unpacker(max_buffer_size=0, strict_map_key=False)
    stream.feed(saved["records"])
    return stream


def _opened(record: dict[str, Any], paths: Iterable[str]) -> dict[str, Any]:
    return dict(record, fields=dict(zip(paths, record["fields"], strict=True)))
