"""The real server and real clients, on the in-memory transport, in virtual time."""

import contextlib
import math
import os
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING, Any, Self, Unpack, cast

from client_sdk.joining import Chosen, RoomChoice, hello_for
from client_sdk.listing import Listing
from client_sdk.reconnect import Reconnect
from gameplay.engine.errors import SaveError
from gameplay.engine.game import Game
from gameplay.engine.login import Login
from gameplay.engine.rooms import RoomInfo
from gameplay.engine.world import World
from netcore.client_link import ClientLink
from netcore.closing import CloseCode
from netcore.faults import FaultyConnection, Link
from netcore.limits import Limits
from netcore.memory import MemoryNetwork
from netcore.server_link import ServerLink
from overworld.access.moderation import Moderation
from overworld.access.policy import Access
from overworld.converging import settle
from overworld.server import steering
from overworld.server.host import DEFAULT_WORLD, WATCH_EVERY_S, Host
from overworld.server.hosted_world import HostedWorld
from overworld.server.workers import AtOnce
from overworld.simulated_client import URL, SimulatedClient
from replication.netobjects.audit import view_difference

if TYPE_CHECKING:
    from overworld.cluster.simulated import SimulatedShard
    from overworld.saving.store import SaveStore

__all__ = ["SimulatedClient", "Simulation"]


