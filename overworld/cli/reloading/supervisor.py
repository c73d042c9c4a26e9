"""Replacing the running version of a game whenever an edit gives one that starts."""

import dataclasses
import logging
import os
import queue
import sys
from collections.abc import Callable
from pathlib import Path
from types import FrameType
from urllib.parse import urlsplit

from overworld.admin.logs import start_logging
from overworld.cli.ready import Ready
from overworld.cli.reloading.messages import Load, Order, Source, Started, stamp_of
from overworld.cli.reloading.version import Ended, Version
from overworld.cli.reloading.watching import Watcher
from overworld.cli.signals import on_signals
from overworld.failure import FAILED, Failure
from overworld.settings import Settings

log = logging.getLogger("overworld")

_SLOW_START_S = 10.0
_MOST_NAMES = 3


def serve_and_reload(
    spec: str, read_settings: Callable[[], Settings], config: Path | None, *, as_json: bool
) -> None:
    configs = [Source(config.absolute(), stamp_of(config))] if config else []
    settings = read_settings()
    start_logging(settings.log_level, settings.log_format)
    Supervisor(Load(spec, read_settings), configs, as_json=as_json).run()


class Supervisor:
    """Threads and signals only enqueue, and `run` decides.

    A version is first the spare, which has warmed up and read none of the game; then the
    candidate, which loads and starts beside the current one; and then the current one.
    """

    def __init__(self, load: Load, configs: list[Source], *, as_json: bool) -> None:
        self._load = load
        self._configs = configs
        self._as_json = as_json
        self._inbox: queue.SimpleQueue[tuple[Version | None, object]] = queue.SimpleQueue()
        self._watcher = Watcher(lambda paths: self._inbox.put((None, paths)))
        self._versions: set[Version] = set()
        self._spare: Version | None = None
        self._candidate: Version | None = None
        self._current: Version | None = None
        self._has_served = False

    def run(self) -> None:
        on_signals(lambda: self._inbox.put((None, Order.STOP)), self._exit_at_once)
        try:
            for source in self._configs:
                self._watcher.add(source)
            self._try_next()
            while (item := self._next_news())[1] is not Order.STOP:
                self._act_on(*item)
        finally:
            self._stop()

    def _next_news(self) -> tuple[Version | None, object]:
        if self._candidate is not None and self._candidate.paths:
            try:
                return self._inbox.get(timeout=_SLOW_START_S)
            except queue.Empty:
                log.warning("The game has not started after %g s; an edit retries.", _SLOW_START_S)
        return self._inbox.get()

    def _act_on(self, version: Version | None, news: object) -> None:
        if isinstance(news, list):
            names = ", ".join(path.name for path in news[:_MOST_NAMES])
            log.info("Edited: %s%s", names, " and more" if news[_MOST_NAMES:] else "")
            self._try_next()
        elif version is None:
            return
        elif isinstance(news, Ended):
            self._bury(version, news.status)
        elif version is self._candidate or version is self._current:
            match news:
                case Source():
                    version.paths.add(news.path)
                    self._watcher.add(news)
                case Started():
                    version.drain_s = news.drain_s
                    self._promote(version)
                case Ready():
                    self._announce(news)
                case Failure():
                    self._fail(version, news)

    def _new_version(self) -> Version:
        version = Version(lambda *item: self._inbox.put(item), keeps_stdout=not self._as_json)
        self._versions.add(version)
        return version

    def _try_next(self) -> None:
        if self._candidate is not None:  # it has read older files, and may be stuck in them
            self._candidate.kill()
        self._candidate, self._spare = self._spare or self._new_version(), None
        self._candidate.tell(self._load)

    def _promote(self, version: Version) -> None:
        self._stop_current(Order.GIVE_WAY)
        self._current, self._candidate = version, None
        version.tell(Order.LISTEN)
        self._watcher.keep_only(version.paths | {source.path for source in self._configs})

    def _announce(self, ready: Ready) -> None:
        if self._has_served:
            log.info("Reloaded. %s", ready.line(as_json=False))
        else:
            print(ready.line(as_json=self._as_json), flush=True)
        self._has_served = True
        self._load = dataclasses.replace(self._load, port=urlsplit(ready.url).port, seed=ready.seed)
        self._spare = self._spare or self._new_version()

    def _fail(self, version: Version, failure: Failure) -> None:
        if not self._has_served:
            raise failure
        if version is self._candidate:
            self._candidate = None
        else:
            self._current = None
        now = "The version before is still running" if self._current else "No server is running"
        print(f"Error: {failure}\n{now}; an edit tries again.", file=sys.stderr, flush=True)
        self._spare = self._spare or self._new_version()

    def _bury(self, version: Version, status: int | None) -> None:
        self._versions.discard(version)
        if version is self._spare:
            self._spare = None
        elif version is self._current and status == 0:
            self._current = None
            log.warning("The server has stopped; an edit starts it again.")
        elif version is self._current or version is self._candidate:
            how = f"signal {-status}" if status and status < 0 else f"status {status}"
            self._fail(version, Failure(f"the game's process ended with {how}", FAILED))

    def _stop_current(self, order: Order) -> None:
        if self._current is not None and not self._current.stop(order):
            log.warning("The server did not stop in %g s, and was killed.", self._current.drain_s)

    def _stop(self) -> None:
        for version in (self._spare, self._candidate):
            if version is not None:
                version.kill()
        self._stop_current(Order.STOP)
        self._watcher.close()
        for version in self._versions:
            version.join()

    def _exit_at_once(self, _frame: FrameType | None) -> None:
        for version in self._versions:
            version.kill()
        os._exit(FAILED)
