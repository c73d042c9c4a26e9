"""The real server and real clients, on the in-memory transport, in virtual time."""

import contextlib
import math
from collections.abc import Iterator, Mapping
from random import Random
from typing import cast

from client_sdk.core import ClientCore
from client_sdk.reconnect import Reconnect
from client_sdk.replies import Reply
from client_sdk.welcome import Welcome
from gameplay.engine.game import Game
from gameplay.engine.session import Session
from gameplay.engine.stages import Stage
from gameplay.engine.tunables import make_tunables
from gameplay.engine.world import World
from netcore.client_link import ClientLink
from netcore.closing import CloseCode
from netcore.faults import FaultyConnection, Link
from netcore.handshake import Hello
from netcore.limits import Limits
from netcore.memory import MemoryNetwork
from overworld.server.host import DEFAULT_WORLD, WATCH_EVERY_S, Host
from overworld.server.peer import Peer, State
from overworld.server.workers import AtOnce
from replication.netobjects.audit import Expected, view_difference
from replication.synctree.records import Command

_MOST_SETTLING_S = 120.0


class SimulatedClient(ClientCore):
    """A client in a Simulation. It has what `ow.Client` has, with nothing to await."""

    def __init__(
        self, simulation: "Simulation", hello: Hello, game: Game | None, link: Link
    ) -> None:
        super().__init__("ws://simulation", hello, game, simulation._now, raises=True)
        self._guard.on_error = simulation._note_error
        self._simulation = simulation
        self._link = link
        simulation._joins += 1
        self._random = Random(f"{simulation._host.seed} client {simulation._joins}")
        self._uplink.random, self._uplink.redial = self._random, self._dial
        self._dial(self._uplink.link)

    def _dial(self, near: ClientLink) -> None:
        simulation = self._simulation
        if self._link.is_cut:
            if self._replica is None:
                near.close(CloseCode.LINK_LOST, "cannot reach the server: the link is cut")
            return
        far = simulation._host.new_link()
        self._peer = cast(Peer, far.receiver)
        connection = FaultyConnection(near, self._link, self._random, simulation._now)
        simulation._connections.append(connection)
        simulation._network.connect(connection, far)

    def _on_welcome(self, welcome: Welcome) -> None:
        self._session = self._peer.session
        super()._on_welcome(welcome)

    @property
    def link(self) -> Link:
        """Its network, to slow down, cut or restore."""
        return self._link

    @property
    def session(self) -> Session:
        """The server's session for this client."""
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


