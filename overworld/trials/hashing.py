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
            if lane.field.is_container:
                digest.update(pack(list(map(lane.field.to_plain, table.objects[lane.index][rows]))))
            elif lane.field.is_variable:
                digest.update(pack(table.objects[lane.index][rows].tolist()))
            else:
                digest.update(table.cells[lane.index, rows].astype("<i8").tobytes())
    ids, sessions = world._store.slots["id"], world._engine.roster.by_seat
    showings = [
        (ids.item(slot), sessions[seat].id, nodes)
        for slot, masks in world._store.showings.by_slot.items()
        for seat, nodes in masks.items()
    ]
    digest.update(b"".join(map(pack, sorted(showings))))
    return digest.hexdigest()[:16]
