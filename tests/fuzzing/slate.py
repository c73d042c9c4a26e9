"""A file in shared memory, on which a worker shows the case that it is in."""

import mmap
import struct

MOST_CASE_BYTES = 1 << 18
_HEAD = struct.Struct("<?QQI")  # whether the clock runs, cases begun, cases taken, the size


class Slate:
    def __init__(self, path):
        with path.open("a+b") as file:
            file.truncate(_HEAD.size + MOST_CASE_BYTES)
            self._memory = mmap.mmap(file.fileno(), 0)

    def begin(self, begun, taken, packed):
        self._memory[_HEAD.size : _HEAD.size + len(packed)] = packed
        _HEAD.pack_into(self._memory, 0, True, begun, taken, len(packed))

    @property
    def is_timed(self):
        return bool(self._memory[0])

    @is_timed.setter
    def is_timed(self, value):
        self._memory[0] = value

    @property
    def counts(self):
        return _HEAD.unpack_from(self._memory)[1:3]

    @property
    def case(self):
        return self._memory[_HEAD.size : _HEAD.size + _HEAD.unpack_from(self._memory)[3]]
