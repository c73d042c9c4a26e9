"""A child process that answers its parent's requests, one at a time, while its event loop runs."""

import asyncio
import contextlib
import multiprocessing
import os
import signal
import sys
from collections.abc import Callable, Coroutine
from typing import Any

from netcore import eventloop
from overworld.admin.logs import start_logging
from overworld.failure import FAILED, Failure

_START_S = 300.0  # the first answer may wait for the kernels to compile
_ANSWER_S = 60.0
_EXIT_S = 10.0


class Parent:
    """The child's end of the pipe."""

    def __init__(self, pipe: Any) -> None:
        self._pipe = pipe

    def answer(self, value: object) -> None:
        with contextlib.suppress(OSError):  # the next request will show that the parent is gone
            self._pipe.send(value)

    async def request(self) -> Any:
        """The next request, or None when it is time to stop."""
        try:
            return await asyncio.to_thread(self._pipe.recv)
        except (EOFError, OSError):
            return None


Work = Callable[..., Coroutine[Any, Any, None]]


def pin_to(cores: list[int]) -> None:
    if cores and sys.platform == "linux":
        os.sched_setaffinity(0, cores)


def _main(pipe: Any, log_level: str, work: Work, arguments: tuple[object, ...]) -> None:
    os.dup2(2, 1)  # what a game or a bot prints must not land in the parent's JSON
    start_logging(log_level)
    parent = Parent(pipe)
    try:
        eventloop.run(work(parent, *arguments))
    except Failure as failure:
        parent.answer(failure)


class Child:
    """The parent's end. Leaving the `with` block ends the process."""

    def __init__(self, name: str, log_level: str, work: Work, *arguments: object) -> None:
        context = multiprocessing.get_context("spawn")
        self._name = name
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(target=_main, args=(theirs, log_level, work, arguments))
        # Ctrl-C is for the parent to act on, and the child inherits this.
        interrupt = signal.signal(signal.SIGINT, signal.SIG_IGN)
        try:
            self._process.start()
        finally:
            signal.signal(signal.SIGINT, interrupt)
        self._patience_s = _START_S
        theirs.close()

    def __enter__(self) -> "Child":
        return self

    def __exit__(self, *_exception: object) -> None:
        self._pipe.close()
        try:
            self._process.join(_EXIT_S)
        finally:  # a second Ctrl-C must not leave it behind
            self._process.kill()
            self._process.join()

    def ask(self, request: object) -> None:
        with contextlib.suppress(OSError):  # `answer` will say that it is gone
            self._pipe.send(request)

    def answer(self) -> Any:
        try:
            if not self._pipe.poll(self._patience_s):
                raise Failure(
                    f"{self._name} did not answer for {self._patience_s:g} s. Look for a loop that "
                    "never ends in the game, or one that never awaits in a bot.",
                    FAILED,
                )
            value, self._patience_s = self._pipe.recv(), _ANSWER_S
        except (EOFError, OSError):
            self._process.join(_EXIT_S)
            status = self._process.exitcode
            raise Failure(f"{self._name} ended early, with status {status}", FAILED) from None
        if isinstance(value, Failure):
            raise value
        return value
