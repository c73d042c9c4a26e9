"""The receiving side of a border: clones of the entities that other shards have nearby."""

from collections import deque
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from overworld.cluster.borders.border_kernels import SLOT_BITS, write_clones
from overworld.cluster.borders.outlet import Frame
from overworld.cluster.checkpoints.cargo import unpack_rows
from replication.authority.roles import EPOCH_LANE
from replication.jit import Array
from replication.synctree.pool import doubled

if TYPE_CHECKING:
    from overworld.cluster.borders.border import Border

_MOST_QUEUED_FRAMES = 64
# How long a clone is kept that no shard says it has, while all are heard from. It is a lease's
# length if that is more, since a busy shard can take so long to commit a hand-off.
_ORPHANED_S = 2.0


@dataclass(eq=False)
class _Feed:
    frames: deque[Frame] = field(default_factory=deque)
    expected: int = 0  # the next frame's number, or 0 after a gap
    local: Array = field(default_factory=lambda: np.zeros(16, np.int64))  # by its sender's slot


class Inlet:
    def __init__(self, border: "Border") -> None:
        self._border, self._engine, self._store = border, border.engine, border.engine.store
        self._feeds: dict[int, _Feed] = {}
        self._sources = np.zeros(16, np.int64)  # by slot, the shard and the slot that write it
        self._orphans: dict[int, float] = {}  # by id, since when
        self._despawned: dict[int, float] = {}  # by this shard's game, which has told their own

    def needs_reset(self, shard: int) -> bool:
        return shard not in self._feeds or not self._feeds[shard].expected

    def meet(self, shards: list[int]) -> None:
        for shard in self._feeds.keys() - set(shards):
            del self._feeds[shard]
            self._orphan_all_of(shard)

    def queue(self, sender: int, frame: Frame) -> None:
        feed = self._feeds.setdefault(sender, _Feed())
        if len(feed.frames) >= _MOST_QUEUED_FRAMES:
            feed.frames.clear()
            feed.expected = 0
        if frame.is_reset or frame.number == feed.expected:
            feed.frames.append(frame)
            feed.expected = frame.number + 1
        elif feed.expected:
            feed.expected = 0
            self._border.shard.host.counters["border_gaps"] += 1

    def apply(self, before_tick: float) -> None:
        """Frames of a later tick wait, so that a clone is always the same one tick behind."""
        for sender, feed in self._feeds.items():
            while feed.frames and feed.frames[0].tick < before_tick:
                self._apply(sender, feed, feed.frames.popleft())

    def _apply(self, sender: int, feed: _Feed, frame: Frame) -> None:
        store = self._store
        if frame.is_reset:
            self._orphan_all_of(sender)
        for rows, theirs in frame.rows:
            self._enter(sender, feed, rows, theirs)
        for kind, packed in frame.changes:
            changes, cells = np.frombuffer(packed, np.int64), store.tables[kind].cells
            write_clones(changes, sender, feed.local, self._sources, store.slots, kind, cells)
        self._border.echoes.take(sender, frame.events, frame.events_sent)
        for entity_id, epoch, is_handed_over in frame.leaves:
            if entity_id in store.foreign and self._is_news(entity_id, epoch):
                (self.orphan if is_handed_over else self._drop)(entity_id)
        if frame.stage is not None:
            self._border.follow_lead(frame.tick, *frame.stage)

    def _is_news(self, entity_id: int, epoch: int) -> bool:
        store = self._store
        if (entity := store.get(entity_id)) is None:
            return entity_id not in self._despawned and entity_id not in store.foreign
        own_epoch: int = entity._table.cells.item(EPOCH_LANE, entity._find_row())
        return entity_id in store.foreign and epoch >= own_epoch

    def _enter(self, sender: int, feed: _Feed, rows: Any, theirs: list[int]) -> None:
        engine, store = self._engine, self._store
        chosen, slots = unpack_rows(engine, rows, self._is_news, owned=False)
        self._fit()
        if max(theirs) >= len(feed.local):
            feed.local = doubled(feed.local, max(theirs) + 1)
        for at, slot, entity_id in zip(
            chosen, slots, store.slots["id"][slots].tolist(), strict=True
        ):
            feed.local[theirs[at]], self._sources[slot] = slot, sender << SLOT_BITS | theirs[at]
            store.foreign[entity_id] = sender
            self._orphans.pop(entity_id, None)
            if rows[0] in engine.tasks.lanes:
                engine.tasks.refresh(store.handle_of(slot))

    def _fit(self) -> Array:
        if len(self._store.slots) > len(self._sources):
            self._sources = doubled(self._sources, len(self._store.slots))
        return self._sources

    def orphan(self, entity_id: int) -> None:
        """Keep a clone as it is, until the shard that has it now says more."""
        self._fit()[self._store.slot_by_id[entity_id]] = 0
        self._orphans[entity_id] = self._border.shard.now_s()

    def _orphan_all_of(self, shard: int) -> None:
        slots = np.flatnonzero(self._sources >> SLOT_BITS == shard)
        for entity_id in self._store.slots["id"][slots].tolist():
            self.orphan(entity_id)

    def forget(self, entity_id: int, slot: int) -> None:
        """It is no longer a clone."""
        self._fit()[slot] = 0
        self._store.foreign.pop(entity_id, None)
        self._orphans.pop(entity_id, None)

    def note_despawned(self, entity_id: int, slot: int) -> None:
        self.forget(entity_id, slot)
        self._despawned[entity_id] = self._border.shard.now_s()

    def _drop(self, entity_id: int) -> None:
        if (entity := self._store.get(entity_id)) is not None:
            self.forget(entity_id, entity._slot)
            self._store.kill(entity._table, [entity._slot])

    def review(self) -> None:
        shard = self._border.shard
        long_ago_s = (now_s := shard.now_s()) - max(_ORPHANED_S, shard.terms.lease_s)
        self._despawned = {each: s for each, s in self._despawned.items() if s > long_ago_s}
        is_deaf = any(self.needs_reset(other.lease.shard) for other in shard.members.others)
        if is_deaf or not shard.is_settled:
            self._orphans = dict.fromkeys(self._orphans, now_s)
        for entity_id in [each for each, s in self._orphans.items() if s <= long_ago_s]:
            self._drop(entity_id)
