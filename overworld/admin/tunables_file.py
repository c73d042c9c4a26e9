"""A TOML file of tunables, which is read again whenever it changes."""

import asyncio
import logging
from pathlib import Path
from typing import NamedTuple

from gameplay.engine.tunables import checked_changes
from overworld.failure import Failure
from overworld.server.host import Host
from overworld.server.steering import tune
from overworld.settings import from_file

log = logging.getLogger("overworld")

LOOK_EVERY_S = 0.25


class _Stamp(NamedTuple):
    modified_ns: int
    changed_ns: int
    size: int
    inode: int


class TunablesFile:
    """At the start it gives way to tunables that were set otherwise. After that, each edit wins."""

    def __init__(self, path: Path, host: Host) -> None:
        self._path, self._host = path, host
        self._declared = declared = host.game._blueprint().tunables
        given = checked_changes(declared, host.opening.tunables, host.game.name)
        self._without_file = declared(**given)._values
        self._stamp = self._look()
        self._values = self._read()
        host.opening.tunables = self._values | given

    def _look(self) -> _Stamp | None:
        try:
            facts = self._path.stat()
        except OSError:
            return None
        return _Stamp(facts.st_mtime_ns, facts.st_ctime_ns, facts.st_size, facts.st_ino)

    def _read(self) -> dict[str, object]:
        values: dict[str, object] = {}
        try:
            givens = list(from_file(self._path))
        except Failure as failure:
            raise ValueError(failure.message) from None
        for given in givens:
            *table, name = given.path
            try:
                if table not in ([], ["tunables"]):
                    raise ValueError(f"this file holds tunables, and no [{table[0]}]")
                change = checked_changes(self._declared, {name: given.value}, self._host.game.name)
                if change.keys() & values.keys():
                    raise ValueError(f"{name} is set twice")
            except ValueError as error:
                raise ValueError(f"{given.origin}: {error}") from None
            values |= change
        return values

    async def watch(self) -> None:
        latest = self._stamp
        while True:
            await asyncio.sleep(LOOK_EVERY_S)
            before, latest = latest, self._look()
            if latest == before != self._stamp:  # an editor that is still writing is left to finish
                self._stamp = latest
                self._apply()

    def _apply(self) -> None:
        try:
            if self._stamp is not None and not self._stamp.size:  # as a failed write leaves it
                raise ValueError(f"{self._path} is empty; to undo all its lines, leave a comment")
            values = self._read()
        except ValueError as error:
            self._host.counters["tunings_refused"] += 1
            log.error("No tunable was changed: %s", error)
            return
        before, self._values = self._values, values
        edited = {n: value for n, value in values.items() if n not in before or before[n] != value}
        removed = {name: self._without_file[name] for name in before if name not in values}
        tune(self._host, edited | removed, None)
