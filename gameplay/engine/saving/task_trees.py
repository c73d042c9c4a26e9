"""Saved trees of tasks, for a game whose tasks are no longer declared as they were.

A tree names a class, a field and a channel by number, so any such change means writing it anew.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import msgpack

from gameplay.engine.errors import SaveError
from gameplay.engine.saving.fitting import Fitter, check_written, refuse_missing
from gameplay.engine.saving.migrating import Kind
from gameplay.engine.saving.shapes import check_whole
from gameplay.engine.tasks.stock import Wait
from gameplay.engine.tasks.task import AT_ONCE, DONE, PENDING, Task
from gameplay.engine.tasks.writing import ARRIVAL, CHANNEL, CHILDREN, EVENTS, PRIORITY
from netcore.messages import pack
from replication.synctree.fields import Ref


@dataclass(frozen=True)
class Tree:
    """A lane's value, unpacked, with each task's fields in a row of its kind."""

    head: list[Any]
    entries: list[list[Any]]
    channels: list[str]


class SavedTasks:
    def __init__(self, described: list[dict[str, Any]]) -> None:
        self.described = described
        self.kinds = [Kind(each["name"]) for each in described]

    def open(self, packed: bytes | None, channels: list[str], *, is_hidden: bool) -> Tree | None:
        if packed is None:
            return None
        check_whole(packed)
        parts, head = msgpack.unpackb(packed, strict_map_key=False), 1 + is_hidden
        for entry in parts[head:]:
            self._name_fields(entry)
        return Tree(parts[:head], parts[head:], channels)

    def _name_fields(self, entry: list[Any]) -> None:
        names = [field["name"] for field in self.described[entry[0]]["fields"]]
        entry[4] = dict(zip(names, entry[4], strict=True))
        self.kinds[entry[0]].rows.append(entry[4])
        for child in entry[5].get(CHILDREN, ()) if entry[5:] else ():
            self._name_fields(child)


class TreeWriter:
    def __init__(
        self,
        saved: SavedTasks,
        types: Sequence[type[Task]],
        fitter: Fitter,
        name_now: Callable[[str], str],
        tick_now: Callable[[int], int],
    ) -> None:
        self._saved = saved
        self._types = {cls.__name__: (number, cls) for number, cls in enumerate(types)}
        self._fitter = fitter
        self._name_now = name_now
        self._tick_now = tick_now

    def write(self, tree: Tree | None, channels: list[str]) -> bytes | None:
        if tree is None:
            return None
        return pack([*tree.head, *(self._entry(each, tree, channels) for each in tree.entries)])

    def _entry(self, entry: list[Any], tree: Tree, channels: list[str]) -> list[Any]:
        old_number, serial, status, wake, saved, *rest = entry
        kind, was = self._saved.kinds[old_number], self._saved.described[old_number]
        extras = dict(*rest)
        channel = tree.channels[extras.pop(CHANNEL)] if CHANNEL in extras else None
        wake = self._tick_now(wake) if wake > AT_ONCE else wake
        if kind.is_dropped:
            # One that ends at once takes its place, so that whatever waits for it goes on.
            (number, cls), saved = self._types[Wait.__name__], {"has_begun": True}
            wake = AT_ONCE if PENDING < status < DONE else wake
            channel = channel or (was["channel"] if was["channel"] in channels else None)
            extras = {key: extras[key] for key in extras.keys() - {EVENTS, ARRIVAL}}
            extras.setdefault(PRIORITY, was["priority"])
        elif kind.name not in self._types:
            refuse_missing("task", kind.name)
        else:
            number, cls = self._types[kind.name]
            check_written(kind, cls._fields)
        if channel is not None:
            if channel not in channels:
                raise SaveError(f"a {kind.name} runs on the channel {channel!r}, which is gone")
            extras[CHANNEL] = channels.index(channel)
        if EVENTS in extras:
            extras[EVENTS] = sorted(set(map(self._name_now, extras[EVENTS])))
        if CHILDREN in extras:
            extras[CHILDREN] = [self._entry(child, tree, channels) for child in extras[CHILDREN]]
        refs = [name for name, field in cls._fields.items() if isinstance(field, Ref)]
        fitted = self._fitter.fields(cls._fields, saved, kind.name, as_they_are=refs)
        values = [fitted.get(*pair) for pair in zip(cls._fields, cls._defaults, strict=True)]
        return [number, serial, status, wake, values, *([extras] if extras else [])]
