"""From a link's first message to the world that it asks for, or to a page of the list."""

import itertools
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote

from gameplay.engine.errors import JoinRefused
from gameplay.engine.rooms import Room
from netcore.closing import CloseCode, PeerFault
from netcore.handshake import Inquiry
from netcore.messages import Kind, pack_message
from overworld.server.hosted_world import HostedWorld
from overworld.server.peer import Peer
from overworld.server.stay import NO_SESSION

if TYPE_CHECKING:
    from overworld.server.host import Host

ROOMS_PER_PAGE = 200
_MOST_PLACINGS = 4  # of one client, in rooms that shut before it was let in


class Placing:
    def __init__(self, host: "Host") -> None:
        self._host = host

    def place(self, peer: Peer) -> None:
        """Queue a peer that has said hello for its world, or raise PeerFault."""
        host = self._host
        host.refuse_if_draining()
        if secret := peer.hello.resume:
            if (stay := host.secrets.get(secret)) is None or not stay.accepts(secret):
                raise PeerFault(NO_SESSION, CloseCode.SESSION_GONE)
            peer.world = stay.peer.world
            peer.world.attendance.resuming[peer] = stay
            peer.world.rouse()
            return
        if len(host.places) >= host.limits.players:
            reason = f"the server is full: it takes {host.limits.players} players"
            raise PeerFault(reason, CloseCode.SERVER_FULL)
        host.overload.refuse_if_past_capacity()
        try:
            self._queue(peer, self._choose(peer))
        except JoinRefused as refusal:
            raise PeerFault(str(refusal), refusal._close_code) from None
        host.places.add(peer)

    def turn_away(self, peer: Peer, refusal: JoinRefused) -> None:
        """The world that it waits for has shut. One that asked for any match gets another."""
        first = peer.world
        may_retry = peer.hello.match is not None and peer.placings < _MOST_PLACINGS
        if may_retry and not self._host.is_draining:
            try:
                world = self._choose(peer)
                if world is not first:
                    self._queue(peer, world)
                    del first.joining[peer]
                    first.door.release(peer)
                    return
            except JoinRefused as error:
                refusal = error
        peer.link.close(refusal._close_code, str(refusal))

    def _queue(self, peer: Peer, world: HostedWorld) -> None:
        if refusal := world.door.refusal(is_spectator=peer.hello.spectate):
            raise refusal
        world.door.claim(peer, is_spectator=peer.hello.spectate)
        peer.world, world.joining[peer] = world, None
        peer.placings += 1
        world.rouse()

    def _choose(self, peer: Peer) -> HostedWorld:
        hello, directory = peer.hello, self._host.directory
        if hello.code:
            return directory.coded(hello.code, peer.address)
        if hello.create is None and hello.match is None:
            path = unquote(peer.link.path.strip("/"))
            name = hello.world or path or directory.default
            return directory.named(name, peer.address)
        wanted, options = self.checked_options(hello.match), self.checked_options(hello.create)
        # A game that ended or locked the default world would shut out everyone who just joins.
        home = directory.worlds.get(directory.default)
        spared = home if self._host.game.rooms.clients_create and not hello.spectate else None
        for world in directory.matching(wanted) if hello.match is not None else ():
            is_offered = world.engine.room.listed and world is not spared
            if is_offered and not world.door.refusal(is_spectator=hello.spectate):
                return world
        if hello.match is not None and (hello.spectate or not self._host.game.rooms.clients_create):
            raise JoinRefused._with(CloseCode.UNKNOWN_WORLD, "no room that matches has a place")
        return self._create(peer, options | wanted)

    def _create(self, peer: Peer, options: Mapping[str, Any]) -> HostedWorld:
        if not self._host.game.rooms.clients_create:
            raise JoinRefused("this game does not let clients create rooms")
        if peer.hello.spectate:
            raise JoinRefused("a spectator cannot create a room")
        hello, options = peer.hello, self.checked_options(options)
        return self._host.opening.open_room(None, options, hello.label, hello.listed, peer.address)

    def checked_options(self, given: Mapping[str, Any] | None) -> dict[str, Any]:
        try:
            return self._host.game.rooms.options._checked(given)
        except ValueError as error:
            raise JoinRefused._with(CloseCode.BAD_OPTIONS, str(error)) from None

    def _rooms(self, where: Mapping[str, Any], after: int) -> Iterator[tuple[int, Room]]:
        """The oldest first, each with the number that a page can start at."""
        found = self._host.directory.matching(where)
        return ((world.serial, world.engine.room) for world in found if world.serial >= after)

    def listing(self, inquiry: Inquiry, only_world: str | None) -> bytes:
        host, rules = self._host, self._host.game.rooms
        host.refuse_if_draining()
        try:
            found = self._rooms(self.checked_options(inquiry.where), inquiry.after)
        except JoinRefused as refusal:
            raise PeerFault(str(refusal), refusal._close_code) from None
        listed = (pair for pair in found if pair[1].listed and only_world in (None, pair[1].name))
        rooms = list(itertools.islice(listed, ROOMS_PER_PAGE + 1))
        page = {
            "game": host.game.name,
            "options": rules.options._describe(),
            "clients_create": rules.clients_create,
            "spectators": rules.spectators,
            "rooms": [room.describe() for _, room in rooms[:ROOMS_PER_PAGE]],
            "next": rooms[-1][0] if len(rooms) > ROOMS_PER_PAGE else None,
        }
        return pack_message(Kind.ROOMS, page)
