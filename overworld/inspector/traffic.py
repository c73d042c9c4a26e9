"""Where a snapshot's bytes go, found by reading it back, so that the encoder counts nothing."""

from collections import Counter

from gameplay.engine.engine import Engine
from netcore.framing import measure
from replication.netobjects.wire import (
    ENTER,
    HAS_EXACT,
    HAS_MAIL,
    LEAVE,
    MOVE,
    SNAPSHOT_HEAD,
    STEP_LIMIT,
)
from replication.synctree.layout import TypeLayout

Part = tuple[str, str]  # a type's name, or "", and a node's path or what else the bytes are for

HEADERS, MAIL, EXACT = ("", "headers"), ("", "events and replies"), ("", "predicted values")
_RECORD_HEADS, _SCOPE = "(which nodes changed)", "(entering and leaving)"


def _varint(data: bytes, at: int) -> tuple[int, int]:
    value = shift = 0
    while data[at] & 0x80:
        value, shift, at = value | (data[at] & 0x7F) << shift, shift + 7, at + 1
    return value | data[at] << shift, at + 1


def count_frame(engine: Engine, seat: int, frame: bytes, into: Counter[Part]) -> None:
    """Call this before the next tick, while the seat's handles mean what they do in the frame."""
    head, _ = measure(frame, 0) or (0, 0)
    flags, at = frame[head + 1], head + SNAPSHOT_HEAD.size
    into[HEADERS] += at
    for flag, part in ((HAS_MAIL, MAIL), (HAS_EXACT, EXACT)):
        if flags & flag:
            size, start = _varint(frame, at)
            into[part], at = into[part] + start + size - at, start + size
    types = engine.store.type_of[engine.seats.pairs_of(seat)["slot"]].tolist()
    layouts, handle = engine.store.schema.layouts, -1
    steps = [0] * len(layouts)
    while at < len(frame):
        if frame[at] & 1:
            handle += 1 + (frame[at] >> 1 & STEP_LIMIT - 1)
            steps[types[handle]] += 2
            at += 2
            continue
        start, (head, at) = at, _varint(frame, at)
        handle, op = handle + 1 + (head >> 3), head >> 1 & 3
        layout = layouts[types[handle]]
        for _ in range(2 if op in (MOVE, ENTER) else 0):
            at = _varint(frame, at)[1]
        nodes = 0
        if op not in (MOVE, LEAVE):
            nodes, at = _varint(frame, at)
        purpose = "transform" if op == MOVE else _SCOPE if op in (ENTER, LEAVE) else _RECORD_HEADS
        into[layout.name, purpose] += at - start
        at = _count_nodes(layout, nodes, frame, at, into)
    for layout, size in zip(layouts, steps, strict=True):
        if size:
            into[layout.name, "transform"] += size


def _count_nodes(layout: TypeLayout, nodes: int, data: bytes, at: int, into: Counter[Part]) -> int:
    for node in layout.nodes[: nodes.bit_length()]:
        if nodes >> node.index & 1:
            start, (fields, at) = at, _varint(data, at)
            for position, lane in enumerate(node.lanes.values()):
                if fields >> position & 1:
                    value, at = _varint(data, at)
                    at += value if lane.field.is_variable else 0
            into[layout.name, node.path] += at - start
    return at
