"""A copy of every world and profile as they were at one moment, made a slice at a time."""

import functools
import time
from dataclasses import dataclass
from typing import Any

from gameplay.engine.engine import Engine
from gameplay.engine.profiles import Profile
from gameplay.engine.saving.capturing import WorldCopy, capture
from gameplay.engine.saving.scratch import Scratch
from overworld.server.hosted_world import HostedWorld


@dataclass(frozen=True, eq=False)
class Source:
    """A world to save. One that has stopped has no `world`, and one to forget has no `engine`."""

    about: dict[str, Any]
    engine: Engine | None
    world: HostedWorld | None = None


class Moment:
    """A world that is about to change is copied first, out of its turn. So a server with many
    worlds goes on ticking between the slices, and the copy is still of one moment.
    """

    def __init__(
        self, sources: dict[str, Source], profiles: dict[str, Profile], scratch: Scratch
    ) -> None:
        self.sources = sources
        self.profiles = {name: (each, each._values.copy()) for name, each in profiles.items()}
        self.worlds: dict[str, tuple[dict[str, Any], WorldCopy] | None] = dict.fromkeys(sources)
        self.faults: dict[str, Exception] = {}
        self._waiting = dict(sources)
        self._scratch = scratch
        for name, source in sources.items():
            if source.world is not None:
                source.world.before_change = functools.partial(self._copy, name)

    def advance(self, until_s: float) -> bool:
        """Copy one world, and more until that time. True once all have been."""
        for name in list(self._waiting):
            if name in self._waiting:
                self._copy(name)
            if time.perf_counter() >= until_s:
                break
        return not self._waiting

    def _copy(self, name: str) -> None:
        source = self._waiting.pop(name)
        if source.world is not None:
            source.world.before_change = None
        if source.engine is not None:
            try:
                copy = capture(source.engine, self._scratch, has_stopped=source.world is None)
                self.worlds[name] = source.about | {"tick": copy.facts["tick"]}, copy
            except Exception as error:
                self.faults[name] = error
                del self.worlds[name]
