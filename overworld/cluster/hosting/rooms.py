"""The cluster's rooms. Each shard tells the others of its own whenever they change."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, cast

from gameplay.engine.rooms import Room
from gameplay.engine.stages import Stage
from overworld.cluster.brokers.packing import Packet

if TYPE_CHECKING:
    from overworld.cluster.hosting.worlds import ShardWorld
    from overworld.cluster.shard import Shard

Listed = tuple[int, int, Room]  # its place in the list, its shard, and itself

_LOOK_EVERY_S = 0.25
_TELL_ALL_EVERY_S = 5.0


class Rooms:
    def __init__(self, shard: "Shard") -> None:
        self._shard = shard
        self._theirs: dict[int, dict[str, Listed]] = {}  # by shard and name
        self._told: dict[str, Any] = {}
        self._looked_s = self._told_all_s = -math.inf

    def hurry(self, *, tells_all: bool = False) -> None:
        self._looked_s = -math.inf
        if tells_all:
            self._told_all_s = -math.inf

    def _own(self) -> list[Listed]:
        worlds = cast("list[ShardWorld]", self._shard.host.directory.by_code.values())
        return [
            (
                each.order,
                self._shard.number,
                replace(each.engine.room, players=each.door.seats_taken),
            )
            for each in worlds
            if each.engine.stage is not Stage.STOPPING
        ]

    def poll(self) -> None:
        shard = self._shard
        if (now_s := shard.now_s()) - self._looked_s < _LOOK_EVERY_S:
            return
        self._looked_s, is_all = now_s, now_s - self._told_all_s >= _TELL_ALL_EVERY_S
        rooms: dict[str, Any] = {}
        for world in cast("list[ShardWorld]", shard.host.directory.by_code.values()):
            room = world.engine.room
            rooms[room.name] = (
                *(world.order, room.plain_options, room.seats, room.code, room.label),
                *(room.listed, room.locked, world.door.seats_taken, room.spectators),
            )
        news: dict[str, Any] = {
            name: each for name, each in rooms.items() if is_all or self._told.get(name) != each
        }
        news |= dict.fromkeys(sorted(self._told.keys() - rooms.keys()))
        if news or is_all:
            shard.send(None, Packet.ROOMS, is_all, news)
        self._told, self._told_all_s = rooms, now_s if is_all else self._told_all_s

    def receive(self, sender: int, is_all: bool, news: Mapping[str, Any]) -> None:
        rooms = self._theirs[sender] = {} if is_all else self._theirs.get(sender, {})
        for name, told in news.items():
            if told is None:
                rooms.pop(name, None)
                continue
            order, options, seats, code, label, listed, locked, players, spectators = told
            options = self._shard.host.game.rooms.options(**options)
            room = Room(name, options, seats, code, label, listed, locked)
            room.players, room.spectators = players, spectators
            rooms[name] = order, sender, room

    def _elsewhere(self) -> list[dict[str, Listed]]:
        """A dead shard's are listed until it is inherited from."""
        for shard in self._theirs.keys() - self._shard.members.all.keys():
            del self._theirs[shard]
        return list(self._theirs.values())

    def named(self, name: str) -> tuple[int, Room] | None:
        """One on another shard."""
        return next((rooms[name][1:] for rooms in self._elsewhere() if name in rooms), None)

    def name_of(self, code: str) -> str | None:
        found = (each[2] for rooms in self._elsewhere() for each in rooms.values())
        return next((room.name for room in found if room.code == code), None)

    def matching(self, where: Mapping[str, Any]) -> list[Listed]:
        """The oldest first. The parts of a world that is split count as one."""
        found: dict[str, Listed] = {}
        for listed in (*self._own(), *(e for rooms in self._elsewhere() for e in rooms.values())):
            if (room := listed[2]).matches(where):
                if room.name not in found:
                    found[room.name] = listed
                elif room.name == self._shard.split_name:  # whose first is a copy of this shard's
                    found[room.name][2].players += room.players
                    found[room.name][2].spectators += room.spectators
        return sorted(found.values(), key=lambda listed: listed[0])
