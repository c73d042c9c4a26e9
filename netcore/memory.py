"""An in-memory transport: the interface of a TCP transport, with no socket and no event loop."""

import asyncio
from collections import deque
from typing import Any

_END_OF_STREAM = b""


class MemoryTransport(asyncio.Transport):
    """One end of a pipe. What it writes waits until the network delivers it."""

    peer: "MemoryTransport"

    def __init__(self, network: "MemoryNetwork", protocol: asyncio.Protocol) -> None:
        super().__init__()
        self._network = network
        self._protocol = protocol
        self._incoming: deque[bytes] = deque()
        self._incoming_bytes = 0
        self._reading = True
        self._closing = False
        self._gone = False

    def write(self, data: Any) -> None:
        if data and not self._closing:
            self.peer._arrive(bytes(data))

    def can_write_eof(self) -> bool:
        return True

    def write_eof(self) -> None:
        self.peer._arrive(_END_OF_STREAM)

    def close(self) -> None:
        if not self._closing:
            self._closing = True
            self.write_eof()
            self._network.ready[self] = None

    def abort(self) -> None:
        self.close()

    def is_closing(self) -> bool:
        return self._closing

    def pause_reading(self) -> None:
        self._reading = False

    def resume_reading(self) -> None:
        self._reading = True
        self._network.ready[self] = None

    def set_write_buffer_limits(self, high: int | None = None, low: int | None = None) -> None:
        """A pipe never asks its writer to pause, so it has no use for these."""

    def get_write_buffer_size(self) -> int:
        return self.peer._incoming_bytes

    def _arrive(self, data: bytes) -> None:
        if not self._closing:
            self._incoming.append(data)
            self._incoming_bytes += len(data)
            self._network.ready[self] = None

    def deliver(self) -> None:
        while self._incoming and self._reading and not self._closing:
            data = self._incoming.popleft()
            self._incoming_bytes -= len(data)
            if data:
                self._protocol.data_received(data)
            elif not self._protocol.eof_received():
                self.close()
        if self._closing and not self._gone:
            self._gone = True
            self._incoming.clear()
            self._incoming_bytes = 0
            self._protocol.connection_lost(None)


class MemoryNetwork:
    """Pipes between protocols. Nothing moves until `deliver`, and then always in the same order."""

    def __init__(self) -> None:
        self.ready: dict[MemoryTransport, None] = {}
        self._is_delivering = False

    def connect(self, client: asyncio.Protocol, server: asyncio.Protocol) -> None:
        near, far = MemoryTransport(self, client), MemoryTransport(self, server)
        near.peer, far.peer = far, near
        server.connection_made(far)
        client.connection_made(near)

    def deliver(self) -> None:
        """Deliver everything, and whatever is written in answer."""
        if self._is_delivering:  # a protocol is never re-entered; the outer call will get to it
            return
        self._is_delivering = True
        try:
            while self.ready:
                transport = next(iter(self.ready))
                transport.deliver()
                del self.ready[transport]
        finally:
            self._is_delivering = False
