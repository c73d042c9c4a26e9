"""The sending side of one world: scopes, mail and snapshots for all of its sessions."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from replication.jit import Array
from replication.netobjects.candidate_kernels import Batch
from replication.netobjects.exact_kernels import code_exact
from replication.netobjects.frames import Frames
from replication.netobjects.grid_kernels import make_grid
from replication.netobjects.index_kernels import index_slots, make_index
from replication.netobjects.record_kernels import CANDIDATE, SHARED_BYTES, Coder, describe_lanes
from replication.netobjects.scope_kernels import (
    Scopes,
    Sightings,
    clear_scope,
    find_witnesses,
    follow_avatars,
    update_scopes,
)
from replication.netobjects.seats import Seats
from replication.netobjects.shadows import Shadows
from replication.netobjects.snapshot_kernels import DONE, NEEDS_POOL, write_snapshots
from replication.netobjects.store import Store
from replication.netobjects.structs import MUST_RESET, NO_SEAT, PULLED
from replication.netobjects.tailor import Tailor
from replication.synctree.plan import period_of
from replication.synctree.pool import doubled

_PER_LINK = (
    *("debt", "sent_snapshots", "acked_snapshots", "sent_bytes", "acked_bytes", "sent_pulse"),
    *("inputs_received", "inputs_taken", "input_credit", "input_review", "input_surplus"),
    *("is_ahead", "is_asleep"),
)


@dataclass(frozen=True)
class ScopeRules:
    view_m: float
    leave_ratio: float
    rate_tiers: Mapping[float, float]  # beyond this many metres, this many updates a second

    def periods(self, tick_hz: float) -> Array:
        """Rows of (beyond_m, every how many ticks), the nearest first."""
        tiers = [(m, period_of(hz, tick_hz)) for m, hz in sorted(self.rate_tiers.items())]
        return np.array(tiers, np.float64).reshape(-1, 2)


class Replicator:
    """For each snapshot, call `update_scopes`, then `write`."""

    def __init__(self, store: Store, shadows: Shadows, seats: Seats, rules: ScopeRules) -> None:
        self.rules = rules
        self._store = store
        self._shadows = shadows
        self._seats = seats
        self._tailor = Tailor(store, shadows, seats)
        schema = store.schema
        self._placed_types = np.array([layout.is_placed for layout in schema.layouts], np.bool_)
        self._lanes = describe_lanes(schema.plan)
        self._tiers = rules.periods(schema.tick_hz)
        self._marks = np.zeros(1, np.int64)
        self._cited: list[int] = []
        self._witnesses: dict[int, dict[int, int | None]] = {}
        self._candidates = np.empty(1, CANDIDATE)
        self._out = np.empty(4096, np.uint8)
        self._fit_slots()

    def _fit_slots(self) -> None:
        slots = len(self._store.slots)
        self._index = make_index(slots)
        self._sightings = Sightings(
            np.zeros(slots, np.int64), np.empty(slots + 1, np.int64), self._marks
        )
        self._shared = np.zeros((slots, SHARED_BYTES), np.uint8)
        self._grid = make_grid(self._store.schema.size_m, self.rules.view_m / 3, slots)

    def scopes(self) -> Scopes:
        return Scopes(self._store.slots, self._seats.records, self._seats.pairs, self._shadows.pool)

    def link(self, seat: int) -> None:
        """Start a seat on a new link: its next snapshots are a resync."""
        self.unlink(seat)
        record = self._seats.records[seat]
        for name in _PER_LINK:
            record[name] = 0
        record["linked"], record["resync"] = True, MUST_RESET

    def unlink(self, seat: int) -> None:
        clear_scope(self.scopes(), seat)
        self._tailor.forget(seat)
        self._seats.records["linked"][seat] = False

    def cite(self, slot: int) -> None:
        """An event in the next snapshot refers to this slot, so `witnesses` will be asked."""
        cited = self._store.slots["cited"]
        if not cited[slot]:
            cited[slot] = True
            self._cited.append(slot)

    def update_scopes(self) -> None:
        if len(self._index.listed) != len(self._store.slots):
            self._fit_slots()
        self._witnesses.clear()
        scopes, slots = self.scopes(), self._store.slots
        if self._cited and self._store.gone:
            self._find_witnesses(of_the_gone=True)
        follow_avatars(scopes, self._placed_types)
        if len(scopes.seats) > 1:
            used, pulse, index = self._store.slots_used, self._shadows.pulse, self._index
            everywhere = index.listed[index_slots(scopes, used, pulse, self._grid, index) :]
            ratio, seat = self.rules.leave_ratio, 1
            while (
                seat := update_scopes(scopes, self._grid, everywhere, ratio, self._sightings, seat)
            ) != NO_SEAT:
                if (most := self._seats.widen(seat) + 1) > len(self._candidates):
                    self._candidates = np.empty(most, CANDIDATE)
                scopes = self.scopes()
        if self._cited:
            self._find_witnesses(of_the_gone=False)
            slots["cited"][self._cited] = False
            self._cited.clear()

    def _find_witnesses(self, *, of_the_gone: bool) -> None:
        found = np.empty((0, 3), np.int64)
        count = 64 * len(self._cited)
        while count > len(found):
            found = np.empty((count, 3), np.int64)
            count = find_witnesses(self.scopes(), of_the_gone, found)
        for slot, seat, handle in found[:count].tolist():
            self._witnesses.setdefault(slot, {})[seat] = None if of_the_gone else handle

    def witnesses(self, slot: int) -> Mapping[int, int | None]:
        """The seats that have a cited slot in scope, or had it until it went in this snapshot."""
        return self._witnesses.get(slot, {})

    def pull(self, slot: int, seat: int) -> bool:
        """Send a cited entity to a seat whatever its budget. False if the seat cannot see it."""
        witnesses = self.witnesses(slot)
        if (handle := witnesses.get(seat)) is not None:
            first = self._seats.records["first_pair"].item(seat)
            self._seats.pairs["flags"][first + handle] |= PULLED
        return seat in witnesses

    def seats_near(self, x: float, y: float) -> Array:
        """A mask of the seats that have this point in view."""
        seats = self._seats.records
        is_near: Array = np.hypot(seats["x"] - x, seats["y"] - y) <= seats["view_m"]
        return np.asarray(is_near & seats["has_viewpoint"])

    def _code_exact(self) -> Array:
        store, seats, out = self._store, self._seats.records, np.empty(0, np.uint8)
        for really in (False, True) if np.count_nonzero(seats["predicts"]) else ():
            if really:
                ends = np.cumsum(seats["exact_size"])
                seats["exact_at"], out = ends - seats["exact_size"], np.empty(ends[-1], np.uint8)
            seats["exact_size"] = 0
            for table in store.tables:
                columns = table.layout.index, table.cells, table.reals, table.count
                pool = self._shadows.pool
                code_exact(store.schema.plan, *columns, store.slots, pool, seats, out, really)
        return out

    def write(self, tick: int, mail: Mapping[int, bytes]) -> Frames:
        """A whole WebSocket frame for each seat that is linked and not paced."""
        seats, shadows, at = self._seats.records, self._shadows, 0
        if mail:
            sizes = np.array([len(packed) for packed in mail.values()])
            seats["mail_size"][list(mail)] = sizes
            seats["mail_at"][list(mail)] = np.cumsum(sizes) - sizes
        all_mail, exact = np.frombuffer(b"".join(mail.values()), np.uint8), self._code_exact()

        edit_spans, edits = self._tailor.cut(self.scopes())
        seat = 1
        while True:
            coder = Coder(
                self._store.schema.plan,
                *self._lanes,
                self._store.slots,
                shadows.pool,
                shadows.heap,
                self._shared,
                self._store.showings.published,
                edit_spans,
                edits,
                shadows.scratch,
                shadows.widest,
                shadows.pulse,
            )
            batch = Batch(
                seats,
                self._seats.pairs,
                self._seats.sent_bytes,
                self._tiers,
                all_mail,
                exact,
                self._index.news,
                self._candidates,
                self._marks,
                self._out,
                tick,
            )
            outcome, seat, at = write_snapshots(coder, batch, seat, at)
            if outcome == DONE:
                break
            if outcome == NEEDS_POOL:
                shadows.grow_pool()
            else:
                self._out = doubled(self._out)
        self._tailor.note_sent()
        return Frames(self._out[:at].copy(), seats["frame_start"].copy(), seats["frame_end"].copy())
