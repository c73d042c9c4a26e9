"""The words of a mind's episodes. Fresh ones are plain, and cold ones compressed in blocks."""

from collections.abc import Iterable
from typing import Any

import msgpack
import zstandard

BLOCK = 32
_PACKER = zstandard.ZstdCompressor(level=3)
_UNPACKER = zstandard.ZstdDecompressor()

Words = tuple[str, str, str, str]  # a topic, a person's name, a place and a text


class WordStore:
    """Each episode's words, by its serial number."""

    def __init__(self) -> None:
        self.warm: dict[int, Words] = {}
        self._blocks: dict[int, bytes] = {}
        self._block_of: dict[int, int] = {}
        self._living: dict[int, int] = {}  # how many of each block's entries still count
        self._made = 0

    @property
    def cold_bytes(self) -> int:
        return sum(map(len, self._blocks.values()))

    def get(self, serial: int) -> Words:
        return self.warm.get(serial) or self._opened(self._block_of[serial])[serial]

    def put(self, serial: int, words: Words) -> None:
        self.drop(serial)
        self.warm[serial] = words

    def drop(self, serial: int) -> None:
        self.warm.pop(serial, None)
        if (block := self._block_of.pop(serial, None)) is None:
            return
        self._living[block] -= 1
        if self._living[block] < BLOCK // 4:  # what is left goes into a full block later
            for other, words in self._opened(block).items():
                if self._block_of.get(other) == block:
                    del self._block_of[other]
                    self.warm[other] = words
            del self._blocks[block], self._living[block]

    def freeze(self, serials: Iterable[int]) -> None:
        """Compress as many whole blocks as these make."""
        chosen = [serial for serial in serials if serial in self.warm]
        for start in range(0, len(chosen) - BLOCK + 1, BLOCK):
            entries = {serial: self.warm.pop(serial) for serial in chosen[start : start + BLOCK]}
            self._made += 1
            self._blocks[self._made] = _PACKER.compress(msgpack.packb(entries))
            self._living[self._made] = BLOCK
            self._block_of |= dict.fromkeys(entries, self._made)

    def _opened(self, block: int) -> dict[int, Words]:
        packed = _UNPACKER.decompress(self._blocks[block])
        entries: dict[int, Words] = msgpack.unpackb(packed, use_list=False, strict_map_key=False)
        return entries

    def to_save(self) -> bytes:
        return msgpack.packb([self.warm, self._blocks, self._block_of, self._living, self._made])

    def from_save(self, saved: bytes) -> None:
        parts: Any = msgpack.unpackb(saved, use_list=False, strict_map_key=False)
        self.warm, self._blocks, self._block_of, self._living, self._made = parts
