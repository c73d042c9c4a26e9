"""Right of way. A car passes a stop line only with a claim on its turn.

Claims on conflicting turns exclude one another. Two authorities can each grant one in the same
moment; then the car of lower standing gives its own up, while it can still stop.
"""

from typing import Any

from gameplay.terrain.roads_links import AMBER_S, GREEN_S, NONE, PHASE_S, STAGGER_S, Links
from gameplay.vehicles.lane_kernels import lane_of
from replication.jit import Array, inner, shared

EASY_BRAKE_M_S2 = 2.5
_FIRM_BRAKE_M_S2 = 4.0
_PATIENCE_S = 8.0  # then it is its turn, whatever its rank
_STRANDED_S = 12.0  # then others pick their way round it
_GAP_S = 2.0
_QUEUE_GAP_M = 2.0


@inner
def _since_green_s(links: Links, turn: int, time_s: float) -> float:
    it = links.table[turn]
    if it["phases"] <= 0:
        return 0.0
    since_s = time_s + it["junction"] * STAGGER_S - it["phase"] * PHASE_S
    return float(since_s % (it["phases"] * PHASE_S))


@inner
def _claim_within_m(car: Any) -> float:
    return float(car.speed_m_s * (car.speed_m_s / (2 * EASY_BRAKE_M_S2) + 0.3) + 3)


@shared
def has_room(links: Links, fleet: Array, heads: Array, car: Any) -> bool:
    """Whether it would fit on the lane beyond, so that it will not stand in the junction."""
    lane, taken_m = lane_of(links, car.turn), 0.0
    need_m = car.length_m + _QUEUE_GAP_M
    n = heads[0, lane]
    while n != NONE:
        taken_m += fleet[n].length_m + _QUEUE_GAP_M
        if fleet[n].speed_m_s < 0.5 and fleet[n].along_m - fleet[n].length_m / 2 < need_m:
            return False
        n = fleet[n].next_on_link
    turn = links.table[car.turn]
    for at in range(turn["first_conflict"] - 1, turn["first_conflict"] + turn["conflicts"]):
        feeder = car.turn if at < turn["first_conflict"] else links.lists[at]
        for waiting in range(2 if lane_of(links, feeder) == lane else 0):
            n = heads[waiting, feeder]
            while n != NONE:
                if fleet[n].id != car.id and (fleet[n].has_claim or not waiting):
                    taken_m += fleet[n].length_m + _QUEUE_GAP_M
                n = fleet[n].next_for_turn if waiting else fleet[n].next_on_link
    return bool(taken_m == 0 or taken_m + need_m <= links.table[lane]["length_m"])


@shared
def ask(links: Links, fleet: Array, heads: Array, car: Any, time_s: float) -> None:
    """Work out whether a car is ready to go, and its standing against others that are."""
    turn = links.table[car.turn]
    is_near = car.to_line_m < _claim_within_m(car) + _GAP_S * car.speed_m_s
    if turn["source"] != car.link or not (is_near or car.has_claim):
        return
    car.standing = 100 + car.waited_s if car.waited_s > _PATIENCE_S else turn["rank"]
    car.standing += 1e4 * car.hurries + 1e-3 / (1 + car.id % 100_003)
    car.is_first, n = True, heads[0, car.link]
    while n != NONE:
        other = fleet[n]
        if other.along_m > car.along_m and not other.has_claim and other.waited_s < 90:
            car.is_first = False
        n = other.next_on_link
    is_free = car.is_first and not car.is_blocked
    if is_free and _since_green_s(links, car.turn, time_s) < GREEN_S:
        car.is_asking = car.has_claim or has_room(links, fleet, heads, car)


@inner
def _can_stop(car: Any, brake_m_s2: float) -> bool:
    return bool(car.to_line_m > car.speed_m_s * car.speed_m_s / (2 * brake_m_s2))


@inner
def _must_give_way(links: Links, fleet: Array, heads: Array, car: Any) -> bool:
    turn = links.table[car.turn]
    for at in range(turn["first_conflict"], turn["first_conflict"] + turn["conflicts"]):
        n = heads[0, links.lists[at]]
        while n != NONE:
            if fleet[n].waited_s < _STRANDED_S or fleet[n].speed_m_s > 0.1:
                return True
            n = fleet[n].next_on_link
        n = heads[1, links.lists[at]]
        while n != NONE:
            other = fleet[n]
            goes_first = other.standing > car.standing
            if other.has_claim and not (other.is_blocked and other.waited_s > _STRANDED_S):
                if goes_first or not car.has_claim or not _can_stop(other, _FIRM_BRAKE_M_S2):
                    return True
            elif other.is_asking and goes_first and not car.has_claim:
                return True
            n = other.next_for_turn
    return False


@shared
def claim(links: Links, fleet: Array, heads: Array, car: Any, time_s: float) -> None:
    is_near = car.to_line_m < _claim_within_m(car)
    if car.hurries:
        car.has_claim = is_near or car.has_claim
    elif car.has_claim:
        is_late = _since_green_s(links, car.turn, time_s) > GREEN_S + AMBER_S / 2
        if _can_stop(car, car.brake_m_s2 * 0.9 if is_late else _FIRM_BRAKE_M_S2):
            car.has_claim = car.is_asking and not _must_give_way(links, fleet, heads, car)
    elif is_near and car.is_asking:
        car.has_claim = not _must_give_way(links, fleet, heads, car)
