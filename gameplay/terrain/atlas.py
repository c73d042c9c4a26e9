"""A whole baked land: a manifest, and blobs that are named by their hashes."""

import functools
import json
import os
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
            columns, rows = tiles_across(manifest.size_m)
            if len(manifest.tiles) != columns * rows:
                raise ValueError(f"it lists {len(manifest.tiles)} tiles, not {columns * rows}")
        except (ValueError, TypeError, LookupError, AttributeError) as error:
            raise TerrainError(f"its manifest is damaged: {error}") from None
        return manifest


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
        try:
            blob = self._read(name)
        except (OSError, KeyError):
            raise TerrainError(f"the blob {name} is missing") from None
        if hash_of(blob) != name:
            raise TerrainError(f"the blob {name} does not match its hash")
        return blob

    def tile(self, key: TileKey) -> Tile:
        try:
            return decode_tile(self.blob(self.manifest.tiles[key[1] * self.columns + key[0]]))
        except TerrainError as error:
            raise TerrainError(f"the tile {key} is damaged: {error}") from None

    def _assets(self) -> ow.Assets:
        return ow.Assets(self.manifest.to_bytes(), _Blobs(self))


class _Blobs(Mapping[str, bytes]):
    """Only those that the manifest names, whatever else lies in their folder."""

    def __init__(self, atlas: Atlas) -> None:
        named = atlas.manifest
        self._names = frozenset({*named.tiles, *named.maps, named.overview, named.roads} - {""})
        self._atlas = atlas

    def __getitem__(self, name: str) -> bytes:
        if name not in self._names:
            raise KeyError(name)
        return self._atlas.blob(name)

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)
