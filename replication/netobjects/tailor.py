"""The edits that bring each client's containers up to date.

For each pair it remembers the rows that were last sent, and offers the kernels the edits from those
to the newest. They become part of the entity's record, so they wait for the budget with it.
"""

from typing import Any

import numpy as np

from netcore.messages import pack
from replication.jit import Array
from replication.netobjects.scope_kernels import Scopes
from replication.netobjects.seats import Seats
from replication.netobjects.shadows import Shadows
from replication.netobjects.showings import SEAT_SHIFT
from replication.netobjects.store import Store
from replication.netobjects.structs import TAILORED
from replication.netobjects.tailor_kernels import LEFT, find_tailored
from replication.synctree.contents import Contents, Rows
from replication.synctree.delta_kernels import EDITS_SPAN_BITS
from replication.synctree.differences import compile_alignment
from replication.synctree.layout import Lane

_NO_SPANS, _NO_BYTES = np.zeros((0, 3), np.int64), np.zeros(0, np.uint8)

# By lane and by the identity of the old and new rows, which are kept so that it stays theirs
_Packed = dict[tuple[Lane, int, int], tuple[bytes | None, Rows, Rows]]


class Tailor:
    """For each snapshot, call `cut` before it is written and `note_sent` after."""

    def __init__(self, store: Store, shadows: Shadows, seats: Seats) -> None:
        self._store = store
        self._shadows = shadows
        self._seats = seats
        self._has_containers = any(table.layout.container_lanes for table in store.tables)
        self._showings_version = -1
        self._found = np.empty((16, 4), np.int64)
        self._held: dict[int, dict[int, dict[Lane, Rows]]] = {}  # by seat, then by handle
        self._offered: list[tuple[int, int, dict[Lane, Rows]]] = []
        self._packed: _Packed = {}
        self._packed_before: _Packed = {}  # for the records that are still waiting
        self._in_scope: tuple[int, set[int]] | None = None  # the ids, for one seat
        compile_alignment()

    def forget(self, seat: int) -> None:
        self._held.pop(seat, None)

    def cut(self, scopes: Scopes) -> tuple[Array, Array]:
        """Rows of (a pair's key, a lane, the span of its edits), and the bytes that those span."""
        store, showings = self._store, self._store.showings
        if not self._has_containers and self._showings_version == showings.version:
            return _NO_SPANS, _NO_BYTES
        self._showings_version = showings.version
        notes, concerns = self._shadows.items.notes(), np.empty(max(store.slots_used, 1), np.int32)
        looking = store.schema.plan, scopes, showings.published, notes, concerns
        while (count := find_tailored(*looking, self._found)) > len(self._found):
            self._found = np.empty((2 * count, 4), np.int64)
        self._packed_before, self._packed, self._in_scope = self._packed, {}, None

        spans: list[tuple[int, int, int]] = []
        starts: dict[bytes, int] = {}
        end = 1  # or edits of no bytes at the start would have a span of 0, which stands for none
        for seat, handle, slot, nodes in self._found[:count].tolist():
            for lane, edits in self._offer(seat, handle, slot, nodes):
                if edits not in starts:
                    starts[edits], end = end, end + len(edits)
                span = starts[edits] << EDITS_SPAN_BITS | len(edits)
                spans.append((seat << SEAT_SHIFT | slot, lane.index, span))
        if not spans:
            return _NO_SPANS, _NO_BYTES
        data = bytearray().join([b"\0", *starts])
        return np.array(sorted(spans), np.int64), np.frombuffer(data, np.uint8)

    def _offer(self, seat: int, handle: int, slot: int, nodes: int) -> list[tuple[Lane, bytes]]:
        pairs = self._held.setdefault(seat, {})
        if nodes == LEFT:
            pairs.pop(handle, None)
            return []
        held, published = pairs.get(handle, {}), self._shadows.items.of(slot)
        wanted = {
            lane: self._as_seen(contents, seat)
            for lane, contents in published.items()
            if nodes >> lane.node & 1
        }
        self._offered.append((seat, handle, wanted))
        found = []
        for lane in held | wanted:
            default = lane.field.default.as_sent()
            old, new = held.get(lane, default), wanted.get(lane, default)
            if old is not new and (edits := self._edits(lane, old, new)) is not None:
                found.append((lane, edits))
        return found

    def _as_seen(self, contents: Contents, seat: int) -> Rows:
        if not contents.ids:
            return contents.as_sent()
        if self._in_scope is None or self._in_scope[0] != seat:
            ids = self._store.slots["id"][self._seats.slots_in_scope(seat)]
            self._in_scope = seat, set(ids.tolist())
        return contents.as_sent(contents.ids - self._in_scope[1])

    def _edits(self, lane: Lane, old: Rows, new: Rows) -> bytes | None:
        """None if there are none. No bytes stand for a return to the default."""
        key = lane, id(old), id(new)
        if (known := self._packed.get(key) or self._packed_before.get(key)) is None:
            field: Any = lane.field
            if old == new:
                known = None, old, new
            else:
                is_default = new == field.default.as_sent()
                known = b"" if is_default else pack(field.edits(old, new)), old, new
        self._packed[key] = known
        return known[0]

    def note_sent(self) -> None:
        if not self._offered:
            return
        firsts, flags = self._seats.records["first_pair"], self._seats.pairs["flags"]
        for seat, handle, wanted in self._offered:
            if not flags.item(firsts.item(seat) + handle) & TAILORED:
                self._held[seat][handle] = wanted
        self._offered.clear()
