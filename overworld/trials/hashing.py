"""One digest of all that a world's future depends on."""

import hashlib

import numpy as np

from gameplay.engine.world import World
from netcore.messages import pack


def state_hash(world: World) -> str:
    digest = hashlib.sha256(f"{world.tick} {world.rng.bit_generator.state}".encode())
    for table in world._store.tables:
        rows = np.argsort(table.ids[: table.count])
        digest.update(table.ids[rows].astype("<i8").tobytes())
        for lane in table.layout.lanes:
            if lane.field.is_variable:
                digest.update(pack(table.objects[lane.index][rows].tolist()))
            else:
                digest.update(table.cells[lane.index, rows].astype("<i8").tobytes())
    return digest.hexdigest()[:16]
