"""What a vehicle is made of, and what a person needs to ride in one."""

from gameplay.damage.health import Health
from gameplay.engine import api as ow
from gameplay.physics.nodes import Body
from gameplay.population.presence import Presence

MAX_SEATS = 16
MAX_NAMES = 64  # of kinds, and of intents
MAX_SPEED_M_S = 120
NAME_CHARS = 32
NO_SEAT = -1
PAINTS = {
    "white": "#e8e8e4", "silver": "#a9b0b8", "black": "#33363d", "red": "#d6453a",
    "orange": "#e8872f", "yellow": "#e9c83c", "green": "#3f9a5d", "olive": "#6b7340",
    "blue": "#4b9ad6", "police": "#2247d8", "burnt": "#4a3b34",
}  # fmt: skip


def coordinate() -> ow.Float:
    return ow.Float(-1e6, 1e6, step=0.01, clamp=True)


def _seconds() -> ow.Float:
    return ow.Float(-1000, 1000, step=0.05, clamp=True)


def _velocity() -> ow.Float:
    return ow.Float(-MAX_SPEED_M_S, MAX_SPEED_M_S, step=0.05, clamp=True)


class Chassis(ow.Node, portable=False):
    """A vehicle's model, how it handles, and whose it is."""

    model = ow.Text(max_chars=NAME_CHARS)
    paint = ow.Enum(*PAINTS)
    kind = ow.Int(0, MAX_NAMES)  # its row of the executor table
    motion = ow.Int(-1, MAX_NAMES)  # the stock kind that it moves like
    seats = ow.Int(1, MAX_SEATS)
    top_m_s = ow.Float(0, MAX_SPEED_M_S, step=0.05)
    accel_m_s2 = ow.Float(0, 50, step=0.05)
    brake_m_s2 = ow.Float(0.5, 50, step=0.05)
    grip_m_s2 = ow.Float(0.5, 50, step=0.05)
    turn_m = ow.Float(1, 1000, step=0.05)
    climb_m_s = ow.Float(0, 50, step=0.05)
    stall_m_s = ow.Float(0, MAX_SPEED_M_S, step=0.05)
    has_driver = ow.Bool()
    is_private = ow.Bool()
    driver = ow.Ref()
    owner = ow.Ref()


class Course(ow.Node):
    """What other drivers need to know, wherever they are simulated."""

    is_on_road = ow.Bool()
    link = ow.Int(-1, 1 << 24, default=-1)
    turn = ow.Int(-1, 1 << 24, default=-1)  # at the end of this lane, or of the one that comes next
    has_claim = ow.Bool()  # on that turn
    has_siren = ow.Bool()


class Helm(ow.Node, audience=ow.Audience.NEXT_AUTHORITY):
    """A vehicle's intent, and how far its driving loop has got with it."""

    intent = ow.Int(0, MAX_NAMES)
    order = ow.Int(0, 0xFFFF)  # counts intents, so that a task knows its own
    drives_itself = ow.Bool()
    target = ow.Ref()
    has_target = ow.Bool()
    goal_x, goal_y, goal_z = coordinate(), coordinate(), coordinate()
    goal_vx, goal_vy = _velocity(), _velocity()
    goal_heading = ow.Angle()
    ahead_m, left_m, altitude_m, within_m = coordinate(), coordinate(), coordinate(), coordinate()
    pace_m_s = _velocity()
    hurries = ow.Bool()
    is_done = ow.Bool()

    exit_x, exit_y = coordinate(), coordinate()  # where it will leave the road
    along_m, aside_m = coordinate(), coordinate()
    plan_in_s, waited_s, stuck_s, back_s = _seconds(), _seconds(), _seconds(), _seconds()
    tries = ow.Int(0, 100, clamp=True)
    is_blocked = ow.Bool()
    is_on_final = ow.Bool()
    may_slide = ow.Bool()
    is_dummy = ow.Bool()


class Rider(ow.Node, portable=False):
    """Lets an entity sit in a `vehicle`. Its `seat` is 0 for the driver's, and -1 on foot."""

    vehicle = ow.Ref()
    seat = ow.Int(NO_SEAT, MAX_SEATS, default=NO_SEAT)


_LOOK = ow.Look(
    shape="square",
    size_m=("body.length_m", "body.width_m"),
    color_by="chassis.paint",
    colors=PAINTS,
)


class Vehicle(ow.Entity, migration=ow.Migration.NEAREST, look=_LOOK, priority=2):
    """A vehicle of any model. Subclass it to add nodes, and give that as `Vehicles(entity=)`."""

    transform = ow.Transform(max_speed_m_s=MAX_SPEED_M_S, teleport_m_s=2 * MAX_SPEED_M_S)
    body = Body()
    health = Health(height_m=0)
    presence = Presence(origin="script")
    tasks = ow.Tasks()
    chassis = Chassis()
    course = Course()
    helm = Helm()


class Boarded(ow.Event):
    """A person has taken a seat. `took_over` is whether the vehicle had been driving itself."""

    person = ow.Ref()
    vehicle = ow.Ref()
    seat = ow.Int(0, MAX_SEATS)
    is_theft = ow.Bool()
    took_over = ow.Bool()


class Alighted(ow.Event):
    """A person has left a seat, for any reason."""

    person = ow.Ref()
    vehicle = ow.Ref()
    seat = ow.Int(0, MAX_SEATS)
