"""Where submitted jobs run: on a real server, and in a simulation."""

import asyncio
import inspect
import multiprocessing
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from typing import Any


class Pools:
    """Threads and subprocesses, started when they are first needed."""

    delay_ticks = 1

    def __init__(self) -> None:
        self._threads = ThreadPoolExecutor(thread_name_prefix="overworld-job")
        self._processes: ProcessPoolExecutor | None = None
        self._unfinished: set[Future[Any]] = set()

    @property
    def is_busy(self) -> bool:
        return bool(self._unfinished)

    def start(self, work: Callable[[], Any], *, in_subprocess: bool) -> Future[Any]:
        future = self._submit(work, in_subprocess)
        self._unfinished.add(future)
        future.add_done_callback(self._unfinished.discard)
        return future

    def _submit(self, work: Callable[[], Any], in_subprocess: bool) -> Future[Any]:
        if inspect.iscoroutinefunction(work):
            return asyncio.run_coroutine_threadsafe(work(), asyncio.get_running_loop())
        if not in_subprocess:
            return self._threads.submit(work)
        if self._processes is not None:
            try:
                return self._processes.submit(work)
            except BrokenExecutor:  # an earlier job killed its process
                self._processes.shutdown(wait=False)
        self._processes = ProcessPoolExecutor(mp_context=multiprocessing.get_context("spawn"))
        return self._processes.submit(work)

    def close(self) -> None:
        """Cancel what can be. A job that a thread or a subprocess has begun runs to its end."""
        for future in self._unfinished.copy():
            future.cancel()
        for pool in (self._threads, self._processes):
            if pool is not None:
                pool.shutdown(wait=False, cancel_futures=True)


class AtOnce:
    """Does each job as it is submitted, so that when its result arrives never depends on speed."""

    delay_ticks = 2

    def start(self, work: Callable[[], Any], *, in_subprocess: bool) -> Future[Any]:
        with ThreadPoolExecutor(1) as thread:  # which may run a loop even if this thread has one
            if inspect.iscoroutinefunction(work):
                return thread.submit(asyncio.run, work())
            return thread.submit(work)
