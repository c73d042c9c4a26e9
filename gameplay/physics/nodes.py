"""The nodes that make an entity physical."""

from gameplay.engine import api as ow
from gameplay.physics.records import (
    LEAST_KG,
    LEAST_SIZE_M,
    MODES,
    MOST_KG,
    MOST_M_S,
    MOST_SIZE_M,
    MOST_SPIN,
    MOST_WIDTH_M,
    REACTIONS,
    STANCES,
)


def _velocity() -> ow.Float:
    return ow.Float(-MOST_M_S, MOST_M_S, step=0.05, clamp=True)


def _force() -> ow.Float:
    return ow.Float(-1e12, 1e12, step=1, clamp=True)


class _Impact(ow.Node, audience=ow.Audience.NEXT_AUTHORITY):
    """The hardest knock that the server has yet to judge. It is how a holder reports one."""

    speed_m_s = ow.Float(0, 8 * MOST_M_S, step=0.01)
    direction = ow.Angle()
    by = ow.Ref()
    is_fall = ow.Bool()


class Body(ow.Node, rate_hz=5):
    """Makes an entity fall, float and collide. The defaults are a person's.

    It stands upright on `transform.z`, and from above it is a capsule along its heading.
    """

    mode = ow.Enum(*MODES)
    length_m = ow.Float(0, MOST_SIZE_M, step=0.01)
    width_m = ow.Float(LEAST_SIZE_M, MOST_WIDTH_M, step=0.01, default=0.6)
    height_m = ow.Float(LEAST_SIZE_M, MOST_SIZE_M, step=0.01, default=1.8)
    mass_kg = ow.Float(LEAST_KG, MOST_KG, step=0.1, default=80)
    friction = ow.Float(0, 10, step=0.01, default=0.8)
    drag = ow.Float(0, 100)
    water_drag = ow.Float(0, 100, default=2)
    bounce = ow.Float(0, 1, step=0.01, default=0.1)
    step_m = ow.Float(0, 10, step=0.01, default=0.6)
    gravity = ow.Float(-10, 10, step=0.01, default=1)
    buoyancy = ow.Float(0, 10, step=0.01, default=1.4)

    vx = _velocity()
    vy = _velocity()
    vz = _velocity()
    spin = ow.Float(-MOST_SPIN, MOST_SPIN, step=0.02, clamp=True)
    force_x = _force()
    force_y = _force()
    force_z = _force()
    torque = _force()

    is_grounded = ow.Bool()
    is_asleep = ow.Bool()
    wet = ow.Float(0, 1, step=0.02)
    impact = _Impact()


class Character(ow.Node):
    """Puts a `Body` on its feet. A player's input moves it, or else its tasks do."""

    walk_m_s = ow.Float(0, 40, step=0.01, default=4)
    sprint_m_s = ow.Float(0, 40, step=0.01, default=7)
    swim_m_s = ow.Float(0, 40, step=0.01, default=2)
    jump_m_s = ow.Float(0, 40, step=0.01, default=4.5)
    stance = ow.Enum(*STANCES)
    reaction = ow.Enum(*REACTIONS)
    down_s = ow.Float(0, 600, step=0.05, clamp=True)
