"""A saved world, decoded. It describes itself, so reading it needs none of the game's code."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import msgpack
import numpy as np

from gameplay.engine.saving.encoding import CELLS
from gameplay.engine.saving.migrating import Keyed, Kind, Row
from gameplay.engine.saving.plain import unpack_plain
from gameplay.engine.saving.shapes import check_whole
from gameplay.engine.saving.task_trees import SavedTasks
from replication.netobjects.schema import STATE_TYPE
from replication.synctree.containers import container_from
from replication.synctree.contents import Contents, Rows

WORLD, OPTIONS = "world", "options"  # what a migration calls `world.state`'s holder and the options

_OBJECT_KINDS = ("text", "data", "list", "map")


@dataclass
class SavedType:
    """The entities of one type. For a migration, their fields move from `columns` to `kind`."""

    kind: Kind
    about: dict[str, Any]
    own: dict[str, Any]
    columns: dict[str, Any]
    tasks: SavedTasks
    is_in_rows: bool = False

    @property
    def count(self) -> int:
        return int(self.about["count"])

    @property
    def tree_paths(self) -> list[str]:
        tasks = self.about["tasks"]
        return [f"{tasks['path']}.tree", f"{tasks['path']}.hidden.tree"] if tasks else []

    def plain(self, path: str) -> list[Any]:
        """A column as a migration sees it."""
        column, about = self.columns[path], self.about["fields"][path]
        if path in self.tree_paths:
            channels, is_hidden = self.about["tasks"]["channels"], path == self.tree_paths[1]
            return [self.tasks.open(tree, channels, is_hidden=is_hidden) for tree in column]
        match about["kind"]:
            case "float" | "angle":
                column = column.view("<f8")
            case "bool":
                column = column != 0
            case "enum":
                column = np.array(about["choices"], object).take(column, mode="clip")
            case "ref":
                return [entity_id or None for entity_id in column.tolist()]
            case "list" | "map":
                old = container_from(about)
                shaped: Callable[[Any], Any] = Keyed if about["kind"] == "map" else list
                return [shaped(old.to_plain(Contents(old.shape, rows_of(r)))) for r in column]
        return column if isinstance(column, list) else list(column.tolist())

    def to_rows(self) -> None:
        paths = ["id", *self.columns]
        columns = [self.own["id"].tolist(), *map(self.plain, self.columns)]
        self.kind.rows = [dict(zip(paths, row, strict=True)) for row in zip(*columns, strict=True)]
        self.is_in_rows = True


def rows_of(saved: Any) -> Rows:
    """A container's rows, which msgpack has turned into lists."""
    if isinstance(saved, dict):
        return {key: tuple(row) for key, row in saved.items()}
    return list(map(tuple, saved))


@dataclass(frozen=True)
class SavedRecord:
    kind: Kind
    values: Row
    was_declared: bool  # or else only tasks slept on it


@dataclass
class SavedWorld:
    facts: dict[str, Any]
    tasks: SavedTasks
    options: Kind
    resources: list[Kind]  # each with one row
    types: list[SavedType] = field(default_factory=list)
    timers: list[tuple[int, int, int, SavedRecord]] = field(default_factory=list)
    queued: list[tuple[int | None, SavedRecord]] = field(default_factory=list)
    records: dict[str, Kind] = field(default_factory=dict)

    def kinds(self) -> list[Kind]:
        """All that a migration can change."""
        for each in self.types:
            each.to_rows()
        types = (each.kind for each in self.types)
        return [*types, *self.tasks.kinds, *self.records.values(), *self.resources, self.options]

    def _record(self, packed: bytes) -> SavedRecord:
        name, was_declared, values = unpack_plain(packed)
        kind = self.records.setdefault(name, Kind(name))
        kind.rows.append(values)
        return SavedRecord(kind, values, was_declared)


def decode(chunks: Iterable[bytes]) -> SavedWorld:
    pieces = _pieces(chunks)
    facts = unpack_plain(next(pieces))
    world = SavedWorld(
        facts,
        SavedTasks(facts["tasks"]),
        Kind(OPTIONS, [facts["options"]]),
        [Kind(name, [unpack_plain(packed)]) for name, packed in facts["resources"].items()],
    )
    for about in facts["types"]:
        own = {name: _cells(pieces, about["count"]) for name in about["own"]}
        columns = {
            path: (_objects if described["kind"] in _OBJECT_KINDS else _cells)(
                pieces, about["count"]
            )
            for path, described in about["fields"].items()
        }
        kind = Kind(WORLD if about["name"] == STATE_TYPE else about["name"])
        world.types.append(SavedType(kind, about, own, columns, world.tasks))
    for timer_id, tick, period, packed in filter(None, _objects(pieces, facts["timers"])):
        world.timers.append((timer_id, tick, period, world._record(packed)))
    for entity_id, packed in _objects(pieces, facts["queued"]):
        world.queued.append((entity_id, world._record(packed)))
    return world


def _pieces(chunks: Iterable[bytes]) -> Iterator[Any]:
    unpacker = msgpack.Unpacker(strict_map_key=False, max_buffer_size=0)
    for chunk in chunks:
        check_whole(chunk)
        unpacker.feed(chunk)
        yield from unpacker


def _cells(pieces: Iterator[Any], count: int) -> Any:
    cells = bytearray()
    while len(cells) < count * CELLS.itemsize:
        cells += memoryview(next(pieces))
    return np.frombuffer(cells, CELLS)


def _objects(pieces: Iterator[Any], count: int) -> Any:
    objects: list[Any] = []
    while len(objects) < count:
        objects += next(pieces)
    return objects
