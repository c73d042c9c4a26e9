"""A server's link, with where it comes from, and what a world with no steady tick needs."""

import asyncio

from websockets.http11 import Request, Response

from netcore.closing import CloseCode
from netcore.link import Receiver
from netcore.plain_http import METHODS, Page
from netcore.server_link import Listener
from overworld.access.porch import Caller, Porch
from overworld.server.asset_desk import ASSET_PATH, AssetDesk
from overworld.server.plugged_link import PluggedLink


class PlayerLink(PluggedLink):
    def __init__(
        self, listener: Listener, receiver: Receiver, porch: Porch, assets: AssetDesk
    ) -> None:
        super().__init__(listener, receiver)
        self.caller = Caller()
        self._porch = porch
        self._assets = assets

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

    def _page_for(self, request: Request) -> Page:
        if request.method in METHODS and self.path.startswith(ASSET_PATH):
            return self._assets.page_for(self.path, self.caller.counted_under)
        return super()._page_for(request)

    def allow_a_message(self) -> None:
        self._frames_left += 1
        self._frames_at_watch += 1

    def divert(self) -> None:
        """Undo `admit`, so that the receiver gets each input as it comes."""
        self._batch = None
        self.unplug()

    def allow_for(self, seconds: float) -> None:
        """Let it send what it could have, had this much more time passed."""
        frames = self._limits.messages_per_s * seconds
        is_heard = self._frames_left != self._frames_at_watch
        self._frames_left += frames
        # A difference between the two is how the watch knows that the peer is alive.
        self._frames_at_watch = self._frames_left + is_heard
        self._bytes_left += self._limits.bytes_per_s * seconds
