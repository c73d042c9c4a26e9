"""When a server saves, and what it says of the outcome."""

import contextlib
import functools
import os
import time
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from gameplay.engine.declaring import positive
from gameplay.engine.errors import SaveError
from gameplay.engine.guard import log
from gameplay.engine.saving.scratch import Scratch
from overworld.saving import ids, loading
from overworld.saving.archive import IDS, Archive, sealed
from overworld.saving.shelf import Closed, Shelf
from overworld.saving.sqlite_store import SqliteStore
from overworld.saving.states import NEXT, Signal, State
from overworld.saving.store import SaveStore
from overworld.saving.writing import Changes, Writer

if TYPE_CHECKING:
    from overworld.server.host import Host

_SOON_S = 5.0  # after a failure, and after a world has closed


@dataclass(frozen=True)
class _Attempt:
    outcome: Future[int]  # for those who asked
    written: Future[int]
    profiles: dict[str, Any]
    closed: dict[str, Closed]
    faults: dict[str, Exception]
    started_s: float


class Saver:
    """With `waits`, as in a simulation, a save is durable when the `poll` that began it ends."""

    def __init__(
        self,
        host: "Host",
        where: object,
        every_s: float = 30.0,
        kept: int = 3,
        *,
        waits: bool = False,
    ) -> None:
        if not isinstance(where, str | os.PathLike | SaveStore):
            raise TypeError(f"save takes a file's path or an ow.SaveStore, not {where!r}")
        if type(kept) is not int or not 2 <= kept <= 100:
            raise ValueError(f"saves_kept is a whole number from 2 to 100, not {kept!r}")
        self._host = host
        self._archive = Archive(where if isinstance(where, SaveStore) else SqliteStore(where))
        self._every_s, self._kept, self._waits = positive(every_s, "save_every_s", 1e9), kept, waits
        self._thread = ThreadPoolExecutor(1, "overworld-save")
        self._state = State.IDLE
        self._next: Future[int] = Future()
        self._attempt: _Attempt | None = None
        self._due_s = host.now_s() + every_s
        self._is_closed = False
        self._scratch = Scratch()
        self._growing: Future[None] | None = None
        self.copy_s = 0.0  # how long the last save kept the ticks waiting

    @contextlib.contextmanager
    def loading(self, named: list[str]) -> Iterator[None]:
        """Open the first worlds inside this. Nothing is written until all of them have loaded."""
        host, archive = self._host, self._archive.open()
        try:
            latest = loading.newest(archive, host.game)
            writer = self._writer = Writer(archive, latest, loading.stamp_of(host.game), self._kept)
            self._ids = ids.ReservedIds(archive.free_id(latest), self._note_ids, host.now_s)
            host.opening.use_ids(self._ids)
            host.profiles.read = lambda account: loading.read_profile(
                archive, writer.latest, host.game, account
            )
            self.shelf = host.directory.stored = Shelf(
                host, archive, writer, lambda e: loading.refusal(archive, writer.latest.number, e)
            )
            self.shelf.closed_one = self._save_soon
            yield
            self.shelf.reopen_all(named)
            if (error := self._ids.settle(ids.BLOCK).exception()) is not None:
                raise SaveError(f"cannot write {archive.store}: {error}")
        except BaseException:
            self.close()
            raise
        if self._waits:
            writer.hurry.set()
        if latest.number:
            log.info("Loaded save %d of %s, from %s.", latest.number, archive.store, latest.when)
        self._due_s = host.now_s() + self._every_s

    def _note_ids(self, limit: int) -> Future[None]:
        return self._thread.submit(self._archive.store.commit, IDS, sealed(limit))

    def request(self) -> Future[int]:
        """Ask for a save of the world as it is from now on. The result is that save's number."""
        if self._is_closed:
            raise SaveError("the server has stopped")
        self._state = NEXT[self._state, Signal.ASKED]
        self._host.from_any_thread(self.poll)
        return self._next

    def _save_soon(self) -> None:
        self._due_s = min(self._due_s, self._host.now_s() + _SOON_S)

    def poll(self) -> None:
        """Take whichever steps are due. Call this between ticks."""
        if self._attempt is not None and self._attempt.written.done():
            self._end(self._attempt)
        if self._is_closed:
            return
        if self._state is State.IDLE and self._host.now_s() >= self._due_s:
            self._state = NEXT[self._state, Signal.ASKED]
        if self._state is State.WANTED and (self._waits or self._has_scratch()):
            attempt = self._attempt = self._begin()
            if self._waits:
                self._end(attempt)
            else:
                attempt.written.add_done_callback(self._poll_soon)

    def _poll_soon(self, _done: object) -> None:
        self._host.from_any_thread(self.poll)

    def _has_scratch(self) -> bool:
        worlds = self._host.worlds.values()
        tables = (table for world in worlds for table in world.engine.store.tables)
        if self._growing is None and (size := self._scratch.shortfall(tables)):
            self._growing = self._thread.submit(self._scratch.grow, size)
            self._growing.add_done_callback(self._poll_soon)
        return self._growing is None or self._growing.done()

    def _begin(self) -> _Attempt:
        host, started_s = self._host, time.perf_counter()
        self._scratch.reset()
        self._growing = None
        worlds, faults = self.shelf.copy_all(self._scratch)
        changed, host.profiles.changed = host.profiles.changed, {}
        profiles = {account: (each, each._values.copy()) for account, each in changed.items()}
        write = functools.partial(self._writer.write, Changes(worlds, profiles, self._ids.next))
        outcome, self._next = self._next, Future()
        self._state = NEXT[self._state, Signal.COPIED]
        self._due_s = host.now_s() + self._every_s
        self.copy_s = time.perf_counter() - started_s
        closed = {name: each for name, each in self.shelf.closed.items() if name not in faults}
        return _Attempt(outcome, self._thread.submit(write), changed, closed, faults, started_s)

    def _end(self, attempt: _Attempt) -> None:
        host, store = self._host, self._archive.store
        cause = attempt.written.exception()
        self._attempt, self._state = None, NEXT[self._state, Signal.ENDED]
        if cause is not None:
            host.profiles.changed |= attempt.profiles
            last = self._writer.latest.number
            intact = f"Save {last} is intact" if last else "There is no earlier save"
            self._fail(attempt, f"could not save to {store}: {cause}. {intact}.", cause)
            return
        for name, closed in attempt.closed.items():
            if self.shelf.closed.get(name) is closed:
                del self.shelf.closed[name]
        for name, fault in attempt.faults.items():
            problem = f"could not save world {name!r} to {store}: {fault}. It stays as last saved."
            self._fail(attempt, problem, fault.__cause__ or fault)
            return
        if self._waits and not self._is_closed:  # so that a run that loads this gives the same ids
            wait([self._ids.settle(0)])
        number, took_s = attempt.written.result(), time.perf_counter() - attempt.started_s
        host.counters["saves"] += 1
        host.counters["save_bytes"] += self._writer.bytes_written
        log.debug("Save %d of %s is durable, after %.0f ms.", number, store, took_s * 1000)
        attempt.outcome.set_result(number)

    def _fail(self, attempt: _Attempt, problem: str, cause: BaseException | None) -> None:
        self._host.counters["saves_failed"] += 1
        self._save_soon()
        log.error("SAVE FAILED: %s", problem, exc_info=cause if attempt.faults else None)
        error = SaveError(problem)
        error.__cause__ = cause
        attempt.outcome.set_exception(error)

    def finish(self) -> None:
        """Once the worlds have stopped, write the last save, and give up the store."""
        if self._is_closed:
            return
        self._is_closed = True
        self._writer.hurry.set()
        try:
            if self._attempt is not None:
                self._end(self._attempt)
            if self._growing is not None:
                wait([self._growing])
            self._state = NEXT[self._state, Signal.ASKED]
            self._end(last := self._begin())
            log.info("Saved as save %d of %s.", last.outcome.result(), self._archive.store)
            wait([self._ids.settle(0)])
        finally:
            self.close()

    def close(self) -> None:
        self._is_closed = True
        self._thread.shutdown()
        self._archive.store.close()
