"""Serving a recording: an ordinary server, in which each client has a world to itself."""

import logging
import math
from dataclasses import replace
from typing import Any

from gameplay.engine.errors import CommandError, JoinRefused, ReplayError
from gameplay.engine.game import Blueprint, Game
from gameplay.engine.rooms import Rooms
from gameplay.engine.session import Session
from gameplay.engine.stages import Phase
from gameplay.engine.world import World
from netcore.closing import CloseCode
from netcore.limits import Limits
from overworld.replays.blocks import MAX_TICK
from overworld.replays.playhead import PLAYHEAD_EVENT, Playhead
from overworld.replays.replay import Replay
from overworld.server.assembling import serve
from overworld.server.host import Host
from overworld.server.hosted_world import HostedWorld
from overworld.server.peer import Peer
from overworld.server.placing import Placing
from overworld.server.server import Server
from replication.netobjects.schema import Schema
from replication.synctree.fields import MAX_ID, Bool, Data, Float, Int
from replication.synctree.records import Command, Event, Input

log = logging.getLogger("overworld.replays")

MARKERS_PER_PAGE = 200
_MOST_TEXT_CHARS = 256
_FIRST_SESSION_ID = 10**9  # past the recorded ones, so that no client takes an entity for its own
_SLOWEST, _FASTEST = 1 / 16, 16


class Play(Command):
    pass


class Pause(Command):
    pass


class Seek(Command):
    tick = Int(0, MAX_TICK)


class Speed(Command):
    times = Float(_SLOWEST, _FASTEST, default=1)


class Follow(Command):
    id = Data(9)  # not a Ref, since the entity may be out of scope, or at another tick


class Markers(Command):
    start = Int(0, 2**31)


_Told = type(
    PLAYHEAD_EVENT,
    (Event,),
    {name: Int(0, MAX_TICK) for name in ("tick", "first_tick", "last_tick")}
    | {"speed": Float(_SLOWEST, _FASTEST), "paused": Bool(), "following": Data(9)},
)


class _Theatre(Game):
    """It has the recorded types, and runs none of their tasks."""

    def __init__(self, replay: Replay) -> None:
        self._recorded = recorded = replay._archive.header.schema
        super().__init__(
            replay.game,
            size_m=recorded.size_m,
            tick_hz=recorded.tick_hz,
            view_m=min(replay._archive.header.view_m, math.hypot(*recorded.size_m)),
            budget_bytes_per_s=math.inf,
            rewind_s=0,
            rooms=Rooms(empty_s=0),
        )
        self._replay = replay
        self.on_start(self._clear)
        self.on_join(self._seat)
        self.system(Phase.LATE)(self._play)
        for command in (Play, Pause, Seek, Speed, Follow):
            self.on_command(command)(self._steer)
        self.on_command(Markers)(self._list_markers)

    def _blueprint(self) -> Blueprint:
        if self._built is None:
            recorded = self._recorded
            schema = Schema(
                entities=recorded.classes,
                events=(recorded.events | {PLAYHEAD_EVENT: _Told}).values(),
                commands=self._commands,
                input=Input,
                size_m=recorded.size_m,
                tick_hz=recorded.tick_hz,
                tasks=recorded.tasks,
            )
            self._built = replace(super()._blueprint(), schema=schema)
        return self._built

    def _clear(self, world: World) -> None:
        """`world.state` comes from the recording too."""
        world.name = self._replay.world
        world._engine.roster.last_id = _FIRST_SESSION_ID
        for table in world._store.tables:
            world._store.kill(table, table.slots[: table.count].tolist())

    def _seat(self, world: World, session: Session) -> None:
        session.data[Playhead] = Playhead(self._replay._archive, world, session)

    def _play(self, world: World, dt_s: float) -> None:
        for session in world.sessions:
            try:
                if not session.suspended:
                    session.data[Playhead].step()
            except ReplayError as error:
                log.error("%s", error)
                session.kick("the recording is damaged here; the server's log says more")

    def _steer(self, world: World, session: Session, command: Command) -> dict[str, Any]:
        playhead: Playhead = session.data[Playhead]
        if isinstance(command, Seek):
            playhead.jump(command.tick)
        elif isinstance(command, Speed):
            playhead.speed = command.times
        elif isinstance(command, Follow):
            if command.id is not None and not (
                type(command.id) is int and 0 <= command.id <= MAX_ID
            ):
                raise CommandError("Follow takes an entity's id, or none", code="invalid")
            playhead.following = command.id or 0
        else:
            playhead.is_paused = isinstance(command, Pause)
            if not playhead.is_paused and playhead.position == self._replay.last_tick:
                playhead.jump(self._replay.first_tick)
        return playhead.state()

    def _list_markers(self, world: World, session: Session, command: Markers) -> list[Any]:
        page = self._replay.markers[command.start : command.start + MARKERS_PER_PAGE]
        return [each._asdict() | {"text": each.text[:_MOST_TEXT_CHARS]} for each in page]


class _Ushering(Placing):
    def __init__(self, host: Host, recorded_world: str) -> None:
        super().__init__(host)
        self._recorded_world = recorded_world

    def _choose(self, peer: Peer) -> HostedWorld:
        if peer.login.world not in (None, self._recorded_world):
            reason = "this token is for another world than the one that was recorded"
            raise JoinRefused._with(CloseCode.NOT_AUTHENTICATED, reason)
        return self._host.opening.open_room(None, {}, "", False, None)


def serve_replay(replay: Replay, *, watchers: int, **options: Any) -> Server:
    """`options` are those of `serve`. The default world stays empty."""
    _ = replay.markers  # if they are damaged, say so now
    # A world outlasts its watcher by a moment, so there is room for more of them.
    limits = Limits(players=watchers, worlds=2 * watchers + 1, resume_s=10)
    server = serve(_Theatre(replay), limits=limits, **options)
    server._host.placing = _Ushering(server._host, replay.world)
    return server
