"""One WebSocket link, on any asyncio transport: what the server's and the client's ends share.

A link starts no task and no timer, so the same code runs on a socket and in virtual time.
"""

import asyncio
import logging
from typing import Protocol, cast

from websockets.frames import Frame, Opcode
from websockets.http11 import Request, Response
from websockets.protocol import Protocol as Core
from websockets.protocol import Side, State

from netcore import framing
from netcore.closing import CloseCode, Closure, PeerFault

# `websockets` logs every open and close; Overworld reports those itself, with their reasons.
CORE_LOG = logging.getLogger("overworld.websockets")
CORE_LOG.setLevel(logging.WARNING)

_CLOSE = 0x80 | Opcode.CLOSE  # the first byte of such a frame


class Receiver(Protocol):
    """Whoever a link works for."""

    def on_message(self, message: bytes) -> None:
        """Take one whole binary message. Raise PeerFault to end the link."""

    def on_close(self, closure: Closure) -> None:
        """Called once, when no more messages will come."""


class Nobody:
    """The receiver of a link that has ended, or whose session has left it."""

    def on_message(self, message: bytes) -> None: ...

    def on_close(self, closure: Closure) -> None: ...


class Link(asyncio.Protocol):
    """Cuts a byte stream at frame boundaries, and hands whole binary frames and pongs straight on.

    Every other frame, and any frame that is split across reads, goes through `websockets`.
    """

    transport: asyncio.Transport

    def __init__(self, core: Core, receiver: Receiver, max_message_bytes: int) -> None:
        self.receiver = receiver
        self.closure: Closure | None = None
        self._core = core
        self._max_message_bytes = max_message_bytes
        self._peer_mask_bit = framing.MASKED if core.side is Side.SERVER else 0
        self._cut_header = b""
        self._owed_to_core = 0  # what is left of the frame that the core is reading
        self._fragments: bytearray | None = None
        self.is_connected = False  # it has a transport, which it keeps for a while after its end
        self._was_aborted = False
        self._short_path = False  # open, at a frame boundary and outside a fragmented message

    @property
    def is_open(self) -> bool:
        return self.closure is None and self._core.state is State.OPEN

    @property
    def is_between_frames(self) -> bool:
        """Whether it is open, and the next byte that it reads begins a message."""
        return self._short_path

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)
        self.is_connected = True
        self._flush_core()
        if self._was_aborted:
            self.abort()

    def eof_received(self) -> None:
        # The transport reports the loss only once its writes are out, which may be never.
        self._end_as_lost()

    def connection_lost(self, exc: Exception | None) -> None:
        self.is_connected = False
        self._end_as_lost()

    def abort(self) -> None:
        """Cut the connection now or, if it is not made yet, as soon as it is."""
        self._was_aborted = True
        if self.is_connected:
            self.transport.abort()

    def _end_as_lost(self) -> None:
        cut = " in the middle of a frame" if self._cut_header or self._owed_to_core else ""
        self._end(Closure(CloseCode.LINK_LOST, f"the connection was lost{cut}", by_peer=True))

    def close(self, code: int, reason: str) -> None:
        raise NotImplementedError

    def _on_handshake(self, event: Request | Response) -> None:
        raise NotImplementedError

    def _on_frame(self, size: int) -> None:
        """A frame of `size` bytes begins."""

    def _on_pong(self, data: bytes) -> None:
        """The peer answered a ping."""

    def _read(self, data: bytes) -> None:
        data, self._cut_header = self._cut_header + data, b""
        at = 0
        try:
            while at < len(data) and self.closure is None:
                at = self._read_piece(data, at)
        except PeerFault as fault:
            self.close(fault.code, fault.reason)
        self._short_path = (
            self.is_open
            and self._fragments is None
            and not (self._cut_header or self._owed_to_core)
        )

    def _read_piece(self, data: bytes, at: int) -> int:
        if self._core.state is State.CONNECTING:
            # Line by line, so that a frame right behind the headers is seen from its start.
            end = data.find(b"\n", at) + 1 or len(data)
        elif self._owed_to_core:
            end = min(len(data), at + self._owed_to_core)
            self._owed_to_core -= end - at
        elif (sizes := framing.measure(data, at)) is None:
            self._cut_header = data[at:]
            return len(data)
        else:
            header, size = sizes
            end = at + header + size
            self._on_frame(header + min(size, self._max_message_bytes))
            if (
                end <= len(data)
                and data[at + 1] & framing.MASKED == self._peer_mask_bit
                and size <= self._max_message_bytes
                and self._fragments is None
            ):
                if data[at] == framing.WHOLE_BINARY:
                    self.receiver.on_message(framing.payload_of(data, at, header, size))
                    return end
                if data[at] == framing.PONG and size <= framing.MAX_SMALL_PAYLOAD:
                    self._on_pong(framing.payload_of(data, at, header, size))
                    return end
            if data[at] == _CLOSE:
                # It may come between fragments, which `websockets` would take for a fault.
                self._fragments = self._core.current_size = None
            self._owed_to_core = header + size
            return at
        self._feed_core(data[at:end])
        return end

    def _feed_core(self, data: bytes) -> None:
        core = self._core
        core.receive_data(data)
        for event in core.events_received():
            if isinstance(event, Frame):
                self._on_core_frame(event)
            else:
                self._on_handshake(event)
        if core.close_rcvd is not None:
            self._end(Closure(core.close_rcvd.code, core.close_rcvd.reason, by_peer=True))
        elif core.close_sent is not None:
            self._end(Closure(core.close_sent.code, core.close_sent.reason))
        elif core.handshake_exc is not None:
            self._on_bad_handshake(core.handshake_exc)
        self._flush_core()

    def _on_bad_handshake(self, error: Exception) -> None:
        self._end(Closure(CloseCode.BAD_HANDSHAKE, str(error)))

    def _on_core_frame(self, frame: Frame) -> None:
        if frame.opcode is Opcode.TEXT:
            raise PeerFault("this protocol has binary messages only", CloseCode.NOT_BINARY)
        if frame.opcode is Opcode.PONG:
            self._on_pong(bytes(frame.data))
        elif frame.opcode in (Opcode.BINARY, Opcode.CONT):
            if self._fragments is None:
                self._fragments = bytearray()
            self._fragments += frame.data
            if frame.fin:
                message, self._fragments = bytes(self._fragments), None
                self.receiver.on_message(message)

    def _flush_core(self) -> None:
        for data in self._core.data_to_send() if self.is_connected else ():
            if self.transport.is_closing():
                return
            if data:
                self.transport.write(data)
            elif self.transport.can_write_eof():
                # Half a close: a full one with unread bytes would reset the connection, and the
                # peer could lose the reason.
                try:
                    self.transport.write_eof()
                except OSError:
                    self.transport.abort()
            else:
                self.transport.close()

    def _end(self, closure: Closure) -> None:
        if self.closure is None:
            self.closure = closure
            self._short_path = False
            self.receiver.on_close(closure)
