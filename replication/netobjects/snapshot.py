"""A snapshot taken apart: its head, its mail, its exact values, and where its records start."""

import math
import struct
from collections.abc import Callable
from typing import Any, NamedTuple

from netcore.closing import PeerFault
from netcore.messages import unpack
from replication.netobjects.wire import HAS_EXACT, HAS_MAIL, SNAPSHOT_HEAD
from replication.synctree.fields import Angle, Float, Ref
from replication.synctree.layout import TypeLayout
from replication.synctree.varint import MAX_VARINT_BYTES

_REAL = struct.Struct("<d")


class Snapshot(NamedTuple):
    flags: int
    number: int
    tick: int
    input_applied: int
    mail: list[Any]
    exact: bytes
    data: bytes
    records_at: int


def _varint(data: bytes, at: int, what: str) -> tuple[int, int]:
    value = 0
    for count, byte in enumerate(data[at : at + MAX_VARINT_BYTES]):
        value |= (byte & 0x7F) << 7 * count
        if byte < 0x80:
            return value, at + count + 1
    raise PeerFault(f"{what} is cut short or too long")


def _section(data: bytes, at: int, name: str) -> tuple[bytes, int]:
    size, at = _varint(data, at, f"the size of a snapshot's {name}")
    if at + size > len(data):
        raise PeerFault(f"a snapshot's {name} is cut short")
    return data[at : at + size], at + size


def read_snapshot(data: bytes) -> Snapshot:
    at = SNAPSHOT_HEAD.size
    if len(data) < at:
        raise PeerFault("a snapshot is cut short")
    _, flags, number, tick, input_applied = SNAPSHOT_HEAD.unpack_from(data)
    mail, exact = [], b""
    if flags & HAS_MAIL:
        packed, at = _section(data, at, "mail")
        if not isinstance(mail := unpack(packed, "a snapshot's mail"), list):
            raise PeerFault("a snapshot's mail is not a whole list")
    if flags & HAS_EXACT:
        exact, at = _section(data, at, "list of exact values")
    return Snapshot(flags, number, tick, input_applied, mail, exact, data, at)


def read_exact(
    data: bytes, layout_of: Callable[[int], TypeLayout | None]
) -> dict[int, dict[int, float]]:
    """By entity's id, what each listed lane's column holds."""
    found: dict[int, dict[int, float]] = {}
    at, what = 0, "an exact value"
    while at < len(data):
        entity_id, at = _varint(data, at, what)
        if (layout := layout_of(entity_id)) is None:
            raise PeerFault(f"entity {entity_id} has exact values, and is not in scope")
        values = found[entity_id] = {}
        node, at = _varint(data, at, what)
        while node:
            position, at = _varint(data, at, what)
            try:
                lane = list(layout.nodes[node].lanes.values())[position]
                if isinstance(lane.field, Float | Angle):
                    (value,), at = _REAL.unpack_from(data, at), at + _REAL.size
                else:
                    coded, at = _varint(data, at, what)
                    value = (coded >> 1) ^ -(coded & 1)
            except (IndexError, struct.error):
                raise PeerFault(f"{what} of entity {entity_id} is malformed") from None
            if lane.field.is_variable or isinstance(lane.field, Ref) or not math.isfinite(value):
                raise PeerFault(f"{lane.label} cannot have the exact value {value}")
            values[lane.index] = value
            node, at = _varint(data, at, what)
    return found
