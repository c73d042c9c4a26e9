"""A client on the in-memory transport."""

from collections.abc import Mapping
from random import Random
from typing import TYPE_CHECKING, cast
from weakref import WeakKeyDictionary

from client_sdk.core import ClientCore
from client_sdk.replies import Reply
from client_sdk.uplink import Uplink
from client_sdk.welcome import Welcome
from gameplay.engine.game import Game
from gameplay.engine.login import Login
from gameplay.engine.session import Session
from netcore.client_link import ClientLink
from netcore.closing import CloseCode
from netcore.faults import FaultyConnection, Link
from netcore.handshake import Hello
from overworld.server.peer import Peer
from replication.synctree.records import Command

if TYPE_CHECKING:
    from overworld.simulation import Simulation

URL = "ws://simulation"


class SimulatedClient(ClientCore):
    """A client in a Simulation. It has what `ow.Client` has, with nothing to await."""

    _uplink: Uplink

    def __init__(
        self, simulation: "Simulation", hello: Hello, login: Login, game: Game | None, link: Link
    ) -> None:
        uplink = Uplink(simulation._entrance(), hello, simulation._now)
        super().__init__(uplink, game, simulation._now, raises=True)
        self._peers: WeakKeyDictionary[ClientLink, Peer] = WeakKeyDictionary()
        self._guard.on_error = simulation._note_error
        self._simulation = simulation
        self._link = link
        self._login = login
        simulation._joins += 1
        self._random = Random(f"{simulation._host.seed} client {simulation._joins}")
        self._uplink.random, self._uplink.redial = self._random, self._dial
        self._dial(self._uplink.link)

    def _dial(self, near: ClientLink) -> None:
        simulation = self._simulation
        if self._link.is_cut:
            if self._replica is None and near is self._uplink.link:
                near.close(CloseCode.LINK_LOST, "cannot reach the server: the link is cut")
            return
        if (far := simulation._far_end(near)) is None:
            return
        peer = self._peers[near] = cast(Peer, far.receiver)
        peer.vouched_for = self._login._checked_copy()
        if near is self._uplink.link:  # or else it is the next, to another shard
            self._peer = peer
        connection = FaultyConnection(near, self._link, self._random, simulation._now)
        simulation._connections.append(connection)
        simulation._network.connect(connection, far)

    def _on_welcome(self, welcome: Welcome) -> None:
        self._note_link()
        super()._on_welcome(welcome)

    def _on_resumed(self, welcome: Welcome) -> None:
        self._note_link()
        super()._on_resumed(welcome)

    def _note_link(self) -> None:
        self._peer = self._peers[self._uplink.link]
        self._session = self._peer.session

    @property
    def link(self) -> Link:
        """Its network, to slow down, cut or restore."""
        return self._link

    @property
    def session(self) -> Session:
        """The server's session for this client. It is a new one after a move or a crossing."""
        self._joined()
        return self._session

    def command(self, command: Command | str, fields: Mapping[str, object] | None = None) -> Reply:
        """Send a command. Its reply is done after the next step."""
        return self._send_command(command, fields)

    def close(self) -> None:
        """Leave the world. The game sees it in the next step."""
        self._uplink.leave()
        self._simulation._network.deliver()

    def __repr__(self) -> str:
        return f"<SimulatedClient {self.name!r}>"
