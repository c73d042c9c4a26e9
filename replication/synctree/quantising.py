"""How a field's value becomes the whole number that the wire carries, and back."""

import math
from typing import Any

import numpy as np

from replication.jit import Array, inner
from replication.synctree.fields import MAX_ID, Angle, Bool, Enum, Field, Float, Int, Ref

# What a lane's 64-bit cell holds.
WHOLE = 0  # an Int, a Bool, or the index of an Enum's choice
REAL = 1
TURN = 2
REF = 3  # an entity's id, or 0
PACKED = 4  # a version number; the value itself is an object beside the table
ITEMS = 5  # the same, for a container

LANE = np.dtype(
    [
        ("kind", "i8"),
        ("node", "i8"),
        ("low", "f8"),
        ("high", "f8"),
        ("scale", "f8"),
        ("half_turn", "i8"),
        ("clamps_quietly", "i8"),
    ]
)


def lane_record(field: Field[Any], node: int = 0) -> tuple[float, ...]:
    """The row of a LANE array that describes `field` to the kernels."""
    match field:
        case Int():
            return WHOLE, node, field.low, field.high, 1, 0, field.clamp
        case Bool():
            return WHOLE, node, 0, 1, 1, 0, 0
        case Enum():
            return WHOLE, node, 0, len(field.choices) - 1, 1, 0, 0
        case Float():
            return REAL, node, field.low, field.high, field.scale, 0, field.clamp
        case Angle():
            return TURN, node, -math.inf, math.inf, field.scale, 1 << field.bits - 1, 0
        case Ref():
            return REF, node, 0, MAX_ID, 1, 0, 0
    return ITEMS if field.is_container else PACKED, node, 0, math.inf, 1, 0, 0


def to_cell(field: Field[Any], value: Any) -> Any:
    """A checked value of fixed size, as its column holds it."""
    if isinstance(field, Enum):
        return field.index(value, field.name)
    if isinstance(field, Ref):
        return field.to_plain(value) or 0
    return value


def quantise_column(field: Field[Any], cells: Any) -> Array:
    """What `quantise` gives, in plain numpy, for checks that must not share the kernels' code."""
    if isinstance(field, Float):
        return np.asarray(np.floor(np.multiply(cells, field.scale) + 0.5), np.int64)
    if isinstance(field, Angle):
        half = 1 << field.bits - 1
        steps = np.floor(np.mod(cells, math.tau) * field.scale + 0.5).astype(np.int64)
        return np.asarray((steps + half) % (2 * half) - half)
    return np.asarray(cells, np.int64)


def quantise_value(field: Field[Any], value: Any) -> int:
    return 0 if field.is_variable else int(quantise_column(field, to_cell(field, value)))


def clone_cell(field: Field[Any], value: Any) -> Any:
    """What a clone's column holds when the authority has this value of fixed size."""
    return value_of_steps(field, quantise_value(field, value))


def steps_range(field: Field[Any]) -> tuple[int, int]:
    """The fewest and the most steps that a field of fixed size can be sent as."""
    if isinstance(field, Float):
        return quantise_value(field, field.low), quantise_value(field, field.high)
    if isinstance(field, Angle):
        return -(1 << field.bits - 1), (1 << field.bits - 1) - 1
    low, high = lane_record(field)[2:4]
    return int(low), int(high)


def value_of_steps(field: Field[Any], steps: int) -> Any:
    if isinstance(field, Float):
        return float(min(max(steps / field.scale, field.low), field.high))
    return steps / field.scale if isinstance(field, Angle) else steps


@inner
def is_real(lane: Any) -> bool:
    return bool((lane.kind == REAL) | (lane.kind == TURN))


@inner
def quantise(lane: Any, value: float) -> int:
    if lane.kind == REAL:
        return math.floor(value * float(lane.scale) + 0.5)
    half: int = lane.half_turn
    # The same as value % tau, which is slow, and is seldom needed.
    turned = value + math.tau * (value < 0) if abs(value) < math.tau else value % math.tau
    steps = math.floor(turned * float(lane.scale) + 0.5)
    return ((steps + half) & (2 * half - 1)) - half


@inner
def store_steps(lane: Any, steps: int, cells: Array, reals: Array, index: int, row: int) -> None:
    """Write the value that `steps` stands for, kept in range whatever a peer sent."""
    if is_real(lane):
        reals[index, row] = min(max(steps / lane.scale, lane.low), lane.high)
    else:
        cells[index, row] = int(min(max(float(steps), lane.low), lane.high))
