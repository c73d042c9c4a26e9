"""The kernels that code columns, against the obvious Python."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from replays.bazaar import record

import overworld as ow
from overworld.replays import column_kernels
from overworld.replays.pictures import pack_numbers, unpack_numbers
from overworld.replays.warmup import compile_kernels

EDGES = [sign * (1 << bits) - less for bits in (7, 15, 31) for sign in (1, -1) for less in (0, 1)]


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(EDGES) | st.integers(-(2**63), 2**63 - 1), max_size=4))
def test_numbers_are_packed_as_the_format_says_and_come_back(numbers):
    width = next(w for w in (1, 2, 4, 8) if all(-(256**w) <= 2 * n < 256**w for n in numbers))
    each = [number.to_bytes(width, "little", signed=True) for number in numbers]
    packed = bytes([width, *(one[byte] for byte in range(width) for one in each)])
    assert pack_numbers(np.array(numbers, np.int64)) == packed
    assert unpack_numbers(packed).tolist() == numbers


def test_nothing_is_compiled_after_the_warm_up(tmp_path):
    compile_kernels()
    record(tmp_path / "a.owr", 30)
    with ow.open_replay(tmp_path / "a.owr") as replay:
        replay.at(30)
    ours = [k for k in vars(column_kernels).values() if hasattr(k, "signatures")]
    counts = [len(k.signatures) for k in ours if k.__module__ == column_kernels.__name__]
    assert counts == [1] * 8
