"""The supervisor's handle on the process that runs one version of the game."""

import contextlib
import io
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from overworld.cli.reloading.messages import Load, Order

_EXIT_S = 3.0  # from giving the port up to being killed


@dataclass(frozen=True)
class Ended:
    status: int | None


def _main(orders: Any, reports: Any, keeps_stdout: bool) -> None:
    if sys.platform != "win32":
        os.setsid()  # so that what the game starts can be ended with it
        for pipe in (orders, reports):
            os.set_inheritable(pipe.fileno(), False)
    if not keeps_stdout:
        os.dup2(2, 1)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(line_buffering=True)  # so that a kill loses nothing that was printed
    from overworld.cli.reloading.inside import Inside

    Inside(orders, reports).run()


class Version:
    """`hear` gets all that the process says, and then `Ended`, in a thread of its own."""

    def __init__(self, hear: Callable[["Version", object], None], *, keeps_stdout: bool) -> None:
        self.paths: set[Path] = set()
        self.drain_s = 0.0
        context = multiprocessing.get_context("spawn")
        orders, self._orders = context.Pipe(duplex=False)
        self._reports, reports = context.Pipe(duplex=False)
        self._process = context.Process(target=_main, args=(orders, reports, keeps_stdout))
        self._process.start()
        orders.close()
        reports.close()
        self._has_let_go = threading.Event()
        self._is_gone = False
        self._thread = threading.Thread(target=self._follow, args=(hear,), daemon=True)
        self._thread.start()

    def tell(self, order: Load | Order) -> None:
        with contextlib.suppress(OSError):  # `Ended` will say that it is gone
            self._orders.send(order)

    def stop(self, order: Order) -> bool:
        """Return once the port is free, with whether it was given up without a kill."""
        self.tell(order)
        if self._has_let_go.wait(self.drain_s):
            return True
        self.kill()
        self.join()
        return False

    def kill(self) -> None:
        if self._is_gone:  # and its id may be another process's
            return
        self._process.kill()
        if sys.platform != "win32" and self._process.pid is not None:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL)

    def join(self) -> None:
        self._thread.join()

    def _follow(self, hear: Callable[["Version", object], None]) -> None:
        with self._reports, contextlib.suppress(EOFError, OSError):
            # A process that the game forked keeps the pipe open after a crash.
            while (has_news := self._reports.poll(1)) or self._process.is_alive():
                if has_news:
                    hear(self, self._reports.recv())
        self._has_let_go.set()
        self._process.join(_EXIT_S)
        self.kill()
        self._process.join()
        self._is_gone = True
        hear(self, Ended(self._process.exitcode))
