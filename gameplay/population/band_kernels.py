"""Sorting entities into bands, and sharing out the ticks among those of a band."""

import math

from replication.jit import Array, inner, kernel

REVIEW_TICKS = 5


@inner
def _is_turn(entity_id: int, tick: int, period: int) -> bool:
    """Multiples of the golden ratio spread evenly, however the ids of one type are spaced."""
    return (tick + ((((entity_id & 0xFFFF) * 40503) & 0xFFFF) * period >> 16)) % period == 0


@kernel
def take_turns(
    ids: Array,
    band: Array,
    unseen_tick: Array,
    periods: Array,
    farthest: int,
    tick: int,
    is_due: Array,
    move_ticks: Array,
) -> None:
    """All move in every tick but the unseen, who make up on their turn for those that they miss."""
    for n in range(len(ids)):
        at = min(band[n], farthest)
        is_due[n] = periods[at] == 1 or _is_turn(ids[n], tick, periods[at])
        move_ticks[n] = 1
        if at == len(periods) - 1:
            move_ticks[n] = max(min(periods[at], tick + 1 - unseen_tick[n]), 0) if is_due[n] else 0


@kernel
def review_bands(
    eyes: Array,
    window_m: float,
    edges_m: Array,
    hysteresis_m: float,
    unseen_period: int,
    tick: int,
    ids: Array,
    x: Array,
    y: Array,
    is_always_seen: Array,
    controller: Array,
    band: Array,
    found: Array,
) -> int:
    """Put (position, band) in `found` for each that is up for review and has changed or is unseen.

    `eyes` has rows of (x, y, reach, whether it is a player's), sorted by x.
    """
    count, unseen = 0, len(edges_m)
    for n in range(len(ids)):
        # One that is about to leap is looked at first, so that nobody sees it do so.
        is_leaping = band[n] >= unseen and _is_turn(ids[n], tick, unseen_period)
        if not (is_leaping or _is_turn(ids[n], tick, REVIEW_TICKS)):
            continue
        eye, end = 0, len(eyes)
        while eye < end:
            middle = (eye + end) >> 1
            if eyes[middle, 0] < x[n] - window_m:
                eye = middle + 1
            else:
                end = middle
        nearest_m, is_seen = math.inf, is_always_seen[n] and len(eyes) > 0
        slack_m = hysteresis_m if band[n] < unseen else 0.0
        while eye < len(eyes) and eyes[eye, 0] <= x[n] + window_m:
            dx, dy = eyes[eye, 0] - x[n], eyes[eye, 1] - y[n]
            far_m = math.sqrt(dx * dx + dy * dy)
            is_seen = is_seen or far_m <= eyes[eye, 2] + slack_m
            if eyes[eye, 3] and far_m < nearest_m:
                nearest_m = far_m
            eye += 1
        new = 0 if is_seen else unseen
        while new < unseen and nearest_m > edges_m[new] + (hysteresis_m if band[n] <= new else 0.0):
            new += 1
        if controller[n]:
            new = 0
        if new != band[n] or new == unseen:
            found[count, 0], found[count, 1] = n, new
            count += 1
    return count
