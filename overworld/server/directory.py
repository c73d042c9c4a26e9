"""A server's worlds, by name, by code and by their options."""

import re
from collections.abc import Iterator, Mapping
from random import Random
from typing import TYPE_CHECKING, Any

from gameplay.engine.errors import JoinRefused
from gameplay.engine.stages import Stage
from netcore.closing import CloseCode
from netcore.handshake import MAX_WORLD_CHARS
from overworld.server.stored import Stored
from replication.naming import unknown

if TYPE_CHECKING:
    from overworld.server.hosted_world import HostedWorld

CODE_CHARS = 6
CODE_ALPHABET = "ACDEFHJKMNPQRTUVWXY34679"  # none that can be taken for another
_MOST_WORLDS_TO_SUGGEST = 12
_WORLD_NAME = re.compile(rf"[\w.-]{{1,{MAX_WORLD_CHARS}}}")


def name_for(code: str) -> str:
    return f"room-{code.lower()}"


class Directory:
    """The default world is the first, and keeps its place in `worlds` after it stops."""

    def __init__(self, random: Random) -> None:
        self.worlds: dict[str, HostedWorld] = {}
        self.by_code: dict[str, HostedWorld] = {}  # those that run, the oldest first
        self.stored = Stored()
        self.default = ""  # its name
        self._random = random

    def new_code(self) -> str:
        while True:
            code = "".join(self._random.choices(CODE_ALPHABET, k=CODE_CHARS))
            is_stored = self.stored.name_of(code) or self.stored.code_of(name_for(code))
            if not (code in self.by_code or name_for(code) in self.worlds or is_stored):
                return code

    def check_free(self, name: str) -> None:
        if not isinstance(name, str) or not _WORLD_NAME.fullmatch(name):
            raise ValueError(
                f"a world's name is 1 to {MAX_WORLD_CHARS} letters, digits, '_', '.' or '-', "
                f"not {name!r}"
            )
        if name in self.worlds and not self.worlds[name].has_stopped:
            raise ValueError(f"there is a world named {name!r} already")

    def add(self, world: "HostedWorld") -> None:
        room = world.engine.room
        self.default = self.default or room.name
        self.worlds[room.name] = self.by_code[room.code] = world

    def remove(self, world: "HostedWorld") -> None:
        del self.by_code[world.engine.room.code]
        if world.engine.room.name != self.default:
            del self.worlds[world.engine.room.name]

    def named(self, name: str, address: str | None = None) -> "HostedWorld":
        if (world := self.worlds.get(name)) is not None and not world.has_stopped:
            return world
        if (world := self.stored.reopen(name, address)) is not None:
            return world
        if len(self.by_code) > _MOST_WORLDS_TO_SUGGEST:  # comparing them all would delay the tick
            problem = f"This server has no world {name[:MAX_WORLD_CHARS]!r}."
        else:
            rooms = (world.engine.room for world in self.by_code.values())
            known = [room.name for room in rooms if room.listed]  # an unlisted name holds a code
            problem = unknown("This server", "world", name, known)
        raise JoinRefused._with(CloseCode.UNKNOWN_WORLD, problem)

    def name_of(self, code: str) -> str | None:
        """Of a world that runs or is saved. This opens nothing."""
        key = re.sub(r"[\s-]", "", code).upper()
        world = self.by_code.get(key)
        return self.stored.name_of(key) if world is None else world.engine.room.name

    def coded(self, code: str, address: str | None) -> "HostedWorld":
        name = self.name_of(code)
        world = self.worlds.get(name or "")
        if world is None or world.has_stopped:
            world = self.stored.reopen(name, address)
        if world is None:
            raise JoinRefused._with(CloseCode.UNKNOWN_WORLD, f"No room has the code {code!r}.")
        return world

    def matching(self, options: Mapping[str, Any]) -> Iterator["HostedWorld"]:
        for world in self.by_code.values():
            if world.engine.room.matches(options) and world.engine.stage is not Stage.STOPPING:
                yield world
