"""The real server and real clients, on the in-memory transport, in virtual time."""

import contextlib
import math
from collections.abc import Iterator, Mapping
from typing import cast

from client_sdk.core import ClientCore
from client_sdk.replies import Reply
from gameplay.engine.game import Game
from gameplay.engine.session import Session
from gameplay.engine.tunables import make_tunables
from gameplay.engine.world import World
from netcore.closing import CloseCode
from netcore.handshake import Hello
from netcore.limits import Limits
from netcore.memory import MemoryNetwork
from overworld.server.host import DEFAULT_WORLD, WATCH_EVERY_S, Host
from overworld.server.peer import Peer, State
from overworld.server.workers import AtOnce
from replication.netobjects.audit import Expected, held_view, view_difference
from replication.synctree.records import Command

_MOST_SETTLING_S = 120.0


class SimulatedClient(ClientCore):
    """A client in a Simulation. It has what `ow.Client` has, with nothing to await."""

    def __init__(self, simulation: "Simulation", hello: Hello, game: Game | None) -> None:
        super().__init__("ws://simulation", hello, game, simulation._now, raises=True)
        self._guard.on_error = simulation._note_error
        self._network = simulation._network
        link = simulation._host.new_link()
        self._peer = cast(Peer, link.receiver)
        self._network.connect(self._uplink.link, link)

    @property
    def session(self) -> Session:
        """The server's session for this client."""
        self.world  # noqa: B018 (raises if there is no world yet)
        return self._peer.session

    def command(self, command: Command | str, fields: Mapping[str, object] | None = None) -> Reply:
        """Send a command. Its reply is done after the next step."""
        return self._send_command(command, fields)

    def close(self) -> None:
        """Leave the world. The game sees it in the next step."""
        self._uplink.link.close(CloseCode.NORMAL, "the client left")
        self._network.deliver()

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
        self._steps = 0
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
        self, name: str = "guest", *, schema_only: bool = False, takes_authority: bool = False
    ) -> SimulatedClient:
        """Join a client. `on_join` runs at once, and the client's mirror fills in the next step.

        With `schema_only`, it has none of the game's classes, like a client of `ow.connect`.
        Raises Disconnected if the server refuses it.
        """
        client = SimulatedClient(
            self, Hello(name, takes_authority=takes_authority), None if schema_only else self._game
        )
        with self._raising():
            self._network.deliver()
            self._hosted.admit(len(self._hosted.joining))
            self._network.deliver()
            if client._uplink.link.closure is None:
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
        """
        laggard: SimulatedClient | None = None
        for _ in range(math.ceil(_MOST_SETTLING_S * self._game.tick_hz)):
            self._advance(simulate=False)
            # A view is costly to work out, so while one client is known to wait, look at no other.
            if laggard and laggard.connected and self._expected_by(laggard).waiting:
                continue
            playing = [client for client in self._clients if client._peer.state is State.PLAYING]
            expected = {client: self._expected_by(client) for client in playing}
            laggard = max(playing, key=lambda client: len(expected[client].waiting), default=None)
            if laggard is None or not expected[laggard].waiting:
                break
        else:
            raise AssertionError(f"{laggard!r} still lacks changes after {_MOST_SETTLING_S:g} s")
        for client in self._faulted:
            raise AssertionError(f"{client!r} hung up: {client.close_reason}")
        for client in playing:
            if found := view_difference(expected[client].view, held_view(client.world._store, [])):
                raise AssertionError(f"{client!r} has not converged: {found}")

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
            if (closure := client._uplink.link.closure) is not None:
                self._clients.remove(client)
                if not closure.by_peer and closure.code != CloseCode.NORMAL:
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
