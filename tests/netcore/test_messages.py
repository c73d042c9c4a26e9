"""Reading msgpack from a stranger."""

import contextlib
import random
import tracemalloc

import pytest

from netcore.closing import PeerFault
from netcore.messages import array_header, pack, unpack

BOMBS = {
    "nested arrays": b"\xdc\x0f\xff" * 1000 + bytes(1096),
    "nested maps": b"\xde\x07\xff\x00" * 1000 + bytes(96),
    "huge array": b"\xdd\xff\xff\xff\xff",
    "huge map": b"\xdf\xff\xff\xff\xff",
    "huge text": b"\xdb\xff\xff\xff\xff",
    "huge bytes": b"\xc6\xff\xff\xff\xff",
    "deep": b"\x91" * 5000 + b"\x00",
}


@pytest.mark.parametrize("name", BOMBS)
def test_a_bomb_is_refused_without_the_memory_that_it_asks_for(name):
    tracemalloc.start()
    try:
        with pytest.raises(PeerFault, match="a command is not"):
            unpack(BOMBS[name], "a command")
        assert tracemalloc.get_traced_memory()[1] < 500_000
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    "data",
    [b"", b"\xc1", b"\x01\x02", b"\xa1\xff", b"\x81\x90\x01", b"\xc7\x00\x05", b"\xd6\xff\0\0\0\0"],
    ids=["empty", "reserved", "two values", "bad text", "list as key", "extension", "timestamp"],
)
def test_anything_but_one_plain_value_is_refused(data):
    with pytest.raises(PeerFault):
        unpack(data, "it")


def test_damage_raises_nothing_but_a_peer_fault():
    value = {"a": [1, -2.5, None, True, b"xyz", "é" * 40], 7: {"b": [2**63] * 20}}
    assert unpack(pack(value), "it") == value
    rng = random.Random(1)
    for _ in range(5000):
        data = bytearray(pack(value))
        for _ in range(3):
            data[rng.randrange(len(data))] = rng.randrange(256)
        with contextlib.suppress(PeerFault):
            unpack(bytes(data), "it")


@pytest.mark.parametrize("count", [0, 15, 16, 70_000])
def test_an_array_header_makes_a_list_of_packed_values(count):
    assert unpack(array_header(count) + pack(1) * count, "it") == [1] * count
