"""Sorting entities into bands, and sharing out the ticks among those of a band."""

import math

from replication.authority.roles import AUTHORITY_LANE, CONTROLLER_LANE
from replication.jit import Array, inner, kernel
from replication.synctree.table import ID_LINE, SLOT_LINE

REVIEW_TICKS = 5
BAND, UNSEEN_TICK, ACTIVE, ORIGIN, CLEAN_UP, X, Y = range(7)  # places in `lines`
_AMBIENT = 0  # the first origin
SEEN, UNSEEN, EXPIRED = range(3)  # what a review reports


@inner
def _is_turn(entity_id: int, tick: int, period: int) -> bool:
    """Multiples of the golden ratio spread evenly, however the ids of one type are spaced."""
    return (tick + ((((entity_id & 0xFFFF) * 40503) & 0xFFFF) * period >> 16)) % period == 0


@kernel
def take_turns(
    cells: Array,
    lines: Array,
    rows: Array,
    periods: Array,
    farthest: int,
    tick: int,
    masks: Array,
    counts: Array,
) -> None:
    """Fill `masks` with who is active and who is due, and `counts` with ticks to move and bands.

    All move in every tick but the unseen, who make up on their turn for those that they miss.
    """
    for n in range(len(rows)):
        row = rows[n]
        band = min(cells[lines[BAND], row], farthest)
        is_due = periods[band] == 1 or _is_turn(cells[ID_LINE, row], tick, periods[band])
        ticks = 1
        if band == len(periods) - 1:
            missed = tick + 1 - cells[lines[UNSEEN_TICK], row] if is_due else 0
            ticks = max(min(periods[band], missed), 0)
        masks[0, n], masks[1, n] = cells[lines[ACTIVE], row] != 0, is_due
        counts[0, n], counts[1, n] = ticks, 0 if cells[AUTHORITY_LANE, row] else band


@inner
def _look(eyes: Array, window_m: float, slack_m: float, x: float, y: float) -> tuple[bool, float]:
    """Whether a point is within someone's reach, and how far the nearest player is."""
    eye, end = 0, eyes.shape[1]
    while eye < end:
        middle = (eye + end) >> 1
        if eyes[0, middle] < x - window_m:
            eye = middle + 1
        else:
            end = middle
    nearest, is_seen = math.inf, False
    while eye < eyes.shape[1] and eyes[0, eye] <= x + window_m:
        dx, dy, reach_m = eyes[0, eye] - x, eyes[1, eye] - y, eyes[2, eye] + slack_m
        squared = dx * dx + dy * dy
        is_seen |= squared <= reach_m * reach_m
        nearest = min(nearest, squared + eyes[3, eye])
        eye += 1
    return is_seen, math.sqrt(nearest)


@kernel
def review_bands(
    eyes: Array,
    window_m: float,
    edges_m: Array,
    hysteresis_m: float,
    unseen_period: int,
    tick: int,
    expired_tick: float,
    slots: Array,
    cells: Array,
    reals: Array,
    lines: Array,
    owned: int,
    count: int,
    found: Array,
) -> int:
    """Set the band of each that is up for review. List (row, report) for the lent ones among them,
    and for those that may be cleaned up.

    `eyes` has lines of x, y, reach, and 0 for a player or inf for a spectator. It is sorted by x.
    """
    listed, unseen = 0, len(edges_m)
    for row in range(count):
        band = cells[lines[BAND], row] if row < owned else unseen
        entity_id = cells[ID_LINE, row]
        # One that is about to leap is looked at first, so that nobody sees it do so.
        is_leaping = band >= unseen and _is_turn(entity_id, tick, unseen_period)
        if not (is_leaping or _is_turn(entity_id, tick, REVIEW_TICKS)):
            continue
        slack_m = hysteresis_m if band < unseen else 0.0
        x, y = reals[lines[X], row], reals[lines[Y], row]
        is_seen, nearest_m = _look(eyes, window_m, slack_m, x, y)
        is_seen = is_seen or (eyes.shape[1] > 0 and slots[cells[SLOT_LINE, row]]["always"])
        new = 0 if is_seen else unseen
        while new < unseen and nearest_m > edges_m[new] + (hysteresis_m if band <= new else 0.0):
            new += 1
        if cells[CONTROLLER_LANE, row]:
            new = 0
        report = -1
        if row >= owned:
            if cells[AUTHORITY_LANE, row]:
                report = UNSEEN if new == unseen else SEEN
        elif new != band:
            cells[lines[BAND], row], cells[lines[UNSEEN_TICK], row] = new, tick
        elif new == unseen and cells[lines[UNSEEN_TICK], row] <= expired_tick:
            is_free = cells[lines[CLEAN_UP], row] and cells[lines[ORIGIN], row] == _AMBIENT
            report = EXPIRED if is_free else -1
        if report >= 0:
            found[listed, 0], found[listed, 1] = row, report
            listed += 1
    return listed
