"""The dummies of one tile: what was baked, less what has gone, with what was moved there."""

import bisect
import functools
import math
from collections.abc import Container, Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from gameplay.props.kinds import PropKind
from gameplay.terrain.ground import Ground
from gameplay.terrain.layers import MAX_THINGS
from gameplay.terrain.tiles import TileKey
from replication.jit import Array


class Dummy(NamedTuple):
    number: int
    kind: str
    x: float
    y: float
    z: float  # NaN if it stands on the land, as baked
    heading: float


class KindColumns:
    """The kinds as arrays, by an index that starts as the manifest's."""

    def __init__(self, kinds: Mapping[str, PropKind], baked: Iterable[str]) -> None:
        self.names = list(dict.fromkeys([*baked, *kinds]))
        self.numbers = {name: number for number, name in enumerate(self.names)}
        listed = [kinds[name] for name in self.names]
        self.sizes_m = np.array([(it.radius_m, it.height_m) for it in listed]).reshape(-1, 2)
        flags = np.array([(it.solid, it.movable, it.promoted) for it in listed], np.bool_)
        self.solid, self.movable, self.promoted = flags.reshape(-1, 3).T


class Dummies:
    def __init__(
        self, ground: Ground, key: TileKey, kinds: KindColumns, patches: Iterable[Any]
    ) -> None:
        baked, gone, moved = ground.things[key]["props"], [], []
        for entity in patches:
            gone += entity.patch.gone
            moved += [
                (it.number, kinds.numbers[it.kind], it.x, it.y, it.z, it.heading)
                for it in entity.patch.moved
                if it.kind in kinds.numbers
            ]
        first = (key[1] * ground.atlas.columns + key[0]) * MAX_THINGS
        rows = np.full((len(baked), len(Dummy._fields)), math.nan)
        rows[:, 0] = np.arange(first, first + len(baked))
        for name in ("kind", "x", "y", "heading"):
            rows[:, Dummy._fields.index(name)] = baked[name]
        is_there = rows[:, 1] < len(ground.manifest.prop_kinds)
        if gone:
            is_there &= ~np.isin(rows[:, 0], gone)
        self._rows = np.concatenate([rows[is_there], moved]) if moved else rows[is_there]
        self._kinds, self._kind = kinds, self._rows[:, 1].astype(np.int64)

    def __len__(self) -> int:
        return len(self._rows)

    @functools.cached_property
    def _promotable(self) -> tuple[Array, list[float], list[int]]:
        """Their rows, x and numbers, sorted by x."""
        rows = self._rows[self._kinds.promoted[self._kind]]
        rows = rows[rows[:, 2].argsort()]
        return rows, rows[:, 2].tolist(), rows[:, 0].astype(np.int64).tolist()

    def promotable_near(
        self, x: float, y: float, within_m: float, promoted: Container[int]
    ) -> list[Dummy]:
        """There are few in a tile, and most that are near are entities already, so no numpy."""
        (rows, xs, numbers), near = self._promotable, []
        for n in range(bisect.bisect_left(xs, x - within_m), bisect.bisect(xs, x + within_m)):
            if (
                numbers[n] not in promoted
                and math.hypot(xs[n] - x, rows.item(n, 3) - y) <= within_m
            ):
                _, kind, *pose = rows[n].tolist()
                near.append(Dummy(numbers[n], self._kinds.names[int(kind)], *pose))
        return near

    def solids(self, promoted: set[int]) -> Array:
        is_solid = self._kinds.solid[self._kind]
        if promoted:
            is_solid &= ~(self._kinds.movable[self._kind] & np.isin(self._rows[:, 0], [*promoted]))
        rows = np.hstack([self._rows[is_solid, 2:4], self._kinds.sizes_m[self._kind[is_solid]]])
        return rows[np.argsort(rows[:, 0], kind="stable")]
