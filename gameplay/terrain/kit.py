"""The kit that gives a world land."""

import functools
import os
from collections.abc import Callable
from typing import Any

from gameplay.engine import api as ow
from gameplay.parts.arguments import number
from gameplay.parts.systems import named_system
from gameplay.terrain.atlas import Atlas
from gameplay.terrain.downloading import OFFER, Downloader
from gameplay.terrain.ground import Ground, open_ground, warm_up_ground
from gameplay.terrain.layers import TILE_BYTES
from gameplay.terrain.residence import MAX_REACH_M, Residence, read_tile
from gameplay.terrain.streaming import Streamer, TerrainTiles


class _HeldLand:
    ground: Ground | None = None
    downloader: Downloader | None = None


def _tiles_in(megabytes: Any, name: str, least: float) -> int:
    return int(number(megabytes, name, least, 1 << 16) * (1 << 20) // TILE_BYTES)


class Terrain(ow.Kit):
    """Gives each world land: an atlas, a baked folder, or a function that gives an atlas. Only a
    server opens the folder or calls the function.

    Tiles load to `margin_m` beyond each player's view, and go `linger_s` after they were last
    wanted. A world keeps at most `memory_mb` of them, and a client `client_memory_mb`. Land that
    fits in `preload_mb` is loaded whole at the start.
    """

    is_sole = True
    can_split = True

    def __init__(
        self,
        land: Atlas | str | os.PathLike[str] | Callable[[], Atlas],
        *,
        margin_m: float = 100,
        linger_s: float = 30,
        memory_mb: float = 256,
        client_memory_mb: float = 16,
        preload_mb: float = 9,
    ) -> None:
        if isinstance(land, str | os.PathLike):
            if (path := os.fspath(land)).lower().endswith(".toml"):
                raise ow.DeclarationError(
                    f"{path} is a source, and no baked land; write Terrain(baked({path!r}))"
                )
            land = functools.partial(Atlas.open, os.path.abspath(land))  # noqa: PTH100
        if not (isinstance(land, Atlas) or callable(land)):
            raise ow.DeclarationError(
                f"Terrain takes an Atlas, a folder or a function that gives an Atlas, not {land!r}"
            )
        self._land = land
        self._margin_m = number(margin_m, "margin_m", 0, MAX_REACH_M)
        self._linger_s = number(linger_s, "linger_s", 0, 10**9)
        self._most_tiles = _tiles_in(memory_mb, "memory_mb", 1)
        self._most_client_tiles = _tiles_in(client_memory_mb, "client_memory_mb", 1)
        self._most_whole = min(_tiles_in(preload_mb, "preload_mb", 0), self._most_tiles)

    @classmethod
    def of(cls, world: ow.World) -> Ground:
        """The land of a world. In a game without this kit, that is level grass at height 0."""
        held = world.resource(_HeldLand, shared=True)
        if held.ground is None:
            if (kit := world.kit(cls)) is None:
                held.ground = open_ground()
            elif world.is_server:
                held.ground = kit._open(world)
            else:
                own = kit._land if isinstance(kit._land, Atlas) else None
                sizes = kit._most_client_tiles, kit._most_whole
                held.downloader = Downloader(world, own, world._game.view_m, *sizes)
                held.ground = held.downloader.ground
        return held.ground

    @functools.cached_property
    def _atlas(self) -> Atlas:
        atlas = self._land if isinstance(self._land, Atlas) else self._land()
        if not isinstance(atlas, Atlas):
            raise ow.DeclarationError(f"Terrain's function must give an Atlas, not {atlas!r}")
        _ = atlas.roads  # now, and not in a tick
        return atlas

    @property
    def _is_whole(self) -> bool:
        return self._atlas.rows * self._atlas.columns <= self._most_whole

    def _open(self, world: ow.World) -> Ground:
        state, tiles = world.resource(TerrainTiles), self._atlas.rows * self._atlas.columns
        state.ground = ground = Ground(self._atlas, min(tiles, self._most_tiles))
        if self._is_whole:
            residence = Residence(ground, world.tick_hz, "memory_mb")
            for tile in range(tiles):
                residence.admit(tile, read_tile(ground, tile))
            ground._keeper = None
        else:
            state.streamer = Streamer(ground, world.tick_hz, self._margin_m, self._linger_s)
        return ground

    def install(self, game: ow.Game) -> None:
        """Stream the land, and offer it to clients."""
        game.declare(resources=[TerrainTiles])
        game.assets(OFFER)(functools.partial(self._offer, game))
        game.on_start(self.of)
        game.on_load(self.of)
        game.on_client_update(self._download_terrain)
        if isinstance(self._land, Atlas):
            self._check_size(game)
        if not (isinstance(self._land, Atlas) and self._is_whole):  # whose worlds may then sleep
            stages = ow.Stage.LOADING, ow.Stage.RUNNING, ow.Stage.PAUSED
            game.system(ow.Phase.INPUT, stages=stages)(self._stream_terrain)

        @game.metric
        def tiles_ready(world: ow.World) -> int:
            return len(self.of(world).things)

    def _check_size(self, game: ow.Game) -> None:
        size_m = self._atlas.manifest.size_m
        if any(land < world for land, world in zip(size_m, game.size_m, strict=True)):
            land, world = (f"({x:g}, {y:g})" for x, y in (size_m, game.size_m))
            raise ow.DeclarationError(
                f"the land is {land} m, less than the game's {world} m; give ow.Game size_m={land}"
            )

    def _offer(self, game: ow.Game) -> ow.Assets:
        self._check_size(game)
        return self._atlas._assets()

    @named_system
    def _stream_terrain(self, world: ow.World, dt_s: float) -> None:
        self.of(world)  # `on_start` opens it on one shard only
        if (streamer := world.resource(TerrainTiles).streamer) is not None:
            streamer.step(world)

    def _download_terrain(self, world: ow.World, avatar: Any) -> bool:
        self.of(world)
        downloader = world.resource(_HeldLand, shared=True).downloader
        return downloader is None or downloader.update(avatar)

    def warm_up(self) -> None:
        """Compile the questions."""
        warm_up_ground()
