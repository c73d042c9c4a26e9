"""Asking a server for its rooms: `ow.list_rooms`."""

import asyncio
from collections.abc import Callable

from client_sdk.credentials import CaFile, Credentials, Token, trusting
from client_sdk.dialing import open_connection
from client_sdk.errors import Disconnected
from client_sdk.joining import Chosen, plain_options
from gameplay.engine.rooms import RoomInfo
from netcore.client_link import ClientLink
from netcore.closing import CloseCode, Closure, PeerFault
from netcore.handshake import Inquiry
from netcore.messages import Kind, unpack


class Listing:
    """The pages of one list, each of which takes a link of its own."""

    def __init__(self, url: str, where: Chosen | None, token: str = "") -> None:
        self.rooms: list[RoomInfo] = []
        self.on_page_over: Callable[[], object] = lambda: None
        self._url = url
        self.token = token
        self._where = plain_options(where, "where")
        self._after: int | None = 0
        self._has_page = False
        self._failure: Closure | None = None

    def next_link(self) -> ClientLink | None:
        """The link to connect, or None when the list is whole. Raises Disconnected."""
        if self._failure is not None:
            raise Disconnected.of(self._failure)
        if self._after is None:
            return None
        self._has_page = False
        return ClientLink(self._url, self, Inquiry(self._where, self._after, self.token).pack())

    def on_message(self, message: bytes) -> None:
        if message[:1] != bytes([Kind.ROOMS]):
            raise PeerFault("the server did not answer with a list of rooms")
        page = unpack(message[1:], "the list of rooms")
        try:
            self.rooms += map(RoomInfo._from_plain, page["rooms"])
            self._after = None if page["next"] is None else int(page["next"])
        except (LookupError, TypeError, ValueError) as error:
            raise PeerFault(f"the list of rooms is malformed: {error!r}") from None
        self._has_page = True

    def on_close(self, closure: Closure) -> None:
        self._failure = None if self._has_page else closure
        self.on_page_over()


async def list_rooms(
    url: str,
    *,
    where: Chosen | None = None,
    token: Token | None = None,
    ca_file: CaFile | None = None,
    timeout_s: float = 15.0,
) -> list[RoomInfo]:
    """The listed worlds of the server at `url` that have the options `where`, the oldest first.

    `token` and `ca_file` are as for `connect`.
    """
    credentials = Credentials(token, trusting(ca_file))
    listing, is_over = Listing(url, where), asyncio.Event()
    listing.on_page_over = is_over.set
    try:
        async with asyncio.timeout(timeout_s):
            listing.token = await credentials.fresh_token()
            while (link := listing.next_link()) is not None:
                is_over.clear()
                try:
                    await open_connection(link, link, credentials.trust)
                    await is_over.wait()
                finally:
                    link.abort()
    except TimeoutError:
        reason = f"{url} did not list its rooms within {timeout_s:g} s"
        raise Disconnected(reason, CloseCode.HANDSHAKE_TIMEOUT) from None
    await asyncio.sleep(0)  # an aborted transport closes its socket in the loop's next turn
    return listing.rooms
