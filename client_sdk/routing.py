"""Where a cluster sends its clients: to another shard now, and to any if this one dies."""

from collections.abc import Callable
from typing import NamedTuple, Self

from netcore.client_link import ClientLink, parse_url
from netcore.closing import CloseCode, Closure, PeerFault
from netcore.link import Nobody
from netcore.messages import Kind, unpack

MOST_REDIRECTS = 8  # in a row


def checked_urls(urls: object, link: ClientLink) -> list[str]:
    """A session's secret must not go from an encrypted link to a plain one."""
    try:
        if isinstance(urls, list) and all(parse_url(u).secure >= link.uri.secure for u in urls):
            return urls
    except (TypeError, ValueError, AttributeError):
        pass
    raise PeerFault("the server named an address that is malformed, or that is not wss://")


class Route(NamedTuple):
    to: str | None
    fallbacks: list[str]

    @classmethod
    def unpack(cls, body: bytes, link: ClientLink) -> Self:
        if not isinstance(route := unpack(body, "a route"), dict):
            raise PeerFault("a route is not a map")
        to = None if route.get("to") is None else checked_urls([route["to"]], link)[0]
        return cls(to, checked_urls(route.get("fallbacks", []), link))


class SideLink:
    """The receiver of a session's next link, until that is welcomed."""

    def __init__(self, on_welcome: Callable[[bytes], None]) -> None:
        self._on_welcome = on_welcome

    def on_message(self, message: bytes) -> None:
        if message[:1] != bytes([Kind.WELCOME]):
            raise PeerFault("the session has stayed where it was", CloseCode.REPLACED)
        self._on_welcome(message)

    def on_close(self, closure: Closure) -> None:
        """The session's own link carries on, or is lost in its turn."""


def discard(link: ClientLink, code: int = CloseCode.REPLACED) -> None:
    link.receiver = Nobody()
    link.close(code, "the session goes on over another link")
    link.abort()
