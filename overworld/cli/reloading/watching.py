"""Watching files for edits."""

import logging
import threading
from collections.abc import Callable, Collection
from pathlib import Path

import watchfiles

from overworld.cli.reloading.messages import Source, Stamp, stamp_of

log = logging.getLogger("overworld")

_QUIET_MS = 150  # a burst of writes is over after this long without one
_LONGEST_BURST_MS = 2000
_LOOK_EVERY_MS = 1000  # for a folder that is new, or on a file system that sends no events


class Watcher:
    """Calls `on_edit`, in a thread of its own, with the files that a save has changed.

    Events only say when to look, and stamps say what changed, so it does not matter how an editor
    saves. Folders are watched without their subfolders, where a virtual environment may be.
    """

    def __init__(self, on_edit: Callable[[list[Path]], None]) -> None:
        self._on_edit = on_edit
        self._stamps: dict[Path, Stamp] = {}
        self._lock = threading.Lock()
        self._folders: set[Path] = set()
        self._interrupt = threading.Event()
        self._is_closed = False
        self._thread = threading.Thread(target=self._run, name="watcher", daemon=True)
        self._thread.start()

    def add(self, source: Source) -> None:
        with self._lock:
            self._stamps.setdefault(source.path, source.stamp)
            if source.stamp is not None and source.path.parent not in self._folders:
                self._interrupt.set()

    def keep_only(self, paths: Collection[Path]) -> None:
        with self._lock:
            self._stamps = {path: self._stamps[path] for path in paths if path in self._stamps}

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            self._interrupt.set()
        self._thread.join()

    def _run(self) -> None:
        while True:
            with self._lock:
                if self._is_closed:
                    return
                self._interrupt.clear()
                self._folders = {path.parent for path in self._stamps if path.parent.is_dir()}
            try:
                self._watch()
            except (OSError, RuntimeError) as error:  # a folder went, or no watches are left
                log.debug("Looking for edits once a second: %s", error)
                self._interrupt.wait(_LOOK_EVERY_MS / 1000)
                self._look()

    def _watch(self) -> None:
        for _ in watchfiles.watch(
            *self._folders,
            watch_filter=None,
            recursive=False,
            step=_QUIET_MS,
            debounce=_LONGEST_BURST_MS,
            rust_timeout=_LOOK_EVERY_MS,
            yield_on_timeout=True,
            stop_event=self._interrupt,
        ):
            self._look()

    def _look(self) -> None:
        with self._lock:
            stamps = {path: stamp_of(path) for path in self._stamps}
            edited = [path for path, stamp in stamps.items() if stamp != self._stamps[path]]
            self._stamps = stamps
        if edited:
            self._on_edit(edited)
