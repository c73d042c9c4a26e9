"""The review that a share of the population gets in each tick: its bands, and who may go."""

from typing import Any

import numpy as np

from gameplay.engine import api as ow
from gameplay.population.band_kernels import review_bands
from gameplay.population.census import game_tick
from gameplay.population.detail import Detail
from gameplay.population.presence import AMBIENT, Presence
from gameplay.senses.watchers import Watchers
from replication.jit import Array, plain

MARGIN_M = 15  # past the widest scope, so that an entity moves smoothly before it comes into one
MAX_CLEANED = 32  # in one tick


class CleanUps(ow.SavedResource):
    def __init__(self) -> None:
        self.count = 0
        # The server cannot write to what is lent, so this stands in for its `unseen_tick`.
        self.lent_unseen_tick: dict[int, int] = {}


class Review:
    def __init__(
        self, world: ow.World, detail: Detail, leave_ratio: float, linger_s: float
    ) -> None:
        self._world, self._detail = world, detail
        self._tick = game_tick(world)
        self._expired_tick = self._tick - linger_s * world.tick_hz
        self._clean_ups = world.resource(CleanUps)
        self._room = MAX_CLEANED
        self._lent: list[Array] = []

        players = Watchers.of(world)
        eyes = np.ones((len(players), 4))
        eyes[:, 0], eyes[:, 1], eyes[:, 2] = players.x, players.y, players.view_m
        if others := [(*at, it.view_m, 0) for it in world.spectators if (at := it.viewpoint)]:
            eyes = np.concatenate([eyes, others])
        eyes[:, 2] = eyes[:, 2] * leave_ratio + MARGIN_M
        self._eyes = eyes[np.argsort(eyes[:, 0])]
        widest_m = max([eyes[:, 2].max(initial=0), *detail.edges_m[:-1]])
        self._window_m = float(widest_m + detail.hysteresis_m)

    def run(self) -> None:
        for selection in self._world.having(Presence, ow.Transform, clones=True):
            if len(selection):
                self._review(selection)
        if unseen := self._clean_ups.lent_unseen_tick:
            lent = set(np.concatenate(self._lent).tolist()) if self._lent else set()
            for entity_id in unseen.keys() - lent:
                del unseen[entity_id]

    def _review(self, selection: ow.Selection[Any]) -> None:
        detail, transform = self._detail, selection.transform
        attention = selection.node(Presence).attention
        band, is_lent = np.array(attention.band), selection.authority_id != 0
        if has_lent := is_lent.any():
            self._lent.append(selection.ids[is_lent])
            band[is_lent] = detail.unseen  # so that each review reports them, seen or not
        found = np.empty((len(band), 2), np.int64)
        count = review_bands(
            self._eyes,
            self._window_m,
            detail.edges_m,
            detail.hysteresis_m,
            detail.periods.item(-1),
            self._tick,
            plain(selection.ids, np.int64),
            plain(transform.x),
            plain(transform.y),
            selection.visibility.always,
            selection.controller_id,
            band,
            found,
        )
        rows, new = found[:count].T
        expired = []
        if has_lent:
            away = is_lent[rows]
            expired = self._review_lent(selection, rows[away], new[away] == detail.unseen)
            rows, new = rows[~away], new[~away]
        if (is_changed := new != band[rows]).any():
            attention.band[rows[is_changed]] = new[is_changed]
            attention.unseen_tick[rows[is_changed]] = self._tick
        if len(rows := rows[~is_changed]):
            expired += rows[attention.unseen_tick[rows] <= self._expired_tick].tolist()
        if expired and self._room:
            self._clean_up(selection, np.array(expired))

    def _review_lent(
        self, selection: ow.Selection[Any], rows: Array, is_unseen: Array
    ) -> list[int]:
        ids, since = selection.ids, self._clean_ups.lent_unseen_tick
        for entity_id in ids[rows[~is_unseen]].tolist() if since else ():
            since.pop(entity_id, None)
        return [
            row
            for row in rows[is_unseen].tolist()
            if since.setdefault(ids.item(row), self._tick) <= self._expired_tick
        ]

    def _clean_up(self, selection: ow.Selection[Any], rows: Array) -> None:
        world, presence = self._world, selection.node(Presence)
        for row in rows[(presence.origin[rows] == AMBIENT) & presence.clean_up[rows]].tolist():
            entity = selection[row]
            if self._room and all(map(_is_ambient, world.attached(entity))):
                world.despawn(entity)
                self._room -= 1
                self._clean_ups.count += 1


def _is_ambient(entity: ow.Entity) -> bool:
    is_free = entity.has_node(Presence) and entity.controller_id is None
    return is_free and entity.node(Presence).origin == "ambient"
