"""When a server saves, and what it says of the outcome."""

import contextlib
import math
import os
import time
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import TYPE_CHECKING, Any

from gameplay.engine.declaring import positive
from gameplay.engine.errors import SaveError
from gameplay.engine.guard import log
from gameplay.engine.saving.scratch import Scratch
from overworld.saving import ids, loading
from overworld.saving.archive import IDS, Archive, sealed
from overworld.saving.moment import Moment
from overworld.saving.shelf import Shelf
from overworld.saving.sqlite_store import SqliteStore
from overworld.saving.states import NEXT, Signal, State
from overworld.saving.store import SaveStore
from overworld.saving.writing import Writer

if TYPE_CHECKING:
    from overworld.server.host import Host

_SOON_S = 5.0  # after a failure, and after a world has closed
_SLICE_S = 0.002


class Saver:
    """With `waits`, as in a simulation, a save is durable when the `poll` that began it ends."""

    _moment: Moment
    _outcome: Future[int]  # for those who asked for the save that is being made
    _work: Future[Any]  # what the thread is doing for it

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
        self.copy_s = 0.0  # the longest that the latest save kept the ticks waiting
        self._host = host
        self._archive = Archive(where if isinstance(where, SaveStore) else SqliteStore(where))
        self._every_s = positive(every_s, "save_every_s", 1e9)
        self._kept, self._waits = kept, waits
        self._thread = ThreadPoolExecutor(1, "overworld-save")
        self._scratch = Scratch()
        self._state = State.IDLE
        self._next: Future[int] = Future()
        self._due_s = math.inf
        self._is_closed = self._will_poll = False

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
            self._shelf = host.directory.stored = Shelf(host, archive, writer, self._save_soon)
            yield
            self._shelf.reopen_all(named)
            if (error := self._ids.settle(ids.BLOCK).exception()) is not None:
                raise SaveError(f"cannot write {archive.store}: {error}")
        except BaseException:
            self.close()
            raise
        if self._waits:
            writer.hurry.set()
        if latest.number:
            log.info("Loaded save %d of %s, from %s.", latest.number, archive.store, latest.when)
        self._due_s = min(self._due_s, host.now_s() + self._every_s)

    def _note_ids(self, limit: int) -> Future[None]:
        return self._thread.submit(self._archive.store.commit, IDS, sealed(limit))

    def request(self) -> Future[int]:
        """Ask for a save of the worlds as they are from now on. The result is its number."""
        if self._is_closed:
            raise SaveError("the server has stopped")
        self._due_s = -math.inf
        self._poll_soon()
        return self._next

    def _save_soon(self) -> None:
        self._due_s = min(self._due_s, self._host.now_s() + _SOON_S)

    def _poll_soon(self, _done: object = None) -> None:
        if not self._will_poll:  # or many requests would run as many slices back to back
            self._will_poll = True
            self._host.from_any_thread(self.poll)

    def poll(self) -> None:
        """Take whichever steps are due. Call this between ticks."""
        self._will_poll = False
        if not self._is_closed:
            self._advance(waits=self._waits)

    def _advance(self, *, waits: bool) -> None:
        host, started_s = self._host, time.perf_counter()
        if self._state is State.IDLE and host.now_s() >= self._due_s:
            tables = (table for each in host.worlds.values() for table in each.engine.store.tables)
            self._hand_to_thread(self._scratch.prepare, self._scratch.shortfall(tables))
            self._state, self.copy_s = NEXT[self._state, Signal.WANTED], 0.0
        if self._state is State.PREPARING and (wait([self._work]) if waits else self._work.done()):
            changed, host.profiles.changed = host.profiles.changed, {}
            self._moment = Moment(self._shelf.sources(), changed, self._scratch)
            self._outcome, self._next = self._next, Future()
            self._due_s = host.now_s() + self._every_s
            self._state = NEXT[self._state, Signal.PREPARED]
        if self._state is State.COPYING:
            if self._moment.advance(math.inf if waits else started_s + _SLICE_S):
                self._hand_to_thread(self._writer.write, self._moment, self._ids.next)
                self._state = NEXT[self._state, Signal.COPIED]
            else:
                self._poll_soon()
            self.copy_s = max(self.copy_s, time.perf_counter() - started_s)
        if self._state is State.WRITING and (wait([self._work]) if waits else self._work.done()):
            self._state = NEXT[self._state, Signal.ENDED]
            self._end(self._moment, self._work.exception())
            del self._moment
            self._poll_soon()

    def _hand_to_thread(self, function: Any, *arguments: object) -> None:
        self._work = self._thread.submit(function, *arguments)
        self._work.add_done_callback(self._poll_soon)

    def _end(self, moment: Moment, cause: BaseException | None) -> None:
        host, store, number = self._host, self._archive.store, self._writer.latest.number
        if cause is not None:
            host.profiles.changed |= {name: each for name, (each, _) in moment.profiles.items()}
            intact = f"Save {number} is intact" if number else "There is no earlier save"
            self._fail(f"could not save to {store}: {cause}. {intact}.", cause, is_traced=False)
            return
        self._shelf.note_saved(moment)
        for name, fault in moment.faults.items():
            problem = f"could not save world {name!r} to {store}: {fault}. It stays as last saved."
            self._fail(problem, fault.__cause__ or fault, is_traced=True)
            return
        if self._waits:  # so that a run that loads this save gives the same ids
            wait([self._ids.settle(0)])
        host.counters["saves"] += 1
        host.counters["save_bytes"] += self._writer.bytes_written
        log.debug("Save %d of %s is durable.", number, store)
        self._outcome.set_result(number)

    def _fail(self, problem: str, cause: BaseException, *, is_traced: bool) -> None:
        self._host.counters["saves_failed"] += 1
        self._save_soon()
        log.error("SAVE FAILED: %s", problem, exc_info=cause if is_traced else None)
        error = SaveError(problem)
        error.__cause__ = cause
        self._outcome.set_exception(error)

    def finish(self) -> None:
        """Once the worlds have stopped, write the last save, and give up the store."""
        if self._is_closed:
            return
        self._is_closed = True
        self._writer.hurry.set()
        try:
            if self._state in (State.COPYING, State.WRITING):
                self._advance(waits=True)
            self._due_s = -math.inf
            self._advance(waits=True)
            log.info("Saved as save %d of %s.", self._outcome.result(), self._archive.store)
            wait([self._ids.settle(0)])
        finally:
            self.close()

    def close(self) -> None:
        self._is_closed = True
        self._thread.shutdown()
        self._archive.store.close()
