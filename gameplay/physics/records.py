"""What the kernels work on, and the numbers that they share.

client_sdk/web/physics has the same numbers for the character controller.
"""

from typing import NamedTuple, cast

import numpy as np

from gameplay.props.solid_index import SolidIndex
from replication.jit import Array

GRAVITY_M_S2 = 9.81
MOST_M_S = 150.0
MOST_M_S2 = 1000.0
MOST_SPIN = 20.0
LEAST_SIZE_M, MOST_WIDTH_M, MOST_SIZE_M = 0.1, 20.0, 60.0
LEAST_KG, MOST_KG = 0.1, 1e7
MOST_CONTACTS = 8192  # in a tick
MOST_NEAR = 64  # solid things around one body
# A plain 0 would have numba compile its callee once more, for that very value.
LAND, NO, YES, FIRST = (cast(int, np.int64(n)) for n in (0, 0, 1, 0))
HEAVY = 4  # a character cannot move what has this many times its mass
LYING_M = 0.4  # the height of a character that is down

MODES = ("dynamic", "kinematic", "off", "sensor")
DYNAMIC, KINEMATIC, OFF, SENSOR = range(4)
STANCES = ("upright", "swimming", "down", "rising")
UPRIGHT, SWIMMING, DOWN, RISING = range(4)
REACTIONS = ("none", "stagger", "clutch", "tumble", "thrown", "crumple", "limp")
NO_REACTION, TUMBLE, CRUMPLE = map(REACTIONS.index, ("none", "tumble", "crumple"))

# The columns of a table, as "node.field", that are copied to a record. The first lot go back.
WRITTEN = (
    "transform.x", "transform.y", "transform.z", "transform.heading",
    "body.vx", "body.vy", "body.vz", "body.spin",
    "body.force_x", "body.force_y", "body.force_z", "body.torque",
    "body.is_grounded", "body.is_asleep", "body.wet",
    "impact.speed_m_s", "impact.direction", "impact.by", "impact.is_fall",
    "character.stance", "character.reaction", "character.down_s",
)  # fmt: skip
COPIED = (
    *WRITTEN,
    "body.mode", "body.length_m", "body.width_m", "body.height_m", "body.mass_kg",
    "body.friction", "body.drag", "body.water_drag", "body.bounce", "body.step_m",
    "body.gravity", "body.buoyancy",
    "character.walk_m_s", "character.sprint_m_s", "character.swim_m_s", "character.jump_m_s",
    "health.is_dead", "row.controller", "row.id", "row.slot",
)  # fmt: skip
_WORKED_OUT = (
    "from_x", "from_y", "from_z",  # where this tick's move began
    "from_vx", "from_vy",  # its velocity just before a collision
    "along_x", "along_y", "half_m", "radius_m",  # its spine, and how far its skin is from that
    "wish_x", "wish_y", "is_sprinting", "is_jumping",
    "most_m_s", "row", "is_owned", "is_character", "is_steered", "is_buried", "is_changed",
)  # fmt: skip
_WHOLE = {"by", "stance", "reaction", "mode", "controller", "id", "slot", "row"}


def _field(path: str) -> tuple[str, type]:
    node, _, name = path.rpartition(".")
    kind = np.int64 if name in _WHOLE or name.startswith("is_") else np.float64
    return (f"impact_{name}" if node == "impact" else name), kind


BODY = np.dtype([_field(path) for path in (*COPIED, *_WORKED_OUT)], align=True)

# By slot: where an entity was before this tick's systems moved it, where it fell asleep, and what
# was last on top of it.
NOTE = np.dtype(
    [
        *((name, np.int64) for name in ("id", "tick", "under_id", "under_tick")),
        *((name, np.float64) for name in ("x", "y", "z", "heading", "rest_x", "rest_y", "rest_z")),
    ]
)
CONTACT = np.dtype(
    [
        ("first", np.int64),
        ("second", np.int64),
        *((name, np.float64) for name in ("x", "y", "z", "normal_x", "normal_y", "normal_z")),
        ("speed_m_s", np.float64),
    ]
)
OBSTACLE = np.dtype(
    [
        ("id", np.int64),
        *((name, np.float64) for name in ("x", "y", "z", "height_m")),
        *((name, np.float64) for name in ("along_x", "along_y", "half_m", "radius_m")),
    ]
)
STATE = np.dtype(
    [
        *((name, np.float64) for name in ("dt_s", "size_x", "size_y", "fall_m_s", "crash_m_s")),
        *((name, np.int64) for name in ("tick", "takes_input", "contacts", "clamped", "near")),
    ]
)


class Surroundings(NamedTuple):
    """All but the land that a moving body can meet or leave a mark on."""

    state: Array  # one STATE
    contacts: Array
    near: Array  # the obstacles around the body that is moving
    solids: SolidIndex
