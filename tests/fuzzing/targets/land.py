"""Baked land, which a server reads from a folder and a client from its server."""

import json
import zlib

import msgpack
import numpy as np
from fuzzing.mutating import change_bytes, change_value
from fuzzing.target import Target, refused

from gameplay.terrain.atlas import Atlas, Manifest
from gameplay.terrain.ground import Ground
from gameplay.terrain.layers import LAYERS
from overworld.kits.terrain import Road, RoadGraph, TerrainError, sketch

_LAND = sketch(
    128,
    props=[("tree", 5, 6, 1)],
    points=[("bench", 7, 8, 0, 1), ("stall", 9, 9)],
    places={"home": (1, 2)},
)
_PARTS = msgpack.unpackb(zlib.decompress(_LAND.blob(_LAND.manifest.tiles[0])))
_PATCH, _REPLACE, _PACKED, _STORED = range(4)


def tile_of(case):
    """A part says what to do to a valid tile, which is too large to go through each mutation."""
    parts, patches = dict(_PARTS), {_PACKED: [], _STORED: []}
    for part in filter(None, case):
        if part[0] % 4 == _REPLACE:
            try:
                parts |= msgpack.unpackb(part[1:])
            except (ValueError, TypeError):
                continue
        elif part[0] % 4 == _PATCH:
            name = list(LAYERS)[part[0] // 4 % len(LAYERS)]
            parts[name] = _patched(_PARTS[name], [part[1:]])
        else:
            patches[part[0] % 4].append(part[1:])
    packed = _patched(msgpack.packb(parts), patches[_PACKED])
    return _patched(zlib.compress(packed, 0), patches[_STORED])


def _patched(data, patches):
    for patch in patches:
        at, new = int.from_bytes(patch[:2], "little") % len(data), patch[2:]
        data = data[:at] + new + data[at + len(new) :]
    return data


def _use(ground, tile):
    ground._put((0, 0), tile)
    at = np.array([0.5, 3.0])
    _ = ground.district(at, at), ground.surface(at, at), ground.points(8, 8, 50, "bench")
    assert 0 <= ground.ray((0, 0, 2), (5, 3, 1)) <= 1
    _ = [ground.manifest.prop_kinds[kind] for kind in tile["props"]["kind"].tolist()]
    assert np.isfinite(tile["props"]["heading"]).all()


class Tiles(Target):
    watched = ("gameplay.terrain.tiles", "gameplay.terrain.atlas")
    seeds = (
        [bytes([_REPLACE]) + msgpack.packb({n: _PARTS[n] for n in ("props", "points", "lamps")})],
        [bytes([_REPLACE]) + msgpack.packb({"shore": _PARTS["shore"]})],
        [bytes([4 * layer, 0, 0, 0]) for layer in range(len(LAYERS))],
        [bytes([_PACKED, 3, 0]) + b"\xa6height", bytes([_STORED, 0, 0]) + b"\x78"],
    )

    def __init__(self):
        self._atlas = Atlas(_LAND.manifest, None)
        self._ground = Ground(self._atlas, 1)

    def run(self, case):
        self._atlas.blob = lambda name: tile_of(case)
        try:
            tile = self._atlas.tile((0, 0))
        except TerrainError as error:
            return refused(error)
        _use(self._ground, tile)
        return True


class Manifests(Target):
    watched = ("gameplay.terrain.atlas",)
    seeds = ([_LAND.manifest.to_bytes()],)

    @staticmethod
    def change_part(data, random):
        try:
            if random.random() < 0.9:
                return json.dumps(change_value(json.loads(data), random)).encode()
        except (ValueError, TypeError, OverflowError, RecursionError):
            pass
        return change_bytes(data, random)

    def run(self, case):
        try:
            manifest = Manifest.from_bytes(case[0])
        except TerrainError as error:
            return refused(error)
        atlas = Atlas(manifest, None)
        assert atlas.rows > 0 < atlas.columns
        assert all(name.isalnum() for name in atlas._assets()._blobs)  # each is a file's name
        assert np.isfinite([[manifest.sea_level_m, 0], *manifest.places.values()]).all()
        assert " ".join([manifest.districts[0], *manifest.prop_kinds, *manifest.point_kinds, ""])
        return True


class Roads(Target):
    watched = ("gameplay.terrain.roads_bytes",)

    def __init__(self):
        graph = RoadGraph.from_roads([Road([(0, 40), (80, 40)]), Road([(40, 0), (40, 40)])])
        self.seeds = [[zlib.decompress(graph.to_bytes())]]

    def run(self, case):
        try:
            graph = RoadGraph.from_bytes(zlib.compress(case[0], 0))
        except TerrainError as error:
            return refused(error)
        graph.light(np.arange(graph.lanes), 3.0)
        graph.route((15, 39), (39, 15))
        graph.cut_off()
        return True
