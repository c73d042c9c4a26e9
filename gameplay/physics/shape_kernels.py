"""Capsules seen from above, and the marks that a collision leaves."""

import math
from typing import Any

from gameplay.physics.records import CRUMPLE, DOWN, MOST_CONTACTS, TUMBLE, Surroundings
from replication.jit import inner, shared

KNOCKED_DOWN_S = 1.5


@inner
def held(value: float, low: float, high: float) -> float:
    """The nearest value in a range. NaN gives `low`."""
    return min(value, high) if value > low else low


@inner
def length(x: float, y: float) -> float:
    """Not hypot, whose last digit differs between Python and JavaScript."""
    return math.sqrt(x * x + y * y)


@inner
def is_on_feet(body: Any) -> bool:
    return bool(body.is_character != 0 and body.stance < DOWN)


@inner
def between_spines(a: Any, b: Any, dx: float, dy: float) -> tuple[float, float, float, float]:
    """The shortest way from b's spine to a's, and how far along a's and b's its ends are.

    a's centre is (dx, dy) from b's.
    """
    cosine = a.along_x * b.along_x + a.along_y * b.along_y
    on_a, on_b = dx * a.along_x + dy * a.along_y, dx * b.along_x + dy * b.along_y
    skew = 1 - cosine * cosine
    s = held((cosine * on_b - on_a) / skew if skew > 1e-6 else -on_a / 2, -a.half_m, a.half_m)
    t = held(on_b + s * cosine, -b.half_m, b.half_m)
    s = held(t * cosine - on_a, -a.half_m, a.half_m)
    return dx + s * a.along_x - t * b.along_x, dy + s * a.along_y - t * b.along_y, s, t


@inner
def inertia_per_kg(body: Any) -> float:
    return float(((body.half_m + body.radius_m) ** 2 + body.radius_m**2) / 3)


@inner
def kick(body: Any, along_m: float, normal_x: float, normal_y: float, change_m_s: float) -> None:
    """Change its velocity by a push that lands some way along its spine."""
    body.vx += normal_x * change_m_s
    body.vy += normal_y * change_m_s
    arm_m = along_m * (body.along_x * normal_y - body.along_y * normal_x)
    if not is_on_feet(body):
        body.spin += 0.5 * change_m_s * arm_m / (inertia_per_kg(body) + arm_m * arm_m)


@shared
def note_impact(body: Any, speed_m_s: float, dx: float, dy: float, by: int, is_fall: int) -> None:
    """A character goes down at once, since its next step would otherwise walk the knock off."""
    if speed_m_s > body.impact_speed_m_s:
        body.impact_speed_m_s, body.impact_direction = speed_m_s, math.atan2(dy, dx)
        body.impact_by, body.impact_is_fall = by, is_fall
    if body.is_character:
        if body.stance != DOWN:
            body.reaction = CRUMPLE if is_fall else TUMBLE
        body.stance, body.down_s = DOWN, max(body.down_s, KNOCKED_DOWN_S)


@inner
def next_contact(around: Surroundings, first: int, second: int, speed_m_s: float) -> Any:
    """The record to fill in. Past the limit it is a spare one, which nothing reads."""
    state = around.state[0]
    contact = around.contacts[state.contacts]
    state.contacts = min(state.contacts + 1, MOST_CONTACTS)
    contact.first, contact.second, contact.speed_m_s = first, second, speed_m_s
    return contact
