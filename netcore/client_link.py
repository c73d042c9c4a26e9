"""The client's end of a link."""

import asyncio

from websockets.client import ClientProtocol
from websockets.exceptions import InvalidURI
from websockets.http11 import Request, Response
from websockets.protocol import State
from websockets.uri import WebSocketURI, parse_uri

from netcore import framing
from netcore.closing import CloseCode, Closure, PeerFault, fit_reason
from netcore.link import CORE_LOG, Link, Receiver

MAX_SERVER_MESSAGE_BYTES = 64 * 1024 * 1024


def parse_url(url: str) -> WebSocketURI:
    try:
        return parse_uri(url)
    except (InvalidURI, ValueError):
        raise ValueError(
            f"{url!r} is not a server's address; one looks like ws://127.0.0.1:7777"
        ) from None


class ClientLink(Link):
    """A link to a server. It sends `greeting` as soon as the upgrade is through."""

    _core: ClientProtocol

    def __init__(self, url: str, receiver: Receiver, greeting: bytes) -> None:
        self.uri = parse_url(url)
        core = ClientProtocol(self.uri, max_size=MAX_SERVER_MESSAGE_BYTES, logger=CORE_LOG)
        super().__init__(core, receiver, MAX_SERVER_MESSAGE_BYTES)
        self.bytes_received = 0
        self.greeting = greeting

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._core.send_request(self._core.connect())
        super().connection_made(transport)

    def data_received(self, data: bytes) -> None:
        size = len(data)
        self.bytes_received += size
        if self._short_path and size > 4 and data[0] == framing.WHOLE_BINARY:
            # One read is nearly always one whole snapshot, and a core of bots gets 20,000 a second.
            header, length = (4, data[2] << 8 | data[3]) if data[1] == 126 else (2, data[1])
            if data[1] <= 126 and header + length == size:
                try:
                    self.receiver.on_message(data[header:])
                except PeerFault as fault:
                    self.close(fault.code, fault.reason)
                return
        self._read(data)

    def send(self, message: bytes) -> None:
        if self.closure is None and not self.transport.is_closing():
            self.transport.write(framing.client_frame(message))

    def close(self, code: int, reason: str) -> None:
        """Say goodbye. The server then hangs up; call `abort` if it does not."""
        if self.closure is not None:
            return
        if self._core.state is State.OPEN:
            self._core.send_close(code, fit_reason(reason))
            self._flush_core()
        else:
            self.abort()
        self._end(Closure(code, reason))

    def _on_handshake(self, event: Request | Response) -> None:
        assert isinstance(event, Response)
        if self._core.handshake_exc is None:
            self.send(self.greeting)
            return
        said = bytes(event.body[:200]).decode(errors="replace").strip()
        reason = f"the server answered HTTP {event.status_code}: {said!r}"
        self._end(Closure(CloseCode.BAD_HANDSHAKE, reason, by_peer=True))
