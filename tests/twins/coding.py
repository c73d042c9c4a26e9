"""The slow twin of delta coding: one record as bytes."""

import msgpack
from twins.reference import (
    CONTAINER_KINDS,
    ENTER,
    MOVE,
    PACKED_KINDS,
    UPDATE,
    to_steps,
    varint,
    zigzag,
)

from replication.synctree.differences import runs_between

AXES = ("transform.x", "transform.y")


def edits(field, old, new):
    """Of equally short alignments of two lists, it takes the real one, which has its own twin."""
    if new == to_steps(field, field["default"]):
        return b""
    if field["kind"] == "list":
        runs = runs_between(list(map(tuple, old)), list(map(tuple, new)))
        return msgpack.packb([[start, b - a, *new[start:stop]] for a, b, start, stop in runs])
    removals = [[key] for key, _ in old if key not in dict(new)]
    return msgpack.packb(removals + [pair for pair in new if pair not in old])


def changes(described, old, new):
    node_mask, body = 0, b""
    for node_bit, node in enumerate(described["nodes"]):
        field_mask, values = 0, b""
        for field_bit, field in enumerate(node["fields"]):
            path = f"{node['path']}.{field['name']}"
            if old[path] == new[path]:
                continue
            field_mask |= 1 << field_bit
            if field["kind"] in PACKED_KINDS:
                values += varint(len(new[path][1])) + new[path][1]
            elif field["kind"] in CONTAINER_KINDS:
                packed = edits(field, old[path], new[path])
                values += varint(len(packed)) + packed
            elif field["kind"] == "ref":
                values += varint(new[path])
            else:
                values += varint(zigzag(new[path] - old[path]))
        if field_mask:
            node_mask |= 1 << node_bit
            body += varint(field_mask) + values
    return varint(node_mask) + body


def record(entity, old, new, gap):
    """The record that takes a client from `old`, which is None if it lacks the entity, to `new`."""
    if old is None:
        body = varint(entity.id) + varint(entity.type_index)
        return varint(gap * 8 + ENTER * 2) + body + changes(entity.type, entity.defaults, new)
    if any(old[path] != new[path] for path in new if path not in AXES):
        return varint(gap * 8 + UPDATE * 2) + changes(entity.type, old, new)
    dx, dy = (zigzag(new[axis] - old[axis]) for axis in AXES)
    if max(gap, dx, dy) < 32:
        return (1 | gap << 1 | dx << 6 | dy << 11).to_bytes(2, "little")
    return varint(gap * 8 + MOVE * 2) + varint(dx) + varint(dy)
