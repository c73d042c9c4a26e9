"""A reader of the protocol that follows docs/protocol.md, and imports nothing of Overworld."""

import math
import struct
import zlib
from dataclasses import dataclass

import msgpack

RESET, SYNCED, HAS_MAIL, HELD_BACK = 1, 2, 4, 16
UPDATE, MOVE, ENTER, LEAVE = range(4)
PACKED_KINDS = ("text", "data")
CONTAINER_KINDS = ("list", "map")


class Fault(Exception):
    """The bytes break the protocol."""


def require(condition, problem):
    if not condition:
        raise Fault(problem)


def unpack(data):
    try:
        return msgpack.unpackb(data, strict_map_key=False)
    except (ValueError, TypeError) as error:
        raise Fault(error) from None


def varint(number):
    low, rest = number % 128, number // 128
    return bytes([low + 128]) + varint(rest) if rest else bytes([low])


def zigzag(number):
    return 2 * number if number >= 0 else -2 * number - 1


def unzigzag(number):
    return -(number + 1) // 2 if number % 2 else number // 2


def edited(field, items, edits):
    """A container after some edits. A list holds items, and a map [key, item] in order of key."""
    if field["kind"] == "list":
        items = list(items)
        for position, removed, *added in edits:
            require(position + removed <= len(items), "an edit past the end")
            items[position : position + removed] = added
    else:
        by_key = dict(items)
        for key, *item in edits:
            if item:
                (by_key[key],) = item
            else:
                require(by_key.pop(key, None) is not None, "the removal of a missing key")
        items = [[key, by_key[key]] for key in sorted(by_key)]
    require(len(items) <= field["max_items"], "too many items")
    return items


def to_steps(field, value):
    """A value as it is kept and audited: steps, an id, packed bytes or a container's items."""
    match field["kind"]:
        case "list" | "map":
            return edited(field, [], value)
        case "float":
            return math.floor(value * (1 / field["step"]) + 0.5)
        case "angle":
            turn = 2 ** field["bits"]
            steps = math.floor(value % math.tau * (turn / math.tau) + 0.5)
            return steps - turn if steps >= turn // 2 else steps
        case "enum":
            return field["choices"].index(value)
        case "text" | "data":
            return msgpack.packb(value)
    return int(value or 0)


def to_value(field, steps):
    match field["kind"]:
        case "float":
            return min(max(steps / (1 / field["step"]), field["low"]), field["high"])
        case "angle":
            return steps / (2 ** field["bits"] / math.tau)
        case "enum":
            return field["choices"][steps]
        case "bool":
            return steps != 0
        case "text" | "data":
            return unpack(steps)
    return steps


def fields_of(described_type):
    """Every field of a type, by its whole path."""
    nodes = described_type["nodes"]
    return {f"{n['path']}.{field['name']}": field for n in nodes for field in n["fields"]}


class Reader:
    def __init__(self, data):
        self.data, self.at = data, 0

    def take(self, size):
        require(self.at + size <= len(self.data), "cut short")
        self.at += size
        return self.data[self.at - size : self.at]

    def varint(self):
        value = 0
        for place in range(8):
            (byte,) = self.take(1)
            value += byte % 128 * 128**place
            if byte < 128:
                return value
        raise Fault("a varint of over 8 bytes")

    def bits(self, items):
        mask = self.varint()
        require(mask < 2 ** len(items), "a bit that the schema lacks")
        return [item for bit, item in enumerate(items) if mask >> bit & 1]


@dataclass
class Clone:
    id: int
    type: dict
    steps: dict


@dataclass
class Snapshot:
    flags: int
    number: int
    tick: int
    input_applied: int
    mail: list
    mail_size: int
    record_bytes: bytes
    records: list  # of (op, id)


class Mirror:
    def __init__(self, schema):
        self.schema = schema
        self.by_handle = {}

    @property
    def clones(self):
        return {clone.id: clone for clone in self.by_handle.values()}

    def apply(self, message):
        reader = Reader(message)
        _, flags, *head = struct.unpack("<BBHIH", reader.take(10))
        mail = reader.take(reader.varint()) if flags & HAS_MAIL else b""
        items = unpack(mail) if flags & HAS_MAIL else []
        require(isinstance(items, list), "mail that is not a list")
        snapshot = Snapshot(flags, *head, items, len(mail), message[reader.at :], [])
        if flags & RESET:
            self.by_handle.clear()
        handle = -1
        while reader.at < len(message):
            if message[reader.at] % 2:
                step = int.from_bytes(reader.take(2), "little")
                gap, op, move = step >> 1 & 31, MOVE, (step >> 6 & 31, step >> 11)
            else:
                head = reader.varint()
                gap, op = head // 8, head // 2 % 4
                move = (reader.varint(), reader.varint()) if op == MOVE else None
            handle += gap + 1
            snapshot.records.append((op, self._record(reader, handle, op, move).id))
        require(len(self.clones) == len(self.by_handle), "an id under two handles")
        return snapshot

    def _record(self, reader, handle, op, move):
        require(handle < 2**22 and (handle in self.by_handle) != (op == ENTER), "a bad handle")
        if op == LEAVE:
            return self.by_handle.pop(handle)
        if op == ENTER:
            entity_id, index, types = reader.varint(), reader.varint(), self.schema["types"]
            require(0 < entity_id < 2**53 and index < len(types), "a bad id or type")
            steps = {path: to_steps(f, f["default"]) for path, f in fields_of(types[index]).items()}
            self.by_handle[handle] = Clone(entity_id, types[index], steps)
        clone = self.by_handle[handle]
        if op == MOVE:
            require(clone.type["placed"], "a move without a place")
            clone.steps["transform.x"] += unzigzag(move[0])
            clone.steps["transform.y"] += unzigzag(move[1])
            return clone
        for node in reader.bits(clone.type["nodes"]):
            require(node["audience"] != "server", "a server node")
            for field in reader.bits(node["fields"]):
                path, number = f"{node['path']}.{field['name']}", reader.varint()
                if field["kind"] in PACKED_KINDS:
                    clone.steps[path] = reader.take(number) or msgpack.packb(field["default"])
                elif field["kind"] in CONTAINER_KINDS and number:
                    edits = unpack(reader.take(number))
                    clone.steps[path] = edited(field, clone.steps[path], edits)
                elif field["kind"] in CONTAINER_KINDS:
                    clone.steps[path] = to_steps(field, field["default"])
                elif field["kind"] == "ref":
                    clone.steps[path] = number
                else:
                    clone.steps[path] += unzigzag(number)
        return clone

    def digest(self, waiting):
        held = [clone for key, clone in sorted(self.clones.items()) if key not in waiting]
        digest = []
        for described in self.schema["types"]:
            clones = [clone for clone in held if clone.type is described]
            lists = [[clone.id for clone in clones]]
            for path, field in fields_of(described).items():
                values = [clone.steps[path] for clone in clones]
                is_container = field["kind"] in CONTAINER_KINDS
                lists.append(list(map(msgpack.packb, values)) if is_container else values)
            digest.append([zlib.crc32(msgpack.packb(values)) for values in lists])
        return digest


def values_in(mirror):
    """Every value that a mirror holds, by id and path."""
    return {
        (clone.id, path): to_value(field, clone.steps[path])
        for clone in mirror.by_handle.values()
        for path, field in fields_of(clone.type).items()
    }
