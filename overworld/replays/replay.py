"""A recording, as a Python program reads it."""

import functools
import operator
import os
from collections.abc import Iterator
from typing import Self

import numpy as np

from client_sdk.mirror import Mirror
from gameplay.engine.errors import ReplayError
from overworld.replays.archive import Archive
from overworld.replays.cursor import Cursor
from overworld.replays.pictures import Marker, Picture, RecordedEvent, Sheet, values_of
from overworld.replays.projector import Projector
from overworld.replays.warmup import compile_kernels
from replication.authority.roles import GRANTED_LANE, ROLES_NODE
from replication.jit import Array
from replication.naming import unknown
from replication.synctree.layout import Lane, TypeLayout


class Replay:
    """A recording that is open for reading. `ow.open_replay` makes one.

    It runs from `first_tick` to `last_tick`. `is_complete` is false if the file was cut off or is
    still being written, and `is_private` is true if it holds what players were not sent.
    """

    def __init__(self, archive: Archive) -> None:
        compile_kernels()  # or the first seek would wait for them
        self._archive = archive
        self._cursor = Cursor(archive)
        header = archive.header
        self.game, self.world, self.is_private = header.game, header.world, header.is_private
        self.first_tick, self.last_tick = archive.first_tick, archive.last_tick
        self.tick_hz = float(header.schema.tick_hz)
        self.is_complete = archive.is_complete

    @functools.cached_property
    def markers(self) -> list[Marker]:
        """In order, each with its `tick`, `text` and `kind`: "mark", "join", "leave" or "gap"."""
        return self._archive.markers(self.first_tick, self.last_tick)

    def at(self, tick: int) -> Mirror:
        """The world at the end of a tick, in a mirror of its own that never changes."""
        tick, _ = self._span(operator.index(tick), None)
        mirror = self._archive.header.new_mirror()
        Projector(mirror._store).show(self._cursor.seek(tick))
        return mirror

    def play(
        self, first_tick: int | None = None, last_tick: int | None = None
    ) -> Iterator[tuple[int, Mirror]]:
        """Each tick in turn, with one mirror that follows along, as a client's does."""
        first, last = self._span(first_tick, last_tick)
        cursor, mirror = Cursor(self._archive), self._archive.header.new_mirror()
        projector = Projector(mirror._store)
        for tick in range(first, last + 1):
            projector.show(cursor.seek(tick))
            yield tick, mirror

    def events(
        self, first_tick: int | None = None, last_tick: int | None = None
    ) -> Iterator[RecordedEvent]:
        """Each with its `tick`, `name`, `fields` (a Ref is an id) and `near` (a point or None)."""
        first, last = self._span(first_tick, last_tick)
        cursor = Cursor(self._archive)
        cursor.seek(first)
        yield from cursor.events_at(first)
        for _ in cursor.advance(last):
            yield from cursor.events

    def arrays(
        self,
        type_name: str,
        first_tick: int | None = None,
        last_tick: int | None = None,
        *,
        every: int = 1,
        max_bytes: int = 1 << 30,
    ) -> dict[str, Array]:
        """A type's history as columns: "tick", "id", and each field of fixed size by its path.

        There is a row for each entity at every `every`th tick, unless the whole world stood still.
        """
        layout, parts, size_bytes = self._layout(type_name), [], 0
        for tick, picture in self._samples(first_tick, last_tick, every):
            parts.append(
                columns_of(layout, tick, picture[layout.index], is_private=self.is_private)
            )
            size_bytes += sum(column.nbytes for column in parts[-1].values())
            if size_bytes > max_bytes:
                raise ReplayError(
                    f"the arrays of {type_name} pass max_bytes={max_bytes} at tick {tick}. "
                    "Take fewer ticks, or raise `every`."
                )
        return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}

    def close(self) -> None:
        """Close the file. Mirrors that it gave stay readable."""
        self._archive.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Replay of {self.game!r}, ticks {self.first_tick} to {self.last_tick}>"

    def _span(self, first_tick: int | None, last_tick: int | None) -> tuple[int, int]:
        first = self.first_tick if first_tick is None else operator.index(first_tick)
        last = self.last_tick if last_tick is None else operator.index(last_tick)
        for tick in (first, last):
            if not self.first_tick <= tick <= self.last_tick:
                raise ReplayError(
                    f"{self._archive.path} has ticks {self.first_tick} to {self.last_tick}, "
                    f"and no tick {tick}"
                )
        if first > last:
            raise ReplayError(f"the first tick, {first}, is after the last, {last}")
        return first, last

    def _layout(self, type_name: str) -> TypeLayout:
        layouts = {layout.name: layout for layout in self._archive.header.schema.layouts}
        if (name := getattr(type_name, "__name__", type_name)) not in layouts:
            raise ReplayError(unknown("This recording", "entity type", str(name), layouts))
        return layouts[name]

    def _samples(
        self, first_tick: int | None, last_tick: int | None, every: int
    ) -> Iterator[tuple[int, Picture]]:
        tick, last = self._span(first_tick, last_tick)
        if operator.index(every) < 1:
            raise ValueError(f"every is a number of ticks, 1 or more, not {every!r}")
        cursor, sampled = Cursor(self._archive), None
        while tick <= last:
            picture = cursor.seek(tick)
            if cursor.tick != sampled:
                yield tick, picture
            sampled = cursor.tick
            tick += -((tick - int(min(cursor.next_tick, last + 1))) // every) * every


def exported_lanes(layout: TypeLayout, *, is_private: bool) -> dict[str, Lane]:
    """By their columns' names. Without `is_private`, only what a client would be sent."""
    return {
        lane.path.removeprefix(f"{ROLES_NODE}."): lane
        for lane in layout.lanes
        if lane.index != GRANTED_LANE and (is_private or layout.public_mask >> lane.node & 1)
    }


def columns_of(
    layout: TypeLayout, tick: int, sheet: Sheet, *, is_private: bool
) -> dict[str, Array]:
    fields = {
        name: values_of(lane.field, sheet.steps[lane.index])
        for name, lane in exported_lanes(layout, is_private=is_private).items()
        if not lane.field.is_variable
    }
    return {"tick": np.full(len(sheet.ids), tick, np.int64), "id": sheet.ids} | fields


def open_replay(path: str | os.PathLike[str]) -> Replay:
    """Open a recording, for use as `with ow.open_replay(path) as replay`. It needs no game.

    Raises ReplayError for a file that is not one, is of a newer format, or is damaged.
    """
    return Replay(Archive(path))
