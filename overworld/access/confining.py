"""Holding a client to the one world that its token names, however it picks a room."""

from dataclasses import replace
from typing import TYPE_CHECKING
from urllib.parse import unquote

from gameplay.engine.errors import JoinRefused
from netcore.closing import CloseCode, PeerFault
from netcore.handshake import Hello

if TYPE_CHECKING:
    from overworld.server.host import Host


def confined(host: "Host", hello: Hello, path: str, world: str) -> Hello:
    """A hello that asks for `world` by name. Raises PeerFault if this one asks for another."""
    try:
        is_it = _asks_for(host, hello, path, world)
    except JoinRefused:
        is_it = False
    if not is_it:
        raise PeerFault(f"the token is only for the world {world!r}", CloseCode.NOT_AUTHENTICATED)
    return replace(hello, world=world, code="", create=None, match=None, label="", listed=True)


def _asks_for(host: "Host", hello: Hello, path: str, world: str) -> bool:
    if hello.code:
        return host.directory.name_of(hello.code) == world
    if hello.match is not None:
        wanted = host.placing.checked_options(hello.match)
        return host.directory.named(world).engine.room.matches(wanted)
    return hello.create is None and (hello.world or unquote(path.strip("/")) or world) == world
