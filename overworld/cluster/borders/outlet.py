"""The sending side of a border: a frame each tick for each neighbour, with what has changed."""

import math
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from overworld.cluster.borders.border_kernels import RULE, Ground, Told, pick, sift
from overworld.cluster.brokers.packing import Packet
from overworld.cluster.checkpoints.cargo import pack_rows
from replication.authority.roles import EPOCH_LANE, ROLE_FIELDS
from replication.jit import Array
from replication.synctree.pool import doubled
from replication.synctree.table import Table

if TYPE_CHECKING:
    from overworld.cluster.borders.border import Border

_HEARTBEAT_S = 0.25
_RESET_AT_MOST_EVERY_S = 0.5


class Frame(NamedTuple):
    """Frames can be lost. After a gap, the receiver asks for one that starts afresh."""

    number: int
    is_reset: bool
    tick: int
    time: float  # in ticks, as it was sent; negative if the sender has no clock yet
    stage: Any  # from the lead: its name, and the running ticks
    wants: bytes
    needs_reset: bool
    events_heard: int  # of the receiver's
    rows: list[Any]  # each with the slots that it has there
    changes: list[Any]  # a type's index, and keys and values
    events: list[Any]
    events_sent: int
    leaves: list[Any]  # an id, its epoch, and whether another shard has it now


@dataclass(eq=False)
class _Neighbour:
    bit: int
    events_heard: int
    events_sent: int
    frames: int = 0
    wants: bytes = b""
    cells: frozenset[int] = frozenset()
    must_reset: bool = True
    reset_s: float = -math.inf
    sent_s: float = -math.inf
    said: object = None
    rows: list[Any] = field(default_factory=list)
    changes: list[Any] = field(default_factory=list)
    leaves: list[Any] = field(default_factory=list)


