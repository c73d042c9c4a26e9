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

from netcore.messages import packer
from replication.authority.roles import AUTHORITY_LANE, CONTROLLER_LANE, GRANTED_LANE
from replication.jit import Array
from replication.netobjects.seats import Seats
from replication.netobjects.store import Store
from replication.netobjects.structs import BEHIND, KNOWN, NEW, NO_SLOT
from replication.synctree.nodes import Audience
from replication.synctree.sent_lanes import packed_values, sent_lanes
from replication.synctree.table import DIRTY_LINE, Table

# By type, then by lane's label: a value for each entity, in order of id. "ids" has the ids.
View = dict[str, dict[str, list[Any]]]


@dataclass(frozen=True)
class Expected:
    view: View
    waiting: list[int]  # ids that are left out, because a change to them is still to be sent


def _by_id(table: Table, rows: Array, but: set[int]) -> Array:
    if but:
        rows = rows[[each not in but for each in table.ids[rows].tolist()]]
    return rows[np.argsort(table.ids[rows])]


def _nothing_of(table: Table) -> dict[str, list[Any]]:
    return {label: [] for label in ("ids", *sent_lanes(table.layout).labels)}


def held_view(store: Store, but: list[int]) -> View:
    """What a mirror holds as clones."""
    left_out = set(but)
    return {table.layout.name: _held_of(table, left_out) for table in store.tables}


def _held_of(table: Table, but: set[int]) -> dict[str, list[Any]]:
    if table.owned == table.count:
        return _nothing_of(table)
    sent, rows = sent_lanes(table.layout), _by_id(table, np.arange(table.owned, table.count), but)
    lines = sent.steps(table, rows).tolist()
    for line, lane, _ in sent.variable:
        lines[line] = packed_values(table, lane, rows)
    return {"ids": table.ids[rows].tolist(), **dict(zip(sent.labels, lines, strict=True))}


def _rows_in_scope(
    store: Store, seats: Seats, seat: int, session_id: int, leave_ratio: float
) -> Iterator[Array]:
    """For each table."""
    record = seats.records[seat]
    has_viewpoint, team, avatar = record["has_viewpoint"], record["team"], record["avatar"]
    (x, y), view_m = _viewpoint(store, record), float(record["view_m"])
    is_inside = np.zeros(store.slots_used, np.bool_)
    is_inside[seats.slots_in_scope(seat)] = True
    is_always = store.slots["always"][: store.slots_used]
    has_always = is_always.any()
    for table in store.tables:
        layout, count = table.layout, table.count
        slots = table.slots[:count]
        if not count:
            yield slots
            continue
        is_own = (table.cells[CONTROLLER_LANE, :count] == session_id) | (slots == avatar)
        is_own |= table.cells[AUTHORITY_LANE, :count] == session_id
        is_near = is_always[slots] if has_always else np.zeros(count, np.bool_)
        is_near |= not layout.is_placed
        if layout.is_placed and has_viewpoint:  # without one, even an endless view shows nothing
            xs, ys = table.reals[layout.x_lane, :count], table.reals[layout.y_lane, :count]
            far_m = view_m * leave_ratio
            band = ((xs >= x - far_m - 1) & (xs <= x + far_m + 1)).nonzero()[0]
            reach = np.where(is_inside[slots[band]], far_m**2, view_m**2)
            is_near[band] |= (xs[band] - x) ** 2 + (ys[band] - y) ** 2 <= reach
        if len(rows := np.flatnonzero(is_near | is_own)):
            is_hidden, teams = store.slots["hidden"][slots[rows]], store.slots["team"][slots[rows]]
            rows = rows[~is_hidden & ((teams == 0) | (teams == team)) | is_own[rows]]
        yield rows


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
    scope = list(_rows_in_scope(store, seats, seat, session_id, leave_ratio))
    pairs = seats.pairs_of(seat)
    is_behind = (pairs["state"] == NEW) | (
        (pairs["state"] == KNOWN) & (pairs["flags"] & BEHIND > 0)
    )
    waiting = store.slots["id"][pairs["slot"][is_behind]].tolist()
    ids_in_scope: set[int] = set()
    for table, rows in zip(store.tables, scope, strict=True):
        if len(rows):
            ids_in_scope.update(table.ids[rows].tolist())
            shown = table.layout.public_mask | _granted(store, table, rows, seat, session_id)
            waiting += table.ids[rows[table.cells[DIRTY_LINE, rows] & shown != 0]].tolist()

    view: View = {}
    left_out = set(waiting)
    for table, rows in zip(store.tables, scope, strict=True):
        if not len(rows):
            view[table.layout.name] = _nothing_of(table)
            continue
        clones = _by_id(table, rows[table.cells[AUTHORITY_LANE, rows] != session_id], left_out)
        granted = _granted(store, table, clones, seat, session_id)
        view[table.layout.name] = _as_seen(table, clones, granted, ids_in_scope)
    return Expected(view, waiting)


def _as_seen(table: Table, rows: Array, granted: Array, in_scope: set[int]) -> dict[str, list[Any]]:
    sent = sent_lanes(table.layout)
    steps = sent.steps(table, rows)
    steps[GRANTED_LANE] = granted  # the roles come first, so their lines are their lanes
    is_shown = (table.layout.public_mask | granted) >> sent.nodes & 1 == 1
    lines = np.where(is_shown, steps, sent.defaults).tolist()
    for line in sent.refs.tolist():
        lines[line] = [target if target in in_scope else 0 for target in lines[line]]
    for line, lane, default in sent.variable:
        lines[line] = [default] * len(rows)
        if len(shown := np.flatnonzero(is_shown[line])):
            values = packed_values(table, lane, rows[shown], in_scope)
            for at, value in zip(shown.tolist(), values, strict=True):
                lines[line][at] = value
    return {"ids": table.ids[rows].tolist(), **dict(zip(sent.labels, lines, strict=True))}


def digest(view: View) -> list[list[int]]:
    """A checksum of each list in a view, which is small enough to send."""
    packed = packer()
    return [list(map(zlib.crc32, map(packed, lanes.values()))) for lanes in view.values()]


def digest_difference(expected: Any, held: View) -> str | None:
    """Which part of a mirror does not match the authority's digest."""
    for (name, lanes), ours, theirs in zip(held.items(), digest(held), expected, strict=True):
        if ours == theirs:
            continue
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
