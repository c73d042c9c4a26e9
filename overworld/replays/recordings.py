"""Which of a host's worlds are recorded, and to which files."""

import asyncio
import contextlib
import logging
import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from gameplay.engine.errors import ReplayError
from overworld.replays.destination import Destination
from overworld.replays.header import Header
from overworld.replays.recorder import Recorder
from overworld.replays.spool import Spool, ThreadSpool
from overworld.replays.warmup import compile_kernels

if TYPE_CHECKING:
    from overworld.server.hosted_world import HostedWorld

log = logging.getLogger("overworld.replays")

WORLD = "{world}"
_CLOSE_S = 10.0


class Recordings:
    def __init__(self, path: str | os.PathLike[str], *, is_private: bool, off_tick: bool) -> None:
        if not isinstance(path, str | os.PathLike):
            raise TypeError(f"record takes the path of a file, not {path!r}")
        self.first_path: Path | None = None
        self._path = Path(path).expanduser().absolute()
        self._is_private = is_private
        self._spool = ThreadSpool() if off_tick else Spool()
        self._header: Header | None = None
        self._running: list[Recorder] = []

    @contextlib.contextmanager
    def starting(self, world: "HostedWorld") -> Iterator[None]:
        """Around a world's start: its marks are heard, and one that fails leaves no file."""
        engine, is_default = world.engine, world.serial == 0
        if not (is_default or WORLD in self._path.name):
            yield
            return
        compile_kernels()
        name = engine.world.name
        path = self._path.parent / self._path.name.replace(WORLD, name)
        self._header = self._header or Header.of(engine.game, name, is_private=self._is_private)
        header = self._header.for_world(name)
        destination = Destination(path, header, self._spool, engine.counters)
        recorder = world.recorder = Recorder(engine, header, destination)
        yield
        if is_default:
            self._open_now(destination)
        self._running.append(recorder)
        recorder.capture()
        destination.reel.flush()

    def _open_now(self, destination: Destination) -> None:
        """The other files are made off the tick. This one can stop a server with a wrong path."""
        path = destination.path
        try:
            if WORLD in str(path.parent):
                raise ReplayError(f"cannot record to {path}: {WORLD} goes in the file's own name")
            if path.is_dir():
                raise ReplayError(f"cannot record to {path}: it is a folder, so add a file's name")
            destination.open()
        except OSError as error:
            raise ReplayError(f"cannot record to {path}: {error.strerror}") from None
        self.first_path = destination.path

    def watch(self) -> None:
        self._running = [recorder for recorder in self._running if not recorder.is_closed]
        for recorder in self._running:
            recorder.look_in()

    async def finish(self) -> None:
        """End every recording, and wait until it is written."""
        for recorder in self._running:
            recorder.close()
        if not await asyncio.to_thread(self._spool.close, _CLOSE_S):
            log.error("The disk has not taken the end of a recording after %g s", _CLOSE_S)
