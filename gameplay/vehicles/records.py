"""The records that the driving kernels and a game's own executors work on."""

import math
from typing import Any

import numpy as np

from replication.jit import inner

KINDS = ("car", "boat", "helicopter", "plane", "submarine")
CAR, BOAT, HELICOPTER, PLANE, SUBMARINE = range(len(KINDS))
INTENTS = ("stop", "cruise", "go_to", "chase", "flee", "police", "formation", "land")
STOP, CRUISE, GO_TO, CHASE, FLEE, POLICE, FORMATION, LAND = range(len(INTENTS))
CUSTOM = -1  # as a motion or a plan: a game's own function does all of it


def _typed(reals: str = "", wholes: str = "", flags: str = "") -> list[tuple[str, str]]:
    listed = ((reals, "f8"), (wholes, "i8"), (flags, "?"))
    return [(name, dtype) for names, dtype in listed for name in names.split()]


# By node, the fields that a vehicle's record mirrors.
MOVING = {
    "transform": _typed("x y z heading"),
    "body": _typed("vx vy vz spin friction gravity wet length_m width_m", flags="is_grounded"),
    "chassis": _typed(
        "top_m_s accel_m_s2 brake_m_s2 grip_m_s2 turn_m climb_m_s stall_m_s",
        "kind motion",
        "has_driver",
    ),
}
STEERING = {
    "course": _typed("", "link turn", "is_on_road has_claim"),
    "helm": _typed(
        "goal_x goal_y goal_z goal_vx goal_vy goal_heading ahead_m left_m altitude_m within_m "
        "pace_m_s exit_x exit_y along_m aside_m plan_in_s waited_s stuck_s back_s",
        "intent tries",
        "drives_itself has_target hurries is_done is_blocked is_on_final may_slide is_dummy",
    ),
}
_CONTROLS = _typed("want_m_s steer climb braking")
_WORKING = _typed(
    "speed_m_s off_m to_line_m standing",
    "id plan next_on_link next_for_turn",
    "is_driven is_first is_asking honks",
)
_MIRRORED = [field for node in (MOVING | STEERING).values() for field in node]


def _record(fields: list[tuple[str, str]]) -> Any:
    return np.dtype((np.record, np.dtype(fields, align=True)))


VEHICLE = _record(_MIRRORED + _CONTROLS + _WORKING)
OBSTACLE = _record(_typed("x y z width_m rod_m cos sin vx vy", "next", "is_solid is_queueing"))


@inner
def wrapped(angle: float) -> float:
    return angle - math.tau * math.floor(angle / math.tau + 0.5)


@inner
def limited(value: float, most: float) -> float:
    return min(max(value, -most), most)


@inner
def length_of(x: float, y: float) -> float:
    return math.sqrt(x * x + y * y)


@inner
def stopping_speed(distance_m: float, brake_m_s2: float) -> float:
    """The speed from which it comes to rest in that distance, easing off at the end."""
    room_m = max(distance_m, 0.0)
    return min(math.sqrt(2 * brake_m_s2 * room_m), 2 * room_m)
