"""Checkpoints of a shard's worlds, in the format of a save, and the deltas that follow each."""

import functools
import itertools
import math
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, NamedTuple, cast

import numpy as np
import zstandard

from gameplay.engine.engine import Engine
from gameplay.engine.errors import JoinRefused, SaveError
from gameplay.engine.saving.capturing import WorldCopy, capture
from gameplay.engine.saving.encoding import encode
from gameplay.engine.saving.scratch import Scratch
from gameplay.engine.stages import Stage
from overworld.cluster.brokers.chores import Chore, patiently
from overworld.cluster.brokers.packing import pack
from overworld.cluster.checkpoints.cargo import links_of, pack_slots
from overworld.cluster.checkpoints.travellers import pack_stay
from overworld.cluster.hosting.worlds import ShardWorld
from overworld.server.hosted_world import HostedWorld
from overworld.server.stored import Stored
from replication.jit import Array
from replication.netobjects.structs import ALIVE, NO_SEAT

if TYPE_CHECKING:
    from overworld.cluster.shard import Shard

_MOST_AT_ONCE = 16
_LOOK_EVERY_S = 0.05


class Kept(NamedTuple):
    """A part, as its estate has it."""

    name: str
    checkpoint: str  # an object's name, or empty
    order: int
    options: Mapping[str, Any]
    room: Mapping[str, Any]


class Opening(NamedTuple):
    """A world that is about to be opened, and not with `on_start`."""

    name: str
    code: str
    key: str  # of its part, if it has one already
    start: Callable[[ShardWorld], None]


@dataclass(eq=False)
class Part:
    key: str
    world: ShardWorld
    deltas: int = 0
    due_s: float = -math.inf
    pulse: int = -1  # of its world's last snapshot before the checkpoint
    is_writing: bool = False
    roster: object = None
    sessions: set[int] = field(default_factory=set)
    ids: Array = field(default_factory=lambda: np.zeros(0, np.int64))  # by slot
    requests: list[Future[Any]] = field(default_factory=list)


def _own_rows(copy: WorldCopy, engine: Engine) -> WorldCopy:
    tables = []
    for table in copy.tables:
        is_own = engine.store.slots["holder"][table.slots] != NO_SEAT
        is_own[: table.owned] = True
        dying = (np.cumsum(is_own) - 1)[[row for row in table.dying if is_own[row]]].tolist()
        own = {name: column[is_own] for name, column in table.own.items()}
        columns = {lane: column[is_own] for lane, column in table.columns.items()}
        tables.append(
            replace(table, dying=dying, slots=table.slots[is_own], own=own, columns=columns)
        )
    return replace(copy, tables=[table for table in tables if len(table.slots)])


def _compressed(copy: WorldCopy, stays: list[Any]) -> bytes:
    return zstandard.ZstdCompressor(1, write_checksum=True).compress(
        pack([stays, b"".join(encode(copy))])
    )