class Simulation:
    """A game under test. The same seed and calls give the same run, and nothing sleeps.

    An exception in a system, a handler or a callback is raised from the call that ran it, once
    the tick has gone on to its end as it would on a server.
    """

    def __init__(
        self,
        game: Game,
        *,
        seed: int = 0,
        tunables: Mapping[str, object] | None = None,
        limits: Limits | None = None,
    ) -> None:
        self._steps = self._joins = 0
        self._connections: list[FaultyConnection] = []
        self._watched_s = 0.0
        self._game = game
        self._network = MemoryNetwork()
        self._clients: list[SimulatedClient] = []
        self._faulted: list[SimulatedClient] = []  # hung up over something that the server sent
        self._errors: list[Exception] | None = None
        self._host = Host(
            game,
            seed=seed,
            limits=limits or Limits(),
            now_s=self._now,
            workers=AtOnce(),
            raises_game_errors=True,
        )
        checked = make_tunables(game._blueprint().tunables, tunables or {}, game.name)
        self._hosted = self._host.open_world(DEFAULT_WORLD, checked)
        self._hosted.engine.guard.on_error = self._note_error

    @property
    def world(self) -> World:
        """The server's world. Read it, and change it between steps, as a system would."""
        return self._hosted.engine.world

    @property
    def counters(self) -> dict[str, int]:
        """The server's counters, as on `ow.Server`."""
        return dict(sorted((+self._host.counters).items()))

    def join(
        self,
        name: str = "guest",
        *,
        schema_only: bool = False,
        predict: bool = False,
        takes_authority: bool = False,
        link: Link | None = None,
        reconnect: Reconnect | None = None,
    ) -> SimulatedClient:
        """Join a client. `on_join` runs at once, and the client's mirror fills in the next step.

        With `schema_only`, it has none of the game's classes, like a client of `ow.connect`.
        Raises Disconnected if the server refuses it. Over a `link` with any delay, this returns
        before the server has heard of the client, and the join takes some steps.
        """
        if not isinstance(link, Link | None):
            raise TypeError(f"link takes an ow.Link, not {link!r}")
        hello = Hello(name, takes_authority=takes_authority, predict=predict)
        client = SimulatedClient(self, hello, None if schema_only else self._game, link or Link())
        client._uplink.reconnect = reconnect or Reconnect()
        with self._raising():
            self._network.deliver()
            self._hosted.admit(len(self._hosted.joining))
            self._network.deliver()
            if client._uplink.closure is None:
                self._clients.append(client)
        client._require_link()
        return client

    def step(self) -> None:
        """One tick: clients send their input, the server runs, and clients get the result."""
        self._advance(simulate=True)

    def run(self, seconds: float) -> None:
        """Step for this much virtual time."""
        if not 0 <= seconds < math.inf:
            raise ValueError(f"seconds must be 0 or more, not {seconds!r}")
        for _ in range(round(seconds * self._game.tick_hz)):
            self.step()

    def stop(self) -> None:
        """Shut the server down, as SIGTERM would, so that the leave and stop hooks run."""
        with self._raising():
            self._host.drain()
            self._network.deliver()

    def assert_converged(self) -> None:
        """Hold the world still until all that waits has been sent. Then raise AssertionError
        unless each client holds exactly what it should, going by the server's columns.

        It waits for joins, resumes and what is in flight, and skips a client whose link is cut.
        """
        playing = self._settle()
        for client in self._faulted:
            raise AssertionError(f"{client!r} hung up: {client.close_reason}")
        for client in playing:
            if found := view_difference(playing[client].view, client._joined().held_view([])):
                raise AssertionError(f"{client!r} has not converged: {found}")

    def _settle(self) -> dict[SimulatedClient, Expected]:
        laggard: SimulatedClient | None = None
        # For each client, the link and the snapshot that completed what it should hold
        last_needed: dict[SimulatedClient, tuple[Peer, int]] = {}
        for _ in range(math.ceil(_MOST_SETTLING_S * self._game.tick_hz)):
            counted = self._host.counters.total(), len(self._hosted.playing)
            self._advance(simulate=False)
            if counted != (self._host.counters.total(), len(self._hosted.playing)):
                last_needed.clear()  # someone came or went, and a hook may have changed the world
            # A view is costly to work out, so while one client is known to wait, look at no other.
            if laggard and self._is_in_step(laggard) and self._expected_by(laggard).waiting:
                continue
            reachable = [client for client in self._clients if not client.link.is_cut]
            if (laggard := next(filter(self._is_between_links, reachable), None)) is not None:
                continue
            playing = {c: self._expected_by(c) for c in reachable if self._is_in_step(c)}
            for client, expected in playing.items():
                uplink, session = client._uplink, client._peer.session
                sent = self._hosted.engine.seats.records["sent_snapshots"].item(session._seat)
                has_arrived = uplink.snapshots - uplink._earlier_snapshots
                peer, needed = last_needed.setdefault(client, (client._peer, sent))
                if expected.waiting or session._outbox or peer is not client._peer:
                    del last_needed[client]
                    laggard = client
                elif has_arrived < needed:
                    laggard = laggard or client
            if laggard is None:
                return playing
        raise AssertionError(f"{laggard!r} still lacks changes after {_MOST_SETTLING_S:g} s")

    def _is_in_step(self, client: SimulatedClient) -> bool:
        return client.connected and not client.link.is_cut and client._peer.state is State.PLAYING

    def _is_between_links(self, client: SimulatedClient) -> bool:
        is_loading = client._peer in self._hosted.joining and self.world.stage is Stage.LOADING
        return not is_loading and not (self._is_in_step(client) and client._uplink.is_synced)

    def _expected_by(self, client: SimulatedClient) -> Expected:
        return self._hosted.expected_by(client._peer)

    def _now(self) -> float:
        return self._steps / self._game.tick_hz if self._steps else 0.0

    def _advance(self, *, simulate: bool) -> None:
        with self._raising():
            self._tick(simulate=simulate)
            self._forget_closed()

    def _tick(self, *, simulate: bool) -> None:
        self._steps += 1
        for connection in self._connections:
            connection.pump()
        self._connections = [each for each in self._connections if not each.is_spent]
        self._network.deliver()
        for client in self._clients:
            if simulate:
                client._uplink.tick()
            else:
                client._uplink.acknowledge()
        self._network.deliver()
        if not self._hosted.has_stopped:
            self._hosted.tick(int(simulate))
        if self._now() - self._watched_s >= WATCH_EVERY_S:
            self._watched_s = self._now()
            self._host.watch()
        self._network.deliver()

    def _forget_closed(self) -> None:
        for client in list(self._clients):
            if (closure := client._uplink.closure) is not None:
                self._clients.remove(client)
                if not (closure.by_peer or closure.is_loss or closure.code == CloseCode.NORMAL):
                    self._faulted.append(client)

    def _note_error(self, error: Exception) -> None:
        if self._errors is None:
            raise error
        self._errors.append(error)

    @contextlib.contextmanager
    def _raising(self) -> Iterator[None]:
        """Hold the game's errors back until the work is whole, and then raise the first."""
        if self._errors is not None:
            raise RuntimeError("a simulation cannot be driven from its own systems or callbacks")
        errors = self._errors = []
        try:
            yield
        finally:
            self._errors = None
        if errors:
            if len(errors) > 1:
                errors[0].add_note(f"{len(errors) - 1} more in this tick; the next: {errors[1]!r}")
            raise errors[0]