class Outlet:
    def __init__(self, border: "Border") -> None:
        self._border, self._shard, self._store = border, border.shard, border.engine.store
        self._neighbours: dict[int, _Neighbour] = {}
        widest = max(len(table.layout.lanes) for table in self._store.tables)
        self._told = Told(np.zeros(16, np.int64), np.zeros((16, widest + 1), np.int64))
        # A change to a role or to a value of variable size sends the whole row.
        self._goes_whole = [
            np.array([n.index < len(ROLE_FIELDS) or n.field.is_variable for n in t.layout.lanes])
            for t in self._store.tables
        ]
        self._changes, self._picked = np.empty((0, 3), np.int64), np.empty(0, np.int64)
        self._notes, self._strays = np.empty((0, 3), np.int64), np.empty(0, np.int64)
        self._survey()

    def wanted_by(self, shard: int) -> frozenset[int]:
        return self._neighbours[shard].cells if shard in self._neighbours else frozenset()

    def _survey(self) -> None:
        cells = self._border.cells
        wants = {each.bit: each.cells for each in self._neighbours.values()}
        near, wide = (cells.nearness(wants, m) for m in (cells.margin_m, cells.wide_margin_m))
        sizes = float(cells.size_m[0]), float(cells.size_m[1]), float(cells.hysteresis_m)
        self.ground = Ground(near, wide, cells.is_mine, cells.tiles, cells.side, *sizes, sum(wants))
        self._is_surveyed = True

    def meet(self, shards: list[int]) -> None:
        """These are all the others."""
        for shard in self._neighbours.keys() - set(shards):
            self._told.whom[:] &= ~self._neighbours.pop(shard).bit
            self._is_surveyed = False
        for shard in shards:
            if shard not in self._neighbours:
                taken = sum(each.bit for each in self._neighbours.values())
                events = self._border.echoes.count
                self._neighbours[shard] = _Neighbour(~taken & taken + 1, events, events)
                self._is_surveyed = False

    def note_frame(self, sender: int, frame: Frame) -> None:
        if (neighbour := self._neighbours.get(sender)) is None:
            return
        neighbour.events_heard = max(neighbour.events_heard, frame.events_heard)
        if frame.needs_reset and self._shard.now_s() - neighbour.reset_s >= _RESET_AT_MOST_EVERY_S:
            neighbour.must_reset = True
        if frame.wants != neighbour.wants:
            bits = np.unpackbits(np.frombuffer(frame.wants, np.uint8))
            neighbour.wants, neighbour.cells = frame.wants, frozenset(bits.nonzero()[0].tolist())
            self._is_surveyed = False

    def _fit(self) -> Told:
        if (slots := len(self._store.slots)) > len(self._told.whom):
            self._told = Told(*(doubled(array, slots) for array in self._told))
        return self._told

    def note_arrived(self, slots: list[int], epochs: list[int]) -> None:
        """Anyone may have clones of these, so everyone is either sent them or told to drop them."""
        whom, cells = self._fit()
        whom[slots] = sum(each.bit for each in self._neighbours.values())
        cells[slots, RULE], cells[slots, EPOCH_LANE] = -1, epochs

    def note_gone(self, slot: int, entity_id: int, *, is_handed_over: bool) -> None:
        whom, cells = self._fit()
        if bits := whom.item(slot):
            whom[slot] = 0
            for neighbour in self._neighbours.values():
                if bits & neighbour.bit:
                    leave = entity_id, cells.item(slot, EPOCH_LANE), is_handed_over
                    neighbour.leaves.append(leave)

    def send(self, *, is_review: bool) -> list[int]:
        """Call this after a tick. Returns the slots of those that have strayed from its cells."""
        if not self._is_surveyed:
            self._survey()
        told, strays = self._fit(), []
        for neighbour in self._neighbours.values():
            if neighbour.must_reset:
                told.whom[:] &= ~neighbour.bit
        for table in self._store.tables if self._neighbours else ():
            if table.count:
                strays += self._sift(table, is_review)
        for shard, neighbour in self._neighbours.items():
            self._send_frame(shard, neighbour)
        return strays

    def _sift(self, table: Table, is_review: bool) -> list[int]:
        layout, store = table.layout, self._store
        if (most := table.count * len(layout.lanes)) > len(self._changes):
            self._changes, self._picked = np.empty((2 * most, 3), "i8"), np.empty(4 * most, "i8")
            self._notes, self._strays = np.empty((most, 3), "i8"), np.empty(most, "i8")
        changed, noted, astray = sift(
            *(table.cells, table.reals, table.count, table.owned, layout.x_lane, layout.y_lane),
            *(self._goes_whole[layout.index], store.slots, self.ground, self._told, is_review),
            *(self._changes, self._notes, self._strays),
        )
        notes = self._notes[:noted].tolist()
        for neighbour in self._neighbours.values():
            bit = neighbour.bit
            if changed and (used := pick(self._changes, changed, bit, self._picked)):
                neighbour.changes.append((layout.index, self._picked[:used].tobytes()))
            if entering := [row for row, enters, _ in notes if enters & bit]:
                rows: Array = np.array(entering)
                neighbour.rows.append((pack_rows(store, table, rows), table.slots[rows].tolist()))
            neighbour.leaves += [
                (table.ids.item(row), table.cells.item(EPOCH_LANE, row), False)
                for row, _, leaves in notes
                if leaves & bit
            ]
        strays: list[int] = self._strays[:astray].tolist()
        return strays

    def _send_frame(self, shard: int, to: _Neighbour) -> None:
        border, now_s = self._border, self._shard.now_s()
        events = border.echoes.since(to.events_heard if to.must_reset else to.events_sent, to.bit)
        to.events_sent = border.echoes.count
        said = border.engine.stage, border.balancing.wants, border.inlet.needs_reset(shard)
        has_news = to.must_reset or to.rows or to.changes or to.leaves or events or said != to.said
        if not has_news and now_s - to.sent_s < _HEARTBEAT_S:
            return
        to.frames += 1
        frame = Frame(
            number=to.frames,
            is_reset=to.must_reset,
            tick=border.engine.tick,
            time=border.clock.time,
            stage=border.lead_stage(),
            wants=said[1],
            needs_reset=said[2],
            events_heard=border.echoes.heard.get(shard, 0),
            rows=to.rows,
            changes=to.changes,
            events=events,
            events_sent=to.events_sent,
            leaves=to.leaves,
        )
        self._shard.send(shard, Packet.FRAME, *frame)
        to.reset_s = now_s if to.must_reset else to.reset_s
        to.rows, to.changes, to.leaves = [], [], []
        to.must_reset, to.sent_s, to.said = False, now_s, said
