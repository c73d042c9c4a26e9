"""The map: the entities in a rectangle, as packed points."""

import numpy as np

from gameplay.engine.engine import Engine
from gameplay.engine.session import Session
from replication.netobjects.structs import ALIVE

MAX_POINTS = 10_000
CONTROLLED, IN_SCOPE, CLONE = 1, 2, 4
POINT = np.dtype(
    [
        ("id", "<f8"),
        ("x", "<f4"),
        ("y", "<f4"),
        ("holder", "<u4"),
        ("type", "<u2"),
        ("flags", "<u2"),
    ]
)


def chart(
    engine: Engine, box: tuple[float, float, float, float], session: Session | None
) -> tuple[bytes, int]:
    """The points, and how many entities are there. Past MAX_POINTS they are a sample that stays
    the same from one call to the next, and players come first.
    """
    store, (left, bottom, right, top) = engine.store, box
    found, placed = [np.zeros(0, np.int64)], [t for t in store.tables if t.layout.is_placed]
    for table in placed:  # whose columns are far quicker to scan than the slots
        x, y = (table.reals[n, : table.count] for n in (table.layout.x_lane, table.layout.y_lane))
        found.append(
            table.slots[: table.count][(x >= left) & (x <= right) & (y >= bottom) & (y <= top)]
        )
    chosen = np.concatenate(found)
    if (total := len(chosen)) > MAX_POINTS:
        avatars = engine.seats.records["avatar"]
        is_avatar = np.zeros(store.slots_used, np.bool_)
        is_avatar[avatars[avatars >= 0]] = True
        rest = chosen[chosen % -(-total // MAX_POINTS) == 0]
        chosen = np.concatenate([chosen[is_avatar[chosen]], rest[~is_avatar[rest]]])[:MAX_POINTS]
    chosen = chosen[store.state_of[chosen] == ALIVE]
    holders = np.zeros(len(engine.seats.records), np.uint32)
    for borrower in engine.lender.borrowers:
        holders[borrower._seat] = borrower.id & 0xFFFFFFFF
    slots, points = store.slots, np.zeros(len(chosen), POINT)
    for name in ("id", "x", "y", "type"):
        points[name] = slots[name][chosen]
    points["holder"] = holders[slots["holder"][chosen]]
    flags = (slots["seat"][chosen] != 0) * CONTROLLED
    if session is not None:
        flags += np.isin(chosen, engine.seats.slots_in_scope(session._seat)) * IN_SCOPE
    if store.foreign:
        flags += np.isin(slots["id"][chosen], list(store.foreign)) * CLONE
    points["flags"] = flags
    return points.tobytes(), total
