"""A whole baked land: a manifest, and blobs that are named by their hashes."""

import functools
import json
import math
import os
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path

from gameplay.engine import api as ow
from gameplay.terrain.layers import TILE_M
from gameplay.terrain.roads import RoadGraph
from gameplay.terrain.tiles import TerrainError, Tile, TileKey, decode_tile

FORMAT_VERSION = 1
MANIFEST_FILE = "manifest.json"
BLOB_FOLDER = "blobs"

_FARTHEST_M = 10**9
BLOB_NAME = re.compile(r"[0-9a-f]{32}")
_MALFORMED = ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError

hash_of = ow.Assets.hash_of


def tiles_across(size_m: tuple[float, float]) -> tuple[int, int]:
    return int(-(-size_m[0] // TILE_M)), int(-(-size_m[1] // TILE_M))


@dataclass(frozen=True, kw_only=True)
class Manifest:
    version: int = FORMAT_VERSION
    size_m: tuple[float, float]
    sea_level_m: float
    districts: list[str]  # the first is all that lies outside the others
    prop_kinds: list[str]
    point_kinds: list[str]
    places: dict[str, tuple[float, float]]
    tiles: list[str]  # hashes, row by row from y = 0
    maps: list[str] = field(default_factory=list)  # a PNG for each tile, or none at all
    overview: str = ""  # one PNG of the whole land
    roads: str = ""

    def _blob_names(self) -> frozenset[str]:
        return frozenset({*self.tiles, *self.maps, self.overview, self.roads} - {""})

    def to_bytes(self) -> bytes:
        return json.dumps(asdict(self), separators=(",", ":"), sort_keys=True).encode()

    @classmethod
    def from_bytes(cls, data: bytes) -> "Manifest":
        try:
            fields = json.loads(data)
            if (version := fields["version"]) != FORMAT_VERSION:
                raise TerrainError(
                    f"it has format version {version!r}, and this Overworld reads {FORMAT_VERSION}"
                )
            fields["size_m"] = tuple(fields["size_m"])
            fields["places"] = {name: tuple(at) for name, at in fields["places"].items()}
            manifest = cls(**fields)
            manifest._check()
        except _MALFORMED as error:
            raise TerrainError(f"its manifest is damaged: {error}") from None
        return manifest

    def _check(self) -> None:
        points = [self.size_m, (self.sea_level_m, 0), *self.places.values()]
        if not all(abs(x) <= _FARTHEST_M >= abs(y) for x, y in points):
            raise ValueError(f"a size or a place is not a number within {_FARTHEST_M:,} m")
        lists = self.districts, self.prop_kinds, self.point_kinds, self.tiles, self.maps
        if not all(type(it) is list and set(map(type, it)) <= {str} for it in lists):
            raise ValueError("a list of names holds something else")
        if not (self.districts and min(self.size_m) > 0):
            raise ValueError("it has no district, or no area")
        count = math.prod(tiles_across(self.size_m))
        if len(self.tiles) != count or len(self.maps) not in (0, count):
            raise ValueError(f"it lists {len(self.tiles)} tiles, not {count}, or too few maps")
        # Each is used as a file's name.
        others = (name for name in (self.overview, self.roads) if name != "")
        if not all(map(BLOB_NAME.fullmatch, [*self.tiles, *self.maps, *others])):
            raise ValueError("a blob's name is not a hash")


class Atlas:
    """Baked land. It never changes, so worlds and threads share it."""

    def __init__(self, manifest: Manifest, read: Callable[[str], bytes]) -> None:
        self.manifest = manifest
        self.columns, self.rows = tiles_across(manifest.size_m)
        self._read = read

    @classmethod
    def open(cls, folder: str | os.PathLike[str]) -> "Atlas":
        """The land that `overworld bake` wrote to this folder."""
        root = Path(folder).absolute()
        try:
            manifest = Manifest.from_bytes((root / MANIFEST_FILE).read_bytes())
        except OSError as error:
            raise TerrainError(
                f"{root} holds no baked land ({error.strerror}); make it with `overworld bake`"
            ) from None
        except TerrainError as error:
            raise TerrainError(f"{root}: {error}") from None
        return cls(manifest, lambda name: (root / BLOB_FOLDER / name).read_bytes())

    @functools.cached_property
    def hash(self) -> str:
        """The manifest's hash, which covers every blob."""
        return hash_of(self.manifest.to_bytes())

    @functools.cached_property
    def roads(self) -> RoadGraph:
        """The whole road graph. It is empty if the land has no roads."""
        name = self.manifest.roads
        return RoadGraph.from_bytes(self.blob(name)) if name else RoadGraph()

    def blob(self, name: str) -> bytes:
        """The bytes that the manifest names by this hash, checked against it."""
        try:
            blob = self._read(name)
        except (OSError, KeyError):
            raise TerrainError(f"the blob {name} is missing") from None
        if hash_of(blob) != name:
            raise TerrainError(f"the blob {name} does not match its hash")
        return blob

    def tile(self, key: TileKey) -> Tile:
        """The arrays of the tile at (column, row), as they are stored. It is read at each call."""
        named = self.manifest
        try:
            tile = decode_tile(self.blob(named.tiles[key[1] * self.columns + key[0]]))
            for numbers, names in (
                (tile["district"], named.districts),
                (tile["props"]["kind"], named.prop_kinds),
                (tile["points"]["kind"], named.point_kinds),
            ):
                if numbers.size and numbers.max() >= len(names):
                    raise TerrainError("it has a district or a kind that the manifest lacks")
            return tile
        except TerrainError as error:
            raise TerrainError(f"the tile {key} is damaged: {error}") from None

    def _assets(self) -> ow.Assets:
        return ow.Assets(self.manifest.to_bytes(), _Blobs(self))


class _Blobs(Mapping[str, bytes]):
    """Only those that the manifest names, whatever else lies in their folder."""

    def __init__(self, atlas: Atlas) -> None:
        self._names = atlas.manifest._blob_names()
        self._atlas = atlas

    def __getitem__(self, name: str) -> bytes:
        if name not in self._names:
            raise KeyError(name)
        return self._atlas.blob(name)

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)
