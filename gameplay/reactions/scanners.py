"""The first stage: hearing, sight and touch raise events."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeAlias

import numpy as np

from gameplay.engine import api as ow
from gameplay.reactions.percepts import Noticeable, Percept
from gameplay.reactions.scan import CHEST_M, Scan

Found: TypeAlias = tuple[Iterable[int], Percept]
Scanner: TypeAlias = Callable[[ow.World, Scan], Iterable[Found]]


def touch(world: ow.World, scan: Scan) -> Iterator[Found]:
    for event in scan.disturbances:
        if event.to is not None and event.to in scan.among:
            yield [event.to.id], Percept("attacked", event.x, event.y, event.by, "touch")


def hearing(world: ow.World, scan: Scan) -> Iterator[Found]:
    for event in scan.disturbances:
        if event.heard_m and len(who := scan._hearers(event)):
            ids = scan.among.ids[who[scan.is_alert[who]]]
            yield ids.tolist(), Percept(event.kind, event.x, event.y, event.by, "hearing")


def sight(world: ow.World, scan: Scan) -> Iterator[Found]:
    for event in scan.disturbances:
        if event.seen_m and len(who := scan._onlookers(event)):
            ids = scan.among.ids[who[scan.is_alert[who]]]
            yield ids.tolist(), Percept(event.kind, event.x, event.y, event.by, "sight")
    if scan._is_glancing:
        for things in world.having(Noticeable, ow.Transform, clones=True):
            if things:
                yield from _sightings(world, scan, things)


def _sightings(world: ow.World, scan: Scan, things: ow.Selection[Any]) -> Iterator[Found]:
    reach_m = float(things.node(Noticeable).within_m.max())
    pairs = world.pairs(scan.among, things, within_m=reach_m)
    if not pairs:
        return
    seen, ids = pairs.second, pairs.first.ids
    who = scan._rows.searchsorted(pairs.first._row_array())  # those of a whole type rise
    kinds, is_news = np.asarray(seen.node(Noticeable).kind), scan.is_alert[who] & (ids != seen.ids)
    for kind in dict.fromkeys(kinds.tolist()):
        is_news[kinds == kind] &= scan.is_news(kind, ids[kinds == kind])
    if not len(news := np.flatnonzero(is_news)):
        return
    at, within_m = seen.transform, seen.node(Noticeable).within_m[news]
    places = np.array([at.x[news], at.y[news], at.z[news] + CHEST_M]).T
    is_seen = scan._sees(who[news], places, within_m)
    for n, (x, y, _) in zip(news[is_seen].tolist(), places[is_seen].tolist(), strict=True):
        yield [ids.item(n)], Percept(kinds[n], x, y, seen[n], "sight")


SCANNERS: dict[str, Scanner] = {"touch": touch, "hearing": hearing, "sight": sight}
