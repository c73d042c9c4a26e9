"""The work of a save that is done off the tick: pack, compress, write, commit, tidy up."""

import contextlib
import threading
import time
from collections.abc import Iterable, Iterator
from dataclasses import replace

import zstandard

from gameplay.engine.errors import SaveError
from gameplay.engine.guard import log
from gameplay.engine.saving.capturing import WorldCopy
from gameplay.engine.saving.encoding import encode
from netcore.messages import pack
from overworld.saving.archive import (
    CHUNKS,
    Archive,
    Manifest,
    bucket_of,
    chunk_key,
    digest_of,
    save_key,
    sealed,
)
from overworld.saving.moment import Moment

CHUNK_BYTES = 1 << 20

_LEVEL = 1  # of zstandard; higher ones gain little on columns of floats
_REST_PER_WORK = 9  # so the writer has the interpreter for a tenth of the time at most
_LEAST_REST_S = 0.002


class Writer:
    """All but `latest` and `hurry` belongs to the thread that writes."""

    def __init__(self, archive: Archive, latest: Manifest, stamp: Manifest, kept: int) -> None:
        self.latest = latest
        self.hurry = threading.Event()  # set while there is no tick to make way for
        self.bytes_written = 0
        self._archive, self._store = archive, archive.store
        self._stamp = stamp
        self._kept = kept
        self._number = max(archive.numbers, default=0)
        self._saves: dict[int, Manifest | None] = dict.fromkeys(archive.numbers)
        self._unused: set[bytes] | None = None  # chunks that no save may need
        self._stored: set[bytes] = set()
        self._owed_s = 0.0

    def write(self, moment: Moment, next_id: int) -> int:
        """Returns the save's number, once it is durable."""
        latest, self.bytes_written = self.latest, 0
        self._stored = latest.digests()
        self._number += 1  # even if this fails, since a commit that raised may yet have been made
        self._saves[self._number] = None
        try:
            worlds = dict(latest.worlds)
            for name, change in moment.worlds.items():
                if change is None:
                    worlds.pop(name, None)
                else:
                    worlds[name] = change[0] | {"chunks": self._put_world(change[1])}
            manifest = replace(
                self._stamp,
                number=self._number,
                saved_at_s=time.time(),
                next_id=next_id,
                worlds=worlds,
                profiles=latest.profiles | self._put_profiles(moment),
            )
            self._store.commit(save_key(self._number), sealed(manifest.to_plain()))
        except BaseException:
            self._unused = None
            raise
        self.latest = self._saves[self._number] = manifest
        try:
            self._tidy()
        except Exception as error:
            self._unused = None
            log.warning("Older saves could not be removed from %s: %s", self._store, error)
        return manifest.number

    def _paced(self, pieces: Iterable[bytes]) -> Iterator[bytes]:
        """Packing holds the interpreter's lock, which a tick would have to wait for."""
        started_s = time.thread_time()
        for piece in pieces:
            self._owed_s += (time.thread_time() - started_s) * _REST_PER_WORK
            if self._owed_s >= _LEAST_REST_S:
                self.hurry.wait(self._owed_s)
                self._owed_s = 0.0
            yield piece
            started_s = time.thread_time()

    def _put_world(self, copy: WorldCopy) -> list[bytes]:
        digests, pieces, size = [], [], 0
        for piece in self._paced(encode(copy)):
            pieces.append(piece)
            if (size := size + len(piece)) >= CHUNK_BYTES:
                digests.append(self._put(b"".join(pieces)))
                pieces, size = [], 0
        return [*digests, self._put(b"".join(pieces))] if pieces else digests

    def _put_profiles(self, moment: Moment) -> dict[int, bytes]:
        buckets: dict[int, list[str]] = {}
        for account in moment.profiles:
            buckets.setdefault(bucket_of(account), []).append(account)

        def packed(number: int) -> bytes:
            bucket = self._archive.bucket(self.latest, number)
            for account in buckets[number]:
                profile, values = moment.profiles[account]
                saved = {n: f.to_plain(values[n]) for n, f in profile._fields.items() if f.saved}
                bucket[account] = pack([self._stamp.migrations, saved])
            return pack(bucket)

        return dict(zip(buckets, map(self._put, self._paced(map(packed, buckets))), strict=True))

    def _put(self, chunk: bytes) -> bytes:
        data = zstandard.compress(chunk, _LEVEL)
        if (digest := digest_of(data)) not in self._stored:
            self._store.put(chunk_key(digest), data)
            self._stored.add(digest)
            self.bytes_written += len(data)
        return digest

    def _tidy(self) -> None:
        """Keep the last few, and the last from before the game's declarations changed."""
        for number, known in self._saves.items():
            if known is None:
                with contextlib.suppress(SaveError):
                    self._saves[number] = self._archive.manifest(number)
        whole = [manifest for manifest in self._saves.values() if manifest is not None]
        earlier = [each for each in whole if each.declarations != self._stamp.declarations]
        kept = {each.number: each for each in [*earlier[-1:], *whole[-self._kept :]]}
        if self._unused is None:  # what a crash or a failure may have left
            keys = self._store.keys(CHUNKS)
            self._unused = {bytes.fromhex(key.removeprefix(CHUNKS)) for key in keys}
        unused = self._unused.union(*(each.digests() for each in whole if each.number not in kept))
        unused = unused.difference(*(each.digests() for each in kept.values()))
        saves = [save_key(number) for number in self._saves if number not in kept]
        if saves or unused:
            self._store.delete([*saves, *map(chunk_key, unused)])
        self._saves, self._unused = dict(sorted(kept.items())), set()
