"""The first stage: hearing and sight raise events."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from gameplay.engine import api as ow
from gameplay.reactions.percepts import Noticeable, Percept, Senses
from gameplay.senses.disturbances import Disturbance
from gameplay.senses.sight import EYES_M, can_see
from gameplay.sky.kit import Sky
from gameplay.terrain.kit import Terrain
from replication.jit import Array

_DARKEST = 0.3  # of its sight, what a character keeps in the dark or in fog
_CHEST_M = 1.2


@dataclass(frozen=True)
class Scan:
    """What a scanner is given, once a tick for each type that has `Senses`."""

    among: ow.Selection[Any]
    is_awake: Array  # a mask of those that can notice anything at all
    is_due: Array  # of those, the ones whose turn it is to look about
    disturbances: Sequence[Disturbance]
    is_news: Callable[[str, Array], Array]  # for a kind and ids: whether each would notice it now


Scanner: TypeAlias = Callable[[ow.World, Scan], Iterable[tuple[Iterable[int], Percept]]]


def in_earshot(among: ow.Selection[Any], event: Disturbance) -> Array:
    far_m = np.hypot(among.transform.x - event.x, among.transform.y - event.y)
    hears: Array = far_m < event.heard_m * among.node(Senses).hearing
    return hears


def in_sight(world: ow.World, among: ow.Selection[Any], targets: Array, within_m: Any) -> Array:
    """Whether each sees its row (x, y, z) of `targets`, in the light that there is there."""
    ground, sky, transform = Terrain.of(world), Sky.of(world), among.transform
    light = np.maximum(sky.intensity, ground.read("light", targets[:, 0], targets[:, 1]) / 15)
    clarity = _DARKEST + (1 - _DARKEST) * light * (1 - sky.fog)
    senses = among.node(Senses)
    return can_see(
        ground,
        np.column_stack((transform.x, transform.y, transform.z + EYES_M)),
        np.asarray(transform.heading),
        targets,
        range_m=np.minimum(senses.sight_m * clarity, within_m),
        field_of_view=np.asarray(senses.field_of_view),
    )


def onlookers(world: ow.World, among: ow.Selection[Any], event: Disturbance, may: Array) -> Array:
    """The positions in `among` of those that see it, out of the mask `may`."""
    far_m = np.hypot(among.transform.x - event.x, among.transform.y - event.y)
    near = np.flatnonzero(may & (far_m < event.seen_m))
    if not len(near):
        return near
    there = next((it for it in (event.to, event.by) if it and it.has_node(ow.Transform)), None)
    z = Terrain.of(world).height(event.x, event.y) if there is None else there.transform.z
    target = np.array([[event.x, event.y, z + _CHEST_M]])
    return near[in_sight(world, among[near], target, event.seen_m)]


def _others(scan: Scan, event: Disturbance) -> Array:
    doer = 0 if event.by is None else event.by.id
    others: Array = scan.is_awake & (scan.among.ids != doer)
    return others


def touch(world: ow.World, scan: Scan) -> Iterator[tuple[Iterable[int], Percept]]:
    for event in scan.disturbances:
        if event.to is not None and event.to in scan.among:
            yield [event.to.id], Percept("attacked", event.x, event.y, event.by, "touch")


def hearing(world: ow.World, scan: Scan) -> Iterator[tuple[Iterable[int], Percept]]:
    for event in scan.disturbances:
        if event.heard_m:
            ids = scan.among.ids[_others(scan, event) & in_earshot(scan.among, event)]
            yield ids.tolist(), Percept(event.kind, event.x, event.y, event.by, "hearing")


def sight(world: ow.World, scan: Scan) -> Iterator[tuple[Iterable[int], Percept]]:
    for event in scan.disturbances:
        if event.seen_m:
            ids = scan.among.ids[onlookers(world, scan.among, event, _others(scan, event))]
            yield ids.tolist(), Percept(event.kind, event.x, event.y, event.by, "sight")
    if scan.is_due.any():
        for things in world.having(Noticeable, ow.Transform, clones=True):
            if things:
                yield from _sightings(world, scan, things)


def _sightings(
    world: ow.World, scan: Scan, things: ow.Selection[Any]
) -> Iterator[tuple[Iterable[int], Percept]]:
    reach_m = float(things.node(Noticeable).within_m.max())
    pairs = world.pairs(scan.among[scan.is_due], things, within_m=reach_m)
    if not pairs:
        return
    kinds, ids = np.asarray(pairs.second.node(Noticeable).kind), pairs.first.ids
    is_news = np.zeros(len(pairs), np.bool_)
    for kind in dict.fromkeys(kinds.tolist()):
        is_news[kinds == kind] = scan.is_news(kind, ids[kinds == kind])
    if not (is_news := is_news & (ids != pairs.second.ids)).any():
        return
    lookers, seen = pairs.first[is_news], pairs.second[is_news]
    places = np.column_stack((seen.transform.x, seen.transform.y, seen.transform.z + _CHEST_M))
    for n in np.flatnonzero(in_sight(world, lookers, places, seen.node(Noticeable).within_m)):
        x, y, _ = places[n].tolist()
        yield [lookers.ids.item(n)], Percept(kinds[is_news][n], x, y, seen[n], "sight")


SCANNERS: dict[str, Scanner] = {"touch": touch, "hearing": hearing, "sight": sight}
