"""The review that a share of the population gets in each tick: its bands, and who may go."""

import math

import numpy as np

from gameplay.engine import api as ow
from gameplay.engine.sheets import Sheet
from gameplay.parts.ticks import game_tick
from gameplay.population.band_kernels import SEEN, UNSEEN, review_bands
from gameplay.population.census import PRESENCE
from gameplay.population.detail import Detail
from gameplay.population.presence import Presence
from gameplay.senses.watchers import Watchers
from replication.jit import Array

_SHEET = Sheet(PRESENCE, (ow.Transform, "x y"))

MARGIN_M = 15  # past the widest scope, so that an entity moves smoothly before it comes into one
MAX_CLEANED = 32  # in one tick


class CleanUps(ow.SavedResource):
    def __init__(self) -> None:
        self.count = 0
        # The server cannot write to what is lent, so this stands in for its `unseen_tick`.
        self.lent_unseen_tick: dict[int, int] = {}


def _eyes_of(world: ow.World, leave_ratio: float) -> Array:
    players = Watchers.of(world)
    eyes = np.zeros((4, len(players)))
    eyes[:3] = players._sorted
    if others := [(*at, it.view_m, math.inf) for it in players._spectators if (at := it.viewpoint)]:
        eyes = np.concatenate([eyes, np.transpose(others)], axis=1)
        eyes = eyes.take(eyes[0].argsort(), axis=1)
    eyes[2] = eyes[2] * leave_ratio + MARGIN_M
    return eyes


def review(world: ow.World, detail: Detail, leave_ratio: float, linger_s: float) -> None:
    store, tick, clean_ups = world._store, game_tick(world), world.resource(CleanUps)
    expired_tick, since = tick - linger_s * world.tick_hz, clean_ups.lent_unseen_tick
    eyes, room = _eyes_of(world, leave_ratio), MAX_CLEANED
    window_m = max(eyes[2].tolist() + detail.edges_m.tolist()[:-1], default=0.0)
    for table, lines in _SHEET.tables(world):
        found = np.empty((table.count, 2), np.int64)
        count = review_bands(
            eyes, window_m + detail.hysteresis_m, detail.edges_m, detail.hysteresis_m,
            detail.periods.item(-1), tick, expired_tick,
            store.slots, table.cells, table.reals, lines, table.owned, table.count, found,
        )  # fmt: skip
        ids = table.ids
        for entity_id, report in [(ids.item(row), it) for row, it in found[:count].tolist()]:
            if report == SEEN:
                since.pop(entity_id, None)
                continue
            is_expired = report != UNSEEN or since.setdefault(entity_id, tick) <= expired_tick
            if is_expired and room and (entity := world.get(entity_id)) and _may_go(world, entity):
                world.despawn(entity)
                room -= 1
                clean_ups.count += 1
    for entity_id in list(since):
        if (entity := world.get(entity_id)) is None or entity.is_authority:
            del since[entity_id]


def _may_go(world: ow.World, entity: ow.Entity) -> bool:
    is_free = _is_ambient(entity) and entity.node(Presence).clean_up
    return is_free and all(map(_is_ambient, world.attached(entity)))


def _is_ambient(entity: ow.Entity) -> bool:
    is_free = entity.has_node(Presence) and entity.controller_id is None
    return is_free and entity.node(Presence).origin == "ambient"
