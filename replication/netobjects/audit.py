"""Checking a client's mirror against the authority's columns.

What a session should hold is worked out here in plain numpy, from the columns and the rules of
scope. None of the kernels, shadows or baselines that made the snapshots take part. The sender is
trusted for two things only: which entities it is still holding back, and which of those between
the two radii of scope are inside.
"""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from netcore.messages import pack, packer
from replication.authority.roles import AUTHORITY_LANE, CONTROLLER_LANE, GRANTED_LANE
from replication.jit import Array
from replication.netobjects.seats import Seats
from replication.netobjects.store import Store
from replication.netobjects.structs import BEHIND, KNOWN, NEW, NO_SLOT
from replication.synctree.contents import Contents
from replication.synctree.fields import Ref
from replication.synctree.items import Row
from replication.synctree.layout import Lane
from replication.synctree.nodes import Audience
from replication.synctree.quantising import quantise_column, quantise_value
from replication.synctree.table import DIRTY_LINE, Table

# By type, then by lane's label: a value for each entity, in order of id. "ids" has the ids.
View = dict[str, dict[str, list[Any]]]


@dataclass(frozen=True)
class Expected:
    view: View
    waiting: list[int]  # ids that are left out, because a change to them is still to be sent


def _sent_lanes(table: Table) -> Iterator[Lane]:
    nodes = table.layout.nodes
    return (lane for lane in table.layout.lanes if nodes[lane.node].audience != Audience.SERVER)


def _packed(value: Any, in_scope: set[int] | None = None) -> bytes:
    if not isinstance(value, Contents):
        return pack(value)
    shape = value.shape

    def as_sent(row: Row) -> list[Any]:
        cells = list(row[: len(shape.fields)])
        for at in shape.refs if in_scope is not None else ():
            cells[at] *= cells[at] in (in_scope or ())
        return cells

    if isinstance(value.rows, dict):
        return pack([[key, as_sent(value.rows[key])] for key in sorted(value.rows)])
    return pack(list(map(as_sent, value.rows)))


def _values(table: Table, lane: Lane, rows: Array, in_scope: set[int] | None = None) -> Array:
    if lane.field.is_variable:
        values = table.objects[lane.index][rows]
        if lane.field.is_container:
            return np.fromiter((_packed(value, in_scope) for value in values), object, len(rows))
        packed = map(packer(), values)
        return np.fromiter(packed, object, len(rows))
    return quantise_column(lane.field, table.columns[lane.index][rows])


def _default(lane: Lane) -> bytes | int:
    field = lane.field
    return _packed(field.default) if field.is_variable else quantise_value(field, field.default)


def _by_id(table: Table, rows: Array, but: list[int]) -> Array:
    rows = rows[~np.isin(table.ids[rows], but)] if but else rows
    return rows[np.argsort(table.ids[rows])]


def held_view(store: Store, but: list[int]) -> View:
    """What a mirror holds as clones."""
    view: View = {}
    for table in store.tables:
        rows = _by_id(table, np.arange(table.owned, table.count), but)
        lanes = {lane.label: _values(table, lane, rows).tolist() for lane in _sent_lanes(table)}
        view[table.layout.name] = {"ids": table.ids[rows].tolist(), **lanes}
    return view


def _rows_in_scope(
    store: Store, table: Table, seats: Seats, seat: int, session_id: int, leave_ratio: float
) -> Array:
    record, layout, count = seats.records[seat], table.layout, table.count
    slots = table.slots[:count]
    is_near = store.slots["always"][slots] | (not layout.is_placed)
    if layout.is_placed and record["has_viewpoint"]:
        x, y = _viewpoint(store, record)
        squared = (table.reals[layout.x_lane, :count] - x) ** 2
        squared += (table.reals[layout.y_lane, :count] - y) ** 2
        is_near |= squared <= record["view_m"] ** 2
        between = np.flatnonzero(~is_near & (squared <= (record["view_m"] * leave_ratio) ** 2))
        is_near[between] = np.isin(slots[between], seats.slots_in_scope(seat))
    is_own = (table.cells[CONTROLLER_LANE, :count] == session_id) | (slots == record["avatar"])
    is_own |= table.cells[AUTHORITY_LANE, :count] == session_id
    rows = np.flatnonzero(is_near | is_own)
    rules = store.slots[slots[rows]]
    is_allowed = ~rules["hidden"] & ((rules["team"] == 0) | (rules["team"] == record["team"]))
    return np.asarray(rows[is_allowed | is_own[rows]])


