"""Compiling the kernels of a replay ahead of time, so that no tick waits for that."""

import functools

import numpy as np

from overworld.replays import column_kernels as kernels
from overworld.replays.pictures import pack_numbers, unpack_numbers
from replication.netobjects.structs import SLOT
from replication.synctree.quantising import LANE


@functools.cache
def compile_kernels() -> None:
    none = np.zeros(0, np.int64)
    kernels.has_secrets(np.zeros(0, SLOT))
    kernels.differs(none, none)
    kernels.requantise(np.zeros(1, LANE), 0, none, none.view(np.float64), none, none, none)
    kernels.subtract(none, none, none)
    kernels.list_changes(none, none, none)
    kernels.add_within(none, none, 0, 0, none)
    unpack_numbers(pack_numbers(none))
