"""`find_takers` against the obvious loop."""

import math
import random

import numpy as np
import pytest

from replication.netobjects.nearest_kernels import find_takers
from replication.netobjects.scope_kernels import Scopes
from replication.netobjects.structs import ALIVE, DYING, KNOWN, NO_SEAT, PAIR, SEAT, SLOT

MIGRATES, PLACED = np.array([True, True, False]), np.array([True, False, True])
SLOTS, SEATS, ROOM = 30, 6, 20


def random_scopes(rng):
    slots, seats = np.zeros(SLOTS, SLOT), np.zeros(SEATS, SEAT)
    pairs = np.zeros(SEATS * ROOM, PAIR)
    for record in (*slots, *seats):  # on a coarse grid, so that there are ties
        record["x"], record["y"], record["team"] = (rng.randrange(n) for n in (6, 6, 2))
    for slot in slots:
        slot["type"], slot["hidden"] = rng.randrange(3), rng.random() < 0.1
        slot["state"] = ALIVE if rng.random() < 0.9 else DYING
    for index, seat in enumerate(seats):
        seat["view_m"], seat["has_viewpoint"] = rng.randrange(1, 6), rng.random() < 0.8
        seat["first_pair"], seat["handles"] = index * ROOM, rng.randrange(ROOM + 1)
        pairs["slot"][index * ROOM : (index + 1) * ROOM] = rng.sample(range(SLOTS), ROOM)
    pairs["state"] = [rng.choice([KNOWN, KNOWN, *range(4)]) for _ in pairs]
    return Scopes(slots, seats, pairs, np.zeros(1, np.int64))


def slow_taker(scopes, willing, index):
    slot, found = scopes.slots[index], []
    if slot["state"] != ALIVE or slot["hidden"] or not MIGRATES[slot["type"]]:
        return None
    for number in willing:
        seat = scopes.seats[number]
        pairs = scopes.pairs[seat["first_pair"] :][: seat["handles"]]
        is_known = any(pair["slot"] == index and pair["state"] == KNOWN for pair in pairs)
        metres = math.sqrt((slot["x"] - seat["x"]) ** 2 + (slot["y"] - seat["y"]) ** 2)
        metres *= bool(PLACED[slot["type"]] and seat["has_viewpoint"])
        if is_known and slot["team"] in (0, seat["team"]) and metres <= seat["view_m"]:
            found.append((number, metres))
    return min(found, key=lambda taker: taker[1], default=None)


@pytest.mark.parametrize("seed", range(40))
def test_the_kernel_picks_the_seat_that_its_slow_twin_does(seed):
    rng = random.Random(seed)
    scopes, willing = random_scopes(rng), rng.sample(range(1, SEATS), rng.randrange(SEATS))
    takers, distances_m = np.full(SLOTS, 99), np.empty(SLOTS)
    find_takers(scopes, np.array(willing, np.int64), MIGRATES, PLACED, takers, distances_m)
    found = [None if s == NO_SEAT else (s, m) for s, m in zip(takers, distances_m, strict=True)]
    assert found == [slow_taker(scopes, willing, index) for index in range(SLOTS)]
