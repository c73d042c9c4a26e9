"""A file that is open for reading: its header, and where its whole blocks are."""

import bisect
import contextlib
import os
import stat
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from gameplay.engine.errors import ReplayError
from netcore.closing import PeerFault
from netcore.messages import unpack
from overworld.replays.blocks import (
    END_MAGIC,
    ENDING,
    HEAD_BYTES,
    MAGIC,
    OPENING,
    VERSION,
    Head,
    Kind,
    read_head,
    unpack_block,
)
from overworld.replays.header import MAX_HEADER_BYTES, Header
from overworld.replays.pictures import Marker

_MARKER_KINDS = ("mark", "join", "leave", "gap")


class Archive:
    """`damage` says what ended the search for blocks, if that was not the end of the file."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path)
        self.damage: str | None = None
        try:
            if not stat.S_ISREG(self.path.stat().st_mode):  # opening a pipe would wait for good
                raise ReplayError(f"cannot read {path}: it is not a file")
            self._file = self.path.open("rb")
        except OSError as error:
            raise ReplayError(f"cannot read {path}: {error.strerror}") from None
        try:
            self.size_bytes = os.fstat(self._file.fileno()).st_size
            self._check_opening()
            indexed = self._indexed()
            self.is_complete = indexed is not None
            self._take(list(self._walked()) if indexed is None else indexed)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._file.close()

    def _bytes(self, offset: int, size: int) -> bytes:
        if self._file.closed:
            raise ReplayError(f"{self.path} has been closed")
        try:
            self._file.seek(offset)
            return self._file.read(size)
        except OSError as error:
            raise ReplayError(f"cannot read {self.path}: {error.strerror}") from None

    def _check_opening(self) -> None:
        opening = self._bytes(0, OPENING.size)
        if not MAGIC.startswith(opening[: len(MAGIC)]):
            hint = "; it may have been copied as text" if b"OWR" in opening else ""
            raise ReplayError(f"{self.path} is not an Overworld recording{hint}")
        if len(opening) == OPENING.size and (version := OPENING.unpack(opening)[1]) != VERSION:
            raise ReplayError(
                f"{self.path} is of format version {version}, and this Overworld reads version "
                f"{VERSION}" + (". Play it with a newer Overworld." if version > VERSION else "")
            )

    def _indexed(self) -> list[Head] | None:
        end = self.size_bytes - ENDING.size
        if end < OPENING.size:
            return None
        start, magic = ENDING.unpack(self._bytes(end, ENDING.size))
        if magic != END_MAGIC:
            return None
        try:
            index = read_head(self._bytes(min(start, end), HEAD_BYTES), start)
            if index.kind != Kind.INDEX or index.end != end or index.raw_bytes > start:
                raise ValueError("the index is out of place")
            listed, heads, offset = self._raw(index), [], OPENING.size
            for at in range(0, len(listed), HEAD_BYTES):
                heads.append(head := read_head(listed[at : at + HEAD_BYTES], offset))
                offset = head.end
            if offset != start:
                raise ValueError("the index does not match the file")
        except ValueError as error:
            self.damage = f"{self.path} has a damaged index: {error}"
            return None
        return heads

    def _walked(self) -> Iterator[Head]:
        offset = OPENING.size
        while offset + HEAD_BYTES <= self.size_bytes:
            try:
                head = read_head(self._bytes(offset, HEAD_BYTES), offset)
            except ValueError as error:
                self.damage = f"{self.path} is damaged at byte {offset}: {error}"
                return
            if head.end > self.size_bytes:
                return
            if head.kind == Kind.INDEX:
                if head.end + ENDING.size <= self.size_bytes:
                    self.damage = self.damage or f"{self.path} is damaged after its last block"
                return
            yield head
            offset = head.end

    def _take(self, heads: list[Head]) -> None:
        timed = [head for head in heads if head.kind in (Kind.KEY, Kind.DELTAS)]
        if not timed:
            raise ReplayError(self.damage or f"{self.path} ends before its first whole tick")
        with self.reading(heads[0]):
            if heads[0].kind != Kind.HEADER or heads[0].raw_bytes > MAX_HEADER_BYTES:
                raise ValueError("it does not start with a header")
            self.header = Header(self.raw(heads[0]))
        previous_tick = -1
        for head in timed:
            is_whole = head.raw_bytes if head.kind == Kind.KEY else previous_tick >= 0
            if head.first_tick <= previous_tick or not is_whole:
                raise self._damaged(head, "a block is out of order")
            previous_tick = head.last_tick
        self.heads = heads
        self.first_tick, self.last_tick = timed[0].first_tick, timed[-1].last_tick
        self.blocks = [head for head in timed if head.raw_bytes]  # those that hold frames
        self.keys = [at for at, head in enumerate(self.blocks) if head.kind == Kind.KEY]

    def key_before(self, tick: int) -> int:
        """The position in `blocks` of the latest keyframe at or before a tick."""
        after = bisect.bisect_right(self.keys, tick, key=lambda at: self.blocks[at].first_tick)
        return self.keys[after - 1]

    def _damaged(self, head: Head, cause: object) -> ReplayError:
        ticks = f" (ticks {head.first_tick} to {head.last_tick})" if head.last_tick else ""
        return ReplayError(f"{self.path} is damaged at byte {head.offset}{ticks}: {cause!s:.300}")

    @contextlib.contextmanager
    def reading(self, head: Head) -> Iterator[None]:
        """What goes wrong with a block's contents in here is the file's fault."""
        try:
            yield
        except (ValueError, TypeError, OverflowError, RecursionError, PeerFault) as error:
            raise self._damaged(head, error) from None

    def _raw(self, head: Head) -> bytes:
        return unpack_block(head, self._bytes(head.offset + HEAD_BYTES, head.stored_bytes))

    def raw(self, head: Head) -> bytes:
        if read_head(self._bytes(head.offset, HEAD_BYTES), head.offset) != head:
            raise ValueError("a block is not the one that the index lists")
        return self._raw(head)

    def items(self, head: Head) -> list[Any]:
        if type(items := unpack(self.raw(head), "a block")) is not list:
            raise ValueError("a block is not a list")
        return items

    def markers(self, first_tick: int, last_tick: int) -> list[Marker]:
        found = []
        for head in self.heads:
            is_wanted = head.first_tick <= last_tick and head.last_tick >= first_tick
            if head.kind == Kind.MARKERS and is_wanted:
                with self.reading(head):
                    found += [_marker(*item) for item in self.items(head)]
        wanted = (marker for marker in found if first_tick <= marker.tick <= last_tick)
        return sorted(wanted, key=lambda marker: marker.tick)


def _marker(tick: object, kind: object, text: object) -> Marker:
    if type(tick) is not int or type(text) is not str or kind not in _MARKER_KINDS:
        raise ValueError("a marker is malformed")
    return Marker(tick, str(kind), text)
