"""Priority and budget: which of a session's waiting records go in this snapshot."""

import math
from typing import Any

from replication.jit import Array, inner, kernel
from replication.netobjects.structs import OVERDUE

# A record's rank is its pair's priority, which is above 0, or one of these.
FORCED = -1  # sent whatever the budget
HELD = -2  # not in this snapshot
MAX_PRIORITY = 1 << 30


@kernel
def pace_seats(seats: Array, pulse: int, most_unacked: int, patience: float, stuck: Array) -> int:
    """Mark the seats with too much unacknowledged. Those that have acknowledged nothing for
    `patience` snapshots are listed in `stuck`; returns how many.
    """
    count = 0
    for index in range(len(seats)):
        seat = seats[index]
        unacked = seat.sent_snapshots - seat.acked_snapshots
        seat.paced = unacked >= most_unacked or seat.sent_bytes - seat.acked_bytes > seat.window
        if unacked == 0:
            seat.acked_pulse = pulse
        if seat.linked and seat.acked_pulse < pulse - patience:
            stuck[count] = index
            count += 1
    return count


@inner
def distance_to(slot: Any, seat: Any, is_placed: bool) -> float:
    if is_placed and seat.has_viewpoint:
        return math.sqrt((slot.x - seat.x) ** 2 + (slot.y - seat.y) ** 2)
    return 0.0


@inner
def is_due(pair: Any, distance_m: float, tiers: Array, pulse: int) -> bool:
    """Whether a pair's rate tier has come round. `tiers` has rows of (beyond_m, period)."""
    period = 1
    for tier in range(len(tiers)):
        if distance_m > tiers[tier, 0]:
            period = int(tiers[tier, 1])
    # The slot spreads a tier's entities over its ticks.
    return bool(pair.flags & OVERDUE or (pulse + pair.slot) % period == 0)


@inner
def weight_of(priority: float, distance_m: float, view_m: float) -> int:
    """What a pair gains each tick that it waits. The far gain less but never nothing."""
    farness = distance_m / view_m if distance_m < view_m else 1.0
    return max(1, int(priority * 256 / (1 + 15 * farness)))


@inner
def allowance_of(seat: Any, forced_bytes: int) -> int:
    """What the waiting may spend. They keep a quarter of the budget, so they cannot starve."""
    return int(max(seat.budget - forced_bytes, seat.budget // 4, 1) - seat.debt)


@inner
def _bytes_from(candidates: Array, count: int, rank: int) -> int:
    total = 0
    for n in range(count):
        total += candidates[n].size if candidates[n].rank >= rank else 0
    return total


@inner
def hold_the_rest(candidates: Array, count: int, allowance: int) -> None:
    """Take records by falling rank while any allowance is left, and hold the others.

    The last one taken may overdraw it, or a record larger than the budget would never be sent.
    """
    low, high = 1, 1
    for n in range(count):
        high = max(high, candidates[n].rank)
    while low < high:  # the highest rank at which the allowance runs out
        middle = (low + high + 1) // 2
        if _bytes_from(candidates, count, middle) >= allowance:
            low = middle
        else:
            high = middle - 1
    spent = _bytes_from(candidates, count, low + 1)
    for n in range(count):
        candidate = candidates[n]
        if candidate.rank == low and spent < allowance:
            spent += candidate.size
        elif 0 < candidate.rank <= low:
            candidate.rank = HELD
