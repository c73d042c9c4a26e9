"""Many worlds and their links, with no socket and no event loop. Time is passed in."""

import math
import re
import zlib
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from urllib.parse import unquote

from gameplay.engine.engine import Engine, Stopwatch, Surroundings
from gameplay.engine.game import Game
from gameplay.engine.guard import Throttle
from gameplay.engine.jobs import Workers
from gameplay.engine.spawning import Ids
from gameplay.engine.tunables import Tunables
from netcore.clock import TickClock, stagger
from netcore.closing import CloseCode, Closure, PeerFault
from netcore.handshake import MAX_WORLD_CHARS
from netcore.limits import Limits
from netcore.server_link import Listener, ServerLink
from overworld.server.hosted_world import NO_SESSION, HostedWorld
from overworld.server.pages import Pages
from overworld.server.peer import Peer
from overworld.server.stay import Stay
from replication.naming import unknown

DEFAULT_WORLD = "default"
WATCH_EVERY_S = 0.25
_MOST_WORLDS_TO_SUGGEST = 12
_WORLD_NAME = re.compile(rf"[\w.-]{{1,{MAX_WORLD_CHARS}}}")


class Host:
    def __init__(
        self,
        game: Game,
        *,
        seed: int,
        limits: Limits,
        now_s: Callable[[], float],
        workers: Workers,
        raises_game_errors: bool,
        budget_bytes_per_s: float | None = None,
    ) -> None:
        if not isinstance(game, Game):
            raise TypeError(f"expected an ow.Game, not {game!r}")
        if not isinstance(limits, Limits):
            raise TypeError(
                f"limits takes an ow.Limits, as in ow.Limits(players=8), not {limits!r}"
            )
        self.game = game
        self.seed = seed
        self.limits = limits
        self.now_s = now_s
        self.counters: Counter[str] = Counter()
        self.stopwatch = Stopwatch(now_s)
        self.throttle = Throttle(now_s)
        # One input a tick is what a client must send, so the limit is on top of that.
        messages_per_s = limits.messages_per_s + math.ceil(game.tick_hz)
        link_limits = replace(limits, messages_per_s=messages_per_s)
        self.listener = Listener(link_limits, now_s, Pages(self).page_for)
        self.worlds: dict[str, HostedWorld] = {}
        self._farewell: Closure | None = None  # once it drains
        self.secrets: dict[bytes, Stay] = {}
        self.places: set[Peer | Stay] = set()  # sessions, and peers that wait for a new one
        self._epoch_s = now_s()
        self._opened = 0
        self._around = Surroundings(
            limits,
            Ids(),
            workers,
            self.stopwatch,
            self.counters,
            raises_game_errors,
            budget_bytes_per_s,
        )

    @property
    def players(self) -> int:
        return len(self.places)

    @property
    def is_draining(self) -> bool:
        return self._farewell is not None

    def open_world(self, name: str, tunables: Tunables) -> HostedWorld:
        if not _WORLD_NAME.fullmatch(name):
            raise ValueError(
                f"a world's name is 1 to {MAX_WORLD_CHARS} letters, digits, '_', '.' or '-', "
                f"not {name!r}"
            )
        running = self.running()
        if name in running:
            raise ValueError(f"there is a world named {name!r} already")
        if len(running) >= self.limits.worlds:
            raise ValueError(
                f"a server hosts at most {self.limits.worlds} worlds (the limit `worlds`)"
            )
        # The first world has the server's seed. The others differ from it and from each other.
        seed = self.seed + (zlib.crc32(name.encode()) << 64 if self._opened else 0)
        world = HostedWorld(self, Engine(self.game, name, seed, tunables, self._around))
        world.engine.start()
        for other in list(self.worlds)[1:]:  # the first keeps its place as the default
            if self.worlds[other].has_stopped:
                del self.worlds[other]
        self.worlds[name] = world
        self._opened += 1
        return world

    def running(self) -> dict[str, HostedWorld]:
        return {name: world for name, world in self.worlds.items() if not world.has_stopped}

    def start_clock(self, world: HostedWorld, index: int) -> None:
        """Give the world its own moment in the tick, so that worlds do not all wake at once."""
        period_s, now_s = 1 / self.game.tick_hz, self.now_s()
        wait_s = (self._epoch_s + stagger(index) * period_s - now_s) % period_s
        steps = self.limits.catch_up_steps
        world.clock = TickClock(self.game.tick_hz, now_s + wait_s, catch_up_steps=steps)

    def new_link(self) -> ServerLink:
        return Peer(self).link

    def place(self, peer: Peer) -> HostedWorld:
        """Queue a peer that has said hello for its world, or refuse it."""
        if self._farewell is not None:
            raise PeerFault(self._farewell.reason, CloseCode(self._farewell.code))
        if secret := peer.hello.resume:
            if (stay := self.secrets.get(secret)) is None or not stay.accepts(secret):
                raise PeerFault(NO_SESSION, CloseCode.SESSION_GONE)
            stay.peer.world.resuming[peer] = stay
            return stay.peer.world
        name = peer.hello.world or unquote(peer.link.path.strip("/")) or next(iter(self.worlds))
        world = self.worlds.get(name)
        if world is None or world.has_stopped:
            raise PeerFault(self._no_such_world(name), CloseCode.UNKNOWN_WORLD)
        if len(self.places) >= self.limits.players:
            reason = f"the server is full: it takes {self.limits.players} players"
            raise PeerFault(reason, CloseCode.SERVER_FULL)
        self.places.add(peer)
        world.joining[peer] = None
        return world

    def _no_such_world(self, name: str) -> str:
        if len(self.worlds) > _MOST_WORLDS_TO_SUGGEST:  # comparing them all would delay the tick
            return f"This server has no world {name[:MAX_WORLD_CHARS]!r}."
        return unknown("This server", "world", name, self.running())

    def forget(self, peer: Peer) -> None:
        self.places.discard(peer)

    def watch(self) -> None:
        """Call this every WATCH_EVERY_S."""
        now_s = self.now_s()
        for link in list(self.listener.links):
            link.watch(now_s)

    def drain(self, *, restarting: bool = False) -> None:
        """Refuse new players, stop every world, and tell every client why."""
        code = CloseCode.RESTARTING if restarting else CloseCode.GOING_AWAY
        reason = "the server is restarting" if restarting else "the server is shutting down"
        self._farewell = Closure(code, reason)
        for world in list(self.worlds.values()):
            world.stop(reason, code)
        for link in list(self.listener.links):
            link.close(code, reason)
