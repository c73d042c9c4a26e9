"""Running a game's `on_login` hooks beside the tick, each login with a deadline."""

import asyncio
import functools
import inspect
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from gameplay.engine.login import Login

Hook = Callable[[Login], Any]
Done = Callable[[BaseException | None], None]  # given what the hooks raised


class TooSlow(Exception):
    """The hooks outlasted `login_s`."""


class HookRunner:
    """A plain function gets a thread, since it may block. A thread cannot be stopped, so it counts
    as pending until it returns.
    """

    def __init__(self, hooks: Sequence[Hook], deadline_s: float) -> None:
        self._hooks = hooks
        self._deadline_s = deadline_s
        self._tasks: dict[Login, asyncio.Task[BaseException | None]] = {}
        self._threads: set[Login] = set()

    @property
    def pending(self) -> int:
        return len(self._tasks.keys() | self._threads.copy())

    def start(self, login: Login, done: Done) -> None:
        def finish(task: asyncio.Task[BaseException | None]) -> None:
            del self._tasks[login]
            done(asyncio.CancelledError() if task.cancelled() else task.result())

        self._tasks[login] = asyncio.get_running_loop().create_task(self._outcome(login))
        self._tasks[login].add_done_callback(finish)

    def run_now(self, login: Login, done: Done) -> None:
        """For virtual time, which stands still meanwhile. The caller may have a loop running."""
        with ThreadPoolExecutor(1) as pool:
            outcome = pool.submit(asyncio.run, self._outcome(login)).result()
        done(outcome)

    def cancel(self, login: Login) -> None:
        if login in self._tasks:
            self._tasks[login].cancel()

    async def _outcome(self, login: Login) -> BaseException | None:
        deadline = asyncio.timeout(self._deadline_s)
        try:
            async with deadline:
                for hook in self._hooks:
                    is_async = inspect.iscoroutinefunction(hook)
                    result = hook(login) if is_async else await self._on_a_thread(hook, login)
                    if inspect.isawaitable(result):
                        result = await result
                    if result is not None:  # or `return False` would let everyone in
                        raise TypeError(
                            "an on_login hook returns nothing; it refuses with ow.JoinRefused"
                        )
        except Exception as error:
            return TooSlow() if deadline.expired() else error
        return TooSlow() if deadline.expired() else None

    def _on_a_thread(self, hook: Hook, login: Login) -> asyncio.Future[Any]:
        outcome: Future[Any] = Future()
        outcome.set_running_or_notify_cancel()

        def run() -> None:
            try:
                settle = functools.partial(outcome.set_result, hook(login))
            except BaseException as error:  # or a `sys.exit()` would keep its place for good
                failure = error if isinstance(error, Exception) else RuntimeError(repr(error))
                settle = functools.partial(outcome.set_exception, failure)
            self._threads.discard(login)
            settle()

        self._threads.add(login)
        # A daemon, so that a hook that hangs does not keep the process from ending.
        threading.Thread(target=run, name="overworld-login", daemon=True).start()
        return asyncio.wrap_future(outcome)
