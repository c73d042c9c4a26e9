"""Keeping poses by slot, and working out from those where a player saw each entity."""

import math

import numpy as np

from replication.jit import Array, inner, kernel
from replication.netobjects.poses import HEADING
from replication.netobjects.structs import ALIVE

POSE = 4
VIEW = np.dtype(
    [
        *((name, np.int64) for name in ("seat", "oldest", "newest", "mirrored", "is_drawn")),
        *((name, np.float64) for name in ("seen", "earliest", "x", "y")),  # the first two in ticks
    ]
)


@kernel
def keep_poses(
    reals: Array, lanes: Array, slots: Array, ids: Array, kept: Array, kept_ids: Array
) -> None:
    for row in range(len(slots)):
        kept_ids[slots[row]] = ids[row]
        for part in range(POSE):
            kept[slots[row], part] = reals[lanes[part], row]


@inner
def _blend(start: Array, end: Array, share: float, teleport_m: float, out: Array) -> None:
    """`poses.blend`, which a client draws with, for one pose."""
    if (end[0] - start[0]) ** 2 + (end[1] - start[1]) ** 2 + (
        end[2] - start[2]
    ) ** 2 > teleport_m**2:
        share = 0.0
    for part in range(HEADING):
        out[part] = start[part] + (end[part] - start[part]) * share
    turn = (end[HEADING] - start[HEADING] + math.pi) % math.tau - math.pi
    out[HEADING] = start[HEADING] + turn * share


@kernel
def find_poses_seen(
    views: Array,
    records: Array,
    scope: Array,
    traits: Array,
    tiers: Array,
    kept: Array,
    kept_ids: Array,
    is_seen: Array,
    past: Array,
    counts: Array,
) -> int:
    """Move the slots that are to be rewound to the front of `scope`, and return how many they are.

    `traits` has, by type, the period of its poses and the length of a teleport.
    """
    view, frames, count = views[0], len(kept), 0
    for slot in scope:
        record = records[slot]
        if record.seat == view.seat or record.holder == view.seat:
            is_seen[slot] = True
            continue
        if record.state != ALIVE or slot >= kept_ids.shape[1] or view.newest < view.oldest:
            continue
        # A client draws what is sent every n ticks n - 1 ticks further back.
        period, far_m = traits[record.type, 0], math.hypot(record.x - view.x, record.y - view.y)
        tier = 1.0
        for n in range(len(tiers)):
            tier = tiers[n, 1] if far_m > tiers[n, 0] else tier
        lag = max(period, tier) - 1 if view.is_drawn else 0.0
        at = min(max(view.seen - lag, view.earliest), view.newest)
        first, last = math.floor(at), math.ceil(at)
        # It draws a newcomer where that first appeared, until its view gets that far.
        while kept_ids[last % frames, slot] != record.id and last < min(view.mirrored, view.newest):
            last += 1
        if kept_ids[last % frames, slot] != record.id:
            continue
        first = first if kept_ids[first % frames, slot] == record.id else last
        start, end = kept[first % frames, slot], kept[last % frames, slot]
        _blend(start, end, at % 1, traits[record.type, 1], past[count])
        is_seen[slot], scope[count] = True, slot
        counts[record.type] += 1
        count += 1
    return count


@kernel
def put_poses(
    reals: Array, lanes: Array, kind: int, records: Array, slots: Array, new: Array, old: Array
) -> None:
    """Give those of the slots that are of one type their `new` poses, and note the `old`."""
    for n in range(len(slots)):
        record = records[slots[n]]
        for part in range(POSE if record.type == kind else 0):
            old[n, part] = reals[lanes[part], record.row]
            reals[lanes[part], record.row] = new[n, part]
