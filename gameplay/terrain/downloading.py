"""Getting tiles from the server, on a client that predicts or holds authority."""

import math
from typing import Any

import numpy as np

from gameplay.engine import api as ow
from gameplay.terrain.atlas import Atlas, Manifest, tiles_across
from gameplay.terrain.ground import Ground
from gameplay.terrain.residence import Residence, key_of, log, read_tile
from gameplay.terrain.tiles import TerrainError
from replication.jit import Array

OFFER = "terrain"
_SURVEY_EVERY_S = 0.25
_ROUND_HELD_M = 48  # and as far beyond the avatar's view
_FETCHED_AT_ONCE, _DECODED_AT_ONCE = 4, 2


class Downloader:
    """Until the manifest and the roads have come, its ground has no tiles, names or places."""

    def __init__(
        self, world: ow.World, own: Atlas | None, view_m: float, most_tiles: int, most_whole: int
    ) -> None:
        self._world = world
        self._view_m, self._most_tiles, self._most_whole = view_m, most_tiles, most_whole
        self._atlas: Atlas | None = None
        self._residence: Residence | None = None
        self._queue: list[int] = []
        self._surveyed_at = -math.inf
        self._has_failed = False
        self._is_own = own is not None and own.hash == world.asset_index(OFFER)
        self.ground = Ground(_unknown_land(world.size_m), 0)
        if own is not None and self._is_own:
            self._begin(own)

    def update(self, avatar: Any) -> bool:
        """Whether the manifest is as it will stay, so that systems may build on it."""
        if self._residence is None and not self._has_failed:
            try:
                self._fetch_atlas()
            except (LookupError, TerrainError) as error:
                self._has_failed = True
                log.warning("This client goes on without land: %s", error)
        if (residence := self._residence) is None:
            return self._has_failed
        residence.clock = max(residence.clock, self._world.tick, 1)
        since = residence.clock - self._surveyed_at
        is_placed = avatar is not None and avatar.has_node(ow.Transform)
        at = (avatar.transform.x, avatar.transform.y) if is_placed else None
        is_urgent = residence.is_urgent or (at and not self.ground.is_ready(*at))
        if since >= _SURVEY_EVERY_S * self._world.tick_hz or (since and is_urgent):
            self._queue, self._surveyed_at = residence.survey(self._circles(at)), residence.clock
        self._take_tiles(residence)
        return True

    def _circles(self, at: tuple[float, float] | None) -> Array:
        circles = [np.reshape((*at, self._view_m + _ROUND_HELD_M) if at else (), (-1, 3))]
        for held in self._world.having(ow.Transform):
            if len(held):
                radii_m = np.full(len(held), _ROUND_HELD_M)
                circles.append(np.column_stack([held.transform.x, held.transform.y, radii_m]))
        return np.concatenate(circles)

    def _fetch_atlas(self) -> None:
        asset = self._world.asset
        if self._atlas is None:
            if (index := asset(self._world.asset_index(OFFER))) is None:
                return
            self._atlas = Atlas(Manifest.from_bytes(index), lambda name: asset(name) or b"")
        if not (roads := self._atlas.manifest.roads) or asset(roads) is not None:
            _ = self._atlas.roads  # while its blob is sure to be kept
            self._begin(self._atlas)

    def _begin(self, atlas: Atlas) -> None:
        tiles = atlas.rows * atlas.columns
        self.ground._take(atlas, min(tiles, self._most_tiles))
        self._residence = residence = Residence(
            self.ground, self._world.tick_hz, "client_memory_mb"
        )
        if tiles <= min(self._most_whole, self._most_tiles):
            residence.kept_until[:] = np.iinfo(np.int64).max
            for number in range(tiles) if self._is_own else ():
                residence.admit(number, read_tile(self.ground, number))
        # Nothing can wait for the network, so a client takes `now` as a wish.
        self.ground._keeper = lambda x, y, now: residence.keep(x, y, now and self._is_own)

    def _take_tiles(self, residence: Residence) -> None:
        at = decoded = 0
        while at < min(len(self._queue), _FETCHED_AT_ONCE) and decoded < _DECODED_AT_ONCE:
            number = self._queue[at]
            try:
                name = self.ground.manifest.tiles[number]
                if not self._is_own and self._world.asset(name) is None:
                    at += 1
                    continue
                residence.admit(number, read_tile(self.ground, number))
            except LookupError as error:
                cause = f"the tile {key_of(self.ground, number)} is damaged: {error}"
                residence.admit(number, TerrainError(cause))
            del self._queue[at]
            decoded += 1


def _unknown_land(size_m: tuple[float, float]) -> Atlas:
    manifest = Manifest(
        size_m=size_m,
        sea_level_m=0,
        districts=[""],
        prop_kinds=[],
        point_kinds=[],
        places={},
        tiles=[""] * math.prod(tiles_across(size_m)),
    )
    return Atlas(manifest, lambda name: b"")