def _viewpoint(store: Store, record: Any) -> tuple[float, float]:
    if record["avatar"] != NO_SLOT:
        avatar = store.handle_of(int(record["avatar"]))
        if avatar._table.layout.is_placed:
            return avatar.transform.x, avatar.transform.y
    return record["x"], record["y"]


def _granted(store: Store, table: Table, rows: Array, seat: int, session_id: int) -> Array:
    is_controlled = table.cells[CONTROLLER_LANE, rows] == session_id
    granted = np.where(is_controlled, table.layout.mask_of(Audience.CONTROLLER), 0)
    if shown := store.showings.by_slot:
        masks = (shown.get(slot, {}).get(seat, 0) for slot in table.slots[rows].tolist())
        granted |= np.fromiter(masks, np.int64, len(rows))
    return granted


def expected_view(
    store: Store, seats: Seats, seat: int, session_id: int, leave_ratio: float
) -> Expected:
    """What a session should hold once it has applied the snapshot that was just written."""
    scope = [_rows_in_scope(store, t, seats, seat, session_id, leave_ratio) for t in store.tables]
    pairs = seats.pairs_of(seat)
    is_behind = (pairs["state"] == NEW) | (
        (pairs["state"] == KNOWN) & (pairs["flags"] & BEHIND > 0)
    )
    waiting = store.slots["id"][pairs["slot"][is_behind]].tolist()
    ids_in_scope = [np.zeros(0, np.int64)]
    for table, rows in zip(store.tables, scope, strict=True):
        ids_in_scope.append(table.ids[rows])
        shown = table.layout.public_mask | _granted(store, table, rows, seat, session_id)
        waiting += table.ids[rows[table.cells[DIRTY_LINE, rows] & shown != 0]].tolist()

    view: View = {}
    for table, in_scope in zip(store.tables, scope, strict=True):
        clones = in_scope[table.cells[AUTHORITY_LANE, in_scope] != session_id]
        layout, rows = table.layout, _by_id(table, clones, waiting)
        granted = _granted(store, table, rows, seat, session_id)
        ids = set(np.concatenate(ids_in_scope).tolist()) if layout.container_lanes else None
        lanes = view[layout.name] = {"ids": table.ids[rows].tolist()}
        ever_shown = layout.public_mask | int(np.bitwise_or.reduce(granted, initial=0))
        for lane in _sent_lanes(table):
            if not ever_shown >> lane.node & 1:
                lanes[lane.label] = [_default(lane)] * len(rows)
                continue
            values = granted if lane.index == GRANTED_LANE else _values(table, lane, rows, ids)
            if isinstance(lane.field, Ref) and values.any():
                values[~np.isin(values, np.concatenate(ids_in_scope))] = 0
            if not layout.public_mask >> lane.node & 1:
                values[granted >> lane.node & 1 == 0] = np.array(_default(lane), values.dtype)
            lanes[lane.label] = values.tolist()
    return Expected(view, waiting)


def digest(view: View) -> list[list[int]]:
    """A checksum of each list in a view, which is small enough to send."""
    packed = packer()
    return [[zlib.crc32(packed(values)) for values in lanes.values()] for lanes in view.values()]


def digest_difference(expected: Any, held: View) -> str | None:
    """Which part of a mirror does not match the authority's digest."""
    for (name, lanes), ours, theirs in zip(held.items(), digest(held), expected, strict=True):
        for label, our_sum, their_sum in zip(lanes, ours, theirs, strict=True):
            if our_sum != their_sum:
                return f"which {name} entities are in scope" if label == "ids" else label
    return None


def view_difference(expected: View, held: View) -> str | None:
    """The first entity and field in which a mirror differs, with both values as they are sent."""
    for name, lanes in expected.items():
        ids, held_ids = lanes["ids"], held[name]["ids"]
        if missing := sorted(set(ids) - set(held_ids)):
            return f"{name} {missing[0]} is in scope and missing"
        if extra := sorted(set(held_ids) - set(ids)):
            return f"{name} {extra[0]} is held and is not in scope"
        for label, values in lanes.items():
            for entity_id, value, held_value in zip(ids, values, held[name][label], strict=True):
                if value != held_value:
                    return f"{label} of {entity_id} is {held_value!r}, not {value!r} (as sent)"
    return None
