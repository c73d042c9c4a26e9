"""The props of one world, as far as its tiles are in memory and, on a client, in scope."""

import math
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import numpy as np

from gameplay.engine import api as ow
from gameplay.parts import arguments
from gameplay.props.dummies import Dummies, Dummy, KindColumns
from gameplay.props.entities import NOT_BAKED, Prop, PropPatch, tile_at
from gameplay.props.kinds import PropKind
from gameplay.props.ledger import PropLedger
from gameplay.props.solid_index import SolidIndex
from gameplay.props.solids import SolidArena
from gameplay.terrain.ground import Ground
from gameplay.terrain.tiles import TileKey
from replication.jit import Array

MAX_WITHIN_M = 256
MAX_QUEUED = 4096
_NO_SOLIDS = np.zeros((0, 4))


class Scenery:
    """A world's dummies, tile by tile. `kinds` has each kind of prop by name.

    `versions` has a number for each tile that is ready, which changes when its solids may have.
    `changes` rises whenever any of them does.
    """

    def __init__(self, world: ow.World, kinds: Mapping[str, PropKind], ground: Ground) -> None:
        self.kinds = kinds
        self.versions: dict[TileKey, int] = {}
        self.changes = 0
        self._world, self._ground = world, ground
        self._columns = KindColumns(kinds, ground.manifest.prop_kinds if kinds else ())
        self._tiles: dict[TileKey, Dummies] = {}
        self._patches: defaultdict[TileKey, dict[int, Any]] = defaultdict(dict)  # by id
        self._promoted: dict[int, TileKey] = {}  # by number, the tile that its dummy was in
        self._promoted_in: defaultdict[TileKey, set[int]] = defaultdict(set)
        widest_m = max((it.radius_m for it in kinds.values() if it.solid), default=0)
        self._arena = SolidArena(ground.atlas.rows, ground.atlas.columns, float(widest_m))
        self._unindexed: dict[TileKey, None] = {}
        self._ground_changes = -1
        self._patch_edits: dict[int, tuple[int, TileKey]] = {}

    def solids(self, key: TileKey) -> Array:
        """Rows of (x, y, radius_m, height_m), sorted by x, for what is solid in a tile now.

        A movable prop is left out while it is an entity.
        """
        dummies = self._dummies(key)
        return dummies.solids(self._promoted_in.get(key, set())) if dummies else _NO_SOLIDS

    def promote(self, x: float, y: float, within_m: float) -> None:
        """Queue the dummies near a point, as if a player were there: for a script, or a blast."""
        if not self._world.is_server:
            raise ow.NotAuthority("promote works only on the server, and this is a client")
        arguments.number(within_m, "within_m", 0, MAX_WITHIN_M, error=ValueError)
        if self.kinds:
            self._queue(x, y, within_m)

    def _queue(self, x: float, y: float, within_m: float) -> None:
        queue, near = self._world.resource(PropLedger).queue, self._near(x, y, within_m)
        for dummy in sorted(near, key=lambda it: (math.hypot(it.x - x, it.y - y), it.number)):
            if len(queue) < MAX_QUEUED:  # past that, it is found again later
                queue[dummy.number] = tuple(dummy)

    @property
    def _index(self) -> SolidIndex:
        """The solids of every tile, for the kernels of physics."""
        for key in self._unindexed:
            self._arena.put(key, self.solids(key))
        self._unindexed.clear()
        return self._arena.index

    def _dummies(self, key: TileKey) -> Dummies | None:
        if key not in self._tiles and key in self.versions and self.kinds:
            patches = self._patches.get(key, {})
            listed = [patches[entity_id] for entity_id in sorted(patches)]
            self._tiles[key] = Dummies(self._ground, key, self._columns, listed)
        return self._tiles.get(key)

    def _near(self, x: float, y: float, within_m: float) -> list[Dummy]:
        """Those that could be promoted."""
        left, low = tile_at(x - within_m, y - within_m)
        right, top = tile_at(x + within_m, y + within_m)
        near = []
        for row in range(low, top + 1):
            for column in range(left, right + 1):
                if (dummies := self._dummies((column, row))) is not None:
                    near += dummies.promotable_near(x, y, within_m, self._promoted)
        return near

    def _touch(self, key: TileKey) -> None:
        if key in self.versions:
            self.changes += 1
            self.versions[key], self._unindexed[key] = self.changes, None

    def _note_promoted(self, number: int, key: TileKey) -> None:
        self._promoted[number] = key
        self._promoted_in[key].add(number)
        self._touch(key)

    def _note_demoted(self, number: int) -> None:
        key = self._promoted.pop(number)
        self._promoted_in[key].discard(number)
        if not self._promoted_in[key]:
            del self._promoted_in[key]
        self._touch(key)

    def _note_patch(self, key: TileKey, entity_id: int, entity: PropPatch | None) -> None:
        if entity is None:
            self._patches[key].pop(entity_id, None)
        else:
            self._patches[key][entity_id] = entity
        self._tiles.pop(key, None)
        self._touch(key)

    def _follow_tiles(self) -> None:
        if self._ground_changes != self._ground.changes:
            self._ground_changes = self._ground.changes
            for key in sorted(self.versions.keys() ^ self._ground.things.keys()):
                was_ready = key in self.versions
                self.versions[key] = 0
                self._touch(key)
                if was_ready:
                    del self.versions[key]
                    self._tiles.pop(key, None)

    def _follow_entities(self, world: ow.World, entity_type: type[Prop]) -> None:
        """Catch up with what another has done: the server, or the run that made a save."""
        props = world.all(entity_type)
        numbers = {number: n for n, number in enumerate(props.fixture.number.tolist())}
        for number in self._promoted.keys() - numbers.keys():
            self._note_demoted(number)
        for number in numbers.keys() - self._promoted.keys() - {NOT_BAKED}:
            fixture = props[numbers[number]].fixture
            self._note_promoted(number, tile_at(fixture.home_x, fixture.home_y))

        patches, known = world.all(PropPatch), self._patch_edits
        edits = dict(zip(patches.ids.tolist(), patches.patch.edits.tolist(), strict=True))
        for entity_id in known.keys() - edits.keys():
            self._note_patch(known.pop(entity_id)[1], entity_id, None)
        for n, (entity_id, count) in enumerate(edits.items()):
            if entity_id not in known or known[entity_id][0] != count:
                entity = patches[n]
                known[entity_id] = count, tile_at(entity.transform.x, entity.transform.y)
                self._note_patch(known[entity_id][1], entity_id, entity)
