"""A world at one tick, as columns of whole numbers, and those columns as bytes."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from overworld.replays.column_kernels import read_numbers, write_numbers
from replication.jit import Array
from replication.netobjects.schema import Schema
from replication.synctree.fields import Angle, Bool, Field, Float

NO_ROWS: Array = np.zeros(0, np.int64)
_WIDTHS = (1, 2, 4, 8)
_NO_NUMBERS = b"\1"


@dataclass(frozen=True, slots=True)
class Sheet:
    """The entities of one type, by rising id.

    No array is ever written to, so one that is the same object in two sheets has not changed. A
    lane of variable size has its values in `objects`, and in `steps` a stamp of their version.
    """

    ids: Array
    steps: list[Array]
    objects: dict[int, Array]


Picture = list[Sheet]


class Marker(NamedTuple):
    """A moment of note. `kind` is "mark", "join", "leave" or "gap"."""

    tick: int
    kind: str
    text: str


class RecordedEvent(NamedTuple):
    """An event, with ids for its Refs. `near` is the point that it was emitted near, if any."""

    tick: int
    name: str
    fields: dict[str, Any]
    near: tuple[float, float] | None


def empty_picture(schema: Schema) -> Picture:
    return [
        Sheet(
            NO_ROWS,
            [NO_ROWS] * len(layout.lanes),
            {lane.index: np.empty(0, object) for lane in layout.lanes if lane.field.is_variable},
        )
        for layout in schema.layouts
    ]


def among(ids: Array, rising: Array) -> Array:
    """A mask of the ids that are in `rising`."""
    if not len(rising):
        return np.zeros(len(ids), np.bool_)
    return np.asarray(rising.take(rising.searchsorted(ids), mode="clip") == ids)


def merged(is_new: Array, old: Array, new: Any) -> Array:
    both = np.empty(len(is_new), old.dtype)
    both[~is_new], both[is_new] = old, new
    return both


def values_of(field: Field[Any], steps: Array) -> Array:
    """What a clone's column holds for these steps."""
    if isinstance(field, Float):
        return np.asarray(np.clip(steps / field.scale, field.low, field.high))
    if isinstance(field, Angle):
        return steps / field.scale
    return steps.astype(np.bool_) if isinstance(field, Bool) else steps


def pack_numbers(numbers: Array) -> bytes:
    """As narrow as they fit, with each byte of a number in its own run, which compresses well."""
    out = np.empty(1 + 8 * len(numbers), np.uint8)
    return out[: write_numbers(numbers, out)].tobytes()


def unpack_numbers(packed: object, count: int | None = None) -> Array:
    if type(packed) is not bytes or not packed or packed[0] not in _WIDTHS:
        raise ValueError("a column of numbers is malformed")
    width = packed[0]
    found, spare = divmod(len(packed) - 1, width)
    if spare or count not in (None, found):
        raise ValueError("a column of numbers has the wrong length")
    numbers = np.empty(found, np.int64)
    read_numbers(np.frombuffer(packed, np.int8)[1:], width, numbers)
    return numbers


def pack_rising(rising: Array) -> bytes:
    if not len(rising):
        return _NO_NUMBERS
    gaps = rising.copy()
    gaps[1:] -= rising[:-1]
    return pack_numbers(gaps)


def unpack_rising(packed: object, low: int, high: int) -> Array:
    """Different numbers in rising order, each from `low` to `high`."""
    if packed == _NO_NUMBERS:
        return NO_ROWS
    rising = unpack_numbers(packed).cumsum()
    if len(rising) and (rising[0] < low or rising[-1] > high or (rising[1:] <= rising[:-1]).any()):
        raise ValueError("a column of ids or rows is out of order or out of range")
    return rising
