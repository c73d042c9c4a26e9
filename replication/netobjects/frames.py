"""One snapshot's WebSocket frames, in the buffer that they were written to."""

from collections.abc import ItemsView, Iterator, Mapping

import numpy as np

from replication.jit import Array


class Frames(Mapping[int, bytes]):
    """By seat. A seat's frame is `data[starts[seat] : ends[seat]]`, and it has none if that ends
    at 0. They are cut out only for those who ask.
    """

    def __init__(self, data: Array, starts: Array, ends: Array) -> None:
        self.data, self.starts, self.ends = data, starts, ends

    @property
    def total_bytes(self) -> int:
        return int((self.ends - self.starts).sum())

    def __getitem__(self, seat: int) -> bytes:
        if seat not in self:
            raise KeyError(seat)
        return self.data[self.starts[seat] : self.ends[seat]].tobytes()

    def __contains__(self, seat: object) -> bool:
        return isinstance(seat, int) and 0 <= seat < len(self.ends) and self.ends.item(seat) > 0

    def __iter__(self) -> Iterator[int]:
        return iter(np.flatnonzero(self.ends).tolist())

    def __len__(self) -> int:
        return int(np.count_nonzero(self.ends))

    def items(self) -> ItemsView[int, bytes]:
        data = self.data.tobytes()
        spans = enumerate(zip(self.starts.tolist(), self.ends.tolist(), strict=True))
        return {seat: data[start:end] for seat, (start, end) in spans if end}.items()
