"""A server's link, with where it comes from, and what a world with no steady tick needs."""

import asyncio

from websockets.http11 import Request, Response

from netcore.closing import CloseCode
from netcore.link import Receiver
from netcore.server_link import Listener, ServerLink
from overworld.access.porch import Caller, Porch


class PlayerLink(ServerLink):
    def __init__(self, listener: Listener, receiver: Receiver, porch: Porch) -> None:
        super().__init__(listener, receiver)
        self.caller = Caller()
        self._porch = porch

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        super().connection_made(transport)
        name = transport.get_extra_info("peername")
        if name and not self._porch.arrive(self.caller, name[0]):
            self.close(CloseCode.ADDRESS_CAPPED, "this address has too many connections open")
            self.abort()

    def connection_lost(self, exc: Exception | None) -> None:
        self._porch.depart(self.caller)
        super().connection_lost(exc)

    def _on_handshake(self, event: Request | Response) -> None:
        self._porch.screen(self.caller, event.headers)
        super()._on_handshake(event)

    def divert(self) -> None:
        """Undo `admit`, so that the receiver gets each input as it comes."""
        self._batch = None

    def allow_for(self, seconds: float) -> None:
        """Let it send what it could have, had this much more time passed."""
        frames = self._limits.messages_per_s * seconds
        is_heard = self._frames_left != self._frames_at_watch
        self._frames_left += frames
        # A difference between the two is how the watch knows that the peer is alive.
        self._frames_at_watch = self._frames_left + is_heard
        self._bytes_left += self._limits.bytes_per_s * seconds