class Keeping(Stored):
    def __init__(self, shard: "Shard") -> None:
        self.parts: dict[HostedWorld, Part] = {}
        self.dormant: dict[str, None] = {}  # the keys of inherited parts that are not yet revived
        self.opening: Opening | None = None
        self._shard, self._estate = shard, shard.estate
        self._numbers = itertools.count(1)
        self._writing, self._looked_s = 0, -math.inf

    def code_of(self, name: str) -> str | None:
        return self.opening.code if self.opening and self.opening.name == name else None

    def name_of(self, code: str) -> str | None:
        return self._shard.rooms.name_of(code)

    def check_room(self, name: str | None) -> None:
        if name is not None and self._shard.rooms.named(name) is not None:
            raise JoinRefused(f"there is a world named {name!r} already, on another shard")

    def start(self, engine: Engine, tunables: Mapping[str, object], *, is_room: bool) -> None:
        world, opening, self.opening = cast(ShardWorld, engine.venue), self.opening, None
        if opening is None:
            engine.start()
        else:
            opening.start(world)
        key = (opening and opening.key) or f"{self._shard.number}-{next(self._numbers)}"
        last = max((number for each, number in self._estate.deltas if each == key), default=0)
        part = self.parts[world] = Part(key, world, last)
        if key not in self._estate.parts:
            self._describe(part, "")
        self._shard.journal.hurry()
        self._shard.rooms.hurry()

    def _describe(self, part: Part, checkpoint: str) -> None:
        room = part.world.engine.room
        about = {key: getattr(room, key) for key in ("code", "label", "listed", "empty_s")}
        kept = Kept(room.name, checkpoint, part.world.order, room.plain_options, about)
        self._estate.parts.put(part.key, kept)

    def note_stopping(self, world: HostedWorld, *, is_ended: bool) -> None:
        if (part := self.parts.pop(world, None)) is not None:
            self.drop(part.key)
            self._shard.rooms.hurry()

    def drop(self, key: str) -> None:
        self._forget(key, math.inf)
        self._estate.parts.drop(key)
        self._shard.journal.hurry()

    def _forget(self, key: str, last_delta: float) -> None:
        shard, deltas = self._shard, self._estate.deltas
        for each in [each for each in deltas if each[0] == key and each[1] <= last_delta]:
            deltas.drop(each)
        if name := Kept(*self._estate.parts[key]).checkpoint:
            shard.journal.later(lambda: shard.chores.start(shard.discard(None, [name])))

    def request(self, world: ShardWorld) -> Future[Any]:
        """The lease's revision, once a checkpoint that begins after this call is committed."""
        saved: Future[Any] = Future()
        if world in self.parts:
            self.parts[world].requests.append(saved)
        else:
            saved.set_result(None)
        return saved

    def note_changes(self) -> None:
        for part in self.parts.values():
            self._note_changes(part)

    def pass_over_changes(self, part: Part) -> None:
        self._entities_delta(part, part.world.engine)

    def _note_changes(self, part: Part) -> None:
        """A whole world goes back to its checkpoint as one, so only its sessions are noted."""
        world, roster, delta = part.world, part.world.engine.roster, {}
        if part.roster != (roster.arrivals, len(roster.by_id)):
            part.roster = roster.arrivals, len(roster.by_id)
            came = [each for each in roster.by_id.values() if each.id not in part.sessions]
            stays = [pack_stay(world.playing[each._seat].stay, is_exact=False) for each in came]
            delta = {"stays": stays, "left": sorted(part.sessions - roster.by_id.keys())}
            part.sessions = set(roster.by_id)
        if world.border is not None:
            delta |= self._entities_delta(part, world.engine)
        if any(delta.values()):
            part.deltas += 1
            self._estate.deltas.put((part.key, part.deltas), pack(delta))

    @staticmethod
    def _entities_delta(part: Part, engine: Engine) -> dict[str, Any]:
        store = engine.store
        ids, before = np.zeros(store.slots_used, np.int64), np.zeros(store.slots_used, np.int64)
        before[: len(part.ids)] = part.ids
        for table, cls in zip(store.tables, store.schema.classes, strict=True):
            if cls._is_saved:
                ids[table.slots[: table.owned]] = table.ids[: table.owned]
        for entity_id, lent in engine.lender.ledger.lent.items():
            ids[lent.entity._slot] = entity_id * lent.entity._is_saved
        changed = np.flatnonzero(ids != before)
        for slots in store.dying.values():
            ids[slots], changed = 0, np.union1d(changed, slots)
        part.ids = ids
        if not len(changed):
            return {}
        engine.tasks.flush()
        came = changed[(ids[changed] != 0) & (store.state_of[changed] == ALIVE)]
        links = links_of(engine, ids[came].tolist())
        gone = [each for each in before[changed].tolist() if each]
        return {"rows": pack_slots(store, came), "links": links, "gone": gone}

    def poll(self) -> None:
        if (now_s := self._shard.now_s()) - self._looked_s < _LOOK_EVERY_S:
            return
        self._looked_s = now_s
        for part in self.parts.values():
            engine = part.world.engine
            is_due = now_s >= part.due_s and engine.shadows.pulse != part.pulse
            is_fit = engine.stage is not Stage.LOADING and not part.is_writing
            if (is_due or part.requests) and is_fit and self._writing < _MOST_AT_ONCE:
                self._shard.chores.start(self.write(part, is_last=False))

    def write(self, part: Part, *, is_last: bool) -> Chore[None]:
        shard, world = self._shard, part.world
        requests, part.requests = part.requests, []
        part.due_s, part.pulse = (
            shard.now_s() + shard.terms.checkpoint_s,
            world.engine.shadows.pulse,
        )
        self._note_changes(part)
        try:
            copy, last_delta = capture(world.engine, Scratch()), part.deltas
        except SaveError as error:
            shard.host.counters["saves_failed"] += 1
            world.engine.guard.report("a checkpoint", error)
            for request in requests:
                request.set_exception(error)
            return
        copy = _own_rows(copy, world.engine) if world.engine.store.foreign else copy
        stays = [pack_stay(peer.stay, is_exact=is_last) for peer in world.playing.values()]
        name = f"checkpoint-{shard.number}-{next(self._numbers)}"
        part.is_writing, self._writing = True, self._writing + 1
        make = functools.cache(lambda: _compressed(copy, stays))
        yield from patiently(lambda: shard.broker.put_object(name, make))
        part.is_writing, self._writing = False, self._writing - 1
        if world in self.parts:
            self._forget(part.key, last_delta)
            self._describe(part, name)
            shard.host.counters["checkpoints"] += 1
        else:
            yield from shard.discard(None, [name])
        for request in requests:
            shard.journal.hurry(lambda done=request: done.set_result(shard.tenure.revision))  # type: ignore[misc]
