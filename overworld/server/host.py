"""Many worlds and their links, with no socket and no event loop. Time is passed in."""

import contextlib
import itertools
import math
import os
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import replace
from random import Random, SystemRandom
from typing import TYPE_CHECKING

from gameplay.engine.engine import Engine
from gameplay.engine.game import Game
from gameplay.engine.guard import Throttle
from gameplay.engine.jobs import Workers
from gameplay.engine.spawning import Ids
from gameplay.engine.stages import Stage
from gameplay.engine.surroundings import Stopwatch, Surroundings
from netcore.closing import CloseCode, Closure, PeerFault
from netcore.limits import Limits
from netcore.server_link import Listener, ServerLink
from overworld.access.gate import Gate
from overworld.access.policy import Access
from overworld.server.asset_desk import AssetDesk
from overworld.server.directory import Directory
from overworld.server.hosted_world import HostedWorld
from overworld.server.onlooker import Onlooker
from overworld.server.opening import Opening
from overworld.server.overload import Overload
from overworld.server.pace import Pace
from overworld.server.pages import Pages
from overworld.server.peer import Peer
from overworld.server.placing import Placing
from overworld.server.reports import Reports
from overworld.server.stay import Stay

if TYPE_CHECKING:
    from overworld.saving.saver import Saver

if TYPE_CHECKING:
    from overworld.replays.recordings import Recordings

DEFAULT_WORLD = "default"
WATCH_EVERY_S = 0.25
_SLEEPERS_PER_WATCH = 4


class Host:
    """With `on_game_error`, the game's errors go there in place of the log."""

    def __init__(
        self,
        game: Game,
        *,
        seed: int,
        limits: Limits,
        now_s: Callable[[], float],
        workers: Workers,
        tunables: Mapping[str, object],
        on_game_error: Callable[[Exception], None] | None = None,
        budget_bytes_per_s: float | None = None,
        is_lockstep: bool = False,
        codes: Random | None = None,
        access: Access | None = None,
        listens_on: str | None = "127.0.0.1",  # None in virtual time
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
        self.epoch_s = now_s()
        self.counters: Counter[str] = Counter()
        self.stopwatch = Stopwatch(now_s)
        self.throttle = Throttle(now_s)
        self.overload = Overload(game.tick_hz, limits.overload_s, self.counters, now_s())
        self.reports = Reports(now_s, self.counters)
        self.assets = AssetDesk(self)
        self.onlookers: list[Onlooker] = []
        self.on_crash: Callable[[Engine, str, BaseException], None] = lambda *_: None
        # One input a tick is what a client must send, so the limit is on top of that.
        messages_per_s = limits.messages_per_s + math.ceil(game.tick_hz)
        link_limits = replace(limits, messages_per_s=messages_per_s)
        self.listener = Listener(link_limits, now_s, Pages(self).page_for)
        self.directory = Directory(codes or SystemRandom())
        self.worlds = self.directory.worlds
        self.placing = Placing(self)
        self.secrets: dict[bytes, Stay] = {}
        self.places: set[Peer | Stay] = set()  # sessions, and peers that wait for a new one
        self.ticking: dict[HostedWorld, None] = {}  # by the clock
        self.sleeping: dict[HostedWorld, None] = {}
        # For whoever has the event loop to set
        self.reschedule: Callable[[HostedWorld], None] = lambda _: None
        self.from_any_thread: Callable[[Callable[[], None]], None] = lambda _: None
        self._make_pace: Callable[[HostedWorld], Pace] = Pace
        self.recordings: Recordings | None = None
        self.is_shard = False
        self.survey_cluster: Callable[[], Mapping[str, object] | None] = lambda: None
        self.is_committing: Callable[[], bool] = lambda: False  # which a player may be waiting for
        self.fallbacks: list[str] = []  # the addresses of other shards
        self.farewell: Closure | None = None  # once it drains
        around = Surroundings(
            limits,
            Ids(),
            workers,
            self.stopwatch,
            self.counters,
            False,
            budget_bytes_per_s,
            is_lockstep,
        )
        self.profiles = around.profiles
        self.saver: Saver | None = None
        self.opening = Opening(self, around, tunables, on_game_error)
        self.gate = Gate(self, access or Access(), listens_on)

    @property
    def players(self) -> int:
        return len(self.places)

    @property
    def is_draining(self) -> bool:
        return self.farewell is not None

    def record(self, path: str | os.PathLike[str] | None, private: bool, *, off_tick: bool) -> None:
        """Call this before any world is opened."""
        if path is not None:
            from overworld.replays.recordings import Recordings

            self.recordings = Recordings(path, is_private=private, off_tick=off_tick)
        elif private:
            raise ValueError("record_private needs record, the file to record to")

    def refuse_if_draining(self) -> None:
        if self.farewell is not None:
            raise PeerFault(self.farewell.reason, CloseCode(self.farewell.code))

    def open_first_worlds(self, names: list[str]) -> None:
        with contextlib.nullcontext() if self.saver is None else self.saver.loading(names):
            for name in names:
                if not self.directory.stored.claim(name, {}):
                    self.opening.open_world(name, {}, {})

    def running(self) -> dict[str, HostedWorld]:
        return {name: world for name, world in self.worlds.items() if not world.has_stopped}

    def set_pace(self, make_pace: Callable[[HostedWorld], Pace]) -> None:
        """Start every world's clock, and from here on each new world's."""
        self._make_pace = make_pace
        for world in self.running().values():
            self.start_pace(world)

    def start_pace(self, world: HostedWorld) -> None:
        world.pace = self._make_pace(world)
        self.reschedule(world)

    def note_stopped(self, world: HostedWorld) -> None:
        self.directory.remove(world)
        self.opening.quotas.note_closed(world)
        self.ticking.pop(world, None)
        self.reschedule(world)

    def new_link(self) -> ServerLink:
        return Peer(self).link

    def watch(self) -> None:
        """Call this every WATCH_EVERY_S."""
        now_s = self.now_s()
        for link in [each for each in self.listener.links if each.calm_until_s <= now_s]:
            link.watch(now_s)
        self.overload.watch(now_s)
        self.gate.watch(now_s)
        self.assets.watch()
        for world in [w for w in self.directory.by_code.values() if w.door.has_stood_empty(now_s)]:
            self._close_emptied(world)
        for world in list(itertools.islice(self.sleeping, _SLEEPERS_PER_WATCH)):
            self.sleeping[world] = self.sleeping.pop(world)  # to the back of the queue
            world.pace.look_in()
        if self.recordings is not None:
            self.recordings.watch()
        if self.saver is not None:
            self.saver.poll()

    def _close_emptied(self, world: HostedWorld) -> None:
        if world.engine.stage is not Stage.STOPPING:
            world.was_emptied = True
            world.engine.world.close("the room has closed, since it was empty")
            if self.saver is not None:  # at once, so that no join finds it neither open nor saved
                world.stop(world.engine.room.close_reason)

    def drain(self, *, restarting: bool = False) -> None:
        """Refuse new players, stop every world, and tell every client why."""
        code = CloseCode.RESTARTING if restarting else CloseCode.GOING_AWAY
        reason = "the server is restarting" if restarting else "the server is shutting down"
        self.farewell = Closure(code, reason)
        try:
            for world in list(self.worlds.values()):
                world.stop(reason, code)
            for link in list(self.listener.links):
                link.close(code, reason)
        finally:
            if self.saver is not None:
                self.saver.finish()
