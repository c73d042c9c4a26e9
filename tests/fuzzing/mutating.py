"""Changing a valid case a little. A case is a list of parts, and a part is bytes."""

import math
import re
import struct

import msgpack

_EDGES = [2**bits + step for bits in (7, 8, 15, 16, 22, 31, 32, 53, 63) for step in (-1, 0)]
_NUMBERS = [0, 1, 2, 3, -1, -2, 10**9, -(2**31), -(2**63), 2**64 - 1, *_EDGES]
_REALS = [0.0, -0.0, 0.5, -1.0, 1e-320, 1e18, 1e300, -1e300, math.inf, -math.inf, math.nan]
_TEXTS = ["", "x", "$roles", "transform", "__proto__", "__class__", "a.b", "../..", "\0", "é" * 300]
_STRANGERS = [None, True, False, b"", b"\1", [], [[]], [0], {}, {0: 0}, {"": None}, "", 0, 1, 0.5]
_SPLICES = [
    *(b"\0", b"\x7f", b"\x80", b"\xff", b"\xff\xff", b"\xff\xff\xff\x7f", b"\0\0\0\x80"),
    *(b"\xff" * 7 + b"\x7f", b"\xff" * 9, b"\0" * 8, b"\x91" * 1100),
    *(b"\xdd\x7f\xff\xff\xff", b"\xdf\x7f\xff\xff\xff", b"\xc6\x7f\xff\xff\xff"),
    *(struct.pack(kind, x) for kind in ("<f", "<d") for x in (math.nan, math.inf, -1.0, 3e38)),
]
_HEADS = (1, 0, 3)  # how many bytes can stand before a part's msgpack
_TOKEN = re.compile(rb"\w+|\s+|.", re.DOTALL)
_MOST_PARTS, _MOST_BYTES = 96, 1 << 16


def mutate(case, random, change_part):
    case, at = list(case), random.randrange(len(case))
    roll = random.random()
    if roll < 0.03 and len(case) < _MOST_PARTS:
        case.insert(at, random.choice(case))
    elif roll < 0.06 and len(case) > 1:
        del case[at]
    elif roll < 0.08:
        case.insert(random.randrange(len(case)), case.pop(at))
    else:
        case[at] = change_part(case[at], random)[:_MOST_BYTES]
    return case


def change_data(data, random):
    """Where bytes hold msgpack, at any depth, it usually stays well formed."""
    if random.random() < 0.9:
        for head in _HEADS:
            try:
                value = msgpack.unpackb(data[head:], strict_map_key=False)
                if isinstance(value, list | dict | bytes):
                    return data[:head] + msgpack.packb(change_value(value, random))
            except (ValueError, TypeError, OverflowError, RecursionError):
                continue
    return change_bytes(data, random)


def change_value(value, random):
    if type(value) in (list, dict) and value and random.random() < 0.95:
        return _change_within(value, random)
    if random.random() < 0.25:
        return random.choice(_STRANGERS)
    if type(value) is int and random.random() < 0.9:
        return random.choice([value + random.randint(-3, 3), random.choice(_NUMBERS)])
    if type(value) in (int, float):
        return random.choice(_REALS)
    if type(value) is bytes:
        return change_data(value, random)
    if type(value) is msgpack.ExtType:
        code = random.choice([value.code] * 7 + [random.randrange(9)])
        return msgpack.ExtType(code, change_data(value.data, random))
    if type(value) is str:
        return random.choice([random.choice(_TEXTS), value[:-1], value * 2])
    return random.choice([not value, [value], random.choice(_NUMBERS)])


def _change_within(value, random):
    keys = list(value) if isinstance(value, dict) else range(len(value))
    key, roll = random.choice(keys), random.random()
    value = value.copy()
    if roll < 0.04:
        del value[key]
    elif roll < 0.08:
        value[key] = value[random.choice(keys)]
    elif roll < 0.12 and isinstance(value, list):
        value[key:key] = [value[key]] * random.choice([1, 1, 2, 70])
    elif roll < 0.12:
        value[change_value(key, random)] = value.pop(key)
    else:
        value[key] = change_value(value[key], random)
    return value


def change_bytes(data, random):
    at, roll = random.randrange(len(data) or 1), random.random()
    if roll < 0.25 and data:
        new, gone = bytes([data[at] ^ 1 << random.randrange(8)]), 1
    elif roll < 0.4 and data:
        new, gone = bytes([data[at] + random.choice([-2, -1, 1, 2]) & 0xFF]), 1
    elif roll < 0.55:
        new, gone = random.randbytes(1), random.choice([1, 1, 0])
    elif roll < 0.8:
        new = random.choice(_SPLICES)
        gone = random.choice([len(new), len(new), 1, 0])
        at -= at % min(len(new), 8) * random.randrange(2)  # in a column, over one whole number
    elif roll < 0.88:
        start = random.randrange(len(data) or 1)
        new = data[start : start + random.choice([2, 4, 8, 16])]
        gone = random.choice([0, len(new)])
    else:
        new, gone = b"", random.choice([1, 2, 8, len(data)])
    return data[:at] + new + data[at + gone :]


def text_changer(words):
    """For a language: it swaps, repeats and drops whole tokens, and puts in `words`."""
    words = [word.encode() for word in words]

    def change_text(text, random):
        if not (tokens := _TOKEN.findall(text)) or random.random() < 0.05:
            return change_bytes(text, random)
        at, roll = random.randrange(len(tokens)), random.random()
        end = at + random.randint(1, 8)
        if roll < 0.55:
            tokens[at : at + random.randrange(2)] = [random.choice(words)]
        elif roll < 0.7:
            tokens[at] = random.choice(tokens)
        elif roll < 0.85:
            tokens[at:at] = tokens[at:end] * random.choice([1, 1, 2, 20, 150])
        else:
            del tokens[at : random.choice([at + 1, end])]
        return b"".join(tokens)

    return change_text
