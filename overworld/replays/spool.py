"""The thread that compresses and writes, and the bounded queue in front of it."""

import logging
import queue
import threading
from collections.abc import Callable

log = logging.getLogger("overworld.replays")

MAX_WAITING_BYTES = 64 << 20
_JOB_BYTES = 1024  # what a job counts for on top of its own, so that small ones are bounded too


class Spool:
    """This one does each job at once, as a simulation needs."""

    def offer(self, job: Callable[[], None], size_bytes: int) -> bool:
        """False if there is no room for it."""
        self.put(job)
        return True

    def put(self, job: Callable[[], None]) -> None:
        """For the end of a recording, which is never turned away."""
        job()

    def close(self, wait_s: float) -> bool:
        """False if work was still waiting after `wait_s`."""
        return True


class ThreadSpool(Spool):
    """zstandard and the file's calls release the GIL, so they do not hold up a tick."""

    def __init__(self) -> None:
        self._jobs: queue.SimpleQueue[tuple[Callable[[], None], int] | None] = queue.SimpleQueue()
        self._offered_bytes = self._done_bytes = 0  # each is written by one thread only
        self._thread = threading.Thread(target=self._work, name="overworld-recorder", daemon=True)

    def offer(self, job: Callable[[], None], size_bytes: int) -> bool:
        waiting = self._offered_bytes - self._done_bytes
        if waiting and waiting + size_bytes > MAX_WAITING_BYTES:
            return False
        self._add(job, size_bytes + _JOB_BYTES)
        return True

    def put(self, job: Callable[[], None]) -> None:
        self._add(job, _JOB_BYTES)

    def _add(self, job: Callable[[], None], size_bytes: int) -> None:
        if self._thread.ident is None:
            self._thread.start()
        self._offered_bytes += size_bytes
        self._jobs.put((job, size_bytes))

    def _work(self) -> None:
        while (waiting := self._jobs.get()) is not None:
            try:
                waiting[0]()
            except Exception:
                log.exception("A recording could not be written")
            self._done_bytes += waiting[1]

    def close(self, wait_s: float) -> bool:
        self._jobs.put(None)
        if self._thread.is_alive():
            self._thread.join(wait_s)
        return not self._thread.is_alive()
