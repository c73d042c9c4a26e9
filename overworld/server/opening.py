"""Starting a world, for the operator, for the game or for a client."""

import functools
import itertools
import zlib
from collections.abc import Callable, Mapping
from contextlib import nullcontext
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from gameplay.engine.engine import Engine
from gameplay.engine.errors import JoinRefused, ReplayError, SaveError
from gameplay.engine.guard import log
from gameplay.engine.rooms import Room
from gameplay.engine.spawning import Ids
from gameplay.engine.surroundings import Surroundings
from gameplay.engine.tunables import Tunables, make_tunables
from netcore.closing import CloseCode
from overworld.server.directory import name_for
from overworld.server.hosted_world import HostedWorld
from overworld.server.quotas import Quotas

if TYPE_CHECKING:
    from overworld.server.host import Host


class Opening:
    def __init__(
        self,
        host: "Host",
        around: Surroundings,
        tunables: Mapping[str, object],
        on_game_error: Callable[[Exception], None] | None,
    ) -> None:
        self.quotas = Quotas(host.limits, host.now_s)
        self._host = host
        self._around = around
        self.tunables = tunables
        self.on_game_error = on_game_error
        self.make_world: Callable[[Host, Engine, int], HostedWorld] = HostedWorld
        self._serials = itertools.count()

    def use_ids(self, ids: Ids) -> None:
        self._around = replace(self._around, ids=ids)

    def tunables_with(self, own: Mapping[str, object]) -> Tunables:
        game = self._host.game
        return make_tunables(game._blueprint().tunables, {**self.tunables, **own}, game.name)

    def open_world(
        self,
        name: str | None,
        tunables: Mapping[str, object],
        options: Mapping[str, Any],
        **settings: Any,
    ) -> HostedWorld:
        """An error in `on_start` is raised from here, and leaves no trace of the world."""
        host = self._host
        game, code = host.game, host.directory.new_code()
        host.directory.check_free(name := name_for(code) if name is None else name)
        if len(host.directory.by_code) >= host.limits.worlds:
            raise ValueError(self._too_many_worlds())
        stored = host.directory.stored
        code, tunables = stored.code_of(name) or code, {**stored.tunables_of(name), **tunables}
        values = self.tunables_with(tunables)
        room = Room(name, game.rooms.options(**options), game.rooms.seats, code, **settings)
        # The first world has the server's seed. The others differ from it and from each other.
        serial = next(self._serials)
        seed = host.seed + (zlib.crc32(name.encode()) << 64 if serial else 0)
        if "empty_s" in settings:  # or a room that reopens under its name would deal the same cards
            seed += serial << 96
        engine = Engine(game, name, seed, values, self._around, room)
        world = self.make_world(host, engine, serial)
        world.engine.guard.on_error = self.on_game_error
        world.engine.guard.on_logged = functools.partial(host.on_crash, world.engine)
        host.directory.add(world)
        try:
            with host.recordings.starting(world) if host.recordings else nullcontext():
                stored.start(world.engine, tunables, is_room="empty_s" in settings)
        except BaseException as error:
            is_refusal = isinstance(error, JoinRefused | ReplayError | SaveError)
            if isinstance(error, Exception) and not is_refusal:
                host.on_crash(world.engine, "the world's start", error)
            world.has_stopped = True
            host.directory.remove(world)
            raise
        host.start_pace(world)
        return world

    def _too_many_worlds(self) -> str:
        return f"a server hosts at most {self._host.limits.worlds} worlds (the limit `worlds`)"

    def open_room(
        self,
        name: str | None,
        options: Mapping[str, Any],
        label: str,
        listed: bool,
        address: str | None,
    ) -> HostedWorld:
        """A world that a client or the game asks for. What goes wrong in it is only a refusal.

        It counts against the `address` of the client that brought it about.
        """
        host = self._host
        if host.farewell is not None:
            raise JoinRefused._with(CloseCode(host.farewell.code), host.farewell.reason)
        if len(host.directory.by_code) >= host.limits.worlds:
            raise JoinRefused._with(CloseCode.TOO_MANY_ROOMS, self._too_many_worlds())
        if name is not None:
            host.directory.check_free(name)
        host.directory.stored.check_room(name)
        if address is not None:
            self.quotas.charge(address)
        empty_s = host.game.rooms.empty_s
        try:
            world = self.open_world(name, {}, options, label=label, listed=listed, empty_s=empty_s)
        except JoinRefused:
            raise
        except Exception as error:
            host.counters["game_errors"] += 1
            if self.on_game_error is not None:
                self.on_game_error(error)
            elif (more := host.throttle.passes(("on_start", type(error)))) is not None:
                log.exception("A room failed to start%s", more)
            reason = "the room failed to start; the server's log says why"
            raise JoinRefused._with(CloseCode.SERVER_ERROR, reason) from None
        if address is not None:
            self.quotas.note_opened(world, address)
        host.counters["rooms_opened"] += 1
        return world