class Simulation(Moderation):
    """A game under test. The same seed and calls give the same run, and nothing sleeps.

    An exception in a system, a handler or a callback is raised from the call that ran it, once
    the tick has gone on to its end as it would on a server. With `save`, it starts from that file
    and keeps it as a server would, until `stop`.
    `record` is a file to record to, and `record_private` adds what players are not sent.
    With `shards`, the game runs on a cluster of that many.
    """

    def __new__(cls, *_arguments: Any, shards: int | None = None, **_options: Any) -> Self:
        if shards is not None and cls is Simulation:
            from overworld.cluster.simulated import ShardedSimulation

            return cast(Self, super().__new__(ShardedSimulation))
        return super().__new__(cls)

    def __init__(
        self,
        game: Game,
        *,
        seed: int = 0,
        tunables: Mapping[str, object] | None = None,
        limits: Limits | None = None,
        access: Access | None = None,
        record: str | os.PathLike[str] | None = None,
        record_private: bool = False,
        save: "str | os.PathLike[str] | SaveStore | None" = None,
        shards: int | None = None,
    ) -> None:
        self._seed = seed
        self._steps = self._joins = 0
        self._connections: list[FaultyConnection] = []
        self._watched_s = 0.0
        self._game = game
        self._network = MemoryNetwork()
        self._clients: list[SimulatedClient] = []
        self._faulted: list[SimulatedClient] = []  # hung up over something that the server sent
        self._errors: list[Exception] | None = None
        self._new_host: Callable[[str], Host] = lambda which: Host(
            game,
            seed=seed,
            limits=limits or Limits(),
            now_s=self._now,
            workers=AtOnce(),
            tunables=tunables or {},
            on_game_error=self._note_error,
            codes=Random(f"{seed} codes{which}"),
            access=access,
            listens_on=None,
        )
        self._open(shards, save, record, record_private)

    def _open(self, shards: Any, *files: Any) -> None:
        save, record, record_private = files
        self._host = self._new_host("")
        self._host.record(record, record_private, off_tick=False)
        if save is not None:
            from overworld.saving.saver import Saver

            self._host.saver = Saver(self._host, save, waits=True)
        self._host.open_first_worlds([DEFAULT_WORLD])
        self._hosted = self._host.worlds[DEFAULT_WORLD]

    @property
    def world(self) -> World:
        """The default world. Read it, and change it between steps, as a system would."""
        return self._hosted.engine.world

    @property
    def worlds(self) -> dict[str, World]:
        """The default world and every other that is open, by name."""
        return {name: world.engine.world for name, world in self._host.worlds.items()}

    @property
    def shards(self) -> "list[SimulatedShard]":
        """With `shards=`, those that run, the oldest first."""
        return []

    def add_shard(self) -> "SimulatedShard":
        """With `shards=`, start one more. It is given its share over the next few seconds."""
        raise RuntimeError("this simulation is no cluster; make it with shards=")

    @property
    def counters(self) -> dict[str, int]:
        """The server's counters, as on `ow.Server`."""
        return dict(sorted((+self._host.counters).items()))

    @property
    def recording(self) -> Path | None:
        """The file that the default world is recorded to. `stop` finishes it."""
        return self._host.recordings.first_path if self._host.recordings else None

    def join(
        self,
        name: str = "guest",
        *,
        account: str | None = None,
        claims: Mapping[str, Any] | None = None,
        token: str | None = None,
        schema_only: bool = False,
        predict: bool = False,
        takes_authority: bool = False,
        link: Link | None = None,
        reconnect: Reconnect | None = None,
        **room: Unpack[RoomChoice],
    ) -> SimulatedClient:
        """Join a client. `on_join` runs at once, and the client's mirror fills in the next step.

        With `schema_only`, it has none of the game's classes, like a client of `ow.connect`.
        Raises Disconnected if the server refuses it. Over a `link` with any delay, this returns
        before the server has heard of the client, and the join takes some steps.

        It picks a room with the keywords of `ow.connect`. `account` and `claims` stand in for a
        good token; `token` is checked as a server would check it.
        """
        if not isinstance(link, Link | None):
            raise TypeError(f"link takes an ow.Link, not {link!r}")
        hello = hello_for(name, room, predict=predict, takes_authority=takes_authority)
        hello = replace(hello, token=token or "")
        login = Login(name, account=account, claims=dict(claims or {}))._checked_copy()
        game = None if schema_only else self._game
        client = SimulatedClient(self, hello, login, game, link or Link())
        client._uplink.reconnect = reconnect or Reconnect()
        with self._raising():
            self._deliver()
            for world in [world for host in self._hosts() for world in host.worlds.values()]:
                world.admit(len(world.joining))
            self._deliver()
            if client._uplink.closure is None:
                self._clients.append(client)
        client._require_link()
        return client

    def list_rooms(
        self, where: Chosen | None = None, *, token: str | None = None
    ) -> list[RoomInfo]:
        """What `ow.list_rooms` would give."""
        listing = Listing(URL, where, token or "")
        with self._raising():
            while (link := listing.next_link()) is not None:
                self._network.connect(link, self._host.new_link())
                self._network.deliver()
        return listing.rooms

    def step(self) -> None:
        """One tick: clients send their input, the server runs, and clients get the result."""
        self._advance(simulate=True)

    def run(self, seconds: float) -> None:
        """Step for this much virtual time."""
        if not 0 <= seconds < math.inf:
            raise ValueError(f"seconds must be 0 or more, not {seconds!r}")
        for _ in range(round(seconds * self._game.tick_hz)):
            self.step()

    def tune(self, values: Mapping[str, object], *, world: str | None = None) -> None:
        """Change tunables between steps, as `Server.tune` does."""
        with self._raising():
            steering.tune(self._host, values, world)

    def broadcast(self, text: str, *, world: str | None = None) -> int:
        """Send a text to sessions, as `Server.broadcast` does."""
        return steering.broadcast(self._host, text, world)

    def save(self) -> int:
        """Save every world as it is now. Returns the save's number, and it is durable by then."""
        if (saver := self._host.saver) is None:
            raise SaveError("this simulation keeps no saves; make it with save=")
        with self._raising():
            saved = saver.request()
            saver.poll()
        return saved.result()

    def stop(self) -> None:
        """Shut the server down, as SIGTERM would, so that the leave and stop hooks run."""
        with self._raising():
            self._host.drain()
            self._host.gate.close()
            self._network.deliver()

    def assert_converged(self) -> None:
        """Hold the world still until all that waits has been sent. Then raise AssertionError
        unless each client holds exactly what it should, going by the server's columns.

        It waits for joins, resumes and what is in flight, and skips a client whose link is cut.
        """
        playing = settle(self)
        for client in self._faulted:
            raise AssertionError(f"{client!r} hung up: {client.close_reason}")
        for client in playing:
            if found := view_difference(playing[client].view, client._joined().held_view([])):
                raise AssertionError(f"{client!r} has not converged: {found}")

    def _now(self) -> float:
        return self._steps / self._game.tick_hz if self._steps else 0.0

    def _hosts(self) -> list[Host]:
        return [self._host]

    def _entrance(self) -> str:
        return URL

    def _far_end(self, near: ClientLink) -> ServerLink | None:
        """None if nothing answers there."""
        return self._host.new_link()

    def _deliver(self) -> None:
        self._network.deliver()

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
        self._deliver()
        self._serve(simulate=simulate)
        if self._now() - self._watched_s >= WATCH_EVERY_S:
            self._watched_s = self._now()
            for host in self._hosts():
                host.watch()
        self._deliver()

    def _serve(self, *, simulate: bool) -> None:
        for world in list(self._host.worlds.values()):
            if not world.has_stopped:
                self._run(world, int(simulate))
        if self._host.saver is not None:
            self._host.saver.poll()

    def _run(self, world: HostedWorld, steps: int) -> None:
        """Every tick is run. Sleep changes no result, and would only hide writes between steps."""
        world.tick(steps)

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
